package diff_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const sources = `
CREATE STREAM s (k STRING KEY, a INT, b INT, note STRING, box STRUCT<w INT>) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM r (k STRING KEY, c INT) WITH (kafka_topic='r', value_format='JSON', partitions=2);
CREATE TABLE t (k STRING PRIMARY KEY, n INT) WITH (kafka_topic='t', value_format='JSON', partitions=2);
`

var withSources = diff.WithCatalog(must(catalog.Parse(sources)))

func stream(query string) string { return "CREATE STREAM o AS SELECT " + query + ";" }
func table(query string) string  { return "CREATE TABLE o AS SELECT " + query + ";" }
func declared(columns, properties string) string {
	return "CREATE STREAM o (" + columns + ") WITH (kafka_topic='o', " + properties + ");"
}

// outline writes an object as "verdict[?] changes... !hazards...".
func outline(o diff.Object) string {
	text := string(o.Verdict)
	if o.Undecided {
		text += "?"
	}
	for _, change := range o.Changes {
		text += " " + change.Path + ":" + string(change.Action)
	}
	for _, hazard := range o.Hazards {
		text += " !" + string(hazard.Code)
	}
	return text
}

func TestChangesVerdictsAndHazards(t *testing.T) {
	const json, avro = "value_format='JSON', partitions=1", "value_format='AVRO', partitions=1"
	const join = " FROM s JOIN r WITHIN 1 HOUR ON s.k = r.k"
	for _, test := range []struct{ name, old, updated, want string }{
		{"filter", stream("k, a FROM s"), stream("k, a FROM s WHERE a > 1"), "in_place filter:added"},
		{"star written out", stream("* FROM r"), stream("c, k FROM r"), "same"},
		{"appended", stream("k, a FROM s"), stream("k, a, b FROM s"), "in_place column.B:added"},
		{"inserted", stream("k, a FROM s"), stream("k, b, a FROM s"), "recreate column.B:added !offsets_reset !old_records_unreadable"},
		{"moved", declared("a INT, b INT, c INT, d INT", json), declared("d INT, a INT, b INT, c INT", json), "recreate column.D:moved !old_records_unreadable"},
		{"renamed", declared("a INT, b INT", json), declared("a INT, c INT", json), "recreate column.C:renamed !old_records_unreadable"},
		{"renamed after an insertion", declared("a INT, b INT, c INT", json), declared("x STRING, a INT, bb INT, c INT", json),
			"recreate column.BB:renamed column.X:added !old_records_unreadable"},
		{"renamed field", declared("a STRUCT<f INT>", json), declared("a STRUCT<g INT>", json), "recreate column.A.G:renamed !old_records_unreadable"},
		{"SET of a default", declared("k INT KEY, a INT", json), "SET 'ksql.persistence.default.format.key'='json';" + declared("k INT KEY, a INT", json),
			"recreate property.KEY_FORMAT:changed !old_records_unreadable"},
		{"SET of the prefix", stream("* FROM r"), "SET 'ksql.output.topic.name.prefix'='x_';" + stream("* FROM r"),
			"recreate property.KAFKA_TOPIC:changed !offsets_reset !topic_orphaned"},
		{"another cleanup policy", declared("a INT", json+", cleanup_policy='delete'"), declared("a INT", json+", cleanup_policy='compact'"),
			"recreate? property.CLEANUP_POLICY:added !old_records_unreadable"},
		{"refused operator", stream("k FROM s"), stream("k, note || 'x' y FROM s"), "recreate? column.Y:added !offsets_reset"},
		{"nested field", declared("a ARRAY<STRUCT<x INT, y STRUCT<z INT>>>", avro), declared("a ARRAY<STRUCT<x INT, y STRUCT<z BIGINT>, w INT>>", avro),
			"recreate column.A.W:added column.A.Y.Z:changed !old_records_unreadable"},
		{"fields of sibling structs", declared("a STRUCT<x STRUCT<p INT, q INT>, y STRUCT<r INT>>", json),
			declared("a STRUCT<x STRUCT<p STRING, q STRING>, y STRUCT<r STRING>>", json),
			"recreate column.A.X.P:changed column.A.X.Q:changed column.A.Y.R:changed !old_records_unreadable"},
		{"appended under AVRO", declared("a INT", avro), declared("a INT, b INT", avro), "in_place column.B:added"},
		{"appended under DELIMITED", declared("a INT", "value_format='DELIMITED'"), declared("a INT, b INT", "value_format='DELIMITED'"),
			"in_place column.B:added !old_records_unreadable"},
		{"format", declared("a INT", json), declared("a INT", avro), "recreate property.VALUE_FORMAT:changed !old_records_unreadable"},
		{"topic", stream("* FROM r"), "CREATE STREAM o WITH (kafka_topic='p') AS SELECT * FROM r", "recreate property.KAFKA_TOPIC:changed !offsets_reset !topic_orphaned"},
		{"partitions", declared("a INT", json), declared("a INT", "value_format='JSON', partitions=4"), "new_topic property.PARTITIONS:changed"},
		{"the cluster's replicas", stream("* FROM r"), "CREATE STREAM o WITH (replicas=-1) AS SELECT * FROM r", "in_place property.REPLICAS:added"},
		{"unknown property", declared("a INT", json+", x=1"), declared("a INT", json+", x='1'"), "recreate property.X:changed !old_records_unreadable"},
		{"stream to table", declared("k INT KEY, a INT", json), "CREATE TABLE o (k INT PRIMARY KEY, a INT) WITH (kafka_topic='o', " + json + ")",
			"recreate kind:changed column.K:changed !old_records_unreadable"},
		{"SOURCE", "CREATE SOURCE TABLE o (k INT PRIMARY KEY, a INT) WITH (kafka_topic='o', " + json + ")",
			"CREATE SOURCE TABLE o (k INT PRIMARY KEY, a INT, b INT) WITH (kafka_topic='o', " + json + ")", "recreate column.B:added !state_lost !offsets_reset"},
		{"other source", stream("k FROM s"), stream("k FROM r"), "recreate from:changed !offsets_reset"},
		{"same join", stream("s.k, a" + join), stream("s.k, s.a" + join), "same"},
		{"changed join", stream("s.k, a" + join), stream("s.k, a FROM s LEFT JOIN r WITHIN 1 HOUR ON s.k = r.k"), "recreate join.R:changed !state_lost !offsets_reset"},
		{"computed aggregate", table("k, SUM(a+1) x FROM s GROUP BY k"), table("k, SUM(a+2) x FROM s GROUP BY k"), "in_place column.X:changed !stale_state"},
		{"filter over totals", table("k, SUM(a) x FROM s GROUP BY k"), table("k, SUM(a) x FROM s WHERE a > 0 GROUP BY k"), "in_place filter:added !stale_state"},
		{"outside the aggregate", table("k, SUM(a) x FROM s GROUP BY k"), table("k, SUM(a) * 2 x FROM s GROUP BY k"), "in_place column.X:changed"},
		{"other aggregate", table("k, SUM(a) x FROM s GROUP BY k"), table("k, MAX(a) x FROM s GROUP BY k"), "recreate column.X:changed !state_lost !offsets_reset"},
		{"window", table("k, COUNT(*) n FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k"), table("k, COUNT(*) n FROM s WINDOW TUMBLING (SIZE 2 HOURS) GROUP BY k"),
			"recreate window:changed !state_lost !offsets_reset !old_records_unreadable"},
		{"unknown function", stream("k, udf(a) x FROM s"), stream("k, udf(note) x FROM s"), "recreate? column.X:changed !offsets_reset"},
		{"unknown column", stream("k, a FROM s"), stream("k, a FROM s WHERE nope > 1"), "recreate? filter:added !offsets_reset"},
		{"query removed", stream("* FROM r"), "CREATE STREAM o (k STRING KEY, c INT) WITH (kafka_topic='O', value_format='JSON', partitions=2)", "recreate select:removed !offsets_reset"},
		{"named INSERT", "INSERT INTO r WITH (query_id='q') SELECT k, a c FROM s", "INSERT INTO r WITH (query_id='Q') SELECT k, b c FROM s", "recreate column.C:changed !offsets_reset"},
		{"respelled INSERT", "INSERT INTO r SELECT * FROM r", "INSERT INTO r SELECT k, c FROM r", "same"},
		{"type", "CREATE TYPE m AS STRUCT<a INT>", "CREATE TYPE m AS STRUCT<a INT, b INT>", "recreate type.B:added"},
		{"connector", "CREATE SINK CONNECTOR c WITH ('tasks.max'=1)", "CREATE SINK CONNECTOR c WITH ('tasks.max'='2')", "recreate property.tasks.max:changed"},
	} {
		t.Run(test.name, func(t *testing.T) {
			object := only(must(diff.Compare(test.old, test.updated, withSources)))
			if got := outline(object); got != test.want {
				t.Errorf("got  %s (%s)\nwant %s", got, object.Reason, test.want)
			}
			if equal := must(diff.Equal(test.old, test.updated, withSources)); equal != (test.want == "same") {
				t.Errorf("Equal is %v", equal)
			}
		})
	}
}

