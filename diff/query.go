package diff

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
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
			c.changeNodes(clause.path, c.old.Query().Child(clause.kind), c.updated.Query().Child(clause.kind))
		}
	}
	if before.Tree.Op != after.Tree.Op {
		c.differs = true
		c.change(Changed, "emit", part{text: before.Tree.Op.String()}, part{text: after.Tree.Op.String()})
	}
	// An aggregate stores columns in order of first mention, keys included.
	if len(c.Changes) == 0 && isAggregate(after) && !slices.EqualFunc(before.Reads, after.Reads, sameColumn) {
		c.differs = before.Exact && after.Exact
		c.changeNodes("select", c.old.Query().First, c.updated.Query().First)
	}
}

func (c *comparison) clauseChanged(kind ast.Kind) bool {
	return !c.old.Plan.Tree.Child(kind).Equal(c.updated.Plan.Tree.Child(kind))
}

func isAggregate(q *catalog.Query) bool { return q != nil && q.Tree.Child(ast.GroupBy) != nil }

func sameColumn(a, b catalog.Read) bool { return a.Name == b.Name && a.Qualifier == b.Qualifier }

// from compares the first source and then each join, in order.
func (c *comparison) from() {
	before, after := c.old.Plan.Tree.Child(ast.From).First, c.updated.Plan.Tree.Child(ast.From).First
	oldText, newText := c.old.Query().Child(ast.From).First, c.updated.Query().Child(ast.From).First
	next := func(n *ast.Node) *ast.Node {
		if n == nil {
			return nil
		}
		return n.Next
	}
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
		} else if !c.survives(inputs[i].Name) {
			if old, now := c.describeInput(c.old.Plan, i), c.describeInput(c.updated.Plan, i); old != now && old != "" && now != "" {
				c.differs = true
				c.change(Changed, path(), part{old, oldText}, part{now, newText})
			}
		}
		before, after, oldText, newText = next(before), next(after), next(oldText), next(newText)
	}
}

// describeInput writes out what a plan holds of a source whose definition
// changed: how its topic is read, and the types of the columns that are used.
func (c *comparison) describeInput(q *catalog.Query, i int) string {
	input := q.Inputs[i]
	if input.Source == nil {
		return ""
	}
	before, after := c.old.Plan.Inputs[i].Source, c.updated.Plan.Inputs[i].Source
	var retyped []string
	for _, read := range c.updated.Plan.Reads {
		old, now := before.Column(read.Name), after.Column(read.Name)
		if old != nil && now != nil && (read.Qualifier == "" || read.Qualifier == input.Alias) && old.Type.Conflicts(now.Type) {
			retyped = append(retyped, ", "+ast.QuoteName(read.Name)+" "+input.Source.Column(read.Name).Type.String())
		}
	}
	return ast.QuoteName(input.Name) + " /* " + signature(input.Source) + strings.Join(retyped, "") + " */"
}

// signature is what the server compares of two sources that a query may read.
func signature(source *catalog.Source) string {
	parts := []string{string(source.Kind)}
	for _, p := range source.Properties {
		if !property.IsTopicSetting(p.Key) {
			parts = append(parts, p.Key+"="+propertyPart(p).text)
		}
	}
	if wrapsSeveralKeys(source.Property(property.KeyFormat)) && hasSingleKey(source.Columns) {
		parts = append(parts, "a single key")
	}
	if source.Property(property.KeyFormat) == "AVRO" && source.Property(property.KeySchemaName) == "" {
		parts = append(parts, property.KeySchemaName+"="+ast.QuoteString(naming.AvroKey(source.Name)))
	}
	return strings.Join(parts, ", ")
}

// inputsRebuilt reports whether the query reads other sources than it did.
func (c *comparison) inputsRebuilt() bool {
	return !slices.EqualFunc(c.old.Plan.Inputs, c.updated.Plan.Inputs, func(a, b catalog.Input) bool {
		return a.Name == b.Name && c.survives(a.Name)
	})
}

// fixedPart returns the part of a query that the server cannot upgrade even to
// an identical one, or "".
func fixedPart(q *catalog.Query) string {
	source := q.Inputs[0].Source
	switch {
	case len(q.Inputs) > 1:
		return "a join"
	case q.Tree.Child(ast.Window) != nil || q.Tree.Op == ast.EmitFinal:
		return "a window"
	case source != nil && source.Windowed:
		return "a windowed source"
	case q.TableFunction != nil:
		return "a table function"
	case source != nil && source.Kind == identity.Table && isAggregate(q):
		return "an aggregate over a table"
	}
	return ""
}
