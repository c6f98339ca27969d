package plan_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const (
	a       = "CREATE STREAM a (id STRING KEY, v INT) WITH (kafka_topic='a', value_format='JSON', partitions=1);\n"
	aGrown  = "CREATE STREAM a (id STRING KEY, v INT, w INT) WITH (kafka_topic='a', value_format='JSON', partitions=1);\n"
	aBigint = "CREATE STREAM a (id STRING KEY, v BIGINT) WITH (kafka_topic='a', value_format='JSON', partitions=1);\n"
	aMoved  = "CREATE STREAM a (id STRING KEY, v INT) WITH (kafka_topic='moved', value_format='JSON', partitions=1);\n"
	twin    = "CREATE STREAM twin (id STRING KEY, v INT) WITH (kafka_topic='a', value_format='JSON');\n"
	b       = "CREATE STREAM b AS SELECT * FROM a;\n"
	bWhere  = "CREATE STREAM b AS SELECT * FROM a WHERE v > 1;\n"
	bTwin   = "CREATE STREAM b AS SELECT * FROM twin;\n"
	bWide   = "CREATE STREAM b WITH (partitions=4) AS SELECT * FROM a;\n"
	c       = "CREATE STREAM c AS SELECT id, v FROM b;\n"
	z       = "CREATE STREAM z (id STRING KEY, v INT) WITH (kafka_topic='z', value_format='JSON', partitions=1);\n"
	zToB    = "INSERT INTO b SELECT * FROM z;\n"
	zToB2   = "INSERT INTO b SELECT * FROM z WHERE v > 2;\n"
	out     = "CREATE SINK CONNECTOR out WITH ('connector.class'='X', 'topics'='a', 'db.password'='hunter2');\n"
	log     = "CREATE STREAM KSQL_PROCESSING_LOG (m STRING) WITH (kafka_topic='log', value_format='JSON', partitions=1);\n"
)

var v61 = syntax.Version{Major: 6, Minor: 1}

func name(text string) identity.Key { return identity.Key{Kind: identity.Source, Name: text} }

func serverWith(t *testing.T, version syntax.Version, sql string) *ksqltest.Server {
	t.Helper()
	server := ksqltest.NewServer(ksqltest.WithVersion(version))
	t.Cleanup(server.Close)
	for statement := range strings.Lines(sql) {
		if err := server.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	return server
}

// outline writes a plan as "action NAME", with | between requests, and then its
// hazards and notices.
func outline(p *plan.Plan) string {
	var text strings.Builder
	for i, step := range p.Steps {
		if i > 0 && step.Request != p.Steps[i-1].Request {
			text.WriteString(" | ")
		} else if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(string(step.Action) + " ")
		if step.ID.Kind == identity.Insert {
			text.WriteString(">")
		}
		text.WriteString(step.ID.Name)
	}
	for _, code := range p.Hazards() {
		fmt.Fprintf(&text, " !%s", code)
	}
	for _, notice := range p.Notices {
		fmt.Fprintf(&text, " ?%s:%s", notice.Code, notice.ID.Name)
	}
	return strings.TrimSpace(text.String())
}

func stopOwnQueryOfB(s *ksqltest.Server) error {
	source, _ := s.State().Source("B")
	query, _ := source.OwnQuery()
	return s.Exec("TERMINATE " + query.ID)
}

// scenario is a plan from a stand-in that has run live.
type scenario struct {
	name, live, desired string
	version             syntax.Version
	drift               func(*ksqltest.Server) error
	opts                []plan.Option
	want                string // the outline, or part of the error
	sends               string // part of the steps' text
	err                 error
}

// play also runs each plan, after which there must be nothing left to do.
func play(t *testing.T, scenarios []scenario) {
	for _, test := range scenarios {
		t.Run(test.name, func(t *testing.T) {
			server := serverWith(t, test.version, test.live)
			if test.drift != nil {
				if err := test.drift(server); err != nil {
					t.Fatal(err)
				}
			}
			desired := parse(t, test.desired)
			p, err := plan.New(script.FromState(server.State()), desired, test.opts...)
			if !errors.Is(err, test.err) || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Fatalf("got the error %v, want %v with %q", err, test.err, test.want)
			} else if err != nil {
				return
			}
			if got := outline(p); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
			sent := ""
			for _, step := range p.Steps {
				sent += step.Text() + "\n"
				if step.Action == deps.Assert || step.Text() == "" {
					return // it waits for somebody else, or for apply
				}
				if err := server.Exec(step.Text()); err != nil || step.Hazards == nil {
					t.Fatalf("%s: %v, with the hazards %#v", step.SQL, err, step.Hazards)
				}
			}
			if !strings.Contains(sent, test.sends) || strings.Contains(sent, "IF NOT EXISTS") || strings.Contains(sent, "DELETE TOPIC") {
				t.Errorf("sent %s, want %s in it", sent, test.sends)
			}
			again, err := plan.New(script.FromState(server.State()), desired, plan.AssumeConnectorsUnchanged())
			if len(p.Steps) > 0 && (err != nil || len(again.Steps) > 0) {
				t.Errorf("afterwards: %v, %v", again, err)
			}
		})
	}
}