func TestScriptsCompareAsSetsAndChangesCarryDownstream(t *testing.T) {
	const parent = "CREATE STREAM p (k STRING KEY, a %s) WITH (kafka_topic='%s', value_format='JSON', partitions=1);"
	const children = "CREATE STREAM star AS SELECT * FROM p; CREATE STREAM picky AS SELECT k, a + 1 x FROM p;"
	script := func(columns, topic string) string { return fmt.Sprintf(parent, columns, topic) + children }
	for _, test := range []struct {
		name, old, updated string
		want               map[string]diff.Verdict
	}{
		{"shuffled", script("INT", "p"), children + fmt.Sprintf(parent, "INT", "p"), map[string]diff.Verdict{}},
		{"parent grows", script("INT", "p"), script("INT, b INT", "p"), map[string]diff.Verdict{"P": diff.InPlace, "STAR": diff.InPlace}},
		{"parent retyped", script("INT", "p"), script("BIGINT", "p"), map[string]diff.Verdict{"P": diff.Recreate, "STAR": diff.Recreate, "PICKY": diff.Recreate}},
		{"parent moves", script("INT", "p"), script("INT", "q"), map[string]diff.Verdict{"P": diff.Recreate, "STAR": diff.Recreate, "PICKY": diff.Recreate}},
		{"type redefined", "CREATE TYPE m AS INT;" + script("m", "p"), "CREATE TYPE m AS DOUBLE;" + script("m", "p"),
			map[string]diff.Verdict{"M": diff.Recreate, "P": diff.Recreate, "STAR": diff.Recreate, "PICKY": diff.Recreate}},
		{"one goes, one comes", script("INT", "p"), strings.Replace(script("INT", "p"), "picky", "fussy", 1), map[string]diff.Verdict{"PICKY": diff.Drop, "FUSSY": diff.Create}},
		{"second writer", script("INT", "p") + "INSERT INTO star WITH (query_id='i') SELECT * FROM p;",
			strings.Replace(script("INT", "p"), "* FROM p", "* FROM p WHERE a > 0", 1) + "INSERT INTO star WITH (query_id='i') SELECT * FROM p;",
			map[string]diff.Verdict{"STAR": diff.Recreate}},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := map[string]diff.Verdict{}
			for _, object := range must(diff.Compare(test.old, test.updated)).Objects {
				if object.Verdict != diff.Same {
					got[object.Name] = object.Verdict
				}
			}
			if difference := cmp.Diff(test.want, got); difference != "" {
				t.Error(difference)
			}
		})
	}
}

