// Package deps says what depends on what in ksqlDB, and in which order to
// create, drop or rebuild it.
//
// [New] makes a [Graph] of scripts or of a server's state, and [Combine] of
// both. An [Order] is data: nothing here talks to a server. It depends only on
// what is defined, never on the order of the statements.
//
// A source is downstream of what its CREATE ... AS SELECT reads. An INSERT INTO
// is an object of its own that needs both of its ends, and makes neither one
// downstream of the other.
package deps

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/graph"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Topic is the kind of a Kafka topic's node. No order creates or drops one.
const Topic identity.Kind = "topic"

// Node is an object or a topic.
type Node struct {
	Key identity.Key
	// Definition is nil for a topic, an external node, a server's connector and an
	// object whose stored text is unreadable.
	Definition *script.Definition `json:"-"`
	// QueryIDs names the queries that run the object, where that is known. The
	// query of a SOURCE table is left out, as it cannot be terminated.
	QueryIDs []string
	// External marks a source or type that is used, but defined nowhere.
	External bool
	// Incomplete marks a source of which the server did not say all that blocks
	// its DROP.
	Incomplete bool
}

// Relation is what an [Edge] means.
type Relation uint8

// The relations.
const (
	// Read leads from a source to the source or INSERT INTO whose query reads it,
	// and from a topic to a source declared over it or to a sink connector.
	Read Relation = iota + 1
	// Write leads from an INSERT INTO to its sink, and from a derived source or a
	// source connector to its topic.
	Write
	// Use leads from a type to a definition that names it.
	Use
	// Constraint leads from a source to one that no longer reads it, but that the
	// server still wants dropped first.
	Constraint
)

// Edge points the way that data flows.
type Edge struct {
	From, To identity.Key
	Relation Relation
}

// Graph is immutable, and safe for concurrent use. Its methods find a key by
// its slot, so a bare name will do for a stream or a table.
type Graph struct {
	nodes   []Node
	edges   []edge
	out, in graph.Adjacency // of indexes into edges

	// Sources and topics are nearly all of a graph, and a name hashes much faster
	// than a key.
	sources, topics map[string]int32
	others          map[identity.Key]int32

	settings
	scripted int  // how many of the first nodes are the script's definitions
	onServer bool // the nodes describe a server, so their query IDs are complete
	// standing is what there is to drop: the server's graph after Combine, and
	// otherwise the graph itself.
	standing *Graph
}

type edge struct {
	from, to int32
	relation Relation
}

// owner returns the end whose definition gives rise to the edge.
func (e edge) owner() int32 {
	if e.relation == Write {
		return e.from
	}
	return e.to
}

type settings struct {
	version     syntax.Version
	topicPrefix string
}

// Option changes how a graph is made.
type Option func(*settings)

// WithVersion chooses the server whose rules a drop follows. The default, which
// the zero Version keeps, is the version in the server's state. With neither,
// an order is valid on every version.
func WithVersion(version syntax.Version) Option {
	return func(s *settings) {
		if version != (syntax.Version{}) {
			s.version = version
		}
	}
}

// WithTopicPrefix gives ksql.output.topic.name.prefix, which starts the topic
// of a derived source with no KAFKA_TOPIC. The default is the server's.
func WithTopicPrefix(prefix string) Option {
	return func(s *settings) { s.topicPrefix = prefix }
}

// Nodes returns every node, sorted by kind and name.
func (g *Graph) Nodes() []Node {
	nodes := make([]Node, len(g.nodes))
	for at, i := range g.sortedNodes() {
		nodes[at] = g.nodes[i]
	}
	return nodes
}

// Node returns the node in the key's slot.
func (g *Graph) Node(key identity.Key) (Node, bool) {
	if i, ok := g.find(key); ok {
		return g.nodes[i], true
	}
	return Node{}, false
}

// Edges returns every edge, sorted by its ends.
func (g *Graph) Edges() []Edge {
	edges := make([]Edge, 0, len(g.edges))
	for _, i := range g.sortedNodes() {
		for _, e := range g.sortedOut(i) {
			edges = append(edges, Edge{g.nodes[e.from].Key, g.nodes[e.to].Key, e.relation})
		}
	}
	return edges
}

// Dependants returns, sorted, what has to be rebuilt along with keys, but for
// INSERT INTO queries: the sources downstream at any distance, and the users of
// a type. It leaves keys themselves out, and passes over unknown ones.
func (g *Graph) Dependants(keys ...identity.Key) []identity.Key {
	given := g.standing.known(keys)
	return g.standing.keys(g.tainted(g.known(keys)), func(i int32) bool {
		return !given.has[i] && g.standing.nodes[i].Key.Kind != identity.Insert
	})
}

// Inserts returns, sorted, the INSERT INTO queries that read, write or use one
// of keys. It passes over unknown keys.
func (g *Graph) Inserts(keys ...identity.Key) []identity.Key {
	live := g.standing
	found := live.newSet()
	live.addInserts(found, live.known(keys).members, true)
	return live.keys(found, func(int32) bool { return true })
}

func (g *Graph) find(key identity.Key) (i int32, ok bool) {
	switch {
	case key.Kind.IsSource():
		i, ok = g.sources[key.Name]
	case key.Kind == Topic:
		i, ok = g.topics[key.Name]
	default:
		i, ok = g.others[key.In("")]
	}
	return i, ok
}

// isObject reports whether a statement could drop the node.
func (n *Node) isObject() bool { return !n.External && n.Key.Kind != Topic }

// isDerived reports whether the node is a source that a query defines.
func (n *Node) isDerived() bool {
	if n.Definition == nil {
		return n.Key.Kind.IsSource() && len(n.QueryIDs) > 0
	}
	return n.Key.Kind.IsSource() && n.Definition.Statement.Query() != nil
}

func (g *Graph) compareNodes(a, b int32) int { return compareKeys(&g.nodes[a].Key, &g.nodes[b].Key) }

func (g *Graph) sortedNodes() []int32 {
	all := make([]int32, len(g.nodes))
	for i := range all {
		all[i] = int32(i)
	}
	slices.SortFunc(all, g.compareNodes)
	return all
}

func (g *Graph) sortedOut(i int32) []edge {
	edges := make([]edge, len(g.out.Of(i)))
	for at, e := range g.out.Of(i) {
		edges[at] = g.edges[e]
	}
	slices.SortFunc(edges, func(a, b edge) int { return g.compareNodes(a.to, b.to) })
	return edges
}
