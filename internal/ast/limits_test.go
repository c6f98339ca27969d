package ast_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestInputPastALimitGetsAShortError(t *testing.T) {
	const million = 1_000_000
	repeat := strings.Repeat
	for name, sql := range map[string]string{
		"parentheses":    "SELECT " + repeat("(", million),
		"NOTs":           "SELECT " + repeat("NOT ", million) + "a FROM s",
		"signs":          "SELECT " + repeat("- ", million) + "a FROM s",
		"sum":            "SELECT " + repeat("1+", million) + "1 FROM s",
		"fields":         "SELECT a" + repeat("->b", 10_000) + " FROM s",
		"maps":           "SELECT " + repeat("MAP(", 10_000),
		"cases":          "SELECT " + repeat("CASE WHEN ", 10_000),
		"types":          "CREATE TYPE t AS " + repeat("ARRAY<", million),
		"type suffixes":  "CREATE TYPE t AS INT" + repeat(" ARRAY", 10_000),
		"explains":       repeat("EXPLAIN ", 10_000) + "q",
		"statement size": "UNSET '" + repeat("x", syntax.MaxStatementSize) + "'",
		"input size":     repeat(" ", syntax.MaxInputSize+1),
		"expansion":      "DEFINE a='xx';" + repeat("DEFINE a='${a}${a}';", 24),
	} {
		if _, err := ast.Parse(sql); err == nil || !strings.Contains(err.Error(), "limit of") || len(err.Error()) > 200 {
			t.Errorf("%s: %.300v", name, err)
		}
	}
}

func TestErrorsStopAtTheirLimit(t *testing.T) {
	_, err := ast.Parse(strings.Repeat(";", 10*syntax.MaxErrors))
	lines := strings.Split(fmt.Sprint(err), "\n")
	if last := lines[len(lines)-1]; len(lines) != syntax.MaxErrors+1 || !strings.Contains(last, "the rest is not read") {
		t.Errorf("%d errors, ending in %s", len(lines), last)
	}
}

func TestLargeInputWithinTheLimits(t *testing.T) {
	var columns strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&columns, "C%d STRING, ", i)
	}
	const depth = syntax.MaxDepth - 10
	for _, sql := range []string{
		"SELECT A FROM S WHERE " + strings.Repeat("A = 1 OR ", 50_000) + "B",
		"SELECT A FROM S WHERE A IN (" + strings.Repeat("1, ", 100_000) + "2)",
		"SELECT " + strings.Repeat("A - (", depth) + "A - B" + strings.Repeat(")", depth) + " FROM S",
		"CREATE STREAM S (" + columns.String() + "Z STRING)",
	} {
		if parseOne(t, sql).String() != sql {
			t.Errorf("%.50s... prints differently", sql)
		}
	}
	checkRefused(t, "CREATE STREAM S ("+columns.String()+"§C7 INT)", "given twice")
	if tree, err := ast.Parse(strings.Repeat("DROP STREAM s;\n", 50_000)); err != nil || len(tree.Statements) != 50_000 {
		t.Errorf("%d statements, %v", len(tree.Statements), err)
	}
}
