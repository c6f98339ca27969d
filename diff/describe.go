package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/hazard"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/pool"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// This file turns routes and their hazards into a report.

func compareScripts(old, updated *script.Script, routing route.Options) (*Report, error) {
	routes, err := route.Find(old, updated, routing)
	if err != nil {
		return nil, err
	}
	report := &Report{Objects: make([]Object, len(routes.Objects))}
	for i, o := range routes.Objects {
		report.Objects[i] = Describe(routes, o)
	}
	for _, h := range hazard.Append(nil, routes) {
		hurt := &report.Objects[h.Object.Index]
		hurt.Hazards = append(hurt.Hazards, Hazard{HazardCode(h.Code), h.Message, hurt.ID})
	}
	for _, h := range hazard.OfDrops(routes) {
		report.noteDrop(routes, h)
	}
	// Of a server's connectors, a comparison knows only those that Kafka Connect has described.
	report.Objects = slices.DeleteFunc(report.Objects, func(o Object) bool {
		return o.Verdict == Drop && o.At == syntax.Position{}
	})
	if len(old.Definitions)+len(updated.Definitions) == 0 {
		report.StatementsDiffer = !slices.EqualFunc(old.History.Others, updated.History.Others,
			func(a, b ast.Statement) bool { return a.Equal(b.Node) })
	}
	return report, nil
}

// noteDrop adds a hazard to its object. One that neither side defines is the same in both.
func (r *Report) noteDrop(routes *route.Routes, h hazard.OfDrop) {
	at := len(r.Objects) - 1
	if o := cmp.Or(routes.Defined(h.Key), routes.Standing(h.Key)); o != nil {
		at = o.Index
	} else if at < 0 || r.Objects[at].ID != h.Key {
		at++
		r.Objects = append(r.Objects, Object{ID: h.Key, Name: h.Key.Name, Verdict: Same, At: h.By.Position(), Changes: noChanges})
	}
	o := &r.Objects[at]
	o.Hazards = append(o.Hazards, Hazard{HazardCode(h.Code), h.Message, o.ID})
}

// single is pooled memory for compareSingle.
type single struct {
	route.Single
	hazards []hazard.Hazard
}

var singles pool.Pool[single]

// compareSingle is the short cut for one definition a side, of one object, which needs
// no memory but the report's. It returns nil for any other texts.
func compareSingle(old, updated string, w *engine.World, o *options) *Report {
	if o.observed || w.Server != nil || w.EarlierSchemas != nil {
		return nil
	}
	memory := engine.NewWorkspace(len(old) + len(updated))
	defer memory.Close()
	oldReading, newReading := o.readings(w)
	a, b := memory.Read(old, oldReading), memory.Read(updated, newReading)
	if a == nil || b == nil || a.Key != b.Key {
		return nil
	}
	after := w.Resolve(b, &memory.Arena)
	before := after
	if !a.Statement.Equal(b.Statement.Node) {
		before = w.ResolveOld(a, after, &memory.Arena)
	}
	if before.UsesItself() || after.UsesItself() {
		return nil
	}
	s := singles.Get(0)
	s.Find(before, after, o.routing(w))
	if before != after && s.Objects[0].Verdict == upgrade.Same { // that holds only if the old one has no fault either
		s.Find(w.Resolve(a, &memory.Arena), after, o.routing(w))
	}
	both := &struct {
		Report
		objects [1]Object
	}{}
	object := &both.objects[0]
	*object, both.Objects = Describe(&s.Routes, s.Objects[0]), both.objects[:]
	object.ID.Name = strings.Clone(object.ID.Name)
	object.Name = object.ID.Name
	s.hazards = hazard.Append(s.hazards, &s.Routes)
	if len(s.hazards) > 0 {
		object.Hazards = make([]Hazard, 0, len(s.hazards))
	}
	for _, h := range s.hazards {
		object.Hazards = append(object.Hazards, Hazard{HazardCode(h.Code), h.Message, object.ID})
	}
	clear(s.hazards)
	*s = single{hazards: s.hazards[:0]}
	singles.Put(s, 0)
	return &both.Report
}

// noChanges and noHazards keep the JSON arrays from being null. They have no
// capacity, so appending to one copies it.
var (
	noChanges = []Change{}
	noHazards = []Hazard{}
)

var verdicts = [...]Verdict{upgrade.Same: Same, upgrade.InPlace: InPlace, upgrade.Recreate: Recreate, upgrade.NewTopic: NewTopic}

// Describe is for this module's other packages. It leaves the hazards out.
func Describe(routes *route.Routes, o *route.Object) Object {
	object := Object{
		ID: o.Key, Name: o.Key.Name, Verdict: verdicts[o.Verdict], Reason: o.Reason, Restart: o.Restart,
		Undecided: o.Undecided, Assumes: o.Assumes, Inexact: o.Inexact, Changes: noChanges, Hazards: noHazards,
	}
	changes := o.Changes
	switch {
	case o.New == nil:
		object.Verdict, object.Reason = Drop, o.Why
		if o.Old != nil {
			object.At = o.Old.Statement.Position()
		}
		return object
	case !o.Stands():
		object.Verdict, object.Reason = Create, "only the new side defines it"
		if o.Former != nil {
			object.Reason, object.Replaces, changes = o.Why, o.Former.Key, o.Rebuild.Changes
		}
	case o.Was == nil:
		object.Verdict, object.Undecided = Recreate, true
		object.Reason = "a server does not reveal a connector's settings, so it is not known whether they differ"
	case o.Rebuild != nil:
		object.Along = o.Why
	}
	object.At = o.New.Statement.Position()
	if len(changes) > 0 {
		object.Changes = describeChanges(changes, o)
	}
	object.Settings = describeChanges(o.Settings, o)
	for _, f := range routes.Findings(o) {
		if f.Warning || f.Code == finding.UnknownSource || f.Code == finding.UnknownType ||
			f.Code == finding.TopicConflict && o.Verdict == upgrade.NewTopic {
			continue
		}
		object.Problems = append(object.Problems, f.Err())
		object.Refused = object.Refused || object.Verdict != Same && f.Code != finding.TopicConflict
	}
	return object
}

func describeChanges(changes []upgrade.Change, o *route.Object) []Change {
	if changes == nil {
		return nil
	}
	described := make([]Change, len(changes))
	for i, c := range changes {
		described[i] = Change{Action(c.Action), c.Path, c.Old, c.New, position(o.Was, c.OldAt), position(o.New, c.NewAt)}
	}
	return described
}

func position(d *engine.Definition, part *ast.Node) syntax.Position {
	if part == nil {
		return d.Statement.Position()
	}
	return d.Statement.File.Position(part.Span.Start)
}
