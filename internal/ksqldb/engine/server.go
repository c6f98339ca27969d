package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/function"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// FunctionKinds gives the kind for each word that a server uses.
var FunctionKinds = map[string]catalog.FunctionKind{
	"SCALAR": catalog.ScalarFunction, "AGGREGATE": catalog.AggregateFunction, "TABLE": catalog.TableFunction,
}

// Learn takes in what a server says of itself. Settings that the caller chose stay.
func (e *Environment) Learn(state *cluster.State) {
	e.Server = state
	if version, err := syntax.ParseVersion(state.Info.Version); err == nil {
		e.Version = cmp.Or(e.Version, version)
	}
	e.Complete = e.Complete || !state.Properties.Unknown
	e.TopicPrefix = cmp.Or(e.TopicPrefix, state.Properties.TopicPrefix)
	e.KeyFormat = cmp.Or(e.KeyFormat, state.Properties.DefaultKeyFormat)
	e.ValueFormat = cmp.Or(e.ValueFormat, state.Properties.DefaultValueFormat)
	if len(state.Functions) == 0 {
		return
	}
	functions := map[string]catalog.Function{}
	maps.Copy(functions, e.Functions)
	for name, kind := range state.Functions {
		if function.Lookup(name) == nil {
			functions[name] = catalog.Function{Kind: FunctionKinds[kind], Result: functions[name].Result}
		}
	}
	e.Functions, e.AllFunctions = functions, true
}

// learnFromServer takes in what a server says beyond its stored text.
func (w *World) learnFromServer(s *script.Script) {
	state := s.Server
	w.Learn(state)
	w.types = make(map[string]*catalog.Type, len(state.Types))
	for _, custom := range state.Types {
		w.types[custom.Name] = types.Described(custom.Schema)
	}
	w.queries = make(map[string]*cluster.Query, len(state.Queries))
	for i := range state.Queries {
		w.queries[state.Queries[i].ID] = &state.Queries[i]
	}
	w.described = make(map[string]*cluster.Source, len(state.Sources))
	for i := range state.Sources {
		described := &state.Sources[i]
		topic := &Topic{Topic: catalog.Topic{
			Name: described.Topic, Partitions: described.Partitions, Replicas: described.Replicas,
		}}
		w.described[described.Name], w.topics[described.Topic] = described, topic
		key := identity.Key{Kind: identity.Kind(strings.ToLower(described.Kind)), Name: described.Name}
		if s.Unreadable[key] != nil {
			source := &Source{Name: key.Name, Kind: key.Kind, Topic: *topic, Partial: true, Observed: true}
			source.describe(described)
			w.sources[key.Name] = &Definition{Source: source}
		}
	}
}

// description returns what a server says of a source whose stored text is being
// resolved, or nil.
func (w *World) description(name string) *cluster.Source {
	for layer := w; w.stored && layer != nil; layer = layer.base {
		if layer.described != nil {
			return layer.described[name]
		}
	}
	return nil
}

// Query returns what the server says of a running query, or nil.
func (w *World) Query(id string) *cluster.Query {
	for layer := w; layer != nil; layer = layer.base {
		if layer.queries != nil {
			return layer.queries[id]
		}
	}
	return nil
}

// describe corrects a stored definition by the server's description of it. Above all, a
// * was expanded when the query started, and its source may have grown since.
func (r resolver) describe() {
	s := r.Source
	if r.Key.Kind == identity.Insert {
		r.describeInsert()
	} else if described := r.world.description(s.Name); described != nil {
		s.describe(described)
	} else {
		return
	}
	if r.Plan == nil {
		return
	}
	r.Plan.Items = slices.DeleteFunc(r.Plan.Items, func(item Column) bool {
		return r.Plan.Exact && item.Node.Kind != ast.Item && s.Column(item.Name) == nil
	})
	for i := range r.Plan.Items {
		if actual := s.Column(r.Plan.Items[i].Name); actual != nil {
			r.Plan.Items[i].Type = actual.Type
		}
	}
}

func (r resolver) describeInsert() {
	if len(r.QueryIDs) == 0 {
		return
	}
	query := r.world.Query(r.QueryIDs[0])
	if query == nil || len(query.Columns) == 0 {
		return
	}
	written := make(map[string]bool, len(query.Columns))
	for _, name := range query.Columns {
		written[name] = true
	}
	r.Source.setColumns(slices.DeleteFunc(r.Source.Columns, func(c Column) bool {
		return c.Node.Kind != ast.Item && !written[c.Name]
	}))
}

func (s *Source) describe(described *cluster.Source) {
	for _, op := range [...]ast.Op{ast.Tumbling, ast.Hopping, ast.Session} {
		if op.String() == described.WindowType {
			s.Window.Type = op
		}
	}
	s.Layout.Key.Name = cmp.Or(s.Layout.Key.Name, described.KeyFormat)
	s.Layout.Value.Name = cmp.Or(s.Layout.Value.Name, described.ValueFormat)
	if len(described.Fields) == 0 {
		return
	}
	columns := make([]Column, len(described.Fields))
	for i, field := range described.Fields {
		column := Column{Name: field.Name}
		if known := s.Column(field.Name); known != nil {
			column = *known
		}
		// The stored text has what a description leaves out of a type.
		if t := types.Described(field.Schema); !column.Type.Known() || types.Conflict(column.Type, t) {
			column.Type = t
		}
		column.Unconfirmed = false
		if field.Key {
			column.Kind = KeyColumn
		} else if field.Header {
			column.Kind = HeaderColumn
		}
		columns[i] = column
	}
	s.Partial, s.doubtful = false, false
	s.setColumns(columns)
}
