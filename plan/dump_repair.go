package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// repair rewrites the queries whose stored text would not give the columns that
// the server describes. It reports whether there was one.
func (d *dumper) repair(report *diff.Report) (found bool) {
	differing := map[identity.Key]diff.Object{}
	for _, o := range report.Objects {
		if o.Verdict != diff.Same && o.ID.Kind.IsSource() && o.Old != nil && o.New != nil && o.Old.Plan != nil && o.Old.Plan.Exact {
			differing[o.ID] = o
		}
	}
	for _, e := range d.entries {
		o, differs := differing[e.Key]
		if !differs {
			continue
		}
		selected := e.statement.Child(ast.Query).Child(ast.Select)
		expandStars(selected, o.Old.Plan)
		for item := range selected.Children() {
			has, gives := o.Old.Source.Column(item.Text()), o.New.Source.Column(item.Text())
			if has != nil && gives != nil && has.Type.Base() == "DECIMAL" && gives.Type.Base() != "DECIMAL" {
				restoreDecimals(item)
			}
		}
		found = true
	}
	return found
}

// expandStars writes out each *, which yields other columns than it did once its
// source has grown.
func expandStars(selected *ast.Node, query *catalog.Query) {
	if !slices.ContainsFunc(query.Items, isFromStar) {
		return
	}
	items := make([]*ast.Node, len(query.Items))
	for i, item := range query.Items {
		if items[i] = item.Node.Clone(); isFromStar(item) {
			items[i] = ast.NewNode(ast.Item, item.Name, item.Value.Clone())
		}
	}
	selected.SetChildren(items...)
}

func isFromStar(item catalog.Column) bool { return item.Node.Kind != ast.Item }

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
		text := n.Text()
		if n.Kind == ast.Double && strings.Contains(text, "E-") {
			value, _ := strconv.ParseFloat(text, 64) // the parser wrote it
			text = strconv.FormatFloat(value, 'f', -1, 64)
		} else if n.Kind == ast.Integer && len(numbers) == 1 { // of several, any could have had the point
			text += "."
		} else {
			continue
		}
		n.Kind = ast.Decimal
		n.SetText(text)
	}
}
