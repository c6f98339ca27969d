package upgrade

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// query lists the changes to a query's clauses. They are compared as the server
// would plan them, and shown as they are written.
func (c *comparison) query() {
	before, after := c.old.Plan, c.updated.Plan
	c.from()
	for _, clause := range [...]struct {
		kind ast.Kind
		path string
	}{
		{ast.Window, "window"}, {ast.Where, "filter"}, {ast.GroupBy, "key"},
		{ast.PartitionBy, "key"}, {ast.Having, "having"}, {ast.Limit, "limit"},
	} {
		if c.clauseChanged(clause.kind) {
			old, now := before.Tree.Child(clause.kind), after.Tree.Child(clause.kind)
			c.noteDifference(old, now, clause.kind == ast.PartitionBy && (old == nil || now == nil))
			c.Refiltered = true
			c.Reshaped = c.Reshaped || clause.path == "key" || clause.kind == ast.Window && !sameKeyWindow(old, now)
			c.changeNodes(clause.path, c.old.Statement.Clause(clause.kind), c.updated.Statement.Clause(clause.kind))
		}
	}
	if before.Tree.Op != after.Tree.Op {
		c.differs = true
		c.change(Changed, "emit", part{text: before.Tree.Op.String()}, part{text: after.Tree.Op.String()})
	}
	// An aggregate stores columns in order of first mention, keys included.
	if len(c.Changes) == 0 && after.Grouped && !slices.EqualFunc(before.Reads, after.Reads, sameColumn) {
		c.differs = before.Exact && after.Exact
		c.changeNodes("select", c.old.Statement.Clause(ast.Select), c.updated.Statement.Clause(ast.Select))
	}
}

func sameKeyWindow(a, b *ast.Node) bool {
	if a == nil || b == nil {
		return false
	}
	before, _ := a.Size().InMilliseconds()
	after, _ := b.Size().InMilliseconds()
	return a.Op == b.Op && before == after
}

func (c *comparison) clauseChanged(kind ast.Kind) bool {
	return !c.old.Plan.Tree.Child(kind).Equal(c.updated.Plan.Tree.Child(kind))
}

// from compares the first source and then each join, in order.
func (c *comparison) from() {
	before, after := c.old.Plan.Tree.Child(ast.From).FirstChild(), c.updated.Plan.Tree.Child(ast.From).FirstChild()
	oldText, newText := c.old.Statement.Clause(ast.From).FirstChild(), c.updated.Statement.Clause(ast.From).FirstChild()
	for i := 0; before != nil || after != nil; i++ {
		inputs := c.updated.Plan.Inputs
		if after == nil {
			inputs = c.old.Plan.Inputs
		}
		path := func() string {
			if i == 0 {
				return "from"
			}
			return "join." + ast.QuoteName(inputs[i].Alias)
		}
		if !before.Equal(after) {
			c.noteDifference(before, after, i > 0 && mayJoinAlike(before, after, i))
			c.changeNodes(path(), oldText, newText)
			c.Refiltered = true
		} else if !c.survives(inputs[i].Name) {
			old, now := c.describeInput(c.old.Plan, i), c.describeInput(c.updated.Plan, i)
			if old != now && old != "" && now != "" {
				c.differs = true
				c.change(Changed, path(), part{old, oldText}, part{now, newText})
			}
		}
		before, after, oldText, newText = before.NextSibling(), after.NextSibling(), oldText.NextSibling(), newText.NextSibling()
	}
}

// describeInput writes out what a plan holds of a source whose definition
// changed: how its topic is read, and the types of the columns that are used.
func (c *comparison) describeInput(q *engine.Query, i int) string {
	input := q.Inputs[i]
	if input.Source == nil {
		return ""
	}
	before, after := c.old.Plan.Inputs[i].Source, c.updated.Plan.Inputs[i].Source
	var retyped []string
	for _, read := range c.updated.Plan.Reads {
		old, now := before.Column(read.Name), after.Column(read.Name)
		if old != nil && now != nil && (read.Qualifier == "" || read.Qualifier == input.Alias) &&
			types.Conflict(old.Type, now.Type) {
			retyped = append(retyped, ", "+ast.QuoteName(read.Name)+" "+input.Source.Column(read.Name).Type.String())
		}
	}
	return ast.QuoteName(input.Name) + " /* " + signature(input.Source) + strings.Join(retyped, "") + " */"
}

// signature is what the server compares of two sources that a query may read.
func signature(source *engine.Source) string {
	parts := []string{string(source.Kind)}
	layout := source.Layout
	if layout.Key.Name == property.Avro && layout.Key.SchemaName == "" {
		layout.Key.SchemaName = naming.AvroKey(source.Name)
	}
	for i, value := range layout.Fields() {
		if key := engine.LayoutKeys[i]; *value != "" {
			parts = append(parts, key+"="+literal(key, *value))
		}
	}
	for _, p := range source.Other {
		parts = append(parts, p.String())
	}
	if wrapsSeveralKeys(layout.Key.Name) && hasSingleKey(source.Columns) {
		parts = append(parts, "a single key")
	}
	return strings.Join(parts, ", ")
}

// inputsRebuilt reports whether the query reads other sources than it did.
func (c *comparison) inputsRebuilt() bool {
	return !slices.EqualFunc(c.old.Plan.Inputs, c.updated.Plan.Inputs, func(a, b engine.Input) bool {
		return a.Name == b.Name && c.survives(a.Name)
	})
}
