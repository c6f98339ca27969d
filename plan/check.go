package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// check finds what stops the plan, once each object's route is known.
func (p *planner) check() {
	for _, key := range p.routes.NotFound {
		if p.desired == nil {
			p.stop(ErrNotFound, "cannot drop %s: there is no such object", key)
		} else {
			p.stop(ErrNotFound, "cannot taint %s: the scripts do not define it", key)
		}
	}
	if p.desired == nil {
		p.checkCascade()
		return
	}
	p.refuse(p.desired.History.Findings)
	p.checkConnectors()
	changedFiles := map[*ast.File]bool{}
	for _, o := range p.routes.Objects {
		if o.New == nil {
			continue
		}
		changedFiles[o.New.Statement.File] = changedFiles[o.New.Statement.File] || o.Action != ""
		p.checkNeeds(o)
		if o.Action != "" && p.checkStatement(o) {
			p.checkVerdict(o)
			p.checkReuse(o)
		}
	}
	for _, statement := range p.desired.History.Others {
		if statement.Kind == ast.Set && changedFiles[statement.File] {
			p.refuse(p.routes.After.Check(statement))
		}
	}
	if p.errs == nil && !p.Partial { // else what is in the way may only follow from a wrong statement
		p.checkLacked()
	}
}

// refuse stops the plan at each certain finding, and reports whether there was none.
func (p *planner) refuse(findings []finding.Finding) bool {
	certain := finding.Errors(findings)
	for _, f := range certain {
		kind := ErrInvalid
		if f.Code == finding.TopicConflict {
			kind = ErrNewTopic
		}
		p.errs = append(p.errs, obstacle{kind, f.Err()})
	}
	return len(certain) == 0
}

func (p *planner) checkCascade() {
	for _, o := range p.routes.Objects {
		if o.Cause != nil && !p.cascade && !o.IsInsert() {
			p.stop(ErrInTheWay, "%s is in the way: %s; --cascade drops it too", o.Key, o.Why)
		}
	}
}

// checkLacked stops at the objects that the scripts lack, and that cannot stay as they are.
func (p *planner) checkLacked() {
	newlyWritten := map[string]bool{}
	for _, o := range p.routes.Objects {
		if o.IsInsert() && !o.Stands() {
			newlyWritten[o.New.Statement.Text()] = true
		}
	}
	for _, o := range p.routes.Objects {
		switch {
		case o.IsLeftOver() && (o.InTheWay || p.routes.Defined(identity.SourceSlot(o.Sink)) != nil):
			p.stop(ErrInTheWay, "%s is still closing, which apply waits for; if it stays, remove it with --drop",
				o.Describe())
		case o.InTheWay:
			p.stop(ErrInTheWay, "the scripts do not define %s, so it could not be put back, but %s; %s",
				o.Describe(), o.Why, p.remedy(o))
		case o.New != nil || o.Removed || !o.IsInsert() || !p.routes.IsOwned(o) || p.restoring:
		case newlyWritten[o.Sink] || !p.Prune && p.routes.Defined(identity.SourceSlot(o.Sink)) != nil:
			p.stop(ErrInTheWay, "%s is not in the scripts; it may be the old text of an edited one, and both must never run; %s",
				o.Describe(), p.remedy(o))
		}
	}
}

// remedy says how to get an undefined object out of the way.
func (p *planner) remedy(o *route.Object) string {
	if p.routes.WhyNeverPruned(o) != "" {
		return "remove it with --drop"
	}
	return "add it to them, or remove it with --prune"
}

func (p *planner) checkConnectors() {
	taken := map[string]*route.Object{} // by upper-case name, as the server tells them apart
	for _, o := range p.routes.Objects {
		if o.Key.Kind == identity.Connector && o.Stands() && (o.New != nil || !o.Removed) {
			taken[strings.ToUpper(o.Key.Name)] = o
		}
	}
	for _, o := range p.routes.Objects {
		if o.Key.Kind != identity.Connector || o.New == nil {
			continue
		}
		switch other := taken[strings.ToUpper(o.Key.Name)]; {
		case o.Stands() && o.Was == nil && !o.Tainted && !p.trustConnectors:
			p.stopAt(o, ErrUndecided, "%s exists, but a server does not reveal its settings, so an edit would be missed; "+
				"compare them with --connect URL or --from PATH, or go on with --assume-connectors-unchanged", o.Key)
		case o.Stands():
		case p.state != nil && p.state.ConnectorsUnknown:
			p.stopAt(o, ErrUndecided, "it is not known whether %s exists: the server could not list its connectors", o.Key)
		case other != nil:
			p.stopAt(o, ErrInvalid, "%s cannot exist beside %s, whose name differs only in case", o.Key, other.Key)
		default:
			taken[strings.ToUpper(o.Key.Name)] = o
		}
	}
}

