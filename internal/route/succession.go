package route

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
)

// This file finds out who comes after whom on a topic.

// TopicOf returns the topic of a source, or a name that no topic has if that is not known.
func TopicOf(w *engine.World, name string) string {
	if source := w.Source(name); source != nil && source.Topic.Name != "" {
		return source.Topic.Name
	}
	return "of " + name
}

// OutputOf returns the topic to which a definition's query writes, or "" if it has no query.
func OutputOf(w *engine.World, d *engine.Definition) string {
	switch {
	case d == nil || d.Plan == nil:
		return ""
	case d.Key.Kind == identity.Insert:
		return TopicOf(w, d.Statement.Text())
	}
	return d.Source.Topic.Name
}

// findFormers pairs each new object with one that the desired side lacks, and whose topic
// or sink it takes over. That is how a rename looks, or an edit of an unnamed INSERT INTO.
func (r *Routes) findFormers() {
	var onTopic, onSink map[string]*Object
	var between map[ends][]*Object
	for _, o := range slices.Backward(r.Objects) {
		switch {
		case o.New != nil || o.Old == nil, r.Partial && r.whyRemoved(o) == "":
		case o.IsInsert():
			history.Put(&between, endsOf(o.Old), append(between[endsOf(o.Old)], o))
			if r.IsOwned(o) {
				history.Put(&onSink, o.Sink, o)
			}
		case o.Topic != "" && (onTopic[o.Topic] == nil || o.Old.Plan != nil):
			history.Put(&onTopic, o.Topic, o)
		}
	}
	for _, o := range r.Objects {
		switch {
		case o.Stands():
		case o.IsInsert():
			o.Former = onSink[o.New.Statement.Text()]
			if alike := between[endsOf(o.New)]; len(alike) > 0 {
				o.Former, between[endsOf(o.New)] = alike[0], alike[1:]
				o.Former.edited = true
			}
		case o.New.Plan != nil:
			o.Former = onTopic[o.New.Source.Topic.Name]
		case o.Key.Kind.IsSource() && !o.New.Source.Partial: // else it takes the topic's own schema
			if other := onTopic[o.New.Source.Topic.Name]; other != nil && r.whyRemoved(other) != "" {
				o.Former = other // one that stays is only read by it
			}
		}
		if o.Former != nil {
			outcome := r.Recreated(o.Former.Old, o.New)
			o.Rebuild, o.Was, o.Former.Successor = &outcome, o.Former.Old, o
		}
	}
}

// findEarlierQueries gives each query that is new on its topic the one that ends there,
// whether either is a source's own or an INSERT INTO.
func (r *Routes) findEarlierQueries() {
	var ending map[string]*Object
	for _, o := range r.Objects {
		topic := OutputOf(r.Before, o.Old)
		if topic != "" && (o.Removed || o.Action != "") && topic != OutputOf(r.After, o.New) {
			history.Put(&ending, topic, o)
		}
	}
	for _, o := range r.Objects {
		topic := OutputOf(r.After, o.New)
		if topic == "" || topic == OutputOf(r.Before, o.Was) {
			continue
		}
		if ended := ending[topic]; ended != nil {
			o.EarlierQuery, ended.Successor = ended.Old, o
		} else if _, exists := r.Before.Topic(topic); exists && !o.Stands() {
			o.EarlierQuery = r.previousOf(o) // it has gone missing since it was applied
		}
	}
}
