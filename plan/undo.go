package plan

import (
	"cmp"
	"maps"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/script"
)

// Undo plans how to put back what a group has removed, from a state in which it has
// stopped part-way. What it has changed in place, or restarted, keeps its new definition,
// and it is an error if that stands in the way.
func (p *Plan) Undo(group int, state *cluster.State) (*Plan, error) {
	now, err := p.look(state)
	if err != nil {
		return nil, err
	}
	before, err := p.request.newPlanner(script.FromState(p.State))
	if err != nil {
		return nil, err
	}
	var olds []*engine.Definition
	var removals map[identity.Key]history.Removal
	seen, paused := map[*route.Object]bool{}, map[identity.Key]bool{}
	for _, step := range p.Steps {
		o := cmp.Or(before.routes.Defined(step.ID), before.routes.Standing(step.ID))
		if step.Group != group || o == nil || seen[o] {
			continue
		}
		seen[o] = true
		switch old, is := before.routes.Known(o), now.object(step.ID); {
		case !o.Stands() && is != nil:
			history.Put(&removals, is.Node.Key.Slot(), history.Removal{Key: is.Node.Key, By: o.New.Statement})
		case old != nil && (o.Removed || o.Action == deps.Restart && (is == nil || len(is.Node.QueryIDs) == 0)):
			old = underReviewedSettings(old, cmp.Or(o.Successor, o).New)
			if is == nil && o.IsInsert() && len(old.Inputs()) > 1 { // the ID of a join must never come twice
				old.Statement.Node = old.Statement.Clone()
				old.Statement.RemoveProperties(func(key, _ string) bool { return key == property.QueryID })
			}
			olds, paused[old.Key] = append(olds, old), before.isPaused(o)
		}
	}
	undo := *p.request
	undo.Options = route.Options{Outside: p.request.Outside, HasCatalog: true}
	undo.restoring, undo.paused, undo.desired = true, paused, restore(olds, now.Before)
	undo.desired.History.Removals = removals
	return undo.plan(now.Current)
}

// underReviewedSettings has a query that is put back start where its successor would have,
// since that is what its hazards announced. Secret settings come from there too.
func underReviewedSettings(old, updated *engine.Definition) *engine.Definition {
	settings := map[string]string{}
	if updated != nil {
		for key, value := range updated.Settings {
			if setting.Name(key) == setting.OffsetReset || redacted(map[string]string{key: value})[key] != value {
				settings[key] = value
			}
		}
	}
	own := maps.Clone(old.Settings)
	maps.DeleteFunc(own, func(key, _ string) bool { return setting.Name(key) == setting.OffsetReset })
	maps.Copy(settings, own)
	definition, resolved := *old.Definition, *old
	definition.Settings, resolved.Definition = settings, &definition
	return &resolved
}
