package ast

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// File is the text that spans point into: UTF-8, without a byte order mark.
type File struct {
	Name string
	Text string

	index       sync.Once
	checkpoints []syntax.Position // the position of every checkpointStride-th byte
}

// checkpointStride bounds the cost of a lookup, however long the line is.
const checkpointStride = 1024

// Position returns the line and column of a byte offset.
func (f *File) Position(offset int32) syntax.Position {
	end := min(max(int(offset), 0), len(f.Text))
	at := syntax.Position{File: f.Name, Line: 1, Column: 1}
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

func advance(at syntax.Position, text string) syntax.Position {
	if lines := strings.Count(text, "\n"); lines > 0 {
		at.Line, at.Column = at.Line+lines, 1
		text = text[strings.LastIndexByte(text, '\n')+1:]
	}
	at.Column += len(text)
	if utf8.ValidString(text) && utf8.RuneCountInString(text) == len(text) {
		return at
	}
	// A checkpoint may fall inside a character, so count the bytes that start none.
	for i := range len(text) {
		if !utf8.RuneStart(text[i]) {
			at.Column--
		}
	}
	return at
}

// Errorf returns an error at a byte offset.
func (f *File) Errorf(offset int32, format string, args ...any) *syntax.Error {
	return &syntax.Error{Position: f.Position(offset), Message: fmt.Sprintf(format, args...)}
}

// Statement is a statement's tree, with the text that it was read from.
type Statement struct {
	*Node
	File *File
}

// Position returns where the statement starts.
func (s Statement) Position() syntax.Position { return s.File.Position(s.Span.Start) }
