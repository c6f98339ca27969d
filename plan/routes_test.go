package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const (
	users    = "CREATE TABLE u (id STRING PRIMARY KEY, w INT) WITH (kafka_topic='u', value_format='JSON', partitions=1);\n"
	join     = "CREATE STREAM j AS SELECT a.id AS id, v, w FROM a JOIN u ON a.id = u.id"
	joined   = a + users + join + ";\n"
	filtered = a + users + join + " WHERE v > 1;\n"
	reader   = "CREATE STREAM r AS SELECT id, w FROM j;\n"
	earliest = "SET 'auto.offset.reset'='earliest'; "
)

func edit(text, old, updated string) string { return strings.Replace(text, old, updated, 1) }

func TestTheLightestRouteIsTaken(t *testing.T) {
	const intoJ = "INSERT INTO j SELECT id, v, v AS w FROM z;\n"
	play(t, []scenario{
		{name: "a join restarts, and its reader runs on", live: joined + reader, desired: filtered + reader, want: "terminate J, restart J !offsets_reset !state_lost"},
		{name: "on 6.1 too", version: v61, live: joined + reader, desired: filtered + reader, want: "terminate J, restart J !offsets_reset !state_lost"},
		{name: "a taint still drops", live: joined + reader, desired: filtered + reader, opts: taint("J"), want: "drop R, drop J, create J, create R !offsets_reset !state_lost"},
		{
			name: "a lost column drops", live: joined + reader, desired: edit(joined, "v, w", "w") + reader,
			want: "drop R, drop J, create J, create R !offsets_reset !old_records_unreadable !state_lost",
		},
		{
			name: "an INSERT INTO stands aside for a restart", live: joined + z + intoJ, desired: filtered + z + intoJ,
			want: "terminate >J, terminate J, restart J, create >J !offsets_reset !state_lost",
		},
		{name: "and for an edit in place", live: a + b + z + zToB, desired: a + bWhere + z + zToB, want: "terminate >B, replace B, create >B !offsets_reset"},
		{name: "unless the scripts lack it", live: joined + z + intoJ, desired: filtered + z, err: plan.ErrInTheWay, want: "could not be put back"},
		{name: "another source is remembered", live: a + z + b, desired: a + z + edit(b, "FROM a", "FROM z"), want: "terminate B, restart B !offsets_reset ?remembered:B"},
		{
			name: "two that change places are rebuilt", live: a + b + c, desired: a + edit(b, "FROM a", "FROM c") + edit(c, "FROM b", "FROM a"),
			want: "drop C, drop B, create C, create B !offsets_reset",
		},
		{name: "a paused query stays so in place", live: a + b + "PAUSE ALL;", desired: a + bWhere, want: "replace B, pause B ?paused:B"},
		{name: "and after a restart", live: joined + "PAUSE ALL;", desired: filtered, want: "terminate J, restart J | pause J !offsets_reset !state_lost"},
		{name: "a SET changes in place", live: a + b, desired: "SET 'max.poll.records'='20';" + a + b, want: "replace B", sends: "SET 'max.poll.records'='20';\nCREATE OR REPLACE"},
		{name: "but not that of a join", live: joined, desired: "SET 'max.poll.records'='20';" + joined, want: "?setting_changed:J"},
		{name: "a SET in another case", live: a + "SET 'ksql.query.pull.table.scan.enabled'='true'; " + b, desired: a + "SET 'ksql.query.pull.table.scan.enabled'='TRUE';" + b},
	})
}

