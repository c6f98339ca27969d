package ksqltest

import (
	"errors"
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

type statement struct {
	*ast.Node
	// typed is the text as it was sent, or reprinted if it had variables.
	typed string
}

func (w *world) parse(text string, variables map[string]string) ([]statement, *refusal) {
	tree, err := ast.Parse(text, syntax.WithVersion(w.Version), syntax.WithVariables(variables))
	if err != nil {
		var first *syntax.Error
		if errors.As(err, &first) {
			return nil, badStatement("line %d:%d: Syntax Error\n%s", first.Line, first.Column, first.Message)
		}
		return nil, badStatement("%v", err)
	}
	statements := make([]statement, len(tree.Statements))
	for i, n := range tree.Statements {
		statements[i] = statement{n, tree.File.Text[n.Span.Start:n.Span.End]}
		if strings.Contains(statements[i].typed, "${") {
			statements[i].typed = w.print(n)
		}
	}
	return statements, nil
}

func (w *world) print(n *ast.Node) string {
	return string(ast.Printer{Version: w.Version}.Append(nil, n)) + ";"
}

// serve validates a whole request in a sandbox, and then runs it with no rollback.
func (w *world) serve(statements []statement, settings map[string]string, failPartWay bool) ([]entity, *refusal) {
	if _, refused := w.sandbox().runAll(statements, settings); refused != nil {
		return nil, refused
	}
	if !failPartWay {
		return w.runAll(statements, settings)
	}
	last := 0
	for i, s := range statements {
		if s.changes() {
			last = i
		}
	}
	if _, refused := w.runAll(statements[:last], settings); refused != nil {
		return nil, refused
	}
	return nil, injectedFailure()
}

func (s statement) changes() bool {
	return s.Kind < ast.Query || s.Kind == ast.Terminate || s.Kind == ast.Pause || s.Kind == ast.Resume
}

func (w *world) runAll(statements []statement, initial map[string]string) ([]entity, *refusal) {
	entities, settings := []entity{}, map[string]string{}
	maps.Copy(settings, initial)
	for _, s := range statements {
		e, refused := w.run(statement{s.Clone(), s.typed}, settings)
		if refused != nil {
			if refused.Type == statementError {
				refused.Statement = w.echo(s)
			}
			return nil, refused
		}
		if e.Type == "" {
			continue
		}
		if e.Statement == "" {
			e.Statement = w.echo(s)
		}
		e.Warnings = orEmpty(e.Warnings)
		entities = append(entities, e)
	}
	return entities, nil
}

// echo returns a statement as a reply quotes it.
func (w *world) echo(s statement) string {
	switch {
	case s.Kind == ast.CreateConnector && release.ValidatesConnectors.In(w.Version):
		return w.masked(s)
	case s.Flags&ast.DeleteTopic != 0:
		stripped := s.Clone()
		stripped.Flags &^= ast.DeleteTopic
		return w.print(stripped)
	}
	return s.typed
}

// run may change the statement's tree. It returns the zero entity for a
// statement that gets no answer.
func (w *world) run(s statement, settings map[string]string) (entity, *refusal) {
	if refused := w.expandTypes(s.Node); refused != nil {
		return entity{}, refused
	}
	switch s.Kind {
	case ast.CreateStream, ast.CreateTable:
		return w.create(s, settings)
	case ast.InsertInto:
		return w.insert(s, settings)
	case ast.InsertValues:
		return entity{}, w.checkWritable(s.Text())
	case ast.AlterStream, ast.AlterTable:
		return w.alter(s)
	case ast.DropStream, ast.DropTable:
		return w.drop(s)
	case ast.CreateType:
		return w.createType(s)
	case ast.DropType:
		return w.dropType(s)
	case ast.CreateConnector:
		return w.createConnector(s)
	case ast.DropConnector:
		return w.dropConnector(s)
	case ast.Terminate, ast.Pause, ast.Resume:
		return w.control(s)
	case ast.Show, ast.Describe, ast.Explain:
		return w.read(s)
	case ast.Set:
		settings[s.First.Text()] = s.First.Next.Next.Text()
	case ast.Unset:
		delete(settings, s.First.Text())
	case ast.Define, ast.Undefine: // the parser has applied them
	default:
		return entity{}, unsupported()
	}
	return entity{}, nil
}

func unsupported() *refusal { return badStatement("ksqltest does not run this statement.") }

// command answers a statement that a server writes to its command topic.
func (w *world) command(id, message, queryID string) entity {
	w.sequence++
	return entity{Type: "currentStatus", CommandID: id, Sequence: w.sequence, Command: commandStatus{"SUCCESS", message, queryID}}
}

func warning(message string) entity { return entity{Type: "warning_entity", Message: message} }