func prune() []plan.Option            { return []plan.Option{plan.Prune()} }
func taint(text string) []plan.Option { return []plan.Option{plan.Taint(name(text))} }

func TestNew(t *testing.T) {
	const (
		avro     = a + "CREATE STREAM av WITH (value_format='AVRO') AS SELECT * FROM a;\n"
		inferred = "CREATE STREAM i WITH (kafka_topic='AV', value_format='AVRO');"
	)
	play(t, []scenario{
		{name: "from nothing", desired: zToB + c + b + z + a, want: "create A | create Z | create B | create C | create >B"},
		{name: "in place", live: a + b + c, desired: a + bWhere + c, want: "replace B"},
		{name: "a parent grows before its star", live: a + b + c, desired: c + b + aGrown, want: "replace A | replace B"},
		{name: "a replace reads a new source", live: a + b, desired: a + twin + bTwin, want: "create TWIN | replace B ?remembered:B"},
		{
			name: "an in-place child of a recreated parent", live: a + b + c, desired: aBigint + bWhere + c,
			want: "drop C, drop B, drop A, create A, create B, create C !offsets_reset !old_records_unreadable",
		},
		{
			name: "6.1 terminates first", version: v61, live: a + b + z + zToB, desired: a + b + z + zToB, opts: taint("B"),
			want: "terminate >B, terminate B, drop B, create B, create >B !offsets_reset",
		},
		{
			name: "8.0 moves a topic in one request", live: a + b, desired: aMoved + b,
			want: "drop B, drop A, create A, create B !offsets_reset !topic_orphaned",
		},
		{
			name: "6.1 needs the new topic first", version: v61, live: a + b, desired: aMoved + b,
			want: "terminate B, drop B, drop A, create A | create B !offsets_reset !topic_orphaned",
		},
		{
			name: "a former parent still blocks", live: a + twin + b + "CREATE OR REPLACE STREAM b AS SELECT * FROM twin;", desired: twin + bTwin, opts: prune(),
			want: "drop B, drop A, create B !object_dropped !offsets_reset",
		},
		{
			name: "a missing topic hides that", live: a + twin + b + "CREATE OR REPLACE STREAM b AS SELECT * FROM twin;", desired: z, opts: prune(),
			drift: func(s *ksqltest.Server) error { s.DeleteTopic("a"); return nil },
			want:  "create Z | drop B, drop A, drop TWIN !object_dropped !topic_orphaned ?incomplete:A ?incomplete:TWIN",
		},
		{name: "an undefined dependant", live: a + b + c, desired: aBigint + b, err: plan.ErrInTheWay, want: "stream:C"},
		{name: "an undefined reader by INSERT", live: a + b + z + zToB, desired: z, opts: taint("Z"), err: plan.ErrInTheWay, want: "INSERTQUERY_"},
		{name: "left alone", live: a + b + z + zToB, desired: a, want: "?unmanaged:B ?unmanaged:B ?unmanaged:Z"},
		{
			name: "pruned", live: a + b + log + out, desired: a, opts: prune(),
			want: "drop B !object_dropped !topic_orphaned ?unmanaged:KSQL_PROCESSING_LOG ?unmanaged:OUT",
		},
		{name: "a prune of what is used", live: a + b, desired: b, opts: prune(), err: plan.ErrInvalid, want: "1:1: stream:B needs stream:A"},
		{name: "nothing defined", live: a, desired: "SHOW STREAMS;", opts: prune(), err: plan.ErrEmpty},
		{name: "an edited INSERT", live: a + b + z + zToB, desired: a + b + z + zToB2, err: plan.ErrInTheWay, want: "both must never run"},
		{name: "an edited INSERT into another's sink", live: a + b + z + zToB, desired: zToB2, err: plan.ErrInTheWay, want: "both must never run"},
		{name: "an edited INSERT, pruned", live: a + b + z + zToB, desired: a + b + z + zToB2, opts: prune(), want: "terminate >B, create >B !object_dropped !offsets_reset"},
		{
			name: "a rename", live: a + b, desired: a + "CREATE STREAM e WITH (kafka_topic='B') AS SELECT * FROM a;", opts: prune(),
			want: "drop B, create E !object_dropped !offsets_reset",
		},
		{
			name: "a rename into another format", live: a + b, desired: a + "CREATE STREAM e WITH (kafka_topic='B', value_format='AVRO') AS SELECT * FROM a;", opts: prune(),
			want: "drop B, create E !object_dropped !offsets_reset !old_records_unreadable",
		},
		{name: "a declared stream's rename", live: a, desired: strings.Replace(a, "STREAM a", "STREAM e", 1), opts: prune(), want: "drop A, create E !object_dropped"},
		{
			name: "an inferred stream's rename", live: avro + inferred, desired: avro + strings.Replace(inferred, "STREAM i", "STREAM e", 1), opts: prune(),
			want: "drop I, create E !object_dropped",
		},
		{name: "IF NOT EXISTS is not sent again", live: a + b, desired: a + strings.Replace(b, "STREAM", "STREAM IF NOT EXISTS", 1)},
		{name: "IF NOT EXISTS hides no edit", live: a + b, desired: a + strings.Replace(bWhere, "STREAM", "STREAM IF NOT EXISTS", 1), want: "replace B"},
		{name: "a script's DELETE TOPIC", live: a + b, desired: a + b + "DROP STREAM b DELETE TOPIC;", opts: prune(), want: "drop B !object_dropped !topic_orphaned"},
		{name: "a respelled INSERT", live: a + b + z + zToB, desired: a + b + z + "INSERT INTO b SELECT id, z.v FROM z;"},
		{name: "a duplicate INSERT", live: a + b + z + zToB + zToB, desired: a + b + z + zToB, want: "?duplicate:B"},
		{name: "a new topic", live: a + b, desired: a + bWide, err: plan.ErrNewTopic, want: "name another KAFKA_TOPIC"},
		{name: "an omitted setting", live: a + bWide, desired: a + b},
		{name: "an omitted setting, rebuilt", live: a + bWide, desired: a + b, opts: taint("B"), want: "drop B, create B !offsets_reset ?pinned:B"},
		{
			name: "an omitted retention, rebuilt", live: a + "CREATE STREAM b WITH (retention_ms=1000) AS SELECT * FROM a;", desired: a + b, opts: taint("B"),
			want: "drop B, create B !offsets_reset ?pinned:B",
		},
		{name: "a lost query", live: a + b + c, desired: a + b + c, drift: stopOwnQueryOfB, want: "restart B !offsets_reset"},
		{
			name: "a lost query beside an INSERT", live: a + b + c + z + zToB, desired: a + b + c + z + zToB, drift: stopOwnQueryOfB,
			want: "terminate >B, restart B, create >B !offsets_reset",
		},
		{name: "paused", live: a + b + "PAUSE ALL;", desired: a + b, want: "?paused:B"},
		{name: "failed", live: a + b, desired: a + b, drift: func(s *ksqltest.Server) error { return s.FailQuery(s.State().Queries[0].ID) }, want: "?failed:B"},
		{name: "a changed SET", live: a + b, desired: "SET 'auto.offset.reset'='earliest';" + a + b, want: "?setting_changed:B"},
		{name: "an unchanged secret SET", live: a + "SET 'ksql.streams.sasl.x'='y'; " + b, desired: a + "SET 'ksql.streams.sasl.x'='y';" + b,
			want: "?inexact:B"},
		{name: "a connector", live: a + out, desired: a + out, err: plan.ErrUndecided, want: "--connect URL or --from PATH, or go on with --assume-connectors-unchanged"},
		{name: "a connector on trust", live: a + out, desired: a + out, opts: []plan.Option{plan.AssumeConnectorsUnchanged()}, want: "?unverified:OUT"},
		{name: "a tainted connector", live: a + out, desired: a + out, opts: taint("OUT"), want: "drop OUT | create OUT"},
		{name: "a connector's case", live: out, desired: strings.Replace(out, "out", "`out`", 1), err: plan.ErrInvalid, want: "only in case"},
		{name: "an unknown taint", live: a, desired: a, opts: taint("B"), err: plan.ErrNotFound},
		{name: "an undefined source", desired: b, err: plan.ErrInvalid, want: "1:34: the source A is not defined"},
		{name: "an unknown column", live: a + b, desired: a + "CREATE STREAM b AS SELECT nope FROM a;", err: plan.ErrInvalid, want: "2:27:"},
		{name: "concatenation", desired: a + "CREATE STREAM b AS SELECT id, id || 'x' AS y FROM a;", err: plan.ErrInvalid, want: "CONCAT"},
		{name: "a cycle", desired: b + "CREATE STREAM a AS SELECT * FROM b;", err: plan.ErrInvalid},
		{name: "a server's text", live: a, desired: a + "CREATE TABLE n WITH (cleanup_policy='compact', retention_ms=5) AS SELECT id, COUNT(*) n FROM a GROUP BY id;", want: "create N ?warning:N"},
		{
			name: "a changed type", live: "CREATE TYPE m AS INT;\n" + strings.Replace(a, "INT", "m", 1), desired: "CREATE TYPE m AS BIGINT;" + strings.Replace(a, "INT", "m", 1),
			want: "drop A, drop M, create M, create A !old_records_unreadable",
		},
		{
			name: "a resized topic", live: a, desired: a + z, want: "create Z ?resized:A",
			drift: func(s *ksqltest.Server) error { s.SetTopic(catalog.Topic{Name: "a", Partitions: 3}); return nil },
		},
	})
}

