package echo

import (
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Recover corrects the tree of a statement that a server stored as text.
func Recover(statement *ast.Node, text string, version syntax.Version) {
	if statement.Kind == ast.InsertInto { // stored as typed
		return
	}
	respell(statement, text, true)
	whole := text[statement.Span.Start:statement.Span.End]
	if release.SignedLiterals.In(version) && (strings.Contains(whole, "0E-") || strings.Contains(whole, "-0")) {
		statement.Query().Walk(func(n *ast.Node) bool {
			if n.Kind.IsNumber() {
				recoverNumber(n, text[n.Span.Start:n.Span.End])
				return false
			}
			return true
		})
	}
}

// recoverNumber handles what no number of n's kind is printed as: -0 is -(0),
// and 1.0E-7, with its trailing zero, is the decimal 0.00000010.
func recoverNumber(n *ast.Node, written string) {
	if n.Kind != ast.Double {
		if written == "-"+n.Text() {
			negated := ast.NewNode(ast.Unary, "", n.Clone())
			negated.Op = ast.Subtract
			n.Become(negated)
		}
		return
	}
	const smallestExponent = 1000 // far below any real DECIMAL's
	mantissa, exponent, _ := strings.Cut(written, "E-")
	zeros, err := strconv.Atoi(exponent)
	sign, digits := "", strings.Replace(mantissa, ".", "", 1)
	if strings.HasPrefix(digits, "-") {
		sign, digits = "-", digits[1:]
	}
	if err == nil && zeros > 0 && zeros < smallestExponent && strings.HasSuffix(digits, "0") &&
		(digits == "0" || strings.IndexByte(mantissa, '.') == len(sign)+1) {
		n.Kind = ast.Decimal
		n.SetText(sign + "0." + strings.Repeat("0", zeros-1) + digits)
	}
}
