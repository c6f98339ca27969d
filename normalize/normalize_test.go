package normalize_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func canonical(t *testing.T, sql string, opts ...syntax.Option) string {
	t.Helper()
	text, err := normalize.String(sql, opts...)
	if err != nil {
		t.Fatalf("%.200s: %v", sql, err)
	}
	return text
}

func TestCanonicalText(t *testing.T) {
	for _, c := range []struct{ sql, want string }{
		{"-- nothing", ""},
		{"define t='a'; drop type ${t}; undefine t; list types", "DROP TYPE A;\nSHOW TYPES;"},
		{"create or replace stream if not exists s (a int, b varchar)\n", "CREATE OR REPLACE STREAM IF NOT EXISTS S (A INTEGER, B STRING);"},
		{"create stream s (h bytes header(' k '))", "CREATE STREAM S (H BYTES HEADER('k'));"},
		{
			"create stream s with (partitions='04', kafka_topic=' T ', format='json', wrap_single_value='False', other=' x ')",
			"CREATE STREAM S WITH (KAFKA_TOPIC='T', KEY_FORMAT='JSON', OTHER=' x ', PARTITIONS=4, VALUE_FORMAT='JSON', WRAP_SINGLE_VALUE=FALSE);",
		},
		{
			"create stream s with (window_type='tumbling', window_size='1 hour', timestamp='t.ts', value_avro_schema_full_name='a.B', value_delimiter=' ')",
			"CREATE STREAM S WITH (TIMESTAMP='TS', VALUE_DELIMITER=' ', VALUE_SCHEMA_FULL_NAME='a.B', WINDOW_SIZE='1 HOURS', WINDOW_TYPE='TUMBLING');",
		},
		{`create stream s with (timestamp='"ts"', format='a', key_format='b')`, "CREATE STREAM S WITH (FORMAT='a', KEY_FORMAT='B', TIMESTAMP='`ts`');"},
		{"create sink connector c with ('b'=1, 'a'=TRUE, c=' x ')", "CREATE SINK CONNECTOR C WITH ('C'=' x ', 'a'='true', 'b'='1');"},
		{"insert into s with (query_id='q') select x.a as a, x.* from t x", "INSERT INTO S WITH (QUERY_ID='Q') SELECT A, * FROM T EMIT CHANGES;"},
		{
			"create table t as select k, count(*) from s window w tumbling (size 1 minute) group by (s.k)",
			"CREATE TABLE T AS SELECT K, COUNT(*) FROM S WINDOW TUMBLING (SIZE 1 MINUTES) GROUP BY K EMIT CHANGES;",
		},
		{"explain select `concat`(s.a, b) from s", "EXPLAIN SELECT A || B FROM S;"},
		{"select a.k, v v, rowtime rowtime from a a join b c on a.k = c.k", "SELECT A.K, V, ROWTIME AS ROWTIME FROM A JOIN B AS C ON A.K = C.K;"},
		{"select f(t.a, x => t.x + t.y) from s t", "SELECT F(A, X => T.X + Y) FROM S AS T;"},
	} {
		if got := canonical(t, c.sql); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
		checkStable(t, "case", c.sql)
	}
}

func TestDifferentMeaningsStayApart(t *testing.T) {
	const item, setting = "SELECT ? FROM s", "CREATE STREAM s WITH (?) AS SELECT * FROM t"
	for _, c := range [][3]string{
		{item, "'ok'", "'OK'"}, {item, "'a b'", "'a  b'"}, {item, "a", "`a`"}, {item, "a, b", "b, a"},
		{item, "1", "1."}, {item, "1.0", "1.00"}, {item, "1.0", "1e0"}, {item, "-1", "-(1)"},
		{item, "a + b", "b + a"}, {item, "a + b + c", "a + (b + c)"}, {item, "a AND b AND c", "a AND (b AND c)"},
		{item, "a IS NOT NULL", "NOT a IS NULL"}, {item, "a || b", "CONCAT(a, b)"}, {item, "f(DAY)", "f(DAYS)"},
		{item, "f(a, x => x)", "f(a, x => s.x)"}, {item, "a", "other.a"},
		{item, "f(a, x => " + strings.Repeat("f(a, y => ", 20) + "x" + strings.Repeat(")", 21), "f(a, x => " + strings.Repeat("f(a, y => ", 20) + "s.x" + strings.Repeat(")", 21)},
		{setting, "kafka_topic='a'", "kafka_topic='A'"}, {setting, "timestamp='ts'", "timestamp='`ts`'"},
		{setting, "timestamp_format='mm'", "timestamp_format='MM'"}, {setting, "value_format='Delimited'", "value_format='DELIMITED'"},
		{"SELECT * FROM s ?", "", "EMIT CHANGES"},
		{"SELECT * FROM a JOIN b WITHIN ? ON x", "1 DAY", "(1 DAY, 2 DAYS)"},
		{"CREATE SINK CONNECTOR c WITH (?='t')", "mode", "'mode'"},
	} {
		if text := canonical(t, strings.Replace(c[0], "?", c[1], 1)); text == canonical(t, strings.Replace(c[0], "?", c[2], 1)) {
			t.Errorf("%s and %s both give %s", c[1], c[2], text)
		}
	}
}

func TestCanonicalTextSuitsTheVersion(t *testing.T) {
	const sql = "CREATE STREAM S WITH (VALUE_AVRO_SCHEMA_FULL_NAME='a') AS SELECT VIEW FROM T EMIT CHANGES PARTITION BY VIEW;"
	if got := canonical(t, sql, syntax.WithVersion(syntax.Version{Major: 5, Minor: 4})); got != sql {
		t.Errorf("got %s", got)
	}
}

func TestAnErrorGivesNoText(t *testing.T) {
	text, err := normalize.String("DROP a;\nSHOW TYPES;\nDROP b;")
	if text != "" || strings.Count(fmt.Sprint(err), "expected") != 2 {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestOneAllocationAStatement(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes pools forget")
	}
	for _, sql := range []string{
		"select a, map('it''s' := -1.50) from s where s.b in (1, 2e3) and c like 'x%' emit changes;",
		"create stream s (k int key, v array<varchar>) with (kafka_topic='t', format='json', partitions='4', timestamp='ts');",
		"create source connector c with ('b'=1, 'a'=true);",
	} {
		if count := testing.AllocsPerRun(100, func() { canonical(t, sql) }); count != 1 {
			t.Errorf("%v allocations for %s", count, sql)
		}
	}
}

func TestManyGoroutines(t *testing.T) {
	var group sync.WaitGroup
	for id := range 16 {
		group.Add(1)
		go func() {
			defer group.Done()
			for i := range 200 {
				got, err := normalize.String(fmt.Sprintf("create stream s%d with (format='f%d')", id, i))
				if want := fmt.Sprintf("CREATE STREAM S%d WITH (KEY_FORMAT='F%d', VALUE_FORMAT='F%[2]d');", id, i); got != want {
					t.Errorf("got %s, %v; want %s", got, err, want)
					return
				}
			}
		}()
	}
	group.Wait()
}

func TestHugeInputIsNotKeptInAPool(t *testing.T) {
	const size = 16 << 20
	heap := func() int64 {
		runtime.GC() // one collection leaves a pool's content alive
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, filler := range []string{" ", "UNSET '" + strings.Repeat("x", 1000) + "';"} {
		heap()
		before := heap()
		canonical(t, "CREATE STREAM s WITH (FORMAT='JSON');"+strings.Repeat(filler, size/len(filler)))
		if kept := heap() - before; kept > size/4 {
			t.Errorf("%d bytes are kept", kept)
		}
	}
}
