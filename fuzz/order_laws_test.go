package fuzz

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
)

// needs holds, for each object that a script defines, the ones that must exist
// first. Keys are slots.
type needs map[identity.Key][]identity.Key

func needsOf(s *script.Script) needs {
	all := needs{}
	for _, d := range s.Definitions {
		all[d.Key.Slot()] = slices.DeleteFunc(d.Needs(), func(key identity.Key) bool { return s.Lookup(key) == nil })
	}
	return all
}

// ordering plays a script's orders on a model of a server.
func (l laws) ordering(s *script.Script) {
	graph, all := deps.New(s, deps.WithVersion(l.version)), needsOf(s)
	if err := errors.Join(graph.WriteTree(io.Discard), graph.WriteDOT(io.Discard), graph.WriteMermaid(io.Discard)); err != nil {
		l.Fatal(err)
	}
	order, err := graph.CreateAll()
	if cycle := new(deps.CycleError); errors.As(err, &cycle) {
		for i, key := range cycle.Path[1:] {
			if !slices.Contains(all[cycle.Path[i].Slot()], key.Slot()) {
				l.Fatalf("not a cycle: %v", err)
			}
		}
		return
	}
	whole := l.play(all, nil, order, err)
	if len(whole) != len(all) {
		l.Fatalf("%v creates %d of %d objects", order, len(whole), len(all))
	}
	const mostTargets = 8
	for _, d := range s.Definitions[:min(len(s.Definitions), mostTargets)] {
		order, err = graph.Rebuild(d.Key)
		if !maps.Equal(l.play(all, whole, order, err), whole) || !slices.ContainsFunc(order.Steps, func(s deps.Step) bool { return s.Key == d.Key }) {
			l.Fatalf("%v does not rebuild %s", order, d.Key)
		}
		order, err = graph.DropCascade(d.Key)
		left := l.play(all, whole, order, err)
		for key := range all {
			// A type takes nothing with it, as its users hold a copy.
			doomed := key == d.Key.Slot() || slices.ContainsFunc(all[key], func(used identity.Key) bool { return used.Kind != identity.Type && !left[used] })
			if doomed == left[key] {
				l.Fatalf("%v, which drops %s, is wrong about %s", order, d.Key, key)
			}
		}
		if _, err := graph.Drop(d.Key); (err == nil) != (len(left) == len(whole)-1) {
			l.Fatalf("Drop of %s says %v, but a cascade is %v", d.Key, err, order)
		}
	}
}

// play returns what exists after an order, and fails at a step that a server
// would refuse. It sends each wave backwards, which must do no harm.
func (l laws) play(all needs, before map[identity.Key]bool, order deps.Order, err error) map[identity.Key]bool {
	if err != nil {
		l.Fatal(err)
	}
	exists, stopped := map[identity.Key]bool{}, map[identity.Key]bool{}
	maps.Copy(exists, before)
	for _, wave := range order.Waves() {
		for _, step := range slices.Backward(wave) {
			key := step.Key.Slot()
			if exists[key] == (step.Action == deps.Create) {
				l.Fatalf("%v: %s is out of turn", order, step)
			}
			switch {
			case step.Action == deps.Create:
				if slices.ContainsFunc(all[key], func(used identity.Key) bool { return !exists[used] }) {
					l.Fatalf("%v: %s comes before what it needs", order, step)
				}
				exists[key] = true
			case step.Action == deps.Terminate && key.Kind != identity.Insert:
				stopped[key] = true
			default:
				for user := range exists {
					if key.Kind != identity.Type && slices.Contains(all[user], key) {
						l.Fatalf("%v: %s comes while %s needs it", order, step, user)
					}
				}
				delete(exists, key)
				delete(stopped, key)
			}
		}
	}
	if len(stopped) > 0 {
		l.Fatalf("%v leaves %v without a query", order, stopped)
	}
	return exists
}
