package ast_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func onVersion(t *testing.T, text string) syntax.Option {
	t.Helper()
	version, err := syntax.ParseVersion(text)
	if err != nil {
		t.Fatal(err)
	}
	return syntax.WithVersion(version)
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{"7.5": "7.5", "v8.0.0": "8.0", "7.5.2-ce": "7.5", "0.29.0": "0.29", "0.6.0": "0.6"} {
		if got, err := syntax.ParseVersion(text); err != nil || got.String() != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "latest", "5.3", "0.5", "0.0"} {
		if got, err := syntax.ParseVersion(text); err == nil {
			t.Errorf("%q read as %s", text, got)
		}
	}
}

func TestOlderServersRefuseNewerSyntax(t *testing.T) {
	for _, c := range []struct{ last, first, marked string }{
		{"5.4", "5.5", "SELECT §MAP(1 := 2) FROM s"},
		{"5.4", "5.5", "SELECT §STRUCT(a := 2) FROM s"},
		{"5.5", "6.0", "SELECT * FROM a JOIN b ON x §JOIN c ON y"},
		{"5.5", "6.0", "SELECT a LIKE 'b' §ESCAPE '!' FROM s"},
		{"6.0", "6.1", "CREATE §OR REPLACE STREAM s (a INT)"},
		{"6.0", "6.1", "§ALTER STREAM s ADD COLUMN a INT"},
		{"6.0", "6.1", "§DEFINE a = 'b'"},
		{"6.0", "6.1", "SELECT * FROM s EMIT §FINAL"},
		{"6.1", "6.2", "SELECT f(a, §x => x) FROM s"},
		{"6.1", "6.2", "SELECT * FROM s §PARTITION BY a, b"},
		{"6.1", "6.2", "INSERT INTO s §WITH (QUERY_ID='q') SELECT * FROM t"},
		{"7.0", "7.1", "§CREATE SOURCE TABLE t (a INT)"},
		{"7.0", "7.1", "CREATE STREAM s (a BYTES §HEADER('a'))"},
		{"7.1", "7.2", "SELECT * FROM a §RIGHT JOIN b ON x"},
		{"7.2", "7.3", "SELECT a->§* FROM s"},
		{"7.2", "7.3", "§PAUSE q"},
		{"7.1", "7.4", "CREATE STREAM s WITH (§RETENTION_MS=1)"},
	} {
		checkRefused(t, c.marked, "needs ksqlDB "+c.first, onVersion(t, c.last))
		parseOne(t, strings.ReplaceAll(c.marked, "§", ""), onVersion(t, c.first))
	}
}

func TestReservedWordsFollowTheVersion(t *testing.T) {
	for _, c := range []struct{ word, free, reserved string }{
		{"VIEW", "5.4", "5.5"}, {"RETENTION", "5.5", "6.0"}, {"PAUSE", "7.2", "7.3"},
		{"PRIMARY", "6.0", "5.5"}, {"PERIOD", "7.1", "6.0"},
	} {
		sql := "SELECT " + c.word + " FROM s"
		parseOne(t, sql, onVersion(t, c.free))
		checkRefused(t, "SELECT §"+c.word+" FROM s", "reserved word", onVersion(t, c.reserved))
		version, _ := syntax.ParseVersion(c.reserved)
		printed := ast.Printer{Version: version}.Append(nil, parseOne(t, sql))
		if want := "SELECT `" + c.word + "` FROM S"; string(printed) != want {
			t.Errorf("got %s, want %s", printed, want)
		}
	}
}

func TestWordsThatAPatchFreedAreReadAsNamesButPrintedInQuotes(t *testing.T) {
	for _, version := range []string{"6.1.5", "6.2.3", "7.0.16"} {
		parsed, _ := syntax.ParseVersion(version)
		got := parseOne(t, "SELECT grace, define FROM s", syntax.WithVersion(parsed)).SQL(parsed)
		if want := "SELECT `GRACE`, `DEFINE` FROM S;"; got != want {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}

func TestStandaloneReleasesHaveTheirOwnBoundaries(t *testing.T) {
	parseOne(t, "SELECT a->* FROM s", onVersion(t, "0.27.1"))
	parseOne(t, "ASSERT TOPIC t", onVersion(t, "0.27.1"))
	checkRefused(t, "§PAUSE q", "needs ksqlDB", onVersion(t, "0.27.1"))
	checkRefused(t, "DESCRIBE s §EXTENDED", "needs ksqlDB", onVersion(t, "0.15.0"))
}
