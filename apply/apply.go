// Package apply runs a plan on a ksqlDB server.
//
// [Run] refuses hazards that were not allowed, and a plan whose server has
// changed since. It never sends a change twice. After any failure it says what
// was done, and a new plan finishes the job; [Reconcile] plans and runs in one
// call, for a loop that repeats until there is nothing to do.
//
// ksqlDB has no lock, so run one plan at a time on a cluster.
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

// Result says what became of each step. With no error, all are in Done.
type Result struct {
	// Done ran, Unknown may or may not have, and Pending did not.
	Done    []plan.Step `json:"done"`
	Unknown []plan.Step `json:"unknown"`
	Pending []plan.Step `json:"pending"`
	// Notices are the plan's, for a caller of [Reconcile], who does not see it.
	Notices []plan.Notice `json:"-"`
}

// Option adjusts a run.
type Option func(*options)

type options struct {
	allowed  []diff.HazardCode
	planning []plan.Option
	progress func([]plan.Step)
}

// Allow accepts hazards. By default none is accepted.
func Allow(codes ...diff.HazardCode) Option {
	return func(o *options) { o.allowed = append(o.allowed, codes...) }
}

// WithProgress has report called with the steps of each request, before it is sent.
func WithProgress(report func(steps []plan.Step)) Option {
	return func(o *options) { o.progress = report }
}

// WithPlanOptions gives [Reconcile] options to plan with.
func WithPlanOptions(opts ...plan.Option) Option {
	return func(o *options) { o.planning = append(o.planning, opts...) }
}

func optionsOf(opts []Option) options {
	o := options{progress: func([]plan.Step) {}}
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// Reconcile reads the server, plans the way to desired and runs that. If nothing
// has to change, it sends only reads.
func Reconcile(ctx context.Context, c *client.Client, desired *script.Script, opts ...Option) (Result, error) {
	state, err := c.State(ctx)
	if err != nil {
		return Result{}, err
	}
	p, err := plan.New(script.FromState(state), desired, optionsOf(opts).planning...)
	if err != nil {
		return Result{}, err
	}
	return Run(ctx, c, p, opts...)
}

// Run sends the steps of a plan, and stops at the first failure. The result is
// valid beside an error too. The errors to test for are [*HazardError],
// [ErrStateMoved] and [*StepError], which wraps the client's.
//
// If ctx ends while a request is out, Run waits a few seconds for the reply,
// since the server goes on with it anyway.
func Run(ctx context.Context, c *client.Client, p *plan.Plan, opts ...Option) (Result, error) {
	o := optionsOf(opts)
	result := Result{Done: []plan.Step{}, Unknown: []plan.Step{}, Pending: p.Steps, Notices: p.Notices}
	if len(p.Steps) == 0 {
		return result, nil
	}
	if err := errors.Join(checkRunnable(p), CheckHazards(p, o.allowed...)); err != nil {
		return result, err
	}
	if err := checkUnmoved(ctx, c, p.State); err != nil {
		return result, err
	}
	for _, group := range runs(p.Steps, func(s plan.Step) int { return s.Group }) {
		requests := runs(group, func(s plan.Step) int { return s.Request })
		if len(requests) > 1 { // a later request must not be refused once an earlier one has dropped something
			if err := dryRun(ctx, c, group); err != nil {
				return result, err
			}
		}
		for _, steps := range requests {
			if err := ctx.Err(); err != nil {
				return result, err
			}
			o.progress(steps)
			if err := result.send(ctx, c, steps); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

// runs cuts steps wherever their number changes.
func runs(steps []plan.Step, number func(plan.Step) int) (all [][]plan.Step) {
	for start, end := 0, 1; end <= len(steps); end++ {
		if end == len(steps) || number(steps[end]) != number(steps[start]) {
			all, start = append(all, steps[start:end:end]), end
		}
	}
	return all
}

// replyGrace is how long a request may outlast its context.
const replyGrace = 3 * time.Second

// send runs one request, whose steps are the first of those pending.
func (r *Result) send(ctx context.Context, c *client.Client, steps []plan.Step) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(replyGrace, cancel) })()

	answers, err := c.Execute(lingering, textsOf(steps, plan.Step.Text), nil)
	if r.Pending = r.Pending[len(steps):]; err == nil {
		r.Done = append(r.Done, steps...)
		return nil
	}
	answered := make([]bool, len(steps))
	for _, answer := range answers {
		answered[answer.Index] = true
	}
	var unsent []plan.Step
	for i, step := range steps {
		switch {
		case answered[i]:
			r.Done = append(r.Done, step)
		case errors.Is(err, client.ErrOutcomeUnknown):
			r.Unknown = append(r.Unknown, step)
		default:
			unsent = append(unsent, step)
		}
	}
	r.Pending = slices.Concat(unsent, r.Pending)
	return blame(steps, err)
}

// Verify has the server judge all the steps in a dry run, which changes nothing.
// A refusal is a [*StepError]. The server cannot foresee the topics and schemas
// that a new connector makes, so it refuses a stream that relies on those.
func Verify(ctx context.Context, c *client.Client, p *plan.Plan) error {
	if len(p.Steps) == 0 {
		return nil
	}
	if err := checkRunnable(p); err != nil {
		return err
	}
	return dryRun(ctx, c, p.Steps)
}

func dryRun(ctx context.Context, c *client.Client, steps []plan.Step) error {
	if err := c.DryRun(ctx, textsOf(steps, plan.Step.DryRunText), nil); err != nil {
		return blame(steps, fmt.Errorf("in a dry run, %w", err))
	}
	return nil
}

func textsOf(steps []plan.Step, text func(plan.Step) string) []string {
	texts := make([]string, len(steps))
	for i, step := range steps {
		texts[i] = text(step)
	}
	return texts
}