func TestVersionsMoveTheGates(t *testing.T) {
	old, updated := stream("k, a FROM s"), stream("k, a FROM s WHERE a > 1")
	if got := only(must(diff.Compare(old, updated, withSources, diff.WithVersion(syntax.Version{Major: 6})))); got.Verdict != diff.Recreate {
		t.Errorf("6.0 has no OR REPLACE, but got %s", got.Verdict)
	}
	if _, err := diff.Equal(declared("a INT", "retention_ms=1"), old, diff.WithVersion(syntax.Version{Major: 7, Minor: 1})); err == nil {
		t.Error(": 7.1 has no RETENTION_MS, but got no error")
	}
}

func TestMatches(t *testing.T) {
	const echo = "CREATE STREAM O WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='%s', PARTITIONS=2, REPLICAS=1, RETENTION_MS=604800000) AS SELECT %s EMIT CHANGES;"
	const inferred = "CREATE STREAM O (K STRING KEY, A INTEGER) WITH (KAFKA_TOPIC='o', KEY_FORMAT='KAFKA', VALUE_FORMAT='%s');"
	plain := "S.K K FROM S S"
	for _, test := range []struct {
		name, desired, stored string
		opts                  []diff.Option
		want                  string // exact, inexact or differs
	}{
		{"injected properties", stream("k FROM s"), fmt.Sprintf(echo, "O", plain), nil, "exact"},
		{"Cloud prefix", stream("k FROM s"), fmt.Sprintf(echo, "pksqlc-x7k2mO", plain), nil, "exact"},
		{"given prefix", stream("k FROM s"), fmt.Sprintf(echo, "app.O", plain), []diff.Option{diff.WithTopicPrefix("app.")}, "exact"},
		{"no other prefix", stream("k FROM s"), fmt.Sprintf(echo, "app.O", plain), nil, "differs"},
		{"prefix missing", stream("k FROM s"), fmt.Sprintf(echo, "O", plain), []diff.Option{diff.WithTopicPrefix("app.")}, "differs"},
		{"other partitions", "CREATE STREAM o WITH (partitions=3) AS SELECT k FROM s", fmt.Sprintf(echo, "O", plain), nil, "differs"},
		{"generated name", stream("k, UCASE(note), box->w FROM s"), fmt.Sprintf(echo, "O", "S.K K, UCASE(S.NOTE) KSQL_COL_0, S.BOX->W W FROM S S"), nil, "inexact"},
		{"generated name, confirmed", stream("k, UCASE(note) FROM s"), fmt.Sprintf(echo, "O", "S.K K, UCASE(S.NOTE) KSQL_COL_0 FROM S S"), []diff.Option{withSources}, "exact"},
		{"generated name, refuted", stream("k, UCASE(note) FROM s"), fmt.Sprintf(echo, "O", "S.K K, UCASE(S.NOTE) KSQL_COL_1 FROM S S"), []diff.Option{withSources}, "differs"},
		{"alias removed", stream("k, UCASE(note) FROM s"), fmt.Sprintf(echo, "O", "S.K K, UCASE(S.NOTE) U FROM S S"), nil, "differs"},
		{"name of a source's column", stream("w, box->w FROM s"), fmt.Sprintf(echo, "O", "S.W W, S.BOX->W W FROM S S"), nil, "differs"},
		{"cast", stream("cast(a as int) x FROM s"), fmt.Sprintf(echo, "O", "CAST(S.A AS INTEGER) X FROM S S"), nil, "exact"},
		{"lost point", stream("1. x FROM s"), fmt.Sprintf(echo, "O", "1 X FROM S S"), nil, "inexact"},
		{"a decimal's echo is no double's", stream("0e0 x FROM s"), fmt.Sprintf(echo, "O", "0E-8 X FROM S S"), nil, "differs"},
		{"negated zero is not zero", stream("0 x FROM s"), fmt.Sprintf(echo, "O", "-0 X FROM S S"), nil, "differs"},
		{"no such type in the catalog", declared("k STRING KEY, a long", "value_format='json'"), fmt.Sprintf(inferred, "JSON"), []diff.Option{withSources}, "differs"},
		{"lost quotes", stream("FILTER(a, `x` => `x`) y FROM s"), "CREATE STREAM O AS SELECT FILTER(S.A, (x) => x) Y\nFROM S S\nEMIT CHANGES;", nil, "inexact"},
		{"a column keeps its quotes", stream("FILTER(a, x => `b`) y FROM s"), "CREATE STREAM O AS SELECT FILTER(S.A, (X) => b) Y\nFROM S S\nEMIT CHANGES;", nil, "differs"},
		{"no server printed this", stream("FILTER(a, `x` => `x`) y FROM s"), stream("FILTER(a, x => x) y FROM s"), nil, "differs"},
		{"lost unit", stream("* FROM s JOIN r WITHIN (5 SECONDS, 5 DAYS) ON s.k = r.k"), fmt.Sprintf(echo, "O", "* FROM S S INNER JOIN R R WITHIN 5 SECONDS ON ((S.K = R.K))"), nil, "inexact"},
		{"INSERT loses nothing", "INSERT INTO r SELECT 1. x FROM s", "INSERT INTO r SELECT 1 x FROM s;", nil, "differs"},
		{"inferred columns", declared("k STRING KEY", "value_format='avro'"), fmt.Sprintf(inferred, "AVRO"), nil, "inexact"},
		{"JSON infers nothing", declared("k STRING KEY", "value_format='json'"), fmt.Sprintf(inferred, "JSON"), nil, "differs"},
		{"format removed", "CREATE STREAM o (k STRING KEY, a INT) WITH (kafka_topic='o')", fmt.Sprintf(inferred, "JSON"), nil, "differs"},
		{"server's default format", "CREATE STREAM o (k STRING KEY, a INT) WITH (kafka_topic='o')", fmt.Sprintf(inferred, "JSON"),
			[]diff.Option{diff.WithCatalog(catalog.New(catalog.Settings{ValueFormat: "json"}))}, "exact"},
		{"custom type", declared("k STRING KEY, a m", "value_format='json'"), fmt.Sprintf(inferred, "JSON"), nil, "inexact"},
		{"one type, two expansions", declared("k m KEY, a m", "value_format='json'"), fmt.Sprintf(inferred, "JSON"), nil, "differs"},
		{"ALTER folded", declared("k STRING KEY, a INT, b INT", "value_format='json'"), fmt.Sprintf(inferred, "JSON") + "\nalter stream o add column b int;", nil, "exact"},
		{"masked", "CREATE SINK CONNECTOR c WITH ('password'='[string]')", "CREATE SINK CONNECTOR c WITH ('password'='[string]');", nil, "differs"},
		{"variable", "CREATE STREAM ${n} AS SELECT k FROM s", fmt.Sprintf(echo, "O", plain), []diff.Option{diff.WithVariables(map[string]string{"n": "o"})}, "exact"},
	} {
		t.Run(test.name, func(t *testing.T) {
			report := must(diff.Compare(test.stored, test.desired, append(test.opts, diff.Observed())...))
			got := "differs"
			if report.Same() {
				got = map[bool]string{true: "exact", false: "inexact"}[len(only(report).Inexact) == 0]
			}
			if matches := must(diff.Matches(test.desired, test.stored, test.opts...)); got != test.want || matches != report.Same() {
				t.Errorf("got %s, and Matches is %v; want %s", got, matches, test.want)
			}
		})
	}
}

