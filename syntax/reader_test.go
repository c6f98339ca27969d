package syntax_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestSplit(t *testing.T) {
	got, err := syntax.Split("\uFEFF-- a;\nSET ';' /* ; */ = `;`; not ? ksql;\n--\nhidden;\nlast -- b")
	if want := []string{"SET ';' /* ; */ = `;`;", "not ? ksql;", "last"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{"a; 'b;", "a; /* b;", "a; \xFF"} {
		if got, err := syntax.Split(text); err == nil {
			t.Errorf("%q split into %q", text, got)
		}
	}
}

func TestTokens(t *testing.T) {
	const sql = "select key, map(1.5 := ${v}) /* a */ from `s` where 'x'; -- b"
	classes := func(tokens []syntax.Token) (letters string) {
		for _, token := range tokens {
			letters += string(" KNS9V.C?"[token.Class])
		}
		return letters
	}
	_, tokens, err := syntax.Tokens(sql + "\n#")
	if got := classes(tokens); err != nil || got != "KK.K.9.V.CKNKS.C?" {
		t.Errorf("Tokens: %s, %v", got, err)
	}
	tree, err := syntax.Parse(sql, syntax.KeepTokens(), syntax.KeepVariables())
	if got := classes(tree.Tokens); err != nil || got != "KN.K.9.V.CKNKS.C" {
		t.Errorf("Parse: %s, %v", got, err)
	}
}

func TestReaderEndsWithEOF(t *testing.T) {
	reader := syntax.NewReader("SHOW TYPES; -- a")
	defer reader.Close()
	if _, err := reader.Next(); err != nil {
		t.Fatal(err)
	}
	if _, err := reader.Next(); !errors.Is(err, io.EOF) || reader.More() {
		t.Errorf("got %v", err)
	}
}

func TestNothingCarriesOverBetweenTexts(t *testing.T) {
	first := parseOne(t, "DEFINE v='x';\n--\nhidden\nSELECT abc, 'it''s', -1 FROM s", onVersion(t, "6.1"))
	for range 10 {
		tree, err := syntax.Parse("SELECT xyz, 'x''y${v}', -2 FROM t RIGHT JOIN u ON a")
		if got := fmt.Sprint(tree.Statements, tree.Warnings, err); got != "[SELECT XYZ, 'x''y${v}', -2 FROM T RIGHT JOIN U ON A] [] <nil>" {
			t.Fatal(got)
		}
	}
	if got := first.String(); got != "SELECT ABC, 'it''s', -1 FROM S" {
		t.Errorf("a later parse changed the tree to %s", got)
	}
}
