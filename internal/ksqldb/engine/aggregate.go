package engine

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/function"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

func (a *analysis) enterAggregate(n *ast.Node) {
	switch {
	case a.clause != ast.Select && a.clause != ast.Having:
		f := a.refuse(finding.BadAggregate, n, "an aggregate can stand only in the select list and in HAVING")
		if a.clause == ast.Where {
			f.Fix = "test it in HAVING"
		}
		a.confused = true
	case a.aggregate != nil:
		a.refuse(finding.BadAggregate, n, "aggregates cannot be nested")
	case !a.Grouped && a.window != nil: // checkWindow asks for GROUP BY
		a.confused = true
	case !a.Grouped:
		a.refuse(finding.BadAggregate, n, "an aggregate needs GROUP BY")
		a.confused = a.confused || a.clause == ast.Select
	}
	a.Aggregates, a.aggregate = append(a.Aggregates, n), n
	if n.IsLeaf() {
		n.SetOperand(a.reference(a.Inputs[0].Alias, "ROWTIME")) // what COUNT(*) counts
	}
}

func (a *analysis) checkAggregateCall(n *ast.Node, f *function.Builtin, arguments []function.Argument) {
	for _, argument := range arguments {
		if argument.Type == types.Null {
			a.untypedNull(n, "an aggregate's argument")
		}
		a.checkKept(n, argument.Type, "an aggregate's argument")
	}
	switch first := a.Inputs[0].Source; {
	case first == nil || first.doubtful || !a.Grouped:
	case first.IsTable() && !f.OnTables:
		a.refuse(finding.BadAggregate, n, "%s cannot take a row out again, so it does not work over a table", f.Name)
	case first.Layout.Value.Name == property.Delimited && !f.PlainState:
		a.refuse(finding.FormatMismatch, n, "%s keeps its state in the format of %s, and DELIMITED cannot hold it",
			f.Name, quote(first.Name))
	}
}

// isGroupingKey reports whether an expression is written in GROUP BY, and is used after grouping.
func (a *analysis) isGroupingKey(n *ast.Node) bool {
	if !a.Grouped || a.clause != ast.Select && a.clause != ast.Having {
		return false
	}
	for key := range a.Tree.Child(ast.GroupBy).Children() {
		if key.Kind == n.Kind && key.Text() == n.Text() {
			return true
		}
	}
	return false
}

// grouping checks that what is selected has one value for each group.
type grouping struct {
	*analysis
	byText map[string]bool // the keys, if there are many
	// next is the index in Aggregates of the next one to be met.
	next int
	// afterAggregate says that the item has had an aggregate. From there on the server
	// recognises only the keys that are plain columns.
	afterAggregate bool
}

func (g *grouping) isKey(n *ast.Node) bool {
	if g.byText != nil {
		return g.byText[n.String()]
	}
	return slices.ContainsFunc(g.keys, n.Equal)
}

func (a *analysis) checkGrouping() {
	if a.confused {
		return
	}
	if len(a.Aggregates) == 0 {
		a.refuse(finding.BadAggregate, a.Tree.Child(ast.GroupBy),
			"GROUP BY needs an aggregate in the select list or in HAVING")
		return
	}
	g := grouping{analysis: a}
	if len(a.keys) > fastestToScan {
		g.byText = make(map[string]bool, len(a.keys))
		for _, key := range a.keys {
			g.byText[key.String()] = true
		}
	}
	for i := range a.Items {
		if item := &a.Items[i]; !item.IsStar() {
			g.afterAggregate = false
			g.check(item.Value, item.Node, nil)
		}
	}
	if having := a.Tree.Child(ast.Having); having != nil {
		g.afterAggregate = false
		g.check(having.Operand(), having, nil)
	}
}

// check walks an expression of an item in the order in which it was resolved.
func (g *grouping) check(n, item *ast.Node, bound *parameters) {
	if g.next < len(g.Aggregates) && g.Aggregates[g.next] == n {
		g.passAggregatesIn(n)
		g.afterAggregate = g.afterAggregate || function.Lookup(n.Text()) != nil
		return
	}
	switch {
	case n.Kind == ast.Column:
		g.checkColumn(n, item, bound)
		return
	case n.IsLeaf():
		return
	case !g.afterAggregate && g.isKey(n):
		g.passAggregatesIn(n) // a UDF in a key was taken for one
		return
	case n.Kind == ast.Lambda:
		bound = &parameters{n, g.arena.types.Take(n.Len() - 1), bound}
	}
	for child := range n.Children() {
		g.check(child, item, bound)
	}
}

func (g *grouping) passAggregatesIn(n *ast.Node) {
	for g.next < len(g.Aggregates) && g.Aggregates[g.next].Span.End <= n.Span.End {
		g.next++
	}
}

func (g *grouping) checkColumn(n, item *ast.Node, bound *parameters) {
	_, isParameter := bound.lookup(n.Text())
	if isParameter || g.isKey(n) || g.window != nil && naming.IsWindowBound(n.Text()) {
		return
	}
	// Where a source is not known, a bare column and a qualified one may be the same.
	inDoubt := !g.Exact && g.isJoin() || g.UnknownFunction != nil
	if inDoubt && slices.ContainsFunc(g.keys, func(key *ast.Node) bool {
		return key.Find(func(part *ast.Node) bool { return part.Text() == n.Text() }) != nil
	}) {
		return
	}
	if n.Span != (ast.Span{}) {
		item = n
	}
	g.refuse(finding.UngroupedColumn, item, "%s is neither in GROUP BY nor inside an aggregate", quote(n.Text())).
		Fix = "add it to GROUP BY, or write LATEST_BY_OFFSET(" + quote(n.Text()) + ")"
}
