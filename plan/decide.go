package plan

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
)

// New plans the way from current to desired. current is a server's state, from
// [script.FromState], or else older scripts that are taken to have been applied.
func New(current, desired *script.Script, opts ...Option) (*Plan, error) {
	if len(desired.Definitions) == 0 {
		return nil, ErrEmpty
	}
	p := newPlanner(current, opts)
	report, err := diff.CompareScripts(current, desired, diff.WithCatalog(catalog.New(catalog.Settings{Version: p.version})))
	if err != nil {
		return nil, obstacle{ErrUndecided, err}
	}
	p.match(report)
	for _, key := range p.tainted {
		if o := p.find(p.defined, key); o != nil {
			o.tainted = true
		} else {
			p.stop(ErrNotFound, "cannot taint %s: the scripts do not define it", key)
		}
	}
	for _, o := range p.objects {
		p.decide(o)
	}
	wanted := deps.Combine(current, desired, deps.WithVersion(p.version))
	p.rebuildDependants(wanted)
	p.check()
	p.report()
	return p.finish(wanted)
}

// match pairs what the scripts define with what stands.
func (p *planner) match(report *diff.Report) {
	p.defined = make(map[identity.Key]*object, len(report.Objects))
	objects := make([]*object, 0, len(report.Objects))
	for _, compared := range report.Objects {
		if compared.New == nil {
			p.standing[compared.Old.Key.Slot()].lacked = compared.Old
			continue
		}
		key := compared.ID
		if compared.Old != nil {
			key = compared.Old.Key
		}
		o := p.standing[key.Slot()] // a server's connector stands, but has no old side
		if o == nil {
			o = &object{}
		}
		o.Object, o.keepsTopic = compared, compared.Verdict == diff.Same
		objects, p.defined[o.ID.Slot()] = append(objects, o), o
	}
	p.objects = append(objects, slices.DeleteFunc(p.objects, func(o *object) bool { return o.New != nil })...)
}

// decide settles what an object needs for its own sake.
func (p *planner) decide(o *object) {
	switch {
	case o.New == nil:
		if p.prune && p.whyNeverPruned(o) == "" {
			o.discard("the scripts do not define it")
		}
	case !o.stands():
		o.action, o.Reason = Create, "it does not exist yet"
	case o.tainted:
		o.rebuild("it is tainted")
	case o.Old == nil:
	case o.Verdict == diff.Recreate && !o.Undecided:
		o.removed, o.action = true, Create
	case o.Verdict != diff.Same && o.Verdict != diff.InPlace: // check stops the plan, unless it is rebuilt anyway
	case p.state != nil && o.Old.Query() != nil && len(o.node.QueryIDs) == 0:
		o.rebuild("its query is gone, so nothing writes to it")
		if release.OrReplace.In(p.version) { // with no query to upgrade, OR REPLACE starts one
			o.removed, o.action = false, Restart
		}
	case o.Verdict == diff.InPlace:
		o.action = Replace
	}
}

// rebuild has an object removed and created again.
func (o *object) rebuild(reason string) {
	o.Object, o.removed, o.action = o.Recreated(reason), true, Create
	if o.Old == nil { // a server's connector, which is compared with itself for want of its text
		o.Old = o.New
		o.Object = o.Recreated(reason)
	}
}

func (p *planner) whyNeverPruned(o *object) string {
	switch {
	case o.ID.Kind == identity.Connector:
		return "a connector"
	case o.node.Definition == nil:
		return "an object whose stored text is unreadable"
	case o.ID.Kind == identity.Stream:
		if o.ID.Name == "KSQL_PROCESSING_LOG" {
			return "the processing log"
		}
	}
	return ""
}

// rebuildDependants takes along whatever would block a DROP or a restart.
func (p *planner) rebuildDependants(wanted *deps.Graph) {
	var going []identity.Key
	for _, o := range p.objects {
		// The users of a type hold a copy, and have their own verdicts if it changes.
		if o.removed && (o.ID.Kind.IsSource() || o.ID.Kind == identity.Type && o.tainted) {
			going = append(going, o.node.Key)
		}
	}
	p.eachDependant(wanted, going, p.takeAlong)
	for _, o := range p.objects {
		// OR REPLACE would take a source's only writer for the query to upgrade.
		if sink := p.defined[identity.SourceSlot(o.sink)]; sink != nil && sink.action == Restart {
			p.takeAlong(o, "it writes to "+sink.ID.String()+", whose own query has to be restarted")
		}
	}
}

func (p *planner) takeAlong(o *object, reason string) {
	switch {
	case o.removed:
	case o.New != nil:
		o.rebuild(reason)
	default:
		o.removed = true // so that it is reported once
		p.stop(ErrInTheWay, "the scripts do not define %s, so it could not be put back, but %s; %s",
			o.describe(), reason, p.remedy(o))
	}
}

// remedy says how to get an undefined object out of the way.
func (p *planner) remedy(o *object) string {
	if p.whyNeverPruned(o) != "" {
		return "remove it with --drop"
	}
	return "add it to them, or remove it with --prune"
}
