package ksqltest

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

const serviceID = "default_"

func (w *world) info() cluster.Info {
	return cluster.Info{Version: w.Version.String() + ".0", KafkaClusterID: "ksqltest", ServiceID: serviceID, Status: "RUNNING"}
}

func (w *world) properties() map[string]string {
	return map[string]string{
		"ksql.service.id":                     serviceID,
		"ksql.output.topic.name.prefix":       w.TopicPrefix,
		"ksql.persistence.default.format.key": w.DefaultFormat(true),
	}
}

func sortedKeys[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }

func (w *world) state() *cluster.State {
	state := &cluster.State{Info: w.info(), Properties: cluster.PropertiesFrom(w.properties())}
	for name := range w.sources {
		state.Sources = append(state.Sources, w.describe(name))
	}
	for _, q := range w.queries {
		state.Queries = append(state.Queries, q.describe())
	}
	for name, definition := range w.types {
		state.Types = append(state.Types, cluster.Field{Name: name, Schema: w.schemaOf(definition)})
	}
	for name, c := range w.connectors {
		state.Connectors = append(state.Connectors, cluster.Connector{Name: name, Kind: strings.ToUpper(c.kind), Class: c.config[classKey], Status: "RUNNING"})
	}
	return state
}

func (w *world) describe(name string) cluster.Source {
	s := w.sources[name]
	topic, found := w.topics[s.topic()]
	described := cluster.Source{
		Name: name, Kind: kindOf(s.declaration), Fields: w.fieldsOf(s.declaration.Child(ast.Columns)), Statement: s.stored,
		Topic: s.topic(), Partitions: topic.Partitions, Replicas: topic.Replicas, Incomplete: !found,
		KeyFormat: formatOf(s.declaration, property.Key), ValueFormat: formatOf(s.declaration, property.Value),
		WindowType:  s.declaration.PropertyText(property.WindowType),
		ReadQueries: w.summaries(w.readers(name)), WriteQueries: w.summaries(w.writers(name)),
	}
	described.Timestamp, _ = ast.ParseColumn(s.declaration.PropertyText(property.Timestamp)) // "" if there is none
	if found {
		described.Constraints = w.constraints(name)
	}
	return described
}

func (q query) describe() cluster.Query {
	described := cluster.Query{
		ID: q.id, Text: q.stored, Status: q.status, Sources: q.reads, Properties: q.settings,
	}
	if q.sink != "" {
		described.Sinks = []string{q.sink}
	}
	return described
}

func (w *world) summaries(ids []string) (queries []cluster.Query) {
	for _, id := range ids {
		q := w.queries[id].describe()
		q.Sources, q.Properties = nil, nil
		queries = append(queries, q)
	}
	return queries
}

// fieldsOf describes a list of columns, or the fields of a STRUCT.
func (w *world) fieldsOf(list *ast.Node) (fields []cluster.Field) {
	for n := range list.Children() {
		field := cluster.Field{
			Name: n.Text(), Schema: w.schemaOf(n.First),
			Key: n.IsOn(property.Key), Header: n.Op == ast.Header || n.Op == ast.Headers,
		}
		if n.Op == ast.Header {
			field.HeaderKey = n.First.Next.Text()
		}
		fields = append(fields, field)
	}
	return fields
}

// schemaOf leaves out of a type what a server does.
func (w *world) schemaOf(t *ast.Node) cluster.Schema {
	switch t.Kind {
	case ast.DecimalType:
		schema := cluster.Schema{Type: "DECIMAL"}
		if release.DropStopsQuery.In(w.Version) { // the parser has checked both numbers
			schema.Precision, _ = strconv.Atoi(t.First.Text())
			schema.Scale, _ = strconv.Atoi(t.First.Next.Text())
		}
		return schema
	case ast.ArrayType:
		element := w.schemaOf(t.First)
		return cluster.Schema{Type: "ARRAY", Member: &element}
	case ast.MapType:
		value := w.schemaOf(t.First.Next)
		return cluster.Schema{Type: "MAP", Member: &value}
	case ast.StructType:
		return cluster.Schema{Type: "STRUCT", Fields: w.fieldsOf(t)}
	}
	return cluster.Schema{Type: t.Text()}
}
