package hazard

import (
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// This file is about a new writer beside one that the scripts lack.

// strangers holds the writers that the desired side lacks.
type strangers struct {
	// queries holds those that go on running, by their topic.
	queries    map[string]*route.Object
	connectors []stranger
}

type stranger struct {
	*route.Object
	class    string
	isSource bool
	topics   connect.Topics
}

func (a *assessor) lacked() *strangers {
	if a.strangers != nil {
		return a.strangers
	}
	a.strangers = &strangers{}
	for _, o := range a.Objects {
		switch {
		case o.New != nil:
		case o.Key.Kind == identity.Connector:
			s := stranger{Object: o, class: a.Listed(o).Class, isSource: a.Listed(o).Kind == "SOURCE"}
			if d := a.Known(o); d != nil {
				n := d.Statement.Node
				s.class, s.isSource, s.topics = n.PropertyText(connect.Class), connect.IsSource(n), connect.TopicsOf(n)
			}
			a.strangers.connectors = append(a.strangers.connectors, s)
		case o.Removed:
		case o.IsInsert():
			history.Put(&a.strangers.queries, route.TopicOf(a.Before, o.Sink), o)
		case len(o.Node.QueryIDs) > 0 || a.Current.Server == nil && o.Old.Plan != nil:
			history.Put(&a.strangers.queries, o.Topic, o)
		}
	}
	return a.strangers
}

func (a *assessor) secondWriter(o *route.Object) {
	if o.New.Plan == nil || len(a.Objects) == 1 || a.Partial && o.IsInsert() { // its sink's writers are defined elsewhere
		return
	}
	topic := route.OutputOf(a.After, o.New)
	if route.OutputOf(a.Before, o.Old) == topic {
		return
	}
	if other := a.lacked().queries[topic]; other != nil {
		a.addSecond(o, other, "to the topic "+topic)
	}
	for _, other := range a.lacked().connectors {
		if a.keepsRunning(other) && other.isSource && other.topics.Known() && other.topics.MayInclude(topic) {
			a.addSecond(o, other.Object, "to the topic "+topic)
		}
	}
}

// keepsRunning is true even in a diff, unless a script drops it, since no prune removes a connector.
func (a *assessor) keepsRunning(s stranger) bool {
	_, dropped := a.Desired.History.Removals[s.Key]
	return !s.Removed || a.RemoveAll && !dropped
}

func (a *assessor) addSecond(o, other *route.Object, where string) {
	remedy := "--prune removes it"
	if other.Key.Kind == identity.Connector || a.WhyNeverPruned(other) != "" {
		remedy = "a DROP in the scripts, or --drop, removes it"
	}
	a.add(o, SecondWriter, "The scripts lack "+other.Describe()+", which goes on writing "+where+
		" beside it. If that is its old name, every record is written twice; "+remedy+".")
}

// connector is for one that is created or changed. Its offsets belong to its name.
func (a *assessor) connector(o *route.Object) {
	if o.Stands() {
		return
	}
	statement := o.New.Statement.Node
	topics, isSource := connect.TopicsOf(statement), connect.IsSource(statement)
	renamed := false
	for _, other := range a.lacked().connectors {
		alike := connect.SameClass(other.class, statement.PropertyText(connect.Class))
		sharesTopic := isSource && other.isSource && topics.Known() && other.topics.Known()
		if !alike && !sharesTopic || !topics.MayOverlap(other.topics) {
			continue
		}
		renamed = renamed || alike && (!a.keepsRunning(other) || other.topics.Known())
		switch {
		case !a.keepsRunning(other):
		case other.topics.Known():
			a.addSecond(o, other.Object, "the same records")
		default:
			a.addSecond(o, other.Object, "(it has the same class, and only --connect or --from could show its topics)")
		}
	}
	if renamed {
		a.add(o, OffsetsReset, "A connector's offsets belong to its name, "+
			"so this one starts from the beginning and delivers everything again.")
		if isSource {
			a.replaying = append(a.replaying, o)
		}
	}
	for topic, other := range a.lacked().queries {
		if isSource && topics.Known() && topics.MayInclude(topic) {
			a.addSecond(o, other, "to the topic "+topic)
		}
	}
}
