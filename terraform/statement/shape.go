// Package statement holds what a Terraform provider has to know about KSQL to
// plan, with no Terraform library and no network. The SDKv2 and framework
// adapters are built on it.
//
// A [Shape] says which part of a statement an attribute holds. [Shape.Compare]
// decides what an edit needs, [Shape.Refresh] what to keep in state after a
// read, and [Shape.Compose] what to send. Everything is safe for concurrent use.
package statement

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Form is the part of a statement that an attribute holds.
type Form uint8

const (
	// Whole is all of it: CREATE STREAM b AS SELECT * FROM a.
	Whole Form = iota
	// AfterName is what follows the name: WITH (PARTITIONS=1) AS SELECT * FROM a.
	AfterName
	// Select is the query alone: SELECT * FROM a. The rest of the statement is
	// left to other attributes, and is not compared.
	Select
)

// Shape describes an attribute that holds KSQL. The zero Shape is any whole
// statement that defines an object.
type Shape struct {
	Form Form
	// Kind is the sort of object. It may be left out for Whole, which then takes
	// any; for the other forms the default is a stream.
	Kind identity.Kind
	// Source is for a SOURCE stream, table or connector whose text starts after that word.
	Source bool
	// Catalog makes comparisons exact, and gives the server's version. It may be nil.
	Catalog *catalog.Catalog
}

// anyName stands in where the object's name is not known or does not matter.
const anyName = "KSQLDIFF_UNNAMED"

// Validate reports whether text is of this shape. The error's place counts from
// the start of text, and it quotes nothing.
func (s Shape) Validate(text string) error {
	_, err := s.parse("", text)
	return err
}

// Compose returns the canonical statement that creates the object, without OR
// REPLACE or IF NOT EXISTS. The name is written as in KSQL, and is not used for
// [Whole]. Neither it nor text can add a statement or name another object.
func (s Shape) Compose(name, text string) (string, error) {
	if name == "" && s.Form != Whole {
		return "", errors.New("the name is empty")
	}
	statement, err := s.parse(name, text)
	if err != nil {
		return "", err
	}
	return s.print(statement) + ";", nil
}

func (s Shape) version() syntax.Version { return s.Catalog.Settings().Version }

func (s Shape) print(n *ast.Node) string {
	return string(ast.Printer{Version: s.version()}.Append(nil, n))
}

// parse returns the canonical tree of the statement that a user's text stands for.
func (s Shape) parse(name, text string) (*ast.Node, error) {
	exact, head, err := s.head(name)
	if err != nil {
		return nil, err
	}
	tree, err := ast.Parse(head+strings.TrimPrefix(text, "\uFEFF"), syntax.WithVersion(s.version()))
	if err == nil {
		err = s.check(tree, exact)
	}
	if fault := (*syntax.Error)(nil); errors.As(err, &fault) {
		line := max(fault.Line-strings.Count(head, "\n"), 1)
		return nil, &syntax.Error{Position: syntax.Position{Line: line, Column: fault.Column}, Message: fault.Message}
	} else if err != nil {
		return nil, err
	}
	ast.Canonicalize(tree.Statements[0])
	tree.Statements[0].DropSubmission()
	return tree.Statements[0], nil
}

// head returns the exact name and what stands before the attribute's text. That
// ends its line, so that columns in errors need no correction.
func (s Shape) head(name string) (exact, head string, err error) {
	if s.Form == Whole {
		return "", "", nil
	}
	if exact, err = ast.ParseName(cmp.Or(name, anyName)); err != nil {
		return "", "", fmt.Errorf("the name: %w", err)
	}
	kind := cmp.Or(s.Kind, identity.Stream)
	switch {
	case kind == identity.Insert:
		head = "INSERT INTO "
	case s.Source:
		head = "CREATE SOURCE " + strings.ToUpper(string(kind)) + " "
	case kind == identity.Connector:
		head = "CREATE SINK CONNECTOR "
	default:
		head = "CREATE " + strings.ToUpper(string(kind)) + " "
	}
	// In backticks even a name such as IF cannot join the words that follow it.
	head += "`" + strings.ReplaceAll(exact, "`", "``") + "`"
	if s.Form == Select && kind != identity.Insert {
		head += " AS"
	}
	return exact, head + "\n", nil
}

func (s Shape) check(tree *ast.Tree, name string) error {
	if len(tree.Statements) == 0 {
		return tree.File.Errorf(0, "expected a statement, but the text has none")
	}
	if len(tree.Statements) > 1 {
		return tree.File.Errorf(tree.Statements[1].Span.Start, "expected one statement, but here is another")
	}
	n := tree.Statements[0]
	kind, defines := definedKinds[n.Kind]
	switch {
	case !defines:
		return tree.File.Errorf(n.Span.Start, "expected a CREATE or an INSERT INTO ... SELECT")
	case s.Kind != "" && s.Kind != kind && (s.Kind != identity.Source || !kind.IsSource()):
		return tree.File.Errorf(n.Span.Start, "expected a statement of kind %s, but this one is of kind %s", s.Kind, kind)
	case n.First == nil:
		return tree.File.Errorf(n.Span.End, "expected columns, WITH or AS SELECT after the name")
	case s.Form == Select && n.First.Kind != ast.Query:
		return tree.File.Errorf(n.First.Span.Start, "expected SELECT")
	case s.Form != Whole && !strings.EqualFold(n.Text(), name):
		return tree.File.Errorf(n.Span.Start, "the text changes the object's name")
	}
	return nil
}

var definedKinds = map[ast.Kind]identity.Kind{
	ast.CreateStream:    identity.Stream,
	ast.CreateTable:     identity.Table,
	ast.CreateType:      identity.Type,
	ast.CreateConnector: identity.Connector,
	ast.InsertInto:      identity.Insert,
}

// restore returns a server's text as a tree that could be sent again.
func (s Shape) restore(stored string) (*ast.Node, error) {
	var opts []syntax.Option
	if !release.RowPosition.In(s.version()) { // later servers may hold text that an older one wrote
		opts = append(opts, syntax.WithVersion(s.version()))
	}
	text, err := normalize.Restore(stored, opts...)
	if err != nil {
		return nil, err
	}
	tree, err := ast.Parse(text, opts...)
	if err != nil {
		return nil, err
	}
	if n := tree.Statements[0]; definedKinds[n.Kind] != "" {
		return n, nil
	}
	return nil, errors.New("the text defines no object")
}

// part prints what the attribute holds of a statement.
func (s Shape) part(statement *ast.Node) string {
	whole := s.print(statement)
	if query := statement.Child(ast.Query); s.Form == Select && query != nil {
		return s.print(query)
	} else if s.Form != AfterName {
		return whole
	}
	// The name is the last word of the printed head, which has only keywords before it.
	words := len([...]string{"CREATE", "STREAM"})
	if statement.Flags&ast.SourceFlag != 0 || statement.Kind == ast.CreateConnector {
		words++
	}
	_, tokens, err := ast.Tokens(whole)
	if err != nil || len(tokens) <= words {
		return whole
	}
	return strings.TrimSpace(whole[tokens[words].Span.End:])
}
