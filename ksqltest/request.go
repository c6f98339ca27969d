package ksqltest

import (
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/syntax"
)

type requestBody struct {
	KSQL       string            `json:"ksql"`
	Properties map[string]scalar `json:"streamsProperties"`
	Variables  map[string]scalar `json:"sessionVariables"`
	Sequence   int64             `json:"commandSequenceNumber"`
}

// session is one request while it is served.
type session struct {
	requestBody
	fault Fault
	// outsider marks a call of Exec.
	outsider bool
	// pause lets other requests run for a moment, and reports whether to go on waiting.
	pause func() bool
	// settings holds what SET has in force.
	settings map[string]string
}

type statement struct {
	ast.Statement
	// typed is the text as it was sent, or reprinted if it had variables.
	typed string
}

func (s statement) changes() bool {
	return s.Kind < ast.Query || s.Kind == ast.Terminate || s.Kind == ast.Pause || s.Kind == ast.Resume
}

// isCommand reports whether a server writes the statement to its command topic.
func (s statement) isCommand() bool {
	return s.changes() && s.Kind != ast.InsertValues && s.Kind != ast.CreateConnector && s.Kind != ast.DropConnector
}

func (w *world) post(out http.ResponseWriter, _ *http.Request, in *session) {
	defer w.closing.age(in)
	var entities []entity
	statements, refused := w.admit(in)
	if refused == nil {
		entities, refused = w.serve(statements, in)
	}
	reply(out, entities, refused)
}

// admit returns the statements of a request that the server is ready for.
func (w *world) admit(in *session) ([]statement, *refusal) {
	if in.Sequence > w.sequence {
		return nil, refuse(codeSequenceTimeout,
			"Timed out while waiting for a previous command to execute. command sequence number: %d", in.Sequence)
	}
	if !release.SessionVariables.In(w.version) {
		in.Variables = nil
	}
	statements, refused := w.parse(in.KSQL, texts(in.Variables))
	if n := len(statements); n > 0 && !strings.HasSuffix(statements[n-1].typed, ";") {
		refused = badStatement("line %d:1: Syntax Error\nmissing ';' at '<EOF>'", 1+strings.Count(in.KSQL, "\n"))
	}
	if refused != nil {
		refused.Statement = in.KSQL // unmasked, as on a real server
	}
	return statements, refused
}

func (w *world) parse(text string, variables map[string]string) ([]statement, *refusal) {
	tree, err := ast.Parse(text, syntax.WithVersion(w.version), syntax.WithVariables(variables))
	if err != nil {
		var first *syntax.Error
		if errors.As(err, &first) {
			return nil, badStatement("line %d:%d: Syntax Error\n%s", first.Line, first.Column, first.Message)
		}
		return nil, badStatement("%v", err)
	}
	return convert(tree.Statements, func(n *ast.Node) statement {
		typed := tree.File.Text[n.Span.Start:n.Span.End]
		if strings.Contains(typed, "${") {
			typed = n.SQL(w.version)
		}
		return statement{ast.Statement{Node: n, File: tree.File}, typed}
	}), nil
}

// serve validates a whole request in a sandbox, and then runs it with no rollback.
func (w *world) serve(statements []statement, in *session) ([]entity, *refusal) {
	if _, refused := w.sandbox().runAll(statements, in); refused != nil {
		return nil, refused
	}
	if in.fault.kind() == FailPartWay && in.fault.target(statements) < 0 {
		return nil, injectedFailure()
	}
	return w.runAll(statements, in)
}

func (w *world) runAll(statements []statement, in *session) ([]entity, *refusal) {
	entities, struck := []entity{}, in.fault.target(statements)
	in.settings = map[string]string{}
	maps.Copy(in.settings, texts(in.Properties))
	for i, s := range statements {
		var e entity
		var refused *refusal
		switch {
		case w.isSandbox():
			e, refused = w.run(s, in)
		case i == struck:
			e, refused = w.runUnder(in.fault, s, in)
		default:
			e, refused = w.runUnder(NoFault, s, in)
		}
		if refused != nil {
			if refused.Type == statementError {
				refused.Statement = w.echo(s)
			}
			return nil, refused
		}
		if e.Statement == "" {
			e.Statement = w.echo(s)
		}
		if e.Type != "" {
			e.Warnings = orEmpty(e.Warnings)
			entities = append(entities, e)
		}
	}
	return entities, nil
}

// echo returns a statement as a reply quotes it.
func (w *world) echo(s statement) string {
	switch {
	case s.Kind == ast.CreateConnector && release.ValidatesConnectors.In(w.version):
		return masked(s).SQL(w.version)
	case s.Flags&ast.DeleteTopic != 0:
		stripped := s.Clone()
		stripped.Flags &^= ast.DeleteTopic
		return stripped.SQL(w.version)
	}
	return s.typed
}

// run returns the zero entity for a statement that gets no answer.
func (w *world) run(s statement, in *session) (entity, *refusal) {
	s.Node = s.Clone()
	if refused := w.expandTypes(s.Node); refused != nil {
		return entity{}, refused
	}
	switch s.Kind {
	case ast.CreateStream, ast.CreateTable:
		return w.create(s, in)
	case ast.InsertInto:
		return w.insert(s, in)
	case ast.InsertValues:
		return entity{}, w.insertRow(s)
	case ast.AlterStream, ast.AlterTable:
		return w.alter(s)
	case ast.DropStream, ast.DropTable:
		return w.drop(s, in)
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
	case ast.Assert:
		return w.assert(s, in)
	case ast.Set, ast.Unset:
		setting.Apply(in.settings, s.Node)
		return entity{}, w.check(s)
	case ast.Define, ast.Undefine: // the parser has applied them
		return entity{}, nil
	}
	return entity{}, unsupported()
}

// command answers a statement that a server writes to its command topic.
func (w *world) command(id, message, queryID string) entity {
	w.sequence++
	status := commandStatus{"SUCCESS", message, queryID}
	return entity{Type: "currentStatus", CommandID: id, Sequence: w.sequence, Command: status}
}

func warning(message string) entity { return entity{Type: "warning_entity", Message: message} }
