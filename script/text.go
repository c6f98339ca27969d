package script

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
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
		// A misplaced quote can make a password look like anything, and a missing ";" joins
		// a SET to the statement before it.
		text := tree.File.Text[broken.Statement.Start:broken.Statement.End]
		b.noteUnread(text)
		if !broken.IsQuery || secretWord().MatchString(text) {
			b.noteSecretAt(tree.File, broken.Statement)
		}
	}
	b.Warnings = append(b.Warnings, tree.Warnings()...)
	for _, trap := range tree.Traps {
		switch {
		case trap.Variable == "":
			note(finding.HiddenLine, trap.Span, ast.HiddenLine, "")
			line, _, _ := strings.Cut(strings.TrimPrefix(tree.File.Text[trap.Span.End:], "\n"), "\n")
			b.noteUnread(line)
		case !trap.InConnector || !connect.IsPlaceholder(trap.Variable):
			note(finding.UndefinedVariable, trap.Span, ast.UndefinedVariable+abridge(trap.Variable)+"} is not defined",
				"give it a value with --var or DEFINE; while any variable has one, $${name} is the plain text ${name}")
		}
	}
	for name := range tree.UsedVariables {
		history.Put(&b.History.UsedVariables, name, true)
	}
}

var (
	secretWord = lazy.Regexp(`(?i)\b(SET|DEFINE|SYSTEM)\b`)
	objectName = lazy.Regexp(`(?i)\b(?:CREATE|REPLACE|SOURCE|ALTER)\s+(?:STREAM|TABLE|TYPE)\s+(?:IF\s+NOT\s+EXISTS\s+)?` +
		"[`\"]?([\\w-]+)")
)

// noteUnread notes what a text that yields no statement seems to create or to alter.
func (b *builder) noteUnread(text string) {
	for _, match := range objectName().FindAllStringSubmatch(text, -1) {
		history.Put(&b.History.Unread, match[1], true) // it may be in quotes
		history.Put(&b.History.Unread, strings.ToUpper(match[1]), true)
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