func TestRemove(t *testing.T) {
	current := script.FromState(serverWith(t, syntax.Version{}, a+twin+b+c+z+zToB).State())
	for _, test := range []struct {
		name, want string
		opts       []plan.Option
		err        error
	}{
		{name: "TWIN", want: "drop TWIN !object_dropped"},
		{name: "Z", want: "terminate >B, drop Z !object_dropped !topic_orphaned"},
		{name: "B", err: plan.ErrInTheWay},
		{name: "B", opts: []plan.Option{plan.Cascade()}, want: "terminate >B, terminate B, drop C, drop B !object_dropped !topic_orphaned"},
		{name: current.Definitions[len(current.Definitions)-1].QueryIDs[0], want: "terminate >B !object_dropped"},
		{name: "NOPE", err: plan.ErrNotFound},
	} {
		p, err := plan.Remove(current, []identity.Key{name(test.name)}, test.opts...)
		if !errors.Is(err, test.err) {
			t.Errorf("%s: got the error %v, want %v", test.name, err, test.err)
		} else if err == nil && outline(p) != test.want {
			t.Errorf("%s: got %s, want %s", test.name, outline(p), test.want)
		}
	}
}

func TestFromScripts(t *testing.T) {
	sql := func(opts ...plan.Option) (all []string) {
		p, err := plan.New(parse(t, b), parse(t, b), append(opts, plan.Taint(name("B")))...)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range p.Steps {
			all = append(all, step.SQL)
		}
		return all
	}
	want := []string{"TERMINATE <the query of stream:B>;", "DROP STREAM B;", "CREATE STREAM B AS SELECT * FROM A EMIT CHANGES;"}
	if d := cmp.Diff(want, sql()); d != "" {
		t.Error(d)
	}
	if d := cmp.Diff(want[1:], sql(plan.WithVersion(syntax.Version{Major: 7}))); d != "" {
		t.Error(d)
	}
}

