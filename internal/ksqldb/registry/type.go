package registry

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
)

// The bases of the types that hold others.
const (
	arrayBase  = "ARRAY"
	mapBase    = "MAP"
	structBase = "STRUCT"
)

// holds reports whether t or any type inside it matches.
func holds(t *catalog.Type, matches func(*catalog.Type) bool) bool {
	return matches(t) || isList(t) && holds(t.Element(), matches) || t.Base() == mapBase && matches(t.Key()) ||
		slices.ContainsFunc(t.Fields(), func(field catalog.Field) bool { return holds(field.Type, matches) })
}

// entry returns what ksqlDB writes for each pair of a map, or else an array's element.
func entry(t *catalog.Type) *catalog.Type {
	if t.Base() != mapBase {
		return t.Element()
	}
	return catalog.Struct(catalog.Field{Name: "key", Type: t.Key()}, catalog.Field{Name: "value", Type: t.Element()})
}

func isList(t *catalog.Type) bool { return t.Base() == arrayBase || t.Base() == mapBase }

func isScalar(t *catalog.Type) bool { return protobufScalars[t.Base()] != "" }

// mayBeScalar reports whether Protobuf may write t as a scalar.
func mayBeScalar(t *catalog.Type) bool { return t.Base() == "" || isScalar(t) }

// mayBeMessage reports whether t may need a message or a record of its own.
func mayBeMessage(t *catalog.Type) bool { return t.Base() == "" || isMessage(t) }

func isMessage(t *catalog.Type) bool { return t.Base() == structBase || t.Base() == mapBase }
