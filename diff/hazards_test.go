package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/diff"
)

// hurt lists "NAME:code" for each hazard, and "NAME:along" for what is taken along.
func hurt(report *diff.Report) string {
	var all []string
	for _, o := range report.Objects {
		if o.Along != "" {
			all = append(all, o.Name+":along")
		}
		for _, h := range o.Hazards {
			all = append(all, o.Name+":"+string(h.Code))
		}
	}
	return strings.Join(all, " ")
}

func TestHazardsFollowColumnsAndTopics(t *testing.T) {
	const (
		middle   = "CREATE STREAM m AS SELECT k, a AS amount, b AS other FROM s;"
		passing  = "CREATE STREAM p AS SELECT k, amount + 1 AS more, other FROM m;"
		sum      = "CREATE TABLE total AS SELECT k, SUM(amount) n FROM m GROUP BY k;"
		farSum   = "CREATE TABLE total AS SELECT k, SUM(more) n FROM p GROUP BY k;"
		overlay  = "CREATE STREAM d (k STRING KEY, amount INT) WITH (kafka_topic='M', value_format='JSON');"
		earliest = "SET 'auto.offset.reset'='earliest';"
		latest   = "UNSET 'auto.offset.reset';"
		insert   = "INSERT INTO m WITH (query_id='q') SELECT k, c AS amount, c AS other FROM r WHERE c > 1;"
		joined   = "CREATE STREAM m AS SELECT s.k AS k, a AS amount FROM s JOIN t ON s.k = t.k WHERE a > 1;"
		timed    = "CREATE STREAM m WITH (timestamp='ts') AS SELECT k, a AS amount, CAST(1 AS BIGINT) * b AS ts FROM s;"
		windowed = "CREATE TABLE total AS SELECT k, SUM(amount) n FROM m WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k;"
		exploded = "CREATE STREAM p AS SELECT k, amount AS more, EXPLODE(GENERATE_SERIES(1, other)) i FROM m;" + farSum
		lowerSum = "CREATE TABLE total AS SELECT k, SUM(`amount`) n FROM d GROUP BY k;"
		ofTables = "CREATE TABLE u (k STRING PRIMARY KEY, x INT) WITH (kafka_topic='u', value_format='JSON', partitions=2);" +
			"CREATE TABLE f AS SELECT t.k, x FROM t JOIN u ON t.k = u.k WHERE t.n > 1;" +
			"CREATE TABLE total AS SELECT x, COUNT(*) n FROM f GROUP BY x;"
		rows = "CREATE TABLE f AS SELECT * FROM t WHERE n > 1;"
	)
	for _, test := range []struct{ name, old, from, to, want string }{
		{"a column that is summed", middle + sum, "a AS amount", "a * 100 AS amount", "TOTAL:stale_state"},
		{"one that is not", middle + sum, "b AS other", "b * 100 AS other", ""},
		{"through another query", middle + passing + farSum, "a AS amount", "a * 100 AS amount", "TOTAL:stale_state"},
		{"past another query", middle + passing + farSum, "b AS other", "b * 100 AS other", ""},
		{"one that only filters", middle + strings.Replace(sum, "GROUP", "WHERE other > 0 GROUP", 1), "b AS other", "-b AS other", "TOTAL:stale_state"},
		{"a filter above", middle + sum, "FROM s", "FROM s WHERE b > 0", "TOTAL:stale_state"},
		{"through a topic", middle + overlay + strings.Replace(sum, "FROM m", "FROM d", 1), "a AS amount", "-a AS amount", "TOTAL:stale_state"},
		{"an appended column", middle + sum, "b AS other", "b AS other, note", ""},
		{"an INSERT INTO from the end", middle + sum + insert, "c > 1", "c > 2", "TOTAL:stale_state Q:offsets_reset"},
		{"and from the start", middle + sum + earliest + insert, "c > 1", "c > 2", "TOTAL:offsets_reset TOTAL:stale_state Q:offsets_reset"},
		{"a restart from the start", earliest + joined + latest + sum, "a AS amount", "a AS amount, n", "M:state_lost M:offsets_reset TOTAL:offsets_reset"},
		{"and from the end", joined + sum, "a AS amount", "a AS amount, n", "M:state_lost M:offsets_reset"},
		{"a rebuild takes its readers along", middle + sum, "b AS other", "note AS other", "M:offsets_reset M:old_records_unreadable TOTAL:along TOTAL:state_lost TOTAL:offsets_reset"},
		{"the column that gives a window its time", timed + windowed, "b AS ts", "b + 1 AS ts", "TOTAL:stale_state"},
		{"which a plain total ignores", timed + sum, "b AS ts", "b + 1 AS ts", ""},
		{"a column that is exploded", middle + exploded, "b AS other", "b + 1 AS other", "TOTAL:stale_state"},
		{"a column in other letters", middle + strings.Replace(overlay, "amount", "`amount`", 1) + lowerSum, "a AS amount", "-a AS amount", "TOTAL:stale_state"},
		{"a table's column", "CREATE TABLE f AS SELECT k, n + 1 AS m FROM t;", "n + 1", "n + 2", "F:stale_state"},
		{"an aggregate takes a table's old rows back", ofTables, "t.n > 1", "t.n > 2",
			"F:state_lost F:offsets_reset TOTAL:stale_state"},
		{"a column appended to DELIMITED", "CREATE STREAM d (a INT) WITH (kafka_topic='d', value_format='DELIMITED');", "a INT", "a INT, b INT", "D:old_records_unreadable"},
		{"a declared source's Avro", "CREATE STREAM d (a INT) WITH (kafka_topic='d', value_format='AVRO');", "a INT", "a STRING", "D:old_records_unreadable D:schema_may_be_refused"},
		{"a DROP of what was never defined", middle, ";", "; DROP TABLE theirs;", "THEIRS:object_dropped"},
		{"and of what was", middle, ";", "; CREATE STREAM x AS SELECT * FROM s; DROP STREAM x;", ""},
		{"a table's filter", rows, "n > 1", "n > 2", "F:stale_state"},
		{"a connector that reads a replay", earliest + joined + "CREATE SINK CONNECTOR c WITH ('topics'='M');", "a > 1", "a > 2", "M:state_lost M:offsets_reset C:offsets_reset"},
		{"a renamed sink with two Avro keys", "CREATE TABLE one WITH (kafka_topic='x', format='AVRO') AS SELECT a, b, COUNT(*) n FROM s GROUP BY a, b;",
			"TABLE one", "TABLE two", "TWO:state_lost TWO:offsets_reset TWO:schema_may_be_refused ONE:object_dropped"},
	} {
		got := hurt(must(diff.Compare(test.old, strings.Replace(test.old, test.from, test.to, 1), withSources)))
		if got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestAHazardSaysWhichRecordsAreSkippedOrRepeated(t *testing.T) {
	const join = "CREATE STREAM o AS SELECT s.k, a FROM s JOIN t ON s.k = t.k WHERE a > %d;"
	for prefix, want := range map[string]string{"": "it skips what", "SET 'auto.offset.reset'='earliest';": "a second time"} {
		got := only(must(diff.Compare(fmt.Sprintf(join, 1), prefix+fmt.Sprintf(join, 2), withSources)))
		if !got.Restart || !strings.Contains(got.Hazards[1].Message, want) {
			t.Errorf("%q: got %+v", prefix, got)
		}
	}
}

func TestATableIsReadFromItsStart(t *testing.T) {
	got := only(must(diff.Compare(table("n, COUNT(*) c FROM t GROUP BY n"), table("n, COUNT(*) c FROM t WHERE n > 0 GROUP BY n"), withSources)))
	if !got.Restart || !strings.Contains(got.Hazards[1].Message, "from the start") {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsNeitherInPlaceNorARestart(t *testing.T) {
	const sum = "k, SUM(a) n FROM s "
	for _, test := range []struct {
		name, old, updated string
		restart            bool
	}{
		{"a new HAVING", table(sum + "GROUP BY k"), table(sum + "GROUP BY k HAVING k > 'a'"), true},
		{"another window size", table(sum + "WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k"), table(sum + "WINDOW TUMBLING (SIZE 2 HOURS) GROUP BY k"), false},
		{"a second key", "CREATE STREAM o (k INT KEY, v INT) WITH (kafka_topic='o', format='JSON');",
			"CREATE STREAM o (k INT KEY, v INT, j INT KEY) WITH (kafka_topic='o', format='JSON');", false},
	} {
		if got := only(must(diff.Compare(test.old, test.updated, withSources))); got.Verdict != diff.Recreate || got.Restart != test.restart {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}

func TestAnExtraNullMatchesOnlyWhereTheSinkIsKnown(t *testing.T) {
	if must(diff.Matches("INSERT INTO b SELECT x FROM s;", "INSERT INTO b SELECT x, CAST(NULL AS INT) AS z FROM s;")) {
		t.Error("it matches")
	}
}

func TestReasonsAreTrueAndInTheUsersWords(t *testing.T) {
	const join = " FROM s JOIN t ON s.k = t.k"
	for _, test := range []struct{ old, updated, want string }{
		{stream("k, a FROM s"), stream("k, b, a FROM s"), "B is inserted before A; append it and this is in place"},
		{stream("s.k, a" + join), stream("s.k, b, a" + join), "B is inserted before A"},
		{table("k, SUM(a) x FROM s GROUP BY k"), table("k, SUM(a) x, COUNT(*) y FROM s GROUP BY k"),
			"an aggregate must go on mentioning the same columns in the same order, and COUNT(*) is new"},
	} {
		if got := only(must(diff.Compare(test.old, test.updated, withSources))); got.Reason != test.want {
			t.Errorf("got  %s\nwant %s", got.Reason, test.want)
		}
	}
}

func TestAnEditedUnnamedInsertShowsItsChange(t *testing.T) {
	const insert = "INSERT INTO r SELECT k, a AS c FROM s WHERE a > %d;"
	objects := must(diff.Compare(fmt.Sprintf(insert, 1), fmt.Sprintf(insert, 2), withSources)).Objects
	if got := outline(objects[0]); got != "create filter:changed !offsets_reset" || objects[0].Replaces != objects[1].ID {
		t.Errorf("got %s, in place of %s", got, objects[0].Replaces)
	}
}

func TestWhatASetOrABrokerDecidesIsNotTheSame(t *testing.T) {
	const (
		json  = "value_format='JSON', partitions=1"
		alter = "ALTER STREAM o ADD COLUMN ssn STRING;"
		star  = "CREATE STREAM pub AS SELECT * FROM o;"
	)
	one := declared("a INT", json)
	for _, test := range []struct{ old, updated, want string }{
		{one, "SET 'ksql.persistence.wrap.single.values'='false';" + one, "recreate property.WRAP_SINGLE_VALUE:added !old_records_unreadable"},
		{one, declared("a INT", json+", replicas=1"), "in_place property.REPLICAS:added"},
		{one, declared("a INT", json+", retention_ms=604800000"), "in_place property.RETENTION_MS:added"},
		{one + star + alter, one + alter + star, "in_place column.SSN:added"},
	} {
		objects := must(diff.Compare(test.old, test.updated, emptyCatalog)).Objects
		if got := outline(objects[len(objects)-1]); got != test.want || must(diff.Equal(test.old, test.updated)) {
			t.Errorf("%s: got %s, want %s", test.updated, got, test.want)
		}
	}
}

// Compare works in pooled memory, none of which may end up in a report.
func TestAReportOutlastsLaterCalls(t *testing.T) {
	edits := [][2]string{
		{stream("* FROM r"), "create stream o with (kafka_topic='p', value_schema_id=1, wrap_single_value=false) as select k, c + nope from r"},
		{stream("k FROM s"), stream("* FROM s WHERE udf(a) > 1")},
		{"insert into r with (query_id='q') select k, a c from s", "insert into s with (query_id='q') select * from s"},
	}
	for _, edit := range edits {
		report := must(diff.Compare(edit[0], edit[1], withSources))
		before := strings.Clone(fmt.Sprintf("%+v", report))
		must(diff.Compare(stream(strings.Repeat("zz + ", 50)+"1 FROM zz"), stream(strings.Repeat("yy + ", 50)+"1 FROM yy"), withSources))
		if after := fmt.Sprintf("%+v", report); after != before {
			t.Errorf("was %s\nis  %s", before, after)
		}
	}
}
