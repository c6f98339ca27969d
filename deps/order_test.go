package deps_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *script.Script { return must(script.Parse(text)) }
func key(text string) identity.Key     { return must(identity.ParseKey(text)) }

// describe writes the steps with a bar between waves.
func describe(order deps.Order) string {
	var waves []string
	for _, wave := range order.Waves() {
		var steps []string
		for _, step := range wave {
			steps = append(steps, cmp.Or(step.SQL(), strings.TrimPrefix(step.String(), "create ")))
		}
		waves = append(waves, strings.Join(steps, " "))
	}
	return strings.Join(waves, " | ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func declared(name string) string {
	return fmt.Sprintf("CREATE STREAM %s (k INT) WITH (kafka_topic='%[1]s');", name)
}

func derived(name, parent string) string {
	return fmt.Sprintf("CREATE STREAM %s AS SELECT * FROM %s;", name, parent)
}

// server describes what the statements would leave on a server, as streams.
func server(version string, statements ...string) *cluster.State {
	state := &cluster.State{Info: cluster.Info{Version: version}}
	for i, text := range statements {
		d := parse(text).Definitions[0]
		q := cluster.Query{ID: fmt.Sprintf("CSAS_%s_%d", strings.ToUpper(d.Key.Name), i), Text: text,
			Sinks: []string{sinkOf(d)}}
		if d.Key.Kind == identity.Insert {
			q.ID = fmt.Sprint("INSERTQUERY_", i)
		} else {
			state.Sources = append(state.Sources, cluster.Source{Name: d.Key.Name, Kind: cluster.Stream, Topic: d.Key.Name,
				Statement: text})
		}
		for at := range state.Sources {
			source := &state.Sources[at]
			if source.Name == sinkOf(d) {
				source.WriteQueries = append(source.WriteQueries, q)
			}
			if slices.Contains(readsOf(d), source.Name) {
				source.ReadQueries = append(source.ReadQueries, q)
			}
		}
	}
	return state
}

func TestDropOnServer(t *testing.T) {
	a, b, c := declared("a"), derived("b", "a"), derived("c", "b")
	const insert = "INSERT INTO b SELECT * FROM x;"
	terminateB := func(s *cluster.State) { s.Sources[0].ReadQueries, s.Sources[1].WriteQueries = nil, nil }
	for _, test := range []struct {
		name       string
		state      *cluster.State
		change     func(*cluster.State)
		drop, want string
	}{
		{"to 6.1 the own query goes first", server("6.1.0", a, b), nil, "b", "TERMINATE CSAS_B_1; | DROP STREAM B;"},
		{"from 6.2 the DROP stops it", server("0.15.0", a, b), nil, "b", "DROP STREAM B;"},
		{"an odd version is no version", server("dev", a, b), nil, "b", "TERMINATE CSAS_B_1; | DROP STREAM B;"},
		{"every writer goes where one is an INSERT", server("8.0.0", a, b, declared("x"), insert), nil, "b",
			"TERMINATE INSERTQUERY_3; TERMINATE CSAS_B_1; | DROP STREAM B;"},
		{"the far end of an INSERT stays", server("8.0.0", a, b, declared("x"), insert, insert), nil, "x",
			"TERMINATE INSERTQUERY_3; TERMINATE INSERTQUERY_4; | DROP STREAM X;"},
		{"a chain goes from its end", server("8.0.0", a, b, c), nil, "a", "DROP STREAM C; | DROP STREAM B; | DROP STREAM A;"},
		{"a reader whose query is gone", server("", a, b), terminateB, "a", "DROP STREAM B; | DROP STREAM A;"},
		{"an ID that needs quotes", server("6.1.0", a, derived("`a-b`", "a")), nil, "`a-b`",
			"TERMINATE `CSAS_A-B_1`; | DROP STREAM `a-b`;"},
		{"an ID in two cases", server("5.5.0", a, declared("x"), "INSERT INTO a SELECT * FROM x;"),
			func(s *cluster.State) { s.Sources[0].WriteQueries[0].ID = "InsertQuery_2" }, "x",
			"TERMINATE InsertQuery_2; | DROP STREAM X;"},
		{"a stale constraint", server("8.0.0", a, b, declared("x")),
			func(s *cluster.State) { s.Sources[2].Constraints = []string{"B"} }, "x", "DROP STREAM B; | DROP STREAM X;"},
		{"blank constraints and no query", server("8.0.0", a, b),
			func(s *cluster.State) { terminateB(s); s.Sources[0].Incomplete = true }, "a", "DROP STREAM B; | DROP STREAM A;"},
		{"unreadable text still blocks", server("6.1.0", a, b, declared("x"), insert), func(s *cluster.State) {
			s.Sources[1].Statement, s.Sources[1].WriteQueries[1].Text = "CREATE ???", "INSERT ???"
		}, "a", "TERMINATE INSERTQUERY_3; TERMINATE CSAS_B_1; | DROP STREAM B; | DROP STREAM A;"},
		{"a query that only SHOW QUERIES has, and a push query", server("8.0.0", a, declared("x")), func(s *cluster.State) {
			s.Queries = []cluster.Query{{ID: "LATE", Sources: []string{"A"}, Sinks: []string{"X"}},
				{ID: "transient_1", Sources: []string{"A"}}}
		}, "a", "TERMINATE LATE; | DROP STREAM A;"},
		{"a connector", server("8.0.0"), func(s *cluster.State) { s.Connectors = []cluster.Connector{{Name: "a`; b"}} },
			"connector:`a``; b`", "DROP CONNECTOR `a``; b`;"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.change != nil {
				test.change(test.state)
			}
			expect(t, describe(must(deps.New(script.FromState(test.state)).DropCascade(key(test.drop)))), test.want)
		})
	}
}

