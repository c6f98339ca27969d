package ast_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

var someVariables = syntax.WithVariables(map[string]string{
	"name": "orders", "Quoted": "`a`", "n": "2", "text": "'x'", "tick": "it's", "clause": "a FROM t; --", "bad": "\xFF",
})

func TestVariables(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE STREAM ${NAME} (${quoted} INT) WITH (t='${name}.${none}', p=${n})": "CREATE STREAM ORDERS (`a` INTEGER) WITH (T='orders.${none}', P=2)",
		"SELECT -${n}, ${text}, '${tick}', ${name}(a), ${name}.a FROM s":           "SELECT -2, 'x', 'it''s', ORDERS(A), ORDERS.A FROM S",
		"CREATE SINK CONNECTOR ${name} WITH ('${n}'='${name}', '${name}'=1)":       "CREATE SINK CONNECTOR ORDERS WITH ('${n}'='orders', 'orders'=1)",
		"DEFINE name='new'; DEFINE b='${name}er'; DROP TYPE ${b}":                  "DROP TYPE NEWER",
		"UNDEFINE Name; UNSET '${name}'":                                           "UNSET '${name}'",
		"SELECT `${n}` FROM s":                                                     "SELECT `${n}` FROM S",
	} {
		if got := parseOne(t, sql, someVariables).String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestAValueCannotChangeTheStatementAroundIt(t *testing.T) {
	checkRefused(t, "DROP TYPE §${clause}", "must be a name", someVariables)
	checkRefused(t, "SELECT §${name} FROM s", "must be a number", someVariables)
	checkRefused(t, "DROP TYPE §${none}", "${none} is not defined", someVariables)
	checkRefused(t, "UNSET §'${bad}'", "not valid UTF-8", someVariables)
}

func TestKeptVariablesPrintAsWritten(t *testing.T) {
	const sql = "CREATE STREAM ${name} WITH (T='${name}') AS SELECT CAST(${n} AS ${type}) FROM ${none}"
	tree, err := ast.ParseVerbatim(sql, someVariables)
	if err != nil || tree.Statements[0].String() != sql {
		t.Errorf("got %s, %v", tree.Statements, err)
	}
}

func TestEscapesAndDefaultsInStrings(t *testing.T) {
	for sql, want := range map[string]string{
		"DEFINE x='one'; UNSET '$${x}/${x}'":      "UNSET '${x}/one'",
		"DEFINE x='one'; UNSET '${x:-d} ${y:-d}'": "UNSET 'one d'",
		"UNSET '$${x} ${x:-d}'":                   "UNSET '$${x} ${x:-d}'",
	} {
		if got := parseOne(t, sql).String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}
