package printed

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// A server prints a lambda's parameters, and the x of x->*, without their quotes.
// Every other name is in upper case or in quotes, so the spelling tells them.

// HasUnquoted reports whether stored text has such a name that is not in upper case.
func HasUnquoted(statement *syntax.Node, text string) bool { return respell(statement, text, false) }

// LosesQuotes reports whether a statement has a name that a server would print so.
func LosesQuotes(statement *syntax.Node) (needed bool) {
	each(statement, func(n *syntax.Node) { needed = needed || n.Text() != strings.ToUpper(n.Text()) })
	return needed
}

func respell(statement *syntax.Node, text string, change bool) (found bool) {
	if whole := text[statement.Span.Start:statement.Span.End]; !strings.Contains(whole, "=>") && !strings.Contains(whole, "->*") {
		return false
	}
	each(statement, func(n *syntax.Node) {
		written := text[max(int(n.Span.End)-len(n.Text()), 0):n.Span.End]
		if written != n.Text() && strings.EqualFold(written, n.Text()) {
			if found = true; change {
				n.SetText(written)
			}
		}
	})
	return found
}

func each(statement *syntax.Node, visit func(*syntax.Node)) {
	statement.Child(syntax.Query).Walk(func(outer *syntax.Node) bool {
		if outer.Kind != syntax.Lambda && outer.Kind != syntax.FieldStar {
			return true
		}
		outer.Walk(func(n *syntax.Node) bool {
			if n.Kind == syntax.Column || n.Kind == syntax.Name || n.Kind == syntax.Field && outer.Kind == syntax.FieldStar {
				visit(n)
			}
			return true
		})
		return false
	})
}
