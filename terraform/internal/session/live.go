package session

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
)

// live is a server's state in a form that can be amended, and cut down to a few objects.
type live struct {
	// rest holds all but the lists of objects.
	rest       cluster.State
	sources    map[string]cluster.Source
	queries    map[identity.Key]cluster.Query
	types      map[string]cluster.Field
	connectors map[string]cluster.Connector
	links      links
}

func newLive(state *cluster.State, links links) *live {
	l := &live{
		rest: *state, links: links, sources: map[string]cluster.Source{},
		queries: map[identity.Key]cluster.Query{}, types: map[string]cluster.Field{},
	}
	l.rest.Sources, l.rest.Queries, l.rest.Types, l.rest.Connectors = nil, nil, nil, nil
	for _, query := range state.Queries {
		l.queries[insertNode(query.ID)] = query
	}
	for _, source := range state.Sources {
		l.putSource(source)
	}
	for _, custom := range state.Types {
		l.types[custom.Name] = custom
	}
	l.putConnectors(state)
	return l
}

func (l *live) putSource(source cluster.Source) {
	node := identity.SourceSlot(source.Name)
	// Its readers are left to the queries, but for a SOURCE table's own, which writes nothing.
	source.ReadQueries = slices.DeleteFunc(source.ReadQueries, func(q cluster.Query) bool { return len(q.Sinks) > 0 })
	l.sources[source.Name] = source
	l.links.addBothWays(node, topicNode(source.Topic))
	for _, name := range source.Constraints {
		l.links.add(node, identity.SourceSlot(name))
	}
	own, _ := source.OwnQuery()
	for _, query := range source.WriteQueries {
		writer := node
		if query.ID != own.ID {
			writer = insertNode(query.ID)
			l.links.addBothWays(writer, node)
		}
		for _, name := range l.queries[insertNode(query.ID)].Sources {
			l.links.add(identity.SourceSlot(name), writer)
		}
	}
}

func (l *live) putConnectors(state *cluster.State) {
	l.connectors, l.rest.ConnectorSettings = map[string]cluster.Connector{}, state.ConnectorSettings
	for _, connector := range state.Connectors {
		l.connectors[connector.Name] = connector
		l.links.addConnector(connector.Name)
	}
	described := &cluster.State{Connectors: state.Connectors, ConnectorSettings: state.ConnectorSettings}
	for _, d := range script.FromState(described).Definitions {
		l.links.addDefinition(d, "")
	}
}

// sinkOf returns the source that an INSERT INTO writes to, or "" if no such query runs.
func (l *live) sinkOf(node identity.Key) string {
	query := l.queries[node]
	if len(query.Sinks) != 1 {
		return ""
	}
	if own, _ := l.sources[query.Sinks[0]].OwnQuery(); own.ID == query.ID {
		return ""
	}
	return query.Sinks[0]
}

// part returns the state of a server that has only these nodes.
func (l *live) part(among nodes) *cluster.State {
	state := l.rest
	for node := range among {
		if source, ok := l.sources[node.Name]; ok && node.Kind == identity.Source {
			own, _ := source.OwnQuery()
			source.WriteQueries = slices.DeleteFunc(slices.Clone(source.WriteQueries), func(q cluster.Query) bool {
				return q.ID != own.ID && !among[insertNode(q.ID)]
			})
			source.Constraints = slices.DeleteFunc(slices.Clone(source.Constraints), func(name string) bool {
				return !among[identity.SourceSlot(name)] || l.sources[name].Name == ""
			})
			for _, listed := range slices.Concat(source.WriteQueries, source.ReadQueries) {
				if query, ok := l.queries[insertNode(listed.ID)]; ok {
					state.Queries = append(state.Queries, query)
				}
			}
			state.Sources = append(state.Sources, source)
		} else if custom, ok := l.types[node.Name]; ok && node.Kind == identity.Type {
			state.Types = append(state.Types, custom)
		} else if connector, ok := l.connectors[node.Name]; ok && node.Kind == identity.Connector {
			state.Connectors = append(state.Connectors, connector)
		}
	}
	return state.Canonical()
}

