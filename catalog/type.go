package catalog

import (
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// Type is a KSQL type. It is immutable. A nil *Type is an unknown one, and may
// also stand inside a known one; every method accepts it.
type Type struct {
	base             string
	precision, scale int // zero precision: not reported
	key, element     *Type
	fields           []Field
	byName           map[string]*Type // for a wide struct only
	custom           bool             // see Named
	partial          bool             // something inside is unknown
	size             int              // parts, when written out
	// digest is alike for equal types, so that a difference deep inside shows at once.
	digest uint64
}

// Field is one field of a STRUCT.
type Field struct {
	Name string
	Type *Type
}

// The types that have no parameters.
var (
	Boolean   = primitive("BOOLEAN")
	Integer   = primitive("INTEGER")
	BigInt    = primitive("BIGINT")
	Double    = primitive("DOUBLE")
	String    = primitive("STRING")
	Bytes     = primitive("BYTES")
	Date      = primitive("DATE")
	Time      = primitive("TIME")
	Timestamp = primitive("TIMESTAMP")
)

const (
	decimalBase = "DECIMAL"
	arrayBase   = "ARRAY"
	mapBase     = "MAP"
	structBase  = "STRUCT"
)

func primitive(name string) *Type { return &Type{base: name, size: 1} }

// Named returns a type of which only the name is known, such as a custom type that
// nothing defines. It equals only a type of that name.
func Named(name string) *Type { return &Type{base: name, custom: true, partial: true, size: 1} }

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) *Type {
	return &Type{base: decimalBase, precision: precision, scale: scale, partial: precision <= 0, size: 1}
}

// Array returns ARRAY<element>.
func Array(element *Type) *Type {
	return (&Type{base: arrayBase, element: element, size: 1}).holding("", element)
}

// Map returns MAP<key, value>.
func Map(key, value *Type) *Type {
	return (&Type{base: mapBase, key: key, element: value, size: 1}).holding("", key).holding("", value)
}

// Struct returns STRUCT<fields>.
func Struct(fields ...Field) *Type {
	t := &Type{base: structBase, fields: fields, size: 1}
	const fastestToScan = 32
	if len(fields) > fastestToScan {
		t.byName = make(map[string]*Type, len(fields))
		for _, field := range fields {
			t.byName[field.Name] = field.Type
		}
	}
	for _, field := range fields {
		t = t.holding(field.Name, field.Type)
	}
	return t
}

// maxTypeSize is the most parts in a type that is still followed. Types share
// their parts, so a few lines can describe one that no memory could print.
const maxTypeSize = 100_000

var digestSeed = maphash.MakeSeed()

// holding accounts for one part of t. It returns nil once t is too large.
func (t *Type) holding(name string, part *Type) *Type {
	if t == nil {
		return nil
	}
	t.partial = t.partial || !part.Known()
	t.size++
	if part != nil {
		t.size += part.size
		t.digest = maphash.Comparable(digestSeed, [...]uint64{
			t.digest, maphash.String(digestSeed, name), maphash.String(digestSeed, part.base),
			uint64(part.precision), uint64(part.scale), part.digest,
		})
	}
	if t.size > maxTypeSize {
		return nil
	}
	return t
}

// Known reports whether the whole type is known.
func (t *Type) Known() bool { return t != nil && !t.partial }

// Base returns the type's keyword, such as STRING or ARRAY, or "" if unknown.
func (t *Type) Base() string {
	if t == nil || t.custom {
		return ""
	}
	return t.base
}

// Precision returns a DECIMAL's precision and scale, and otherwise zeros.
func (t *Type) Precision() (precision, scale int) {
	if t == nil {
		return 0, 0
	}
	return t.precision, t.scale
}

// Key returns a MAP's key type, and otherwise nil.
func (t *Type) Key() *Type {
	if t == nil {
		return nil
	}
	return t.key
}

// Element returns an ARRAY's element type or a MAP's value type, and otherwise nil.
func (t *Type) Element() *Type {
	if t == nil {
		return nil
	}
	return t.element
}

// Fields returns a STRUCT's fields, which the caller must not change.
func (t *Type) Fields() []Field {
	if t == nil {
		return nil
	}
	return t.fields
}

// Field returns the type of a STRUCT's field, and whether it has one of that exact name.
func (t *Type) Field(name string) (*Type, bool) {
	if t != nil && t.byName != nil {
		found, ok := t.byName[name]
		return found, ok
	}
	for _, field := range t.Fields() {
		if field.Name == name {
			return field.Type, true
		}
	}
	return nil, false
}

// Equal reports whether two types are written alike, unknown parts included.
func (t *Type) Equal(other *Type) bool {
	if t == other || t == nil || other == nil {
		return t == other
	}
	return t.digest == other.digest && t.base == other.base && t.custom == other.custom &&
		t.precision == other.precision && t.scale == other.scale &&
		t.key.Equal(other.key) && t.element.Equal(other.element) &&
		slices.EqualFunc(t.fields, other.fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// String returns the type as KSQL, with "?" for each unknown part.
func (t *Type) String() string {
	if t != nil && t.size == 1 && t.base != decimalBase && t.base != structBase && !t.custom {
		return t.base
	}
	return string(t.append(nil))
}

func (t *Type) append(dst []byte) []byte {
	switch {
	case t == nil:
		return append(dst, '?')
	case t.custom:
		return append(dst, ast.QuoteName(t.base)...)
	}
	dst = append(dst, t.base...)
	switch {
	case t.base == decimalBase && t.partial:
		return append(dst, "(?, ?)"...)
	case t.base == decimalBase:
		dst = strconv.AppendInt(append(dst, '('), int64(t.precision), 10)
		return append(strconv.AppendInt(append(dst, ", "...), int64(t.scale), 10), ')')
	case t.base == arrayBase:
		return append(t.element.append(append(dst, '<')), '>')
	case t.base == mapBase:
		return append(t.element.append(append(t.key.append(append(dst, '<')), ", "...)), '>')
	case t.base != structBase:
		return dst
	case len(t.fields) == 0:
		return append(dst, "< >"...)
	}
	separator := "<"
	for _, field := range t.fields {
		dst = append(append(append(dst, separator...), ast.QuoteName(field.Name)...), ' ')
		dst, separator = field.Type.append(dst), ", "
	}
	return append(dst, '>')
}