func TestAnEditedConnectorIsRecreated(t *testing.T) {
	p, err := plan.New(parse(t, out), parse(t, strings.Replace(out, "hunter2", "other", 1)))
	if err != nil || outline(p) != "drop OUT | create OUT" {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestAnUnknownPrefixMovesNoTopic(t *testing.T) {
	for prefix, want := range map[string]error{"": nil, "pksqlc-x7k2m": nil, "prod.": plan.ErrUndecided} {
		server := ksqltest.NewServer(ksqltest.WithTopicPrefix(prefix))
		err := server.Exec(a + b)
		state := server.State()
		server.Close()
		if err != nil {
			t.Fatal(err)
		}
		state.Properties = cluster.Properties{Unknown: true}
		current := script.FromState(state)
		if p, err := plan.New(current, parse(t, a+b)); !errors.Is(err, want) || err == nil && len(p.Steps) > 0 {
			t.Errorf("%q: got %v, %v", prefix, p, err)
		}
		if _, err := plan.New(current, parse(t, aBigint+b)); !errors.Is(err, want) {
			t.Errorf("%q, rebuilt: got %v", prefix, err)
		}
		if _, err := plan.New(current, parse(t, a+b), plan.Taint(name("B"))); err != nil {
			t.Errorf("%q, tainted: got %v", prefix, err)
		}
	}
}

func TestDumpRestoresDecimals(t *testing.T) {
	const items = "0.0000001 AS P, V * -0.00000025 AS Q, 1. AS R, 1E-7 AS S, 1 AS T, 0.00000000 AS U, 0.00000010 AS W"
	state := serverWith(t, syntax.Version{}, a+"CREATE STREAM n AS SELECT id, "+items+" FROM a;").State()
	text, _, err := plan.Dump(state)
	if err != nil || !strings.Contains(strings.Join(strings.Fields(text), " "), items) {
		t.Fatalf("got %v and\n%s", err, text)
	}
	if p, err := plan.New(script.FromState(state), parse(t, text), plan.Prune()); err != nil || len(p.Steps) > 0 {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestDoubtNeverDestroys(t *testing.T) {
	const sum = "CREATE TABLE n AS SELECT id, SUM(v + %d) AS n FROM elsewhere GROUP BY id;"
	old, edited := parse(t, fmt.Sprintf(sum, 1)), parse(t, fmt.Sprintf(sum, 2))
	if _, err := plan.New(old, edited); !errors.Is(err, plan.ErrUndecided) || !strings.Contains(err.Error(), "--taint N") {
		t.Errorf("got %v", err)
	}
	if p, err := plan.New(old, edited, plan.Taint(name("N"))); err != nil || !strings.Contains(outline(p), "drop N, create N !offsets_reset !state_lost") {
		t.Errorf("got %v, %v", p, err)
	}

	state := serverWith(t, syntax.Version{}, a+b).State()
	state.Sources[1].Statement = "CREATE STREAM B FROM THE FUTURE;"
	if p, err := plan.New(script.FromState(state), parse(t, a), plan.Prune()); err != nil || outline(p) != "?unmanaged:B" {
		t.Errorf("an unreadable source: got %v, %v", p, err)
	}
	if _, err := plan.New(script.FromState(state), parse(t, aBigint), plan.Prune()); !errors.Is(err, plan.ErrInTheWay) {
		t.Errorf("an unreadable dependant: got %v", err)
	}
	if _, err := plan.New(script.FromState(&cluster.State{ConnectorsUnknown: true}), parse(t, out)); !errors.Is(err, plan.ErrUndecided) {
		t.Errorf("unknown connectors: got %v", err)
	}
}

func TestSecretsAreSentButNotShown(t *testing.T) {
	p, err := plan.New(script.FromState(&cluster.State{}), parse(t, "SET 'ssl.key.password'='hunter2';"+a+b+out))
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(p)
	if shown := fmt.Sprintf("%s %v %#v", encoded, p, p.Steps); err != nil || strings.Contains(shown, "hunter2") {
		t.Errorf("%v: %s", err, shown)
	}
	for _, step := range p.Steps {
		if !strings.Contains(step.Text(), "'hunter2'") {
			t.Errorf("%s lacks its secret: %s", step, step.Text())
		}
	}
}

func TestDump(t *testing.T) {
	for _, version := range []syntax.Version{v61, {Major: 8}} {
		server := serverWith(t, version, log+a+twin+out+z+
			"CREATE TYPE m AS STRUCT<x MAP<STRING, INT>, d DECIMAL(4, 2)>;\n"+
			"SET 'auto.offset.reset'='earliest'; SET 'ssl.key.password'='hunter2'; "+b+zToB+zToB+
			"CREATE STREAM j AS SELECT a.id, z.v FROM a JOIN z WITHIN 5 SECONDS ON a.id = z.id;\n"+
			"CREATE TABLE n AS SELECT id, COUNT(*) FROM z GROUP BY id;\n"+
			"CREATE TABLE w AS SELECT id, COUNT(*) c FROM z WINDOW TUMBLING (SIZE 1 HOUR, RETENTION 30 DAYS) GROUP BY id;\n"+
			"CREATE STREAM `lone-1` (v INT) WITH (kafka_topic='lone', value_format='JSON', partitions=1);\n")
		server.SetTopic(catalog.Topic{Name: "lone", Partitions: 3})
		text, notices, err := plan.Dump(server.State())
		if err != nil {
			t.Fatal(err)
		}
		want := "?inexact:M ?inexact:J ?omitted:KSQL_PROCESSING_LOG ?omitted:OUT ?duplicate:B ?omitted:B"
		for notice := range strings.FieldsSeq(want) {
			if got := outline(&plan.Plan{Notices: notices}); !strings.Contains(got, notice) {
				t.Errorf("%s: %s lacks %s", version, got, notice)
			}
		}
		if strings.Contains(text, "hunter2") || strings.Count(text, "'earliest'") != 1 {
			t.Errorf("%s: wrong settings in\n%s", version, text)
		}
		if p, err := plan.New(script.FromState(server.State()), parse(t, text), plan.Prune()); err != nil || len(p.Steps) > 0 {
			t.Errorf("%s: got %v, %v for\n%s", version, p, err, text)
		}
		empty := serverWith(t, version, "")
		for statement := range strings.SplitSeq(text, "\n\n") {
			if err := empty.Exec(statement); !strings.HasPrefix(statement, "--") && err != nil {
				t.Errorf("%s: %v for\n%s", version, err, statement)
			}
		}
	}
}
