package schema

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// converter holds what the three formats share while a schema becomes a type.
type converter struct {
	catalog.Schema
	library library
	names   map[string][]*node // those in the library, once one is needed
	broken  error              // why a file of the library could not be read

	at    place // the innermost place that is the user's
	depth int
	parts int
	// types holds each definition that has been converted, so that reuse costs
	// nothing, and nil for those under way.
	types map[place]*catalog.Type
}

// convert returns the schema as ksqlDB reads it. message is as in [catalog.Schemas].
func (d *document) convert(others library, message string) (_ *catalog.Schema, err error) {
	defer catch(d.Name, &err)
	c := &converter{library: others, at: place{d, 0}, types: map[place]*catalog.Type{}}
	c.Format = d.format
	switch d.format {
	case property.Avro:
		avro{c}.root(d.root)
	case property.Protobuf:
		(&protobuf{converter: c}).root(d, message)
	default:
		jsonSchema{c}.root(d.root)
	}
	schema := c.Schema
	return &schema, nil
}

// version is convert for a subject's history, where a schema that gives no columns
// still stands in the way of the next.
func (d *document) version(others library) *catalog.Schema {
	if schema, err := d.convert(others, ""); err == nil {
		return schema
	}
	return &catalog.Schema{Format: d.format, Foreign: true}
}

// define converts what is at a place, once, within the limits.
func (c *converter) define(at place, convert func() *catalog.Type) *catalog.Type {
	if t, seen := c.types[at]; t != nil {
		return t
	} else if seen {
		c.at.fail("the schema is recursive, and no KSQL type is")
	}
	outer := c.at
	c.moveTo(at)
	c.types[at] = nil
	c.depth++
	if c.depth > maxDepth {
		c.at.fail("the schema nests more than %d levels deep", maxDepth)
	}
	t := convert()
	if t == nil { // how a constructor says "too large"
		c.spend(maxParts + 1)
	}
	c.types[at], c.at = t, outer
	c.depth--
	return t
}

func (c *converter) moveTo(at place) {
	if at.doc.Name != "" { // the well-known types are in no file
		c.at = at
	}
}

func (c *converter) spend(parts int) {
	c.parts += parts
	if c.parts > maxParts {
		c.at.fail("the schema expands to more than %d parts", maxParts)
	}
}

func (c *converter) foreignIf(condition bool) { c.Foreign = c.Foreign || condition }

func (c *converter) structOf(fields []catalog.Field) *catalog.Type {
	c.spend(len(fields))
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		switch {
		case field.Name == "" || len(field.Name) > maxName:
			c.at.fail("a field needs a name of 1 to %d bytes", maxName)
		case strings.ContainsRune(field.Name, '\uFFFD'):
			c.at.fail("the name %q is not UTF-8 or UTF-16; save the file as one of them", field.Name)
		case seen[field.Name]:
			c.at.fail("two fields are named %q", field.Name)
		case field.Type == nil:
			c.spend(maxParts + 1)
		}
		seen[field.Name] = true
	}
	return catalog.Struct(fields...)
}

// entryOf returns the key and the value of a map's entry, or nils if it is none.
func entryOf(entry *catalog.Type) (key, value *catalog.Type) {
	fields := entry.Fields()
	for i := range fields {
		if len(fields) == 2 && fields[i].Name == "key" && fields[1-i].Name == "value" {
			return fields[i].Type, fields[1-i].Type
		}
	}
	return nil, nil
}

func (c *converter) mapOf(entry *catalog.Type) *catalog.Type {
	key, value := entryOf(entry)
	if key == nil {
		c.at.fail("the entry of a map must have just the fields key and value")
	}
	return catalog.Map(key, value)
}

// connectPrefix starts the names of Kafka Connect's logical types.
const connectPrefix = "org.apache.kafka.connect.data."

// logical returns the type that one of Connect's names makes of a base type.
// parameters is the member that Connect writes; precision and scale are for where it is silent.
func (c *converter) logical(base *catalog.Type, name string, parameters *node, precision, scale string) *catalog.Type {
	switch {
	case base == catalog.Integer && name == connectPrefix+"Date":
		return catalog.Date
	case base == catalog.Integer && name == connectPrefix+"Time":
		return catalog.Time
	case base == catalog.BigInt && name == connectPrefix+"Timestamp":
		return catalog.Timestamp
	case base == catalog.Bytes && name == connectPrefix+"Decimal":
		precision = cmp.Or(parameters.get("connect.decimal.precision").value, precision)
		return c.decimal(precision, cmp.Or(parameters.get("scale").value, scale))
	}
	return base
}

func (c *converter) decimal(precision, scale string) *catalog.Type {
	precision, scale = cmp.Or(precision, "64"), cmp.Or(scale, "0")
	p, errP := strconv.ParseInt(precision, 10, 32)
	s, errS := strconv.ParseInt(scale, 10, 32)
	if errP != nil || errS != nil || p < 1 || s < 0 || s > p {
		c.at.fail("there is no DECIMAL(%.20s, %.20s): the precision starts at 1, and the scale is from 0 up to it",
			precision, scale)
	}
	return catalog.Decimal(int(p), int(s))
}

// qualify joins a namespace or a package, which may be "", and a name.
func (p place) qualify(scope, name string) string {
	if len(scope)+len(name) > maxName {
		p.fail("a type's full name is longer than %d bytes", maxName)
	}
	return strings.TrimPrefix(scope+"."+name, ".")
}

// splitName cuts a full name at its last dot.
func splitName(full string) (scope, name string) {
	dot := strings.LastIndexByte(full, '.')
	return full[:max(dot, 0)], full[dot+1:]
}
