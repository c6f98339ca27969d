// Package normalize gives KSQL its canonical form: the one spelling of a
// statement that is the same whatever the catalog holds.
//
// Canonical text has one statement a line, upper-case keywords and bare names,
// single spaces, only the backticks and parentheses that are needed, one
// spelling for each type, operator and unit, sorted properties and no comments.
// It is valid KSQL that means what the input meant, and normalizing it again
// changes nothing. It never changes a string in an expression, a quoted name, a
// number's type or scale, or an order that the server keeps.
//
// Canonical text holds a connector's secrets just as the input did.
package normalize

import (
	"errors"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/pool"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// String returns the canonical text of a statement or a script. Variables are
// substituted, so DEFINE and UNDEFINE leave no line. The error joins a
// [*syntax.Error] for each broken statement. It is safe for concurrent use.
func String(sql string, opts ...syntax.Option) (string, error) {
	reader := ast.NewReader(sql, opts...)
	defer reader.Close()
	return read(reader)
}

// StringWithWarnings is [String], and also returns the places where a bare "--"
// hides a line, even beside an error.
func StringWithWarnings(sql string, opts ...syntax.Option) (text string, warnings []*syntax.Error, err error) {
	reader := ast.NewReader(sql, opts...)
	defer reader.Close()
	text, err = read(reader)
	return text, reader.Warnings(), err
}

// buffers leaves the result as read's only allocation.
var buffers pool.Pool[[]byte]

func read(reader *ast.Reader) (string, error) {
	buffer := buffers.Get(len(reader.Text()))
	printer := ast.Printer{Version: reader.Version()}
	out := slices.Grow((*buffer)[:0], len(reader.Text()))
	var errs []error
	for reader.More() {
		statement, err := reader.NextCanonical()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if statement.Kind == ast.Define || statement.Kind == ast.Undefine {
			continue
		}
		if len(out) > 0 {
			out = append(out, '\n')
		}
		out = append(printer.Append(out, statement), ';')
	}
	text := string(out)
	*buffer = out
	buffers.Put(buffer, max(cap(out), len(reader.Text())))
	if errs != nil {
		return "", errors.Join(errs...)
	}
	return text, nil
}

// Restore turns the text that a server stored for one object into a canonical
// statement that a server accepts again, for import and restore. It folds the
// ALTERs in, and removes OR REPLACE, IF NOT EXISTS and whatever the server
// writes but refuses to read. What the server's printer lost stays lost: a
// WITHIN (5 SECONDS, 5 MINUTES) was stored as WITHIN 5 SECONDS.
func Restore(stored string, opts ...syntax.Option) (string, error) {
	tree, err := ast.Parse(stored, opts...)
	if err != nil {
		return "", err
	}
	statement, err := echo.Read(tree)
	if err != nil {
		return "", err
	}
	statement = echo.Restore(statement, tree.Version)
	if statement.Child(ast.AddedColumns) != nil {
		return "", tree.File.Errorf(tree.Statements[len(tree.Statements)-1].Span.Start,
			"no single statement can hold both columns from Schema Registry and those that this ALTER adds")
	}
	return statement.SQL(tree.Version), nil
}
