package apply_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// twoEdits returns a pipeline's script before and after some edits.
func twoEdits(p *pipeline) (before, after string) {
	before = p.String()
	p.edit()
	p.edit()
	return before, p.String()
}

var filterOf = regexp.MustCompile(`> \d+`)

// shapes describes each source by what a pipeline's edits change.
func shapes(state *cluster.State) map[string]string {
	all := map[string]string{}
	for _, source := range state.Sources {
		own, _ := source.OwnQuery()
		query, _ := state.Query(own.ID)
		all[source.Name] = fmt.Sprint(source.Kind, source.Topic, source.Fields, filterOf.FindString(source.Statement), query.Sources)
	}
	return all
}

// checkWhole checks that every source has its old or its new definition and one query, and
// that every INSERT INTO which is in both scripts runs once.
func (f fixture) checkWhole(what, before, after string, old, updated map[string]string) {
	f.t.Helper()
	now := shapes(f.State())
	for name := range now {
		if now[name] != old[name] && now[name] != updated[name] {
			f.t.Fatalf("%s: %s is\n%s, neither\n%s nor\n%s", what, name, now[name], old[name], updated[name])
		}
	}
	for name := range old {
		if updated[name] != "" && now[name] == "" {
			f.t.Fatalf("%s: %s is gone", what, name)
		}
	}
	for _, d := range parse(f.t, before).Definitions {
		limit := regexp.MustCompile(`< \d+ `).FindString(d.Statement.String())
		running := slices.ContainsFunc(f.State().Queries, func(q cluster.Query) bool { return regexp.MustCompile(limit).MatchString(q.Text) })
		if kept := parse(f.t, after).Lookup(d.Key); limit != "" && kept != nil && kept.Statement.Equal(d.Statement.Node) && !running {
			f.t.Fatalf("%s: %s has stopped", what, d.Key)
		}
	}
	f.checkNoDuplicates()
}

// expectedShapes returns those before and after, each on a server of its own.
func expectedShapes(t *testing.T, version syntax.Version, before, after string) (old, updated map[string]string) {
	first, second := newFixture(t, version), newFixture(t, version)
	first.converge(before)
	second.converge(after)
	return shapes(first.State()), shapes(second.State())
}

func checkAccounts(t *testing.T, what string, p *plan.Plan, result apply.Result, err error) {
	t.Helper()
	if (err == nil) != (len(result.Done) == len(p.Steps)) ||
		len(result.Done)+len(result.Undone)+len(result.Unknown)+len(result.Pending) != len(p.Steps) {
		t.Fatalf("%s: %v, with %+v of\n%s", what, err, result, listing(p))
	}
}

// Each fault strikes each statement of each changing request in turn.
func TestAFaultAtAnyStepIsFinishedOrPutBack(t *testing.T) {
	faults := map[string]ksqltest.Fault{
		"500": ksqltest.FailBefore, "500 part-way": ksqltest.FailPartWay, "lost reply": ksqltest.LoseReply,
		"fenced": ksqltest.Fenced, "slow close": ksqltest.SlowClose, "denied": ksqltest.Denied, "cancel": ksqltest.NoFault,
	}
	eachSeed(t, 8, func(t *testing.T, version syntax.Version, pipeline *pipeline) {
		before, after := twoEdits(pipeline)
		old, updated := expectedShapes(t, version, before, after)
		f := newFixture(t, version)
		f.converge(before)
		steps := f.plan(after, plan.Prune()).Steps
		for name, fault := range faults {
			for i, step := range steps {
				within := i - slices.IndexFunc(steps, func(s plan.Step) bool { return s.Request == step.Request })
				if within > 0 && fault < ksqltest.FailPartWay {
					continue
				}
				strike(t, version, fmt.Sprintf("%s at step %d", name, i+1), step.Request, fault, within, before, after, old, updated)
			}
		}
	})
}

func strike(t *testing.T, version syntax.Version, what string, request int, fault ksqltest.Fault, statement int,
	before, after string, old, updated map[string]string,
) {
	f := newFixture(t, version)
	defer f.Close()
	f.converge(before)
	first := f.plan(after, plan.Prune())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seen := 0
	f.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if changes(r) {
			seen++
		}
		switch {
		case !changes(r) || seen != request:
		case fault == ksqltest.NoFault:
			cancel()
		case fault >= ksqltest.FailPartWay:
			return fault.At(statement)
		default:
			return fault
		}
		return ksqltest.NoFault
	})
	allowed := apply.Allow(first.Hazards()...)
	result, err := apply.Run(ctx, f.client, first, allowed)
	f.Inject(nil)
	checkAccounts(t, what, first, result, err)
	if err != nil && fault != ksqltest.NoFault && fault != ksqltest.Denied {
		t.Fatalf("%s: %v\n%s", what, err, listing(first))
	}
	if err := f.client.Settle(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.checkWhole(what+"\n"+listing(first)+fmt.Sprint(result, err), before, after, old, updated)
	// What was allowed the first time is enough.
	if _, err := apply.Reconcile(t.Context(), f.client, parse(t, after), pruning, allowed); err != nil {
		t.Fatalf("%s, again: %v\n%s", what, err, listing(first))
	}
	f.checkSettled(after)
}

