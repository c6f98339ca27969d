package diff

import (
	"fmt"
	"slices"
	"sync"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/script"
)

// context is what the comparisons of two scripts' objects share.
type context struct {
	options
	before, after *catalog.Catalog
	// exact says that there is a catalog, so different spellings may be the same.
	exact bool
	live  bool // the old side is a server's state
	// changed holds, by slot, the verdicts other than Same that are in so far.
	changed map[identity.Key]outcome
	// inserts holds the sinks of the INSERT INTO queries that both sides have.
	inserts map[string]bool

	findTopics sync.Once
	topics     map[string]bool // see topicInUse
}

type outcome struct {
	verdict   Verdict
	undecided bool
}

func compareScripts(old, updated *script.Script, o options) (*Report, error) {
	for _, unreadable := range old.Unreadable {
		if updated.Lookup(unreadable.Key) != nil {
			return nil, fmt.Errorf("cannot compare with %s: %w", unreadable.Key, unreadable.Err)
		}
	}
	c := newContext(old, updated, o)
	report := &Report{Objects: make([]Object, 0, len(updated.Definitions))}
	if len(old.Definitions)+len(updated.Definitions) == 0 {
		report.StatementsDiffer = !slices.EqualFunc(old.Skipped, updated.Skipped, (*ast.Node).Equal)
	}

	partners := c.pairUnnamedInserts(old, updated)
	for _, after := range c.after.Definitions() {
		before := old.Lookup(after.Key)
		if before == nil {
			before = partners[after.Definition]
		}
		object := c.object(before, after)
		if object.Verdict != Same && len(updated.Definitions) > 1 { // else nothing can rest on it
			c.changed[after.Key.Slot()] = outcome{object.Verdict, object.Undecided}
		}
		report.Objects = append(report.Objects, object)
	}
	for _, before := range slices.Backward(c.before.Definitions()) {
		if updated.Lookup(before.Key) == nil && partners[before.Definition] == nil {
			report.Objects = append(report.Objects, c.dropped(before))
		}
	}
	return report, nil
}

func newContext(old, updated *script.Script, o options) *context {
	c := &context{options: o, changed: map[identity.Key]outcome{}, inserts: map[string]bool{}}
	c.live = old.Server != nil
	c.observed = o.observed || c.live
	c.exact = o.catalog != nil || c.live || len(old.Definitions) > 1 || len(updated.Definitions) > 1
	if base := o.catalog.WithSettings(o.settings()); c.observed {
		c.before = base.WithStored(old)
		c.after = c.before.With(updated)
	} else {
		c.before = base.With(old)
		c.after = c.before.Replace(updated)
	}
	for _, d := range updated.Definitions {
		if d.Key.Kind == identity.Insert && old.Lookup(d.Key) != nil {
			c.inserts[d.Sink()] = true
		}
	}
	return c
}

// topicInUse reports whether some source of the new side is on a topic.
func (c *context) topicInUse(name string) bool {
	c.findTopics.Do(func() {
		c.topics = map[string]bool{}
		for _, d := range c.after.Definitions() {
			if d.Key.Kind.IsSource() {
				c.topics[d.Source.Topic.Name] = true
			}
		}
	})
	return c.topics[name]
}

// pairUnnamedInserts finds the INSERT INTO queries that are the same although
// their keys, which follow the canonical text, are not. The result leads from
// either one to the other.
func (c *context) pairUnnamedInserts(old, updated *script.Script) map[*script.Definition]*script.Definition {
	// Past this many on one route, the rest count as dropped and created.
	const maxCandidates = 16
	type route struct{ sink, source string }
	var candidates map[route][]*script.Definition
	for _, d := range old.Definitions {
		if d.Key.Query != "" && updated.Lookup(d.Key) == nil {
			if candidates == nil {
				candidates = map[route][]*script.Definition{}
			}
			r := route{d.Sink(), d.Reads()[0]}
			candidates[r] = append(candidates[r], d)
		}
	}
	if candidates == nil {
		return nil
	}
	partners := map[*script.Definition]*script.Definition{}
	for _, d := range updated.Definitions {
		if d.Key.Query == "" || old.Lookup(d.Key) != nil {
			continue
		}
		onRoute := candidates[route{d.Sink(), d.Reads()[0]}]
		for _, candidate := range onRoute[:min(len(onRoute), maxCandidates)] {
			if partners[candidate] == nil && c.object(candidate, c.after.Resolve(d)).Verdict == Same {
				partners[candidate], partners[d], c.inserts[d.Sink()] = d, candidate, true
				break
			}
		}
	}
	return partners
}

