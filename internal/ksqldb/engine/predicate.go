package engine

import (
	"strconv"
	"time"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// predicate checks an expression that gives a BOOLEAN, other than a comparison.
func (a *analysis) predicate(n *ast.Node) {
	switch n.Kind {
	case ast.And, ast.Or:
		a.logic(n)
	case ast.Not:
		a.requireBoolean(n.Operand(), a.resolveUnchecked(n.Operand()), "NOT")
	case ast.IsNull, ast.IsNotNull:
		if value := (operand{n.Operand(), a.resolveUnchecked(n.Operand())}); isPrimitive(value) {
			a.refuse(finding.Unsupported, n, "the server cannot test a number literal, arithmetic or a condition for NULL").
				Fix = "test the columns in it"
		}
	case ast.Like:
		a.like(n)
	case ast.Between:
		a.between(n)
	case ast.In:
		a.in(n)
	}
}

func (a *analysis) requireBoolean(n *ast.Node, t *catalog.Type, where string) {
	if t != catalog.Boolean && !types.IsUnknown(t) {
		a.mismatch(n, "%s needs a condition, not %.100s", where, t)
	}
}

func (a *analysis) logic(n *ast.Node) {
	word, decisive := "AND", "FALSE"
	if n.Kind == ast.Or {
		word, decisive = "OR", "TRUE"
	}
	for part := range n.Children() {
		t := a.resolve(part)
		// Java's compiler folds x AND FALSE without a look at x.
		next := part.NextSibling()
		if t != catalog.Boolean && (next == nil || next.Kind != ast.Boolean || next.Text() != decisive) {
			a.requireBoolean(part, t, word)
		}
	}
}

// isPrimitive reports whether the server turns an expression into a Java value that cannot be null.
func isPrimitive(e operand) bool {
	switch e.Kind {
	case ast.Integer, ast.Double, ast.Boolean,
		ast.Not, ast.And, ast.Or, ast.Between, ast.In, ast.Like, ast.IsNull, ast.IsNotNull:
		return true
	case ast.Binary, ast.Unary:
		return e.t == catalog.Boolean || e.t == catalog.Double || types.IsWhole(e.t)
	}
	return false
}

func (a *analysis) like(n *ast.Node) {
	value, pattern := n.Operands()
	for _, side := range [...]*ast.Node{value, pattern} {
		t := a.resolveUnchecked(side)
		if t != catalog.String && t != types.Null && !types.IsUnknown(t) {
			a.mismatch(side, "LIKE needs a STRING, not %.100s", t)
		} else if t == types.Null {
			a.warn(finding.FailsOnRecords, side, "LIKE fails on a NULL, so every record gives an error")
		}
	}
	escape := n.Escape()
	if escape != nil && (len([]rune(escape.Text())) != 1 || escape.Text() == `\` || escape.Text() == "'") {
		a.refuse(finding.Unsupported, escape, "ESCAPE takes one character, which cannot be a backslash or a quote")
	}
}

func (a *analysis) between(n *ast.Node) {
	outer := a.inBetween
	a.inBetween = true
	value := operand{n.Operand(), a.resolveUnchecked(n.Operand())}
	a.inBetween = outer
	low, high := n.Bounds()
	for _, bound := range [...]*ast.Node{low, high} {
		a.compare(n, value, operand{bound, a.resolveUnchecked(bound)}, true)
	}
}

// compare checks a comparison, or one half of a BETWEEN.
func (a *analysis) compare(n *ast.Node, left, right operand, unchecked bool) {
	if a.isTimeBound(left, right) || n.Kind != ast.Between && a.isTimeBound(right, left) {
		return
	}
	if left.Kind == ast.Like && right.t == catalog.Boolean { // the server takes a LIKE for a string here
		left.t = catalog.String
	}
	ordered := n.Op != ast.Equals && n.Op != ast.NotEquals && n.Op != ast.DistinctFrom
	switch {
	case left.t == types.Null || right.t == types.Null:
		a.refuse(finding.UntypedNull, n, "nothing can be compared with NULL").Fix = "write IS NULL or IS NOT NULL"
	case types.Comparable(left.t, right.t, ordered):
		a.checkComparedValues(n, left, right)
	case unchecked && types.ComparisonCompiles(left.t, right.t, ordered):
		a.warn(finding.FailsOnRecords, n, "the server lets this compare %.100s with %.100s, "+
			"and it then fails or never matches", left.t, right.t)
	case left.t.Base() == right.t.Base():
		a.mismatch(n, "values of type %.100s have no order", left.t)
	default:
		a.mismatch(n, "%.100s cannot be compared with %.100s", left.t, right.t)
	}
}

func (a *analysis) checkComparedValues(n *ast.Node, left, right operand) {
	if left.Kind == ast.String {
		left, right = right, left
	}
	switch {
	case right.Kind == ast.String && types.IsTime(left.t) && !types.Spells(right.Text(), left.t):
		a.warn(finding.FailsOnRecords, right.Node, "this is no %s, so every record gives an error", left.t).Fix = timeSpelling
	case types.IsContainer(left.t) && types.Conflict(left.t, right.t):
		a.warn(finding.NeverMatches, n, "%.100s and %.100s are never equal", left.t, right.t)
	}
}

const timeSpelling = "write a time as in '2024-01-31T10:00:00'"

// isTimeBound reports whether a string is compared with ROWTIME or a window bound where the
// server reads it as a time. It rewrites one with a zone as milliseconds; the value of any
// other depends on the server's zone.
func (a *analysis) isTimeBound(column, text operand) bool {
	if text.Kind != ast.String || column.Kind != ast.Column || a.clause != ast.Where || a.isJoin() ||
		column.Text() != "ROWTIME" && !naming.IsWindowBound(column.Text()) {
		return false
	}
	if !types.Spells(text.Text(), catalog.Timestamp) {
		a.mismatch(text.Node, "this string is compared with %s, but is no time", column.Text()).Fix = timeSpelling
	}
	for _, layout := range [...]string{"05Z07:00", "05-0700", "05.000Z07:00", "05.000-0700"} {
		layout = "2006-01-02T15:04:" + layout
		// Formatting it back refuses the loose forms that Go reads and Java may not.
		if at, err := time.Parse(layout, text.Text()); err == nil && at.Format(layout) == text.Text() {
			text.Kind = ast.Integer
			text.SetText(strconv.FormatInt(at.UnixMilli(), 10))
			break
		}
	}
	return true
}
