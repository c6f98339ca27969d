package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// add returns the world with a text's definitions, and the last of those.
func add(t *testing.T, world *engine.World, sql string) (*engine.World, *engine.Definition) {
	t.Helper()
	s, err := script.Parse(sql)
	if err != nil {
		t.Fatalf("%v\n%s", err, sql)
	}
	world = world.With(s)
	if all := world.Definitions(); len(all) > 0 {
		return world, all[len(all)-1]
	}
	return world, nil
}

var withoutQuotes = strings.NewReplacer("`", "", "< >", "<>").Replace

// schemaOf writes columns as the recordings do, less the backticks.
func schemaOf(source *engine.Source) string {
	var columns []string
	for _, column := range source.Columns {
		text := column.Name + " " + column.Type.String()
		switch {
		case column.Kind == engine.KeyColumn:
			text += " KEY"
		case column.HeaderKey() != "":
			text += " HEADER('" + column.HeaderKey() + "')"
		case column.Kind == engine.HeaderColumn:
			text += " HEADERS"
		}
		columns = append(columns, text)
	}
	return withoutQuotes(strings.Join(columns, ", "))
}

const sources = `
CREATE TYPE money AS DECIMAL(12, 2);
CREATE STREAM s (k STRING KEY, a INT, w INT, ksql_col_0 INT, box STRUCT<w INT, h_2 money>, tags ARRAY<STRING>)
  WITH (kafka_topic='s', format='JSON', partitions=2);
CREATE STREAM r (k STRING KEY, a INT, c DOUBLE) WITH (kafka_topic='r', value_format='JSON', partitions=2);
CREATE STREAM inferred (k STRING KEY) WITH (kafka_topic='i', value_format='AVRO');
`

func TestColumnsOfAQuery(t *testing.T) {
	known, _ := add(t, engine.Of(nil), sources)
	const join = " FROM s JOIN r WITHIN 1 HOUR ON "
	for _, test := range []struct{ query, want string }{
		{"a + 1, k, box->w, box->h_2 FROM s", "K STRING KEY, KSQL_COL_1 INTEGER, W_1 INTEGER, H DECIMAL(12, 2)"},
		{"k, box->* FROM s", "K STRING KEY, W INTEGER, H_2 DECIMAL(12, 2)"},
		{"* FROM r PARTITION BY a", "A INTEGER KEY, C DOUBLE, K STRING"},
		{"* FROM r PARTITION BY a * c", "KSQL_COL_0 DOUBLE KEY, A INTEGER, C DOUBLE, K STRING"},
		{"r.k, s.a, c" + join + "s.k = r.k", "R_K STRING KEY, S_A INTEGER, C DOUBLE"},
		{"r.k, r.ROWTIME" + join + "s.k = r.k", "R_K STRING KEY, R_ROWTIME BIGINT"},
		{"r.*, ROWKEY" + join + "s.a + 1 = r.a + 1", "ROWKEY INTEGER KEY, R_K STRING, R_A INTEGER, R_C DOUBLE"},
		{"k, TRANSFORM(tags, x => LEN(x) * 1.5) y FROM s", "K STRING KEY, Y ARRAY<DECIMAL(13, 1)>"},
		{"k, CASE WHEN a > 0 THEN NULL ELSE c END y FROM r", "K STRING KEY, Y DOUBLE"},
		{"k, udf(a) x, ARRAY[udf(a)] y, udf(a) > 1 z FROM s", "K STRING KEY, X ?, Y ARRAY<?>, Z BOOLEAN"},
		{"k, v, CAST(v AS BIGINT) y, v + 1 z FROM inferred", "K STRING KEY, V ?, Y BIGINT, Z ?"},
		{"x, CAST(x AS mystery) y, ROWTIME t FROM nowhere", "X ?, Y MYSTERY, T BIGINT"},
		{"k, EXPLODE(tags) t, MAP('a' := a, 'b' := 1.5) m FROM s", "K STRING KEY, T STRING, M MAP<STRING, DECIMAL(11, 1)>"},
	} {
		_, d := add(t, known, "CREATE STREAM o AS SELECT "+test.query)
		if got := schemaOf(d.Source); got != test.want || len(d.Refusals()) > 0 {
			t.Errorf("%s:\n got %s %v\nwant %s", test.query, got, d.Refusals(), test.want)
		}
		unknown := strings.Contains(test.query, "inferred") || strings.Contains(test.query, "nowhere")
		if d.Source.Partial != unknown {
			t.Errorf("%s: Partial is %v", test.query, d.Source.Partial)
		}
	}
}

