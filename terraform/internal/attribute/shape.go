// Package attribute reads, compares and refreshes the values of Terraform attributes that
// hold KSQL, with no Terraform library and no network.
package attribute

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Form is the part of a statement that an attribute holds.
type Form uint8

// The forms; see package statement.
const (
	Whole Form = iota
	AfterName
	Select
)

// Shape is statement.Shape, which converts to it.
type Shape struct {
	Form    Form
	Kind    identity.Kind
	Source  bool
	Catalog *catalog.Catalog
}

// anyName stands in where the object's name is not known or does not matter.
const anyName = "KSQLDIFF_UNNAMED"

// Version returns that of the server, if the catalog knows it.
func (s Shape) Version() syntax.Version { return engine.Of(s.Catalog).Version }

// Parse returns the script whose one definition a user's text stands for. The name is
// written as in KSQL, and may be "". Places count from the start of text.
func (s Shape) Parse(name, text string) (*script.Script, error) {
	exact, head, err := s.head(name)
	if err != nil {
		return nil, err
	}
	file := &ast.File{Text: strings.TrimPrefix(text, "\uFEFF")}
	tree, err := ast.Parse(head+file.Text, syntax.WithVersion(s.Version()))
	if err == nil {
		err = s.fits(tree, exact)
	}
	var fault *syntax.Error
	if errors.As(err, &fault) {
		line := max(fault.Line-strings.Count(head, "\n"), 1)
		return nil, &syntax.Error{Position: syntax.Position{Line: line, Column: fault.Column}, Message: fault.Message}
	} else if err != nil {
		return nil, err
	}
	inText := func(at ast.Span) ast.Span {
		return ast.Span{Start: max(at.Start-int32(len(head)), 0), End: max(at.End-int32(len(head)), 0)}
	}
	statement := tree.Statements[0]
	ast.Canonicalize(statement)
	statement.DropSubmission()
	statement.Walk(func(n *ast.Node) bool {
		n.Span = inText(n.Span)
		return true
	})
	parsed := Define(statement, file)
	if name != "" || s.Form == Whole {
		file.Name = parsed.Definitions[0].Key.Name
	}
	for _, trap := range tree.Traps {
		if trap.Variable == "" { // Terraform has filled in its own variables, so any ${name} left is text
			hidden := finding.Finding{Code: finding.HiddenLine, Message: ast.HiddenLine, File: file, Span: inText(trap.Span)}
			parsed.History.Findings = append(parsed.History.Findings, hidden)
		}
	}
	return parsed, nil
}

// Define returns the script of one canonical statement.
func Define(statement *ast.Node, file *ast.File) *script.Script {
	kind, name, query := definition.Identify(statement)
	return script.Of(&script.Definition{
		Key:       identity.Key{Kind: identity.Kind(kind), Name: name, Query: query},
		Statement: ast.Statement{Node: statement, File: file},
	})
}

// head returns the exact name and what stands before the attribute's text. That
// ends its line, so that columns in errors need no correction.
func (s Shape) head(name string) (exact, head string, err error) {
	if s.Form == Whole {
		return "", "", nil
	}
	exact, err = ast.ParseName(cmp.Or(name, anyName))
	if err != nil {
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

func (s Shape) fits(tree *ast.Tree, name string) error {
	if len(tree.Statements) == 0 {
		return tree.File.Errorf(0, "expected a statement, but the text has none")
	}
	if len(tree.Statements) > 1 {
		return tree.File.Errorf(tree.Statements[1].Span.Start, "expected one statement, but here is another")
	}
	n := tree.Statements[0]
	if !n.Kind.Defines() {
		return tree.File.Errorf(n.Span.Start, "expected a CREATE or an INSERT INTO ... SELECT")
	}
	word, _, _ := definition.Identify(n)
	switch kind := identity.Kind(word); {
	case s.Kind != "" && s.Kind != kind && (s.Kind != identity.Source || !kind.IsSource()):
		return tree.File.Errorf(n.Span.Start, "expected a statement of kind %s, but this one is of kind %s", s.Kind, kind)
	case n.IsLeaf():
		return tree.File.Errorf(n.Span.End, "expected columns, WITH or AS SELECT after the name")
	case s.Form == Select && n.Child(ast.Properties) != nil:
		return tree.File.Errorf(n.Child(ast.Properties).Span.Start, "expected SELECT")
	case s.Form != Whole && !strings.EqualFold(n.Text(), name):
		return tree.File.Errorf(n.Span.Start, "the text changes the object's name")
	}
	return nil
}

// Validate fails if text is not of this shape, and notes what package check would refuse
// on any server. That is no error here: a validator cannot tell whether the statement runs
// already, and a plan stops at it if it does not.
func (s Shape) Validate(text string) (notes []Note, err error) {
	parsed, err := s.Parse("", text)
	if err != nil || s.Form == Select && s.Kind == "" { // it may be a stream's or a table's
		return nil, err
	}
	for _, problem := range check.Script(parsed, check.WithCatalog(s.Catalog)) {
		code := finding.Code(problem.Code)
		if problem.Severity == check.Error && code != finding.UnknownSource && code != finding.UnknownType {
			notes = append(notes, Note{"A server would refuse this KSQL (" + problem.Code + ")", problem.Error()})
		}
	}
	return notes, nil
}
