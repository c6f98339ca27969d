package syntax

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"
)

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

// File is the text that spans point into: UTF-8, without a byte order mark.
type File struct {
	Name string
	Text string

	index       sync.Once
	checkpoints []Position // the position of every checkpointStride-th byte
}

// checkpointStride bounds the cost of a lookup, however long the line is.
const checkpointStride = 512

// Position returns the line and column of a byte offset.
func (f *File) Position(offset int32) Position {
	end := min(max(int(offset), 0), len(f.Text))
	at := Position{File: f.Name, Line: 1, Column: 1}
	if end < checkpointStride {
		return advance(at, f.Text[:end])
	}
	f.index.Do(func() {
		f.checkpoints = append(f.checkpoints, at)
		for i := checkpointStride; i <= len(f.Text); i += checkpointStride {
			at = advance(at, f.Text[i-checkpointStride:i])
			f.checkpoints = append(f.checkpoints, at)
		}
	})
	return advance(f.checkpoints[end/checkpointStride], f.Text[end-end%checkpointStride:end])
}

func advance(at Position, text string) Position {
	if lines := strings.Count(text, "\n"); lines > 0 {
		at.Line, at.Column = at.Line+lines, 1
		text = text[strings.LastIndexByte(text, '\n')+1:]
	}
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			at.Column++
		}
	}
	return at
}

// Errorf returns an error at a byte offset.
func (f *File) Errorf(offset int32, format string, args ...any) *Error {
	return &Error{Position: f.Position(offset), Message: fmt.Sprintf(format, args...)}
}

// Error is a fault in KSQL text, or a warning about it.
type Error struct {
	Position
	Message string `json:"message"`
}

// Error returns "file:line:column: message".
func (e *Error) Error() string { return e.Position.String() + ": " + e.Message }

// String is Error; without it the embedded position's would be used.
func (e *Error) String() string { return e.Error() }
