package diff

import (
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/printed"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// The server's printer loses meaning in a few places. Where the stored text is
// exactly what it would print for the desired tree, the desired tree is taken
// to be the truth, and the match is inexact.

// spelling takes in what the stored text's spelling shows, if the text is surely
// a server's, or desired has a name that only the spelling can confirm.
func (e *echo) spelling(stored, desired *syntax.Node) {
	unquoted := printed.HasUnquoted(stored, e.text)
	if e.fromRecentServer || unquoted && printed.HasServersLayout(stored, e.text) && printed.LosesQuotes(desired) {
		printed.Recover(stored, e.text, e.settings.Version)
	}
	if unquoted {
		normalize.Statement(stored)
		e.inexact("the server prints a lambda's parameters and the x of x->* without quotes")
	}
}

// number puts back a number that reads as another kind once it is printed.
func (e *echo) number(stored, desired *syntax.Node) {
	if stored.Kind < syntax.Integer || stored.Kind > syntax.Double {
		return
	}
	written, literal := e.text[stored.Span.Start:stored.Span.End], desired
	if desired.Kind == syntax.Unary {
		var negative bool
		if written, negative = strings.CutPrefix(written, "-"); !negative || desired.Op != syntax.Subtract {
			return
		}
		literal = desired.First
	}
	var printedAlike bool
	switch literal.Kind {
	case syntax.Double:
		printedAlike = literal != desired && stored.Text() == "-"+literal.Text()
	case syntax.Decimal:
		printedAlike = written == printedDecimal(literal.Text())
	case syntax.Integer:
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
func (e *echo) within(stored, desired *syntax.Node) {
	before := stored.First
	if !e.reprinted || before.Next != nil && before.Next.Kind == syntax.Duration {
		return
	}
	e.inexact("the server prints WITHIN (n, n) as WITHIN n, whatever the units")
	if after := desired.First.Next; after != nil && after.Kind == syntax.Duration && after.Text() == before.Text() && before.Equal(desired.First) {
		restored := after.Clone()
		restored.Span, restored.Next, before.Next = before.Span, before.Next, restored
	}
}