func TestIncompleteSourceGoesLast(t *testing.T) {
	state := server("8.0.0", declared("root"), derived("a", "root"), declared("x"), derived("y", "x"), derived("z", "y"))
	state.Sources[1].Incomplete = true // it may be hiding that y or z once read it
	order := must(deps.New(script.FromState(state)).DropCascade(key("root"), key("y")))
	expect(t, describe(order), "DROP STREAM Z; | DROP STREAM Y; | DROP STREAM A; | DROP STREAM ROOT;")
	expect(t, fmt.Sprint(order.Uncertain), "[stream:A]")
}

func TestDropFromScripts(t *testing.T) {
	s := parse("CREATE TYPE t AS INT; CREATE SOURCE TABLE a (k t PRIMARY KEY) WITH (kafka_topic='a');" +
		derived("b", "a") +
		"INSERT INTO x WITH (query_id='mine') SELECT * FROM a;")
	expect(t, describe(must(deps.New(s).DropCascade(key("a")))),
		"TERMINATE MINE; terminate the query of stream:B | DROP STREAM B; | DROP TABLE A;")
	g := deps.New(s, deps.WithVersion(syntax.Version{Major: 7, Minor: 1}))
	expect(t, describe(must(g.DropCascade(key("a"), key("type:t")))),
		"TERMINATE MINE; DROP STREAM B; | DROP TABLE A; | DROP TYPE T;")
	expect(t, describe(must(g.Drop(key("type:t")))), "DROP TYPE T;")
	expect(t, fmt.Sprint(g.Dependants(key("type:t")), g.Inserts(key("x")), g.Inserts(key("b"))),
		"[stream:B table:A] [insert:MINE] []")

	var unknown *deps.UnknownError
	if _, err := g.Drop(key("x"), key("nope")); !errors.As(err, &unknown) || len(unknown.Keys) != 2 {
		t.Errorf("got %v", err)
	}
	if n, _ := g.Node(key("x")); !n.External {
		t.Errorf("got %+v", n)
	}
}

