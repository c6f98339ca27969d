package engine

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// The rows that a query keeps for itself are in its first source's value format, whatever
// the sink's is: a table's result, an aggregate's inputs and state, all the columns of a
// join on a foreign key, and the left side of a later join.

func (a *analysis) checkInnerRows() {
	first := a.Inputs[0].Source
	if (a.Grouped || first.IsTable()) && first.Layout.Value.Name != a.Source.Layout.Value.Name &&
		a.Source.Layout.Value.Name != "" { // else the sink's own check covers it
		for _, column := range a.Source.Columns {
			if column.Kind == ValueColumn {
				a.checkKept(column.Node, column.Type, "its result")
			}
		}
	}
	kept := a.Inputs[1:max(len(a.Inputs)-1, 1)]
	if a.foreignKey {
		kept = a.Inputs[1:max(len(a.Inputs)-1, 2)]
	}
	for _, input := range kept {
		for i := 0; input.Source != nil && i < len(input.Source.Columns); i++ {
			a.checkKept(input.node, input.Source.Columns[i].Type, "all the columns of this source")
		}
	}
}

func (a *analysis) checkKept(at *ast.Node, t *catalog.Type, what string) {
	first := a.Inputs[0].Source
	if first == nil || !types.IsContainer(t) {
		return
	}
	format := property.FormatNamed(first.Layout.Value.Name)
	if why := whyNotHeld(format, t, 1); why != "" && format.Name != "" {
		a.refuse(finding.FormatMismatch, at, "the query keeps %s in the format of %s, and %s", what, quote(first.Name), why)
	}
}
