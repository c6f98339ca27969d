package apply

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/plan"
)

// This file is about what follows a request that has failed.

var errConnectorsUnknown = errors.New("the server cannot list its connectors")

// settled waits for the server to finish what it has been given, and reads it as far as
// the next step needs.
func (e *execution) settled(ctx context.Context) (state *cluster.State, err error) {
	err = repeat(ctx, isDenial, func() error {
		// Whoever may not drop anything cannot make the server settle, and must take it as it is.
		err := e.server.Settle(ctx)
		if err == nil || isFinal(err) {
			state, err = e.read(ctx)
		}
		if err == nil && state.ConnectorsUnknown && e.Pending[0].ID.Kind == identity.Connector {
			return errConnectorsUnknown
		}
		return err
	})
	return state, err
}

// reached returns how many of the steps of a failed request have run.
func (e *execution) reached(ctx context.Context, steps []plan.Step, failure error) (done int, err error) {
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
	if done < len(steps) && steps[done].Action == deps.Seed {
		return e.rowsReached(steps, done, failure)
	}
	return done, nil
}

// rowsReached is for a request that has got as far as some rows, which leave no trace.
func (e *execution) rowsReached(steps []plan.Step, first int, failure error) (done int, err error) {
	end := first
	for end < len(steps) && steps[end].Action == deps.Seed {
		end++
	}
	var failed *client.HTTPError
	var refused *client.RefusedError
	brokeOff := errors.As(failure, &failed) && failed.StatusCode == http.StatusInternalServerError
	switch judged := errors.As(failure, &refused); {
	case judged && refused.Index >= first && refused.Index < end:
		e.advance(refused.Index)
		return 0, blame(steps, failure)
	case judged && refused.Index < 0 && !errors.Is(failure, client.ErrAlreadyExists):
	case first > 0 && (!brokeOff || errors.Is(failure, client.ErrBusy)):
		return end, nil // the server went on from their CREATE, whether we sent that or another apply did
	case !judged && !brokeOff && !errors.Is(failure, client.ErrOutcomeUnknown):
		return 0, nil // it was turned away
	}
	if steps[first].ID.Kind == identity.Table { // its rows can be written twice
		return first, nil
	}
	e.advance(first)
	e.doubt(end - first)
	return 0, fmt.Errorf("%w; no later apply sends these rows, so insert those that are missing",
		blame(steps[first:end], failure))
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
		err = errors.Join(back.sendAll(ctx, ctx), back.stopCopies(ctx))
		e.Restored = back.Done
	}
	if errors.Is(err, plan.ErrInTheWay) {
		return errors.New("what was dropped is not put back, since that would drop more")
	} else if err != nil {
		return fmt.Errorf("what was dropped could not all be put back: %w", err)
	}
	restored := func(s plan.Step) bool {
		return s.Group == group && slices.ContainsFunc(e.Restored, func(r plan.Step) bool {
			return r.ID.Slot() == s.ID.Slot()
		})
	}
	e.Undone = slices.DeleteFunc(slices.Clone(e.Done), func(s plan.Step) bool { return !restored(s) })
	e.Done = slices.DeleteFunc(e.Done, restored)
	return nil
}