func TestCreateAll(t *testing.T) {
	const connector = "CREATE SOURCE CONNECTOR feed WITH ('connector.class'='c', %s);"
	const inferred = "CREATE STREAM a WITH (kafka_topic='db.a', value_format='avro'%s);"
	for name, test := range map[string]struct{ text, want string }{
		"a stream from a table, and types": {"CREATE STREAM e AS SELECT * FROM s JOIN t ON s.k = t.k;" +
			"CREATE TABLE t AS SELECT k, COUNT(*) FROM s GROUP BY k;" +
			"CREATE STREAM s (k u) WITH (kafka_topic='s'); CREATE TYPE u AS ARRAY<v>; CREATE TYPE v AS INT;",
			"type:V | type:U | stream:S | table:T | stream:E"},
		"an INSERT loop, started last": {"INSERT INTO a WITH (query_id='q') SELECT * FROM a;" + derived("b", "a") +
			declared("a"), "stream:A | stream:B | insert:Q"},
		"an external source": {derived("b", "a"), "stream:B"},
		"over a derived topic": {declared("Z") + derived("y", "x") +
			"CREATE STREAM a (k INT) WITH (kafka_topic='Y', partitions=1);", "stream:Y stream:Z | stream:A"},
		"over a sized topic": {declared("a") + "CREATE STREAM z (k INT) WITH (kafka_topic='a', partitions=1);",
			"stream:Z | stream:A"},
		"kafka.topic": {fmt.Sprintf(inferred+connector, "", "'kafka.topic'='db.a'"),
			"connector:FEED | stream:A"},
		"topic.prefix": {fmt.Sprintf(inferred+connector, ", partitions=1", "'topic.prefix'='db.'"),
			"connector:FEED | stream:A"},
		"another prefix": {fmt.Sprintf(inferred+connector, "", "'topic.prefix'='db.b'"),
			"connector:FEED stream:A"},
		"a named connector": {fmt.Sprintf(inferred+connector, ", source_connector='feed'", "'x'='y'"),
			"connector:FEED | stream:A"},
		"a topic sized for a connector": {"CREATE STREAM a (k INT) WITH (kafka_topic='a', partitions=6);" +
			fmt.Sprintf(connector, "'topic'='a'"),
			"stream:A | connector:FEED"},
		"sink connectors": {derived("b", "a") + "CREATE SINK CONNECTOR l WITH ('topics'='x, B');" +
			"CREATE SINK CONNECTOR r WITH ('topics.regex'='A|B.*');" +
			"CREATE SINK CONNECTOR n WITH ('topics.regex'='BB');", "connector:N stream:B | connector:L connector:R"},
		"a loop through a topic keeps the other preferences": {fmt.Sprintf(inferred+connector, "", "'topic'='db.a'") +
			"CREATE STREAM b WITH (kafka_topic='db.a') AS SELECT * FROM a;", "connector:FEED | stream:A | stream:B"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, describe(must(deps.New(parse(test.text)).CreateAll())), test.want) })
	}
	g := deps.New(parse(derived("b", "x")+"CREATE STREAM a (k INT) WITH (kafka_topic='p-B');"+derived("c", "a")),
		deps.WithTopicPrefix("p-"))
	expect(t, describe(must(g.Create(key("a"), key("b")))), "stream:B | stream:A")
}

func TestCycle(t *testing.T) {
	for text, want := range map[string]string{
		derived("a", "c") + derived("c", "d") + derived("d", "e") +
			derived("e", "c"): "[stream:C stream:D stream:E stream:C]",
		derived("c", "c"): "[stream:C stream:C]",
	} {
		g := deps.New(parse(text + "INSERT INTO c SELECT * FROM c;"))
		_, create := g.CreateAll()
		_, drop := g.DropCascade(key("c"))
		_, rebuild := g.Rebuild(key("c"))
		for _, err := range []error{create, drop, rebuild} {
			var cycle *deps.CycleError
			if !errors.As(err, &cycle) {
				t.Fatalf("got %v", err)
			}
			expect(t, fmt.Sprint(cycle.Path), want)
		}
	}
}

func TestRebuildFromScriptsOnServer(t *testing.T) {
	state := server("8.0.0", declared("a"), derived("b", "a"), derived("c", "b"), declared("x"))
	desired := parse(declared("a") + derived("n", "a") + derived("unrelated", "a") +
		"CREATE TABLE b AS SELECT k, COUNT(*) FROM n GROUP BY k;" +
		"CREATE TYPE t AS INT; CREATE STREAM x (k t) WITH (kafka_topic='x');")
	g := deps.Combine(script.FromState(state), desired)
	expect(t, describe(must(g.Rebuild(key("b")))), "DROP STREAM C; | DROP STREAM B; | stream:N | table:B | stream:C")
	expect(t, describe(must(g.Rebuild(key("type:t")))), "DROP STREAM X; | type:T | stream:X")

	state.Sources[2].Statement = "CREATE ???"
	var undefined *deps.UndefinedError
	if _, err := deps.Combine(script.FromState(state), desired).Rebuild(key("b")); !errors.As(err, &undefined) {
		t.Fatalf("got %v", err)
	}
	expect(t, fmt.Sprint(undefined.Keys), "[stream:C]")
}

func TestConnectorSettingsStayOut(t *testing.T) {
	g := deps.New(parse(`CREATE SOURCE CONNECTOR c WITH ('password'='hunter2', 'topic.prefix'='hunter2',
		'topics'='open,${file:hunter2}');`))
	order := must(g.CreateAll())
	var out strings.Builder
	err := errors.Join(g.WriteTree(&out), g.WriteMermaid(&out), g.WriteDOT(&out), json.NewEncoder(&out).Encode(order),
		json.NewEncoder(&out).Encode(g.Nodes()))
	fmt.Fprintf(&out, "%+v %+v %+v %s", order, g.Nodes(), g.Edges(), order.Steps[0].SQL())
	if err != nil || strings.Contains(out.String(), "hunter2") || !strings.Contains(out.String(), "topic open") {
		t.Errorf("%v\n%s", err, &out)
	}
}
