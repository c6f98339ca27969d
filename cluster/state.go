// Package cluster describes what a ksqlDB server holds, as plain data.
//
// The shapes are the same for every server version from 5.4 on. Package client
// fills a [State] from a live server, and [WriteSnapshot] and [ReadSnapshot]
// keep one in a file, so that a plan can be made with no server in reach.
//
// Every name is exact and unquoted, as the server reports it.
package cluster

import (
	"cmp"
	"slices"
	"strings"
)

// State is everything that planning needs to know about a server. It holds no
// statistics or host names, so two readings of an idle server are equal.
type State struct {
	Info       Info       `json:"info"`
	Properties Properties `json:"properties"`
	// Types holds the custom types. The server keeps their schemas, but not their text.
	Types []Field `json:"types,omitempty"`
	// Sources holds the streams and tables.
	Sources []Source `json:"sources,omitempty"`
	// Queries holds the persistent queries. Push and pull queries belong to a
	// connection, block nothing, and are left out.
	Queries    []Query     `json:"queries,omitempty"`
	Connectors []Connector `json:"connectors,omitempty"`
	// ConnectorsUnknown is set when the server could not list its connectors,
	// as when it has no Kafka Connect. An empty Connectors then proves nothing.
	ConnectorsUnknown bool `json:"connectorsUnknown,omitempty"`
	// Topics gives the number of partitions of each Kafka topic that the server
	// lists. It is nil if the server would not list them.
	Topics map[string]int `json:"topics,omitzero"`
	// Functions gives the kind of each function, SCALAR, AGGREGATE or TABLE, by its
	// upper-case name. It is nil if the server would not list them.
	Functions map[string]string `json:"functions,omitzero"`

	// The rest is in no snapshot.

	// Offsets holds, by ID, how far those queries have read that are about to change in place.
	Offsets map[string][]Offset `json:"-"`
	// ConnectorSettings returns what Kafka Connect holds for a connector, passwords
	// included. It is nil where Kafka Connect was not asked.
	ConnectorSettings func(name string) map[string]string `json:"-"`
}

// Info identifies a server.
type Info struct {
	// Version is as reported: a Confluent Platform number such as "7.6.1", or a
	// standalone one such as "0.29.0", perhaps with a suffix.
	Version        string `json:"version"`
	KafkaClusterID string `json:"kafkaClusterId,omitempty"`
	ServiceID      string `json:"serviceId,omitempty"`
	// Status is RUNNING, ERROR or DEGRADED, and empty before 6.1.
	Status string `json:"status,omitempty"`
}

// Connector is a Kafka Connect connector. A server never reveals its settings.
type Connector struct {
	Name string `json:"name"`
	// Kind is SOURCE or SINK, or UNKNOWN where Kafka Connect does not say.
	Kind  string `json:"kind"`
	Class string `json:"class,omitempty"`
	// Status is Kafka Connect's word for it, such as RUNNING, PAUSED or FAILED,
	// or the server's WARNING when no task runs. It is empty on 5.4.
	Status string `json:"status,omitempty"`
}

// Source finds a stream or table by its exact name. Like [State.Query] it
// scans the list, so build a map to look up many.
func (s *State) Source(name string) (Source, bool) {
	return find(s.Sources, func(source Source) bool { return source.Name == name })
}

// Query finds a query by ID, ignoring case as the server does.
func (s *State) Query(id string) (Query, bool) {
	return find(s.Queries, func(query Query) bool { return strings.EqualFold(query.ID, id) })
}

func find[T any](list []T, match func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i], true
	}
	return found, false
}

// Canonical returns a copy with every unordered list sorted and every query
// property that may be secret withheld. A server lists its objects in no fixed
// order, so this is the form to compare.
func (s *State) Canonical() *State {
	c := *s
	c.Types = sortedBy(s.Types, func(t Field) string { return t.Name })
	c.Connectors = sortedBy(s.Connectors, func(c Connector) string { return c.Name })
	c.Queries = canonicalQueries(s.Queries)
	c.Sources = sortedBy(s.Sources, func(s Source) string { return s.Name })
	for i := range c.Sources {
		source := &c.Sources[i]
		source.ReadQueries = canonicalQueries(source.ReadQueries)
		source.WriteQueries = canonicalQueries(source.WriteQueries)
		source.Constraints = sorted(source.Constraints)
	}
	return &c
}

func canonicalQueries(queries []Query) []Query {
	queries = sortedBy(queries, func(q Query) string { return q.ID })
	for i := range queries {
		query := &queries[i]
		query.Sources = sorted(query.Sources)
		query.Sinks = sorted(query.Sinks)
		query.Errors = sorted(query.Errors)
		query.withholdSecrets()
	}
	return queries
}

func sortedBy[T any](list []T, key func(T) string) []T {
	return slices.SortedStableFunc(slices.Values(list), func(a, b T) int { return cmp.Compare(key(a), key(b)) })
}

func sorted(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
