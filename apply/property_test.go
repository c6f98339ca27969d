package apply_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

var pruning = apply.WithPlanOptions(plan.Prune())

func eachSeed(t *testing.T, seeds uint64, test func(t *testing.T, version syntax.Version, p *pipeline)) {
	eachVersion(t, func(t *testing.T, version syntax.Version) {
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, version, newPipeline(seed, release.DropStopsQuery.In(version))) })
		}
	})
}

func TestRandomEditsConverge(t *testing.T) {
	eachSeed(t, 100, func(t *testing.T, version syntax.Version, pipeline *pipeline) {
		f := newFixture(t, version)
		for range 4 {
			text := pipeline.String()
			p := f.plan(text, plan.Prune())
			if err := apply.Verify(t.Context(), f.client, p); err != nil {
				t.Fatalf("%v\n%s", err, listing(p))
			}
			checkDropsTravelWithCreates(t, version, p)
			f.converge(text, plan.Prune())

			// Now and then a query goes behind our back.
			if queries := f.State().Queries; pipeline.random.IntN(3) == 0 && len(queries) > 0 {
				f.exec("TERMINATE " + queries[pipeline.random.IntN(len(queries))].ID)
			}
			pipeline.edit()
		}
	})
}

func checkDropsTravelWithCreates(t *testing.T, version syntax.Version, p *plan.Plan) {
	t.Helper()
	for _, drop := range p.Steps {
		for _, create := range p.Steps {
			if drop.Action == deps.Drop && create.Action == deps.Create && drop.ID.Slot() == create.ID.Slot() &&
				(drop.Group != create.Group || drop.Request != create.Request && release.SandboxKnowsReplicas.In(version)) {
				t.Fatalf("%s and %s are sent apart:\n%s", drop, create, listing(p))
			}
		}
	}
}

func TestRandomDumpsRebuild(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, version syntax.Version, pipeline *pipeline) {
		original := newFixture(t, version)
		original.converge(pipeline.String())
		// A source grows by hand, which leaves every * over it behind.
		original.exec("ALTER STREAM s ADD COLUMN late INT")
		dump, _, err := plan.Dump(original.State())
		if err != nil {
			t.Fatal(err)
		}
		copied := newFixture(t, version)
		for statement := range strings.SplitSeq(dump, "\n\n") {
			copied.exec(statement)
		}
		original.checkSettled(dump)
		copied.checkSettled(dump)
		for _, source := range original.State().Sources {
			if twin, _ := copied.State().Source(source.Name); fmt.Sprint(twin.Fields) != fmt.Sprint(source.Fields) || twin.Topic != source.Topic {
				t.Errorf("%s is %v, want %v", source.Name, twin, source)
			}
		}
	})
}

// A server may stop between any two statements of a request.
func TestAnyPrefixOfAPlanConverges(t *testing.T) {
	eachSeed(t, 25, func(t *testing.T, version syntax.Version, pipeline *pipeline) {
		before := pipeline.String()
		pipeline.edit()
		pipeline.edit()
		after := pipeline.String()
		for done, total := 1, 2; done < total; done++ {
			f := newFixture(t, version)
			f.converge(before)
			first := f.plan(after, plan.Prune())
			total = len(first.Steps)
			for _, step := range first.Steps[:min(done, total)] {
				f.exec(step.Text())
			}
			second := f.plan(after, plan.Prune())
			if extra := slices.DeleteFunc(second.Hazards(), func(code diff.HazardCode) bool { return slices.Contains(first.Hazards(), code) }); len(extra) > 0 {
				t.Errorf("after %d steps there is also %v:\n%s\nand then\n%s", done, extra, listing(first), listing(second))
			}
			f.converge(after, plan.Prune())
			f.Close()
		}
	})
}

func TestRequestsDoNotGrowWithTheCatalog(t *testing.T) {
	requests := func(objects int) int {
		var text strings.Builder
		for i := range objects / 2 {
			fmt.Fprintf(&text, "CREATE STREAM a%d (v INT) WITH (kafka_topic='a%[1]d', value_format='JSON', partitions=1);\n", i)
			fmt.Fprintf(&text, "CREATE STREAM b%d AS SELECT * FROM a%[1]d;\n", i)
		}
		f := newFixture(t, syntax.Version{})
		f.exec(text.String())
		state, err := f.client.State(t.Context())
		if err != nil || len(state.Sources) != objects {
			t.Fatal(err)
		}
		if p, err := plan.New(script.FromState(state), parse(t, text.String())); err != nil || len(p.Steps) > 0 {
			t.Fatal(p, err)
		}
		return len(f.Requests())
	}
	if few, many := requests(6), requests(600); few != many {
		t.Errorf("6 objects take %d requests, and 600 take %d", few, many)
	}
}

// Whatever a plan from older scripts restarts, drops or makes stale shows in their diff too.
func TestADiffShowsAllThatAPlanDoes(t *testing.T) {
	for seed := range uint64(1000) {
		before, after := twoEdits(newPipeline(seed, true))
		report, err := diff.Compare(before, after)
		p, planErr := plan.New(parse(t, before), parse(t, after), plan.Prune())
		if err != nil || planErr != nil {
			t.Fatal(err, planErr)
		}
		quiet := map[identity.Key]bool{}
		for _, o := range report.Objects {
			quiet[o.ID] = o.Verdict == diff.Same && len(o.Hazards) == 0
		}
		for _, step := range p.Steps {
			hidden := quiet[step.ID] || slices.ContainsFunc(step.Hazards, func(h diff.Hazard) bool { return quiet[h.Object] })
			if hidden {
				t.Fatalf("seed %d: the diff is silent on %s of\n%s", seed, step, listing(p))
			}
		}
	}
}
