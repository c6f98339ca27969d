package fuzz

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// laws checks inputs as one server version reads them.
type laws struct {
	*testing.T
	version syntax.Version
}

var versions = []syntax.Version{{}, {Major: 5, Minor: 4}, {Major: 5, Minor: 5}, {Major: 6}, {Major: 6, Minor: 1}, {Major: 7}, {Major: 7, Minor: 4}}

// under picks the newest version half of the time.
func under(t *testing.T, choice uint8) laws {
	if i := int(choice) % (2 * len(versions)); i < len(versions) {
		return laws{t, versions[i]}
	}
	return laws{T: t}
}

func (l laws) syntax() syntax.Option { return syntax.WithVersion(l.version) }

// ok reports whether err is nil. An error is allowed, but not one that stands
// for a recovered panic.
func (l laws) ok(err error) bool {
	l.Helper()
	if err != nil && strings.Contains(err.Error(), "internal error") {
		l.Fatal(err)
	}
	return err == nil
}

// text checks every law about a single text.
func (l laws) text(sql string) {
	l.fragments(sql)
	l.keys(sql)
	l.formatting(sql)
	l.checking(sql)
	if l.canonical(sql) {
		l.restoring(sql)
	}
	if s, err := script.Parse(sql, l.syntax()); l.ok(err) {
		l.planning(s)
		l.ordering(s)
	}
}

// fragments checks the readers of things that are less than a statement.
func (l laws) fragments(text string) {
	if name, err := ast.ParseName(text, l.syntax()); l.ok(err) {
		if again, err := ast.ParseName(ast.QuoteName(name), l.syntax()); err != nil || again != name {
			l.Fatalf("the name %q came back as %q: %v", name, again, err)
		}
	}
	if parsed, err := ast.ParseType(text); l.ok(err) {
		if again, err := ast.ParseType(parsed.String()); err != nil || !again.Equal(parsed) {
			l.Fatalf("the type %q came back as %q: %v", text, again, err)
		}
	}
	_, err := ast.ParseColumn(text)
	l.ok(err)
	_, err = syntax.ParseVersion(text)
	l.ok(err)
}

func (l laws) keys(text string) {
	if key, err := identity.ParseKey(text); l.ok(err) {
		l.keySurvives(key)
	}
	if key, err := identity.KeyOf(text, l.syntax()); l.ok(err) {
		l.keySurvives(key)
		l.keySurvives(key.In(key.Name)) // any text that can be a name, as a service ID
	}
}

func (l laws) keySurvives(key identity.Key) {
	if again, err := identity.ParseKey(key.String()); err != nil || again != key {
		l.Fatalf("%#v was written as %q and came back as %#v: %v", key, key, again, err)
	}
}

// canonical checks that canonical text parses, means the same and is stable. It
// reports whether sql could be read.
func (l laws) canonical(sql string) bool {
	tree, parseErr := ast.Parse(sql, l.syntax())
	once, err := normalize.String(sql, l.syntax())
	if l.ok(parseErr) != l.ok(err) {
		l.Fatalf("Parse says %v, but normalize says %v\n%q", parseErr, err, sql)
	}
	if err != nil {
		if placed := new(syntax.Error); !errors.As(err, &placed) || placed.Line < 1 || placed.Column < 1 {
			l.Fatalf("an error has no place: %v\n%q", err, sql)
		}
		return false
	}
	if twice, err := normalize.String(once, l.syntax()); err != nil || twice != once {
		l.Fatalf("canonical text is not stable: %v\n%q\n%q\n%q", err, sql, once, twice)
	}
	statements := slices.DeleteFunc(tree.Statements, func(n *ast.Node) bool { return n.Kind == ast.Define || n.Kind == ast.Undefine })
	for _, statement := range statements {
		ast.Canonicalize(statement)
	}
	if reread, _ := ast.Parse(once, l.syntax()); !slices.EqualFunc(statements, reread.Statements, (*ast.Node).Equal) {
		l.Fatalf("canonical text has another tree\n%q\n%q", sql, once)
	}
	if same, err := diff.Equal(sql, once, diff.WithVersion(l.version)); l.ok(err) && !same {
		l.Fatalf("a text is not Equal to its canonical text\n%q\n%q", sql, once)
	}
	return true
}

func (l laws) formatting(sql string) {
	once, err := format.String(sql, l.syntax())
	if _, parseErr := ast.ParseVerbatim(sql, l.syntax()); l.ok(err) != l.ok(parseErr) {
		l.Fatalf("Parse says %v, but format says %v\n%q", parseErr, err, sql)
	}
	if err != nil {
		return
	}
	if twice, err := format.String(once, l.syntax()); err != nil || twice != once {
		l.Fatalf("formatting is not stable: %v\n%q\n%q\n%q", err, sql, once, twice)
	}
	before, beforeErr := normalize.String(sql, l.syntax())
	after, afterErr := normalize.String(once, l.syntax())
	if before != after || l.ok(beforeErr) != l.ok(afterErr) {
		l.Fatalf("formatting changed the meaning: %v, %v\n%q\n%q", beforeErr, afterErr, sql, once)
	}
	if before, after := l.comments(sql), l.comments(once); !slices.Equal(before, after) {
		l.Fatalf("formatting changed the comments of %q\n%q\n%q", sql, before, after)
	}
}

var lineEnd = regexp.MustCompile(`\r\n?`)

// comments returns a text's comments, but for their line ends and last blanks.
func (l laws) comments(sql string) (all []string) {
	file, tokens, err := ast.Tokens(sql, l.syntax())
	if err != nil {
		l.Fatal(err)
	}
	for _, token := range tokens {
		if token.Class == ast.CommentToken {
			all = append(all, strings.TrimRight(lineEnd.ReplaceAllString(file.Text[token.Span.Start:token.Span.End], "\n"), " \t"))
		}
	}
	return all
}

func (l laws) restoring(stored string) {
	once, err := normalize.Restore(stored, l.syntax())
	if !l.ok(err) {
		return
	}
	if canonical, err := normalize.String(once, l.syntax()); err != nil || canonical != once {
		l.Fatalf("restored text is not canonical: %v\n%q\n%q\n%q", err, stored, once, canonical)
	}
}

func (l laws) canonicalText(sql string) string {
	canonical, err := normalize.String(sql, l.syntax())
	if err != nil {
		l.Fatalf("%v\n%s", err, sql)
	}
	return canonical
}
