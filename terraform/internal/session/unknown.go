package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// judgeUnknown settles an intent that cannot be judged before the apply. That may be created
// or tried in place, as neither drops anything.
func (s *Session) judgeUnknown(e Edit, t *trial, patient bool) (planned Planned, settled bool, err error) {
	own, subject := t.own, cmp.Or(e.Key.String(), e.Desired.Name)
	restsOnDoubt := slices.ContainsFunc(t.upstream, func(other *intent) bool { return other.doubtful })
	switch {
	case own.wanted != nil && t.isTaken():
		return planned, true, notYet{t.taken()}
	case e.isCreate() && own.wanted != nil:
		if err := s.awaited(t, patient && !restsOnDoubt); err != nil {
			return planned, true, err
		}
		if !restsOnDoubt && !lacksSomething(t.object) {
			return planned, false, nil
		}
		own.doubtful, planned.Effect = true, attribute.Update
		planned.Notes, err = notesOnLack(t.object, restsOnDoubt)
		return planned, true, err
	case own.wanted != nil && (!restsOnDoubt || !t.changes()):
		return planned, false, nil
	case e.Replace || t.drops() && (!t.standing.Undecided || t.standing.Cause != nil):
		return planned, true, fmt.Errorf("%s has to be dropped and created, but its definition, or one that it reads, "+
			"is not known until apply, so the server cannot judge it; apply that part first, with -target", subject)
	case e.isCreate():
		if key, err := attribute.ParseID(e.Desired.Shape.Kind, e.Desired.Name); err == nil && key.Kind != identity.Insert {
			s.planned[key.Slot()] = own // so that its readers do not wait for it
		}
		return planned, true, nil
	}
	own.doubtful = true
	return Planned{Change: attribute.NotKnownYet(subject)}, true, nil
}

// lacksSomething reports whether a definition needs a source, a type or a schema that is not there.
func lacksSomething(o *route.Object) bool {
	return o.New.Missing || slices.ContainsFunc(finding.Errors(o.New.Findings), func(f finding.Finding) bool {
		return f.Code == finding.BadSchema && o.New.Source.Partial
	})
}

// awaited is for a create with no reference to its sources, which Terraform may start too early.
func (s *Session) awaited(t *trial, patient bool) error {
	isLeaving := func(slot identity.Key) bool { return s.leaving[slot] }
	if patient && (t.object.New.Missing || slices.ContainsFunc(t.own.wanted.Needs(), isLeaving)) {
		return notYet{fmt.Errorf("%s waits for its sources", t.object.Key)}
	}
	return nil
}

// notesOnLack warns of what the apply may yet supply, and fails for any other fault.
func notesOnLack(o *route.Object, restsOnDoubt bool) (notes []attribute.Note, err error) {
	curable := []finding.Code{finding.UnknownSource, finding.UnknownType, finding.BadSchema}
	for _, f := range finding.Errors(o.New.Findings) {
		switch {
		case restsOnDoubt && o.New.Plan != nil:
		case slices.Contains(curable, f.Code):
			notes = append(notes, attribute.Note{
				Summary: o.Key.String() + " needs something that does not exist yet",
				Detail:  f.Err().Error() + "\n\nRefer to the resource that makes it, or this create may fail.",
			})
		default:
			err = errors.Join(err, f.Err())
		}
	}
	return notes, err
}
