// Package graph sorts things that depend on each other. Nothing in it recurses, so
// a chain can be of any length.
package graph

// Adjacency groups the numbers below some count by the vertex of each.
type Adjacency struct{ starts, items []int32 }

// NewAdjacency groups count items, in rising order within each vertex.
func NewAdjacency(vertices, count int, vertexOf func(item int) int32) Adjacency {
	a := Adjacency{make([]int32, vertices+2), make([]int32, count)}
	for item := range count {
		a.starts[vertexOf(item)+2]++
	}
	for v := 2; v < len(a.starts); v++ {
		a.starts[v] += a.starts[v-1]
	}
	for item := range count {
		next := &a.starts[vertexOf(item)+1]
		a.items[*next] = int32(item)
		*next++
	}
	return a
}

// Of returns the items of a vertex.
func (a Adjacency) Of(vertex int32) []int32 { return a.items[a.starts[vertex]:a.starts[vertex+1]] }

// Arc says that one vertex must come before another.
type Arc struct{ Before, After int32 }

// Stuck is the wave of a vertex that is on a cycle, or behind one.
const Stuck = -1

// Waves gives each vertex the earliest wave, from 0, that is later than those of all
// that must come before it. A vertex for which isGate is true takes no time, so what
// follows it may share its wave. isGate may be nil.
func Waves(vertices int, arcs []Arc, isGate func(vertex int32) bool) (waves []int32, done bool) {
	waves, waiting := make([]int32, vertices), make([]int32, vertices)
	for _, a := range arcs {
		waiting[a.After]++
	}
	ready := make([]int32, 0, vertices)
	for v, count := range waiting {
		if count == 0 {
			ready = append(ready, int32(v))
		}
	}
	out := outgoing(vertices, arcs)
	for next := 0; next < len(ready); next++ {
		v := ready[next]
		later := waves[v] + 1
		if isGate != nil && isGate(v) {
			later--
		}
		for _, a := range out.Of(v) {
			after := arcs[a].After
			waves[after] = max(waves[after], later)
			waiting[after]--
			if waiting[after] == 0 {
				ready = append(ready, after)
			}
		}
	}
	for v, count := range waiting {
		if count > 0 {
			waves[v] = Stuck
		}
	}
	return waves, len(ready) == vertices
}

func outgoing(vertices int, arcs []Arc) Adjacency {
	return NewAdjacency(vertices, len(arcs), func(a int) int32 { return arcs[a].Before })
}

// Incoming groups arcs by the vertex that they lead to.
func Incoming(vertices int, arcs []Arc) Adjacency {
	return NewAdjacency(vertices, len(arcs), func(a int) int32 { return arcs[a].After })
}

// Components gives two vertices the same number when a cycle joins them, by
// Kosaraju's algorithm.
func Components(vertices int, arcs []Arc) []int32 {
	out, in := outgoing(vertices, arcs), Incoming(vertices, arcs)
	seen, followed := make([]bool, vertices), make([]int, vertices)
	var finished, stack []int32
	for root := range int32(vertices) {
		if !seen[root] {
			seen[root], stack = true, append(stack, root)
		}
		for len(stack) > 0 {
			v := stack[len(stack)-1]
			if followed[v] == len(out.Of(v)) {
				finished, stack = append(finished, v), stack[:len(stack)-1]
				continue
			}
			if after := arcs[out.Of(v)[followed[v]]].After; !seen[after] {
				seen[after], stack = true, append(stack, after)
			}
			followed[v]++
		}
	}
	component := make([]int32, vertices)
	for i := len(finished) - 1; i >= 0; i-- {
		root := finished[i]
		if component[root] == 0 {
			component[root], stack = root+1, append(stack, root)
		}
		for len(stack) > 0 {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, a := range in.Of(v) {
				if before := arcs[a].Before; component[before] == 0 {
					component[before], stack = root+1, append(stack, before)
				}
			}
		}
	}
	return component
}
