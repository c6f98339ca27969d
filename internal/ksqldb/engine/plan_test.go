package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
)

const joinable = `
CREATE STREAM a (k INT KEY, h BYTES HEADER('h'), v INT) WITH (kafka_topic='a', format='JSON');
CREATE STREAM b (j INT KEY, w INT) WITH (kafka_topic='b', format='JSON');
CREATE TABLE t (i INT PRIMARY KEY, u INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM x (k INT KEY, v INT) WITH (kafka_topic='x', format='JSON', window_type='SESSION');
CREATE STREAM y (j INT KEY, w INT) WITH (kafka_topic='y', format='JSON', window_type='SESSION');
`

func TestTheOrderInWhichAStarExpands(t *testing.T) {
	known, _ := add(t, engine.Of(nil), joinable)
	for _, test := range []struct{ query, want string }{
		{"* FROM a", "K V H"},
		{"* FROM a PARTITION BY k", "K V H"},
		{"* FROM a PARTITION BY v", "V H K"},
		{"* FROM a PARTITION BY ROWTIME", "ROWTIME V H K"},
		{"* FROM b JOIN t ON w = i", "B_W B_J T_I T_U"},
		{"t.*, w FROM b JOIN t ON w = i", "W T_I T_U"},
		{"* FROM a FULL JOIN b WITHIN 1 DAY ON k = j", "ROWKEY A_K A_V A_H B_J B_W"},
		{"* FROM b JOIN t ON j = i PARTITION BY u",
			"T_U B_W B_ROWTIME B_ROWPARTITION B_ROWOFFSET B_J T_ROWTIME T_ROWPARTITION T_ROWOFFSET T_I"},
		{"* FROM x JOIN y WITHIN 1 DAY ON k = j", "X_K X_WINDOWSTART X_WINDOWEND X_V Y_J Y_WINDOWSTART Y_WINDOWEND Y_W"},
	} {
		_, d := add(t, known, "CREATE STREAM o AS SELECT "+test.query)
		var names []string
		for _, column := range d.Source.Columns {
			names = append(names, column.Name)
		}
		if got := strings.Join(names, " "); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.query, got, test.want)
		}
	}
}

func TestAStarOverUnknownColumnsStaysAnItem(t *testing.T) {
	known, _ := add(t, engine.Of(nil), joinable)
	_, d := add(t, known, "CREATE STREAM o AS SELECT t.*, z.* FROM z JOIN t ON z.k = i")
	var names []string
	for _, item := range d.Plan.Items {
		names = append(names, item.Name)
	}
	if got := strings.Join(names, " "); got != "T.* T_I T_U Z.*" {
		t.Errorf("got %s", got)
	}
}

func TestSpellingsOfOnePlanGetOneTree(t *testing.T) {
	const (
		joined = "* FROM a JOIN b WITHIN "
		final  = "k, COUNT(*) FROM a WINDOW SESSION (1 DAY%s) GROUP BY k EMIT FINAL"
	)
	known, _ := add(t, engine.Of(nil), joinable+"CREATE TYPE id AS BIGINT;")
	for _, test := range []struct {
		one, other string
		same       bool
	}{
		{joined + "1 HOUR ON k = j", joined + "(60 MINUTES, 3600 SECONDS) ON b.j = a.k", true},
		{joined + "1 HOUR ON k = j", joined + "(1 HOUR, 1 MINUTE) ON k = j", false},
		{joined + "1 DAY ON k = j JOIN t ON k = i", joined + "1 DAY ON k = j JOIN t ON j = i", true},
		{joined + "1 DAY ON k = j JOIN t ON k = i", joined + "1 DAY ON k = j JOIN t ON w = i", false},
		{"* FROM a", "* FROM a PARTITION BY k", true},
		{"k, CAST(v AS id) FROM a", "k, CAST(v AS BIGINT) FROM a", true},
		{"k, COUNT(*) FROM a GROUP BY k", "k, COUNT(ROWTIME) FROM a GROUP BY k", true},
		{"* FROM a WHERE ROWTIME > 1000", "* FROM a WHERE ROWTIME > '1970-01-01T01:00:01+0100'", true},
		{"* FROM a WHERE ROWTIME > 1000", "* FROM a WHERE ROWTIME > '1970-01-01T00:00:01'", false},
		{fmt.Sprintf(final, ""), fmt.Sprintf(final, ", GRACE PERIOD 0 MILLISECONDS"), true},
		{fmt.Sprintf(final, ""), fmt.Sprintf(final, ", GRACE PERIOD 0 SECONDS"), false},
	} {
		_, one := add(t, known, "CREATE STREAM o AS SELECT "+test.one)
		_, other := add(t, known, "CREATE STREAM o AS SELECT "+test.other)
		if one.Plan.Tree.Equal(other.Plan.Tree) != test.same {
			t.Errorf("want same=%v of\n%s\n%s", test.same, one.Plan.Tree, other.Plan.Tree)
		}
	}
}

func TestAnAggregateListsWhatItReadsInOrderOfFirstUse(t *testing.T) {
	known, _ := add(t, engine.Of(nil), joinable)
	_, d := add(t, known, `CREATE TABLE o AS SELECT SUM(w), COUNT(*), u FROM b JOIN t ON j = i
		WHERE w > 0 AND udf(b.ROWOFFSET) GROUP BY u HAVING MAX(w) > 1`)
	const want = "[{B W false} {B ROWTIME true} {T U false} {B ROWOFFSET false}] [SUM(B.W) COUNT(B.ROWTIME) MAX(B.W)]"
	if got := fmt.Sprint(d.Plan.Reads, d.Plan.Aggregates); got != want {
		t.Errorf("got %s", got)
	}
}
