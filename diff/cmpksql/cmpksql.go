// Package cmpksql lets tests compare KSQL strings by meaning with go-cmp. It is
// a package of its own so that only tests link go-cmp.
package cmpksql

import (
	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// Option makes two strings equal if [diff.Equal] says that they are. Other
// strings, such as those that are not KSQL, compare as they would without it.
func Option(opts ...diff.Option) cmp.Option {
	return cmp.FilterValues(func(a, b string) bool {
		if a == b || !hasStatement(a) || !hasStatement(b) {
			return false
		}
		same, _ := diff.Equal(a, b, opts...) // an error is never "equal"
		return same
	}, cmp.Ignore())
}

// hasStatement keeps "", " " and "-- note" apart: as KSQL they are all empty,
// but in a test's struct they are more likely plain text.
func hasStatement(text string) bool {
	reader := ast.NewReader(text)
	defer reader.Close()
	return reader.More()
}
