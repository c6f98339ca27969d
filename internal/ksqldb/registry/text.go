package registry

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// Text writes a schema that [Registered] gave, with no unknown type in it. It has the
// meaning of what a server registers, but not its layout or every annotation.
func Text(s *catalog.Schema) string {
	switch {
	case s.Format == property.Avro:
		return avroText(s.Type, s.Name)
	case s.Format == property.Protobuf:
		return protobufText(s)
	case s.Nullable:
		return "{" + orJSONNull(s.Type) + "}"
	}
	return jsonText(s.Type)
}

const connectType = "org.apache.kafka.connect.data."

// spellings holds each scalar in Avro, JSON Schema and Protobuf, with Protobuf's
// wrapper for it, or else the file that defines it.
var spellings = map[string]struct{ avro, json, protobuf, wrapper, file string }{
	"BOOLEAN": {`"boolean"`, `"type":"boolean"`, "bool", "Bool", ""},
	"INTEGER": {`"int"`, `"type":"integer","connect.type":"int32"`, "int32", "Int32", ""},
	"BIGINT":  {`"long"`, `"type":"integer","connect.type":"int64"`, "int64", "Int64", ""},
	"DOUBLE":  {`"double"`, `"type":"number","connect.type":"float64"`, "double", "Double", ""},
	"STRING":  {`"string"`, `"type":"string"`, "string", "String", ""},
	"BYTES":   {`"bytes"`, `"type":"string","connect.type":"bytes"`, "bytes", "Bytes", ""},
	"DECIMAL": {protobuf: "confluent.type.Decimal", file: "confluent/type/decimal"},
	"DATE": {
		`{"type":"int","logicalType":"date"}`,
		`"type":"integer","connect.type":"int32","title":"` + connectType + `Date"`,
		"google.type.Date", "", "google/type/date",
	},
	"TIME": {
		`{"type":"int","logicalType":"time-millis"}`,
		`"type":"integer","connect.type":"int32","title":"` + connectType + `Time"`,
		"google.type.TimeOfDay", "", "google/type/timeofday",
	},
	"TIMESTAMP": {
		`{"type":"long","logicalType":"timestamp-millis"}`,
		`"type":"integer","connect.type":"int64","title":"` + connectType + `Timestamp"`,
		"google.protobuf.Timestamp", "", "google/protobuf/timestamp",
	},
}

// digits returns those of a DECIMAL, with Connect's default where they are not known.
func digits(t *catalog.Type) (precision, scale int) {
	if t.Base() == "DECIMAL" && !t.Known() {
		return 64, 0
	}
	return t.Precision()
}

func quoted(name string) []byte {
	text, _ := json.Marshal(name) // a string cannot fail
	return text
}

// avroText gives the name to the outermost record in t.
func avroText(t *catalog.Type, name string) string {
	if precision, scale := digits(t); precision > 0 {
		return fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, precision, scale)
	}
	switch t.Base() {
	case arrayBase:
		return `{"type":"array","items":["null",` + avroText(t.Element(), name) + "]}"
	case mapBase:
		return `{"type":"array","items":{"connect.internal.type":"MapEntry",` + avroRecord(t, name) + "}}"
	case structBase:
		return "{" + avroRecord(t, name) + "}"
	}
	return spellings[t.Base()].avro
}

// avroRecord writes the members of a STRUCT's record, or of that for a map's entries.
func avroRecord(t *catalog.Type, name string) string {
	var fields []string
	for _, field := range members(t) {
		inner := name + "_" + field.Name
		if t.Base() == mapBase {
			inner = name + "_MapValue"
		}
		fields = append(fields, fmt.Sprintf(`{"name":%s,"type":["null",%s],"default":null}`,
			quoted(field.Name), avroText(field.Type, inner)))
	}
	return fmt.Sprintf(`"type":"record","name":%s,"fields":[%s]`, quoted(name), strings.Join(fields, ","))
}

func members(t *catalog.Type) []catalog.Field {
	if t.Base() == mapBase {
		return entry(t).Fields()
	}
	return t.Fields()
}

func orJSONNull(t *catalog.Type) string { return `"oneOf":[{"type":"null"},` + jsonText(t) + "]" }

func jsonText(t *catalog.Type) string {
	if precision, scale := digits(t); precision > 0 {
		return fmt.Sprintf(`{"type":"number","connect.type":"bytes","title":"%sDecimal",`+
			`"connect.parameters":{"scale":"%d","connect.decimal.precision":"%d"}}`, connectType, scale, precision)
	}
	switch t.Base() {
	case arrayBase:
		return `{"type":"array","items":{` + orJSONNull(t.Element()) + "}}"
	case mapBase:
		return `{"type":"array","connect.type":"map","items":` + jsonText(entry(t)) + "}"
	case structBase:
		var fields []string
		for i, field := range t.Fields() {
			fields = append(fields,
				fmt.Sprintf(`%s:{"connect.index":%d,%s}`, quoted(field.Name), i, orJSONNull(field.Type)))
		}
		return `{"type":"object","properties":{` + strings.Join(fields, ",") + "}}"
	}
	return "{" + spellings[t.Base()].json + "}"
}

type protobufWriter struct {
	wrappers bool
	numbered int // the messages with a generated name
	imports  map[string]bool
}

func protobufText(s *catalog.Schema) string {
	w := protobufWriter{wrappers: s.Wrappers, imports: map[string]bool{}}
	if s.Name == "ConnectDefault1" {
		w.numbered = 1
	}
	text, name := "syntax = \"proto3\";\n", shortName(s.Name)
	if name != s.Name {
		text += "package " + strings.TrimSuffix(s.Name, "."+name) + ";\n"
	}
	message := w.message(s.Type, name)
	for _, file := range slices.Sorted(maps.Keys(w.imports)) {
		text += `import "` + file + ".proto\";\n"
	}
	return text + message
}

// message writes that of a STRUCT, or of a map's entries.
func (w *protobufWriter) message(t *catalog.Type, name string) string {
	var fields, nested strings.Builder
	for i, field := range members(t) {
		label, held, options := "", field.Type, ""
		if isList(held) {
			label = "repeated "
		}
		if held.Base() == arrayBase {
			held = held.Element()
		}
		scalar := spellings[held.Base()]
		switch {
		case isMessage(held):
			w.numbered++
			scalar.protobuf = fmt.Sprint("ConnectDefault", w.numbered)
			if held.Base() == mapBase {
				scalar.protobuf += "Entry"
			}
			nested.WriteString(w.message(held, scalar.protobuf))
		case scalar.file != "":
			w.imports[scalar.file] = true
		case w.wrappers:
			scalar.protobuf, w.imports["google/protobuf/wrappers"] = "google.protobuf."+scalar.wrapper+"Value", true
		}
		if precision, scale := digits(held); precision > 0 {
			options = fmt.Sprintf(` [(confluent.field_meta) = {params: [{key: "precision", value: "%d"}, `+
				`{key: "scale", value: "%d"}]}]`, precision, scale)
		}
		fmt.Fprintf(&fields, "%s%s %s = %d%s;\n", label, scalar.protobuf, field.Name, i+1, options)
	}
	return "message " + name + " {\n" + fields.String() + nested.String() + "}\n"
}
