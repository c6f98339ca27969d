package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/plan"
)

// maxAttempts is how often a request is tried while the server shows no progress.
const maxAttempts = 6

// pause waits before an attempt, longer for each. The client does the long waiting, for a busy server.
func pause(ctx context.Context, attempt int) error {
	if attempt == 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(10 * time.Millisecond << attempt):
		return nil
	}
}

// repeat tries something until it works, fails for good, or has had all its attempts.
func repeat(ctx context.Context, isFinal func(error) bool, try func() error) (err error) {
	for attempt := range maxAttempts {
		if err := pause(ctx, attempt); err != nil {
			return err
		}
		err = try()
		if err == nil || isFinal(err) {
			break
		}
	}
	return err
}

// execution is one plan on its way. The first of its pending steps is the next to send.
type execution struct {
	*runner
	plan *plan.Plan
	Result
}

// run carries out a plan that has just been made.
func (r *runner) run(ctx context.Context, p *plan.Plan) (Result, error) {
	e := execution{r, p, resultOf(p)}
	if len(p.Steps) == 0 {
		return e.Result, nil
	}
	if err := errors.Join(r.checkRunnable(p), r.checkHazards(p)); err != nil {
		return e.Result, err
	}
	switch err := r.verify(ctx, p.Steps); {
	case errors.Is(err, client.ErrSendApart):
		e.Notices = append(slices.Clip(e.Notices), plan.Notice{
			Code: "unchecked", Message: "a server with shared runtimes cannot judge this plan in a dry run",
		})
	case errors.Is(err, client.ErrAlreadyExists), errors.Is(err, client.ErrNotFound):
		if _, moved := r.refresh(ctx, p); errors.Is(moved, ErrStateMoved) {
			err = fmt.Errorf("%w: %w", ErrStateMoved, err)
		}
		return e.Result, err
	case err != nil:
		return e.Result, err
	}
	finishing, cancel := outlast(ctx, rebuildGrace)
	defer cancel()
	err := e.sendAll(ctx, finishing)
	// What somebody else has changed since is not ours to overwrite.
	if err != nil && len(e.Pending) > 0 && !errors.Is(err, ErrStateMoved) {
		err = errors.Join(err, e.putBack(finishing))
	}
	return e.Result, errors.Join(err, e.stopCopies(ctx))
}

// How long a request, and a rebuild, may outlast their context. A query takes 45 seconds to close.
const (
	replyGrace   = 3 * time.Second
	rebuildGrace = 2 * time.Minute
)

// outlast returns a context that ends some time after ctx.
func outlast(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

// sendAll starts nothing once ctx has ended, but takes a rebuild to its end under finishing.
func (e *execution) sendAll(ctx, finishing context.Context) error {
	for len(e.Pending) > 0 {
		first, count := e.Pending[0], 1
		for count < len(e.Pending) && e.Pending[count].Request == first.Request {
			count++
		}
		if ctx.Err() != nil && !e.isHalfway() && first.Action != deps.Pause {
			return ctx.Err()
		}
		e.progress(e.Pending[:count:count])
		var err error
		switch {
		case first.Text() == "": // a PAUSE of a query that only the new state can name
			err = e.tidy(finishing, e.Pending[:1])
			if err == nil {
				e.advance(1)
			}
		case e.isHalfway() || e.groupHas(e.Pending, removals) && e.groupHas(e.Pending, creations):
			err = e.complete(finishing, count)
		default:
			err = e.complete(ctx, count)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	removals  = []deps.Action{deps.Drop, deps.Terminate}
	creations = []deps.Action{deps.Create, deps.Replace, deps.Restart}
)

// groupHas reports whether any of steps is in the current group, and has one of the actions.
func (e *execution) groupHas(steps []plan.Step, actions []deps.Action) bool {
	group := e.Pending[0].Group
	from, _ := slices.BinarySearchFunc(steps, group, func(s plan.Step, group int) int { return s.Group - group })
	for _, step := range steps[from:] {
		if step.Group != group || slices.Contains(actions, step.Action) {
			return step.Group == group
		}
	}
	return false
}

// isHalfway reports whether the current group has removed something, and has more to create.
func (e *execution) isHalfway() bool {
	return e.groupHas(e.Done, removals) && e.groupHas(e.Pending, creations)
}

func (e *execution) advance(count int) {
	e.Done, e.Pending = append(e.Done, e.Pending[:count]...), e.Pending[count:]
}

// doubt moves pending steps to those that may have run.
func (e *execution) doubt(count int) {
	e.Unknown, e.Pending = append(e.Unknown, e.Pending[:count]...), e.Pending[count:]
}

// complete sends the next steps in one request. After a failure it asks the server how far
// that got, and sends the rest.
func (e *execution) complete(ctx context.Context, count int) error {
	atOnce := count
	for attempt := 0; count > 0; {
		steps := e.Pending[:min(count, atOnce)]
		failure := e.send(ctx, steps)
		done := len(steps)
		switch {
		case failure == nil:
		case errors.Is(failure, client.ErrSendApart) && atOnce > 1:
			atOnce, done = 1, 0
		case errors.Is(failure, client.ErrOutcomeUnknown), isRefusal(failure), errors.As(failure, new(*client.HTTPError)):
			var err error
			if done, err = e.reached(ctx, steps, failure); err != nil {
				return err
			}
		default: // it did not reach the server
			done = 0
		}
		e.advance(done)
		count, attempt = count-done, attempt+1
		switch {
		case done > 0:
			attempt = 0
		case attempt == maxAttempts, isDenial(failure), isRefusal(failure) && len(steps) == min(count, atOnce):
			return blame(steps, failure)
		case pause(ctx, attempt) != nil:
			return blame(steps, errors.Join(failure, ctx.Err()))
		}
	}
	return nil
}

func (e *execution) send(ctx context.Context, steps []plan.Step) error {
	ctx, cancel := outlast(ctx, replyGrace)
	defer cancel()
	if settings := steps[0].ConnectorSettings(); settings != nil {
		return e.connect.Configure(ctx, steps[0].ID.Name, settings)
	}
	_, err := e.server.Execute(ctx, textsOf(steps, plan.Step.Text), nil)
	return err
}

// stopCopies stops the copies of new INSERT INTO queries that another apply has started too.
func (e *execution) stopCopies(ctx context.Context) error {
	started := slices.DeleteFunc(slices.Clone(e.Done), func(s plan.Step) bool {
		return s.Action != deps.Create || s.ID.Query == ""
	})
	if len(started) == 0 {
		return nil
	}
	if err := e.tidy(ctx, started); err != nil && ctx.Err() == nil {
		return fmt.Errorf("cannot make sure that each new query runs once: %w", err)
	}
	return nil
}

// tidy sends what [plan.Plan.Tidy] makes of some steps.
func (e *execution) tidy(ctx context.Context, steps []plan.Step) error {
	return repeat(ctx, isDenial, func() error {
		state, err := e.read(ctx)
		if err != nil {
			return err
		}
		due, err := e.plan.Tidy(steps, state)
		if err != nil || len(due) == 0 {
			return err
		}
		return e.send(ctx, due)
	})
}
