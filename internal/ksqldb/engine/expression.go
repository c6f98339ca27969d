package engine

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// position is where in a query an expression stands.
type position struct {
	clause ast.Kind
	bound  *parameters
	// aggregate and tableFunction are the calls that it is inside of, if any.
	aggregate, tableFunction *ast.Node
	// unchecked is set where the server's type check does not look, so that only the
	// Java that it generates must compile.
	unchecked bool
	inBetween bool // in the value that a BETWEEN tests
	afterCase bool // in or after a CASE of the same select item
}

// resolve returns the type of an expression, checks it, and makes the server's rewrites
// in it. The type is nil if it is not known, as it is after a fault.
func (a *analysis) resolve(n *ast.Node) *catalog.Type {
	switch n.Kind {
	case ast.Column:
		if a.bound != nil && n.IsLeaf() {
			if t, isParameter := a.bound.lookup(n.Text()); isParameter {
				return t
			}
		}
		return a.column(n)
	case ast.Null, ast.Unit:
		return types.Null
	case ast.Boolean:
		return catalog.Boolean
	case ast.String:
		return catalog.String
	case ast.Double:
		return catalog.Double
	case ast.Integer, ast.Decimal:
		return types.OfNumber(n.Text(), a.world.Version)
	case ast.Call:
		return a.call(n)
	case ast.Unary:
		return a.sign(n)
	case ast.Binary:
		return a.binary(n)
	case ast.Case:
		return a.caseResult(n)
	case ast.Cast:
		return a.cast(n)
	case ast.Array, ast.Map:
		return a.collection(n)
	case ast.Struct:
		return a.structure(n)
	case ast.Subscript:
		return a.subscript(n)
	case ast.Field:
		return a.field(n)
	}
	a.predicate(n)
	return catalog.Boolean
}

// resolveUnchecked is resolve for a part at which the server's type check does not look.
func (a *analysis) resolveUnchecked(n *ast.Node) *catalog.Type {
	outer := a.unchecked
	a.unchecked = true
	t := a.resolve(n)
	a.unchecked = outer
	return t
}

func (a *analysis) mismatch(at *ast.Node, format string, args ...any) *finding.Finding {
	return a.refuse(finding.TypeMismatch, at, format, args...)
}

func (a *analysis) untypedNull(at *ast.Node, where string) {
	a.refuse(finding.UntypedNull, at, "a bare NULL has no type, and %s needs one", where).Fix = "write CAST(NULL AS type)"
}

func (a *analysis) sign(n *ast.Node) *catalog.Type {
	t := a.resolve(n.Operand())
	if !types.IsUnknown(t) && !types.IsNumber(t) {
		a.mismatch(n, "a sign needs a number, not %.100s", t)
		return nil
	}
	return t
}

func (a *analysis) binary(n *ast.Node) *catalog.Type {
	left, right := n.Operands()
	leftType, rightType := a.resolve(left), a.resolve(right)
	switch {
	case n.Op == ast.Concat:
		a.refuseAsRecorded(finding.Unsupported, n, `a persistent query cannot use "||"`).
			Fix = "write CONCAT(a, b) or a + b"
		return catalog.String
	case n.Op > ast.Concat:
		a.compare(n, operand{left, leftType}, operand{right, rightType}, a.unchecked)
		return catalog.Boolean
	}
	t, allowed := types.Arithmetic(n.Op, leftType, rightType)
	if !allowed {
		a.mismatch(n, "%s does not work on %.100s and %.100s", n.Op, leftType, rightType)
		return nil
	}
	divides := n.Op == ast.Divide || n.Op == ast.Modulo
	if divides && right.Kind == ast.Integer && right.Text() == "0" && t != catalog.Double {
		a.warn(finding.FailsOnRecords, n, "this divides by zero, so every record gives NULL and an error")
	}
	return t
}

