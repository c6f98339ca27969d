package apply

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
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
		return e.Result, fmt.Errorf("%w: %w", ErrStateMoved, err)
	case err != nil:
		return e.Result, err
	}
	err := e.sendAll(ctx)
	if err != nil && len(e.Pending) > 0 && ctx.Err() == nil {
		err = errors.Join(err, e.putBack(ctx))
	}
	return e.Result, errors.Join(err, e.tidy(ctx))
}

func (e *execution) sendAll(ctx context.Context) error {
	for len(e.Pending) > 0 {
		count := 1
		for count < len(e.Pending) && e.Pending[count].Request == e.Pending[0].Request {
			count++
		}
		// Once an object is dropped, the rest of its group must follow.
		if err := ctx.Err(); err != nil && !e.isHalfway() {
			return err
		}
		e.progress(e.Pending[:count:count])
		if err := e.complete(ctx, count); err != nil {
			return err
		}
	}
	return nil
}

// isHalfway reports whether the current group has removed something, and has more to create.
func (e *execution) isHalfway() bool {
	has := func(steps []plan.Step, actions ...deps.Action) bool {
		return slices.ContainsFunc(steps, func(s plan.Step) bool {
			return s.Group == e.Pending[0].Group && slices.Contains(actions, s.Action)
		})
	}
	return has(e.Done, deps.Drop, deps.Terminate) && has(e.Pending, deps.Create, deps.Replace, deps.Restart)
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
			if done, err = e.recover(ctx, steps, failure); err != nil {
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

// replyGrace is how long a request may outlast its context.
const replyGrace = 3 * time.Second

func (e *execution) send(ctx context.Context, steps []plan.Step) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(replyGrace, cancel) })()

	switch first := steps[0]; {
	case first.ConnectorSettings() != nil:
		return e.connect.Configure(lingering, first.ID.Name, first.ConnectorSettings())
	case first.Text() == "": // a PAUSE that tidy will name
		return nil
	}
	_, err := e.server.Execute(lingering, textsOf(steps, plan.Step.Text), nil)
	return err
}

// settled waits for the server to finish what it has been given, and reads it.
func (e *execution) settled(ctx context.Context) (state *cluster.State, err error) {
	for attempt := range maxAttempts {
		if err := pause(ctx, attempt); err != nil {
			return nil, err
		}
		// Whoever may not drop anything cannot make the server settle, and must take it as it is.
		err = e.server.Settle(ctx)
		if err == nil || isRefusal(err) || isDenial(err) {
			state, err = e.read(ctx)
		}
		if err == nil || isDenial(err) {
			break
		}
	}
	return state, err
}

// recover returns how many of the steps of a failed request have run.
func (e *execution) recover(ctx context.Context, steps []plan.Step, failure error) (done int, err error) {
	if steps[0].Action == deps.Assert {
		return 0, nil
	}
	state, err := e.settled(ctx)
	if err != nil {
		e.doubt(len(steps))
		return 0, errors.Join(blame(steps, failure), fmt.Errorf("cannot read how far that got: %w", err))
	}
	if done, err = e.plan.Progress(steps, state); err != nil {
		e.advance(done)
		return 0, fmt.Errorf("%w: %w", ErrStateMoved, err)
	}
	rows := 0
	for done+rows < len(steps) && steps[done+rows].Action == deps.Seed {
		rows++
	}
	var failed *client.HTTPError
	var refused *client.RefusedError
	switch atRow := errors.As(failure, &refused) && refused.Index >= done && refused.Index < done+rows; {
	case rows == 0:
	case atRow:
		e.advance(refused.Index)
		return 0, blame(steps, failure)
	case !errors.As(failure, &failed) || failed.StatusCode != http.StatusInternalServerError || errors.Is(failure, client.ErrBusy) && done > 0:
		// The server went on from their CREATE, whether we sent that or another apply did.
		done += rows
	case steps[done].ID.Kind != identity.Table: // a table's rows can be written twice
		e.advance(done)
		e.doubt(rows)
		return 0, fmt.Errorf("%w; no later apply sends these rows, so insert those that are missing",
			blame(steps[done:done+rows], failure))
	}
	return done, nil
}

// putBack restores what the unfinished group has removed.
func (e *execution) putBack(ctx context.Context) error {
	if !e.isHalfway() || len(e.Unknown) > 0 && e.Unknown[0].Action != deps.Seed {
		return nil
	}
	group := e.Pending[0].Group
	state, err := e.settled(ctx)
	var undo *plan.Plan
	if err == nil {
		undo, err = e.plan.Undo(group, state)
	}
	if err == nil {
		quiet := *e.runner
		quiet.progress = func([]plan.Step) {}
		back := execution{&quiet, undo, resultOf(undo)}
		err = errors.Join(back.sendAll(ctx), back.tidy(ctx))
		e.Restored = back.Done
	}
	if err != nil {
		return fmt.Errorf("what was dropped could not all be put back: %w", err)
	}
	restored := func(s plan.Step) bool {
		return s.Group == group && slices.ContainsFunc(e.Restored, func(r plan.Step) bool { return r.ID.Slot() == s.ID.Slot() })
	}
	e.Undone = slices.DeleteFunc(slices.Clone(e.Done), func(s plan.Step) bool { return !restored(s) })
	e.Done = slices.DeleteFunc(e.Done, restored)
	return nil
}

// tidy sends the steps that only the new state can name.
func (e *execution) tidy(ctx context.Context) error {
	needed := slices.ContainsFunc(e.Done, func(s plan.Step) bool {
		return s.Text() == "" || s.Action == deps.Create && s.ID.Query != ""
	})
	var err error
	for attempt := 0; needed && attempt < maxAttempts; attempt++ {
		if err = pause(ctx, attempt); err != nil {
			break
		}
		err = e.tidyOnce(ctx)
		if err == nil {
			break
		}
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("cannot make sure that each new query runs once, and stays paused if it was: %w", err)
	}
	return nil
}

func (e *execution) tidyOnce(ctx context.Context) error {
	state, err := e.read(ctx)
	if err != nil {
		return err
	}
	steps, err := e.plan.Tidy(e.Done, state)
	if err != nil || len(steps) == 0 {
		return err
	}
	return e.send(ctx, steps)
}
