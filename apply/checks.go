package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/plan"
)

// ErrStateMoved means that the server is not as it was when the plan was made,
// so nothing was sent.
var ErrStateMoved = errors.New("the server's state has changed since the plan was made, so nothing was applied; plan again")

// HazardError means that a plan has hazards that were not allowed, so nothing
// was sent.
type HazardError struct{ Codes []diff.HazardCode }

func (e *HazardError) Error() string {
	codes := make([]string, len(e.Codes))
	for i, code := range e.Codes {
		codes[i] = string(code)
	}
	return "the plan has hazards that are not allowed: " + strings.Join(codes, ",")
}

// CheckHazards returns a [*HazardError] if the plan has any hazard but those
// allowed. [Run] checks this too; call it to fail before asking someone.
func CheckHazards(p *plan.Plan, allowed ...diff.HazardCode) error {
	codes := slices.DeleteFunc(p.Hazards(), func(code diff.HazardCode) bool { return slices.Contains(allowed, code) })
	if len(codes) > 0 {
		return &HazardError{codes}
	}
	return nil
}

// StepError is the failure of a request.
type StepError struct {
	// Steps holds the step at fault or, if the server does not tell, all that
	// were in the request.
	Steps []plan.Step
	// Err is the client's error.
	Err error
}

func (e *StepError) Error() string {
	first := e.Steps[0]
	switch {
	case len(e.Steps) > 1:
		return fmt.Sprintf("%s and %d more: %v", first, len(e.Steps)-1, e.Err)
	case first.At.Line > 0:
		return fmt.Sprintf("%s: %s: %v", first.At, first, e.Err)
	}
	return fmt.Sprintf("%s: %v", first, e.Err)
}

// Unwrap returns Err.
func (e *StepError) Unwrap() error { return e.Err }

func blame(steps []plan.Step, err error) error {
	var refused *client.RefusedError
	if errors.As(err, &refused) && refused.Index >= 0 && refused.Index < len(steps) {
		steps = steps[refused.Index : refused.Index+1]
	}
	return &StepError{steps, err}
}

func checkRunnable(p *plan.Plan) error {
	if p.State == nil || slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Text() == "" }) {
		return errors.New("only a plan made from a server's state can be run, not one made from older scripts or decoded from JSON")
	}
	return nil
}

func checkUnmoved(ctx context.Context, c *client.Client, planned *cluster.State) error {
	now, err := c.State(ctx)
	if err != nil {
		return err
	}
	// As snapshots, since one that was read from a file has nil for an empty list.
	var before, after strings.Builder
	err = errors.Join(cluster.WriteSnapshot(&before, lasting(planned)), cluster.WriteSnapshot(&after, lasting(now)))
	if err == nil && before.String() != after.String() {
		return ErrStateMoved
	}
	return err
}

// lasting returns a state without the statuses, which come and go by themselves
// and decide no step.
func lasting(state *cluster.State) *cluster.State {
	s := state.Canonical()
	s.Info.Status = ""
	clearStatus := func(queries []cluster.Query) {
		for i := range queries {
			queries[i].Status = ""
		}
	}
	clearStatus(s.Queries)
	for i := range s.Sources {
		clearStatus(s.Sources[i].ReadQueries)
		clearStatus(s.Sources[i].WriteQueries)
	}
	for i := range s.Connectors {
		s.Connectors[i].Status = ""
	}
	return s
}