// checkNeeds stops the removal of what the scripts use.
func (p *planner) checkNeeds(o *route.Object) {
	if !p.Prune && len(p.desired.History.Removals) == 0 {
		return
	}
	for _, slot := range o.New.Needs() {
		if needed := p.routes.Standing(slot); needed != nil && needed.Removed && needed.New == nil && !needed.InTheWay {
			p.stopAt(o, ErrInvalid, "%s needs %s, which would be dropped, as %s; define it in the scripts",
				o.Key, needed.Key, needed.Why)
		}
	}
}

// checkStatement reports whether a server would take the statement, as far as that can be told.
func (p *planner) checkStatement(o *route.Object) bool {
	external := o.New.Missing && p.reliesOnExternals(o)
	findings := p.routes.Findings(o)
	if p.Partial && o.Removed { // the plan that creates it again will not know that it ran
		findings = o.New.Findings
	}
	findings = slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		return external && (f.Code == finding.UnknownSource || f.Code == finding.UnknownType) ||
			f.Code == finding.TopicConflict && o.Stands() // its verdict says so
	})
	for _, f := range findings {
		if f.Warning && !f.IsSilenced() && !p.keepsTopic(o) {
			p.notice(warning, o.Key, "%v", f.Err())
		}
	}
	for _, h := range p.hazards[o] {
		if h.Certain {
			p.stopAt(o, ErrInvalid, "%s", h.Message)
		}
	}
	return p.refuse(findings)
}

// reliesOnExternals reports whether all that a definition needs and nothing
// defines was needed by the older scripts too, and so must exist.
func (p *planner) reliesOnExternals(o *route.Object) bool {
	return p.state == nil && !slices.ContainsFunc(o.New.Needs(), func(slot identity.Key) bool {
		_, mentioned := p.routes.Graph().Node(slot)
		known := slot.Kind == identity.Source && p.routes.After.Source(slot.Name) != nil
		return !mentioned && !known && p.routes.Defined(slot) == nil
	})
}

func (p *planner) checkVerdict(o *route.Object) {
	if !o.Stands() {
		return
	}
	switch outcome := cmp.Or(o.Rebuild, &o.Outcome); {
	case p.keepsTopic(o) && o.Key.Kind.IsSource(): // its statement is pinned to the topic
	case outcome.Verdict == upgrade.NewTopic && !outcome.Undecided:
		p.stopAt(o, ErrNewTopic, "%s needs a new topic (new_topic): %s", o.Key, outcome.Reason)
	case !o.Tainted && p.mayHaveDefaultTopic(o):
		p.stopAt(o, ErrUndecided, "it is not known whether %s is the default topic of %s, as the server would not show its "+
			"topic prefix; write KAFKA_TOPIC, or use --taint %s to move it", o.Topic, o.Key, taintName(o.Key))
	case o.Undecided && o.Rebuild == nil && o.Action != deps.Replace:
		p.stopAt(o, ErrUndecided, "it is not known what %s needs, so nothing is dropped: %s; --taint %s recreates it",
			o.Key, o.Reason, taintName(o.Key))
	}
}

// checkReuse stops an INSERT INTO that would take over the ID of a query that joins. The
// server refuses that in one request, and corrupts the output in two.
func (p *planner) checkReuse(o *route.Object) {
	if o.IsInsert() && o.Key.Query == "" && o.Old != nil && (len(o.Old.Inputs()) > 1 || len(o.New.Inputs()) > 1) {
		p.stopAt(o, ErrInvalid, "%s has to start again (%s), and the ID of a query that joins must never be used twice; "+
			"give it another QUERY_ID, and remove the old one with --prune", o.Key, cmp.Or(o.Why, o.Reason))
	}
}

// mayHaveDefaultTopic reports whether a source would be rebuilt on another topic,
// although a prefix that the server did not show could explain the one it has.
func (p *planner) mayHaveDefaultTopic(o *route.Object) bool {
	return p.state != nil && p.state.Properties.Unknown && o.Removed && o.Key.Kind.IsSource() &&
		o.New.Statement.Property(property.Topic) == nil && o.Topic != o.New.Source.Topic.Name &&
		strings.HasSuffix(o.Topic, o.Key.Name)
}

func taintName(key identity.Key) string {
	if key.Kind.IsSource() {
		return ast.QuoteName(key.Name)
	}
	return key.String()
}