func TestNoChangesIsTrue(t *testing.T) {
	const (
		pair    = "CREATE STREAM p AS SELECT a.id AS id, z.v AS v FROM a JOIN z WITHIN %s GRACE PERIOD 1 SECOND ON a.id = z.id;\n"
		alter   = "ALTER STREAM a ADD COLUMN ssn STRING;\n"
		unwrap  = "SET 'ksql.persistence.wrap.single.values'='false';"
		halved  = "CREATE STREAM h AS SELECT id, v / 2. AS half FROM a;\n"
		growing = "ALTER STREAM z ADD COLUMN w INT;\nALTER STREAM y ADD COLUMN w INT;\n"
		intoY   = "INSERT INTO y SELECT * FROM z;\n"
	)
	within := func(durations string) string { return a + z + edit(pair, "%s", durations) }
	y := strings.NewReplacer("STREAM z", "STREAM y", "'z'", "'y'").Replace(z)
	wider := func(sql string) string { return edit(sql, "v INT", "v INT, w INT") }
	play(t, []scenario{
		{name: "both durations are stored", live: a + z, desired: within("(5 SECONDS, 5 MINUTES)"), want: "create P", sends: "WITHIN (5 SECONDS, 300 SECONDS)"},
		{name: "a single one is too", live: a + z, desired: within("5 SECONDS"), want: "create P", sends: "WITHIN (5 SECONDS, 5000 MILLISECONDS)"},
		{
			name: "so an edit of the second shows", live: within("(5 SECONDS, 300 SECONDS)"), desired: within("(5 SECONDS, 5 HOURS)"),
			want: "terminate P, restart P !offsets_reset !state_lost",
		},
		{
			name: "the previous scripts show what others' text hides", live: within("(5 SECONDS, 5 MINUTES)"), desired: within("(5 SECONDS, 5 HOURS)"),
			opts: []plan.Option{plan.WithPrevious(parse(t, within("(5 SECONDS, 5 MINUTES)")))}, want: "terminate P, restart P !offsets_reset !state_lost",
		},
		{name: "a decimal keeps its type", live: a, desired: a + halved, want: "create H", sends: "V / CAST('2.' AS DECIMAL(1, 0))"},
		{name: "a lost point shows in the type", live: a + halved, desired: a + edit(halved, "2.", "2"), want: "drop H, create H !offsets_reset !old_records_unreadable"},
		{name: "wrapping is written out", desired: unwrap + a, want: "create A", sends: "WRAP_SINGLE_VALUE=FALSE"},
		{name: "and is a change of format", live: a, desired: unwrap + a, want: "drop A, create A !old_records_unreadable"},
		{name: "a star stands where it is written", live: a + b + alter, desired: a + b + alter},
		{name: "on a new server too", desired: a + b + alter, want: "create A | create B", sends: "SELECT ID, V FROM A"},
		{name: "after the ALTER it grows", live: a + b + alter, desired: a + alter + b, want: "replace B"},
		{name: "a running star has its old columns", live: z + y + intoY + growing, desired: wider(z) + wider(y) + intoY, want: "terminate >Y, create >Y !offsets_reset"},
		{name: "a sink grows under an INSERT INTO", live: z + y + intoY, desired: z + y + intoY + "ALTER STREAM y ADD COLUMN w INT;", want: "replace Y"},
		{
			name: "which a new server is given padded", desired: z + y + intoY + "ALTER STREAM y ADD COLUMN w INT;",
			want: "create Y | create Z | create >Y", sends: "SELECT *, CAST(NULL AS INTEGER) AS W FROM Z",
		},
		{name: "a connector's class is seen", live: out, desired: edit(out, "'X'", "'Y'"), want: "drop OUT | create OUT"},
		{name: "its settings by the previous scripts", live: out, desired: edit(out, "hunter2", "new"), opts: []plan.Option{plan.WithPrevious(parse(t, out))}, want: "drop OUT | create OUT"},
		{name: "which may be the same", live: out, desired: out, opts: []plan.Option{plan.WithPrevious(parse(t, out))}},
		{name: "an old server cannot check one", version: v61, live: out, desired: out, opts: taint("OUT"), want: "drop OUT | create OUT ?unchecked:OUT"},
	})
}

