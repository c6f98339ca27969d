package plan_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/recorded"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

func TestRecordedPipelinesPlanNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, pipeline := range recorded.Pipelines(t) {
		dump, _, err := plan.Dump(pipeline.State)
		if err != nil {
			t.Fatalf("%s: %v", pipeline.ID, err)
		}
		texts := []string{dump, pipeline.Script()}
		for range 3 {
			var shuffled strings.Builder
			for _, i := range random.Perm(len(pipeline.Objects)) {
				shuffled.WriteString(pipeline.Objects[i].SQL + "\n")
			}
			texts = append(texts, shuffled.String())
		}
		for _, text := range texts {
			p, err := plan.New(script.FromState(pipeline.State), parse(t, text), plan.Prune())
			if err != nil || len(p.Steps) > 0 {
				t.Errorf("%s: got %v, %v for\n%s", pipeline.ID, p, err, text)
			}
		}
	}
}

func parse(tb testing.TB, text string) *script.Script {
	tb.Helper()
	s, err := script.Parse(text)
	if err != nil {
		tb.Fatalf("%v in\n%s", err, text)
	}
	return s
}