func TestWithoutACatalogDoubtIsMarked(t *testing.T) {
	const join = " FROM s JOIN r WITHIN 1 HOUR ON s.k = r.k"
	for _, test := range []struct {
		old, updated string
		verdict      diff.Verdict
		undecided    bool
	}{
		{stream("k, 'ok' x FROM s"), stream("k, 'OK' x FROM s"), diff.InPlace, false},
		{stream("k, a x FROM s"), stream("k, b x FROM s"), diff.Recreate, true},
		{stream("* FROM s"), stream("k, a FROM s"), diff.Recreate, true},
		{stream("s.k, a" + join), stream("s.k, s.a" + join), diff.Recreate, true},
		{stream("s.k, a" + join), stream("s.k, a" + join + " WHERE a > 1"), diff.Recreate, false},
	} {
		if got := only(must(diff.Compare(test.old, test.updated))); got.Verdict != test.verdict || got.Undecided != test.undecided {
			t.Errorf("%s to %s: got %s (%s)", test.old, test.updated, outline(got), got.Reason)
		}
	}
}

func TestWhatDefinesNothingComparesByText(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"select a from s", "SELECT s.a FROM s;", true},
		{"SELECT a FROM s", "SELECT b FROM s", false},
		{"DROP STREAM a", "DROP STREAM b", false},
		{"SET 'a'='1'", "SET 'a'='2'", false},
		{"", stream("k FROM s"), false},
		{"CREATE OR REPLACE STREAM o AS SELECT k FROM s; SHOW STREAMS", stream("k FROM s"), true},
	} {
		if got := must(diff.Equal(test.a, test.b)); got != test.want {
			t.Errorf("Equal(%q, %q) is %v", test.a, test.b, got)
		}
	}
}

