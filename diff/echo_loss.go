package diff

import (
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
)

// The server's printer loses meaning in a few places. Where the stored text is
// exactly what it would print for the desired tree, the desired tree is taken
// to be the truth, and the match is inexact.

// spelling takes in what the stored text's spelling shows, if the text is surely
// a server's, or desired has a name that only the spelling can confirm.
func (e *reconciler) spelling(stored, desired *ast.Node) {
	unquoted := echo.HasUnquoted(stored, e.text)
	if e.fromRecentServer || unquoted && echo.HasServersLayout(stored, e.text) && echo.LosesQuotes(desired) {
		echo.Recover(stored, e.text, e.settings.Version)
	}
	if unquoted {
		ast.Canonicalize(stored)
		e.inexact("the server prints a lambda's parameters and the x of x->* without quotes")
	}
}

// number puts back a number that reads as another kind once it is printed.
func (e *reconciler) number(stored, desired *ast.Node) {
	if stored.Kind < ast.Integer || stored.Kind > ast.Double {
		return
	}
	written, literal := e.text[stored.Span.Start:stored.Span.End], desired
	if desired.Kind == ast.Unary {
		var negative bool
		if written, negative = strings.CutPrefix(written, "-"); !negative || desired.Op != ast.Subtract {
			return
		}
		literal = desired.First
	}
	var printedAlike bool
	switch literal.Kind {
	case ast.Double:
		printedAlike = literal != desired && stored.Text() == "-"+literal.Text()
	case ast.Decimal:
		printedAlike = written == printedDecimal(literal.Text())
	case ast.Integer:
		printedAlike = literal != desired && written == literal.Text()
	}
	if printedAlike {
		replace(stored, desired)
		e.inexact("the server prints a number so that it reads as another type")
	}
}

// printedDecimal returns a decimal as Java's BigDecimal prints it: without a
// trailing point, and with an exponent if it is very small.
func printedDecimal(text string) string {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	significant := strings.TrimLeft(fraction, "0")
	exponent := max(len(significant), 1) - 1 - len(fraction)
	if whole != "0" || exponent >= -6 {
		return strings.TrimSuffix(text, ".")
	}
	mantissa := "0"
	if len(significant) > 0 {
		mantissa = strings.TrimSuffix(significant[:1]+"."+significant[1:], ".")
	}
	if negative {
		mantissa = "-" + mantissa
	}
	return mantissa + "E" + strconv.Itoa(exponent)
}

// within puts back the second half of WITHIN (5 SECONDS, 5 MINUTES). The printer
// compares only the amounts, and prints the first half if they are equal.
func (e *reconciler) within(stored, desired *ast.Node) {
	before := stored.First
	if !e.reprinted || before.Next != nil && before.Next.Kind == ast.Duration {
		return
	}
	e.inexact("the server prints WITHIN (n, n) as WITHIN n, whatever the units")
	if after := desired.First.Next; after != nil && after.Kind == ast.Duration && after.Text() == before.Text() && before.Equal(desired.First) {
		restored := after.Clone()
		restored.Span, restored.Next, before.Next = before.Span, before.Next, restored
	}
}
