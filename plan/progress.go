package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/script"
)

// This file answers what whoever runs a plan has to ask on the way.

// ErrNotRunnable means that a plan can be shown, and not applied.
var ErrNotRunnable = errors.New("only a plan made from a server's state can be run, not one made from older scripts or decoded from JSON")

// Again plans anew, with the same scripts and options, from another state of the server.
func (p *Plan) Again(state *cluster.State) (*Plan, error) {
	if p.State == nil || p.request == nil {
		return nil, ErrNotRunnable
	}
	return p.request.plan(script.FromState(state))
}

// sight is a state of the server, set against the scripts.
type sight struct{ *route.Routes }

func (p *Plan) look(state *cluster.State) (sight, error) {
	if p.State == nil || p.request == nil {
		return sight{}, ErrNotRunnable
	}
	opts := route.Options{Outside: p.request.Outside, HasCatalog: true}
	routes, err := route.Find(script.FromState(state), cmp.Or(p.request.desired, script.Of()), opts)
	return sight{routes}, err
}

// object returns what stands for a step's key, under either spelling of an INSERT INTO, or nil.
func (s sight) object(key identity.Key) *route.Object {
	if o := cmp.Or(s.Defined(key), s.Standing(key)); o != nil && o.Stands() {
		return o
	}
	return nil
}

// isAnother reports whether an object has been made again or changed between two states.
func isAnother(before, now *route.Object) bool {
	return before == nil || !slices.Equal(before.Node.QueryIDs, now.Node.QueryIDs) ||
		before.Old != nil && now.Old != nil && !before.Old.Statement.Equal(now.Old.Statement.Node)
}

// Progress says how many of steps a state shows to have run. They must be consecutive
// steps of the plan, with all before them done. Rows leave no trace, so they count
// only where a later step does. It is an error if somebody else has changed the object
// of the next step.
func (p *Plan) Progress(steps []Step, state *cluster.State) (done int, err error) {
	before, beforeErr := p.look(p.State)
	now, err := p.look(state)
	if err := cmp.Or(beforeErr, err); err != nil {
		return 0, err
	}
	removedAt := map[*route.Object]int{}
	for i, step := range steps {
		was, is := before.object(step.ID), now.object(step.ID)
		// A step that does not show has not run, unless it would have left no trace.
		shown, traceless := false, true
		switch step.Action {
		case deps.Terminate:
			removedAt[was] = i + 1
			shown = now.Before.Query(step.QueryID) == nil ||
				step.ID.Kind == identity.Insert && (is == nil || isAnother(was, is))
			traceless = is != nil && isReached(is, step) && step.ID.Kind == identity.Insert && step.ID.Query == ""
		case deps.Drop:
			removedAt[was] = i + 1
			shown = is == nil || is.Node.Key != was.Node.Key || isAnother(was, is) && isReached(is, step)
			traceless = is != nil && isReached(is, step) && len(is.Node.QueryIDs) == 0
		case deps.Pause:
			query := now.Before.Query(step.QueryID)
			shown = i == done && query != nil && query.Status == cluster.Paused
		case deps.Create, deps.Replace, deps.Restart:
			traceless = is != nil && isReached(is, step)
			shown = traceless && (isAnother(was, is) ||
				removedAt[was] <= done && (step.Action != deps.Replace || !isReached(was, step)))
		}
		if shown {
			done = i + 1
		} else if !traceless {
			break
		}
	}
	if done < len(steps) && steps[done].Action != deps.Seed && steps[done].Action != deps.Assert {
		step := steps[done]
		was, is := before.object(step.ID), now.object(step.ID)
		if is != nil && !isReached(is, step) && isRedefined(was, is) && !p.changesEarlier(step) {
			return done, fmt.Errorf("%s has been changed by somebody else", step.ID)
		}
	}
	return done, nil
}

func isRedefined(was, is *route.Object) bool {
	return was == nil || was.Old != nil && is.Old != nil && !was.Old.Statement.Equal(is.Old.Statement.Node)
}

// changesEarlier reports whether a step is the ALTER that follows its object's CREATE.
func (p *Plan) changesEarlier(step Step) bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.ID == step.ID && s.texts != nil && s.texts.partial })
}

// isReached reports whether an object is what a step makes it.
func isReached(o *route.Object, step Step) bool {
	switch {
	case o.New == nil:
		return false
	case o.Key.Kind == identity.Connector:
		return step.Action != deps.Replace || o.Old != nil && o.Verdict == upgrade.Same
	case step.texts != nil && step.texts.partial:
		return o.Verdict <= upgrade.InPlace
	}
	return o.Action == ""
}

// Tidy returns the steps that are due once done have run, and that only a later state
// can name: a PAUSE of each new query that takes the place of a paused one, and a
// TERMINATE of all but the oldest copy of an INSERT INTO that others have started too.
func (p *Plan) Tidy(done []Step, state *cluster.State) (steps []Step, err error) {
	now, err := p.look(state)
	if err != nil {
		return nil, err
	}
	for _, step := range done {
		o := now.object(step.ID)
		if o == nil || len(o.Node.QueryIDs) == 0 {
			continue
		}
		ids := slices.SortedFunc(slices.Values(o.Node.QueryIDs), olderFirst)
		switch {
		case step.Action == deps.Pause && step.QueryID == "":
			steps = append(steps, onQuery(deps.Pause, step.ID, ids[0], step.Reason))
		case step.Action == deps.Create && o.IsInsert():
			for _, id := range ids[1:] {
				steps = append(steps, onQuery(deps.Terminate, step.ID, id, "another apply has started it too"))
			}
		}
	}
	return steps, nil
}

// olderFirst orders the IDs of queries alike for everyone. A server numbers its own.
func olderFirst(a, b string) int {
	number := func(id string) int64 {
		n, _ := strconv.ParseInt(strings.TrimPrefix(id, naming.InsertPrefix), 10, 64) // 0 for any other
		return n
	}
	return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a, b))
}
