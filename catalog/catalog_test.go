package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const sources = `
CREATE TYPE money AS DECIMAL(12, 2);
CREATE STREAM s (k STRING KEY, a INT, w INT, ksql_col_0 INT, box STRUCT<w INT, h_2 money>, tags ARRAY<STRING>) WITH (kafka_topic='s', format='JSON', partitions=2);
CREATE STREAM r (k STRING KEY, a INT, c DOUBLE) WITH (kafka_topic='r', value_format='JSON', partitions=2);
CREATE STREAM inferred (k STRING KEY) WITH (kafka_topic='i', value_format='AVRO');
`

func TestColumnsOfAQuery(t *testing.T) {
	known, _ := add(t, nil, sources)
	const join = " FROM s JOIN r WITHIN 1 HOUR ON "
	for query, want := range map[string]string{
		"a + 1, k, box->w, box->h_2 FROM s":                        "K STRING KEY, KSQL_COL_1 INTEGER, W_1 INTEGER, H DECIMAL(12, 2)",
		"k, box->* FROM s":                                         "K STRING KEY, W INTEGER, H_2 DECIMAL(12, 2)",
		"* FROM r PARTITION BY a":                                  "A INTEGER KEY, C DOUBLE, K STRING",
		"* FROM r PARTITION BY a * c":                              "KSQL_COL_0 DOUBLE KEY, A INTEGER, C DOUBLE, K STRING",
		"r.k, s.a, c" + join + "s.k = r.k":                         "R_K STRING KEY, S_A INTEGER, C DOUBLE",
		"r.*, ROWKEY" + join + "s.a + 1 = r.a + 1":                 "ROWKEY INTEGER KEY, R_K STRING, R_A INTEGER, R_C DOUBLE",
		"k, TRANSFORM(tags, x => LEN(x) * 1.5) y FROM s":           "K STRING KEY, Y ARRAY<DECIMAL(13, 1)>",
		"k, CASE WHEN a > 0 THEN NULL ELSE c END y FROM r":         "K STRING KEY, Y DOUBLE",
		"k, udf(a) x, ARRAY[udf(a)] y, udf(a) > 1 z FROM s":        "K STRING KEY, X ?, Y ARRAY<?>, Z BOOLEAN",
		"k, v, CAST(v AS BIGINT) y, v + 1 z FROM inferred":         "K STRING KEY, V ?, Y BIGINT, Z ?",
		"x, CAST(x AS mystery) y, ROWTIME t FROM nowhere":          "X ?, Y MYSTERY, T BIGINT",
		"k, EXPLODE(tags) tag, MAP('a' := a, 'b' := 1.5) m FROM s": "K STRING KEY, TAG STRING, M MAP<STRING, DECIMAL(11, 1)>",
	} {
		_, d := add(t, known, "CREATE STREAM o AS SELECT "+query)
		if got := schemaOf(d.Source); got != want || len(d.Problems) > 0 {
			t.Errorf("%s:\n got %s %v\nwant %s", query, got, d.Problems, want)
		}
		if unknown := strings.Contains(query, "inferred") || strings.Contains(query, "nowhere"); d.Source.Partial != unknown {
			t.Errorf("%s: Partial is %v", query, d.Source.Partial)
		}
	}
}