// keys returns those of every object, in no order.
func (l *live) keys() (keys []identity.Key) {
	for name, source := range l.sources {
		keys = append(keys, identity.Key{Kind: identity.Kind(strings.ToLower(source.Kind)), Name: name})
	}
	for node := range l.queries {
		if l.sinkOf(node) != "" {
			keys = append(keys, node)
		}
	}
	for name := range l.types {
		keys = append(keys, identity.Key{Kind: identity.Type, Name: name})
	}
	for name := range l.connectors {
		keys = append(keys, identity.Key{Kind: identity.Connector, Name: name})
	}
	return keys
}

func (l *live) all() *cluster.State {
	among := nodes{}
	for _, key := range l.keys() {
		among[key.Slot()] = true
	}
	state := l.part(among)
	state.Topics = maps.Clone(state.Topics) // it outlives the turn
	return state
}

// remove forgets an object that has been dropped or terminated.
func (l *live) remove(key identity.Key) {
	switch key.Kind {
	case identity.Type:
		delete(l.types, key.Name)
	case identity.Connector:
		delete(l.connectors, key.Name)
	case identity.Insert:
		sink, id := l.sources[l.sinkOf(key)], l.queries[key].ID
		sink.WriteQueries = slices.DeleteFunc(sink.WriteQueries, func(q cluster.Query) bool { return q.ID == id })
		l.sources[sink.Name] = sink
		delete(l.queries, key)
	default:
		own, _ := l.sources[key.Name].OwnQuery()
		delete(l.queries, insertNode(own.ID))
		delete(l.sources, key.Name)
	}
}

// reread asks the server about one object. sent is the definition that this session has
// just given it, or nil. Anything else that is new there has the whole server read again.
func (s *Session) reread(ctx context.Context, key identity.Key, sent *script.Definition) error {
	name := key.Name
	switch {
	case key.Kind == identity.Connector:
		return s.rereadConnector(ctx, name)
	case key.Kind == identity.Insert && sent != nil:
		name = sent.Statement.Text()
	case key.Kind == identity.Insert:
		name = s.live.sinkOf(key)
	}
	if key.Kind == identity.Type || name == "" { // no narrower question shows these
		return s.readAll(ctx)
	}
	known, exists := s.live.sources[name]
	now, err := s.client.Describe(ctx, name)
	switch {
	case errors.Is(err, client.ErrNotFound) && !exists:
		return nil
	case err != nil && !errors.Is(err, client.ErrNotFound):
		return err
	case err == nil && sent != nil:
		s.live.noteQueries(now, sent)
	case err != nil || now.Statement != known.Statement || len(now.WriteQueries) != len(known.WriteQueries):
		return s.readAll(ctx)
	}
	isNew := func(q cluster.Query) bool { return s.live.queries[insertNode(q.ID)].ID == "" }
	if slices.ContainsFunc(slices.Concat(now.ReadQueries, now.WriteQueries), isNew) ||
		slices.ContainsFunc(now.Constraints, func(name string) bool { return s.live.sources[name].Name == "" }) {
		return s.readAll(ctx)
	}
	s.live.putSource(now)
	if s.live.rest.Topics != nil && now.Partitions > 0 {
		s.live.rest.Topics[now.Topic] = now.Partitions
	}
	return nil
}

// noteQueries adds what a description leaves out of the query that a definition has started.
func (l *live) noteQueries(described cluster.Source, sent *script.Definition) {
	own, _ := described.OwnQuery()
	for _, query := range slices.Concat(described.WriteQueries, described.ReadQueries) {
		_, known := l.queries[insertNode(query.ID)]
		isOwn := query.ID == own.ID || len(query.Sinks) == 0
		if sent.Key.Kind.IsSource() && isOwn || !known && slices.Contains(query.Sinks, described.Name) && !isOwn {
			query.Properties = sent.Settings
			for relation := range sent.Statement.Query().Relations() {
				query.Sources = append(query.Sources, relation.Text())
			}
			l.queries[insertNode(query.ID)] = query
		}
	}
}

func (s *Session) rereadConnector(ctx context.Context, name string) error {
	if s.outside.Connect != nil {
		var state cluster.State
		err := s.outside.Connect.Describe(ctx, &state)
		if err == nil {
			s.live.putConnectors(&state)
		}
		return err
	}
	connector, err := s.client.DescribeConnector(ctx, name)
	if errors.Is(err, client.ErrNotFound) {
		delete(s.live.connectors, name)
		return nil
	} else if err == nil {
		s.live.connectors[name] = connector
	}
	return err
}
