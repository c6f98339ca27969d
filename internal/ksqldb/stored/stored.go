// Package stored writes the text that a server keeps for a CREATE. Package echo goes
// the other way.
package stored

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Create is the CREATE of a stream or table that a server has accepted.
type Create struct {
	// Written is its tree as parsed, with custom types written out, and Typed its text.
	Written *ast.Node
	Typed   string
	// Resolved has nothing unknown in it.
	Resolved *engine.Definition
	Version  syntax.Version
	// Schema returns the ID and the full name of the schema that a side's columns come from.
	Schema func(*property.Side) (id int, name string)
}

// Text adds what a server adds, and loses what its printer loses.
func (c Create) Text() string {
	create, d := c.Written.Clone(), c.Resolved
	reprinted := d.Plan != nil || release.AlwaysReprints.In(c.Version)
	if d.Plan != nil {
		c.addTopic(create)
		sanitize(create.Query(), d.Plan)
	} else if c.addFormats(create) {
		reprinted = true
	}
	if inferred := Columns(d); inferred != nil {
		create.SetChildren(inferred, create.Child(ast.Properties))
		reprinted = true
	}
	for _, side := range property.Sides {
		c.addSchema(create, side)
	}
	if release.Retention.In(c.Version) {
		policy := property.CleanupPolicy(d.Source.IsTable(), create.Clause(ast.Window) != nil)
		create.SetProperty(property.Cleanup, ast.String, policy)
	}
	if !reprinted {
		return c.Typed
	}
	return echo.Misprint(create, c.Version)
}

// Columns returns the whole column list of a source that infers some of it, or else nil.
func Columns(d *engine.Definition) *ast.Node {
	if !slices.ContainsFunc(property.Sides[:], d.Statement.Infers) {
		return nil
	}
	var columns []*ast.Node
	for _, column := range d.Source.Columns {
		n := column.Node.Clone()
		if n == nil {
			dataType, _ := ast.ParseType(column.Type.String()) // a known type is KSQL
			n = ast.NewNode(ast.ColumnDef, column.Name, dataType)
		}
		if column.Kind == engine.KeyColumn && d.Source.IsTable() {
			n.Op = ast.PrimaryKey
		} else if column.Kind == engine.KeyColumn {
			n.Op = ast.Key
		}
		columns = append(columns, n)
	}
	return ast.NewNode(ast.Columns, "", columns...)
}

// addFormats writes out both if either is left to its default, and reports whether it did.
func (c Create) addFormats(create *ast.Node) bool {
	has := func(key string) bool { return create.Property(key) != nil }
	if has(property.BothFormats) || has(property.KeyFormat) && has(property.ValueFormat) {
		return false
	}
	for _, side := range property.Sides {
		create.SetProperty(side.Format, ast.String, c.Resolved.Source.Layout.Side(side).Name)
	}
	return true
}

func (c Create) addSchema(create *ast.Node, side *property.Side) {
	byID, isSchema := create.Property(side.SchemaID) != nil, release.SchemaIDIsSchema.In(c.Version)
	switch {
	case !byID && !isSchema && c.Resolved.Statement.Infers(side):
		id, _ := c.Schema(side)
		create.SetNumber(side.SchemaID, int64(id))
	case byID && isSchema && c.Resolved.Statement.Property(side.SchemaName) == nil:
		if _, name := c.Schema(side); name != "" {
			create.SetProperty(side.SchemaName, ast.String, name)
		}
	}
}

func (c Create) addTopic(create *ast.Node) {
	topic := c.Resolved.Requested
	create.SetProperty(property.Topic, ast.String, topic.Name)
	create.SetNumber(property.Partitions, int64(topic.Partitions))
	create.SetNumber(property.Replicas, int64(topic.Replicas))
	// The text shows what was inherited, even where a window's RETENTION won.
	if release.Retention.In(c.Version) && create.Property(property.Retention) == nil {
		create.SetNumber(property.Retention, c.Resolved.Plan.Inputs[0].Source.Topic.RetentionMS)
	}
}

// sanitize gives every source and item its alias, and every column its qualifier.
func sanitize(query *ast.Node, plan *engine.Query) {
	if query.Op == 0 {
		query.Op = ast.EmitChanges
	}
	inputs := slices.Clone(plan.Inputs)
	for i, relation := range slices.Collect(query.Relations()) {
		inputs[i].Alias = relation.Alias() // the canonical form drops a lone source's
		relation.SetOperand(ast.NewNode(ast.Name, relation.Alias()))
	}
	named := slices.DeleteFunc(slices.Clone(plan.Items), func(c engine.Column) bool { return c.Node.Kind != ast.Item })
	query.Walk(func(n *ast.Node) bool {
		switch {
		case n.Kind == ast.Item:
			n.SetText(named[0].Name)
			named = named[1:]
		case n.Kind == ast.Column && n.IsLeaf():
			qualify(n, inputs)
		}
		return n.Kind != ast.FieldStar
	})
}

// qualify leaves bare what no source has, such as a lambda's parameter.
func qualify(column *ast.Node, inputs []engine.Input) {
	name := column.Text()
	for _, input := range inputs {
		implicit := naming.IsPseudocolumn(name) || input.Source.Windowed() && naming.IsWindowBound(name)
		if input.Source.Column(name) != nil || len(inputs) == 1 && implicit {
			column.SetOperand(ast.NewNode(ast.Name, input.Alias))
			return
		}
	}
}
