package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
	"github.com/ksqldiff/ksqldiff/script"
)

// restore returns a script that makes stored definitions again, in their order, on top of
// a world. Its statements are the caller's to change.
func restore(stored []*engine.Definition, base *engine.World) *script.Script {
	definitions := make([]*script.Definition, len(stored))
	for i, old := range stored {
		statement := echo.Restore(old.Statement.Node, base.Version)
		echo.Plain(statement)
		if old.Key.Kind.IsSource() {
			// The topic may have been resized since, and an empty server has no topic to
			// take the number of partitions from.
			topic := old.Source.Topic
			if topic.Partitions > 0 {
				statement.SetNumber(property.Partitions, int64(topic.Partitions))
			}
			if topic.Replicas > 0 && statement.Property(property.Replicas) != nil {
				statement.SetNumber(property.Replicas, int64(topic.Replicas))
			}
		}
		definitions[i] = &script.Definition{
			Key: old.Key, Statement: ast.Statement{Node: statement, File: old.Statement.File}, Settings: old.Settings,
		}
	}
	restored := script.Of(definitions...)
	world := base.With(restored)
	for i, old := range stored {
		if now := world.Resolved(restored.Definitions[i]); old.Plan != nil && old.Plan.Exact && !sameColumns(old.Source, now.Source) {
			repair(now.Statement.Node, old, now.Source)
			ast.Canonicalize(now.Statement.Node)
		}
		if old.Key.Kind == identity.Insert {
			pad(restored.Definitions[i].Statement.Node, old, world)
		}
	}
	for _, d := range definitions {
		if d.Key.Kind == identity.Insert { // its key follows its text
			_, d.Key.Name, d.Key.Query = definition.Identify(d.Statement.Node)
		}
	}
	return script.Of(definitions...)
}

// repair rewrites a select list that would not give the columns that the server describes:
// a * yields others once its source has grown, and the printer blurs some numbers.
func repair(statement *ast.Node, old *engine.Definition, gives *engine.Source) {
	if slices.ContainsFunc(old.Plan.Items, func(item engine.Column) bool { return item.Node.Kind != ast.Item }) {
		old.Plan.SpellOut(statement)
	}
	for item := range statement.Clause(ast.Select).Children() {
		has, given := old.Source.Column(item.Text()), gives.Column(item.Text())
		if has != nil && given != nil && has.Type.Base() == types.Decimal && given.Type.Base() != types.Decimal {
			restoreDecimals(item)
		}
	}
}

// restoreDecimals undoes the server's printer in an item that is known to be a
// DECIMAL: it prints 0.0000001 as the DOUBLE 1E-7, and 1. as the INTEGER 1.
func restoreDecimals(item *ast.Node) {
	var numbers []*ast.Node
	item.Walk(func(n *ast.Node) bool {
		if n.Kind.IsNumber() {
			numbers = append(numbers, n)
		}
		return true
	})
	for _, n := range numbers {
		switch {
		case n.Kind == ast.Double && strings.Contains(n.Text(), "E-"):
			value, _ := strconv.ParseFloat(n.Text(), 64) // the parser wrote it
			n.Become(ast.NewNode(ast.Decimal, strconv.FormatFloat(value, 'f', -1, 64)))
		case n.Kind == ast.Integer && len(numbers) == 1: // of several, any could have had the point
			n.Become(ast.NewNode(ast.Decimal, n.Text()+"."))
		}
	}
}
