package plan_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestThePreviousScriptsShowTheKeyOfATypesMap(t *testing.T) {
	const applied = "CREATE TYPE tags AS MAP<INT, STRING>;"
	current := script.FromState(serverWith(t, syntax.Version{}, applied).State())
	for desired, steps := range map[string]int{
		applied: 0, "CREATE TYPE tags AS MAP<BIGINT, STRING>;": 2, "CREATE TYPE tags AS MAP<STRING, STRING>;": 2,
	} {
		p, err := plan.New(current, parse(t, desired), plan.WithPrevious(parse(t, applied)))
		if err != nil || len(p.Steps) != steps {
			t.Errorf("%s gives %v, %v; want %d steps", desired, p, err, steps)
		}
	}
}

func TestThePreviousScriptsShowWhatAServerDoesNot(t *testing.T) {
	const secretSet = "SET 'ksql.streams.sasl.x'='old'; "
	previous := func(text string) []plan.Option { return []plan.Option{plan.WithPrevious(parse(t, text))} }
	drop := func(s *ksqltest.Server) error { return s.Exec("DROP STREAM b") }
	play(t, []scenario{
		{name: "a rotated secret", live: a + secretSet + b, desired: a + "SET 'ksql.streams.sasl.x'='new';" + b,
			opts: previous(a + secretSet + b), want: "replace B", sends: "'new'"},
		{name: "a query that has gone missing", live: a + b, drift: drop, desired: a + fromStart + b,
			opts: previous(a + b), want: "create B !offsets_reset"},
		{name: "and without them", live: a + b, drift: drop, desired: a + fromStart + b, want: "create B ?unchecked:B"},
	})
}
