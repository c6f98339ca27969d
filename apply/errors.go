package apply

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/plan"
)

// ErrStateMoved means that somebody else has changed what the plan is about.
var ErrStateMoved = errors.New("the server's state has changed since the plan was made; plan again")

// HazardError means that a plan has hazards that were not allowed, so nothing
// was sent.
type HazardError struct {
	// Codes holds those of Hazards, sorted.
	Codes   []diff.HazardCode
	Hazards []diff.Hazard
}

func (e *HazardError) Error() string {
	codes := make([]string, len(e.Codes))
	for i, code := range e.Codes {
		codes[i] = string(code)
	}
	return "the plan has hazards that are not allowed: " + strings.Join(codes, ",")
}

// permit accepts a hazard, for any object if that is zero.
type permit struct {
	code   diff.HazardCode
	object identity.Key
}

func (p permit) covers(h diff.Hazard) bool {
	named := p.object.Name == h.Object.Name && (p.object.Query == "" || p.object.Query == h.Object.Query) &&
		(p.object.Kind == identity.Source || p.object.Kind == h.Object.Kind)
	return p.code == h.Code && (named || p.object == identity.Key{})
}

// CheckHazards returns a [*HazardError] if any of hazards is not among those that [Allow]
// and [AllowOn] accept. [Run] checks its plan so; call this to fail before asking someone.
func CheckHazards(hazards []diff.Hazard, opts ...Option) error {
	return newRunner(nil, opts).check(hazards)
}

func (r *runner) checkHazards(p *plan.Plan) error {
	var hazards []diff.Hazard
	for _, step := range p.Steps {
		hazards = append(hazards, step.Hazards...)
	}
	return r.check(hazards)
}

func (r *runner) check(hazards []diff.Hazard) error {
	var refused HazardError
	for _, h := range hazards {
		if !slices.ContainsFunc(r.allowed, func(p permit) bool { return p.covers(h) }) {
			refused.Codes, refused.Hazards = append(refused.Codes, h.Code), append(refused.Hazards, h)
		}
	}
	if refused.Codes == nil {
		return nil
	}
	slices.Sort(refused.Codes)
	refused.Codes = slices.Compact(refused.Codes)
	return &refused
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

// isRefusal reports whether a server has judged a statement, so that trying again is no use.
func isRefusal(err error) bool {
	return errors.As(err, new(*client.RefusedError)) && !errors.Is(err, client.ErrBusy)
}

func (r *runner) checkRunnable(p *plan.Plan) error {
	if p.State == nil {
		return plan.ErrNotRunnable
	}
	for _, step := range p.Steps {
		if step.ConnectorSettings() != nil && r.connect == nil {
			return fmt.Errorf("%s goes to Kafka Connect, so it needs WithConnect", step)
		}
	}
	return nil
}
