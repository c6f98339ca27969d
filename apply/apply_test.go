package apply_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const (
	a   = "CREATE STREAM a (id STRING KEY, v INT) WITH (kafka_topic='a', value_format='JSON', partitions=1);\n"
	b   = "CREATE STREAM b AS SELECT * FROM a;\n"
	c   = "CREATE STREAM c AS SELECT * FROM b;\n"
	out = "CREATE SINK CONNECTOR out WITH ('connector.class'='Files', 'topics'='a', 'db.password'='hunter2');\n"
)

func taint(name string) plan.Option {
	return plan.Taint(identity.Key{Kind: identity.Source, Name: name})
}

func TestNothingIsSentWithoutLeave(t *testing.T) {
	f := newFixture(t, syntax.Version{})
	f.exec(a + b)
	p := f.plan(a+b, taint("B"))

	var hazards *apply.HazardError
	if _, err := apply.Run(t.Context(), f.client, p, apply.Allow(diff.StateLost)); !errors.As(err, &hazards) || fmt.Sprint(hazards.Codes) != "[offsets_reset]" {
		t.Errorf("a hazard: got %v", err)
	}
	offline, err := plan.New(parse(t, a), parse(t, a+b))
	if _, runErr := apply.Run(t.Context(), f.client, offline); err != nil || runErr == nil {
		t.Errorf("a plan from scripts: got %v and %v", err, runErr)
	}
	f.exec(c)
	if result, err := apply.Run(t.Context(), f.client, p, allowAll); !errors.Is(err, apply.ErrStateMoved) || len(result.Pending) != 2 {
		t.Errorf("a moved state: got %v, %v", result, err)
	}
	if slices.ContainsFunc(f.Requests(), changes) {
		t.Errorf("sent %v", f.Requests())
	}
}

func TestAStatusIsNoMove(t *testing.T) {
	f := newFixture(t, syntax.Version{})
	f.exec(a + b)
	p := f.plan(a + b + c)
	f.exec("PAUSE ALL")
	if _, err := apply.Run(t.Context(), f.client, p); err != nil {
		t.Error(err)
	}
}

func TestARefusedCreateDropsNothing(t *testing.T) {
	for name, test := range map[string]struct{ script, tainted, culprit string }{
		"one request":   {a + "CREATE STREAM b WITH (kafka_topic='taken') AS SELECT * FROM a;", "B", "create stream:B"},
		"a moved topic": {strings.Replace(a, "'a'", "'moved'", 1) + "CREATE STREAM b WITH (kafka_topic='taken') AS SELECT * FROM a;", "A", "create stream:B"},
		"two requests":  {strings.Replace(out, "Files", "Nope", 1), "OUT", "create connector:OUT"},
	} {
		f := newFixture(t, syntax.Version{}, ksqltest.WithConnectorClasses("Files"))
		f.exec(a + out)
		f.exec(b + "CREATE STREAM taken (v INT) WITH (kafka_topic='taken', value_format='JSON', partitions=1); DROP STREAM taken;")
		f.SetTopic(catalog.Topic{Name: "taken", RetentionMS: 1000}) // which no statement shows
		before, p := fmt.Sprint(f.State()), f.plan(test.script, taint(test.tainted))
		result, runErr := apply.Run(t.Context(), f.client, p, allowAll)
		verifyErr := apply.Verify(t.Context(), f.client, p)
		if !errors.As(runErr, new(*client.RefusedError)) || len(result.Pending) != len(p.Steps) || fmt.Sprint(f.State()) != before {
			t.Errorf("%s: got %v, %v", name, result, runErr)
		}
		if text := fmt.Sprint(verifyErr); !strings.Contains(text, test.culprit) || strings.Contains(text, "hunter2") {
			t.Errorf("%s: the dry run gave %s", name, text)
		}
	}

}

