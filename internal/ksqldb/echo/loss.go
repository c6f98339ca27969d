package echo

import (
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// The server's printer loses meaning in a few places. Where the stored text is
// exactly what it would print for the desired tree, the desired tree is taken
// to be the truth, and the match is inexact.

// spelling takes in what the stored text's spelling shows, if the text is surely
// a server's, or desired has a name that only the spelling can confirm.
func (e *Reconciler) spelling(stored, desired *ast.Node) {
	unquoted := hasUnquoted(stored, e.Text)
	if e.fromRecentServer || unquoted && hasServersLayout(stored, e.Text) && losesQuotes(desired) {
		Recover(stored, e.Text, e.Version)
	}
	if unquoted {
		ast.Canonicalize(stored)
		e.inexact("the server prints a lambda's parameters and the x of x->* without quotes")
	}
}

// number puts back a number that reads as another kind once it is printed.
func (e *Reconciler) number(stored, desired *ast.Node) {
	if stored.Kind == ast.Cast && isMisprinted(desired) && stored.Operand().Text() == desired.Text() &&
		stored.Operand().Kind == ast.String && stored.Type().Equal(typeOfDecimal(desired)) {
		stored.Become(desired.Clone()) // as Lossless wrote it
	}
	if !stored.Kind.IsNumber() || stored.Kind == desired.Kind {
		return
	}
	written, literal := e.Text[stored.Span.Start:stored.Span.End], desired
	if desired.Kind == ast.Unary {
		if !strings.HasPrefix(written, "-") || desired.Op != ast.Subtract {
			return
		}
		written, literal = written[1:], desired.Operand()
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
		stored.Become(desired.Clone())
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
func (e *Reconciler) within(stored, desired *ast.Node) {
	if !e.reprinted {
		return
	}
	before, after := stored.Range()
	wantedBefore, wantedAfter := desired.Range()
	if after != nil {
		if first, second := losslessRange(desired); before.Equal(first) && after.Equal(second) {
			stored.SetRange(wantedBefore.Clone(), wantedAfter.Clone())
		}
		return
	}
	e.inexact("the server prints WITHIN (n, n) as WITHIN n, whatever the units")
	if wantedAfter != nil && wantedAfter.Text() == before.Text() && before.Equal(wantedBefore) {
		restored := wantedAfter.Clone()
		restored.Span = before.Span
		stored.SetRange(before, restored)
	}
}
