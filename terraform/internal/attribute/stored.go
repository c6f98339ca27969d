package attribute

import (
	"cmp"
	"errors"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// This file is about the text that a server stores, and what of it goes into state.

// Terminated starts the stored text of a stream or table whose query is gone, so that an
// attribute with no server at hand plans to start it again. It is a stored format.
const Terminated = "/* terminated */ "

// ReadStored returns the script whose one definition is a server's text.
func (s Shape) ReadStored(stored string) (*script.Script, error) {
	tree, err := ast.Parse(stored, syntax.WithVersion(echo.Version(s.Version())))
	if err != nil {
		return nil, err
	}
	statement, err := echo.Read(tree)
	if err != nil {
		return nil, err
	}
	if !statement.Kind.Defines() {
		return nil, errors.New("the text defines no object")
	}
	return Define(statement, tree.File), nil
}

// Storable returns a server's text if it may be kept in state, and "" for a
// connector's, which some servers report with its secrets.
func Storable(stored string) string {
	if !strings.Contains(strings.ToUpper(stored), "CONNECTOR") {
		return stored
	}
	live, err := Shape{}.ReadStored(stored)
	if err != nil || statementOf(live).Kind == ast.CreateConnector {
		return ""
	}
	return stored
}

// Refresh returns the value to keep in state after reading the server: prior as long as
// the server's text is lastStored or matches it, and otherwise, as on import, that text
// as a user would write it in this shape.
func (s Shape) Refresh(name, prior, lastStored, stored string) string {
	if Storable(stored) == "" || prior != "" && (stored == lastStored || s.Matches(name, prior, stored)) {
		return prior
	}
	live, err := s.ReadStored(stored)
	if err != nil {
		return stored
	}
	return s.part(statementOf(live))
}

func (s Shape) restored(stored *ast.Node) *ast.Node {
	statement := echo.Restore(stored, s.Version())
	echo.Plain(statement)
	return statement
}

// part prints what the attribute holds of a stored statement.
func (s Shape) part(stored *ast.Node) string {
	statement, printer := s.restored(stored), ast.Printer{Version: s.Version()}
	switch {
	case s.Form == Select && statement.Kind == ast.CreateType:
		return string(printer.Append(nil, statement.Type()))
	case s.Form == Select:
		return string(printer.Append(nil, cmp.Or(statement.Query(), statement)))
	case s.Form == AfterName:
		statement.SetText(anyName)
		_, rest, _ := strings.Cut(string(printer.Append(nil, statement)), anyName)
		return strings.TrimSpace(rest)
	}
	return string(printer.Append(nil, statement))
}

// IsServers reports whether a value in state is what [Shape.Refresh] makes of a stored
// definition, and so says no more than that. A type's text may well be the user's own.
func (s Shape) IsServers(value string, stored *script.Definition) bool {
	const firstReleasesMark = "/* from the server */ "
	return stored.Statement.Kind != ast.CreateType &&
		(strings.HasPrefix(value, firstReleasesMark) || value == s.part(stored.Statement.Node))
}

// Unconfirmed reports whether a part of a desired statement is not to be seen in the stored
// one. Of the texts that match inexactly, only the plain one has none.
func Unconfirmed(stored, desired *script.Definition) bool {
	type part struct {
		kind ast.Kind
		op   ast.Op
		text string
	}
	balance, missing := map[part]int{}, false
	count := func(statement *ast.Node, by int) {
		statement.Walk(func(n *ast.Node) bool {
			if n.Kind != ast.Item && n.Kind != ast.Query { // aliases and EMIT are the server's to add
				balance[part{n.Kind, n.Op, n.Text()}] += by
				missing = missing || balance[part{n.Kind, n.Op, n.Text()}] < 0
			}
			return n.Kind != ast.Properties
		})
	}
	count(stored.Statement.Node, 1)
	count(desired.Statement.Node, -1)
	return missing
}

func statementOf(one *script.Script) *ast.Node { return one.Definitions[0].Statement.Node }