func TestSecretsAndSettingsArrive(t *testing.T) {
	eachVersion(t, func(t *testing.T, version syntax.Version) {
		f := newFixture(t, version)
		f.converge(a + b + c + out)
		edited := a + "SET 'auto.offset.reset'='earliest';" + b + "UNSET 'auto.offset.reset';" + c + strings.Replace(out, "hunter2", "it''s new", 1)
		f.converge(edited, taint("B"), taint("OUT"))
		if config, _ := f.ConnectorConfig("OUT"); config["db.password"] != "it's new" || len(f.State().Connectors) != 1 {
			t.Errorf("got %v of %v", config, f.State().Connectors)
		}
		if queries := f.State().Queries; queries[0].Properties["auto.offset.reset"] != "earliest" || len(queries[1].Properties) > 0 {
			t.Errorf("got %v", queries)
		}
	})
}

func TestACancelWaitsForTheReply(t *testing.T) {
	f := newFixture(t, syntax.Version{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if changes(r) {
			cancel()
		}
		return ksqltest.NoFault
	})
	result, err := apply.Reconcile(ctx, f.client, parse(t, a+b))
	if !errors.Is(err, context.Canceled) || len(result.Done) != 1 || len(result.Pending) != 1 {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestASecondApplyWaitsForAQueryToClose(t *testing.T) {
	f := newFixture(t, syntax.Version{})
	f.exec(a + b)
	f.Inject(func(ksqltest.Request) ksqltest.Fault { return ksqltest.SlowClose })
	if _, err := f.newClient().Execute(t.Context(), []string{"DROP STREAM b", b}, nil); !errors.Is(err, client.ErrBusy) {
		t.Fatalf("got %v", err)
	}
	f.Inject(nil)
	if _, err := apply.Reconcile(t.Context(), f.client, parse(t, a+b)); err != nil {
		t.Fatal(err)
	}
	f.checkSettled(a + b)
}

func TestRowsAreWrittenOnce(t *testing.T) {
	const seeded = a + "INSERT INTO a VALUES ('k', 1);"
	for fault, want := range map[ksqltest.Fault]struct {
		sent    int
		unknown bool
	}{
		ksqltest.LoseReply: {sent: 1}, ksqltest.FailBefore: {sent: 2}, ksqltest.Fenced: {sent: 2},
		ksqltest.FailPartWay: {sent: 1, unknown: true},
	} {
		f, sent := newFixture(t, syntax.Version{}), 0
		f.Inject(func(r ksqltest.Request) ksqltest.Fault {
			if !changes(r) || !strings.Contains(r.KSQL, "VALUES") {
				return ksqltest.NoFault
			}
			sent++
			return map[int]ksqltest.Fault{1: fault}[sent]
		})
		result, err := apply.Reconcile(t.Context(), f.client, parse(t, seeded))
		holds, _ := f.client.HasRecords(t.Context(), "A")
		if sent != want.sent || (err != nil) != want.unknown || (len(result.Unknown) == 1) != want.unknown || holds == want.unknown {
			t.Errorf("fault %d: sent %d times, and got %v, %v", fault, sent, result, err)
		}
	}
}

func TestAPausedQueryIsPausedAgainAfterARestart(t *testing.T) {
	const total = "CREATE TABLE n AS SELECT id, SUM(v) AS n FROM a GROUP BY id;"
	f := newFixture(t, syntax.Version{})
	f.exec(a + total + "PAUSE ALL")
	f.converge(a + strings.Replace(total, "SUM", "MAX", 1))
	if query := f.State().Queries[0]; query.Status != cluster.Paused || !strings.Contains(query.Text, "MAX") {
		t.Errorf("got %+v", query)
	}
}

func TestAnothersChangeStopsOnlyWhatItTouches(t *testing.T) {
	for other, want := range map[string]error{
		"CREATE TYPE t AS INT": nil, c: nil, "CREATE STREAM c AS SELECT id, v + 1 AS w FROM b": apply.ErrStateMoved,
	} {
		f := newFixture(t, syntax.Version{})
		f.exec(a + b)
		f.Inject(func(r ksqltest.Request) ksqltest.Fault {
			if !changes(r) {
				return ksqltest.NoFault
			}
			f.Inject(nil)
			f.exec(other)
			return ksqltest.Fenced
		})
		if _, err := apply.Reconcile(t.Context(), f.client, parse(t, a+b+c)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", other, err, want)
		}
	}
}
