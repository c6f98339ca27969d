package apply_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func declared(name, columns string) string {
	return fmt.Sprintf("CREATE STREAM %s (id STRING KEY, %s) WITH (kafka_topic='%[1]s', value_format='JSON', partitions=1);\n", name, columns)
}

// strikeWhere gives the fault to each change that has some text in it.
func (f fixture) strikeWhere(text string, fault ksqltest.Fault) {
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if changes(r) && strings.Contains(r.KSQL, text) {
			return fault
		}
		return ksqltest.NoFault
	})
}

func (f fixture) run(p *plan.Plan) (apply.Result, error) {
	defer f.Inject(nil)
	return apply.Run(f.t.Context(), f.client, p, allowAll)
}

func (f fixture) checkHas(names ...string) {
	f.t.Helper()
	for _, name := range names {
		if _, found := f.State().Source(name); !found {
			f.t.Errorf("%s is gone", name)
		}
	}
}

func TestPuttingBackNeverDropsMore(t *testing.T) {
	const rest = "CREATE STREAM c AS SELECT id, v FROM %s; CREATE TABLE n AS SELECT id, SUM(v) x FROM c GROUP BY id;" +
		"CREATE STREAM z WITH (value_format='AVRO') AS SELECT id, w FROM a;"
	f := newFixture(t, syntax.Version{})
	f.converge(declared("s", "v INT") + declared("a", "v INT, w INT") + fmt.Sprintf(rest, "s"))
	_, err := f.run(f.plan(declared("s", "v INT") + declared("a", "v INT, w STRING") + fmt.Sprintf(rest, "a")))
	if err == nil || !strings.Contains(err.Error(), "not put back") {
		t.Errorf("got %v", err)
	}
	f.checkHas("C", "N")
}

func TestWhatOthersHaveMadeIsNotOverwritten(t *testing.T) {
	text := declared("a", "v INT") + "CREATE STREAM b AS SELECT id, v FROM a; CREATE STREAM c AS SELECT id, v FROM b;"
	f := newFixture(t, syntax.Version{})
	f.converge(text)
	var requests atomic.Int32
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if changes(r) && requests.CompareAndSwap(0, 1) {
			return ksqltest.Fenced
		}
		if requests.CompareAndSwap(1, 2) {
			f.exec("CREATE STREAM c AS SELECT id, v AS theirs FROM b; CREATE STREAM their_own AS SELECT * FROM c;")
		}
		return ksqltest.NoFault
	})
	if _, err := f.run(f.plan(text, taint("B"))); err == nil {
		t.Error("there is no error")
	}
	f.checkHas("THEIR_OWN")
}

func TestAStepIsNotDoneBecauseALaterOneShows(t *testing.T) {
	text := declared("a", "v INT") + declared("b", "v INT") + declared("o", "v INT") +
		"INSERT INTO o SELECT * FROM a WHERE v > 0; INSERT INTO o SELECT * FROM b WHERE v > 0;"
	f := newFixture(t, syntax.Version{})
	f.converge(text)
	p := f.plan(strings.ReplaceAll(text, "> 0", "> 1"), plan.Prune())
	var once sync.Once
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if changes(r) {
			once.Do(func() { f.exec(p.Steps[1].SQL) })
		}
		return ksqltest.NoFault
	})
	if result, err := f.run(p); err == nil || len(result.Done) > 0 || len(f.State().Queries) != 1 {
		t.Errorf("got %v with %v done, and %v running", err, result.Done, f.State().Queries)
	}
}

func TestAJoinIsPutBackUnderAnotherIDAndTheReviewedOffsets(t *testing.T) {
	text := declared("a", "v INT") + "CREATE TABLE t (id STRING PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON', partitions=1);" +
		"CREATE STREAM o AS SELECT id, v FROM a WHERE v > 0; SET 'auto.offset.reset'='earliest';" +
		"INSERT INTO o WITH (query_id='j1') SELECT a.id AS id, v FROM a JOIN t ON a.id = t.id;"
	f := newFixture(t, syntax.Version{})
	f.converge(text)
	f.strikeWhere("777", ksqltest.Denied)
	result, err := f.run(f.plan(strings.NewReplacer("> 0", "> 777", "j1", "j2", "earliest", "latest").Replace(text), plan.Prune()))
	if err == nil || len(result.Restored) != 1 || strings.Contains(result.Restored[0].SQL, "QUERY_ID") ||
		result.Restored[0].Settings["auto.offset.reset"] != "latest" {
		t.Errorf("got %v, and restored %#v", err, result.Restored)
	}
}

