package echo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// Lossless respells what the server's printer would blur, so that the stored text shows
// any later edit. It reports whether it changed an expression, whose type the caller
// should confirm. [Reconciler] knows these spellings.
func Lossless(statement *ast.Node) (changedExpression bool) {
	if !statement.Kind.CreatesSource() { // an INSERT INTO is stored as typed
		return false
	}
	statement.Query().Walk(func(n *ast.Node) bool {
		switch {
		case n.Kind == ast.Within:
			n.SetRange(losslessRange(n))
		case isMisprinted(n):
			n.Become(ast.NewNode(ast.Cast, "", ast.NewNode(ast.String, n.Text()), typeOfDecimal(n)))
			changedExpression = true
		default:
			return true
		}
		return false
	})
	return changedExpression
}

// Plain undoes [Lossless] where people would write it shorter.
func Plain(statement *ast.Node) {
	for join := range statement.Clause(ast.From).Children() {
		within := join.Child(ast.Within)
		if within == nil {
			continue
		}
		before, after := within.Range()
		single := ast.NewNode(ast.Within, "", before.Clone())
		if _, twin := losslessRange(single); after.Equal(twin) {
			within.SetRange(before.Clone(), nil)
		}
	}
}

// isMisprinted reports whether n is a decimal that reads as another type once it is printed.
func isMisprinted(n *ast.Node) bool {
	return n.Kind == ast.Decimal && printedDecimal(n.Text()) != n.Text()
}

func typeOfDecimal(n *ast.Node) *ast.Node {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(n.Text(), "-"), ".")
	number := func(value int) *ast.Node { return ast.NewNode(ast.Integer, strconv.Itoa(value)) }
	return ast.NewNode(ast.DecimalType, "", number(len(whole)+len(fraction)), number(len(fraction)))
}

// losslessRange returns a WITHIN's durations with two amounts that differ, since only
// then are both printed. A single duration is written twice for that, or it could not be
// told from a pair. after is nil if the units leave no choice.
func losslessRange(within *ast.Node) (before, after *ast.Node) {
	before, after = within.Range()
	before, after = before.Clone(), after.Clone()
	if after == nil {
		after = before.Clone()
	}
	switch {
	case before.Text() != after.Text():
	case before.Op.Milliseconds() > after.Op.Milliseconds():
		refine(before)
	case !refine(after):
		return before, nil
	}
	return before, after
}

// refine writes a duration in the next smaller unit, and reports whether it could.
func refine(duration *ast.Node) bool {
	units := []ast.Op{ast.Milliseconds, ast.Seconds, ast.Minutes, ast.Hours, ast.Days}
	ms, fits := duration.InMilliseconds()
	at := slices.Index(units, duration.Op)
	if at <= 0 || ms == 0 || !fits {
		return false
	}
	duration.Op = units[at-1]
	duration.SetText(strconv.FormatInt(ms/duration.Op.Milliseconds(), 10))
	return true
}

// Padding returns the select item by which an INSERT INTO supplies a column that its sink
// has gained since the statement was written.
func Padding(name string, dataType *ast.Node) *ast.Node {
	return ast.NewNode(ast.Item, name, ast.NewNode(ast.Cast, "", ast.NewNode(ast.Null, "NULL"), dataType))
}

// paddingOf splits such items off the end of a select list.
func paddingOf(selected *ast.Node) (items, padding []*ast.Node) {
	items = slices.Collect(selected.Children())
	kept := len(items)
	for ; kept > 1; kept-- {
		last := items[kept-1]
		if last.Kind != ast.Item || last.Operand().Kind != ast.Cast || last.Operand().Operand().Kind != ast.Null {
			break
		}
	}
	return items[:kept:kept], items[kept:]
}

// padding gives a stored select list the padding that desired has.
func (e *Reconciler) padding(stored, desired *ast.Node) {
	has := func(selected, item *ast.Node) bool {
		return selected.Find(func(n *ast.Node) bool { return n.Kind == ast.Item && n.Text() == item.Text() }) != nil
	}
	items, storedPadding := paddingOf(stored)
	for _, item := range storedPadding {
		if has(desired, item) {
			items = append(items, item)
		}
	}
	_, desiredPadding := paddingOf(desired)
	for _, item := range desiredPadding {
		if e.NullIsAbsence && !has(stored, item) {
			items = append(items, item.Clone())
		}
	}
	stored.SetChildren(items...)
}
