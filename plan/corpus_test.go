package plan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

// route returns the verdict that a plan amounts to, or its error.
func route(p *plan.Plan, err error) string {
	switch {
	// No server reveals the retention of a declared source's topic.
	case errors.Is(err, plan.ErrNewTopic), errors.Is(err, plan.ErrUndecided) && strings.Contains(err.Error(), "whether the topic"):
		return string(diff.NewTopic)
	case err != nil:
		return err.Error()
	case len(p.Steps) == 0:
		return string(diff.Same)
	case slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Action != deps.Replace }):
		return string(diff.Recreate)
	}
	return string(diff.InPlace)
}

func TestRecordedEditsTakeTheRecordedRoute(t *testing.T) {
	for _, pair := range slices.Concat(corpus.Rows[corpus.Pair](t, "pairs.jsonl"), corpus.Rows[corpus.Pair](t, "traps.jsonl")) {
		context := strings.Join(pair.Context, "\n") + "\n"
		server := ksqltest.NewServer()
		err := server.Exec(context + pair.Old)
		state := server.State()
		server.Close()
		if err != nil {
			t.Fatalf("%s: %v", pair.ID, err)
		}
		live := script.FromState(state)
		dump, notices, err := plan.Dump(state)
		if err != nil {
			t.Fatalf("%s: %v", pair.ID, err)
		}
		if got := route(plan.New(live, parse(t, dump), plan.Prune())); got != string(diff.Same) && len(notices) == 0 {
			t.Errorf("%s: the dump gives %s, and does not say so:\n%s", pair.ID, got, dump)
		}
		for _, edit := range pair.Edits {
			for _, current := range []*script.Script{live, parse(t, context+pair.Old)} {
				switch got := route(plan.New(current, parse(t, context+edit.New))); {
				case got == edit.Verdict:
				case got == string(diff.InPlace) && edit.Verdict == string(diff.Same): // as for 1. and 1
				case got == string(diff.Same) && current == live && (edit.HiddenInEcho || dropsTopicSetting(pair.Old, edit.New)):
				case edit.Verdict == string(diff.Same) && current != live && restsOnDefault(pair.Old, edit.New):
				case strings.Contains(got, `a bare "--"`):
				default:
					t.Errorf("%s, %s: got %s, want %s", pair.ID, edit.Edit, got, edit.Verdict)
				}
			}
		}
	}
}

// restsOnDefault reports whether two texts are the same only on a broker with default settings.
func restsOnDefault(old, edited string) bool {
	return dropsTopicSetting(old, edited) || dropsTopicSetting(edited, old)
}

// dropsTopicSetting reports whether an edit leaves a setting to the server.
func dropsTopicSetting(old, edited string) bool {
	return slices.ContainsFunc([]string{"PARTITIONS", "REPLICAS", "RETENTION_MS"}, func(key string) bool {
		return strings.Contains(strings.ToUpper(old), key) && !strings.Contains(strings.ToUpper(edited), key)
	})
}
