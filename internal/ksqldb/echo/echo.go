// Package echo knows what a server does to a statement before it stores it: what
// it adds, and what its printer loses.
package echo

import (
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Version returns the one by which to read text that a server holds. An older server
// may have written it, so its own version matters only where text is read differently.
func Version(server syntax.Version) syntax.Version {
	if release.DashesHideNextLine.In(server) {
		return syntax.Version{}
	}
	return server
}

// Read returns the canonical definition in a server's stored text.
func Read(tree *ast.Tree) (*ast.Node, error) {
	statement, _, err := definition.Fold(tree)
	if err == nil && statement.Kind.CreatesSource() {
		Recover(statement, tree.File.Text, tree.Version)
	}
	return statement, err
}

// Restore returns a copy of a stored definition without what a server writes but
// refuses to read.
func Restore(stored *ast.Node, version syntax.Version) *ast.Node {
	statement := stored.Clone()
	if !statement.Kind.CreatesSource() {
		return statement
	}
	compacted := statement.Kind == ast.CreateTable && statement.Query() != nil && statement.Clause(ast.Window) == nil
	statement.RemoveProperties(func(key, value string) bool {
		return key == property.Cleanup || key == property.Retention && compacted ||
			key == property.Replicas && value == "-1"
	})
	for _, side := range property.Sides {
		if statement.Property(side.SchemaID) != nil && release.SchemaIDIsSchema.In(version) {
			leaveToSchemaID(statement, side)
		}
	}
	return statement
}

// leaveToSchemaID removes the columns and the schema name that an ID yielded. The
// columns of later ALTERs stay, since the schema does not have them.
func leaveToSchemaID(statement *ast.Node, side *property.Side) {
	var added []*ast.Node
	for column := range statement.Child(ast.Columns).Children() {
		// A folded column has the place of the whole statement.
		if column.IsOn(side) && column.Span == statement.Span {
			added = append(added, column)
		}
	}
	statement.RemoveColumns(side)
	statement.RemoveProperties(func(key, _ string) bool { return key == side.SchemaName })
	if len(added) > 0 {
		statement.Append(ast.NewNode(ast.AddedColumns, "", added...))
	}
}
