package schema

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
)

// avro converts an Avro schema.
type avro struct{ *converter }

var avroPrimitives = map[string]*catalog.Type{
	"boolean": catalog.Boolean, "int": catalog.Integer, "long": catalog.BigInt, "float": catalog.Double,
	"double": catalog.Double, "string": catalog.String, "bytes": catalog.Bytes,
	"enum": catalog.String, "fixed": catalog.Bytes,
}

// avroLogicals gives Connect's name for a base type with a logical type.
var avroLogicals = map[[2]string]string{
	{"int", "date"}: "Date", {"int", "time-millis"}: "Time", {"long", "timestamp-millis"}: "Timestamp",
	{"bytes", "decimal"}: "Decimal", {"fixed", "decimal"}: "Decimal",
}

// avroBase returns the word that says what n is, such as int, record or a type's name.
func avroBase(n *node) string {
	if n.kind == object {
		n = n.get("type")
	}
	if n.kind != text {
		return ""
	}
	return n.value
}

func isAvroNamed(n *node) bool {
	return n.kind == object && slices.Contains([]string{"record", "error", "enum", "fixed"}, avroBase(n))
}

// avroName returns the full name that n defines, or "".
func avroName(n *node) string {
	if !isAvroNamed(n) {
		return ""
	}
	_, name := splitName(n.get("name").value)
	return n.qualify(n.scope, name)
}

// indexAvro notes each type's namespace, and the named types.
func (d *document) indexAvro(n *node, scope string) {
	n.scope = scope
	if isAvroNamed(n) {
		if own, name := splitName(n.get("name").value); name == "" {
			n.fail("this %s has no name", avroBase(n))
		} else if own != "" {
			n.scope = own
		} else if namespace := n.get("namespace"); namespace.kind == text {
			n.scope = namespace.value
		}
		if d.names[avroName(n)] != nil {
			n.fail("%s is defined twice", avroName(n))
		}
		d.names[avroName(n)] = n
	}
	parts := slices.Concat(n.items, []*node{n.members["items"], n.members["values"]})
	for _, field := range n.get("fields").items {
		parts = append(parts, field.members["type"])
	}
	for _, part := range parts {
		if part != nil {
			d.indexAvro(part, n.scope)
		}
	}
}

func (a avro) root(n *node) {
	a.Type, a.Nullable = a.typeOf(n, ""), isAvroNullable(n)
	// The name is that of the one record inside any unions and arrays.
	for n = a.resolve(n); avroBase(n) == "array" || len(withoutNull(n)) == 1; n = a.resolve(n) {
		n = append(withoutNull(n), n.get("items"))[0]
	}
	if n.has("fields") {
		a.Name = avroName(n)
	}
}

// withoutNull returns the other members of a union.
func withoutNull(n *node) []*node {
	return slices.DeleteFunc(slices.Clone(n.items), func(member *node) bool { return avroBase(member) == "null" })
}

func isAvroNullable(n *node) bool { return len(withoutNull(n)) < len(n.items) }

// resolve returns the definition of the type that n names, or else n.
func (a avro) resolve(n *node) *node {
	name := avroBase(n)
	switch {
	case n.kind == array || isAvroNamed(n) || n.kind == object && (name == "array" || name == "map"):
		return n
	case name == "":
		n.fail(`this is no Avro type, which is a name, a list, or an object with a name as its "type"`)
	case name == "null" || avroPrimitives[name] != nil && name != "enum" && name != "fixed":
		return n
	}
	a.at = n.place
	spellings := []string{name}
	if !strings.Contains(name, ".") {
		spellings = []string{n.qualify(n.scope, name), name}
	}
	for _, full := range spellings {
		if definition := n.doc.names[full]; definition != nil {
			return definition
		}
	}
	for _, full := range spellings {
		if definition := a.sharedType(full); definition != nil {
			return definition
		}
	}
	must(a.broken) // the type may be in that file
	n.fail("the type %q is not defined", name)
	return nil
}

