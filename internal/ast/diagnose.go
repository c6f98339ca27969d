package ast

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// The messages here name the likely cause of an error. They may repeat keywords
// and symbols, but no name or literal: those can be pieces of a secret.

func (p *parser) errorf(offset int32, format string, args ...any) *syntax.Error {
	p.failedAt = offset
	return p.file().Errorf(offset, format, args...)
}

func (p *parser) fail(offset int32, format string, args ...any) {
	panic(p.errorf(offset, format, args...))
}

func (p *parser) failTooDeep(offset int32) {
	p.fail(offset, "the statement is nested deeper than the limit of %d levels", syntax.MaxDepth)
}

func (p *parser) oversizedError() *syntax.Error {
	return p.errorf(p.tokens[0].start, "the statement is larger than the limit of %d MiB", syntax.MaxStatementSize>>20)
}

// expected fails at the current token.
func (p *parser) expected(what string) { p.expectedWithHint(what, "") }

func (p *parser) expectedWithHint(what, hint string) {
	t := p.tokens[p.index]
	if t.kind == tokInvalid {
		p.fail(t.start, "%s", invalidTokenCause(p.text[t.start:t.end]))
	}
	if specific := p.contextHint(); specific != "" {
		hint = specific
	}
	if hint != "" {
		hint = "; " + hint
	}
	p.fail(t.start, "expected %s, found %s%s", what, t.kind, hint)
}

// expectedName fails where a name, among other things, could have stood.
func (p *parser) expectedName(what string) {
	hint := ""
	switch {
	case p.index > 0 && p.peek(-1) == tokComma && (p.tok == kwFrom || p.tok == tokRightParen):
		hint = "remove the comma before it"
	case p.tok > tokWord:
		hint = reservedHint(p.tok)
	}
	p.expectedWithHint(what, hint)
}

func reservedHint(word tokenKind) string {
	return fmt.Sprintf("%s is a reserved word, so as a name it needs backticks: `%[1]s`", word)
}

func (p *parser) expectedInList(closer tokenKind) {
	hint := ""
	switch {
	case p.tok > tokWord && !p.isName(p.tok) && (p.peek(1) == tokComma || p.peek(1) == closer):
		hint = reservedHint(p.tok)
	case p.tok >= tokString || p.tok == tokDot || p.tok == tokLeftParen:
		hint = "a comma may be missing"
	}
	p.expectedWithHint(`"," or `+closer.String(), hint)
}

// contextHint recognises mistakes by the tokens around the error.
func (p *parser) contextHint() string {
	for i := max(p.index-2, 1); i <= p.index; i++ {
		before, t, after := p.tokens[i-1], p.tokens[i], p.tokens[i+1]
		if t.kind == tokMinus && before.kind >= tokWord && before.end == t.start &&
			t.end == after.start && after.kind >= tokInteger {
			return "a name with a hyphen needs backticks, as in `my-name`"
		}
	}
	switch p.tok {
	case kwCreate, kwInsert, kwDrop:
		if p.index > 0 && p.peek(1) > tokWord {
			return `the statement before it may lack its ";"`
		}
	case tokNotEquals:
		if p.index > 0 && p.peek(-1) == kwStruct {
			return "the empty struct is written STRUCT< >"
		}
	}
	return ""
}

// unclosed says what an invalid token fails to close, if anything.
func unclosed(written string) string {
	switch written[0] {
	case '\'':
		return "this string has no closing quote; inside a string, a quote is written twice"
	case '`', '"':
		return "this quoted name has no closing quote"
	case '/':
		return `this comment has no closing "*/"`
	}
	return ""
}

func invalidTokenCause(written string) string {
	if cause := unclosed(written); cause != "" {
		return cause
	}
	switch r, _ := utf8.DecodeRuneInString(written); {
	case strings.ContainsRune("‘’‚‛“”„´", r):
		return "this is a curly quote; KSQL takes straight quotes: ' for a string and ` for a name"
	case r == '\u00A0' || r == '\u202F' || r == '\u2007':
		return fmt.Sprintf("this is a no-break space (%U); replace it with a plain space", r)
	case r == '\uFEFF':
		return "this is a byte order mark inside the text, as joining files leaves; delete it"
	case r == '–' || r == '—' || r == '−':
		return `this is a typographic dash; KSQL takes "-"`
	case r == '#':
		return `"#" does not start a comment in KSQL; use "-- "`
	case r == '\\':
		return "a backslash neither continues a line nor escapes a quote in KSQL; remove it"
	case r == '$':
		return "a variable is written ${name}"
	case r == 0:
		return "this is a NUL byte; the text may be UTF-16 without a byte order mark, so save it as UTF-8"
	case unicode.IsLetter(r):
		return "a name with a letter outside ASCII needs backticks"
	case unicode.IsSpace(r) || !unicode.IsGraphic(r):
		return fmt.Sprintf("this is an invisible character (%U); replace it with a plain space", r)
	}
	return "this character is not allowed outside quotes"
}