func TestRecordsAreNotDoubledUnannounced(t *testing.T) {
	const (
		renamed = "CREATE STREAM e WITH (kafka_topic='B') AS SELECT * FROM a;"
		named   = "INSERT INTO j WITH (query_id='q') SELECT z.id AS id, v, w FROM z JOIN u ON z.id = u.id"
	)
	play(t, []scenario{
		{name: "a rename with no prune", live: a + b, desired: a + renamed, want: "create E !offsets_reset !second_writer ?unmanaged:B"},
		{name: "a renamed connector", live: a + out, desired: a + edit(out, "out", "other"), opts: prune(), want: "create OTHER !second_writer ?unmanaged:OUT"},
		{name: "unless the old one is dropped first", live: a + out, desired: a + "DROP CONNECTOR out;" + edit(out, "out", "other"), want: "drop OUT | create OTHER !object_dropped !offsets_reset"},
		{name: "an INSERT INTO gets an ID", live: a + b + z, desired: a + b + z + zToB, want: "create >B", sends: "QUERY_ID='KSQLDIFF_INSERT_"},
		{name: "the ID of a join is not used twice", live: joined + z + named + ";", desired: joined + z + named + " WHERE v > 1;", err: plan.ErrInvalid, want: "another QUERY_ID"},
		{name: "a TERMINATE ends the old text", live: a + b + z + zToB, desired: a + b + z + zToB + "TERMINATE INSERTQUERY_7;" + zToB2, want: "terminate >B, create >B !object_dropped !offsets_reset"},
		{name: "a variable with no value", live: a, desired: a + "CREATE STREAM b AS SELECT * FROM a WHERE id = '${region}';", err: plan.ErrInvalid, want: "${region}"},
		{name: "a hidden line", live: a, desired: a + "CREATE STREAM b AS SELECT * FROM a\n--\nWHERE v > 1\n;", err: plan.ErrInvalid, want: "3:1"},
		{name: "a cleanup policy of one's own", desired: edit(a, "partitions=1", "partitions=1, cleanup_policy='compact'"), err: plan.ErrInvalid, want: "CLEANUP_POLICY"},
	})
}

