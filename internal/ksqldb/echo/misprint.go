package echo

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// A server prints some names without the quotes that they need, which our printer
// never does. So such a name is marked, and loses its quotes with the marks.
const unquotedMark = "\uFDD0" // a noncharacter

// Misprint returns a statement's text less what the server's printer loses. The layout
// is not a server's.
func Misprint(statement *ast.Node, version syntax.Version) string {
	statement = statement.Clone()
	var unquoted []*ast.Node
	each(statement, func(name *ast.Node) { unquoted = append(unquoted, name) })
	for _, name := range unquoted {
		name.SetText(unquotedMark + name.Text() + unquotedMark)
	}
	statement.Query().Walk(func(n *ast.Node) bool {
		misprint(n)
		return true
	})
	return strings.NewReplacer("`"+unquotedMark, "", unquotedMark+"`", "").Replace(statement.SQL(version))
}

func misprint(n *ast.Node) {
	switch n.Kind {
	case ast.Window:
		n.SetText("")
	case ast.Within: // it compares the amounts, but not their units
		if before, after := n.Range(); after != nil && before.Text() == after.Text() {
			n.SetRange(before, nil)
		}
	case ast.Unary:
		if number := n.Operand(); n.Op == ast.Subtract && number.Kind.IsNumber() && number.Text()[0] != '-' {
			n.Become(ast.NewNode(number.Kind, "-"+number.Text()))
			misprint(n)
		}
	case ast.Decimal:
		n.SetText(printedDecimal(n.Text()))
	}
}
