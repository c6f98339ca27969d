package echo

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// A server prints a lambda's parameters, and the x of x->*, without their quotes.
// Every other name is in upper case or in quotes, so the spelling tells them.

// hasUnquoted reports whether stored text has such a name that is not in upper case.
func hasUnquoted(statement *ast.Node, text string) bool { return respell(statement, text, false) }

// losesQuotes reports whether a statement has a name that a server would print so.
func losesQuotes(statement *ast.Node) (needed bool) {
	each(statement, func(n *ast.Node) { needed = needed || n.Text() != strings.ToUpper(n.Text()) })
	return needed
}

func respell(statement *ast.Node, text string, change bool) (found bool) {
	whole := text[statement.Span.Start:statement.Span.End]
	if !strings.Contains(whole, "=>") && !strings.Contains(whole, "->*") {
		return false
	}
	each(statement, func(n *ast.Node) {
		written := text[max(int(n.Span.End)-len(n.Text()), 0):n.Span.End]
		if written != n.Text() && strings.EqualFold(written, n.Text()) {
			found = true
			if change {
				n.SetText(written)
			}
		}
	})
	return found
}

// each visits the names that a server prints without quotes.
func each(statement *ast.Node, visit func(*ast.Node)) {
	var parameters map[string]bool // of the lambdas so far
	statement.Query().Walk(func(n *ast.Node) bool {
		switch {
		case n.Kind == ast.FieldStar:
			n.Walk(func(part *ast.Node) bool {
				if part.Kind == ast.Column || part.Kind == ast.Name || part.Kind == ast.Field {
					visit(part)
				}
				return true
			})
			return false
		case n.Kind == ast.Lambda:
			if parameters == nil {
				parameters = map[string]bool{}
			}
			for parameter := range n.Parameters() {
				parameters[parameter.Text()] = true
				visit(parameter)
			}
		case n.Kind == ast.Column && n.IsLeaf() && parameters[n.Text()]:
			visit(n)
		}
		return true
	})
}

// hasServersLayout reports whether a query's text is laid out as a server does it.
func hasServersLayout(statement *ast.Node, text string) bool {
	whole := text[statement.Span.Start:statement.Span.End]
	return strings.Contains(whole, " AS SELECT") && strings.Contains(whole, "\nFROM ") && strings.Contains(whole, "\nEMIT ")
}