// sharedType finds a type in the library. A file of its own outranks the copies
// that other schemas hold, and what remains must agree.
func (a avro) sharedType(name string) *node {
	found := a.shared(name)
	if len(found) == 0 {
		return nil
	}
	first := found[0]
	for _, other := range found[1:] {
		if isRoot(other) == isRoot(first) && !a.typeOf(other, name).Equal(a.typeOf(first, name)) {
			a.at.fail("%s and %s define %s differently", first.doc.Name, other.doc.Name, name)
		}
	}
	a.names[name] = found[:1]
	return first
}

// typeOf converts a type. usual is the name that ksqlDB would give to a record
// there, or "" for the outermost, whose name is free.
func (a avro) typeOf(use *node, usual string) *catalog.Type {
	outer, n := a.at, a.resolve(use)
	t := a.define(n.place, func() *catalog.Type {
		switch base := avroBase(n); base {
		case "":
			return a.union(n, usual)
		case "null":
			n.fail("no column can have the type null")
		case "record", "error":
			return a.record(n, usual)
		case "array":
			return a.array(n.get("items"), usual)
		case "map":
			a.Foreign = true
			return catalog.Map(catalog.String, a.typeOf(n.get("values"), usual))
		}
		return a.scalar(n)
	})
	a.foreignIf(n != use)
	a.at = outer
	return t
}

func (a avro) array(items *node, usual string) *catalog.Type {
	element, n := a.typeOf(items, usual), a.resolve(items)
	if isAvroEntry(n) {
		return a.mapOf(element)
	}
	a.foreignIf(!isAvroNullable(items))
	return catalog.Array(element)
}

func isAvroEntry(n *node) bool {
	return avroName(n) == "io.confluent.connect.avro.MapEntry" || n.get("connect.internal.type").value == "MapEntry"
}

func (a avro) record(n *node, usual string) *catalog.Type {
	if n.get("fields").kind != array {
		n.fail("the record %s has no list of fields", avroName(n))
	}
	a.foreignIf(usual != "" && usual != avroName(n) || n.has("aliases"))
	var fields []catalog.Field
	for _, field := range n.get("fields").items {
		name, part := field.get("name").value, field.get("name").value
		if isAvroEntry(n) {
			part = "MapValue" // a key is never a record in what ksqlDB writes
		}
		a.foreignIf(!isAvroNullable(field.get("type")) || !field.get("default").isNull() || field.has("aliases"))
		fields = append(fields, catalog.Field{Name: name, Type: a.typeOf(field.get("type"), avroName(n)+"_"+part)})
	}
	return a.structOf(fields)
}

func (a avro) union(n *node, usual string) *catalog.Type {
	members := withoutNull(n)
	if len(members) == 0 {
		n.fail("no column can have the type null")
	} else if len(members) == 1 {
		return a.typeOf(members[0], usual)
	}
	a.Foreign = true
	var fields []catalog.Field
	for _, member := range members {
		name := avroBase(member)
		if definition := a.resolve(member); isAvroNamed(definition) {
			_, name = splitName(avroName(definition))
		}
		a.at = n.place
		fields = append(fields, catalog.Field{Name: name, Type: a.typeOf(member, usual)})
	}
	return a.structOf(fields)
}

func (a avro) scalar(n *node) *catalog.Type {
	base, logical := avroBase(n), strings.ToLower(n.get("logicalType").value)
	a.foreignIf(isAvroNamed(n) || base == "float")
	if width := n.get("connect.type"); base == "int" && logical == "" && width.kind != absent &&
		width.value != "int8" && width.value != "int16" {
		width.fail("the connect.type of an int must be int8 or int16")
	}
	name := avroName(n)
	if n.has("connect.name") {
		name = n.get("connect.name").value
	}
	var precision, scale string
	if implied := avroLogicals[[2]string{base, logical}]; implied != "" {
		if name != "" && name != connectPrefix+implied {
			n.fail("ksqlDB reads the logical type %s only if connect.name is %s, or on an unnamed type", logical,
				connectPrefix+implied)
		}
		name, precision = connectPrefix+implied, n.get("precision").value
		if implied == "Decimal" && n.has("precision") && n.get("precision").kind != number {
			n.get("precision").fail("a precision must be a number")
		}
		if n.get("scale").kind == number {
			scale = n.get("scale").value
		}
	}
	return a.logical(avroPrimitives[base], name, n.get("connect.parameters"), precision, scale)
}
