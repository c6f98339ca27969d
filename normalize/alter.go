package normalize

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/internal/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Alter folds an ALTER into the CREATE that it amends, which then declares the
// added columns too. It fails, changing nothing, where the server would refuse
// the ALTER or no single CREATE means the same.
func Alter(create, alter *syntax.Node) error { return (&Alterer{Create: create}).Alter(alter) }

// Alterer is [Alter] for many ALTERs of one source: it reads the columns once,
// so nothing else may change them while it is in use.
type Alterer struct {
	Create *syntax.Node

	declared map[string]bool
	last     *syntax.Node // nil before the first ALTER
}

// Alter folds one more ALTER into a.Create.
func (a *Alterer) Alter(alter *syntax.Node) error {
	create, name := a.Create, syntax.QuoteName(a.Create.Text())
	columns := create.Child(syntax.Columns)
	switch {
	case (create.Kind == syntax.CreateTable) != (alter.Kind == syntax.AlterTable):
		return fmt.Errorf("ALTER names the wrong kind of source for %s", name)
	case create.Child(syntax.Query) != nil:
		return fmt.Errorf("%s is defined by a query, so it cannot be altered; use CREATE OR REPLACE", name)
	case create.Flags&syntax.SourceFlag != 0:
		return fmt.Errorf("%s is a SOURCE, so it cannot be altered", name)
	case a.last != nil:
	case !property.Value.IsDeclared(create):
		return fmt.Errorf("the columns of %s come from Schema Registry, so those after the ALTER are unknown; declare them in its CREATE", name)
	default:
		a.declared = map[string]bool{}
		a.declare(columns.First)
	}
	for column := range alter.Children() {
		if a.declared[column.Text()] {
			return fmt.Errorf("%s already has a column %s", name, syntax.QuoteName(column.Text()))
		}
	}
	// The columns take the place of the list, since the ALTER may be in another file.
	added := alter.Clone()
	added.Walk(func(n *syntax.Node) bool {
		n.Span = columns.Span
		return true
	})
	a.last.Next = added.First
	a.declare(added.First)
	return nil
}

// declare notes a column and those after it.
func (a *Alterer) declare(column *syntax.Node) {
	for ; column != nil; column = column.Next {
		a.declared[column.Text()], a.last = true, column
	}
}