func (a *analysis) caseResult(n *ast.Node) *catalog.Type {
	var first operand // the first result that has a type
	allNull := true
	a.afterCase = true
	for part := range n.Children() {
		result := part.Operand()
		switch part.Kind {
		case ast.When:
			var condition *ast.Node
			condition, result = part.Operands()
			if t := a.resolve(condition); n.Operand().Kind == ast.When {
				a.requireBoolean(condition, t, "WHEN")
			}
		case ast.Else:
		default:
			a.resolve(part)
			a.refuse(finding.Unsupported, n, "ksqlDB does not support CASE x WHEN y").Fix = "write CASE WHEN x = y"
			continue
		}
		t := a.resolve(result)
		allNull = allNull && t == types.Null
		if types.Conflict(first.t, t) {
			a.mismatch(result, "this result is of type %.100s and an earlier one of %.100s, but they must be the same",
				t, first.t).Fix = castFix(operand{result, t}, first)
		} else if !first.t.Known() && t != types.Null {
			first = operand{result, t}
		}
	}
	if allNull {
		a.untypedNull(n, "some result of a CASE")
	}
	return first.t
}

// operand is an expression with its type.
type operand struct {
	*ast.Node
	t *catalog.Type
}

// castFix says how to give two expressions one type, by a CAST of the one that is a number
// literal, or of the narrower if both are.
func castFix(a, b operand) string {
	if !a.Kind.IsNumber() || b.Kind.IsNumber() && types.Rank(b.t) < types.Rank(a.t) {
		a, b = b, a
	}
	if !a.Kind.IsNumber() || !types.IsNumber(b.t) {
		return ""
	}
	return "write `CAST(" + a.Text() + " AS " + b.t.String() + ")`"
}

// cast writes a custom type out, so that it equals its expansion.
func (a *analysis) cast(n *ast.Node) *catalog.Type {
	value, target := n.Operand(), n.Type()
	from, to := a.resolveUnchecked(value), a.resolveType(target)
	allowed := types.Casts(from, to)
	if value.Kind == ast.Like { // the server casts it as a string, though its Java gives a boolean
		allowed = to != catalog.String && to.Base() != types.Decimal && !types.IsContainer(to)
	}
	switch {
	case !allowed:
		a.refuse(finding.BadCast, n, "%.100s cannot be cast to %.100s", from, to)
	case value.Kind == ast.String && to != catalog.Boolean && !types.Spells(value.Text(), to),
		value.Kind.IsNumber() && value.Kind != ast.Double && !types.Holds(to, value.Text(), true):
		a.warn(finding.FailsOnRecords, value, "this is no value of type %s, so every record gives NULL and an error", to)
	}
	if to.Known() && target.Kind != ast.PrimitiveType {
		text, cached := a.castText[to]
		if !cached {
			text = to.String()
		}
		if target.Kind == ast.CustomType { // it may be large, and used often
			history.Put(&a.castText, to, text)
		}
		target.Kind = ast.PrimitiveType
		target.SetOperand(nil)
		target.SetText(text)
	}
	return to
}

func (a *analysis) subscript(n *ast.Node) *catalog.Type {
	base, index := n.Operands()
	t, indexType := a.resolve(base), a.resolveUnchecked(index)
	switch {
	case types.IsUnknown(t):
	case t.Base() == types.Map:
		if types.Conflict(t.Key(), indexType) {
			a.warn(finding.NeverMatches, index, "the keys of the MAP are of type %.100s, so this is always NULL", t.Key())
		}
	case t.Base() != types.Array:
		a.mismatch(n, "[...] needs an ARRAY or a MAP, not %.100s", t)
	case !types.IsUnknown(indexType) && indexType != catalog.Integer &&
		(!types.IsNumber(indexType) || !isPrimitive(operand{index, indexType})):
		a.mismatch(index, "an ARRAY's index is an INT, not %.100s", indexType)
	case index.Kind == ast.Integer && index.Text() == "0":
		a.warn(finding.NeverMatches, index, "an ARRAY counts from 1, so this is always NULL")
	}
	return t.Element()
}

func (a *analysis) field(n *ast.Node) *catalog.Type {
	base := a.resolve(n.Operand())
	t, found := base.Field(n.Text())
	switch {
	case found || types.IsUnknown(base):
	case base.Base() != types.Struct:
		a.mismatch(n, "-> needs a STRUCT, not %.100s", base)
	default:
		f := a.refuse(finding.UnknownColumn, n, "the STRUCT has no field %s", quote(n.Text()))
		suggest(f, n.Text(), func(yield func(string) bool) {
			for i := 0; i < len(base.Fields()) && yield(base.Fields()[i].Name); {
				i++
			}
		})
		a.confused = true
	}
	return t
}