func TestGroupsShareOneKeyBefore62(t *testing.T) {
	for minor, want := range map[int]string{
		1: "KSQL_COL_1 STRING KEY, KSQL_COL_0 BIGINT",
		2: "A INTEGER KEY, C DOUBLE KEY, KSQL_COL_0 BIGINT",
	} {
		known, _ := add(t, engine.New(catalog.Settings{Version: syntax.Version{Major: 6, Minor: minor}}), sources)
		_, d := add(t, known, "CREATE TABLE o AS SELECT a, c, COUNT(*) FROM r GROUP BY a, c")
		if got := schemaOf(d.Source); got != want {
			t.Errorf("6.%d: got %s, want %s", minor, got, want)
		}
	}
}

func TestRefusalsLeaveOutWhatAnotherScriptMayDefine(t *testing.T) {
	_, d := add(t, engine.Of(nil), "CREATE STREAM o AS SELECT CAST(a AS mystery) x FROM nowhere LIMIT 1")
	if refusals := d.Refusals(); !d.Missing || len(d.Findings) != 3 || len(refusals) != 1 {
		t.Errorf("got %v among %v", refusals, d.Findings)
	}
}

func TestCyclesAndDoublingEnd(t *testing.T) {
	known, _ := add(t, engine.Of(nil),
		"CREATE STREAM a AS SELECT * FROM b; CREATE STREAM b AS SELECT * FROM a; CREATE TYPE t AS ARRAY<t>")
	if cyclic, _ := known.Type("T"); !known.Source("A").Partial || !known.Source("B").Partial || cyclic.Known() {
		t.Error("something in a cycle is taken as known")
	}
	doubling := "CREATE TYPE t0 AS INT; CREATE STREAM s0 (k INT KEY) WITH (kafka_topic='s');"
	for i := 1; i <= 60; i++ {
		doubling += fmt.Sprintf("CREATE TYPE t%d AS STRUCT<a t%d, b t%[2]d>;", i, i-1)
		doubling += fmt.Sprintf("CREATE STREAM s%d AS SELECT *, * FROM s%d;", i, i-1)
	}
	known, _ = add(t, engine.Of(nil), doubling)
	if last, _ := known.Type("T60"); last.Known() || len(known.Source("S60").Columns) > 20_000 {
		t.Error("doubling was followed to the end")
	}
}

func TestAServersDescriptionOutranksItsText(t *testing.T) {
	a, b := cluster.Field{Name: "A", Schema: cluster.Schema{Type: "INTEGER"}}, cluster.Field{Name: "B"}
	b.Schema = a.Schema
	resized := cluster.Source{
		Name: "P", Kind: cluster.Stream, Topic: "p", Partitions: 6, Replicas: 1, Fields: []cluster.Field{a, b},
		Statement: "CREATE STREAM P (A INTEGER) WITH (KAFKA_TOPIC='p', PARTITIONS=2, FORMAT='JSON');\n" +
			"ALTER STREAM p ADD b INT;",
	}
	startedBeforeTheAlter := cluster.Source{
		Name: "C", Kind: cluster.Stream, Topic: "app.C", Fields: []cluster.Field{a},
		Statement: "CREATE STREAM C WITH (KAFKA_TOPIC='app.C') AS SELECT * FROM P P EMIT CHANGES;",
	}
	unreadable := cluster.Source{
		Name: "U", Kind: cluster.Table, Topic: "u", Fields: []cluster.Field{{Name: "K", Schema: a.Schema, Key: true}},
		Statement: "unreadable",
	}
	known := engine.Of(catalog.FromState(&cluster.State{
		Info: cluster.Info{Version: "8.0.0"}, Properties: cluster.Properties{TopicPrefix: "app."},
		Sources: []cluster.Source{resized, startedBeforeTheAlter, unreadable},
	}))
	if got := schemaOf(known.Source("C")) + "; " + schemaOf(known.Source("U")); got != "A INTEGER; K INTEGER KEY" {
		t.Errorf("got %s", got)
	}
	_, d := add(t, known, "CREATE STREAM n AS SELECT * FROM p")
	want := catalog.Topic{Name: "app.N", Partitions: 6, Replicas: 1}
	if d.Requested.Known() != want || len(d.Source.Columns) != 2 {
		t.Errorf("got %+v with %s, want %+v", d.Requested, schemaOf(d.Source), want)
	}
}