func TestWhatTheScriptsAskForHappens(t *testing.T) {
	const (
		row      = "INSERT INTO u VALUES ('k', 1);\n"
		source   = "CREATE SOURCE CONNECTOR feed WITH ('connector.class'='FileSource', 'topic'='t');\n"
		awaited  = "ASSERT TOPIC 't' TIMEOUT 20 SECONDS;\nCREATE STREAM e (v INT) WITH (kafka_topic='t', value_format='JSON');\n"
		inferred = "CREATE STREAM i WITH (kafka_topic='i', value_format='AVRO', partitions=1);\n"
		usesCCY  = "CREATE STREAM k AS SELECT v, ccy FROM i;\n"
		history  = "CREATE STREAM migration_events (v INT) WITH (kafka_topic='m', value_format='JSON', partitions=1);\n"
	)
	registers := func(before, after string) func(*ksqltest.Server) error {
		return func(s *ksqltest.Server) error {
			if err := s.RegisterSchema("i", before); err != nil || after == "" {
				return err
			}
			if err := s.Exec(inferred); err != nil {
				return err
			}
			return s.RegisterSchema("i", after)
		}
	}
	owning := func(patterns ...string) []plan.Option { return append(prune(), plan.Owns(patterns...)) }
	play(t, []scenario{
		{name: "a later DROP", live: a + b + z, desired: a + b + "DROP STREAM b;", want: "drop B !object_dropped !topic_orphaned ?unmanaged:Z"},
		{name: "with nothing else", live: a + b, desired: "DROP STREAM b;", want: "drop B !object_dropped !topic_orphaned ?unmanaged:A"},
		{name: "undone by a CREATE", live: a + b, desired: a + "DROP STREAM b;" + b},
		{name: "of what is still used", live: a + b, desired: "DROP STREAM a;" + b, err: plan.ErrInvalid, want: "removed at 1:1"},
		{name: "of another team's", live: a + z, desired: a + "DROP STREAM z;", opts: owning("a*"), want: "?omitted:Z"},
		{name: "a prune keeps to what is owned", live: a + b + z + c, desired: a + b, opts: owning("A", "B", "C"), want: "drop C !object_dropped !topic_orphaned"},
		{name: "and leaves another team's INSERT INTO", live: a + b + z + zToB, desired: a + b, opts: owning("A", "B")},
		{name: "and the history of migrations", live: a + history, desired: a, opts: prune(), want: "?unmanaged:MIGRATION_EVENTS"},
		{name: "rows go with a new topic", desired: users + row, want: "create U, seed U", sends: "VALUES ('k', 1)"},
		{name: "with the columns that they were written for", desired: users + row + "ALTER TABLE u ADD COLUMN x INT;", want: "create U, seed U", sends: "(ID, W) VALUES"},
		{name: "and not again", live: users, desired: users + row, want: "?omitted:U"},
		{name: "nor to a topic that was left behind", live: users + "DROP TABLE u;", desired: users + row, want: "create U ?omitted:U"},
		{name: "a wrong row", desired: users + "INSERT INTO u VALUES ('k', 'x');", err: plan.ErrInvalid},
		{name: "an ASSERT waits", desired: source + awaited + a, want: "create FEED | create A | assert E | create E ?unchecked:E"},
		{name: "but not for what exists", live: edit(a, "'a'", "'t'") + awaited, desired: awaited, want: "?unmanaged:A"},
		{name: "an inferred source is altered", drift: registers("v INT", ""), desired: inferred + "ALTER STREAM i ADD COLUMN dock STRING;", want: "create I, replace I"},
		{name: "later too", drift: registers("v INT", "v INT"), desired: inferred + "ALTER STREAM i ADD COLUMN dock STRING;", want: "replace I", sends: "ALTER"},
		{name: "it infers again for a new column", drift: registers("v INT", "v INT, ccy STRING"), desired: inferred + usesCCY, want: "replace I | create K ?warning:K"},
		{
			name: "or when it is tainted", drift: registers("v INT", "v INT, ccy STRING"), desired: inferred + usesCCY, opts: taint("I"),
			want: "drop I, create I, create K ?warning:K",
		},
		{
			name: "a resized topic stops a change", live: a, desired: aGrown, err: plan.ErrNewTopic,
			drift: func(s *ksqltest.Server) error { s.SetTopic(catalog.Topic{Name: "a", Partitions: 3}); return nil },
		},
	})
}

func TestUncommittedPartitionsAreGuardedOrAnnounced(t *testing.T) {
	state := serverWith(t, syntax.Version{}, a+b).State()
	read := cluster.Offset{Topic: "a", End: 5, Committed: 5}
	for name, test := range map[string]struct {
		offsets      []cluster.Offset
		prefix, want string
		guarded      bool
	}{
		"all read":           {offsets: []cluster.Offset{read, read}, want: "replace B"},
		"one is empty":       {offsets: []cluster.Offset{read, {Topic: "a"}}, want: "replace B", guarded: true},
		"one has expired":    {offsets: []cluster.Offset{read, {Topic: "a", Start: 3, End: 3}}, want: "replace B", guarded: true},
		"one holds records":  {offsets: []cluster.Offset{read, {Topic: "a", End: 3}}, want: "replace B !offsets_reset"},
		"they would be read": {offsets: []cluster.Offset{read, {Topic: "a", End: 3}}, prefix: earliest, want: "replace B !offsets_reset"},
		"nothing is shown":   {want: "replace B ?unchecked:B"},
	} {
		state.Offsets = map[string][]cluster.Offset{state.Queries[0].ID: test.offsets}
		p, err := plan.New(script.FromState(state), parse(t, test.prefix+a+bWhere))
		if err != nil || outline(p) != test.want {
			t.Fatalf("%s: got %v, %v", name, p, err)
		}
		if text := p.Steps[0].Text(); strings.Contains(text, "'ksql.streams.auto.offset.reset'='earliest'") != test.guarded {
			t.Errorf("%s: sends %s", name, text)
		}
	}
}

