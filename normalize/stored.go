package normalize

import (
	"github.com/ksqldiff/ksqldiff/internal/printed"
	"github.com/ksqldiff/ksqldiff/internal/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Restore turns the text that a server stored for one object into a canonical
// statement that a server accepts again, for import and restore. It folds the
// ALTERs in, and removes OR REPLACE, IF NOT EXISTS and whatever the server
// writes but refuses to read. What the server's printer lost stays lost: a
// WITHIN (5 SECONDS, 5 MINUTES) was stored as WITHIN 5 SECONDS.
func Restore(stored string, opts ...syntax.Option) (string, error) {
	tree, err := syntax.Parse(stored, opts...)
	if err != nil {
		return "", err
	}
	statement, err := Fold(tree)
	if err != nil {
		return "", err
	}
	if statement.Kind.CreatesSource() {
		if err := checkAltersSurvive(tree, statement); err != nil {
			return "", err
		}
		dropRefused(statement, tree.Version)
		printed.Recover(statement, tree.File.Text, tree.Version)
	}
	return string(append(syntax.Printer{Version: tree.Version}.Append(nil, statement), ';')), nil
}

// Fold returns the canonical tree of the one statement in a parsed text, with
// the ALTERs after it folded in and without OR REPLACE or IF NOT EXISTS. It
// passes over DEFINE and any SET that does not change a default, and changes the tree's nodes.
func Fold(tree *syntax.Tree) (*syntax.Node, error) {
	var only *syntax.Node
	var alterer Alterer
	settings := map[string]string{}
	for _, n := range tree.Statements {
		switch {
		case n.Kind == syntax.Define || n.Kind == syntax.Undefine:
		case n.Kind == syntax.Set || n.Kind == syntax.Unset:
			property.Set(settings, n)
		case only == nil:
			only, alterer.Create = n, n
			Definition(only)
			property.WriteDefaults(only, settings)
		case !only.Kind.CreatesSource() || n.Kind != syntax.AlterStream && n.Kind != syntax.AlterTable || n.Text() != only.Text():
			return nil, tree.File.Errorf(n.Span.Start, "expected one statement, but here is another")
		default:
			if err := alterer.Alter(n); err != nil {
				return nil, tree.File.Errorf(n.Span.Start, "%v", err)
			}
		}
	}
	if only == nil {
		return nil, tree.File.Errorf(0, "expected a statement, but the text has none")
	}
	return only, nil
}

// checkAltersSurvive refuses ALTERs of a source whose value columns dropRefused
// would leave to a schema ID, which does not know the added ones.
func checkAltersSurvive(tree *syntax.Tree, statement *syntax.Node) error {
	if !idReplacesColumns(statement, property.ValueSchemaID, tree.Version) {
		return nil
	}
	for _, n := range tree.Statements {
		if n.Kind == syntax.AlterStream || n.Kind == syntax.AlterTable {
			return tree.File.Errorf(n.Span.Start, "no single statement can hold both VALUE_SCHEMA_ID and the columns that this ALTER adds")
		}
	}
	return nil
}

// idReplacesColumns reports whether a statement has a schema ID that, as from
// 7.1, may not stand beside the columns that it yielded.
func idReplacesColumns(statement *syntax.Node, id string, version syntax.Version) bool {
	return statement.Property(id) != nil && !version.Before(7, 1)
}

func dropRefused(statement *syntax.Node, version syntax.Version) {
	query := statement.Child(syntax.Query)
	compacted := statement.Kind == syntax.CreateTable && query != nil && query.Child(syntax.Window) == nil
	property.Remove(statement, func(p *syntax.Node) bool {
		return p.Text() == property.Cleanup ||
			p.Text() == property.Retention && compacted ||
			p.Text() == property.Replicas && p.First.Text() == "-1"
	})
	for _, side := range property.Sides {
		if idReplacesColumns(statement, side.SchemaID, version) {
			property.RemoveColumns(statement, side)
			property.Remove(statement, func(p *syntax.Node) bool { return p.Text() == side.SchemaName })
		}
	}
}
