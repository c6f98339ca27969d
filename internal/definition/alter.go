package definition

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// Alterer folds ALTERs into the CREATE that they amend. It reads the columns once,
// so nothing else may change them while it is in use.
type Alterer struct {
	Create *ast.Node

	declared map[string]bool
	last     *ast.Node // the column after which the next is added
}

// Alter adds the columns of one more ALTER to a.Create. It fails, changing nothing,
// where the server would refuse the ALTER.
func (a *Alterer) Alter(alter *ast.Node) error {
	create, name := a.Create, ast.QuoteName(a.Create.Text())
	switch {
	case (create.Kind == ast.CreateTable) != (alter.Kind == ast.AlterTable):
		return fmt.Errorf("ALTER names the wrong kind of source for %s", name)
	case create.Query() != nil:
		return fmt.Errorf("%s is defined by a query, so it cannot be altered; use CREATE OR REPLACE", name)
	case create.IsReadOnly():
		return fmt.Errorf("%s is a SOURCE, so it cannot be altered", name)
	case a.declared == nil:
		a.start()
	}
	for column := range alter.Children() {
		if a.declared[column.Text()] {
			return fmt.Errorf("%s already has a column %s", name, ast.QuoteName(column.Text()))
		}
	}
	for column := range alter.Children() {
		added := &ast.Node{Span: create.Span} // the ALTER may be in another file
		added.Become(column.Clone())
		if a.last == nil {
			create.Append(ast.NewNode(ast.AddedColumns, "", added))
		} else {
			a.last.InsertAfter(added)
		}
		a.declared[added.Text()], a.last = true, added
	}
	return nil
}

func (a *Alterer) start() {
	a.declared = map[string]bool{}
	for column := range a.Create.Child(ast.Columns).Children() {
		a.declared[column.Text()], a.last = !column.IsHeader(), column // the server overlooks a header's name
	}
	// Among the declared columns, a new one would stop the server from inferring the others.
	format := a.Create.PropertyText(property.ValueFormat)
	if !a.Create.Declares(property.Value) && (format == "" || property.UsesRegistry(format)) {
		a.last = nil
	}
	for column := range a.Create.Child(ast.AddedColumns).Children() {
		a.declared[column.Text()], a.last = true, column
	}
}
