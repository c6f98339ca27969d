package session

import (
	"context"
	"fmt"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// PlanDestroy notes that a resource goes, so that what still reads its object fails the plan.
func (s *Session) PlanDestroy(ctx context.Context, key identity.Key) error {
	return attribute.RefusePlan(s.inTurn(ctx, false, func() error {
		delete(s.read, key.Slot())
		if !s.exists(key) || s.planned[key.Slot()] != nil {
			return nil
		}
		s.remember(&intent{old: key, drops: true})
		_, users := s.usersOf(key)
		return s.checkNoneStays(key, users)
	}))
}

// usersOf returns the part of the server that bears on dropping an object, and what blocks that.
func (s *Session) usersOf(key identity.Key) (nodes, []identity.Key) {
	if key.Kind == identity.Insert { // by its ID alone, since the same text may run twice
		return nodes{key: true, identity.SourceSlot(s.live.sinkOf(key)): true}, nil
	}
	scope := reach(s.links.down, key.Slot())
	routes := route.Remove(script.FromState(s.live.part(scope)), []identity.Key{key}, s.routing())
	return scope, blockers(routes, routes.Standing(key))
}

// checkNoneStays fails if an object that has to go was planned before its cause, and so stays.
func (s *Session) checkNoneStays(cause identity.Key, users []identity.Key) error {
	for _, user := range users {
		if s.staying[user.Slot()] {
			return fmt.Errorf("%s has to go before this change to %s, but its resource has been planned to stay, as it does "+
				"not refer to that one. Add a reference or depends_on, remove it too, or apply with -replace for it", user, cause)
		}
	}
	return nil
}
