package engine

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/graph"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/parallel"
	"github.com/ksqldiff/ksqldiff/script"
)

// index holds what a layer looks up besides its objects.
type index struct {
	inserts   map[string]bool // by sink
	described map[string]*cluster.Source
	queries   map[string]*cluster.Query
	// registers holds the topics whose schemas the script itself may register, and
	// registersAny says that it has a connector or an ASSERT, which may stand for any.
	registers    map[string]bool
	registersAny bool
}

// With returns w plus what a script defines. Topics that w has stay as they are, since
// ksqlDB never alters one.
func (w *World) With(s *script.Script) *World {
	layer := w.layer(s, s.Server != nil, nil, nil)
	var guessed map[string][]string
	for _, d := range layer.definitions {
		for _, wish := range d.wishes {
			if !slices.Contains(guessed[wish.source], wish.column) {
				history.Put(&guessed, wish.source, append(guessed[wish.source], wish.column))
			}
		}
	}
	if guessed != nil {
		return w.layer(s, false, nil, guessed)
	}
	return layer
}

// WithStored is [World.With] for text that a server stored. Nothing is assumed about
// its topics, and Confluent Cloud's topic prefix is recognised.
func (w *World) WithStored(s *script.Script) *World { return w.layer(s, true, nil, nil) }

// Replace returns w with a script in place of the one that was added last. The script
// is resolved as if created afresh, so the earlier one's topics are gone, but sources
// and types that it does not define are still found there.
func (w *World) Replace(s *script.Script, settings catalog.Settings) *World {
	leftOver := &World{Environment: w.Environment, base: w.base, sources: w.sources, types: w.types}
	leftOver.Settings = settings
	return leftOver.layer(s, s.Server != nil, w, nil)
}

// layer builds on w. It takes over from earlier, if that is not nil, whatever would
// come out the same.
func (w *World) layer(s *script.Script, stored bool, earlier *World, guessed map[string][]string) *World {
	size := len(s.Definitions)
	layer := &World{
		Environment: w.Environment, base: w, script: s, stored: stored, building: true, guessed: guessed,
		sources: make(map[string]*Definition, size), topics: make(map[string]*Topic, size),
		definitions: make([]*Definition, size),
	}
	layer.study(s)
	const worthAGoroutine = 64
	arenas, done := make([]Arena, parallel.Workers()), 0
	for _, wave := range layer.waves(s) {
		resolved := layer.definitions[done : done+len(wave)]
		parallel.Runs(len(wave), worthAGoroutine, func(worker, from, to int) {
			for i := from; i < to; i++ {
				d := s.Definitions[wave[i]]
				resolved[i] = layer.twin(d, earlier, &arenas[worker])
				if resolved[i] == nil {
					resolved[i] = layer.analyze(d, &arenas[worker])
				}
			}
		})
		for _, d := range resolved { // one by one, since two may be on one topic
			layer.add(d, earlier, &arenas[0])
		}
		done += len(wave)
	}
	layer.building = false
	return layer
}

// study notes what has to be known of a script before any of it is resolved.
func (w *World) study(s *script.Script) {
	if s.Server != nil {
		w.learnFromServer(s)
	}
	w.registersAny = len(s.History.Asserts) > 0
	for _, d := range s.Definitions {
		switch statement := d.Statement.Node; {
		case w.stored:
			w.learnCloudPrefix(statement)
		case w.Schemas == nil:
			return
		case statement.Kind == ast.CreateConnector:
			w.registersAny = true
		case statement.Query() != nil && statement.Property(property.Topic) == nil:
			history.Put(&w.registers, w.TopicPrefix+statement.Text(), true)
		case statement.Query() != nil || statement.Declares(property.Value):
			history.Put(&w.registers, statement.PropertyText(property.Topic), true)
		}
	}
}

func (e *Environment) learnCloudPrefix(stored *ast.Node) {
	if e.TopicPrefix == "" && stored.Query() != nil {
		if prefix, ok := naming.CloudPrefix(stored.PropertyText(property.Topic), stored.Text()); ok {
			e.TopicPrefix = prefix
		}
	}
}

// waves groups the indexes of a script's definitions so that each comes after those
// that it uses. Definitions on a cycle come last, each in a wave of its own.
func (w *World) waves(s *script.Script) (all [][]int32) {
	count := len(s.Definitions)
	if count == 1 {
		return [][]int32{{0}}
	}
	// Finding the types that a definition uses takes a walk of its whole tree.
	hasTypes := slices.ContainsFunc(s.Definitions, func(d *script.Definition) bool { return d.Key.Kind == identity.Type })
	arcs := make([]graph.Arc, 0, count)
	for i, d := range s.Definitions {
		after := func(slot identity.Key) {
			if before := s.Index(slot); before >= 0 {
				arcs = append(arcs, graph.Arc{Before: int32(before), After: int32(i)})
			}
		}
		if hasTypes || d.Key.Kind == identity.Insert {
			for _, slot := range d.Needs() {
				after(slot)
			}
			continue
		}
		for relation := range d.Statement.Query().Relations() {
			after(identity.SourceSlot(relation.Text()))
		}
	}
	waves, done := graph.Waves(count, arcs, nil)
	w.HasCycle = !done
	byWave := graph.NewAdjacency(count+1, count, func(i int) int32 { return waves[i] - graph.Stuck })
	for wave := int32(1); wave <= int32(count) && len(byWave.Of(wave)) > 0; wave++ {
		all = append(all, byWave.Of(wave))
	}
	return slices.AppendSeq(all, slices.Chunk(byWave.Of(0), 1))
}

// twin returns a copy of earlier's definition of a source if that has the same text, and
// its sources are the very same.
func (w *World) twin(d *script.Definition, earlier *World, arena *Arena) *Definition {
	if earlier == nil || earlier.stored || w.stored || !d.Key.Kind.IsSource() {
		return nil
	}
	twin := earlier.sources[d.Key.Name]
	if twin == nil || twin.volatile || len(twin.Findings) > 0 || w.script.History.Saw[d.Statement.Node] != nil ||
		wrapping(twin.Definition) != wrapping(d) || !twin.Statement.Equal(d.Statement.Node) {
		return nil
	}
	for _, input := range twin.Inputs() {
		if w.Source(input.Name) != input.Source {
			return nil
		}
	}
	reused := arena.definitions.New()
	*reused = *twin
	reused.Definition, reused.reused = d, true
	return reused
}

func (w *World) add(d *Definition, earlier *World, arena *Arena) {
	if d.reused {
		_, exists := w.Topic(d.Source.Topic.Name)
		if exists || d.Plan != nil && w.parentTopic(d.Plan) != earlier.parentTopic(d.Plan) {
			*d = *w.analyze(d.Definition, arena)
		}
	}
	if !d.reused {
		w.finish(d)
	}
	switch d.Key.Kind {
	case identity.Stream, identity.Table:
		w.sources[d.Key.Name], w.topics[d.Source.Topic.Name] = d, &d.Source.Topic
		return
	case identity.Type:
		if d.Rebuilt { // its text fills the holes of the server's description with guesses
			d.Type = w.types[d.Key.Name]
		}
		history.Put(&w.types, d.Key.Name, d.Type)
	case identity.Insert:
		history.Put(&w.inserts, d.Statement.Text(), true)
	}
	history.Put(&w.others, d.Definition, d)
}
