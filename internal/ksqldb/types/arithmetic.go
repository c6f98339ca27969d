package types

import (
	"slices"
	"sync/atomic"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// decimals keeps the usual ones, so that a literal or a sum costs no allocation.
var decimals [32][16]atomic.Pointer[catalog.Type]

// NewDecimal is [catalog.Decimal].
func NewDecimal(precision, scale int) *catalog.Type {
	if uint(precision) >= uint(len(decimals)) || uint(scale) >= uint(len(decimals[0])) {
		return catalog.Decimal(precision, scale)
	}
	kept := &decimals[precision][scale]
	if kept.Load() == nil {
		kept.Store(catalog.Decimal(precision, scale))
	}
	return kept.Load()
}

// digits returns how many a number can have before and after its point.
func digits(t *catalog.Type) (whole, fraction int, ok bool) {
	switch t {
	case catalog.Integer:
		return 10, 0, true
	case catalog.BigInt:
		return 19, 0, true
	}
	precision, scale := t.Precision()
	return precision - scale, scale, precision > 0
}

// Arithmetic returns the type of a op b, and whether the server allows it.
func Arithmetic(op ast.Op, a, b *catalog.Type) (*catalog.Type, bool) {
	allowed := func(t *catalog.Type) bool { return IsUnknown(t) || IsNumber(t) || t == catalog.String && op == ast.Add }
	switch {
	case !allowed(a) || !allowed(b):
		return nil, false
	case a == catalog.String || b == catalog.String:
		return catalog.String, !IsNumber(a) && !IsNumber(b)
	case a == catalog.Double || b == catalog.Double:
		return catalog.Double, true
	case IsWhole(a) && IsWhole(b):
		return Widen(a, b), true
	}
	aWhole, aScale, aKnown := digits(a)
	bWhole, bScale, bKnown := digits(b)
	if !aKnown || !bKnown {
		return someDecimal(a, b), true
	}
	scale := max(aScale, bScale)
	switch op {
	case ast.Multiply:
		return NewDecimal(aWhole+aScale+bWhole+bScale+1, aScale+bScale), true
	case ast.Divide:
		scale = max(6, aScale+bWhole+bScale+1)
		return NewDecimal(aWhole+bScale+scale, scale), true
	case ast.Modulo:
		return NewDecimal(min(aWhole, bWhole)+scale, scale), true
	}
	return NewDecimal(max(aWhole, bWhole)+scale+1, scale), true
}

// someDecimal is the result for two types whose digits are not all known.
func someDecimal(a, b *catalog.Type) *catalog.Type {
	if IsNumber(a) && IsNumber(b) {
		return NewDecimal(0, 0)
	}
	return nil
}

// Widen returns the type that holds the values of both a and b, or nil.
func Widen(a, b *catalog.Type) *catalog.Type {
	switch base := a.Base(); {
	case a == Null:
		return b
	case b == Null || a.Known() && a.Equal(b):
		return a
	case IsWhole(a) && IsWhole(b):
		return catalog.BigInt
	case a == catalog.Double && IsNumber(b) || b == catalog.Double && IsNumber(a):
		return catalog.Double
	case a == catalog.String && isWrittenAsText(b):
		return b
	case b == catalog.String && isWrittenAsText(a):
		return a
	case base != b.Base():
	case base == Array:
		return catalog.Array(Widen(a.Element(), b.Element()))
	case base == Map:
		return catalog.Map(Widen(a.Key(), b.Key()), Widen(a.Element(), b.Element()))
	case base == Struct:
		return widenStructs(a, b)
	}
	aWhole, aScale, aKnown := digits(a)
	bWhole, bScale, bKnown := digits(b)
	if !aKnown || !bKnown {
		return someDecimal(a, b)
	}
	scale := max(aScale, bScale)
	return NewDecimal(max(aWhole, bWhole)+scale, scale)
}

// widenStructs has the fields of b, and then those that only a has.
func widenStructs(a, b *catalog.Type) *catalog.Type {
	const mostAdded = 100 // or a list whose elements each bring a new field would take quadratic time
	if len(a.Fields()) > len(b.Fields())+mostAdded {
		return nil
	}
	fields := slices.Clone(b.Fields())
	for i, field := range fields {
		if t, shared := a.Field(field.Name); shared {
			fields[i].Type = Widen(t, field.Type)
		}
	}
	for _, field := range a.Fields() {
		if _, shared := b.Field(field.Name); !shared {
			fields = append(fields, field)
		}
	}
	return catalog.Struct(fields...)
}
