package syntax

import "fmt"

// Position is a place in a text. Lines and columns count from 1, and a column
// counts Unicode code points.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns "file:line:column", or "line:column" if there is no file name.
func (p Position) String() string {
	if p.File == "" {
		return fmt.Sprintf("%d:%d", p.Line, p.Column)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error is a fault in KSQL text, or a warning about it. A syntax error never
// quotes a literal, or a name other than a variable's, since a misplaced quote
// can turn a password into either.
type Error struct {
	Position
	Message string `json:"message"`
}

// Error returns "file:line:column: message".
func (e *Error) Error() string { return e.Position.String() + ": " + e.Message }

// String is Error; without it the embedded position's would be used.
func (e *Error) String() string { return e.Error() }
