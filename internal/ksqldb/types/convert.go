package types

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
)

// isWrittenAsText reports whether the server turns a STRING into t unasked.
func isWrittenAsText(t *catalog.Type) bool { return IsTime(t) || t == catalog.Bytes }

// Rank orders the numbers so that each widens to the later ones. It is 0 for other types.
func Rank(t *catalog.Type) int {
	switch {
	case t == catalog.Integer:
		return 1
	case t == catalog.BigInt:
		return 2
	case t == catalog.Double:
		return 4
	case t.Base() == Decimal:
		return 3
	}
	return 0
}

// Promotes reports whether the server turns a plain value of one type into another
// without a CAST, as for a function's argument.
func Promotes(from, to *catalog.Type) bool {
	return from == to || IsNumber(from) && Rank(from) <= Rank(to) || from == catalog.String && isWrittenAsText(to)
}

// Comparable reports whether the server's type check passes a comparison. ordered is
// false for =, <> and IS DISTINCT FROM.
func Comparable(a, b *catalog.Type, ordered bool) bool {
	unordered := func(t *catalog.Type) bool { return t == catalog.Boolean || IsContainer(t) }
	switch {
	case a == Null || b == Null:
		return false
	case ordered && (unordered(a) || unordered(b)):
		return false
	case IsUnknown(a) || IsUnknown(b), a.Base() == b.Base(), IsNumber(a) && IsNumber(b):
		return true
	case a == catalog.String || b == catalog.String:
		return IsTime(a) || IsTime(b)
	}
	return IsTime(a) && IsTime(b) && a != catalog.Time && b != catalog.Time
}

// ComparisonCompiles is the looser test for a comparison that the type check does not
// look at: the server turns it into Java, which must compile.
func ComparisonCompiles(a, b *catalog.Type, ordered bool) bool {
	switch {
	case a == Null || b == Null:
		return false
	case IsUnknown(a) || IsUnknown(b), Comparable(a, b, ordered):
		return true
	case a.Base() == Decimal || b.Base() == Decimal:
		return a == catalog.String || b == catalog.String
	case IsTime(a) || IsTime(b):
		return false
	}
	return a == catalog.String || a == catalog.Bytes || IsContainer(a) && !ordered
}

// Casts reports whether CAST takes one type to another.
func Casts(from, to *catalog.Type) bool {
	switch {
	case from == Null, IsUnknown(from) || IsUnknown(to), from == to, IsNumber(from) && IsNumber(to):
		return true
	case to == catalog.String:
		return from != catalog.Bytes
	case from == catalog.String:
		return !IsContainer(to)
	case from == catalog.Timestamp:
		return IsTime(to)
	case from == catalog.Date:
		return to == catalog.Timestamp
	}
	return partsAgree(from, to, Casts)
}

// Merges reports whether two types can stand in one list.
func Merges(a, b *catalog.Type) bool {
	return a == Null || b == Null || IsUnknown(a) || IsUnknown(b) || Promotes(a, b) || Promotes(b, a) ||
		partsAgree(a, b, Merges)
}

// Assigns reports whether INSERT ... VALUES takes a value of one type for a column of another.
func Assigns(from, to *catalog.Type) bool {
	return from == Null || IsUnknown(from) || IsUnknown(to) || Promotes(from, to) || partsAgree(from, to, Assigns)
}

// partsAgree reports whether two types are containers of one kind whose parts agree.
// A field that only one STRUCT has does not count.
func partsAgree(a, b *catalog.Type, agree func(a, b *catalog.Type) bool) bool {
	return IsContainer(a) && a.Base() == b.Base() && agree(a.Key(), b.Key()) && agree(a.Element(), b.Element()) &&
		!slices.ContainsFunc(a.Fields(), func(field catalog.Field) bool {
			other, _ := b.Field(field.Name)
			return !agree(field.Type, other)
		})
}
