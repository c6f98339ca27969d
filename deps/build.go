package deps

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/graph"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// New returns the graph of a script. For one from [script.FromState] it adds
// what the server's descriptions say, even of objects whose text is unreadable.
func New(s *script.Script, opts ...Option) *Graph {
	g := newGraph(s, settingsOf(s, opts))
	if s.Server != nil {
		g.addServer(s.Server)
	}
	g.linkDefinitions()
	g.finish()
	return g
}

// Combine returns the graph of a server (live, from [script.FromState]) and of
// the scripts that should hold there. Drops, [Graph.Dependants] and
// [Graph.Inserts] go by the server. Creates and drawings go by the scripts and,
// for objects that they lack, by the server's text. Older scripts may stand in
// for the server.
func Combine(live, desired *script.Script, opts ...Option) *Graph {
	standing := New(live, opts...)
	g := newGraph(desired, standing.settings)
	g.standing, g.onServer = standing, false
	carried := standing.newSet()
	for i, n := range standing.nodes {
		if j, ok := g.find(n.Key); ok && n.isObject() {
			g.nodes[j].QueryIDs, g.nodes[j].Incomplete = n.QueryIDs, n.Incomplete
		} else if n.isObject() {
			g.add(n)
			carried.add(int32(i))
		}
	}
	for _, e := range standing.edges {
		if carried.has[e.owner()] {
			g.link(g.mention(standing.nodes[e.from].Key), g.mention(standing.nodes[e.to].Key), e.relation)
		}
	}
	g.linkDefinitions()
	g.finish()
	return g
}

func settingsOf(s *script.Script, opts []Option) (result settings) {
	if s.Server != nil {
		// A version that cannot be read is no version, whose order is valid anywhere.
		result.version, _ = syntax.ParseVersion(s.Server.Info.Version)
		result.topicPrefix = s.Server.Properties.TopicPrefix
	}
	for _, opt := range opts {
		opt(&result)
	}
	return result
}

func newGraph(s *script.Script, settings settings) *Graph {
	count := len(s.Definitions)
	g := &Graph{
		nodes: make([]Node, 0, 2*count), edges: make([]edge, 0, 3*count),
		sources: make(map[string]int32, count), topics: make(map[string]int32, count), others: map[identity.Key]int32{},
		settings: settings, scripted: count, onServer: s.Server != nil,
	}
	g.standing = g
	for _, d := range s.Definitions {
		n := Node{Key: d.Key, Definition: d, QueryIDs: d.QueryIDs}
		if !g.onServer && d.Key.Kind == identity.Insert && d.Key.Query == "" {
			n.QueryIDs = []string{d.Key.Name} // the author's QUERY_ID
		}
		g.add(n)
	}
	return g
}

func (g *Graph) add(n Node) int32 {
	i := int32(len(g.nodes))
	g.nodes = append(g.nodes, n)
	switch {
	case n.Key.Kind.IsSource():
		g.sources[n.Key.Name] = i
	case n.Key.Kind == Topic:
		g.topics[n.Key.Name] = i
	default:
		g.others[n.Key] = i
	}
	return i
}

// mention returns the key's node, which it adds if nothing has defined it.
func (g *Graph) mention(key identity.Key) int32 {
	if i, ok := g.find(key); ok {
		return i
	}
	return g.add(Node{Key: key, External: key.Kind != Topic})
}

func (g *Graph) source(name string) int32 {
	return g.mention(identity.SourceSlot(name))
}

func (g *Graph) topic(name string) int32 { return g.mention(identity.Key{Kind: Topic, Name: name}) }

func (g *Graph) link(from, to int32, relation Relation) {
	g.edges = append(g.edges, edge{from, to, relation})
}

func (g *Graph) linkDefinitions() {
	var connectors []int32
	for i := range int32(g.scripted) {
		d := g.nodes[i].Definition
		if d.Key.Kind == identity.Connector {
			connectors = append(connectors, i)
			continue
		}
		for relation := range d.Statement.Query().Relations() {
			g.link(g.source(relation.Text()), i, Read)
		}
		for _, name := range d.Statement.CustomTypes() {
			g.link(g.mention(identity.Key{Kind: identity.Type, Name: name}), i, Use)
		}
		if d.Key.Kind == identity.Insert {
			g.link(i, g.source(d.Statement.Text()), Write)
		} else if d.Key.Kind.IsSource() && !g.onServer { // a description names the topic
			g.linkTopic(i, g.topicOf(d))
		}
	}
	g.linkConnectors(connectors)
}

func (g *Graph) topicOf(d *script.Definition) string {
	topic := d.Statement.PropertyText(property.Topic)
	if topic == "" && d.Statement.Query() != nil {
		return g.topicPrefix + d.Key.Name
	}
	return topic
}

func (g *Graph) linkTopic(source int32, name string) {
	if name == "" {
		return
	}
	topic, n := g.topic(name), &g.nodes[source]
	if n.isDerived() {
		g.link(source, topic, Write)
		return
	}
	g.link(topic, source, Read)
	if n.Definition != nil {
		g.linkNamedConnector(n.Definition, topic)
	}
}

// finish indexes the edges, and keeps one for each pair of nodes. A constraint
// is kept only where nothing else explains it.
func (g *Graph) finish() {
	indexOut := func() {
		g.out = graph.NewAdjacency(len(g.nodes), len(g.edges), func(e int) int32 { return g.edges[e].from })
	}
	indexOut()
	const repeated Relation = 0
	latest := make([]*edge, len(g.nodes)) // by target
	for from := range int32(len(g.nodes)) {
		for _, at := range g.out.Of(from) {
			e := &g.edges[at]
			if first := latest[e.to]; first != nil && first.from == from {
				first.relation, e.relation = min(first.relation, e.relation), repeated
			} else {
				latest[e.to] = e
			}
		}
	}
	count := len(g.edges)
	g.edges = slices.DeleteFunc(g.edges, func(e edge) bool { return e.relation == repeated })
	if len(g.edges) < count {
		indexOut()
	}
	g.in = graph.NewAdjacency(len(g.nodes), len(g.edges), func(e int) int32 { return g.edges[e].to })
}
