package normalize

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/internal/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Alter folds an ALTER into the CREATE that it amends, which then declares the
// added columns too. It fails, changing nothing, where the server would refuse
// the ALTER or no single CREATE means the same.
func Alter(create, alter *syntax.Node) error {
	name := syntax.QuoteName(create.Text())
	switch {
	case (create.Kind == syntax.CreateTable) != (alter.Kind == syntax.AlterTable):
		return fmt.Errorf("ALTER names the wrong kind of source for %s", name)
	case create.Child(syntax.Query) != nil:
		return fmt.Errorf("%s is defined by a query, so it cannot be altered; use CREATE OR REPLACE", name)
	case create.Flags&syntax.SourceFlag != 0:
		return fmt.Errorf("%s is a SOURCE, so it cannot be altered", name)
	case !property.Value.IsDeclared(create):
		return fmt.Errorf("the columns of %s come from Schema Registry, so those after the ALTER are unknown; declare them in its CREATE", name)
	}
	added := map[string]bool{}
	for column := range alter.Children() {
		added[column.Text()] = true
	}
	var last *syntax.Node
	for last = range create.Child(syntax.Columns).Children() {
		if added[last.Text()] {
			return fmt.Errorf("%s already has a column %s", name, syntax.QuoteName(last.Text()))
		}
	}
	// The columns take the place of the list, since the ALTER may be in another file.
	last.Next = alter.Clone().First
	for column := last.Next; column != nil; column = column.Next {
		column.Walk(func(n *syntax.Node) bool {
			n.Span = create.Child(syntax.Columns).Span
			return true
		})
	}
	return nil
}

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
	if isSource(statement) {
		dropRefused(statement, tree.Version)
	}
	return string(append(syntax.Printer{Version: tree.Version}.Append(nil, statement), ';')), nil
}

// Fold returns the canonical tree of the one statement in a parsed text, with
// the ALTERs after it folded in and without OR REPLACE or IF NOT EXISTS. It
// passes over DEFINE and SET, and changes the tree's nodes.
func Fold(tree *syntax.Tree) (*syntax.Node, error) {
	var only *syntax.Node
	for _, n := range tree.Statements {
		switch {
		case n.Kind == syntax.Define || n.Kind == syntax.Undefine || n.Kind == syntax.Set || n.Kind == syntax.Unset:
		case only == nil:
			only = n
			Definition(only)
		case !isSource(only) || n.Kind != syntax.AlterStream && n.Kind != syntax.AlterTable || n.Text() != only.Text():
			return nil, tree.File.Errorf(n.Span.Start, "expected one statement, but here is another")
		default:
			if err := Alter(only, n); err != nil {
				return nil, tree.File.Errorf(n.Span.Start, "%v", err)
			}
		}
	}
	if only == nil {
		return nil, tree.File.Errorf(0, "expected a statement, but the text has none")
	}
	return only, nil
}

func isSource(n *syntax.Node) bool {
	return n.Kind == syntax.CreateStream || n.Kind == syntax.CreateTable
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
		// From 7.1 an ID may not stand beside the columns that it yielded.
		if statement.Property(side.SchemaID) != nil && !version.Before(7, 1) {
			property.RemoveColumns(statement, side)
			property.Remove(statement, func(p *syntax.Node) bool { return p.Text() == side.SchemaName })
		}
	}
}
