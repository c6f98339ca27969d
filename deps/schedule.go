package deps

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/graph"
)

// schedule sorts tasks under requirements, which must hold, and preferences,
// which give way. Nothing in it recurses, so a chain can be of any length.
type schedule struct {
	graph  *Graph
	tasks  []task
	arcs   []graph.Arc
	yields []bool  // by arc: it is only a preference
	main   []int32 // by node: the task after which it has been created, or is gone
}

// task is a step to be, or else a gate: a point with no action that joins many
// tasks to many others in a linear number of arcs.
type task struct {
	action Action
	node   int32
	query  int32 // an index into the node's QueryIDs
}

func (g *Graph) newSchedule(size int) *schedule {
	return &schedule{graph: g, tasks: make([]task, 0, size+1), arcs: make([]graph.Arc, 0, 2*size), main: make([]int32, len(g.nodes))}
}

func (s *schedule) add(t task) int32 {
	s.tasks = append(s.tasks, t)
	return int32(len(s.tasks) - 1)
}

func (s *schedule) addGate() int32 { return s.add(task{}) }

func (s *schedule) require(before, after int32) { s.addArc(before, after, false) }

func (s *schedule) addArc(before, after int32, yields bool) {
	s.arcs, s.yields = append(s.arcs, graph.Arc{Before: before, After: after}), append(s.yields, yields)
}

func (s *schedule) isGate(t int32) bool { return s.tasks[t].action == "" }

// prefer puts each stage of tasks before the later ones, where that is possible.
func (s *schedule) prefer(stages [][]int32) {
	var earlier []int32
	for _, stage := range stages {
		if len(stage) > 0 && len(earlier) > 0 {
			gate := s.addGate()
			for _, t := range earlier {
				s.addArc(t, gate, true)
			}
			for _, t := range stage {
				s.require(gate, t)
			}
		}
		earlier = append(earlier, stage...)
	}
}

// split returns the main tasks of chosen as two stages, or nil if none is late.
func (s *schedule) split(chosen *set, isLate func(*Node) bool) [][]int32 {
	if !slices.ContainsFunc(chosen.members, func(i int32) bool { return isLate(&s.graph.nodes[i]) }) {
		return nil
	}
	var early, late []int32
	for _, i := range chosen.members {
		if isLate(&s.graph.nodes[i]) {
			late = append(late, s.main[i])
		} else {
			early = append(early, s.main[i])
		}
	}
	return [][]int32{early, late}
}

func (s *schedule) order() (Order, *CycleError) {
	waves, done := graph.Waves(len(s.tasks), s.arcs, s.isGate)
	if !done {
		s.giveWay()
		waves, done = graph.Waves(len(s.tasks), s.arcs, s.isGate)
	}
	if !done {
		return Order{}, s.cycle(waves)
	}
	order := Order{Steps: slices.Grow([]Step(nil), len(s.tasks))}
	byWave := graph.NewAdjacency(len(s.tasks), len(s.tasks), func(t int) int32 { return waves[t] })
	for wave := range int32(len(s.tasks)) {
		tasks := slices.DeleteFunc(byWave.Of(wave), s.isGate)
		s.sort(tasks)
		for _, t := range tasks {
			order.Steps = append(order.Steps, s.step(s.tasks[t], int(wave)))
		}
	}
	return order, nil
}

// giveWay removes the preferences that close a cycle. Preferences never form one
// alone, so it is enough to remove those that follow a requirement on it.
func (s *schedule) giveWay() {
	component, required := graph.Components(len(s.tasks), s.arcs), make([]bool, len(s.tasks))
	onCycle := func(a graph.Arc) bool { return component[a.Before] == component[a.After] }
	for _, a := range s.arcs {
		if onCycle(a) && !s.isGate(a.Before) {
			required[a.After] = true
		}
	}
	kept := s.arcs[:0]
	for i, a := range s.arcs {
		if !s.yields[i] || !onCycle(a) || !required[a.Before] {
			kept = append(kept, a)
		}
	}
	s.arcs = kept
}

func (s *schedule) step(t task, wave int) Step {
	n := &s.graph.nodes[t.node]
	step := Step{Action: t.action, Key: n.Key, Wave: wave}
	if t.action == Create {
		step.Definition = n.Definition
	} else if t.action == Terminate && len(n.QueryIDs) > 0 {
		step.QueryID = n.QueryIDs[t.query]
	}
	return step
}

// sort puts tasks in the order of compareTasks. That would follow three pointers
// a comparison, which is most of the time for a wide wave, so it only breaks ties.
func (s *schedule) sort(tasks []int32) {
	if len(tasks) < 2 {
		return
	}
	shared := s.graph.nodes[s.tasks[tasks[0]].node].Key.Name
	for _, t := range tasks {
		for name := s.graph.nodes[s.tasks[t].node].Key.Name; !strings.HasPrefix(name, shared); {
			shared = shared[:len(shared)-1]
		}
	}
	type ranked struct {
		head  uint64 // the first bytes in which the names differ
		class int32  // see classOf
		task  int32
	}
	list := make([]ranked, len(tasks))
	for i, t := range tasks {
		var head [8]byte
		key := &s.graph.nodes[s.tasks[t].node].Key
		copy(head[:], key.Name[len(shared):])
		list[i] = ranked{binary.BigEndian.Uint64(head[:]), classOf(s.tasks[t].action, key.Kind), t}
	}
	slices.SortFunc(list, func(a, b ranked) int {
		if order := cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.head, b.head)); order != 0 {
			return order
		}
		return s.compareTasks(a.task, b.task)
	})
	for i, r := range list {
		tasks[i] = r.task
	}
}

// classOf orders as compareTasks does. Two letters tell the kinds apart.
func classOf(action Action, kind identity.Kind) int32 {
	return -int32(action[0])<<16 + int32(kind[0])<<8 + int32(kind[1])
}

func (s *schedule) compareTasks(i, j int32) int {
	a, b := &s.tasks[i], &s.tasks[j]
	if a.action != b.action {
		return cmp.Compare(b.action, a.action) // Terminate first
	}
	if a.node == b.node {
		return cmp.Compare(a.query, b.query)
	}
	return s.graph.compareNodes(a.node, b.node)
}

// cycle follows what the waiting tasks wait for until it comes round. It takes
// the first by name at each choice, so the path is the same in any script order.
func (s *schedule) cycle(waves []int32) *CycleError {
	const none = -1
	first := func(t, other int32) int32 {
		if waves[other] == graph.Stuck && (t == none || s.compareTasks(other, t) < 0) {
			return other
		}
		return t
	}
	t := int32(none)
	for other := range int32(len(s.tasks)) {
		t = first(t, other)
	}
	in, place := graph.Incoming(len(s.tasks), s.arcs), make([]int, len(s.tasks))
	var path []identity.Key
	for place[t] == 0 {
		path = append(path, s.graph.nodes[s.tasks[t].node].Key)
		place[t] = len(path)
		before := int32(none)
		for _, a := range in.Of(t) {
			before = first(before, s.arcs[a].Before)
		}
		t = before
	}
	return &CycleError{append(path[place[t]-1:], path[place[t]-1])}
}
