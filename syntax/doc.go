// Package syntax says how KSQL text is read, and how a fault in it is placed.
// Its options are taken by every call that reads text.
//
// Text is accepted as editors save it: with a byte order mark, as UTF-16, with
// CRLF, or without a last semicolon. Reading goes on after a broken statement.
package syntax

// Limits on input. Text past one of them is refused with an [Error].
const (
	// MaxInputSize is the most bytes in one text.
	MaxInputSize = 128 << 20
	// MaxStatementSize is the most bytes in one statement.
	MaxStatementSize = 8 << 20
	// MaxDepth is the deepest nesting. A run of ANDs, of ORs or of list items is one level.
	MaxDepth = 2000
	// MaxExpansion is the most bytes that ${variables} may add to one text.
	MaxExpansion = 32 << 20
	// MaxErrors is the most broken statements that are reported for one text.
	MaxErrors = 100_000
)
