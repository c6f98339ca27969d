package schema

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/emicklei/proto"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// protobuf converts a Protobuf message.
type protobuf struct {
	*converter
	symbols  map[string]*symbol // those of the file and of all that it imports
	imported map[*document]bool
	missing  string // an import that was not found; it may only declare options
	numbered int    // the messages so far to which ksqlDB would have given a number
	plain    bool   // some scalar has no wrapper
}

// generated starts the names that ksqlDB gives to messages.
const generated = "ConnectDefault"

func (p *protobuf) root(d *document, name string) {
	p.symbols, p.imported = map[string]*symbol{}, map[*document]bool{}
	p.include(d)
	maps.Copy(p.symbols, wellKnown())
	message := p.pick(d, name)
	if message.name == generated+"1" {
		p.numbered = 1
	}
	p.Name, p.Type = message.name, p.message(message)
	p.foreignIf(len(d.symbols) != len(p.types) || p.plain && p.Wrappers)
}

func (p *protobuf) include(d *document) {
	p.imported[d] = true
	for _, element := range d.file.Elements {
		if i, ok := element.(*proto.Import); ok {
			origin, _, _ := strings.Cut(i.Filename, "/")
			if other := p.open(d, i.Filename); other != nil && !p.imported[other] {
				p.include(other)
			} else if other == nil && origin != "google" && origin != "confluent" {
				p.missing = i.Filename
			}
		}
	}
	maps.Copy(p.symbols, d.symbols)
}

// pick returns the message of that name, or with no name the only one.
func (p *protobuf) pick(d *document, name string) *symbol {
	if name == "" && len(d.top) > 1 {
		d.symbols[d.top[1]].fail("the schema defines %s; name a message in %s or %s",
			strings.Join(d.top[:min(len(d.top), 10)], ", "), property.ValueSchemaName, property.KeySchemaName)
	}
	for _, first := range d.top {
		scope, _ := splitName(first)
		s := cmp.Or(d.symbols[name], d.symbols[p.at.qualify(scope, name)])
		if name == "" || strings.HasPrefix(name, generated) {
			s = d.symbols[first]
		}
		if s != nil && s.message != nil {
			return s
		}
	}
	p.at.fail("%s", strings.TrimSpace("the schema has no message "+name))
	return nil
}

func (p *protobuf) message(s *symbol) *catalog.Type {
	return p.define(s.place, func() *catalog.Type {
		var oneofs, fields []catalog.Field
		for _, element := range s.message.Elements {
			switch e := element.(type) {
			case *proto.Oneof:
				p.Foreign = true
				name := e.Name + "_" + strconv.Itoa(len(oneofs))
				oneofs = append(oneofs, catalog.Field{Name: name, Type: p.oneof(s, e)})
			case *proto.NormalField:
				p.foreignIf(e.Required || e.Sequence != len(fields)+1)
				fields = append(fields, catalog.Field{Name: e.Name, Type: p.field(s, e.Field, e.Repeated)})
			case *proto.MapField:
				p.Foreign = true
				key := p.field(s, &proto.Field{Position: e.Position, Type: e.KeyType}, false)
				value := p.field(s, &proto.Field{Position: e.Position, Type: e.Type}, false) // options are the map's
				fields = append(fields, catalog.Field{Name: e.Name, Type: catalog.Map(key, value)})
			case *proto.Group, *proto.Reserved, *proto.Extensions:
				p.Foreign = true
			}
		}
		p.moveTo(s.place)
		return p.structOf(append(oneofs, fields...))
	})
}

func (p *protobuf) oneof(in *symbol, oneof *proto.Oneof) *catalog.Type {
	var fields []catalog.Field
	for _, element := range oneof.Elements {
		if f, ok := element.(*proto.OneOfField); ok {
			fields = append(fields, catalog.Field{Name: f.Name, Type: p.field(in, f.Field, false)})
		}
	}
	return p.structOf(fields)
}

func (p *protobuf) field(in *symbol, f *proto.Field, repeated bool) *catalog.Type {
	p.moveTo(place{in.doc, f.Position.Offset})
	var t *catalog.Type
	if protobufScalars[f.Type] != nil {
		t, p.plain = p.scalar(f.Type), true
	} else if s := p.resolve(in.name, f.Type); protobufWrappers[s.name] != "" {
		t, p.Wrappers = p.scalar(protobufWrappers[s.name]), true
	} else if protobufTimes[s.name] != nil {
		t = protobufTimes[s.name]
	} else if s.name == protobufDecimal {
		t = p.decimal(fieldParameter(f, "precision"), fieldParameter(f, "scale"))
	} else if s.message == nil {
		t, p.Foreign = catalog.String, true
	} else {
		p.numbered++
		usual := in.name + "." + generated + strconv.Itoa(p.numbered)
		t = p.message(s)
		if key, value := entryOf(t); repeated && key != nil && strings.HasSuffix(s.name, "Entry") {
			p.foreignIf(s.name != usual+"Entry")
			return catalog.Map(key, value)
		}
		p.foreignIf(s.name != usual)
	}
	if repeated {
		return catalog.Array(t)
	}
	return t
}

func (p *protobuf) scalar(name string) *catalog.Type {
	p.foreignIf(!slices.Contains([]string{"bool", "int32", "int64", "double", "string", "bytes"}, name))
	return protobufScalars[name]
}

// resolve looks for a type in a scope, and then in each scope around it.
func (p *protobuf) resolve(scope, name string) *symbol {
	if name == "" {
		p.at.fail("expected a field")
	} else if name[0] == '.' {
		scope = ""
	}
	for {
		if s := p.symbols[p.at.qualify(scope, strings.TrimPrefix(name, "."))]; s != nil {
			return s
		} else if scope == "" && p.missing != "" {
			p.at.fail("the type %q is not defined, and the import %q was not found", name, p.missing)
		} else if scope == "" {
			p.at.fail("the type %q is not defined", name)
		}
		scope, _ = splitName(scope)
	}
}

// fieldParameter returns one of the params in a field's (confluent.field_meta), or "".
func fieldParameter(f *proto.Field, key string) string {
	var params []*proto.Literal
	for _, option := range f.Options {
		switch option.Name {
		case "(confluent.field_meta).params":
			params = append(params, &option.Constant)
		case "(confluent.field_meta)":
			for _, member := range option.Constant.OrderedMap {
				if member.Name == "params" {
					params = append(append(params, member.Literal), member.Array...)
				}
			}
		}
	}
	for _, param := range params {
		if name, _ := param.OrderedMap.Get("key"); name.Source == key {
			value, _ := param.OrderedMap.Get("value")
			return value.Source
		}
	}
	return ""
}
