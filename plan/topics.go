package plan

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// topics follows, step by step, which topics and schemas a plan makes.
type topics struct {
	*planner
	// listed says that the world has every topic that exists.
	listed bool
	// made holds those that a CREATE of this plan makes, and registered those whose
	// schemas one registers.
	made, registered map[string]bool
	// connectors holds those of the source connectors that are created or changed.
	connectors []connect.Topics
	// unjudged holds the objects that a dry run cannot judge, and madeUnjudged the topics they make.
	unjudged     map[identity.Key]bool
	madeUnjudged map[string]bool
}

func (p *planner) newTopics() *topics {
	t := &topics{
		planner: p, listed: p.state == nil || p.state.Topics != nil,
		made: map[string]bool{}, registered: map[string]bool{},
		unjudged: map[identity.Key]bool{}, madeUnjudged: map[string]bool{},
	}
	for _, o := range p.routes.Objects {
		if o.Key.Kind == identity.Connector && o.Action != "" && connect.IsSource(o.New.Statement.Node) {
			t.connectors = append(t.connectors, connect.TopicsOf(o.New.Statement.Node))
		}
	}
	return t
}

func (t *topics) exists(name string) bool {
	_, known := t.routes.Before.Topic(name)
	if server := t.state; server != nil && server.Topics != nil {
		_, known = server.Topics[name] // a source's may have been deleted
	}
	return known
}

// create notes a creation. It reports whether that surely makes the object's topic, or
// is on one that an earlier step has made.
func (t *topics) create(o *route.Object, waits bool) (newTopic bool) {
	d := o.New
	isUnjudged := func(slot identity.Key) bool { return t.unjudged[slot] }
	if waits || t.isAwaited(d) || len(t.unjudged) > 0 && slices.ContainsFunc(d.Needs(), isUnjudged) {
		t.unjudged[o.Key.Slot()] = true
	}
	if !o.Key.Kind.IsSource() {
		return false
	}
	name := d.Source.Topic.Name
	if t.creates(d) && !t.exists(name) && !t.made[name] {
		t.made[name], t.madeUnjudged[name] = true, t.unjudged[o.Key.Slot()]
	}
	if d.Plan != nil || d.Statement.Declares(property.Value) && !t.exists(name) {
		t.registered[name] = true
	}
	return t.made[name] && t.listed
}

func (t *topics) creates(d *engine.Definition) bool {
	return d.Plan != nil || d.Statement.Property(property.Partitions) != nil || t.earlierSizing(d) != nil
}

// isAwaited reports whether a source needs a topic or a schema that only running the plan makes.
func (t *topics) isAwaited(d *engine.Definition) bool {
	if !d.Key.Kind.IsSource() || d.Plan != nil {
		return false
	}
	name := d.Source.Topic.Name
	fed := slices.ContainsFunc(t.connectors, func(c connect.Topics) bool { return c.MayInclude(name) })
	return t.infersNew(d) || t.madeUnjudged[name] || fed && (infers(d) || !t.creates(d) && !t.exists(name) && !t.made[name])
}

// infersNew reports whether a source takes its columns from a schema that the plan
// registers. A server validates a request against the registry as it was before.
func (t *topics) infersNew(d *engine.Definition) bool {
	return d.Key.Kind.IsSource() && infers(d) && t.registered[d.Source.Topic.Name]
}

func infers(d *engine.Definition) bool {
	return d.Plan == nil && (d.Statement.Infers(property.Key) || d.Statement.Infers(property.Value))
}
