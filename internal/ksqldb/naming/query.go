package naming

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// The starts of the IDs that a server gives to queries.
const (
	InsertPrefix      = "INSERTQUERY_"
	StreamPrefix      = "CSAS_"
	TablePrefix       = "CTAS_"
	SourceTablePrefix = "CST_"
)

// IsServersID reports whether an upper-case query ID is of a form that only a server may give.
func IsServersID(id string) bool {
	return slices.ContainsFunc([]string{InsertPrefix, StreamPrefix, TablePrefix, SourceTablePrefix},
		func(prefix string) bool { return strings.HasPrefix(id, prefix) })
}

// IsInsertID reports whether an upper-case ID is one that a server or a plan has
// given to an INSERT INTO whose author gave none.
func IsInsertID(id string) bool { return strings.HasPrefix(id, InsertPrefix) || IsDerivedID(id) }

// The form of a derived ID is a stored format: servers keep them.
const derivedPrefix, derivedDigits = "KSQLDIFF_INSERT_", 20

// DerivedID returns the QUERY_ID for an INSERT INTO that has none. A server refuses
// an ID that is taken, so whoever derives it from the same parts cannot start a copy.
func DerivedID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%s%X", derivedPrefix, sum[:derivedDigits/2])
}

// IsDerivedID reports whether an upper-case ID is of the form that [DerivedID] gives.
func IsDerivedID(id string) bool {
	digits, ok := strings.CutPrefix(id, derivedPrefix)
	return ok && len(digits) == derivedDigits && strings.Trim(digits, "0123456789ABCDEF") == ""
}
