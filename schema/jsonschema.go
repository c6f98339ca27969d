package schema

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/ksqldiff/ksqldiff/catalog"
)

// jsonSchema converts a JSON Schema.
type jsonSchema struct{ *converter }

var (
	jsonPrimitives = map[string]*catalog.Type{
		"boolean": catalog.Boolean, "integer": catalog.BigInt, "number": catalog.Double, "string": catalog.String,
	}
	connectNumbers = map[string]*catalog.Type{
		"int8": catalog.Integer, "int16": catalog.Integer, "int32": catalog.Integer, "int64": catalog.BigInt,
		"float32": catalog.Double, "float64": catalog.Double, "bytes": catalog.Bytes,
	}
	// usualKeywords are those that ksqlDB writes, and those that restrict nothing.
	usualKeywords = strings.Fields("type properties items oneOf title description $schema")
	// typeKeywords show the type of a schema that states none.
	typeKeywords = [][]string{
		strings.Fields("array items additionalItems minItems maxItems uniqueItems contains"),
		strings.Fields("object properties required additionalProperties patternProperties minProperties maxProperties"),
		strings.Fields("number minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
		strings.Fields("string minLength maxLength pattern format"),
	}
)

func (j jsonSchema) root(n *node) { j.Type, j.Nullable = j.typeOf(n), isJSONNullable(n) }

func isJSONNull(n *node) bool { return n.get("type").value == "null" }

// isJSONNullable recognises the way in which ksqlDB allows null.
func isJSONNullable(n *node) bool { return slices.ContainsFunc(n.get("oneOf").items, isJSONNull) }

// jsonBase returns the one type that n states or implies, or "".
func jsonBase(n *node) string {
	for _, keywords := range typeKeywords {
		if !n.has("type") && slices.ContainsFunc(keywords[1:], n.has) {
			return keywords[0]
		}
	}
	return n.get("type").value
}

// part converts a property or an item.
func (j jsonSchema) part(n *node) *catalog.Type {
	if n.get("default").isNull() && n.get("type").kind == text {
		n.get("default").fail("the default is null, which the type does not allow")
	}
	j.foreignIf(!isJSONNullable(n))
	return j.typeOf(n)
}

func (j jsonSchema) typeOf(n *node) *catalog.Type {
	return j.define(n.place, func() *catalog.Type {
		j.foreignIf(n.get("type").kind == array || slices.ContainsFunc(n.keys, func(key string) bool {
			return !strings.HasPrefix(key, "connect.") && !slices.Contains(usualKeywords, key)
		}))
		if n.has("$ref") {
			return j.typeOf(j.resolve(n.get("$ref")))
		}
		if n.has("allOf") {
			return j.allOf(n)
		}
		base, choices := jsonBase(n), slices.Concat(n.get("oneOf").items, n.get("anyOf").items)
		switch {
		case n.get("type").kind == array:
			return j.union(n.get("type").items, func(member *node) *catalog.Type {
				return j.typed(n, member.value, &node{})
			})
		case len(choices) > 0 && len(n.get("properties").keys) == 0:
			return j.union(choices, j.typeOf)
		case base == "boolean" && (n.has("const") || n.has("enum")):
			n.fail("ksqlDB cannot read a boolean with const or enum")
		case !n.has("type") && (n.has("const") || n.has("enum")):
			return catalog.String
		}
		j.foreignIf(len(choices) > 0)
		return j.typed(n, base, n)
	})
}

// typed converts n as one base type. Connect's annotations are those of notes.
func (j jsonSchema) typed(n *node, base string, notes *node) *catalog.Type {
	t, connect := jsonPrimitives[base], notes.get("connect.type").value
	switch {
	case base == "array" && n.get("items").kind != object:
		n.fail("an array needs one schema for its items")
	case base == "array" && connect == "map":
		return j.mapOf(j.typeOf(n.get("items")))
	case base == "array":
		return catalog.Array(j.part(n.get("items")))
	case base == "object" && connect == "map":
		return catalog.Map(catalog.String, j.part(n.get("additionalProperties")))
	case base == "object":
		return j.object(n.get("properties"), bySlot(n.get("properties")))
	case t == nil:
		n.fail("no column can have this schema: it needs a type other than null")
	case connect == "bytes" && base == "string":
		t = catalog.Bytes
	case connect != "" && (base == "integer" || base == "number"):
		t = connectNumbers[connect]
		if t == nil {
			n.fail("a number cannot have the connect.type %q", connect)
		}
	}
	return j.logical(t, notes.get("title").value, notes.get("connect.parameters"), "", "")
}

func (j jsonSchema) object(properties *node, names []string) *catalog.Type {
	j.foreignIf(len(names) < len(properties.keys))
	fields := make([]catalog.Field, len(names))
	for i, name := range names {
		fields[i] = catalog.Field{Name: name, Type: j.part(properties.get(name))}
	}
	return j.structOf(fields)
}

// union converts the members of a oneOf, an anyOf or a list of types.
func (j jsonSchema) union(members []*node, convert func(*node) *catalog.Type) *catalog.Type {
	var fields []catalog.Field
	for _, member := range members {
		if member.value != "null" && !isJSONNull(member) {
			name := "io.confluent.connect.json.OneOf.field." + strconv.Itoa(len(fields))
			fields = append(fields, catalog.Field{Name: name, Type: convert(member)})
		}
	}
	if len(fields) == 0 {
		j.at.fail("no column can have the type null")
	} else if len(fields) == 1 {
		return fields[0].Type
	}
	j.Foreign = true
	return j.structOf(fields)
}

// allOf joins the properties of its members. If they have none, one member must give the type.
func (j jsonSchema) allOf(n *node) *catalog.Type {
	joined, seen := &node{members: map[string]*node{}}, map[*node]bool{}
	var typed *node
	for stack := []*node{n}; len(stack) > 0; {
		member := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[member] {
			continue
		}
		seen[member] = true
		inner := slices.Clone(member.get("allOf").items)
		if member.has("$ref") {
			inner = []*node{j.resolve(member.get("$ref"))}
		} else if len(inner) == 0 && typed == nil && (jsonBase(member) != "" ||
			slices.ContainsFunc([]string{"type", "oneOf", "anyOf", "enum", "const"}, member.has)) {
			typed = member
		}
		slices.Reverse(inner)
		stack = append(stack, inner...)
		properties := member.get("properties")
		j.spend(len(inner) + len(properties.keys))
		for _, name := range byHash(properties.keys) {
			joined.set(name, properties.get(name))
		}
	}
	if len(joined.keys) > 0 {
		return j.object(joined, joined.keys)
	} else if typed == nil {
		return j.typed(n, jsonBase(n), n)
	}
	return j.typeOf(typed)
}

// byHash puts names in the order in which a Java HashMap yields them.
func byHash(names []string) []string {
	size := uint32(16)
	for len(names) > int(size/4*3) {
		size *= 2
	}
	buckets := make([][]string, size)
	for _, name := range names {
		var hash uint32
		for _, unit := range utf16.Encode([]rune(name)) {
			hash = 31*hash + uint32(unit)
		}
		i := (hash ^ hash>>16) % size
		buckets[i] = append(buckets[i], name)
	}
	return slices.Concat(buckets...)
}

// bySlot orders properties by their connect.index. One without takes the number of
// slots filled so far, and whichever comes later evicts the earlier.
func bySlot(properties *node) (names []string) {
	slots := map[int]string{}
	for _, name := range byHash(properties.keys) {
		slot, err := strconv.Atoi(properties.get(name).get("connect.index").value)
		if err != nil {
			slot = len(slots)
		}
		slots[slot] = name
	}
	for _, slot := range slices.Sorted(maps.Keys(slots)) {
		names = append(names, slots[slot])
	}
	return names
}

// indexJSON notes the schemas that have an $id or an $anchor.
func (d *document) indexJSON(n *node) {
	if id := idOf(n); len(id) > maxName {
		n.fail("the $id is longer than %d bytes", maxName)
	} else if id != "" {
		d.names[id] = n
	}
	if anchor := n.get("$anchor").value; anchor != "" {
		d.names["#"+anchor] = n
	}
	for _, key := range n.keys {
		d.indexJSON(n.members[key])
	}
}

func idOf(n *node) string {
	return strings.TrimSuffix(cmp.Or(n.get("$id").value, n.get("id").value), "#")
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// resolve returns the schema that a $ref names.
func (j jsonSchema) resolve(ref *node) *node {
	j.at = ref.place
	file, fragment, _ := strings.Cut(ref.value, "#")
	n := ref.doc.root
	if file != "" {
		n = j.referenced(file, ref)
	}
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	steps := strings.Split(fragment, "/")
	if steps[0] != "" {
		n = cmp.Or(n.doc.names["#"+steps[0]], &node{})
	}
	for _, step := range steps[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.items) {
			n = n.items[i]
		} else {
			n = n.get(pointerEscapes.Replace(step))
		}
	}
	if n.kind == absent || ref.kind != text {
		ref.fail("the $ref %.200q leads nowhere", ref.value)
	}
	return n
}

// referenced finds another schema by its path, the name of its reference or its $id.
func (j jsonSchema) referenced(file string, ref *node) *node {
	whole := file
	if base, err := url.Parse(idOf(ref.doc.root)); err == nil {
		if absolute, err := base.Parse(file); err == nil {
			whole = absolute.String()
		}
	}
	if n := cmp.Or(ref.doc.names[file], ref.doc.names[whole]); n != nil {
		return n
	}
	if d := cmp.Or(j.open(ref.doc, file), j.open(ref.doc, whole)); d != nil {
		return d.root
	}
	for _, id := range [...]string{file, whole} {
		if found := j.shared(id); len(found) > 0 {
			return found[0]
		}
	}
	must(j.broken)
	ref.fail("no file or reference is named %.200q, and a URL is never fetched", file)
	return nil
}
