package format_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// checkLaws formats sql, and checks that the result is stable and has the same
// meaning and comments.
func checkLaws(t *testing.T, sql string, opts ...syntax.Option) string {
	t.Helper()
	once, err := format.String(sql, opts...)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, sql)
	}
	if twice, err := format.String(once, opts...); err != nil || twice != once {
		t.Fatalf("not stable (%v):\n%.2000q\n%.2000s\n%.2000s", err, sql, once, twice)
	}
	before, errBefore := normalize.String(sql, opts...)
	after, errAfter := normalize.String(once, opts...)
	if before != after || (errBefore == nil) != (errAfter == nil) {
		t.Fatalf("meaning changed (%v, %v):\n%.2000s\n%.2000s", errBefore, errAfter, before, after)
	}
	written, _ := ast.ParseVerbatim(sql, opts...)
	formatted, _ := ast.ParseVerbatim(once, opts...)
	if !slices.EqualFunc(written.Statements, formatted.Statements, (*ast.Node).Equal) {
		t.Fatalf("the trees differ:\n%.2000s\n%.2000s", sql, once)
	}
	if before, after := comments(t, sql, opts), comments(t, once, opts); !slices.Equal(before, after) {
		t.Fatalf("comments changed:\n%q\n%q", before, after)
	}
	return once
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func comments(t *testing.T, sql string, opts []syntax.Option) (all []string) {
	t.Helper()
	file, tokens, err := ast.Tokens(sql, opts...)
	if err != nil {
		t.Fatal(err)
	}
	for _, token := range tokens {
		if token.Class == ast.CommentToken {
			text := lineEnds.Replace(file.Text[token.Span.Start:token.Span.End])
			all = append(all, strings.TrimRight(text, " \t"))
		}
	}
	return all
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

func TestCommentsAndSpaceInAnyGap(t *testing.T) {
	gaps := []string{
		"\n", "\r\n\r\n", "\r", "\t", "/* b */", "\n/* b */", "/* b */\n", "\n\n/* b */ /* c */", "/* b\r\n  c */",
		" -- l\n", "\n-- l  \n", "\n\n-- l\n\n", " --\nhidden\n", " --\n\n", " --\r\n", " -- \n", " --\rhidden\r",
		"/* a comment that is long enough to push most lines past their width */",
	}
	tree, err := ast.ParseVerbatim(readFile(t, "testdata/queries.sql") + readFile(t, "testdata/statements.sql"))
	if err != nil {
		t.Fatal(err)
	}
	var statements []string
	for _, n := range tree.Statements {
		statements = append(statements, tree.File.Text[n.Span.Start:n.Span.End])
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		file, tokens, err := ast.Tokens(statements[random.IntN(len(statements))] + statements[random.IntN(len(statements))])
		if err != nil {
			t.Fatal(err)
		}
		var sql strings.Builder
		rarity := 2 + random.IntN(30)
		for _, token := range tokens[:len(tokens)-random.IntN(2)] {
			sql.WriteString(file.Text[token.Span.Start:token.Span.End] + " ")
			for random.IntN(rarity) == 0 {
				sql.WriteString(gaps[random.IntN(len(gaps))])
			}
		}
		checkLaws(t, sql.String())
	}
}
