package graph_test

import (
	"slices"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/graph"
)

// path returns the arcs that lead through some vertices in turn.
func path(vertices ...int32) (arcs []graph.Arc) {
	for i := 1; i < len(vertices); i++ {
		arcs = append(arcs, graph.Arc{Before: vertices[i-1], After: vertices[i]})
	}
	return arcs
}

func TestWaves(t *testing.T) {
	for name, test := range map[string]struct {
		arcs   []graph.Arc
		isGate func(int32) bool
		want   []int32
	}{
		"the longest path counts":     {append(path(3, 0), path(3, 1, 0)...), nil, []int32{2, 1, 0, 0}},
		"a gate takes no time":        {path(0, 1, 2), func(v int32) bool { return v == 1 }, []int32{0, 1, 1}},
		"a cycle blocks what follows": {path(0, 1, 2, 1, 3), nil, []int32{0, graph.Stuck, graph.Stuck, graph.Stuck}},
	} {
		got, done := graph.Waves(len(test.want), test.arcs, test.isGate)
		if !slices.Equal(got, test.want) || done == slices.Contains(test.want, graph.Stuck) {
			t.Errorf("%s: got %v, %v", name, got, done)
		}
	}
}

func TestOnlyACycleJoinsAComponent(t *testing.T) {
	got := graph.Components(6, path(0, 1, 2, 1, 3, 4, 3, 5))
	want := []int{0, 1, 1, 2, 2, 3}
	for a := range want {
		for b := range want {
			if (got[a] == got[b]) != (want[a] == want[b]) {
				t.Fatalf("got %v, want groups like %v", got, want)
			}
		}
	}
}
