package ksqltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

func (w *world) drop(s statement) (entity, *refusal) {
	name, kind := s.Text(), kindOf(s.Node)
	commandID := strings.ToLower(string(kind)) + "/" + name + "/drop"
	dropped, exists := w.sources[name]
	if !exists {
		if refused := w.checkMissing(s); refused != nil {
			return entity{}, refused
		}
		return w.command(commandID, "Source `"+name+"` does not exist.", ""), nil
	}
	if s.Flags&ast.DeleteTopic != 0 {
		if refused := w.deleteTopic(dropped); refused != nil {
			return entity{}, refused
		}
	}
	if actual := kindOf(dropped.declaration); actual != kind {
		return entity{}, badStatement("Incompatible data source type is %s, but statement was DROP %s", actual, kind)
	}
	if refused := w.checkUnused(name); refused != nil {
		return entity{}, refused
	}
	for _, own := range slices.Concat(w.readers(name), w.writers(name)) {
		delete(w.queries, own)
	}
	delete(w.sources, name)
	return w.command(commandID, fmt.Sprintf("Source `%s` (topic: %s) was dropped.", name, dropped.topic()), ""), nil
}

// checkMissing judges the DROP of a source that is not there.
func (w *world) checkMissing(s statement) *refusal {
	ifExists := s.Flags&ast.IfExists != 0
	switch {
	case s.Flags&ast.DeleteTopic != 0 && ifExists == !release.AlwaysReprints.In(w.Version): // older servers have the test inverted
		return badRequest("Could not find source to delete topic for: %s", s.typed)
	case ifExists:
		return nil
	case !release.DropStopsQuery.In(w.Version):
		return badStatement("Source %s does not exist.", s.Text())
	}
	return badStatement("%s %s does not exist.", capitalized(string(kindOf(s.Node))), s.Text())
}

func (w *world) checkUnused(name string) *refusal {
	readers, writers := w.readers(name), w.writers(name)
	if release.DropStopsQuery.In(w.Version) { // the source's own query is stopped, and another's is a constraint
		isOwn := func(id string) bool { return !w.queries[id].insert }
		readers, writers = slices.DeleteFunc(readers, isOwn), slices.DeleteFunc(writers, isOwn)
	}
	if len(readers)+len(writers) > 0 {
		return badStatement("Cannot drop %[1]s.\nThe following queries read from this source: [%[2]s].\n"+
			"The following queries write into this source: [%[3]s].\nYou need to terminate them before dropping %[1]s.",
			name, strings.Join(readers, ", "), strings.Join(writers, ", "))
	}
	if children := w.constraints(name); children != nil {
		return badStatement("Cannot drop %[1]s.\nThe following streams and/or tables read from this source: [%[2]s].\n"+
			"You need to drop them before dropping %[1]s.", name, strings.Join(children, ", "))
	}
	return nil
}

// control runs a TERMINATE, a PAUSE or a RESUME.
func (w *world) control(s statement) (entity, *refusal) {
	verb, status := "terminate", ""
	switch s.Kind {
	case ast.Pause:
		verb, status = "pause", cluster.Paused
	case ast.Resume:
		verb, status = "resume", cluster.Running
	}
	chosen := maps.Clone(w.queries)
	if s.First.Kind == ast.Name {
		q, refused := w.query(s.First.Text())
		if refused != nil {
			return entity{}, refused
		}
		if q.sink == "" {
			return entity{}, badStatement("Cannot %s query '%s' because it is linked to a source table.", verb, q.id)
		}
		chosen = map[string]query{q.id: q}
	}
	for id, q := range chosen {
		if q.status = status; s.Kind == ast.Terminate {
			delete(w.queries, id)
		} else {
			w.queries[id] = q
		}
	}
	return w.command(verb+"/"+s.First.Text()+"/execute", "Query "+verb+"d.", ""), nil
}