func TestPitfallsOfSpelling(t *testing.T) {
	const with = "value_format='JSON'"
	for name, pair := range map[string][2]string{
		"names that need quotes": {declared("`from` INT, `x` INT", with), declared(`"from" INT, "x" INT`, with)},
		"a window":               {table("k, COUNT(*) FROM s WINDOW w SESSION (1 DAY) GROUP BY k"), table("k, COUNT(*)\nFROM s WINDOW SESSION (1 DAYS) GROUP BY k")},
		"a heredoc":              {declared("a INT", with), declared("a INTEGER", with) + "\n"},
	} {
		if printed := must(normalize.String(pair[0])); !must(diff.Equal(printed, pair[1])) {
			t.Errorf("%s: %s differs from %s", name, printed, pair[1])
		}
	}
	if same, err := diff.Matches(declared("`from` INT", with), declared("from INT", with)); same || err == nil {
		t.Errorf(": an echo that does not parse gave %v, %v", same, err)
	}
}

func TestACycleDoesNotSeeTheOldDefinition(t *testing.T) {
	const user = "CREATE STREAM s (a t) WITH (kafka_topic='s');"
	sound, cyclic := "CREATE TYPE t AS INT;"+user, "CREATE TYPE t AS t;"+user
	if must(diff.Equal(sound, cyclic)) || must(diff.Equal(cyclic, sound)) || must(diff.Matches(cyclic, sound)) {
		t.Error("a type that is defined as itself compares as the other side's")
	}
}

