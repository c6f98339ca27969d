package script

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// This file notes what the parser found in a text besides its statements.

// brokenText is a syntax error.
type brokenText struct{ err *syntax.Error }

func (e brokenText) Error() string { return e.err.Error() }
func (e brokenText) Unwrap() error { return e.err }

func (b *builder) noteText(tree *ast.Tree) {
	note := func(code finding.Code, at ast.Span, message, fix string) {
		f := finding.Finding{Code: code, Message: message, Fix: fix, File: tree.File, Span: at, Statement: at}
		b.History.Findings = append(b.History.Findings, f)
	}
	for _, broken := range tree.Broken {
		b.errs = append(b.errs, brokenText{broken.Err})
		code := finding.Syntax
		if strings.HasPrefix(broken.Err.Message, ast.UndefinedVariable) {
			code = finding.UndefinedVariable
		}
		note(code, broken.At, broken.Err.Message, "")
		history.Put(&b.History.Unread, broken.Name, true)
		if !broken.IsQuery { // a misplaced quote can make a password look like anything
			b.noteSecretAt(tree.File, broken.Statement)
		}
	}
	b.Warnings = append(b.Warnings, tree.Warnings()...)
	for _, trap := range tree.Traps {
		switch {
		case trap.Variable == "":
			note(finding.HiddenLine, trap.Span, ast.HiddenLine, "")
		case !trap.InConnector || !connect.IsPlaceholder(trap.Variable):
			note(finding.UndefinedVariable, trap.Span, ast.UndefinedVariable+abridge(trap.Variable)+"} is not defined",
				"give it a value with --var or DEFINE; while any variable has one, $${name} is the plain text ${name}")
		}
	}
	for _, name := range tree.UsedVariables {
		history.Put(&b.History.UsedVariables, name, true)
	}
}

func abridge(name string) string {
	const longest = 64
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}

func (b *builder) noteSecret(n *ast.Node) {
	switch n.Kind {
	case ast.CreateConnector, ast.Define, ast.Set, ast.AlterSystem, ast.Explain:
		b.noteSecretAt(b.file, n.Span)
	}
}

func (b *builder) noteSecretAt(file *ast.File, at ast.Span) {
	history.Put(&b.History.Secret, file, append(b.History.Secret[file], at))
}
