package ksqltest

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/syntax"
)

func (w *world) createType(s statement) (entity, *refusal) {
	name := strings.ToUpper(s.Text())
	switch existing := w.types[name]; {
	case existing == nil:
		w.types[name] = s.First
	case s.Flags&syntax.IfNotExists == 0:
		return entity{}, badStatement("Cannot register custom type '%s' since it is already registered with type: %s", name, existing)
	}
	return w.command("type/"+name+"/create", "Registered custom type with name '"+name+"'", ""), nil
}

func (w *world) dropType(s statement) (entity, *refusal) {
	name := strings.ToUpper(s.Text())
	if w.types[name] == nil && s.Flags&syntax.IfExists == 0 {
		return entity{}, badStatement("Type %s does not exist.", name)
	}
	delete(w.types, name)
	return w.command("type/"+name+"/drop", "Dropped type '"+name+"'", ""), nil
}

// expandTypes writes out each custom type, so its users outlive it.
func (w *world) expandTypes(statement *syntax.Node) (refused *refusal) {
	statement.Walk(func(use *syntax.Node) bool {
		if use.Kind != syntax.CustomType {
			return true
		}
		if definition := w.types[use.Text()]; definition != nil {
			replace(use, definition.Clone())
		} else {
			refused = badStatement("Failed to prepare statement: Cannot resolve unknown type: %s", use.Text())
		}
		return false
	})
	return refused
}

// replace overwrites a node, which keeps its place among its siblings.
func replace(n, with *syntax.Node) {
	with.Next = n.Next
	*n = *with
}