func TestAnUnknownPrefixIsADoubt(t *testing.T) {
	const stored = "CREATE STREAM O WITH (KAFKA_TOPIC='app.O') AS SELECT * FROM S S EMIT CHANGES;"
	const named = "CREATE STREAM o WITH (kafka_topic='app.O') AS SELECT * FROM s"
	complete := diff.WithCatalog(catalog.FromState(&cluster.State{}))
	for name, test := range map[string]struct {
		got       diff.Object
		undecided bool
	}{
		"nothing known":       {must(diff.Edited("", stored, stream("* FROM s"))), true},
		"the server has none": {must(diff.Edited("", stored, stream("* FROM s"), complete)), false},
		"the user removed it": {must(diff.Edited(named, stored, stream("* FROM s"))), false},
	} {
		if test.got.Verdict != diff.Recreate || test.got.Undecided != test.undecided {
			t.Errorf("%s: got %s", name, outline(test.got))
		}
	}
}

func TestAnErrorIsNeverEqual(t *testing.T) {
	const broken = "CREATE STREAM o AS\nSELECT FROM s"
	for name, compare := range map[string]func(string, string, ...diff.Option) (bool, error){"Equal": diff.Equal, "Matches": diff.Matches} {
		same, err := compare(broken, broken)
		var place *syntax.Error
		if same || !errors.As(err, &place) || place.Line != 2 || place.Column != 8 {
			t.Errorf("%s gave %v, %v", name, same, err)
		}
	}
}

