package echo

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// A server prints a lambda's parameters, and the x of x->*, without their quotes.
// Every other name is in upper case or in quotes, so the spelling tells them.

// HasUnquoted reports whether stored text has such a name that is not in upper case.
func HasUnquoted(statement *ast.Node, text string) bool { return respell(statement, text, false) }

// LosesQuotes reports whether a statement has a name that a server would print so.
func LosesQuotes(statement *ast.Node) (needed bool) {
	each(statement, func(n *ast.Node) { needed = needed || n.Text() != strings.ToUpper(n.Text()) })
	return needed
}

func respell(statement *ast.Node, text string, change bool) (found bool) {
	if whole := text[statement.Span.Start:statement.Span.End]; !strings.Contains(whole, "=>") && !strings.Contains(whole, "->*") {
		return false
	}
	each(statement, func(n *ast.Node) {
		written := text[max(int(n.Span.End)-len(n.Text()), 0):n.Span.End]
		if written != n.Text() && strings.EqualFold(written, n.Text()) {
			if found = true; change {
				n.SetText(written)
			}
		}
	})
	return found
}

// each visits the names that a server prints without quotes.
func each(statement *ast.Node, visit func(*ast.Node)) {
	var parameters map[string]bool // of the lambdas so far
	statement.Child(ast.Query).Walk(func(n *ast.Node) bool {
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
			for parameter := n.First; parameter.Kind == ast.Name; parameter = parameter.Next {
				parameters[parameter.Text()] = true
				visit(parameter)
			}
		case n.Kind == ast.Column && n.First == nil && parameters[n.Text()]:
			visit(n)
		}
		return true
	})
}

// HasServersLayout reports whether a query's text is laid out as a server does it.
func HasServersLayout(statement *ast.Node, text string) bool {
	whole := text[statement.Span.Start:statement.Span.End]
	return strings.Contains(whole, " AS SELECT") && strings.Contains(whole, "\nFROM ") && strings.Contains(whole, "\nEMIT ")
}
