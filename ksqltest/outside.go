package ksqltest

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// change makes one under the lock, and returns a nil error for a nil refusal.
func (s *Server) change(do func(*world) *refusal) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refused := do(s.world); refused != nil {
		return refused
	}
	return nil
}

// Topic returns the Kafka topic of that name.
func (s *Server) Topic(name string) (catalog.Topic, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if topic := s.world.topics[name]; topic != nil {
		return topic.Topic, true
	}
	return catalog.Topic{}, false
}

// SetTopic creates a topic, or changes one, as Kafka's own tools would. A zero
// setting keeps its value, which for a new topic is one partition, one replica
// and seven days.
func (s *Server) SetTopic(topic catalog.Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := engine.Topic{Topic: topic}.Or(*cmp.Or(s.world.topics[topic.Name], &brokersDefaults))
	s.world.topics[topic.Name] = &changed
}

// DeleteTopic deletes a topic, if there is one, and leaves its sources in place.
func (s *Server) DeleteTopic(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.world.topics, name)
	delete(s.world.records, name)
}

// RegisterSchema gives a topic's values a new latest schema in Schema Registry, whatever
// the level. The columns are written as in a CREATE: "id INT, name STRING". The schema has
// the subject's format, at first Avro, until a statement needs it in another.
func (s *Server) RegisterSchema(topic, columns string) error {
	err := s.change(func(w *world) *refusal {
		statements, refused := w.parse("CREATE STREAM S ("+columns+") WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON')", nil)
		if refused == nil {
			refused = w.expandTypes(statements[0].Node)
		}
		if refused != nil {
			return refused
		}
		d, _ := w.resolve(statements[0], nil) // what a server makes of such a stream does not matter
		fields, format, name := d.Source.Fields(property.Value), property.Avro, property.Value.Subject(topic)
		if fields == nil {
			return badStatement("none is a value column")
		}
		if latest, _ := w.registry.reader().Find(name, 0, ""); latest != nil {
			format = latest.Format
		}
		w.registry.append(name, w.registry.newID(inFormat(format, fields)))
		return nil
	})
	if err != nil {
		return fmt.Errorf("reading the columns: %w", err)
	}
	return nil
}

// RegisterSchemaText registers a schema under a subject as a producer would, so the
// subject's level may refuse it. It returns the schema's ID.
func (s *Server) RegisterSchemaText(subject string, schema client.Registered) (id int, err error) {
	err = s.change(func(w *world) *refusal {
		number, refused := w.registry.register(subject, schema)
		if refused == nil {
			id = w.registry.version(subject, number).ID
		}
		return refused
	})
	return id, err
}

// SetCompatibility sets a subject's level, such as NONE or FULL_TRANSITIVE. The subject ""
// stands for the global level, which starts as BACKWARD.
func (s *Server) SetCompatibility(subject, level string) error {
	return s.change(func(w *world) *refusal { return w.registry.setLevel(subject, strings.ToUpper(level)) })
}

// FailQuery puts a query in the ERROR state, with one error, until it is replaced or resumed.
func (s *Server) FailQuery(id string) error {
	return s.change(func(w *world) *refusal {
		q, refused := w.query(id)
		if refused == nil {
			q.status = cluster.Failed
			w.queries[q.id] = q
		}
		return refused
	})
}

// SetOffsets says how far a query has read, with one offset for each partition in order.
// A Committed of 0 is none, and as on a server, a topic with none at all is not reported.
// A topic whose offsets span records then holds some. Without this call, a query has read
// all there is, and its empty partitions are reported as such.
func (s *Server) SetOffsets(id string, offsets ...cluster.Offset) error {
	return s.change(func(w *world) *refusal {
		q, refused := w.query(id)
		if refused != nil {
			return refused
		}
		for _, o := range offsets {
			w.records[o.Topic] = max(w.records[o.Topic], o.End-o.Start)
		}
		q.offsets = orEmpty(offsets)
		w.queries[q.id] = q
		return nil
	})
}

// ConnectorConfig returns a connector's settings as they were received, secrets
// included. The name is exact: CREATE SINK CONNECTOR out makes OUT.
func (s *Server) ConnectorConfig(name string) (map[string]string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, ok := s.world.connectors[name]
	return maps.Clone(c.received), ok
}

// FailConnector fails the task of the connector with that exact name, until its settings change.
func (s *Server) FailConnector(name string) error {
	return s.change(func(w *world) *refusal {
		c, refused := w.connector(name)
		if refused == nil {
			c.failed = true
			w.connectors[name] = c
		}
		return refused
	})
}