func TestGroupsShareOneKeyBefore62(t *testing.T) {
	known, _ := add(t, catalog.New(catalog.Settings{Version: syntax.Version{Major: 6, Minor: 1}}), sources)
	_, d := add(t, known, "CREATE TABLE o AS SELECT a, c, COUNT(*) FROM r GROUP BY a, c")
	if got, want := schemaOf(d.Source), "KSQL_COL_1 STRING KEY, KSQL_COL_0 BIGINT"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatAServerWouldRefuseIsMarked(t *testing.T) {
	known, _ := add(t, nil, sources)
	for statement, want := range map[string]string{
		"CREATE STREAM o AS SELECT k, nope FROM r":                                     "1:30: R has no column NOPE",
		"CREATE STREAM o AS SELECT a FROM r":                                           "1:20: the query must select its key, K",
		"CREATE STREAM o AS SELECT k, a, c AS a FROM r":                                "two columns named A",
		"CREATE STREAM o AS SELECT s.k, a FROM s JOIN r WITHIN 1 DAY ON s.k = r.k":     "1:32: more than one source has a column A",
		"CREATE STREAM o AS SELECT k, x.a FROM r":                                      "1:30: X is not a source or alias",
		"CREATE STREAM o AS SELECT k, COUNT(*) FROM r GROUP BY k":                      "does not yield a stream",
		"CREATE TABLE o (k INT KEY) WITH (kafka_topic='o')":                            "PRIMARY KEY",
		"INSERT INTO r SELECT k, a FROM s":                                             "yields the values (A), but R has (A, C)",
		"CREATE STREAM o AS SELECT * FROM r LIMIT 1":                                   "cannot have a LIMIT",
		"CREATE STREAM o AS SELECT k, CASE a WHEN 1 THEN 2 END FROM r":                 "does not support CASE x WHEN",
		"CREATE STREAM o AS SELECT k, `abs`(a) FROM r":                                 "quoted name in lower case",
		"CREATE STREAM o (rowtime BIGINT) WITH (kafka_topic='o')":                      "ROWTIME is a system column",
		"CREATE STREAM o (a INT KEY, b INT KEY) WITH (kafka_topic='o')":                "holds one key column",
		"CREATE TABLE o WITH (retention_ms=1) AS SELECT a, COUNT(*) FROM r GROUP BY a": "cannot have RETENTION_MS",
		"CREATE STREAM o AS SELECT k, STRUCT(x := a, x := c) FROM r":                   "two fields of one name",
		"CREATE STREAM o AS SELECT * FROM nowhere":                                     "1:34: the source NOWHERE is not defined",
		"CREATE STREAM o (a mystery) WITH (kafka_topic='o')":                           "1:20: the type MYSTERY is not defined",
	} {
		if _, d := add(t, known, statement); !strings.Contains(fmt.Sprint(d.Problems, d.Missing), want) {
			t.Errorf("%s: got %v %v, want %s", statement, d.Problems, d.Missing, want)
		}
	}
}

func TestCyclesAndDoublingEnd(t *testing.T) {
	known, _ := add(t, nil, "CREATE STREAM a AS SELECT * FROM b; CREATE STREAM b AS SELECT * FROM a; CREATE TYPE t AS ARRAY<t>")
	if !known.Source("A").Partial || !known.Source("B").Partial || known.Type("T").Known() {
		t.Error("something in a cycle is taken as known")
	}
	doubling := "CREATE TYPE t0 AS INT; CREATE STREAM s0 (k INT KEY) WITH (kafka_topic='s');"
	for i := 1; i <= 60; i++ {
		doubling += fmt.Sprintf("CREATE TYPE t%d AS STRUCT<a t%d, b t%[2]d>;", i, i-1)
		doubling += fmt.Sprintf("CREATE STREAM s%d AS SELECT *, * FROM s%d;", i, i-1)
	}
	if known, _ = add(t, nil, doubling); known.Type("T60").Known() || len(known.Source("S60").Columns) > 20_000 {
		t.Error("doubling was followed to the end")
	}
}

func TestAServersDescriptionOutranksItsText(t *testing.T) {
	integer := cluster.Schema{Type: "INTEGER"}
	known := catalog.FromState(&cluster.State{
		Info: cluster.Info{Version: "8.0.0"}, Properties: cluster.Properties{TopicPrefix: "app."},
		Sources: []cluster.Source{
			{Name: "P", Kind: cluster.Stream, Topic: "p", Partitions: 6, Replicas: 1, // B30: resized since
				Fields:    []cluster.Field{{Name: "A", Schema: integer}, {Name: "B", Schema: integer}},
				Statement: "CREATE STREAM P (A INTEGER) WITH (KAFKA_TOPIC='p', PARTITIONS=2, FORMAT='JSON');\nALTER STREAM p ADD b INT;"},
			{Name: "C", Kind: cluster.Stream, Topic: "app.C", Fields: []cluster.Field{{Name: "A", Schema: integer}}, // B17: started before the ALTER
				Statement: "CREATE STREAM C WITH (KAFKA_TOPIC='app.C') AS SELECT * FROM P P EMIT CHANGES;"},
			{Name: "U", Kind: cluster.Table, Topic: "u", Fields: []cluster.Field{{Name: "K", Schema: integer, Key: true}}, Statement: "unreadable"},
		},
	})
	if got := schemaOf(known.Source("C")) + "; " + schemaOf(known.Source("U")); got != "A INTEGER; K INTEGER KEY" {
		t.Errorf("got %s", got)
	}
	_, d := add(t, known, "CREATE STREAM n AS SELECT * FROM p")
	if want := (catalog.Topic{Name: "app.N", Partitions: 6, Replicas: 1}); d.Requested != want || len(d.Source.Columns) != 2 {
		t.Errorf("got %+v with %s, want %+v", d.Requested, schemaOf(d.Source), want)
	}
}
