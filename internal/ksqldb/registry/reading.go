package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// What each format makes of KSQL's scalars. A type that is absent is in a class of its own.
var (
	avroClasses = map[string]string{
		"INTEGER": "int", "DATE": "int", "TIME": "int", "BIGINT": "long", "TIMESTAMP": "long",
		"STRING": "bytes", "BYTES": "bytes", "DECIMAL": "bytes", "DOUBLE": "double",
	}
	jsonClasses = map[string]string{
		"INTEGER": "long", "BIGINT": "long", "DATE": "long", "TIME": "long", "TIMESTAMP": "long",
		"DOUBLE": "double", "DECIMAL": "double", "STRING": "bytes", "BYTES": "bytes",
	}
	protobufScalars = map[string]string{
		"BOOLEAN": "varint", "INTEGER": "varint", "BIGINT": "varint", "STRING": "bytes", "BYTES": "bytes", "DOUBLE": "double",
	}
	// In Avro and JSON Schema, each of these can be read as those after it.
	widening = []string{"int", "long", "double"}
)

// reading tests whether one schema can read what another wrote.
type reading struct {
	*verdict
	reader, writer *catalog.Schema
	forward        bool // the reader is the older
	// shifts says which Protobuf field that only the reader has renumbers the messages
	// after it, or may do so.
	shifts verdict
}

// ordered puts the reader's and the writer's in the order old, new.
func (r *reading) ordered(reader, writer string) (before, after string) {
	if r.forward {
		return reader, writer
	}
	return writer, reader
}

func (r *reading) changes(certain bool, what, reader, writer string) {
	before, after := r.ordered(reader, writer)
	r.refuse(certain, fmt.Sprintf("%s changes from %s to %s", what, before, after))
}

func (r *reading) check() {
	reader, writer := r.reader, r.writer
	if reader.Format != writer.Format {
		r.changes(true, "the format", reader.Format, writer.Format)
		return
	}
	if reader.Format == property.Protobuf {
		if reader.Name != writer.Name && reader.Name != "" && writer.Name != "" {
			r.changes(!reader.Foreign, "the message's name", reader.Name, writer.Name)
		}
		r.byPosition("", reader.Type, writer.Type)
	} else {
		if shortName(reader.Name) != shortName(writer.Name) && reader.Name != "" && writer.Name != "" {
			certain := !reader.Foreign && holds(reader.Type, isMessage) && holds(writer.Type, isMessage)
			r.changes(certain, "the record's name", reader.Name, writer.Name)
		}
		r.byName("", reader.Type, writer.Type)
		if writer.Nullable && !reader.Nullable {
			r.changes(!reader.Foreign, label(""), "never null", "nullable")
		}
	}
	// What ksqlDB writes in Avro is nullable and has defaults, so byName knows where the writer matters.
	if reader.Foreign || writer.Foreign && writer.Format != property.Avro {
		r.refuse(false, foreign)
	}
}

const foreign = "a schema that ksqlDB did not write may have rules that the columns do not show"

func shortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// inside names a field for a message. path is "" for the whole record.
func inside(path, field string) string {
	if path == "" {
		return "column " + ast.QuoteName(field)
	}
	return path + "->" + ast.QuoteName(field)
}

func label(path string) string { return cmp.Or(path, "the whole record") }

func (r *reading) retyped(certain bool, path string, reader, writer *catalog.Type) {
	r.changes(certain, label(path), describe(reader), describe(writer))
}

func describe(t *catalog.Type) string {
	if t.Base() == "" {
		return "an unknown type"
	} else if isMessage(t) || t.Base() == arrayBase {
		return t.Base()
	}
	return t.String()
}

// unknown reports whether either type is, and doubts unless they are unknown alike.
func (r *reading) unknown(path string, reader, writer *catalog.Type) bool {
	if reader.Base() != "" && writer.Base() != "" {
		return false
	}
	if path == "" && (r.reader.Foreign || r.writer.Foreign) {
		r.refuse(false, foreign)
	} else if !reader.Equal(writer) {
		r.retyped(false, path, reader, writer)
	}
	return true
}

