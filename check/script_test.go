package check_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
)

func TestAStatementIsJudgedWhereItStands(t *testing.T) {
	const (
		x     = "CREATE STREAM x (a INT)" + inJSON
		row   = "INSERT INTO x VALUES (1);"
		alter = "ALTER STREAM x ADD COLUMN b INT;"
		star  = "CREATE STREAM y AS SELECT * FROM x;"
	)
	c := known(t, catalog.Settings{})
	for name, test := range map[string]struct{ sql, want string }{
		"a row before an ALTER":     {x + row + alter, ""},
		"a row after it":            {x + alter + row, "bad_values"},
		"a row before a DROP":       {x + row + "DROP STREAM x;", ""},
		"and before other columns":  {x + row + "DROP STREAM x; CREATE STREAM x (a STRING)" + inJSON, ""},
		"a row after a DROP":        {x + "DROP STREAM x;" + row, "unknown_source"},
		"a * before an ALTER":       {x + star + alter + "CREATE STREAM z AS SELECT b FROM y;", "unknown_column"},
		"a * after it":              {x + alter + star + "CREATE STREAM z AS SELECT b FROM y;", ""},
		"an INSERT before an ALTER": {x + "INSERT INTO x SELECT n a FROM s PARTITION BY NULL;" + alter, ""},
		"an INSERT after it": {x + alter + "INSERT INTO x SELECT n a FROM s PARTITION BY NULL;",
			"sink_mismatch"},
		"an ALTER before its CREATE":     {alter + x, "unknown_source"},
		"an ALTER of the catalog":        {"ALTER STREAM pay ADD tip INT; CREATE STREAM y AS SELECT id, tip FROM pay;", ""},
		"and an OR REPLACE after it":     {"ALTER STREAM pay ADD a INT; CREATE OR REPLACE STREAM pay (a INT)" + inJSON, ""},
		"an ALTER of a column it has":    {"ALTER STREAM pay ADD amt INT;", "bad_alter"},
		"an ALTER adds a system column":  {x + "ALTER STREAM x ADD rowtime INT;", ""},
		"or what the format cannot hold": {x + "ALTER STREAM x ADD m MAP<INT, INT>;", "format_mismatch?"},
		"a skipped CREATE must be valid": {x + "CREATE STREAM IF NOT EXISTS x AS SELECT nn FROM s;", "unknown_column"},
		"unless its source is gone since": {x + star +
			"CREATE STREAM IF NOT EXISTS y AS SELECT * FROM x; DROP STREAM y; DROP STREAM x;", ""},
		"a query on what is dropped": {x + star + "DROP STREAM x;", "unknown_source"},
		"a later source on a new topic": {"CREATE STREAM y WITH (KAFKA_TOPIC='x', REPLICAS=3) AS SELECT * FROM pay;" +
			"CREATE STREAM x (a INT) WITH (KAFKA_TOPIC='x', FORMAT='JSON', PARTITIONS=2, REPLICAS=1);", ""},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c, test.sql, test.want) })
	}
}

// The pipelines are model-written, and valid by the rules that the recordings show. No server has run them.
func TestRealisticPipelinesHaveNoProblemButTheirUDFs(t *testing.T) {
	var r respellings
	for name, versions := range map[string][]string{
		"logs": {"6.1", "7.0"}, "cdc": {"6.2", "7.0"}, "shop": {"7.0"}, "sensors": {"7.3"},
	} {
		text, err := os.ReadFile("testdata/pipelines/" + name + ".sql")
		if err != nil {
			t.Fatal(err)
		}
		for _, version := range append(versions, "7.6", "8.0", "8.3", "") {
			problems := slices.DeleteFunc(check.String(string(text), on(version)), func(p check.Problem) bool {
				return p.Code == "unknown_function" && !isError(p)
			})
			if len(problems) > 0 {
				t.Errorf("%s on %s: %v", name, version, problems)
			}
			r.add(name, "", string(text), emptyServer(version))
		}
	}
	if r.total != 22 || r.misses != nil {
		t.Errorf("of %d that were respelled, these got another verdict: %.200v", r.total, r.misses)
	}
}

// numbered joins n copies of a text, with # counting from 1 and ^ from 0.
func numbered(n int, text, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "^", fmt.Sprint(i)).Replace(text)
	}
	return strings.Join(copies, separator)
}

func allocatedBy(sql string) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check.String(sql)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryGrowsWithTheInput(t *testing.T) {
	const s = "CREATE STREAM s (a INT)" + inJSON
	for name, shape := range map[string]func(n int) string{
		"unknown columns": func(n int) string {
			return "CREATE STREAM s (" + numbered(n, "col# INT", ",") + ")" + inJSON + stream + numbered(n, "cal#", ",") +
				" FROM s"
		},
		"unknown sources": func(n int) string { return numbered(n, "CREATE STREAM out# AS SELECT * FROM src#", ";") },
		"chained types":   func(n int) string { return numbered(n, "CREATE TYPE t# AS STRUCT<a t^>", ";") },
		"a SET before each query": func(n int) string {
			return s + numbered(n, "SET 'commit.interval.ms'='#'; CREATE STREAM o# AS SELECT * FROM s", ";")
		},
		"a list of unlike structs": func(n int) string {
			return s + stream + "ARRAY[" + numbered(n, "STRUCT(f# := a)", ",") + "] FROM s"
		},
		"a TERMINATE in doubt": func(n int) string {
			return s + numbered(n, "INSERT INTO s SELECT * FROM s WHERE a = #;", "") + "TERMINATE INSERTQUERY_1;" +
				numbered(n, "INSERT INTO s SELECT * FROM s WHERE a > #;", "")
		},
	} {
		const linear = 20 // and not 100; slices and maps grow in steps
		if small, large := allocatedBy(shape(100)), allocatedBy(shape(1000)); large > linear*small {
			t.Errorf("%s: ten times the input takes %d bytes, from %d", name, large, small)
		}
	}
}

// Past some size the engine looks names up in maps, where it scanned before.
func TestLongListsKeepTheRules(t *testing.T) {
	const n = 40
	columns, tables := numbered(n, "c#", ","),
		numbered(n, "CREATE TABLE t# (k# INT PRIMARY KEY, v# INT, v INT)"+inJSON, "")
	c := mustParse(t, "CREATE STREAM s ("+numbered(n+1, "c# INT", ",")+")"+inJSON+tables)
	joined := " FROM s " + numbered(n, "JOIN t# ON c1 = k#", " ")
	for sql, want := range map[string]string{
		table + columns + ", COUNT(*) FROM s GROUP BY " + columns:          "",
		table + columns + ", c41, COUNT(*) FROM s GROUP BY " + columns:     "ungrouped_column",
		table + columns + ", COUNT(*) FROM s GROUP BY c41, " + columns:     "key_not_selected",
		table + columns + ", COUNT(*) FROM s GROUP BY " + columns + ", c1": "bad_key",
		stream + columns + ", c42 FROM s":                                  "unknown_column",
		stream + "k40, v1, t2.v" + joined:                                  "",
		stream + "t7.*" + joined:                                           "",
		stream + "*" + joined:                                              "",
		stream + "k40, v" + joined:                                         "ambiguous_column",
		stream + "v1" + joined:                                             "key_not_selected",
	} {
		expect(t, c, sql, want)
	}
}
