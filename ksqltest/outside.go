package ksqltest

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// Topic returns the Kafka topic of that name.
func (s *Server) Topic(name string) (catalog.Topic, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	topic, ok := s.world.topics[name]
	return topic, ok
}

// SetTopic creates a topic, or changes one, as Kafka's own tools would. A zero
// setting keeps its value, which for a new topic is one partition, one replica
// and seven days.
func (s *Server) SetTopic(topic catalog.Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.world.topics[topic.Name]
	s.world.topics[topic.Name] = catalog.Topic{
		Name:        topic.Name,
		Partitions:  cmp.Or(topic.Partitions, old.Partitions, 1),
		Replicas:    cmp.Or(topic.Replicas, old.Replicas, 1),
		RetentionMS: cmp.Or(topic.RetentionMS, old.RetentionMS, defaultRetentionMS),
	}
}

// DeleteTopic deletes a topic, if there is one, and leaves its sources in place.
func (s *Server) DeleteTopic(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.world.topics, name)
}

// RegisterSchema gives a topic's values a schema in Schema Registry, as a
// producer would. The columns are written as in a CREATE: "id INT, name STRING".
func (s *Server) RegisterSchema(topic, columns string) error {
	tree, err := ast.Parse("CREATE STREAM S (" + columns + ") WITH (KAFKA_TOPIC='t')")
	if err != nil {
		return fmt.Errorf("reading the columns: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	declaration := tree.Statements[0]
	if refused := s.world.expandTypes(declaration); refused != nil {
		return refused
	}
	s.world.register(subject{topic: topic}, declaration)
	return nil
}

// FailQuery puts a query in the ERROR state, until it is replaced or resumed.
func (s *Server) FailQuery(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	q, refused := s.world.query(id)
	if refused != nil {
		return refused
	}
	q.status = cluster.Failed
	s.world.queries[q.id] = q
	return nil
}

// ConnectorConfig returns a connector's settings as they were received, secrets
// included. The name is exact: CREATE SINK CONNECTOR out makes OUT.
func (s *Server) ConnectorConfig(name string) (map[string]string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, ok := s.world.connectors[name]
	return maps.Clone(c.config), ok
}

func (w *world) query(id string) (query, *refusal) {
	q, ok := w.queries[strings.ToUpper(id)]
	if !ok {
		return q, badStatement("Unknown queryId: %s", id)
	}
	return q, nil
}