func TestRefusedRowsAreNotDone(t *testing.T) {
	f := newFixture(t, syntax.Version{})
	if err := f.RegisterSchema("s", "v STRING"); err != nil {
		t.Fatal(err)
	}
	f.DeleteTopic("s")
	result, err := f.run(f.plan("CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='AVRO', partitions=1);" +
		"INSERT INTO s (v) VALUES (1); INSERT INTO s (v) VALUES (2);"))
	if err == nil || len(result.Done) != 1 {
		t.Errorf("got %v with %v done", err, result.Done)
	}
}

func TestAPauseSurvivesAFailure(t *testing.T) {
	text := declared("a", "v INT") + declared("o", "v INT") + "CREATE STREAM b AS SELECT id, v FROM a;"
	edited := strings.Replace(text, "v FROM", "v AS renamed FROM", 1) + "INSERT INTO o SELECT * FROM a;"
	for denied, fault := range map[string]ksqltest.Fault{"INSERT INTO": ksqltest.FailBefore, "RENAMED": ksqltest.Denied} {
		f := newFixture(t, syntax.Version{})
		f.converge(text)
		f.exec("PAUSE " + f.State().Queries[0].ID)
		f.strikeWhere(denied, fault)
		if _, err := f.run(f.plan(edited)); err == nil || f.State().Queries[0].Status != cluster.Paused {
			t.Errorf("%s is denied: got %v, and %v", denied, err, f.State().Queries)
		}
	}
}

func TestAConnectorIsNotTakenForDroppedWhileConnectIsDown(t *testing.T) {
	const connector = "CREATE SINK CONNECTOR out WITH ('connector.class'='X', 'topics'='a', 'batch.size'='%d');"
	f := newFixture(t, syntax.Version{})
	f.converge(fmt.Sprintf(connector, 1))
	var sent atomic.Int32
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if changes(r) {
			sent.Add(1)
		}
		if sent.Load() == 1 && strings.Contains(r.KSQL, "CONNECTOR") {
			return ksqltest.FailBefore
		}
		return ksqltest.NoFault
	})
	result, err := f.run(f.plan(fmt.Sprintf(connector, 2), plan.WithPrevious(parse(t, fmt.Sprintf(connector, 1)))))
	if err == nil || len(result.Done) > 0 || len(result.Unknown) != 1 {
		t.Errorf("got %v, %+v", err, result)
	}
}

func TestAnInterruptFinishesASlowRebuild(t *testing.T) {
	text := declared("a", "v INT") + "CREATE STREAM b AS SELECT id, v FROM a;"
	f := newFixture(t, syntax.Version{})
	f.converge(text)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if changes(r) && ctx.Err() == nil {
			cancel()
			return ksqltest.SlowClose
		}
		return ksqltest.NoFault
	})
	if _, err := apply.Run(ctx, f.client, f.plan(text, taint("B")), allowAll); err != nil {
		t.Error(err)
	}
	f.checkHas("B")
}

func TestAnEditWaitsForItsOffsets(t *testing.T) {
	text := declared("a", "v INT") + "CREATE STREAM b AS SELECT * FROM a"
	f := newFixture(t, syntax.Version{})
	f.converge(text)
	p := f.plan(text + " WHERE v > 1")
	var failing atomic.Bool
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if strings.Contains(r.KSQL, "DESCRIBE `B`") {
			failing.Store(true)
		}
		if failing.Load() {
			return ksqltest.FailBefore
		}
		return ksqltest.NoFault
	})
	if _, err := f.run(p); err == nil || !strings.Contains(err.Error(), "cannot read the offsets") {
		t.Errorf("got %v", err)
	}
}

func TestADryRunLeavesOutWhatIsOnAnAwaitedTopic(t *testing.T) {
	f := newFixture(t, syntax.Version{})
	f.SetTopic(catalog.Topic{Name: "a"})
	f.converge("ASSERT TOPIC 'a' TIMEOUT 1 SECONDS;" + declared("a", "v INT") + "CREATE STREAM b AS SELECT * FROM a;" +
		"CREATE TABLE c (id STRING PRIMARY KEY, v INT) WITH (kafka_topic='B', value_format='JSON');")
}

func TestASourceThatOnlyTheCatalogHasIsNoMovedState(t *testing.T) {
	f := newFixture(t, syntax.Version{})
	known := catalog.New(catalog.Settings{}).With(parse(t, declared("a", "v INT")))
	_, err := f.run(f.plan("CREATE STREAM b AS SELECT * FROM a;", plan.WithCatalog(known)))
	if !errors.Is(err, client.ErrNotFound) || errors.Is(err, apply.ErrStateMoved) {
		t.Errorf("got %v", err)
	}
}
