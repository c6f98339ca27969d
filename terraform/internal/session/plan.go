package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Planned is what Terraform is to do with a resource. For a create, the effect means nothing.
type Planned struct {
	attribute.Change
	Forecast
	// Awaits holds the sources that must be dropped before a replacement is created.
	Awaits []identity.Key
}

// Plan judges an edit together with all that is planned upstream of it. Where it drops
// anything, all of that has passed the server's dry run.
func (s *Session) Plan(ctx context.Context, e Edit) (planned Planned, err error) {
	err = s.persist(ctx, func(patient bool) error {
		planned, err = s.plan(ctx, e, patient)
		if err != nil && !errors.As(err, &notYet{}) {
			return final{err}
		}
		return err
	})
	return planned, attribute.RefusePlan(err)
}

func (s *Session) plan(ctx context.Context, e Edit, patient bool) (Planned, error) {
	own, err := s.intentOf(e)
	if err != nil {
		return Planned{}, err
	}
	unheard := e.Replace // Terraform drops the warnings of the create that it plans for a replacement
	if e.isCreate() {
		if replaced, ok := s.takesOver(e, own); ok {
			e.Key, e.Replace, own.old = replaced, true, replaced
		}
	}
	if own.wanted != nil && !e.Replace {
		other := s.planned[own.wanted.Key.Slot()]
		if other != nil && other.wanted != nil && (e.isCreate() || other.old != own.old) {
			return Planned{}, fmt.Errorf("another resource defines or renames %s too", own.wanted.Key)
		}
	}
	asked := s.planned[own.old.Slot()]
	if e.Replace && asked != nil && asked.drops && asked.wanted != nil { // it is the second half of our own answer
		return Planned{Change: attribute.Change{Effect: attribute.Replace}, Forecast: asked.forecast}, nil
	}
	planned, err := s.judge(ctx, e, own, patient, true)
	if err != nil {
		return Planned{}, err
	}
	delete(s.read, e.Key.Slot())
	s.staying[own.old.Slot()], own.forecast = !own.drops, planned.Forecast
	mayBeRead := own.old.Kind.IsSource() || own.old.Kind == identity.Type
	if planned.Effect != attribute.Keep && (own.wanted != nil || mayBeRead) {
		s.remember(own)
	}
	if unheard { // its readers pass them on
		s.unsaid = append(s.unsaid, planned.Notes...)
	} else if planned.Effect == attribute.Replace {
		planned.Notes, s.unsaid = append(planned.Notes, s.unsaid...), nil
	}
	return planned, nil
}

// takesOver returns the object that a create replaces: one that a resource has refreshed but
// not planned, as it is tainted, or that another resource is giving up.
func (s *Session) takesOver(e Edit, own *intent) (identity.Key, bool) {
	key, _ := attribute.ParseID(e.Desired.Shape.Kind, e.Desired.Name) // zero if it is not known
	if own.wanted != nil {
		t, err := s.try(own, true)
		if err != nil || !t.isTaken() {
			return key, false
		}
		key = nodeOf(t.object)
	}
	given := s.planned[key.Slot()]
	return key, s.exists(key) && (s.read[key.Slot()] || given != nil && given.drops && given.wanted == nil)
}

// judge works out what an intent takes, and completes it.
func (s *Session) judge(ctx context.Context, e Edit, own *intent, patient, dryRun bool) (Planned, error) {
	unconfirmed, withheld := s.judgeConnector(e, own)
	if e.Replace {
		own.tainted = cmp.Or(own.tainted, "Terraform was asked to replace it")
	}
	t, err := s.try(own, false)
	if err != nil {
		if !e.Replace && e.Prior.Name == e.Desired.Name && e.Prior.Text == e.Desired.Text {
			return Planned{}, nil // what runs is not blocked by stored text that cannot be read
		}
		return Planned{}, err
	}
	if planned, settled, err := s.judgeUnknown(e, t, patient); settled {
		return planned, err
	}
	t, p, err := s.settle(ctx, e, t, false, dryRun)
	if errors.Is(err, plan.ErrUndecided) && !errors.Is(err, plan.ErrInvalid) && !errors.Is(err, plan.ErrNewTopic) &&
		!e.Replace && t.object == t.standing {
		own.doubtful = true
		return Planned{Change: attribute.Doubt(e.Key.String(), attribute.Reword(err.Error()))}, nil
	}
	if err != nil {
		return Planned{}, err
	}
	planned, err := s.explain(e, t, p)
	if planned.Effect == attribute.Keep {
		planned.Effect, planned.Notes = unconfirmed.Effect, append(planned.Notes, unconfirmed.Notes...)
	}
	if len(withheld) > 0 && planned.Effect != attribute.Keep {
		return Planned{}, fmt.Errorf("%s has settings that the import left out, as they may be secret, and would lose them: "+
			"give %s in secrets", e.Key, strings.Join(withheld, ", "))
	}
	return planned, err
}

// Preview returns what a plan would say of an edit to an object that has been refreshed. It
// is for an SDK that can warn only while it validates.
func (s *Session) Preview(ctx context.Context, desired Config) (notes []attribute.Note) {
	key, _ := attribute.ParseID(desired.Shape.Kind, desired.Name) // one that is zero has not been refreshed
	_ = s.inTurn(ctx, false, func() error {                       // the plan itself reports any error
		e := Edit{Key: key, Prior: desired, Desired: desired}
		own, err := s.intentOf(e)
		if err == nil && s.read[key.Slot()] {
			planned, _ := s.judge(ctx, e, own, false, false)
			notes = planned.Notes
		}
		return nil
	})
	return notes
}
