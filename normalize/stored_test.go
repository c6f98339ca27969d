package normalize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/normalize"
)

func TestRestore(t *testing.T) {
	for _, c := range []struct{ stored, want string }{
		{"CREATE OR REPLACE STREAM S (A INT) WITH (CLEANUP_POLICY='delete');", "CREATE STREAM S (A INTEGER);"},
		{
			"CREATE TABLE T WITH (RETENTION_MS=1, REPLICAS=-1, PARTITIONS=2) AS SELECT S.K K FROM S S GROUP BY S.K;",
			"CREATE TABLE T WITH (PARTITIONS=2) AS SELECT K FROM S GROUP BY K EMIT CHANGES;",
		},
		{
			"CREATE TABLE T WITH (RETENTION_MS=1) AS SELECT K FROM S WINDOW SESSION (1 DAY) GROUP BY K;",
			"CREATE TABLE T WITH (RETENTION_MS=1) AS SELECT K FROM S WINDOW SESSION (1 DAYS) GROUP BY K EMIT CHANGES;",
		},
		{"CREATE STREAM S (K INT KEY, V INT) WITH (VALUE_SCHEMA_ID=1, VALUE_SCHEMA_FULL_NAME='a');", "CREATE STREAM S (K INTEGER KEY) WITH (VALUE_SCHEMA_ID=1);"},
		{
			"SET 'a'='b'; CREATE STREAM S (A INT);\nALTER STREAM s ADD COLUMN b INT, ADD c INT;\nALTER STREAM S ADD d INT;",
			"CREATE STREAM S (A INTEGER, B INTEGER, C INTEGER, D INTEGER);",
		},
	} {
		if got, err := normalize.Restore(c.stored); err != nil || got != c.want {
			t.Errorf("%s\n got %s, %v\nwant %s", c.stored, got, err, c.want)
		}
	}
}

func TestRestoreRefusesWhatNoOneStatementSays(t *testing.T) {
	const alter = ";\nALTER STREAM s ADD b INT"
	for stored, want := range map[string]string{
		"-- nothing":                                               "1:1: expected a statement",
		"CREATE STREAM other (a INT)" + alter:                      "2:1: expected one statement",
		"CREATE TABLE s (a INT)" + alter:                           "2:1: ALTER names the wrong kind",
		"CREATE STREAM s AS SELECT * FROM t" + alter:               "2:1: S is defined by a query",
		"CREATE SOURCE STREAM s (a INT)" + alter:                   "2:1: S is a SOURCE",
		"CREATE STREAM s (k INT KEY)" + alter:                      "2:1: no single statement",
		"CREATE STREAM s (a INT)" + alter + alter:                  "3:1: S already has a column B",
		"CREATE STREAM s (a INT) WITH (VALUE_SCHEMA_ID=1)" + alter: "2:1: no single statement",
	} {
		if got, err := normalize.Restore(stored); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %q, %v", stored, got, err)
		}
	}
}

func TestFoldManyAlters(t *testing.T) {
	var stored strings.Builder
	stored.WriteString("CREATE STREAM s (a INT);")
	for i := range 50_000 {
		fmt.Fprintf(&stored, "ALTER STREAM s ADD c%d INT;", i)
	}
	if got, err := normalize.Restore(stored.String()); err != nil || strings.Count(got, "INTEGER") != 50_001 {
		t.Errorf("got %.100s, %v", got, err)
	}
}
