package plan_test

import (
	"testing"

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
