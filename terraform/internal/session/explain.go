package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// explain puts the planner's answer in Terraform's terms.
func (s *Session) explain(e Edit, t *trial, p *plan.Plan) (Planned, error) {
	o, own, effect := t.object, t.own, attribute.Keep
	reason := t.reason()
	switch {
	case o.Action == "":
		reason = "something upstream of it changes"
	case e.isCreate() || o == t.standing && !o.Removed:
		effect = attribute.Update
	case o != t.standing:
		effect, reason = attribute.Replace, "it takes the place of "+e.Key.String()
	default:
		effect = attribute.Replace
	}
	own.drops = t.drops()
	hazards := hazardsOf(t, p)
	planned := Planned{Change: attribute.Explain(o.Key, effect, reason, hazards)}
	if own.drops && o.New.Plan != nil {
		// No dry run asks Schema Registry, whose refusal would come after the drop.
		refusals := slices.DeleteFunc(hazards, func(h diff.Hazard) bool { return h.Code != diff.SchemaMayBeRefused })
		if err := apply.CheckHazards(refusals, allowing(e.Desired.Allow)); err != nil {
			return Planned{}, adviseAllow(err)
		}
	}
	if effect == attribute.Keep && own.previous == nil && o.Old != nil && len(o.Inexact) > 0 &&
		attribute.Unconfirmed(o.Old.Definition, own.wanted) {
		planned.Change = attribute.Record(o.Key.String(), strings.Join(o.Inexact, "; "))
	}
	planned.Notes = append(planned.Notes, notesOf(e, t, p)...)
	if effect == attribute.Keep {
		return planned, nil
	}
	planned.Forecast = t.forecast()
	for _, slot := range own.wanted.Needs() {
		if source := s.planned[slot]; slot.Kind == identity.Source && source != nil && source.drops {
			planned.Awaits = append(planned.Awaits, slot)
		}
	}
	users := blockers(t.Routes, t.standing)
	if len(users) > 0 {
		planned.Notes = append(planned.Notes, attribute.Note{
			Summary: "Other objects use " + e.Key.String(),
			Detail: fmt.Sprintf("These have to go first: %v. Those whose resources refer to it are rebuilt with it. "+
				"If any other is left, the apply stops there; undo the edit and apply to restore the rest.", users),
		})
	}
	return planned, s.checkNoneStays(e.Key, users)
}

// hazardsOf returns those that hurt the resource's object, and those that it causes to
// objects which stay.
func hazardsOf(t *trial, p *plan.Plan) (hazards []diff.Hazard) {
	for _, step := range p.Steps {
		for _, h := range step.Hazards {
			hurt := t.Standing(h.Object)
			switch {
			case h.Code == diff.ObjectDropped: // Terraform shows that itself
			case t.isOwn(h.Object), t.isOwn(step.ID) && (hurt == nil || !hurt.Removed):
				hazards = append(hazards, h)
			}
		}
	}
	return hazards
}

func (t *trial) isOwn(key identity.Key) bool {
	return key.Slot() == t.object.Key.Slot() || t.standing != nil && key.Slot() == t.standing.Node.Key.Slot()
}

func notesOf(e Edit, t *trial, p *plan.Plan) (notes []attribute.Note) {
	quiet := []plan.NoticeCode{"unmanaged", "unverified", "inexact"}
	if ChangedProperties(e.Prior.Properties, e.Desired.Properties) == nil {
		quiet = append(quiet, "setting_changed")
	}
	for _, notice := range p.Notices {
		// The query of a SOURCE table belongs to no object.
		unowned := notice.ID == identity.Key{} && (notice.Code == "unreachable" || t.own.wanted.Statement.IsReadOnly())
		if (unowned || t.isOwn(notice.ID)) && !slices.Contains(quiet, notice.Code) {
			notes = append(notes, noteOf(t.object.Key.String(), notice))
		}
	}
	for _, step := range p.Steps {
		if step.ID == t.object.Key && step.ID.Kind == identity.Connector && len(step.Changes) > 0 {
			var lines []string
			for _, change := range step.Changes { // the planner has redacted them
				lines = append(lines, change.Path+": "+cmp.Or(change.Old, "unset")+" -> "+cmp.Or(change.New, "unset"))
			}
			summary := "The settings of " + step.ID.String() + " change"
			notes = append(notes, attribute.Note{Summary: summary, Detail: strings.Join(lines, "\n")})
		}
	}
	return notes
}

func noteOf(subject string, notice plan.Notice) attribute.Note {
	return attribute.Note{Summary: subject + ": " + string(notice.Code), Detail: attribute.Reword(notice.Message)}
}
