// Package syntax turns KSQL text into trees and back, for every statement of
// ksqlDB 5.4 to 8.x.
//
// [Parse] returns a [Tree] that owns its memory. A [Reader] gives one statement
// at a time and reuses its memory, for callers that keep nothing. Both go on
// after a broken statement, substitute ${variables}, and accept text as editors
// save it: with a byte order mark, as UTF-16, with CRLF, or without a last
// semicolon.
//
// A tree holds what the server's parser keeps: names are folded, numbers and
// types have one spelling, and parentheses and comments leave no node. Each
// [Kind] documents its text and children.
//
// An [Error] names its place and what was expected. It never quotes a name or
// a literal from the input, since a misplaced quote can turn a password into
// either. The one exception is the name of a ${variable}.
package syntax

// Limits on input. Text past one of them is refused with an [Error].
const (
	// MaxInputSize is the most bytes in one text.
	MaxInputSize = 128 << 20
	// MaxStatementSize is the most bytes in one statement.
	MaxStatementSize = 8 << 20
	// MaxDepth is the greatest height of a statement's tree, so code may recurse
	// over one freely. A run of ANDs, of ORs or of list items is a single level.
	MaxDepth = 2000
	// MaxExpansion is the most bytes that ${variables} may add to one text.
	MaxExpansion = 32 << 20
	// MaxErrors is the most broken statements that are reported for one text.
	MaxErrors = 100_000
)
