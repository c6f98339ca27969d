package ksqltest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

func (w *world) drop(s statement, in *session) (entity, *refusal) {
	name, kind := s.Text(), kindOf(s.Node)
	commandID := strings.ToLower(kind) + "/" + name + "/drop"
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
	if actual := dropped.kind(); actual != kind {
		return entity{}, badStatement("Incompatible data source type is %s, but statement was DROP %s", actual, kind)
	}
	if refused := w.checkUnused(name); refused != nil {
		return entity{}, refused
	}
	for _, own := range slices.Concat(w.readers(name), w.writers(name)) {
		if q, running := w.queries[own]; running && w.closing.owner == in {
			w.closing.queries[own] = q
		}
		delete(w.queries, own)
	}
	delete(w.sources, name)
	return w.command(commandID, fmt.Sprintf("Source `%s` (topic: %s) was dropped.", name, dropped.topic()), ""), nil
}

// checkMissing judges the DROP of a source that is not there.
func (w *world) checkMissing(s statement) *refusal {
	ifExists := s.Flags&ast.IfExists != 0
	switch {
	case s.Flags&ast.DeleteTopic != 0 && ifExists != release.DeletesTopicIfExists.In(w.version):
		return badRequest("Could not find source to delete topic for: %s", s.typed)
	case ifExists:
		return nil
	case !release.DropStopsQuery.In(w.version):
		return badStatement("Source %s does not exist.", s.Text())
	}
	return badStatement("%s %s does not exist.", capitalized(kindOf(s.Node)), s.Text())
}

func (w *world) checkUnused(name string) *refusal {
	readers, writers := w.readers(name), w.writers(name)
	if release.DropStopsQuery.In(w.version) { // the source's own query is stopped, and another's is a constraint
		isOwn := func(id string) bool { return !w.queries[id].isInsert() }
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
