// Package types holds ksqlDB's rules for the types of values: what operators give,
// and what can be compared, cast or converted.
//
// A nil type is an unknown one. No rule refuses what an unknown type might satisfy.
package types

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Null is the type of a bare NULL, and of a time unit as an argument. No column has it.
var Null = catalog.Named("NULL")

// The bases of the types that have parameters.
const (
	Decimal = "DECIMAL"
	Array   = "ARRAY"
	Map     = "MAP"
	Struct  = "STRUCT"
)

var primitives = [...]*catalog.Type{
	catalog.String, catalog.Integer, catalog.BigInt, catalog.Double, catalog.Boolean,
	catalog.Timestamp, catalog.Date, catalog.Time, catalog.Bytes,
}

// Primitive returns the type of that keyword, or nil.
func Primitive(name string) *catalog.Type {
	for _, t := range primitives {
		if t.Base() == name {
			return t
		}
	}
	return nil
}

// IsUnknown reports whether not even the base of a type is known.
func IsUnknown(t *catalog.Type) bool { return t != Null && t.Base() == "" }

// IsWhole reports whether t is INTEGER or BIGINT.
func IsWhole(t *catalog.Type) bool { return t == catalog.Integer || t == catalog.BigInt }

// IsNumber reports whether t is any number.
func IsNumber(t *catalog.Type) bool { return IsWhole(t) || t == catalog.Double || t.Base() == Decimal }

// IsTime reports whether t is DATE, TIME or TIMESTAMP.
func IsTime(t *catalog.Type) bool {
	return t == catalog.Timestamp || t == catalog.Date || t == catalog.Time
}

// IsContainer reports whether t is an ARRAY, a MAP or a STRUCT.
func IsContainer(t *catalog.Type) bool {
	base := t.Base()
	return base == Array || base == Map || base == Struct
}

// Find returns the first type at or inside t that matches, or nil.
func Find(t *catalog.Type, matches func(*catalog.Type) bool) *catalog.Type {
	if t == nil || matches(t) {
		return t
	}
	for _, field := range t.Fields() {
		if found := Find(field.Type, matches); found != nil {
			return found
		}
	}
	if found := Find(t.Key(), matches); found != nil {
		return found
	}
	return Find(t.Element(), matches)
}

// Conflict reports whether two types differ whatever their unknown parts are.
func Conflict(a, b *catalog.Type) bool {
	if a == b || a.Base() == "" || b.Base() == "" {
		return false
	}
	if a.Known() && b.Known() {
		return !a.Equal(b)
	}
	precision, scale := a.Precision()
	otherPrecision, otherScale := b.Precision()
	return a.Base() != b.Base() ||
		precision > 0 && otherPrecision > 0 && (precision != otherPrecision || scale != otherScale) ||
		Conflict(a.Key(), b.Key()) || Conflict(a.Element(), b.Element()) ||
		!slices.EqualFunc(a.Fields(), b.Fields(), func(x, y catalog.Field) bool {
			return x.Name == y.Name && !Conflict(x.Type, y.Type)
		})
}

// OfNumber returns the type of a number that is written without an exponent.
func OfNumber(text string, version syntax.Version) *catalog.Type {
	const alwaysInteger = len("999999999")
	whole, fraction, isDecimal := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	switch {
	case isDecimal && whole == "0" && !release.CountsLeadingZero.In(version):
		return catalog.Decimal(0, 0)
	case isDecimal:
		return NewDecimal(len(whole)+len(fraction), len(fraction))
	case len(whole) <= alwaysInteger:
		return catalog.Integer
	}
	if n, _ := strconv.ParseInt(text, 10, 64); n == int64(int32(n)) { // the parser has seen that it fits 64 bits
		return catalog.Integer
	}
	return catalog.BigInt
}

// Described returns a type as a server describes it, with the holes that it leaves.
func Described(schema cluster.Schema) *catalog.Type {
	var member *catalog.Type
	if schema.Member != nil {
		member = Described(*schema.Member)
	}
	switch schema.Type {
	case Decimal:
		return catalog.Decimal(schema.Precision, schema.Scale)
	case Array:
		return catalog.Array(member)
	case Map:
		return catalog.Map(nil, member) // no server reports the key's type
	case Struct:
		fields := make([]catalog.Field, len(schema.Fields))
		for i, field := range schema.Fields {
			fields[i] = catalog.Field{Name: field.Name, Type: Described(field.Schema)}
		}
		return catalog.Struct(fields...)
	}
	return Primitive(schema.Type)
}
