package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Create makes an object and reads it back. It never takes over one that exists.
// If it fails with a Key in the result, the object was made and belongs in state.
func (s *Session) Create(ctx context.Context, desired Config) (created Object, err error) {
	err = s.change(ctx, func(patient bool) error {
		own, err := s.intentOf(Edit{Desired: desired})
		if err != nil {
			return final{err}
		}
		t, err := s.try(own, true)
		if err != nil {
			return err
		}
		if t.isTaken() {
			return t.taken()
		}
		if err := s.awaited(t, patient); err != nil {
			return err
		}
		p, err := t.plan(s)
		if err != nil {
			return t.whenLacking(err)
		}
		key := own.wanted.Key
		result, err := s.run(ctx, p, t.scope, key, own.wanted, nil)
		if len(result.Done) == 0 {
			return err
		}
		if err == nil && key.Query != "" {
			key, err = s.startedAs(own)
		}
		if err == nil {
			created, err = s.describe(key)
		}
		if err != nil && key.Query == "" {
			created = Object{Key: key}
		} else if err != nil {
			err = fmt.Errorf("the query may be running; import it by its ID: %w", err)
		}
		s.forget(own.wanted.Key.Slot())
		return finalIf(err)
	})
	return created, err
}

// startedAs finds the ID of an INSERT INTO whose author gave it none.
func (s *Session) startedAs(own *intent) (identity.Key, error) {
	t, err := s.try(own, true)
	if err != nil {
		return own.wanted.Key, err
	}
	if !t.object.Stands() {
		return own.wanted.Key, errors.New("the server does not list it")
	}
	return nodeOf(t.object), nil
}

// Update brings an object to its configuration in place, and reads it back. It sends
// nothing if the server has that already, and fails rather than drop.
func (s *Session) Update(ctx context.Context, e Edit) (updated Object, err error) {
	err = s.change(ctx, func(bool) error {
		if err := s.reread(ctx, e.Key, nil); err != nil {
			return err
		}
		own, err := s.intentOf(e)
		if err != nil {
			return final{err}
		}
		if own.old != e.Key {
			return fmt.Errorf("%s: %w", e.Key, ErrGone)
		}
		t, p, err := s.planInPlace(ctx, e, own)
		if err != nil {
			return fmt.Errorf("%s cannot be changed in place: %w\n\nNothing was dropped. "+
				"Correct the statement, or apply with -replace to drop and create it", e.Key, err)
		}
		if _, err := s.run(ctx, p, t.scope, e.Key, own.wanted, e.Desired.Allow); err != nil {
			return err
		}
		s.forget(e.Key.Slot())
		updated, err = s.describe(e.Key)
		return finalIf(err)
	})
	return updated, err
}

func (s *Session) planInPlace(ctx context.Context, e Edit, own *intent) (*trial, *plan.Plan, error) {
	s.judgeConnector(e, own)
	t, err := s.try(own, true)
	if err != nil {
		return nil, nil, err
	}
	if t.object != t.standing {
		return nil, nil, fmt.Errorf("the statement defines %s", own.wanted.Key)
	}
	t, p, err := s.settle(ctx, e, t, true, false)
	switch users := blockers(t.Routes, t.standing); {
	case err != nil:
		return nil, nil, t.whenLacking(err)
	case t.drops():
		return nil, nil, errors.New(t.reason())
	case len(users) > 0:
		return nil, nil, notYet{fmt.Errorf("%v would have to be stopped first", users)}
	}
	return t, p, nil
}

// whenLacking marks an error as worth waiting out, if another resource may yet cure it.
func (t *trial) whenLacking(err error) error {
	if lacksSomething(t.object) {
		return notYet{err}
	}
	return err
}

// Delete stops the object's own query and drops it, and keeps its topic. An object that is
// gone is no error. While anything else uses it, nothing is sent. awaits is that of its plan.
func (s *Session) Delete(ctx context.Context, key identity.Key, awaits ...identity.Key) error {
	err := s.change(ctx, func(bool) error {
		for _, node := range append(slices.Clip(awaits), key.Slot()) {
			s.leaving[node] = true
		}
		if err := s.reread(ctx, key, nil); err != nil || !s.exists(key) {
			return errors.Join(err, s.checkListed(key.Kind))
		}
		scope, users := s.usersOf(key)
		if len(users) > 0 {
			return notYet{fmt.Errorf("%s is still used by %v, so it was not dropped. Remove those first, or have their "+
				"resources refer to this one; or undo the edit and apply, which restores what has been dropped", key, users)}
		}
		p, err := plan.Remove(script.FromState(s.live.part(scope)), []identity.Key{key}, plan.WithCatalog(s.environment()))
		if err == nil {
			_, err = s.run(ctx, p, scope, key, nil, nil)
		}
		return err
	})
	_ = s.turn.Acquire(context.WithoutCancel(ctx), 1) // which cannot fail
	defer s.turn.Release(1)
	delete(s.leaving, key.Slot())
	return err
}

func (s *Session) change(ctx context.Context, attempt func(patient bool) error) error {
	err := s.persist(ctx, func(patient bool) error {
		s.applying = true
		return attempt(patient)
	})
	return rewordIf(err)
}

func rewordIf(err error) error {
	if err != nil {
		return reworded{err}
	}
	return nil
}

type reworded struct{ error }

func (e reworded) Error() string { return attribute.Reword(e.error.Error()) }
func (e reworded) Unwrap() error { return e.error }

func finalIf(err error) error {
	if err != nil {
		return final{err}
	}
	return nil
}

// run sends the steps of a plan for one object, which then has the definition wanted, or is
// gone if that is nil. Terraform has shown the plan's hazards; any that turn up now must be allowed.
func (s *Session) run(ctx context.Context, p *plan.Plan, scope nodes, key identity.Key, wanted *script.Definition,
	allow []string,
) (apply.Result, error) {
	sent := false
	read := func(ctx context.Context) (*cluster.State, error) {
		var err error
		switch {
		case !sent && key.Kind == identity.Insert && wanted != nil:
			err = s.reread(ctx, identity.SourceSlot(wanted.Statement.Text()), nil)
		case !sent:
			err = s.reread(ctx, key, nil)
		case key.Kind == identity.Insert && wanted != nil: // to see that it runs once
			err = s.reread(ctx, key, wanted)
		default: // something has gone wrong
			err = s.readAll(ctx)
		}
		if wanted != nil {
			scope = scope.with(reach(s.links.up, key.Slot()))
		}
		return s.live.part(scope), err
	}
	result, err := apply.Run(ctx, s.client, p, apply.WithConnect(s.outside.Connect), apply.WithReader(read),
		apply.Allow(p.Hazards()...), allowing(allow), apply.WithProgress(func([]plan.Step) { sent = true }))
	if !sent {
		return result, adviseAllow(err)
	}
	s.changed(ctx)
	if err == nil && wanted == nil {
		s.live.remove(key)
	} else if err == nil {
		err = s.reread(ctx, key, wanted)
	}
	if err != nil {
		s.live = nil
	}
	return result, finalIf(err)
}

// adviseAllow spells out the hazards that stop a plan.
func adviseAllow(err error) error {
	var refused *apply.HazardError
	if !errors.As(err, &refused) {
		return err
	}
	details := ""
	for _, h := range refused.Hazards {
		details += fmt.Sprintf("\n\nHazard %s on %s: %s", h.Code, h.Object, h.Message)
	}
	return final{fmt.Errorf("%w; to accept them, add them to allow%s", err, details)}
}
