// Package format lays KSQL out for people: a clause a line, with long lists,
// long conditions and CASE broken and indented.
//
// It changes white space and the case of keywords, and adds a missing last
// semicolon. Names, quotes, numbers, parentheses, ${variables} and comments stay
// as the author wrote them. Formatting never changes what a script means, and
// formatting the result again changes nothing.
//
// Formatted text holds a connector's secrets just as the input did.
package format

import (
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// String formats a statement or a script as UTF-8 with LF line ends. Variables
// need not be defined. The error joins a [*syntax.Error] for each broken
// statement. It is safe for concurrent use.
func String(sql string, opts ...syntax.Option) (string, error) {
	text, _, err := StringWithWarnings(sql, opts...)
	return text, err
}

// StringWithWarnings is [String], and also returns the places in sql where a bare
// "--" hides a line, even beside an error.
func StringWithWarnings(sql string, opts ...syntax.Option) (text string, warnings []*syntax.Error, err error) {
	tree, err := ast.ParseVerbatim(sql, opts...)
	if err != nil {
		return "", tree.Warnings(), err
	}
	p := printer{source: source{text: tree.File.Text, rest: tree.Tokens}}
	p.out = make([]byte, 0, len(p.text)+len(p.text)/4)
	for _, statement := range tree.Statements {
		p.load(statement)
		p.startWord(0, true, 0)
		start := len(p.out)
		p.run(0, len(p.words), 1)
		if len(p.out)-start > syntax.MaxStatementSize || len(p.out) >= syntax.MaxInputSize {
			return "", tree.Warnings(), tree.File.Errorf(statement.Span.Start, "formatting this statement would pass the limit on size")
		}
	}
	p.finish()
	return string(p.out), tree.Warnings(), nil
}