func TestTheGuardLeavesNoTrace(t *testing.T) {
	state := serverWith(t, syntax.Version{}, a+b+"SET 'ksql.streams.auto.offset.reset'='earliest'; "+edit(bWhere, "CREATE", "CREATE OR REPLACE")).State()
	if p, err := plan.New(script.FromState(state), parse(t, a+bWhere)); err != nil || outline(p) != "" {
		t.Errorf("got %v, %v", p, err)
	}
	if text, _, err := plan.Dump(state); err != nil || strings.Contains(text, "earliest") {
		t.Errorf("got %v and\n%s", err, text)
	}
}

func TestASwapFitsTheQueryLimit(t *testing.T) {
	state := serverWith(t, syntax.Version{}, a+b).State()
	for limit, want := range map[string]string{"1": "drop B | create E", "2": "create E | drop B"} {
		state.Properties.Running = map[string]string{"ksql.query.persistent.active.limit": limit}
		p, err := plan.New(script.FromState(state), parse(t, a+edit(b, "STREAM b", "STREAM e")), plan.Prune())
		if err != nil || !strings.HasPrefix(outline(p), want) {
			t.Errorf("limit %s: got %v, %v", limit, p, err)
		}
	}
}

func TestHealthIsReported(t *testing.T) {
	state := serverWith(t, syntax.Version{}, a+b+c).State()
	state.Queries[0].Errors = []string{"Schema being registered is incompatible"}
	if p, err := plan.New(script.FromState(state), parse(t, a+b+c)); err != nil || outline(p) != "?failed:B" {
		t.Errorf("a query that retries: got %v, %v", p, err)
	}
	state.Queries[0].Status, state.Queries[1].Status = cluster.Unresponsive, cluster.Unresponsive
	if p, err := plan.New(script.FromState(state), parse(t, a+b+c)); err != nil || outline(p) != "?unreachable:" {
		t.Errorf("a node that is down: got %v, %v", p, err)
	}
}

func TestOlderScriptsTakeAContext(t *testing.T) {
	const onLog = "CREATE STREAM errors AS SELECT level, time FROM ksql_processing_log;"
	others, err := catalog.Parse(a)
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(parse(t, z), parse(t, z+b+onLog), plan.WithCatalog(others))
	if err != nil || outline(p) != "create B | create ERRORS" {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestDumpKeepsTextThatLooksLikeAVariable(t *testing.T) {
	state := serverWith(t, syntax.Version{}, a+"CREATE STREAM b AS SELECT id, '${v} $${v}' AS t FROM a;").State()
	text, _, err := plan.Dump(state)
	if err != nil {
		t.Fatal(err)
	}
	if p, err := plan.New(script.FromState(state), parse(t, text)); err != nil || len(p.Steps) > 0 {
		t.Errorf("got %v, %v for\n%s", p, err, text)
	}
}

func TestDumpRestoresInferredColumns(t *testing.T) {
	for _, version := range []syntax.Version{v61, {Major: 8}} {
		server := serverWith(t, version, "")
		if err := errors.Join(server.RegisterSchema("i", "v INT"),
			server.Exec("CREATE STREAM i WITH (kafka_topic='i', value_format='AVRO', partitions=1)"), server.Exec("CREATE STREAM b AS SELECT v FROM i")); err != nil {
			t.Fatal(err)
		}
		text, _, err := plan.Dump(server.State())
		if err != nil || !strings.Contains(text, "V INTEGER") {
			t.Fatalf("%s: got %v and\n%s", version, err, text)
		}
		if p, err := plan.New(script.FromState(server.State()), parse(t, text)); err != nil || len(p.Steps) > 0 {
			t.Errorf("%s: got %v, %v for\n%s", version, p, err, text)
		}
	}
}
