// Package apply runs a plan on a ksqlDB server.
//
// [Run] refuses hazards that were not allowed, and has the server judge the plan in a dry
// run before it changes anything. After a time-out or a lost reply it reads the server,
// and sends only the rest. If a step is refused for good, it puts back what it has
// dropped. [Reconcile] plans and runs in one call, for a loop that repeats until there is
// nothing to do.
package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

// Result says what became of each step, as the server shows it. With no error, all are in Done.
type Result struct {
	// Done ran, Unknown may or may not have, and Pending did not.
	Done    []plan.Step `json:"done"`
	Unknown []plan.Step `json:"unknown"`
	Pending []plan.Step `json:"pending"`
	// Undone ran too, but belongs to a rebuild that could not be finished. Restored holds
	// the steps that put its objects back.
	Undone   []plan.Step `json:"undone,omitempty"`
	Restored []plan.Step `json:"restored,omitempty"`
	// Notices are the plan's, for a caller of [Reconcile], who does not see it.
	Notices []plan.Notice `json:"-"`
}

func resultOf(p *plan.Plan) Result {
	return Result{Done: []plan.Step{}, Unknown: []plan.Step{}, Pending: p.Steps, Notices: p.Notices}
}

// Option adjusts a run.
type Option func(*options)

type options struct {
	allowed  []permit
	planning []plan.Option
	progress func([]plan.Step)
	connect  *client.Connect
	reader   func(context.Context) (*cluster.State, error)
}

// Allow accepts hazards, whichever objects they hurt. By default none is accepted.
func Allow(codes ...diff.HazardCode) Option {
	return func(o *options) {
		for _, code := range codes {
			o.allowed = append(o.allowed, permit{code: code})
		}
	}
}

// AllowOn accepts a hazard for one object. A key of kind [identity.Source] is a bare name,
// which stands for any object of that name, and for the unnamed INSERT INTO queries into it.
func AllowOn(code diff.HazardCode, object identity.Key) Option {
	return func(o *options) { o.allowed = append(o.allowed, permit{code, object}) }
}

// WithProgress has report called with the steps of each request, before it is first sent.
func WithProgress(report func(steps []plan.Step)) Option {
	return func(o *options) { o.progress = report }
}

// WithPlanOptions gives [Reconcile] options to plan with.
func WithPlanOptions(opts ...plan.Option) Option {
	return func(o *options) { o.planning = append(o.planning, opts...) }
}

// WithConnect gives the Kafka Connect behind the server, so that connectors' settings are
// compared, and edited in place. It may be nil.
func WithConnect(connect *client.Connect) Option { return func(o *options) { o.connect = connect } }

// WithReader has read give the server's present state, connectors included, wherever a run
// would read all of it. It may leave out what the plan's own state left out.
func WithReader(read func(context.Context) (*cluster.State, error)) Option {
	return func(o *options) { o.reader = read }
}

// runner holds what one call needs.
type runner struct {
	options
	server *client.Client
}

func newRunner(c *client.Client, opts []Option) *runner {
	r := &runner{options{progress: func([]plan.Step) {}}, c}
	for _, opt := range opts {
		opt(&r.options)
	}
	return r
}

// CheckOffsets returns a plan with what the offsets of the queries that it changes in place
// add to it: an edit can skip records on a partition that the query has yet to read. [Run]
// does that too; call this to show those hazards before asking someone.
func CheckOffsets(ctx context.Context, c *client.Client, p *plan.Plan) (*plan.Plan, error) {
	if p.State == nil {
		return nil, plan.ErrNotRunnable
	}
	return newRunner(c, nil).withOffsets(ctx, p, false)
}

func (r *runner) plan(ctx context.Context, desired *script.Script) (*plan.Plan, error) {
	state, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	p, err := plan.New(script.FromState(state), desired, r.planning...)
	if err != nil {
		return nil, err
	}
	return r.withOffsets(ctx, p, true)
}

// Reconcile reads the server, plans the way to desired and runs that. If nothing
// has to change, it sends only reads. Calls on one client take turns.
func Reconcile(ctx context.Context, c *client.Client, desired *script.Script, opts ...Option) (result Result, err error) {
	r := newRunner(c, opts)
	err = c.Exclusively(ctx, func() error {
		p, err := r.plan(ctx, desired)
		if err == nil {
			result, err = r.run(ctx, p)
		}
		return err
	})
	return result, err
}

// Run sends the steps of a plan. It first reads the server again, and stops with
// [ErrStateMoved] if the steps would now be others. The result is valid beside an error
// too. The other errors to test for are [*HazardError] and [*StepError], which wraps the
// client's.
//
// If ctx ends while a request is out, Run waits a few seconds for the reply,
// since the server goes on with it anyway. It takes up to two minutes to finish a rebuild.
func Run(ctx context.Context, c *client.Client, p *plan.Plan, opts ...Option) (Result, error) {
	r, result := newRunner(c, opts), resultOf(p)
	if len(p.Steps) == 0 {
		return result, nil
	}
	if err := errors.Join(r.checkRunnable(p), r.checkHazards(p)); err != nil {
		return result, err
	}
	err := c.Exclusively(ctx, func() error {
		now, err := r.refresh(ctx, p)
		if err == nil {
			result, err = r.run(ctx, now)
		}
		return err
	})
	return result, err
}

// refresh plans again from the server as it is now, which must take the same steps.
func (r *runner) refresh(ctx context.Context, p *plan.Plan) (*plan.Plan, error) {
	state, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	if state.ConnectorSettings == nil {
		state.ConnectorSettings = p.State.ConnectorSettings
	}
	now, err := p.Again(state)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrStateMoved, err)
	}
	if p.FirstDifference(now) >= 0 {
		return nil, ErrStateMoved
	}
	return r.withOffsets(ctx, now, true)
}
