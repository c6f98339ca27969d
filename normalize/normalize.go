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

	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/pool"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// String returns the canonical text of a statement or a script. Variables are
// substituted, so DEFINE and UNDEFINE leave no line. The error joins a
// [*syntax.Error] for each broken statement. It is safe for concurrent use.
func String(sql string, opts ...syntax.Option) (string, error) {
	reader := syntax.NewReader(sql, opts...)
	defer reader.Close()
	return read(reader)
}

// StringWithWarnings is [String], and also returns [syntax.Tree.Warnings], even
// beside an error.
func StringWithWarnings(sql string, opts ...syntax.Option) (text string, warnings []*syntax.Error, err error) {
	reader := syntax.NewReader(sql, opts...)
	defer reader.Close()
	text, err = read(reader)
	return text, reader.Warnings(), err
}

func read(reader *syntax.Reader) (string, error) {
	w := workspaces.Get(len(reader.Text()))
	printer := syntax.Printer{Version: reader.Version()}
	out := slices.Grow(w.out[:0], len(reader.Text()))
	var errs []error
	for reader.More() {
		statement, err := reader.Next()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if statement.Kind == syntax.Define || statement.Kind == syntax.Undefine {
			continue
		}
		w.strings.Reset()
		w.spare = w.nodes[:]
		w.statement(statement)
		if len(out) > 0 {
			out = append(out, '\n')
		}
		out = append(printer.Append(out, statement), ';')
	}
	text := string(out)
	w.out = out
	clear(w.nodes[:]) // they point into the input
	workspaces.Put(w, max(cap(out), len(reader.Text())))
	if errs != nil {
		return "", errors.Join(errs...)
	}
	return text, nil
}

// Statement rewrites a parsed statement to its canonical tree, in place.
func Statement(statement *syntax.Node) {
	var r rewriter
	r.statement(statement)
}

// Definition is [Statement], and also removes OR REPLACE and IF NOT EXISTS,
// which say how a statement is submitted and not what it defines.
func Definition(statement *syntax.Node) {
	Statement(statement)
	statement.Flags &^= syntax.OrReplace | syntax.IfNotExists
}

// workspace is the memory that read reuses, which leaves the result as its only
// allocation.
type workspace struct {
	rewriter
	nodes [2]syntax.Node
	out   []byte
}

var workspaces pool.Pool[workspace]

// rewriter holds the memory for what a rewrite adds to a tree.
type rewriter struct {
	strings arena.Text
	spare   []syntax.Node
}

func (r *rewriter) copyOf(n *syntax.Node) *syntax.Node {
	if len(r.spare) == 0 {
		r.spare = make([]syntax.Node, 2)
	}
	clone := &r.spare[0]
	*clone, r.spare = *n, r.spare[1:]
	return clone
}

func (r *rewriter) statement(n *syntax.Node) {
	if n.Kind == syntax.Query {
		query(n)
		return
	}
	for child := n.First; child != nil; child = child.Next {
		switch {
		case n.Kind == syntax.Explain:
			r.statement(child)
		case n.Kind == syntax.CreateConnector:
			connectorProperties(child)
		case child.Kind == syntax.Properties:
			r.properties(n, child)
		case child.Kind == syntax.Columns:
			columns(child)
		case child.Kind == syntax.Values:
			(&scope{}).rewrite(child, nil)
		case child.Kind == syntax.Query:
			if query(child); child.Op == 0 { // a stored query pushes unless told otherwise
				child.Op = syntax.EmitChanges
			}
		}
	}
}

func columns(n *syntax.Node) {
	for column := n.First; column != nil; column = column.Next {
		if column.Op == syntax.Header {
			key := column.First.Next
			key.SetText(trim(key.Text()))
		}
	}
}
