package ast_test

import (
	"fmt"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

func TestTokens(t *testing.T) {
	const sql = "select key, map(1.5 := ${v}) /* a */ from `s` where 'x'; -- b"
	classes := func(tokens []ast.Token) (letters string) {
		for _, token := range tokens {
			letters += string(" KNS9V.C?"[token.Class])
		}
		return letters
	}
	_, tokens, err := ast.Tokens(sql + "\n#")
	if got := classes(tokens); err != nil || got != "KK.K.9.V.CKNKS.C?" {
		t.Errorf("Tokens: %s, %v", got, err)
	}
	tree, err := ast.ParseVerbatim(sql)
	if got := classes(tree.Tokens); err != nil || got != "KN.K.9.V.CKNKS.C" {
		t.Errorf("Parse: %s, %v", got, err)
	}
}

func TestNothingCarriesOverBetweenTexts(t *testing.T) {
	first := parseOne(t, "DEFINE v='x';\n--\nhidden\nSELECT abc, 'it''s', -1 FROM s", onVersion(t, "6.1"))
	for range 10 {
		tree, err := ast.Parse("SELECT xyz, 'x''y${v}', -2 FROM t RIGHT JOIN u ON a")
		if got := fmt.Sprint(tree.Statements, tree.Warnings(), err); got != "[SELECT XYZ, 'x''y${v}', -2 FROM T RIGHT JOIN U ON A] [] <nil>" {
			t.Fatal(got)
		}
	}
	if got := first.String(); got != "SELECT ABC, 'it''s', -1 FROM S" {
		t.Errorf("a later parse changed the tree to %s", got)
	}
}
