package route

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/graph"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
)

// This file finds what one object's route does to others.

// takeDependantsAlong rebuilds whatever would block a DROP or a CREATE OR REPLACE.
func (r *Routes) takeDependantsAlong() {
	var going []identity.Key
	g := r.Graph
	for _, o := range r.Objects {
		switch {
		case o.Removed && o.Key.Kind.IsSource():
			going = append(going, o.Node.Key)
		case o.Tainted && o.Removed && o.Key.Kind == identity.Type:
			// The users of a type hold a copy, and have their own verdicts if it changes.
			going, g = append(going, o.Node.Key), r.Wanted
		}
	}
	if going != nil && len(r.Objects) > 1 {
		r.eachDependant(g(), going, r.takeAlong)
	}
	for _, o := range r.Objects {
		// The server replaces a query only if it is the sole writer, and would take an
		// INSERT INTO that is left for the query to replace.
		sink := r.defined[identity.SourceSlot(o.Sink)]
		if o.IsInsert() && sink != nil && !sink.Removed && sink.Action != "" && sink.New.Plan != nil {
			r.takeAlong(o, sink, "it writes to "+sink.Key.String()+", whose own query has to be replaced")
		}
	}
}

func (r *Routes) takeAlong(o, cause *Object, reason string) {
	switch {
	case o.Removed && !o.Undecided:
	case o.New != nil:
		r.rebuild(o, reason)
		o.Cause = cause
	default:
		o.Removed, o.InTheWay, o.Why, o.Cause = true, true, reason, cause
	}
}

// eachDependant visits what is defined from the objects that go, and then the
// INSERT INTO queries that touch any of them, each with its cause and the reason.
func (r *Routes) eachDependant(g *deps.Graph, going []identity.Key, visit func(o, cause *Object, reason string)) {
	dependants := g.Dependants(going...)
	all := slices.Concat(going, dependants)
	goes := make(map[identity.Key]bool, len(all))
	for _, key := range all {
		goes[key] = true
	}
	type link struct {
		cause identity.Key
		verb  string
	}
	links := map[identity.Key]link{}
	for _, edge := range r.Edges() {
		switch {
		case edge.Relation == deps.Write && goes[edge.To]:
			links[edge.From] = link{edge.To, "it writes to "}
		case edge.Relation == deps.Read && goes[edge.From]:
			links[edge.To] = link{edge.From, "it reads "}
		case edge.Relation == deps.Constraint && goes[edge.From] && links[edge.To].verb == "":
			links[edge.To] = link{edge.From, "the server remembers that it once read "}
		}
	}
	for _, key := range slices.Concat(dependants, g.Inserts(all...)) {
		if l, linked := links[key]; linked {
			visit(r.Standing(key), r.Standing(l.cause), l.verb+l.cause.String()+", which has to be dropped")
		} else {
			visit(r.Standing(key), nil, "it uses a type, which has to be dropped")
		}
	}
	// A reader of a source that goes may have been taken for a source that goes of itself.
	for key, l := range links {
		if o := r.Standing(key); o != nil && o.Undecided && o.Rebuild == nil && o.New != nil {
			visit(o, r.Standing(l.cause), l.verb+l.cause.String()+", which has to be dropped")
		}
	}
}

// avoidConstraintCycles rebuilds the queries that would otherwise come to read a source
// which has read them. A server remembers both, and could then drop neither.
func (r *Routes) avoidConstraintCycles() {
	var moved []*Object
	for _, o := range r.Objects {
		if o.Stands() && !o.Removed && o.Action != "" && o.Old != nil && !readsAlike(o.Old, o.New) {
			moved = append(moved, o)
		}
	}
	if moved == nil {
		return
	}
	var arcs []graph.Arc
	link := func(from, to *Object) {
		if from != nil && to != nil && from.Key.Kind.IsSource() && to.Key.Kind.IsSource() {
			arcs = append(arcs, graph.Arc{Before: int32(from.Index), After: int32(to.Index)})
		}
	}
	for _, edge := range r.Edges() {
		link(r.Standing(edge.From), r.Standing(edge.To))
	}
	for _, o := range r.Objects {
		if o.New != nil {
			for _, input := range o.New.Inputs() {
				link(r.Defined(identity.SourceSlot(input.Name)), o)
			}
		}
	}
	components := graph.Components(len(r.Objects), arcs)
	sizes := map[int32]int{}
	for _, component := range components {
		sizes[component]++
	}
	for _, o := range moved {
		if sizes[components[o.Index]] > 1 {
			r.rebuild(o, "it changes places with a source that it reads or has read, and the server would remember both ways")
		}
	}
}

func readsAlike(a, b *engine.Definition) bool {
	return slices.EqualFunc(a.Inputs(), b.Inputs(), func(x, y engine.Input) bool { return x.Name == y.Name })
}
