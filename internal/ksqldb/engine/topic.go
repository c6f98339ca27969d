package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
)

// Topic is a Kafka topic, or what a statement demands of one.
type Topic struct {
	catalog.Topic
	// These mark the values that are only a default broker's, given to a topic that the
	// scripts create.
	assumedReplicas, assumedRetention bool
}

// Known returns the topic without the values that are assumed.
func (t Topic) Known() catalog.Topic {
	if t.assumedReplicas {
		t.Replicas = 0
	}
	if t.assumedRetention {
		t.RetentionMS = 0
	}
	return t.Topic
}

// Or returns t with the settings that it lacks taken from other.
func (t Topic) Or(other Topic) Topic {
	t.Name, t.Partitions = cmp.Or(t.Name, other.Name), cmp.Or(t.Partitions, other.Partitions)
	if t.Replicas == 0 {
		t.Replicas, t.assumedReplicas = other.Replicas, other.assumedReplicas
	}
	if t.RetentionMS == 0 {
		t.RetentionMS, t.assumedRetention = other.RetentionMS, other.assumedRetention
	}
	return t
}

var brokersDefaults = Topic{
	Topic:           catalog.Topic{Replicas: property.DefaultReplicas, RetentionMS: property.DefaultRetentionMS},
	assumedReplicas: true, assumedRetention: true,
}

// settleTopic works out what the statement demands of its topic, and what the topic then is.
func (r resolver) settleTopic() {
	s, w := r.Source, r.world
	written := r.Requested
	requested := Topic{Topic: catalog.Topic{
		Name: s.Layout.Topic, Partitions: max(written.Partitions, 0), Replicas: max(written.Replicas, 0),
		RetentionMS: written.RetentionMS,
	}}
	if r.Plan != nil {
		requested = requested.Or(w.parentTopic(r.Plan))
		requested.RetentionMS = TopicRetention(requested.RetentionMS, r.Statement.Node)
	}
	existing, exists := w.Topic(requested.Name)
	s.Topic, r.volatile = existing.Or(requested), r.volatile || exists
	s.Sizing = requested.Known()
	if r.Plan == nil {
		s.Sizing = requested.Or(s.Topic).Known()
	}
	// Without PARTITIONS the server does not create a declared source's topic.
	if !exists && !w.stored && r.Plan == nil && requested.Partitions != 0 {
		s.Topic = s.Topic.Or(brokersDefaults)
	}
	if w.description(s.Name) != nil && existing.Partitions != 0 { // the topic may have been resized since
		s.Sizing.Partitions = existing.Partitions
		s.Sizing.Replicas = min(cmp.Or(s.Sizing.Replicas, existing.Replicas), existing.Replicas)
	}
	if !r.ChecksRetention(w) && (r.Plan != nil || !release.Retention.In(w.Version)) {
		requested.RetentionMS, s.Sizing.RetentionMS = 0, 0
	}
	// A value such as -1 is not the one that would be inherited.
	s.Sizing.Partitions = cmp.Or(min(written.Partitions, 0), s.Sizing.Partitions)
	s.Sizing.Replicas = cmp.Or(min(written.Replicas, 0), s.Sizing.Replicas)
	r.Requested = requested
	if !exists || w.stored {
		return
	}
	if has := existing.Known().Replicas; has != 0 && has < requested.Replicas && r.comesFirstOn(requested.Name) {
		existing.Replicas = 0 // a later statement, though resolved sooner, may ask for fewer
	}
	if conflict := TopicConflict(existing.Known(), requested.Known()); conflict != "" {
		r.refuse(finding.TopicConflict, r.Statement.Node, "%s", conflict)
	}
}

// comesFirstOn reports whether this is the statement that creates a topic, in the script's order.
func (r resolver) comesFirstOn(topic string) bool {
	w := r.world
	if !w.building {
		return false
	}
	_, exists := w.base.Topic(topic)
	return !exists && !slices.ContainsFunc(w.script.Definitions[:w.script.Index(r.Key)], func(d *script.Definition) bool {
		return cmp.Or(d.Statement.PropertyText(property.Topic), w.TopicPrefix+d.Key.Name) == topic
	})
}

// ChecksRetention reports whether a server compares the retention of the source's topic.
func (d *Definition) ChecksRetention(w *World) bool {
	return release.Retention.In(w.Version) && (!d.Source.IsTable() || d.Source.Windowed())
}

// TopicRetention returns the retention of a query's topic: the longer of its written or
// inherited RETENTION_MS, if that is known, and its window's RETENTION.
func TopicRetention(retentionMS int64, statement *ast.Node) int64 {
	window := statement.Clause(ast.Window).Child(ast.Retention)
	if retentionMS == 0 || window == nil {
		return retentionMS
	}
	ms, _ := window.InMilliseconds()
	return max(retentionMS, ms)
}

// parentTopic returns the topic of a query's first source, with whatever later
// definitions on that topic have added to what is known of it.
func (w *World) parentTopic(q *Query) Topic {
	parent := q.Inputs[0].Source
	if parent == nil {
		return Topic{}
	}
	if t := parent.Topic; t.Partitions != 0 && t.Replicas != 0 && t.RetentionMS != 0 {
		return t
	}
	latest, _ := w.Topic(parent.Topic.Name)
	return parent.Topic.Or(latest)
}

// TopicConflict says why an existing topic is in a statement's way, or returns "" if
// the server would take it.
func TopicConflict(existing, requested catalog.Topic) string {
	var key string
	var has, needs int64
	switch {
	case existing.Partitions != 0 && requested.Partitions != 0 && existing.Partitions != requested.Partitions:
		key, has, needs = property.Partitions, int64(existing.Partitions), int64(requested.Partitions)
	case existing.Replicas != 0 && existing.Replicas < requested.Replicas:
		key, has, needs = property.Replicas, int64(existing.Replicas), int64(requested.Replicas)
	case existing.RetentionMS != 0 && requested.RetentionMS != 0 && existing.RetentionMS != requested.RetentionMS:
		key, has, needs = property.Retention, existing.RetentionMS, requested.RetentionMS
	default:
		return ""
	}
	return fmt.Sprintf("the topic %s has %s=%d, and the statement needs %d; ksqlDB never alters a topic, so write "+
		"the topic's own value, name another KAFKA_TOPIC, or change the topic with Kafka's tools",
		existing.Name, key, has, needs)
}
