package ksqltest

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

var brokersDefaults = engine.Topic{
	Topic: catalog.Topic{Partitions: 1, Replicas: property.DefaultReplicas, RetentionMS: property.DefaultRetentionMS},
}

// ensureTopic creates a source's topic if it is missing. The engine has checked one that exists.
func (w *world) ensureTopic(d *engine.Definition) *refusal {
	topic := d.Requested.Topic
	switch {
	case d.Plan != nil && topic.Replicas == 0:
		return refuse(codeServerError, "Failed to guarantee existence of topic %s\n"+
			"Caused by: Replication factor must be larger than 0", topic.Name)
	case w.topics[topic.Name] != nil:
		return nil
	case topic.Partitions == 0 && d.Statement.Property(property.Partitions) == nil: // -1 asks for the default
		return badRequest("Topic '%s' does not exist. To create it, provide 'PARTITIONS'.", topic.Name)
	}
	created := d.Source.Topic.Or(brokersDefaults).Topic
	// An old sandbox does not learn the broker's default, so a query that inherits it
	// later in the request is refused, above.
	if w.isSandbox() && !release.SandboxKnowsReplicas.In(w.version) {
		created.Replicas = topic.Replicas
	}
	w.topics[topic.Name] = &engine.Topic{Topic: created}
	return nil
}

// deleteTopic is the DELETE TOPIC of a DROP, which comes before any other check.
func (w *world) deleteTopic(dropped source) *refusal {
	name, topic := dropped.Source.Name, dropped.topic()
	others := keysWhere(w.sources, func(s source) bool { return s.topic() == topic && s.Source.Name != name })
	switch {
	case dropped.Source.ReadOnly:
		return badRequest("Cannot delete topic for read-only source: %s", name)
	case others != nil:
		return refuse(codeServerError, "Refusing to delete topic. Found other data sources (%s) using topic %s",
			strings.Join(others, ", "), topic)
	case w.isSandbox() && !release.DeletesTopicInSandbox.In(w.version):
		return nil
	case w.isSandbox():
		delete(w.live.topics, topic) // the trap: validation deletes it for real
	}
	delete(w.topics, topic)
	delete(w.records, topic)
	for _, side := range property.Sides {
		w.registry.remove(side.Subject(topic))
	}
	return nil
}
