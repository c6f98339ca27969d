package deps

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Drop orders the removal of just these objects. If another source is
// downstream of them, or another INSERT INTO touches them, it fails with a
// [*CascadeError]. A type takes nothing with it, as its users hold a copy.
// The other errors are [*UnknownError] and [*CycleError].
func (g *Graph) Drop(keys ...identity.Key) (Order, error) {
	live := g.standing
	chosen, err := live.objects(keys)
	if err != nil {
		return Order{}, err
	}
	asked := len(chosen.members)
	live.cascade(chosen)
	if len(chosen.members) > asked {
		return Order{}, &CascadeError{live.keys(&set{members: chosen.members[asked:]}, func(int32) bool { return true })}
	}
	return live.drop(chosen)
}

// DropCascade is [Graph.Drop], but removes the collateral too.
func (g *Graph) DropCascade(keys ...identity.Key) (Order, error) {
	live := g.standing
	chosen, err := live.objects(keys)
	if err != nil {
		return Order{}, err
	}
	live.cascade(chosen)
	return live.drop(chosen)
}

func (g *Graph) cascade(s *set) {
	g.spread(s, g.isDownstream)
	g.addInserts(s, s.members, false)
}

// drop orders a set that holds all that blocks it.
func (g *Graph) drop(chosen *set) (Order, error) {
	s := g.newSchedule(2 * len(chosen.members))
	for _, i := range chosen.members {
		n := &g.nodes[i]
		if n.Key.Kind == identity.Insert {
			s.main[i] = s.addGate()
		} else {
			s.main[i] = s.add(task{node: i, action: Drop})
		}
		if n.Key.Kind == identity.Insert || g.terminatesOwnQuery(i) {
			for query := range int32(max(len(n.QueryIDs), 1)) {
				s.require(s.add(task{node: i, action: Terminate, query: query}), s.main[i])
			}
		}
	}
	for _, e := range g.edges {
		switch {
		case !chosen.has[e.from] || !chosen.has[e.to]:
		case e.relation == Write:
			s.require(s.main[e.from], s.main[e.to])
		default:
			s.require(s.main[e.to], s.main[e.from])
		}
	}
	// A constraint that the server hid may name any other source.
	isUncertain := func(n *Node) bool { return n.Incomplete && release.DropStopsQuery.In(g.version) }
	s.prefer(s.split(chosen, isUncertain))
	order, cycle := s.order()
	if cycle != nil {
		slices.Reverse(cycle.Path)
		return Order{}, cycle
	}
	order.Uncertain = g.keys(chosen, func(i int32) bool { return isUncertain(&g.nodes[i]) })
	return order, nil
}

func (g *Graph) terminatesOwnQuery(source int32) bool {
	n := &g.nodes[source]
	if len(n.QueryIDs) == 0 && (g.onServer || !n.isDerived()) {
		return false
	}
	// From 6.2 the DROP stops the query, though servers have left it running
	// where an INSERT INTO wrote to the source too.
	return g.version == (syntax.Version{}) || !release.DropStopsQuery.In(g.version) ||
		slices.ContainsFunc(g.in.Of(source), func(e int32) bool { return g.edges[e].relation == Write })
}
