package ksqltest

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

func (w *world) createType(s statement) (entity, *refusal) {
	d, refused := w.resolve(s, nil)
	name := strings.ToUpper(s.Text())
	switch existing := w.types[name]; {
	case refused != nil:
		return entity{}, refused
	case d.Type == nil:
		return entity{}, badStatement("The type %s is too large for ksqltest.", name)
	case existing == nil:
		w.types[name] = d.Type
	case s.Flags&ast.IfNotExists == 0:
		return entity{}, badStatement("Cannot register custom type '%s' since it is already registered with type: %s",
			name, existing)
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
		if written, err := ast.ParseType(w.types[use.Text()].String()); err == nil { // a missing one is "?"
			use.Become(written)
		} else {
			refused = badStatement("Failed to prepare statement: Cannot resolve unknown type: %s", use.Text())
		}
		return false
	})
	return refused
}
