package deps

import (
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// CreateAll orders the creation of every definition in the script (after
// [Combine], the desired one). It fails only with a [*CycleError].
func (g *Graph) CreateAll() (Order, error) {
	all := g.newSet()
	all.members = make([]int32, 0, g.scripted)
	for i := range int32(g.scripted) {
		all.add(i)
	}
	return g.create(all)
}

// Create orders the creation of just these objects, and takes all else that
// they need to exist. It fails with an [*UnknownError], an [*UndefinedError] or
// a [*CycleError].
func (g *Graph) Create(keys ...identity.Key) (Order, error) {
	chosen, err := g.objects(keys)
	if err != nil {
		return Order{}, err
	}
	if undefined := g.keys(chosen, func(i int32) bool { return g.nodes[i].Definition == nil }); undefined != nil {
		return Order{}, &UndefinedError{undefined}
	}
	return g.create(chosen)
}

func (g *Graph) create(chosen *set) (Order, error) {
	s := g.newSchedule(len(chosen.members))
	for _, i := range chosen.members {
		s.main[i] = s.add(task{node: i, action: Create})
	}
	for _, e := range g.edges {
		switch {
		case !chosen.has[e.from] || !chosen.has[e.to] || e.relation == Constraint:
		case e.relation == Write:
			s.require(s.main[e.to], s.main[e.from])
		default:
			s.require(s.main[e.from], s.main[e.to])
		}
	}
	for i := range int32(len(g.nodes)) {
		if g.nodes[i].Key.Kind == Topic && len(g.in.Of(i))+len(g.out.Of(i)) > 1 {
			s.prefer(g.topicStages(i, chosen, s.main))
		}
	}
	// A new query starts at the end of its topic by default, so it would miss
	// the rows of an INSERT INTO that started before it.
	s.prefer(s.split(chosen, func(n *Node) bool { return n.Key.Kind == identity.Insert }))
	order, cycle := s.order()
	if cycle != nil {
		return Order{}, cycle
	}
	return order, nil
}

// topicStages groups the tasks around a topic so that whatever gives it its
// partitions or its schema comes before whatever relies on them.
func (g *Graph) topicStages(topic int32, chosen *set, tasks []int32) [][]int32 {
	const (
		derived  = iota // creates the topic and registers its schemas
		sized           // declares its columns and PARTITIONS, so it can do the same
		feeding         // a source connector, which would get the broker's defaults
		declared        // needs the topic, and may register its schemas
		relying         // needs the schemas too, or is a sink connector
	)
	stages := make([][]int32, relying+1)
	for _, side := range [...][]int32{g.in.Of(topic), g.out.Of(topic)} {
		for _, at := range side {
			e := g.edges[at]
			if !chosen.has[e.owner()] {
				continue
			}
			n, stage := &g.nodes[e.owner()], relying
			switch statement := n.Definition.Statement; {
			case e.relation == Write && n.Key.Kind == identity.Connector:
				stage = feeding
			case e.relation == Write:
				stage = derived
			case !statement.Declares(property.Value) || statement.Infers(property.Key):
			case statement.Property(property.Partitions) != nil:
				stage = sized
			default:
				stage = declared
			}
			stages[stage] = append(stages[stage], tasks[e.owner()])
		}
	}
	return stages
}

// Rebuild orders the drop of the tainted objects and of their
// [Graph.Dependants], and then their creation. An INSERT INTO that touches any
// of them is stopped and started again, once however often it ran. After
// [Combine], it also creates what the new definitions need and the server lacks.
//
// It fails with an [*UnknownError], a [*CycleError] or, rather than drop what
// it cannot put back exactly, an [*UndefinedError].
func (g *Graph) Rebuild(tainted ...identity.Key) (Order, error) {
	again, err := g.objects(tainted)
	if err != nil {
		return Order{}, err
	}
	live := g.standing
	affected := g.tainted(again)
	live.addInserts(affected, affected.members, true)
	gone := live.newSet()
	for _, i := range affected.members {
		if j, ok := g.counterpart(live, i); ok && live.nodes[i].isObject() {
			gone.add(i)
			again.add(j)
		}
	}
	g.addMissingNeeds(again)
	if undefined := g.keys(again, func(i int32) bool {
		return g.nodes[i].Definition == nil || g.nodes[i].Definition.Rebuilt
	}); undefined != nil {
		return Order{}, &UndefinedError{undefined}
	}
	order, err := live.drop(gone)
	if err != nil {
		return Order{}, err
	}
	creates, err := g.create(again)
	if err != nil {
		return Order{}, err
	}
	if last := len(order.Steps) - 1; last >= 0 {
		for i := range creates.Steps {
			creates.Steps[i].Wave += order.Steps[last].Wave + 1
		}
	}
	order.Steps = append(order.Steps, creates.Steps...)
	return order, nil
}

// addMissingNeeds adds what s is defined from, where only the scripts have it.
func (g *Graph) addMissingNeeds(s *set) {
	for next := 0; next < len(s.members) && g.standing != g; next++ {
		i := s.members[next]
		for _, side := range [...][]int32{g.in.Of(i), g.out.Of(i)} {
			for _, at := range side {
				e := g.edges[at]
				needed := e.from + e.to - i
				if e.owner() != i || !g.nodes[needed].isObject() {
					continue
				}
				if j, ok := g.standing.counterpart(g, needed); !ok || !g.standing.nodes[j].isObject() {
					s.add(needed)
				}
			}
		}
	}
}
