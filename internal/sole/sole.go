// Package sole is the short cut for the usual input, a single statement, which
// needs neither a tree of its own nor a script around it.
package sole

import (
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Definition returns the canonical tree of a reader's text, which lives until
// the reader is closed. It returns nil unless the text is one sound statement;
// the caller then takes its general route, which also reports the errors.
func Definition(reader *syntax.Reader) *syntax.Node {
	statement, err := reader.Next()
	if err != nil || reader.More() {
		return nil
	}
	normalize.Definition(statement)
	return statement
}
