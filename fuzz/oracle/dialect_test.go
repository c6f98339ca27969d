package oracle

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// differences lists where both parsers read a text, but not alike. Each pattern
// is matched against the text's outline.
var differences = []struct {
	name    string
	pattern *regexp.Regexp
	example string
}{
	{"||", regexp.MustCompile(`\|\|`), "SELECT (a || b) = c FROM s"},
	{"-- without a space", regexp.MustCompile(`--\S`), "SELECT a --1\nFROM s"},
	{"a comment that runs", regexp.MustCompile(`/\*(!|\+|T!)`), "SELECT a /*! + 1 */ FROM s"},
	{"a lone CR", regexp.MustCompile(`--[^\n]*\r([^\n]|$)`), "SELECT a FROM s -- b\rWHERE c"},
	{"a number run into a word", regexp.MustCompile(`\b\d+\.?(E[-+]?\d+[A-Z_]|[A-DF-Z_]|E[^-+\d])`), "SELECT 0x1F FROM s"},
	{"@ in a bare name", regexp.MustCompile(`@`), "SELECT NOT@ FROM s"},
	{"a word after a trailing point", regexp.MustCompile(`\b\d+\.([^\d,)]|$)`), "SELECT 1. a FROM s"},
}

// outline returns sql in upper case, with its strings and quoted names emptied.
func outline(sql string) string {
	return strings.ToUpper(mapTokens(sql, func(class ast.TokenClass, text string) string {
		if class != ast.CommentToken && strings.ContainsAny(text[:1], "'`\"") {
			return text[:1] + text[:1]
		}
		return text
	}))
}

// dialectDifference names a reason why the oracle cannot judge sql, or returns "".
func dialectDifference(sql string) string {
	if tree, _ := ast.Parse(sql); len(tree.Statements) != 1 || tree.Statements[0].Kind != ast.Query && tree.Statements[0].Kind != ast.InsertValues {
		return "not one SELECT or INSERT ... VALUES"
	}
	text := outline(sql)
	for _, difference := range differences {
		if difference.pattern.MatchString(text) {
			return difference.name
		}
	}
	return ""
}

// quoteNames puts back the quotes that MySQL needs for its own reserved words.
// Functions stay bare.
func quoteNames(canonical string) string {
	tree, _ := ast.ParseVerbatim(canonical)
	var quoted strings.Builder
	var end int32
	for _, token := range tree.Tokens {
		text := canonical[token.Span.Start:token.Span.End]
		function := strings.HasPrefix(canonical[token.Span.End:], "(")
		if token.Class == ast.NameToken && text[0] != '`' && !function {
			text = "`" + text + "`"
		}
		quoted.WriteString(canonical[end:token.Span.Start] + text)
		end = token.Span.End
	}
	return quoted.String()
}

func mapTokens(sql string, change func(ast.TokenClass, string) string) string {
	file, tokens, _ := ast.Tokens(sql)
	var out strings.Builder
	var end int32
	for _, token := range tokens {
		out.WriteString(file.Text[end:token.Span.Start] + change(token.Class, file.Text[token.Span.Start:token.Span.End]))
		end = token.Span.End
	}
	return out.String() + file.Text[end:]
}

// An exception that is not needed would only hide faults.
func TestDifferencesAreReal(t *testing.T) {
	for _, difference := range differences {
		if got := dialectDifference(difference.example); got != difference.name {
			t.Errorf("%q is passed over for %q, not %q", difference.example, got, difference.name)
		}
		if before, after, err := trees(difference.example); before == "" || before == after {
			t.Errorf("%s: the parsers do not differ on %q: %v", difference.name, difference.example, err)
		}
	}
}
