package deps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
)

// set holds nodes of one graph, in the order in which they were added.
type set struct {
	members []int32
	has     []bool
}

func (g *Graph) newSet() *set { return &set{has: make([]bool, len(g.nodes))} }

func (s *set) add(i int32) {
	if !s.has[i] {
		s.has[i], s.members = true, append(s.members, i)
	}
}

// known returns the nodes of those keys that the graph has.
func (g *Graph) known(keys []identity.Key) *set {
	s := g.newSet()
	for _, key := range keys {
		if i, ok := g.find(key); ok {
			s.add(i)
		}
	}
	return s
}

// objects returns the nodes of keys, all of which must be objects.
func (g *Graph) objects(keys []identity.Key) (*set, error) {
	s := g.newSet()
	var unknown []identity.Key
	for _, key := range keys {
		if i, ok := g.find(key); ok && g.nodes[i].isObject() {
			s.add(i)
		} else {
			unknown = append(unknown, key)
		}
	}
	if unknown != nil {
		return nil, &UnknownError{unknown}
	}
	return s, nil
}

// counterpart returns the node of g in the slot of another graph's node.
func (g *Graph) counterpart(other *Graph, i int32) (int32, bool) {
	if g == other {
		return i, true
	}
	return g.find(other.nodes[i].Key)
}

// spread adds to s all that can be reached from it over the edges to follow.
func (g *Graph) spread(s *set, follow func(edge) bool) {
	for next := 0; next < len(s.members); next++ {
		for _, e := range g.out.Of(s.members[next]) {
			if follow(g.edges[e]) {
				s.add(g.edges[e].to)
			}
		}
	}
}

// isDownstream reports whether e leads from a source to one that blocks its DROP.
func (g *Graph) isDownstream(e edge) bool {
	return g.nodes[e.from].Key.Kind.IsSource() && g.nodes[e.to].Key.Kind.IsSource()
}

// tainted returns the standing nodes that are in seeds or defined from them.
func (g *Graph) tainted(seeds *set) *set {
	// Only scripts say who uses a type: a server stores the expansion.
	users := &set{slices.Clone(seeds.members), slices.Clone(seeds.has)}
	g.spread(users, func(e edge) bool { return e.relation == Use })
	live := g.standing
	result := live.newSet()
	for _, i := range users.members {
		if j, ok := live.counterpart(g, i); ok {
			result.add(j)
		}
	}
	live.spread(result, live.isDownstream)
	return result
}

// addInserts adds to s the INSERT INTO queries that touch any of nodes.
func (g *Graph) addInserts(s *set, nodes []int32, usersOfTypes bool) {
	for _, i := range nodes {
		for _, side := range [...][]int32{g.out.Of(i), g.in.Of(i)} {
			for _, at := range side {
				e := g.edges[at]
				if owner := e.owner(); owner != i && g.nodes[owner].Key.Kind == identity.Insert && (usersOfTypes || e.relation != Use) {
					s.add(owner)
				}
			}
		}
	}
}

// keys returns the sorted keys of the members to keep.
func (g *Graph) keys(s *set, keep func(int32) bool) []identity.Key {
	var kept []int32
	for _, i := range s.members {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	slices.SortFunc(kept, g.compareNodes)
	keys := slices.Grow([]identity.Key(nil), len(kept))
	for _, i := range kept {
		keys = append(keys, g.nodes[i].Key)
	}
	return keys
}

func compareKeys(a, b *identity.Key) int {
	if a.Kind != b.Kind {
		return cmp.Compare(a.Kind, b.Kind)
	}
	if order := strings.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return strings.Compare(a.Query, b.Query)
}
