package ksqltest

import (
	"cmp"
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/function"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

const serviceIDKey = "ksql.service.id"

func (w *world) info() cluster.Info {
	return cluster.Info{
		Version: w.version.String() + ".0", KafkaClusterID: "ksqltest", ServiceID: w.properties[serviceIDKey],
		Status: "RUNNING",
	}
}

func (w *world) state() *cluster.State {
	state := &cluster.State{
		Info: w.info(), Properties: cluster.PropertiesFrom(w.properties), Functions: w.functionKinds(),
		Sources: convert(sortedKeys(w.sources), w.describe), Queries: convert(w.listedQueries(), query.describe),
		Topics: map[string]int{},
	}
	for name, topic := range w.topics {
		state.Topics[name] = topic.Partitions
	}
	for name, t := range w.types {
		state.Types = append(state.Types, cluster.Field{Name: name, Schema: w.describeType(t)})
	}
	for name, c := range w.connectors {
		status, _, _ := strings.Cut(c.summary(), " ")
		state.Connectors = append(state.Connectors, cluster.Connector{
			Name: name, Kind: strings.ToUpper(c.kind), Class: c.config[connect.Class], Status: status,
		})
	}
	return state
}

func (w *world) functionKinds() map[string]string {
	words, kinds := map[catalog.FunctionKind]string{}, map[string]string{}
	for word, kind := range engine.FunctionKinds {
		words[kind] = word
	}
	for name, builtin := range function.All() {
		kinds[name] = words[builtin.Kind]
	}
	for name, udf := range w.functions {
		kinds[name] = words[cmp.Or(udf.Kind, catalog.ScalarFunction)]
	}
	return kinds
}

func (w *world) describe(name string) cluster.Source {
	s := w.sources[name]
	described := cluster.Source{
		Name: name, Kind: s.kind(), Fields: w.fieldsOf(s.Source), Statement: s.stored, Topic: s.topic(),
		KeyFormat: s.Source.Layout.Key.Name, ValueFormat: s.Source.Layout.Value.Name,
		WindowType: s.Source.Window.Type.String(), Incomplete: w.topics[s.topic()] == nil,
		ReadQueries: convert(w.readers(name), w.summary), WriteQueries: convert(w.writers(name), w.summary),
	}
	described.Timestamp, _ = ast.ParseColumn(s.Statement.PropertyText(property.Timestamp)) // "" if there is none
	if topic := w.topics[s.topic()]; topic != nil {
		described.Partitions, described.Replicas = topic.Partitions, topic.Replicas
		described.Constraints = w.constraints(name)
	}
	return described
}

// listedQueries includes those that are slow to close.
func (w *world) listedQueries() []query {
	all := maps.Clone(w.queries)
	maps.Copy(all, w.closing.queries)
	return convert(sortedKeys(all), func(id string) query { return all[id] })
}

// summary is a query as the description of a source has it.
func (w *world) summary(id string) cluster.Query {
	q := w.queries[id].describe()
	return cluster.Query{ID: q.ID, Text: q.Text, Status: q.Status, Sinks: q.Sinks}
}

func (q query) describe() cluster.Query {
	described := cluster.Query{
		ID: q.id, Text: q.stored, Status: q.status, Sources: q.reads, Properties: q.overrides,
		Columns: convert(q.Source.Columns, func(c engine.Column) string { return c.Name }),
	}
	if q.sink != "" {
		described.Sinks = []string{q.sink}
	}
	if q.status == cluster.Failed {
		described.Errors = []string{"ksqltest failed this query"}
	}
	return described
}

func (w *world) fieldsOf(s *engine.Source) []cluster.Field {
	return convert(s.Columns, func(c engine.Column) cluster.Field {
		return cluster.Field{
			Name: c.Name, Schema: w.describeType(c.Type),
			Key: c.Kind == engine.KeyColumn, Header: c.Kind == engine.HeaderColumn, HeaderKey: c.HeaderKey(),
		}
	})
}

// describeType leaves out of a type what a server does.
func (w *world) describeType(t *catalog.Type) cluster.Schema {
	schema := cluster.Schema{Type: t.Base()}
	if release.DescribesDecimals.In(w.version) {
		schema.Precision, schema.Scale = t.Precision()
	}
	if t.Element() != nil {
		member := w.describeType(t.Element())
		schema.Member = &member
	}
	for _, field := range t.Fields() {
		schema.Fields = append(schema.Fields, cluster.Field{Name: field.Name, Schema: w.describeType(field.Type)})
	}
	return schema
}