// byName applies the rules of Avro and of JSON Schema.
func (r *reading) byName(path string, reader, writer *catalog.Type) {
	if r.unknown(path, reader, writer) {
		return
	}
	isAvro, classes := r.reader.Format == property.Avro, jsonClasses
	certain := !r.reader.Foreign && !r.writer.Foreign
	if isAvro {
		// Of another's Avro types, only a STRUCT may be something that reads others: a union.
		classes = avroClasses
		foreign := r.reader.Foreign && reader.Base() == structBase || r.writer.Foreign && writer.Base() == structBase
		certain = !foreign
		isNamedRoot := path == "" && r.writer.Name != ""
		if r.writer.Foreign && !isNamedRoot && (classes[writer.Base()] == "bytes" || isMessage(writer)) {
			r.refuse(false, label(path)+" may have an Avro type that ksqlDB does not write, such as an enum")
		}
	}
	from, to := classes[writer.Base()], classes[reader.Base()]
	switch {
	case isList(reader) && isList(writer):
		r.byName(path, entry(reader), entry(writer))
	case reader.Base() == structBase && writer.Base() == structBase:
		written := map[string]*catalog.Type{}
		for _, field := range writer.Fields() {
			written[field.Name] = field.Type
		}
		for _, field := range reader.Fields() {
			if t, ok := written[field.Name]; ok {
				r.byName(inside(path, field.Name), field.Type, t)
			} else if !isAvro {
				_, edit := r.ordered("added", "dropped")
				r.refuse(certain, fmt.Sprintf("%s is %s, and the JSON schema without it allows any value there",
					inside(path, field.Name), edit))
			}
		}
	case reader.Base() == writer.Base(), from != "" && from == to:
	case !slices.Contains(widening, from) || slices.Index(widening, from) > slices.Index(widening, to):
		r.retyped(certain, path, reader, writer)
	}
}

// byPosition applies Protobuf's rules. ksqlDB numbers both the fields and the
// nested messages in order, and each of the writer's must keep its number.
func (r *reading) byPosition(path string, reader, writer *catalog.Type) {
	for reader.Base() == arrayBase {
		reader = reader.Element()
	}
	for writer.Base() == arrayBase {
		writer = writer.Element()
	}
	certain := !r.reader.Foreign && !r.writer.Foreign
	if mayBeMessage(writer) && r.shifts != (verdict{}) {
		r.refuse(certain && isMessage(writer) && r.shifts.refusal != "",
			fmt.Sprintf("the message of %s gets another number, because of %s", path, r.shifts.reason()))
	}
	if r.reader.Wrappers != r.writer.Wrappers && mayBeScalar(reader) && mayBeScalar(writer) {
		names := map[bool]string{false: "a plain value", true: "a wrapper message"}
		r.changes(certain && isScalar(reader) && isScalar(writer), path, names[r.reader.Wrappers], names[r.writer.Wrappers])
	}
	switch class := protobufScalars[reader.Base()]; {
	case r.unknown(path, reader, writer):
	case reader.Base() == structBase && writer.Base() == structBase:
		r.fieldsByPosition(path, reader.Fields(), writer.Fields(), certain)
	case reader.Base() == mapBase && writer.Base() == mapBase:
		r.fieldsByPosition(path, entry(reader).Fields(), entry(writer).Fields(), certain)
	case reader.Base() == writer.Base():
	case class == "" || class != protobufScalars[writer.Base()] || r.reader.Wrappers:
		r.retyped(certain, path, reader, writer)
	}
}

func (r *reading) fieldsByPosition(path string, reader, writer []catalog.Field, certain bool) {
	for i, field := range writer {
		name := inside(path, field.Name)
		if i < len(reader) {
			if before, after := r.ordered(reader[i].Name, field.Name); before != after {
				name = fmt.Sprintf("%s (in the position of %s)", inside(path, after), ast.QuoteName(before))
			}
			r.byPosition(name, reader[i].Type, field.Type)
		} else if holds(field.Type, mayBeMessage) {
			_, edit := r.ordered("dropped", "added")
			r.refuse(certain && holds(field.Type, isMessage),
				fmt.Sprintf("the position of %s is %s, and with it a nested message that both schemas need", name, edit))
		}
	}
	for _, field := range reader[min(len(reader), len(writer)):] {
		if holds(field.Type, mayBeMessage) {
			r.shifts.refuse(holds(field.Type, isMessage), inside(path, field.Name))
		}
	}
}
