// Package unquoted deals with the names that a server prints without their
// quotes: a lambda's parameters, and the x of x->*. Read back as KSQL they would
// be folded to upper case, but since the server prints every other name in upper
// case or in quotes, their spelling still tells what they were.
package unquoted

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// Restore gives such names their case back in a statement that a server stored
// as text. It reports whether there were any.
func Restore(statement *syntax.Node, text string) bool { return respell(statement, text, true) }

// Found reports whether [Restore] would change anything.
func Found(statement *syntax.Node, text string) bool { return respell(statement, text, false) }

// Needed reports whether a statement has a name that a server would print so.
func Needed(statement *syntax.Node) (needed bool) {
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
	if statement.Kind == syntax.InsertInto { // stored as typed
		return
	}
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
