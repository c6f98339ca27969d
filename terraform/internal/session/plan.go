package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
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
		if other := s.planned[own.wanted.Key.Slot()]; other != nil && other.wanted != nil && (e.isCreate() || other.old != own.old) {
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
	if planned.Effect != attribute.Keep && (own.wanted != nil || own.old.Kind.IsSource() || own.old.Kind == identity.Type) {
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

// judgeConnector adds what only Terraform's state can tell of a connector. It returns what is
// needed if the planner finds nothing to do, and the settings that an import has left out.
func (s *Session) judgeConnector(e Edit, own *intent) (unconfirmed attribute.Change, withheld []string) {
	if e.isCreate() || e.Replace || e.Desired.Settings == nil || own.wanted == nil {
		return unconfirmed, nil
	}
	if s.outside.Connect != nil {
		if !e.isImportedConnector() {
			return unconfirmed, nil
		}
		hidden := s.withheld(own.wanted)
		_ = attribute.AddSecrets(own.wanted.Statement.Node, hidden) // it has none of them
		if len(e.Desired.Secrets) > 0 {
			unconfirmed.Effect = attribute.Update // which marks the import as complete
		}
		return unconfirmed, slices.Sorted(maps.Keys(hidden))
	}
	switch unconfirmed = attribute.CompareSecrets(e.Digest, e.Desired.Secrets); {
	case unconfirmed.Effect == attribute.Replace:
		own.tainted = attribute.SecretChanges
	case e.isImportedConnector() && !maps.Equal(e.Prior.Settings, e.Desired.Settings):
		unconfirmed = attribute.Record(e.Key.String(), "a server never reveals a connector's settings")
	}
	return unconfirmed, nil
}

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
		return planned, true, fmt.Errorf("%s has to be dropped and created, but its new definition, or one that it reads, is "+
			"not known until apply, so nothing can tell whether the server will take it; apply that part first, with -target", subject)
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
				Detail:  f.Err().Error() + "\n\nIts create fails unless this apply makes that first. Refer to the resource that does.",
			})
		default:
			err = errors.Join(err, f.Err())
		}
	}
	return notes, err
}

// settle plans a trial, and again as a rebuild if Terraform may not take the planner's lighter route.
func (s *Session) settle(ctx context.Context, e Edit, t *trial, alone, dryRun bool) (*trial, *plan.Plan, error) {
	p, err := t.plan(s)
	if err != nil {
		return t, nil, err
	}
	why := whyRebuild(e, t, p)
	if why == "" && t.standing != nil && t.changes() {
		p, err = apply.CheckOffsets(ctx, s.client, p)
		if err == nil && dryRun {
			err = s.verify(ctx, p, t.object.Key)
		}
		if errors.As(err, new(*client.RefusedError)) && t.object.Undecided && !t.drops() {
			why = "the server cannot change it in place: " + t.object.Reason
		}
	}
	if why == "" {
		return t, p, err
	}
	t.own.tainted = why
	rebuilt, err := s.try(t.own, alone)
	if err != nil {
		return t, nil, err
	}
	return s.settle(ctx, e, rebuilt, alone, dryRun)
}

func (s *Session) verify(ctx context.Context, p *plan.Plan, subject identity.Key) error {
	err := apply.Verify(ctx, s.client, p, apply.WithConnect(s.outside.Connect))
	if errors.Is(err, client.ErrSendApart) {
		p.Notices = append(p.Notices, plan.Notice{
			Code: "unchecked", ID: subject, Message: "a server with shared runtimes cannot judge this in a dry run",
		})
		return nil
	}
	return err
}

func whyRebuild(e Edit, t *trial, p *plan.Plan) string {
	o := t.object
	if o != t.standing || o.Removed || len(o.Node.QueryIDs) == 0 {
		return ""
	}
	// An update is not guarded by prevent_destroy, so it may lose state only where that is allowed.
	var refused *apply.HazardError
	if o.Action == deps.Restart && errors.As(checkAllowed(hazardsOf(t, p), e.Desired.Allow), &refused) {
		return fmt.Sprintf("%s. With %v in allow, only its query would be restarted, and its readers left alone", o.Reason, refused.Codes)
	}
	for _, name := range ChangedProperties(e.Prior.Properties, e.Desired.Properties) {
		if o.Action == "" && setting.Tunes(name) && setting.Get(o.Old.Settings, name) != setting.Get(o.New.Settings, name) {
			return "'" + name + "' changes, which this query takes only when it starts"
		}
	}
	return ""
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
