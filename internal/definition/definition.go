// Package definition makes one canonical tree of a CREATE with the SETs before it
// and the ALTERs after it, and digests that tree.
package definition

import (
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

// Fold returns the canonical tree of the one statement in a parsed text, without OR
// REPLACE or IF NOT EXISTS, and what SET had in force for it. It changes the tree's nodes.
func Fold(tree *ast.Tree) (only *ast.Node, settings map[string]string, err error) {
	var alterer Alterer
	settings = map[string]string{}
	for _, n := range tree.Statements {
		switch {
		case n.Kind == ast.Define || n.Kind == ast.Undefine:
		case n.Kind == ast.Set || n.Kind == ast.Unset:
			if only == nil {
				setting.Apply(settings, n)
			}
		case only == nil:
			only, alterer.Create = n, n
			ast.Canonicalize(only)
			only.DropSubmission()
			setting.WriteDefaults(only, settings)
		case !only.Kind.CreatesSource() || !n.Kind.Alters() || n.Text() != only.Text():
			return nil, nil, tree.File.Errorf(n.Span.Start, "expected one statement, but here is another")
		default:
			if err := alterer.Alter(n); err != nil {
				return nil, nil, tree.File.Errorf(n.Span.Start, "%v", err)
			}
		}
	}
	if only == nil {
		return nil, nil, tree.File.Errorf(0, "expected a statement, but the text has none")
	}
	return only, settings, nil
}
