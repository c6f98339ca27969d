package plan

import (
	"errors"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/hazard"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/script"
)

// New plans the way from current to desired. current is a server's state, from
// [script.FromState], or else older scripts that are taken to have been applied.
func New(current, desired *script.Script, opts ...Option) (*Plan, error) {
	if o := optionsOf(opts); len(desired.Definitions) > 0 || len(desired.History.Removals) > 0 && !o.Prune {
		return (&request{options: o, desired: desired}).plan(current)
	}
	return nil, ErrEmpty
}

// Remove plans the removal of objects from current, which is as for [New]. Keys
// are found as by [Taint]. An INSERT INTO that touches a removed source is
// stopped, and its other end stays. A source that is defined from one is an
// [ErrInTheWay] without [Cascade].
func Remove(current *script.Script, keys []identity.Key, opts ...Option) (*Plan, error) {
	return (&request{options: optionsOf(opts), removals: keys}).plan(current)
}

// request is what a plan is made from, but for the current state.
type request struct {
	options
	// desired is nil for the removal of objects.
	desired  *script.Script
	removals []identity.Key
	// restoring says that desired is what ran on this server a moment ago, so no statement is judged.
	restoring bool
	// paused holds the objects whose queries were paused then.
	paused map[identity.Key]bool
}

// planner turns routes into steps.
type planner struct {
	*request
	routes *route.Routes
	state  *cluster.State // nil when older scripts stand in for a server
	// hazards holds those to show with each object's step.
	hazards map[*route.Object][]hazard.Hazard
	// asserts holds the ASSERTs that each object waits for. Those of nil end the scripts.
	asserts map[*route.Object][]ast.Statement

	notices []Notice
	errs    []error
}

func (r *request) newPlanner(current *script.Script) (p *planner, err error) {
	p = &planner{request: r, state: current.Server, notices: []Notice{}, hazards: map[*route.Object][]hazard.Hazard{}}
	if r.desired == nil {
		p.routes = route.Remove(current, r.removals, r.Options)
		return p, nil
	}
	if p.routes, err = route.Find(current, r.desired, r.Options); err != nil {
		return nil, obstacle{ErrUndecided, err}
	}
	return p, nil
}

func (r *request) plan(current *script.Script) (*Plan, error) {
	p, err := r.newPlanner(current)
	if err != nil {
		return nil, err
	}
	for _, h := range hazard.Append(nil, p.routes) {
		shownWith := h.Object
		if !hasStep(shownWith) {
			shownWith = h.Cause
		}
		p.hazards[shownWith] = append(p.hazards[shownWith], h)
	}
	if r.restoring {
		p.checkLacked()
	} else {
		p.check()
	}
	if p.errs != nil {
		return nil, errors.Join(p.errs...)
	}
	groups, err := p.schedule()
	if err != nil {
		return nil, err
	}
	steps := p.steps(groups)
	if p.errs != nil {
		return nil, errors.Join(p.errs...)
	}
	if r.desired != nil {
		p.report()
	}
	return &Plan{Steps: steps, Notices: p.sortedNotices(), State: p.state, request: r}, nil
}

func hasStep(o *route.Object) bool { return o.Removed || o.Action != "" }

// keepsTopic reports whether the scripts ask for no change, so that the topic is to be taken as it is.
func (p *planner) keepsTopic(o *route.Object) bool {
	return o.Old != nil && len(o.Changes) == 0 && (!p.Partial || !o.Removed)
}