func TestSecretsAreRedactedAndSettingsReported(t *testing.T) {
	script := func(secret, topics, reset string) string {
		return fmt.Sprintf(`CREATE SINK CONNECTOR c WITH ('url'='db://u:%s@host', 'topics'='%s');
			SET 'auto.offset.reset'='%s'; SET 'ksql.streams.sasl.jaas.config'='%[1]s';`, secret, topics, reset) + stream("k FROM s")
	}
	report := must(diff.Compare(script("hunter2", "before", "latest"), script("swordfish", "after", "earliest")))
	shown := string(must(json.Marshal(report))) + fmt.Sprintf("%+v", report)
	for text, want := range map[string]bool{"hunter2": false, "swordfish": false, "property.url": true, "'after'": true, "'earliest'": true} {
		if strings.Contains(shown, text) != want {
			t.Errorf("%q shown: %v, in %s", text, !want, shown)
		}
	}
	if query := report.Objects[1]; query.Verdict != diff.Same || len(query.Settings) != 2 {
		t.Errorf("a changed SET gave %s with %v", query.Verdict, query.Settings)
	}
}

func TestJSONIsStable(t *testing.T) {
	report := must(diff.Compare(declared("a INT", "value_format='JSON'"), "\n"+declared("a INT, `b` INT", "value_format='JSON'")))
	const want = `{"objects":[{"id":"stream:O","name":"O","verdict":"in_place","reason":"CREATE OR REPLACE keeps its offsets and state",` +
		`"restart":false,"at":{"file":"new","line":2,"column":1},"changes":[{"action":"added","path":"column.` + "`b`" + `","new":"` + "`b`" + ` INTEGER",` +
		`"oldAt":{"file":"old","line":1,"column":1},"newAt":{"file":"new","line":2,"column":25}}],"hazards":[]}]}`
	if got := string(must(json.Marshal(report))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDroppingOneOfTwoSourcesOnATopicOrphansNothing(t *testing.T) {
	first, second := declared("a INT", "value_format='JSON'"), "CREATE STREAM p (a INT) WITH (kafka_topic='o', value_format='JSON');"
	for updated, want := range map[string]string{first: "drop !object_dropped", "": "drop !object_dropped !topic_orphaned"} {
		objects := must(diff.Compare(first+second, updated)).Objects
		if got := outline(objects[slices.IndexFunc(objects, func(o diff.Object) bool { return o.Name == "P" })]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAStoredStarIsWhatTheServerDescribes(t *testing.T) {
	const stored = "CREATE STREAM B WITH (KAFKA_TOPIC='B') AS SELECT * FROM A A EMIT CHANGES;"
	v, n := cluster.Field{Name: "V", Schema: cluster.Schema{Type: "INTEGER"}}, cluster.Field{Name: "N", Schema: cluster.Schema{Type: "INTEGER"}}
	server := diff.WithCatalog(catalog.FromState(&cluster.State{Sources: []cluster.Source{
		{Name: "A", Kind: cluster.Stream, Topic: "a", Fields: []cluster.Field{v, n}, Statement: "CREATE STREAM A (V INT, N INT) WITH (KAFKA_TOPIC='a', FORMAT='JSON');"},
		{Name: "B", Kind: cluster.Stream, Topic: "B", Fields: []cluster.Field{v}, Statement: stored},
	}}))
	for items, want := range map[string]diff.Verdict{"*": diff.InPlace, "v, n": diff.InPlace, "v": diff.Same} {
		if got := must(diff.Edited("", stored, "CREATE STREAM b AS SELECT "+items+" FROM a", server)); got.Verdict != want {
			t.Errorf("SELECT %s: got %s, want %s", items, outline(got), want)
		}
	}
}

func TestAnAvroKeyIsNamedAfterItsSource(t *testing.T) {
	const twin = "CREATE STREAM %s (k INT KEY, a INT) WITH (kafka_topic='t', format='%s', partitions=1);"
	for format, want := range map[string]diff.Verdict{"JSON": diff.InPlace, "AVRO": diff.Recreate} {
		twins := diff.WithCatalog(must(catalog.Parse(fmt.Sprintf(twin, "one", format) + fmt.Sprintf(twin, "two", format))))
		if got := only(must(diff.Compare(stream("* FROM one"), stream("* FROM two"), twins))); got.Verdict != want {
			t.Errorf("%s: got %s, want %s", format, got.Verdict, want)
		}
	}
}