// noChanges and noHazards keep the JSON arrays from being null. They have no
// capacity, so appending to one copies it.
var (
	noChanges = []Change{}
	noHazards = []Hazard{}
)

func (c *context) newObject(key identity.Key, verdict Verdict) Object {
	return Object{ID: key, Name: key.Name, Verdict: verdict, Changes: noChanges, Hazards: noHazards, context: c}
}

func (c *context) dropped(before *catalog.Definition) Object {
	o := c.newObject(before.Key, Drop)
	o.Old, o.Reason = before, "only the old side defines it"
	o.Hazards = c.dropHazards(before)
	return o
}

func (c *context) object(before *script.Definition, after *catalog.Definition) Object {
	o := c.newObject(after.Key, Same)
	o.New, o.Problems = after, after.Problems
	if before == nil {
		o.Verdict, o.Reason = Create, "only the new side defines it"
		if conflict := c.topicConflict(after); conflict != "" {
			o.Problems = append(slices.Clip(o.Problems), after.File.Errorf(after.Statement.Span.Start, "%s", conflict))
		}
		return o
	}
	o.Old = c.before.Resolve(before)
	o.Settings = settingChanges(o.Old, after)

	old := o.Old
	if old.Source != nil && old.Source == after.Source { // the catalog found nothing to work out anew
		return o
	}
	if c.observed {
		old, o.Inexact = c.reconciled(old, after)
	}
	masked := c.observed && after.Key.Kind == identity.Connector && hasMaskedValue(old.Statement)
	spelledAlike := !masked && old.Statement.Equal(after.Statement)
	if spelledAlike && (!c.exact || !c.observed && !c.usesChanged(after)) {
		return o
	}
	comparison := comparison{context: c, Object: &o, old: old, updated: after}
	comparison.unsure = old.Rebuilt || spelledAlike && after.Plan != nil &&
		slices.ContainsFunc(after.Plan.Inputs, func(input catalog.Input) bool { return c.changed[identity.SourceSlot(input.Name)].undecided })
	comparison.run(spelledAlike)
	return o
}

// usesChanged reports whether a definition rests on one that is not the same.
func (c *context) usesChanged(d *catalog.Definition) bool {
	if len(c.changed) == 0 {
		return false
	}
	if d.Plan != nil && slices.ContainsFunc(d.Plan.Inputs, func(input catalog.Input) bool { return c.changed[identity.SourceSlot(input.Name)].verdict != "" }) {
		return true
	}
	return slices.ContainsFunc(d.Types(), func(name string) bool {
		return c.changed[identity.Key{Kind: identity.Type, Name: name}].verdict != ""
	})
}

// survives reports whether a source, which has been compared already, keeps its
// topic, its formats and the columns that it has.
func (c *context) survives(source string) bool {
	verdict := c.changed[identity.SourceSlot(source)].verdict
	return verdict == "" || verdict == InPlace
}

// reconciled returns a stored definition without what the server added to it.
func (c *context) reconciled(stored, desired *catalog.Definition) (*catalog.Definition, []string) {
	e := reconciler{text: stored.File.Text, settings: c.before.Settings(), types: c.after, allTypes: c.catalog != nil || c.live, live: c.live, reporting: true}
	e.resolvable = c.exact && stored.Plan != nil && stored.Plan.Exact && desired.Plan != nil && desired.Plan.Exact
	clone := *stored.Definition
	clone.Statement = stored.Statement.Clone()
	if e.reconcile(clone.Statement, desired.Statement); stored.Rebuilt {
		e.inexact("the server keeps no text for it, and its description leaves things out")
	}
	return c.before.Resolve(&clone), e.reasons
}
