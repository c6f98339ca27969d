package ksqltest

import (
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// world is all that a server and its Kafka hold. A value in one of its maps is
// replaced but never changed, so a sandbox needs only copies of the maps.
type world struct {
	config
	// live is the world that a sandbox was copied from, and nil in that one.
	live *world

	sources    map[string]source
	queries    map[string]query
	types      map[string]*ast.Node
	topics     map[string]catalog.Topic
	schemas    map[subject]schema
	connectors map[string]connector

	sequence   int64 // of the last command
	lastSchema int
}

type source struct {
	// declaration is a CREATE without a query that gives the source's columns and
	// effective properties, but for its topic's settings. So a * stays as it was
	// expanded, whatever becomes of the source's parents.
	declaration *ast.Node
	stored      string
	derived     bool
	// parents holds every source that its query has ever read.
	parents []string
}

func (s source) topic() string  { return s.declaration.PropertyText(property.Topic) }
func (s source) readOnly() bool { return s.declaration.Flags&ast.SourceFlag != 0 }

// kindOf is for a CREATE or a DROP of a source.
func kindOf(statement *ast.Node) string {
	if statement.Kind == ast.CreateTable || statement.Kind == ast.DropTable {
		return cluster.Table
	}
	return cluster.Stream
}

type query struct {
	id, stored string
	status     string
	settings   map[string]string
	reads      []string
	sink       string // "" for the query of a SOURCE table
	insert     bool
	// tree is the SELECT, and inputs declares its sources as they were at its start.
	tree   *ast.Node
	inputs string
}

func newWorld(c config) *world {
	return &world{
		config: c, sources: map[string]source{}, queries: map[string]query{}, types: map[string]*ast.Node{},
		topics: map[string]catalog.Topic{}, schemas: map[subject]schema{}, connectors: map[string]connector{},
	}
}

func (w *world) sandbox() *world {
	box := *w
	box.live = w
	box.sources, box.queries, box.types = maps.Clone(w.sources), maps.Clone(w.queries), maps.Clone(w.types)
	box.topics, box.schemas, box.connectors = maps.Clone(w.topics), maps.Clone(w.schemas), maps.Clone(w.connectors)
	return &box
}

func (w *world) isSandbox() bool { return w.live != nil }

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

func (w *world) writers(name string) []string {
	return keysWhere(w.queries, func(q query) bool { return q.sink == name })
}

func (w *world) readers(name string) []string {
	return keysWhere(w.queries, func(q query) bool { return slices.Contains(q.reads, name) })
}

// constraints returns the sources that must be dropped before this one.
func (w *world) constraints(name string) []string {
	if !release.DropStopsQuery.In(w.Version) {
		return nil
	}
	return keysWhere(w.sources, func(s source) bool { return s.declaration.Text() != name && slices.Contains(s.parents, name) })
}
