package ksqltest

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// world is all that a server and its neighbours hold. A value in one of its maps is
// replaced but never changed, so a sandbox needs only copies of the maps.
type world struct {
	config
	// live is the world that a sandbox was copied from, and nil in that one.
	live *world

	sources    map[string]source
	queries    map[string]query
	types      map[string]*catalog.Type
	topics     map[string]*engine.Topic
	connectors map[string]connector
	sequence   int64 // of the last command

	// A sandbox shares these. It keeps the schemas that it would register in pending.
	registry *schemaRegistry
	pending  map[string]*catalog.Schema
	records  map[string]int64 // by topic
	closing  slowClose
}

type source struct {
	// The definition is as it was resolved at the CREATE, so a * stays as it was expanded,
	// whatever becomes of the source's parents. Its statement declares any inferred columns.
	*engine.Definition
	stored string
	// parents holds every source that its query has ever read.
	parents []string
}

func (s source) topic() string { return s.Source.Layout.Topic }
func (s source) kind() string  { return kindOf(s.Statement.Node) }

// kindOf is for a CREATE or a DROP of a source.
func kindOf(statement *ast.Node) string {
	if statement.Kind == ast.CreateTable || statement.Kind == ast.DropTable {
		return cluster.Table
	}
	return cluster.Stream
}

type query struct {
	*engine.Definition
	id, stored string
	status     string
	overrides  map[string]string
	reads      []string
	sink       string // "" for the query of a SOURCE table
	// offsets is what SetOffsets gave, or nil for a query that has read all there is.
	offsets []cluster.Offset
}

func (q query) isInsert() bool { return q.Statement.Kind == ast.InsertInto }

// inputTopics returns the topics that the query reads, sorted.
func (q query) inputTopics() []string {
	if q.Plan == nil {
		return []string{q.Source.Layout.Topic}
	}
	return distinct(convert(q.Inputs(), func(input engine.Input) string { return input.Source.Layout.Topic }))
}

func newWorld(c config) *world {
	return &world{
		config: c, sources: map[string]source{}, queries: map[string]query{}, types: map[string]*catalog.Type{},
		topics: map[string]*engine.Topic{}, connectors: map[string]connector{}, records: map[string]int64{},
		registry: newRegistry(),
	}
}

func (w *world) sandbox() *world {
	box := *w
	box.live, box.pending = w, map[string]*catalog.Schema{}
	box.sources, box.queries, box.types = maps.Clone(w.sources), maps.Clone(w.queries), maps.Clone(w.types)
	box.topics, box.connectors = maps.Clone(w.topics), maps.Clone(w.connectors)
	return &box
}

func (w *world) isSandbox() bool { return w.live != nil }

func (w *world) query(id string) (query, *refusal) {
	q, ok := w.queries[strings.ToUpper(id)]
	if !ok {
		return q, badStatement("Unknown queryId: %s", id)
	}
	return q, nil
}

func (w *world) writers(name string) []string {
	return keysWhere(w.queries, func(q query) bool { return q.sink == name })
}

func (w *world) readers(name string) []string {
	return keysWhere(w.queries, func(q query) bool { return slices.Contains(q.reads, name) })
}

// constraints returns the sources that must be dropped before this one.
func (w *world) constraints(name string) []string {
	if !release.DropStopsQuery.In(w.version) {
		return nil
	}
	return keysWhere(w.sources, func(s source) bool {
		return s.Source.Name != name && slices.Contains(s.parents, name)
	})
}

// keysWhere returns, sorted, the keys of the values that match.
func keysWhere[V any](values map[string]V, match func(V) bool) (keys []string) {
	for key, value := range values {
		if match(value) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func sortedKeys[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
