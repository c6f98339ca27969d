package ksqltest

import (
	"errors"
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/syntax"
)

type statement struct {
	*syntax.Node
	// typed is the text as it was sent, or reprinted if it had variables.
	typed string
}

func (w *world) parse(text string, variables map[string]string) ([]statement, *refusal) {
	tree, err := syntax.Parse(text, syntax.WithVersion(w.Version), syntax.WithVariables(variables))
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

func (w *world) print(n *syntax.Node) string {
	return string(syntax.Printer{Version: w.Version}.Append(nil, n)) + ";"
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
	return s.Kind < syntax.Query || s.Kind == syntax.Terminate || s.Kind == syntax.Pause || s.Kind == syntax.Resume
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
	case s.Kind == syntax.CreateConnector && !w.before(7, 3):
		return w.masked(s)
	case s.Flags&syntax.DeleteTopic != 0:
		stripped := s.Clone()
		stripped.Flags &^= syntax.DeleteTopic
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
	case syntax.CreateStream, syntax.CreateTable:
		return w.create(s, settings)
	case syntax.InsertInto:
		return w.insert(s, settings)
	case syntax.InsertValues:
		return entity{}, w.checkWritable(s.Text())
	case syntax.AlterStream, syntax.AlterTable:
		return w.alter(s)
	case syntax.DropStream, syntax.DropTable:
		return w.drop(s)
	case syntax.CreateType:
		return w.createType(s)
	case syntax.DropType:
		return w.dropType(s)
	case syntax.CreateConnector:
		return w.createConnector(s)
	case syntax.DropConnector:
		return w.dropConnector(s)
	case syntax.Terminate, syntax.Pause, syntax.Resume:
		return w.control(s)
	case syntax.Show, syntax.Describe, syntax.Explain:
		return w.read(s)
	case syntax.Set:
		settings[s.First.Text()] = s.First.Next.Next.Text()
	case syntax.Unset:
		delete(settings, s.First.Text())
	case syntax.Define, syntax.Undefine: // the parser has applied them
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
