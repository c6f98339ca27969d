package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// numberType returns the type of a number as it is written.
func numberType(text string, version syntax.Version) *Type {
	whole, fraction, isDecimal := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if !isDecimal {
		if _, err := strconv.ParseInt(text, 10, 32); err == nil {
			return Integer
		}
		return BigInt
	}
	if whole == "0" && !release.CountsLeadingZero.In(version) { // old servers count the digits differently
		return Decimal(0, 0)
	}
	return Decimal(len(whole)+len(fraction), len(fraction))
}

// asDecimal returns the DECIMAL that holds every value of t, or nil.
func asDecimal(t *Type) *Type {
	switch {
	case t == Integer:
		return integerDigits
	case t == BigInt:
		return bigIntDigits
	case t.Base() == decimalBase && t.Known():
		return t
	}
	return nil
}

var integerDigits, bigIntDigits = Decimal(10, 0), Decimal(19, 0)

func isWhole(t *Type) bool { return t == Integer || t == BigInt }

// arithmetic returns the type of a op b.
func arithmetic(op ast.Op, a, b *Type) *Type {
	switch {
	case a == String || b == String:
		return String
	case a == Double || b == Double:
		return Double
	case isWhole(a) && isWhole(b):
		return widen(a, b)
	}
	if a, b = asDecimal(a), asDecimal(b); a == nil || b == nil {
		return nil
	}
	scale := max(a.scale, b.scale)
	switch op {
	case ast.Multiply:
		return Decimal(a.precision+b.precision+1, a.scale+b.scale)
	case ast.Divide:
		scale = max(6, a.scale+b.precision+1)
		return Decimal(a.precision-a.scale+b.scale+scale, scale)
	case ast.Modulo:
		return Decimal(min(a.precision-a.scale, b.precision-b.scale)+scale, scale)
	}
	return Decimal(max(a.precision-a.scale, b.precision-b.scale)+scale+1, scale)
}

// widen returns the type that holds the values of both a and b, or nil.
func widen(a, b *Type) *Type {
	switch {
	case a == null:
		return b
	case b == null || a.Known() && a.Equal(b):
		return a
	case a.Base() == "" || b.Base() == "":
		return nil
	case isWhole(a) && isWhole(b):
		return BigInt
	case a == Double && asDecimal(b) != nil || b == Double && asDecimal(a) != nil:
		return Double
	case a.base == b.base && a.base == arrayBase:
		return Array(widen(a.element, b.element))
	case a.base == b.base && a.base == mapBase:
		return Map(widen(a.key, b.key), widen(a.element, b.element))
	case a.base == b.base && a.base == structBase:
		return widenStructs(a, b)
	}
	if a, b = asDecimal(a), asDecimal(b); a == nil || b == nil {
		return nil
	}
	scale := max(a.scale, b.scale)
	return Decimal(max(a.precision-a.scale, b.precision-b.scale)+scale, scale)
}

// widenStructs has the fields of b, and then those that only a has.
func widenStructs(a, b *Type) *Type {
	rest := make(map[string]*Type, len(a.fields))
	for _, field := range a.fields {
		rest[field.Name] = field.Type
	}
	fields := slices.Clone(b.fields)
	for i, field := range fields {
		if t, shared := rest[field.Name]; shared {
			fields[i].Type = widen(t, field.Type)
			delete(rest, field.Name)
		}
	}
	for _, field := range a.fields {
		if _, only := rest[field.Name]; only {
			fields = append(fields, field)
		}
	}
	return Struct(fields...)
}

// widenByElement is widen for the next element of an ARRAY or MAP constructor,
// where the server converts a literal to the type of the elements before it.
func widenByElement(sofar, t *Type, element *ast.Node, version syntax.Version) *Type {
	switch {
	case sofar == null || !sofar.Known() || !element.Kind.IsLiteral():
	case sofar == String:
		return String
	case element.Kind != ast.String:
	case asDecimal(sofar) == nil:
		return sofar
	default:
		digits := strings.TrimPrefix(element.Text(), "-")
		if digits == "" || digits[0] == '.' || strings.Trim(digits, "0123456789.") != "" {
			return nil
		}
		t = numberType(element.Text(), version)
	}
	return widen(sofar, t)
}
