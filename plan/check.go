package plan

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// check finds what stops the plan, once each object's fate is known.
func (p *planner) check() {
	newlyWritten := map[string]bool{}
	connectors := map[string]*object{} // by upper-case name, as the server tells them apart
	for _, o := range p.objects {
		if o.isInsert() && !o.stands() {
			newlyWritten[o.New.Sink()] = true
		} else if o.ID.Kind == identity.Connector && o.stands() {
			connectors[strings.ToUpper(o.ID.Name)] = o
		}
	}
	for _, o := range p.objects {
		switch {
		case o.New == nil:
			if o.isInsert() && !o.removed && (newlyWritten[o.sink] || !p.prune && p.defined[identity.SourceSlot(o.sink)] != nil) {
				p.stop(ErrInTheWay, "%s is not in the scripts; it may be the old text of an edited one, and both must never run; %s", o.describe(), p.remedy(o))
			}
		case o.ID.Kind == identity.Connector && !o.stands():
			p.checkNewConnector(o, connectors)
		default:
			p.checkNeeds(o)
			if o.Verdict == diff.Same && o.action == "" || p.checkStatement(o) {
				p.checkVerdict(o)
			}
		}
	}
}

func (p *planner) checkNewConnector(o *object, others map[string]*object) {
	name := strings.ToUpper(o.ID.Name)
	if p.state != nil && p.state.ConnectorsUnknown {
		p.stopAt(o.New.Definition, ErrUndecided, "it is not known whether %s exists: the server could not list its connectors", o.ID)
	} else if other := others[name]; other != nil {
		p.stopAt(o.New.Definition, ErrInvalid, "%s cannot exist beside %s, whose name differs only in case", o.ID, other.ID)
	}
	others[name] = o
}

// needs returns the slots of what must exist for a definition to be created.
func (o *object) needs() []identity.Key {
	var slots []identity.Key
	for _, name := range o.New.Reads() {
		slots = append(slots, identity.SourceSlot(name))
	}
	if o.isInsert() {
		slots = append(slots, identity.SourceSlot(o.New.Sink()))
	}
	for _, name := range o.New.Types() {
		slots = append(slots, identity.Key{Kind: identity.Type, Name: name})
	}
	return slots
}

// checkNeeds stops a prune of what the scripts use.
func (p *planner) checkNeeds(o *object) {
	if !p.prune {
		return
	}
	for _, slot := range o.needs() {
		if needed := p.standing[slot]; needed != nil && needed.removed && needed.New == nil {
			p.stopAt(o.New.Definition, ErrInvalid, "%s needs %s, which the scripts do not define and --prune would drop; add it to them", o.ID, needed.ID)
		}
	}
}

// checkStatement reports whether a server would take the statement, as far as
// that can be told here.
func (p *planner) checkStatement(o *object) bool {
	var faults []*syntax.Error
	if p.state == nil || o.Old == nil || len(o.Old.Problems) == 0 { // else this server takes what the catalog would not
		faults = append(faults, o.Problems...)
	}
	if !p.reliesOnExternals(o) {
		faults = append(faults, o.New.Missing...)
	}
	for _, fault := range faults {
		p.errs = append(p.errs, obstacle{ErrInvalid, fault})
	}
	return len(faults) == 0
}

// reliesOnExternals reports whether all that a definition needs and nothing
// defines was needed by the older scripts too, and so must exist.
func (p *planner) reliesOnExternals(o *object) bool {
	if p.state != nil {
		return false
	}
	for _, slot := range o.needs() {
		if _, mentioned := p.graph.Node(slot); !mentioned && p.defined[slot] == nil {
			return false
		}
	}
	return true
}

func (p *planner) checkVerdict(o *object) {
	switch {
	case o.Verdict == diff.NewTopic && o.keepsTopic: // its statement is pinned to the topic
	case o.Verdict == diff.NewTopic && !o.Undecided:
		p.stopAt(o.New.Definition, ErrNewTopic, "%s needs a new topic (new_topic): %s", o.ID, o.Reason)
	case !o.tainted && p.mayHaveDefaultTopic(o):
		p.stopAt(o.New.Definition, ErrUndecided, "it is not known whether %s is the default topic of %s, as the server would not show its topic prefix; "+
			"write KAFKA_TOPIC, or use --taint %s to move it", o.topic, o.ID, taintName(o.ID))
	case o.Undecided && !o.removed:
		p.stopAt(o.New.Definition, ErrUndecided, "it is not known what %s needs, so nothing is dropped: %s; --taint %s recreates it",
			o.ID, o.Reason, taintName(o.ID))
	}
}

// mayHaveDefaultTopic reports whether a source would be rebuilt on another topic,
// although a prefix that the server did not show could explain the one it has.
func (p *planner) mayHaveDefaultTopic(o *object) bool {
	return p.state != nil && p.state.Properties.Unknown && o.removed && !o.keepsTopic && o.ID.Kind.IsSource() &&
		o.New.Statement.Property(property.Topic) == nil && o.topic != o.New.Source.Topic.Name && strings.HasSuffix(o.topic, o.ID.Name)
}

func taintName(key identity.Key) string {
	if key.Kind.IsSource() {
		return ast.QuoteName(key.Name)
	}
	return key.String()
}