// Under BACKWARD a JSON_SR sink can never gain a column, which no dry run shows.
func TestALateRefusalOfTheRegistryIsForeseenAndPutBack(t *testing.T) {
	refusals := 0
	for seed := range uint64(60) {
		pipeline := newPipeline(seed, true)
		pipeline.format = "JSON_SR"
		before, after := twoEdits(pipeline)
		old, updated := expectedShapes(t, syntax.Version{}, before, after)
		f := newFixture(t, syntax.Version{})
		f.converge(before)
		p := f.plan(after, plan.Prune())
		result, err := apply.Run(t.Context(), f.client, p, allowAll)
		what := fmt.Sprint("seed ", seed, ": ", err, "\n", listing(p))
		checkAccounts(t, what, p, result, err)
		if err != nil && (!errors.As(err, new(*client.RefusedError)) || !slices.Contains(p.Hazards(), diff.SchemaMayBeRefused)) {
			t.Fatal(what)
		}
		f.checkWhole(what, before, after, old, updated)
		refusals += min(len(result.Restored), 1)
	}
	if refusals < 5 {
		t.Errorf("only %d runs had anything to put back", refusals)
	}
}

func TestSharedRuntimesTakeTheStepsApart(t *testing.T) {
	for seed := range uint64(20) {
		before, after := twoEdits(newPipeline(seed, true))
		f := newFixture(t, syntax.Version{}, ksqltest.WithProperties(map[string]string{"ksql.runtime.feature.shared.enabled": "true"}))
		f.converge(before)
		f.converge(after, plan.Prune())
	}
}

func TestUnreadPartitionsAreGuardedOrRefused(t *testing.T) {
	for seed := range uint64(20) {
		before, after := twoEdits(newPipeline(seed, true))
		f := newFixture(t, syntax.Version{})
		f.converge(before)
		p := f.plan(after, plan.Prune())
		var input cluster.Source
		at := slices.IndexFunc(p.Steps, func(s plan.Step) bool {
			query, _ := f.State().Query(s.QueryID)
			input, _ = f.State().Source(append(query.Sources, "")[0])
			return s.Action == deps.Replace && input.Kind == cluster.Stream
		})
		if at < 0 {
			continue
		}
		if err := f.SetOffsets(p.Steps[at].QueryID, cluster.Offset{Topic: input.Topic, End: 3}); err != nil {
			t.Fatal(err)
		}
		others := slices.DeleteFunc(diff.HazardCodes(), func(code diff.HazardCode) bool { return code == diff.OffsetsReset })
		opts := []apply.Option{apply.Allow(others...)}
		for _, step := range p.Steps {
			for _, hazard := range step.Hazards {
				opts = append(opts, apply.AllowOn(hazard.Code, hazard.Object))
			}
		}
		if result, err := apply.Run(t.Context(), f.client, p, opts...); !errors.As(err, new(*apply.HazardError)) || len(result.Done) > 0 {
			t.Errorf("seed %d: got %v, %v", seed, result, err)
		}
	}
}

func TestTwoAppliesAtOnce(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, version syntax.Version, pipeline *pipeline) {
		before, after := twoEdits(pipeline)
		old, updated := expectedShapes(t, version, before, after)
		f := newFixture(t, version)
		f.converge(before)
		errs := make([]error, 2)
		var both sync.WaitGroup
		for i := range errs {
			both.Add(1)
			go func() {
				defer both.Done()
				_, errs[i] = apply.Reconcile(t.Context(), f.newClient(), parse(t, after), pruning, allowAll)
			}()
		}
		both.Wait()
		f.checkWhole(fmt.Sprint(errs), before, after, old, updated)
		f.converge(after, plan.Prune())
	})
}

func TestCallsOnOneClientTakeTurns(t *testing.T) {
	eachVersion(t, func(t *testing.T, version syntax.Version) {
		const text = a + b + c + "INSERT INTO b SELECT * FROM a WHERE v > 1;"
		f := newFixture(t, version)
		var all sync.WaitGroup
		for range 8 {
			all.Add(1)
			go func() {
				defer all.Done()
				if _, err := apply.Reconcile(t.Context(), f.client, parse(t, text)); err != nil {
					t.Error(err)
				}
			}()
		}
		all.Wait()
		f.checkSettled(text)
	})
}
