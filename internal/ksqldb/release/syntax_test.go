package release_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestAReleaseReadsWhatTheOneBeforeDoesNot(t *testing.T) {
	with := func(property string) string { return "CREATE STREAM s WITH (" + property + "='1')" }
	for _, release := range []struct {
		before, from string
		statements   []string
	}{
		{"5.4", "5.5", []string{"SELECT MAP('a' := 1) FROM s", "TERMINATE ALL"}},
		{"5.5", "6.0", []string{
			"SELECT * FROM s WHERE a LIKE 'a' ESCAPE '!'", "SELECT * FROM a JOIN b ON i = j JOIN c ON i = k",
			"SELECT * FROM s WINDOW SESSION (1 DAY, RETENTION 2 DAYS)",
		}},
		{"6.0", "6.1", []string{
			"CREATE OR REPLACE STREAM s AS SELECT * FROM t", "ALTER STREAM s ADD COLUMN a INT", "DEFINE a = 'b'",
			"SELECT * FROM s EMIT FINAL", "DROP TYPE IF EXISTS t", with("KEY_FORMAT"), with("VALUE_SCHEMA_ID"),
		}},
		{"6.1", "6.2", []string{
			"SELECT F(a, x => x) FROM s", "SELECT * FROM s PARTITION BY a, b", "DESCRIBE s EXTENDED",
			"INSERT INTO s WITH (QUERY_ID='q') SELECT * FROM t", with("KEY_DELIMITER"),
		}},
		{"6.2", "7.0", []string{"SHOW CONNECTOR PLUGINS"}},
		{"7.0", "7.1", []string{
			"CREATE SOURCE STREAM s (a INT)", "CREATE STREAM s (h BYTES HEADER('h'))", "ALTER SYSTEM 'a'='b'",
			with("KEY_SCHEMA_FULL_NAME"),
		}},
		{"7.1", "7.2", []string{"SELECT * FROM a RIGHT JOIN b ON i = j"}},
		{"7.2", "7.3", []string{"SELECT a->* FROM s", "ASSERT TOPIC 't'", "PAUSE q"}},
		{"7.3", "7.4", []string{
			with("RETENTION_MS"), with("VALUE_PROTOBUF_NULLABLE_REPRESENTATION"), with("SOURCED_BY_CONNECTOR"),
		}},
	} {
		for version, reads := range map[string]bool{release.before: false, release.from: true} {
			parsed, _ := syntax.ParseVersion(version)
			for _, statement := range release.statements {
				if _, err := ast.Parse(statement, syntax.WithVersion(parsed)); (err == nil) != reads {
					t.Errorf("%s on %s: got %v", statement, version, err)
				}
			}
		}
	}
}
