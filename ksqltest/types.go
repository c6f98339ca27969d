package ksqltest

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

func (w *world) createType(s statement) (entity, *refusal) {
	name := strings.ToUpper(s.Text())
	switch existing := w.types[name]; {
	case existing == nil:
		w.types[name] = s.First
	case s.Flags&ast.IfNotExists == 0:
		return entity{}, badStatement("Cannot register custom type '%s' since it is already registered with type: %s", name, existing)
	}
	return w.command("type/"+name+"/create", "Registered custom type with name '"+name+"'", ""), nil
}

func (w *world) dropType(s statement) (entity, *refusal) {
	name := strings.ToUpper(s.Text())
	if w.types[name] == nil && s.Flags&ast.IfExists == 0 {
		return entity{}, badStatement("Type %s does not exist.", name)
	}
	delete(w.types, name)
	return w.command("type/"+name+"/drop", "Dropped type '"+name+"'", ""), nil
}

// expandTypes writes out each custom type, so its users outlive it.
func (w *world) expandTypes(statement *ast.Node) (refused *refusal) {
	statement.Walk(func(use *ast.Node) bool {
		if use.Kind != ast.CustomType {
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
func replace(n, with *ast.Node) {
	with.Next = n.Next
	*n = *with
}
