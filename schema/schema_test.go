package schema_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/schema"
	"github.com/ksqldiff/ksqldiff/syntax"
)

type files = map[string]string

func dirOf(t *testing.T, content files) catalog.Schemas {
	t.Helper()
	root := t.TempDir()
	for name, text := range content {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	schemas, err := schema.Dir(root)
	if err != nil {
		t.Fatal(err)
	}
	return schemas
}

func describe(s *catalog.Schema) string {
	if s == nil {
		return "nothing"
	}
	return fmt.Sprintf("%+v", *s)
}

// outcome is a schema's type without quotes, or its error after a "!".
func outcome(s *catalog.Schema, err error) string {
	if err != nil {
		return "!" + err.Error()
	} else if s == nil {
		return "nothing"
	}
	return strings.ReplaceAll(s.Type.String(), "`", "")
}

// expect compares an outcome. Of an error, want need only be a part.
func expect(t *testing.T, got, want string) {
	t.Helper()
	if part, isError := strings.CutPrefix(want, "!"); got != want && (!isError || got[0] != '!' || !strings.Contains(got, part)) {
		t.Errorf("\n got %.300s\nwant %s", got, want)
	}
}

func expectAll(t *testing.T, extension string, cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		t.Run(c[0], func(t *testing.T) {
			_, err := dirOf(t, files{"s" + extension: c[1]}).Find("s", 0, "")
			if err != nil && !errors.As(err, new(*syntax.Error)) {
				t.Errorf("%v has no place", err)
			}
			expect(t, outcome(dirOf(t, files{"s" + extension: c[1]}).Find("s", 0, "")), c[2])
		})
	}
}

// record writes an Avro record, given its name and then its fields' names and types.
func record(name string, fields ...string) string {
	var list []string
	for i := 0; i < len(fields); i += 2 {
		list = append(list, fmt.Sprintf(`{"name":%q,"type":%s}`, fields[i], fields[i+1]))
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(list, ","))
}

const connect = "org.apache.kafka.connect.data."

var avroCases = [][3]string{
	{"primitives", record("R", "a", `"int"`, "b", `"long"`, "c", `"float"`, "d", `{"type":"bytes"}`, "e", `"boolean"`),
		"STRUCT<a INTEGER, b BIGINT, c DOUBLE, d BYTES, e BOOLEAN>"},
	{"enum", `{"type":"enum","name":"E","symbols":["A"]}`, "STRING"},
	{"fixed", `{"type":"fixed","name":"F","size":2}`, "BYTES"},
	{"logical in any case", `{"type":"int","logicalType":"DATE"}`, "DATE"},
	{"logical on the wrong base", `{"type":"long","logicalType":"date"}`, "BIGINT"},
	{"micros", `{"type":"long","logicalType":"timestamp-micros"}`, "BIGINT"},
	{"connect name", `{"type":"int","connect.name":"` + connect + `Time"}`, "TIME"},
	{"connect name at odds", `{"type":"long","logicalType":"timestamp-millis","connect.name":"x"}`, "!connect.name"},
	{"connect type", `{"type":"int","connect.type":"int64"}`, "!1:30: the connect.type"},
	{"decimal by default", `{"type":"bytes","logicalType":"decimal","scale":"3"}`, "DECIMAL(64, 0)"},
	{"parameters win", `{"type":"bytes","logicalType":"decimal","precision":5,"scale":1,"connect.parameters":{"scale":"4"}}`,
		"DECIMAL(5, 4)"},
	{"scale too great", `{"type":"bytes","logicalType":"decimal","precision":1,"scale":2}`, "!no DECIMAL(1, 2)"},
	{"precision as text", `{"type":"bytes","logicalType":"decimal","precision":"5"}`, "!must be a number"},
	{"fixed decimal", `{"type":"fixed","name":"F","size":4,"logicalType":"decimal","precision":5}`, "!connect.name"},
	{"collections", `{"type":"map","values":{"type":"array","items":["long","null"]}}`, "MAP<STRING, ARRAY<BIGINT>>"},
	{"entries", `{"type":"array","items":` + record("io.confluent.connect.avro.MapEntry", "key", `"int"`, "value", `"long"`) + `}`,
		"MAP<INTEGER, BIGINT>"},
	{"broken entry", `{"type":"array","items":` + record("io.confluent.connect.avro.MapEntry", "key", `"int"`) + `}`,
		"!key and value"},
	{"wide union", `["null","long",` + record("a.B") + `]`, "STRUCT<long BIGINT, B STRUCT< >>"},
	{"union with one name twice", `[` + record("a.B") + `,` + record("c.B") + `]`, `!two fields are named "B"`},
	{"null", record("R", "a", `["null"]`), "!type null"},
	{"namespaces", record("n.R", "a", record("P", "x", `"int"`), "b", `"n.P"`, "c", `"P"`),
		"STRUCT<a STRUCT<x INTEGER>, b STRUCT<x INTEGER>, c STRUCT<x INTEGER>>"},
	{"recursion", record("R", "a", `["null","R"]`), "!1:66: the schema is recursive"},
	{"unknown type", "\n" + record("R", "a", `"Nope"`), `!s.avsc:2:58: the type "Nope" is not defined`},
	{"defined twice", record("R", "a", record("R")), "!defined twice"},
	{"no type", `{"type":"array"}`, "!no Avro type"},
	{"comments", "/* é */ // \"\n" + record("R", "a//b", `"int"`), "STRUCT<a//b INTEGER>"},
	{"bad JSON", "{\n \"é\" 1}", "!s.avsc:2:6: invalid character"},
	{"empty", "", "!s.avsc:1:1: unexpected end"},
}

func TestAvro(t *testing.T) { expectAll(t, ".avsc", avroCases) }

var protobufCases = [][3]string{
	{"scalars", `message M { sint32 a = 2; uint32 b = 1; float c = 3; repeated bytes d = 4; }`,
		"STRUCT<a INTEGER, b BIGINT, c DOUBLE, d ARRAY<BYTES>>"},
	{"oneofs first", `message M { bool a = 1; oneof x { bool b = 2; } oneof y { bool c = 3; } }`,
		"STRUCT<x_0 STRUCT<b BOOLEAN>, y_1 STRUCT<c BOOLEAN>, a BOOLEAN>"},
	{"enum and map", `message M { enum E { A = 0; } map<int32, E> m = 1; }`, "STRUCT<m MAP<INTEGER, STRING>>"},
	{"entries", `message M { message XEntry { bool key = 1; bool value = 2; } repeated XEntry m = 1; XEntry s = 2; }`,
		"STRUCT<m MAP<BOOLEAN, BOOLEAN>, s STRUCT<key BOOLEAN, value BOOLEAN>>"},
	{"well known", `message M { google.type.Date a = 1; .google.protobuf.UInt32Value b = 2; google.protobuf.Duration c = 3; }`,
		"STRUCT<a DATE, b BIGINT, c STRUCT<seconds BIGINT, nanos INTEGER>>"},
	{"decimals", `message M { confluent.type.Decimal a = 1 [(confluent.field_meta) = {params: [{key: 'scale', value: '2'}]}];
		confluent.type.Decimal b = 2 [(confluent.field_meta).params = {key: "precision", value: "7"}]; }`,
		"STRUCT<a DECIMAL(64, 2), b DECIMAL(7, 0)>"},
	{"nearest name", `package p; message M { message A { message B { bool x = 1; } B b = 1; } message B {} A a = 1; p.M.B b = 2; }`,
		"STRUCT<a STRUCT<b STRUCT<x BOOLEAN>>, b STRUCT< >>"},
	{"groups and extensions", `message M { optional group G = 1 { optional bool a = 2; } } extend M { optional bool b = 9; }`,
		"STRUCT< >"},
	{"comments anywhere", `message /* a */ M { map< /* b */ string, bool> m = 1 [(x) = "\d 'y' //"]; }`,
		"STRUCT<m MAP<STRING, BOOLEAN>>"},
	{"an import only for options", `import "validate.proto"; message M { bool a = 1; }`, "STRUCT<a BOOLEAN>"},
	{"a missing import", `import "x.proto"; message M { X a = 1; }`, `!1:31: the type "X" is not defined, and the import "x.proto"`},
	{"service", `service S { rpc A(M) returns (M) { option (x) = {a: 1}; } rpc B(M) returns (M) {} } message M {}`, "STRUCT< >"},
	{"unclosed rpc", `service S { rpc A(M) returns (M) {`, "!expected"},
	{"two definitions", "message M {}\nenum E { A = 0; }", "!2:1: the schema defines M, E"},
	{"no message", `enum E { A = 0; }`, "!no message"},
	{"recursion", `message M { repeated M m = 1; }`, "!recursive"},
	{"recursion in a well-known type", "message M {\ngoogle.protobuf.Value v = 1; }", "!s.proto:2:1: the schema is recursive"},
	{"bad syntax", "message M {\n  bool a 1; }", "!s.proto:2:10: found"},
	{"stray symbol", "message M { = }", "!expected a field"},
	{"unclosed comment", "message M {} /* a", "!1:14: comment not terminated"},
}

func TestProtobuf(t *testing.T) { expectAll(t, ".proto", protobufCases) }

func TestProtobufPicksAMessage(t *testing.T) {
	schemas := dirOf(t, files{"s.proto": `package p; message A { bool a = 1; message N { bool n = 1; } } message B { bool b = 1; }`})
	for name, want := range map[string]string{
		"p.B": "STRUCT<b BOOLEAN>", "B": "STRUCT<b BOOLEAN>", "A.N": "STRUCT<n BOOLEAN>",
		"ConnectDefault7": "STRUCT<a BOOLEAN>", "C": "!no message C",
	} {
		expect(t, outcome(schemas.Find("s", 0, name)), want)
	}
}

const member = "io.confluent.connect.json.OneOf.field."

var jsonCases = [][3]string{
	{"hash order", `{"properties":{"b":{"type":"string"},"q":{"type":"integer"},"a":{"type":"number"},"p":{"type":"boolean"}}}`,
		"STRUCT<p BOOLEAN, q BIGINT, a DOUBLE, b STRING>"},
	{"slots", `{"properties":{"a":{"enum":[1]},"b":{"const":1,"connect.index":7},"c":{"const":1,"connect.index":0}}}`,
		"STRUCT<c STRING, b STRING>"},
	{"connect type", `{"type":"integer","connect.type":"int16"}`, "INTEGER"},
	{"unknown connect type", `{"type":"integer","connect.type":"x"}`, "!connect.type"},
	{"a list loses it", `{"type":["null","integer"],"connect.type":"int16"}`, "BIGINT"},
	{"bytes", `{"type":"string","connect.type":"bytes"}`, "BYTES"},
	{"title", `{"type":"integer","connect.type":"int32","title":"` + connect + `Date"}`, "DATE"},
	{"title on the wrong base", `{"type":"integer","title":"` + connect + `Date"}`, "BIGINT"},
	{"decimal", `{"type":"number","connect.type":"bytes","title":"` + connect + `Decimal","connect.parameters":{"scale":"1"}}`,
		"DECIMAL(64, 1)"},
	{"no map", `{"type":"object","additionalProperties":{"type":"string"}}`, "STRUCT< >"},
	{"map", `{"type":"object","connect.type":"map","additionalProperties":{"type":"string"}}`, "MAP<STRING, STRING>"},
	{"entries", `{"type":"array","connect.type":"map","items":{"properties":{"value":{"type":"number"},"key":{"type":"string"}}}}`,
		"MAP<STRING, DOUBLE>"},
	{"union", `{"anyOf":[{"type":"null"},{"type":"number"},{"items":{"type":"string"}}]}`,
		"STRUCT<" + member + "0 DOUBLE, " + member + "1 ARRAY<STRING>>"},
	{"properties beside oneOf", `{"properties":{"a":{"type":"string"}},"oneOf":[{"required":["a"]}]}`, "STRUCT<a STRING>"},
	{"allOf", `{"allOf":[{"$ref":"#/$defs/z"},{"properties":{"a":{"const":1}}}],"$defs":{"z":{"properties":{"z":{"const":1}}}}}`,
		"STRUCT<z STRING, a STRING>"},
	{"allOf of a scalar", `{"allOf":[{"description":"x"},{"type":"integer"}]}`, "BIGINT"},
	{"pointer", `{"$ref":"#/a~1b%20c/1","a/b c":[0,{"type":"number"}]}`, "DOUBLE"},
	{"anchor", `{"$ref":"#n","$defs":{"x":{"$anchor":"n","type":"number"}}}`, "DOUBLE"},
	{"dangling pointer", `{"$ref":"#/a"}`, "!1:9: the $ref"},
	{"recursion", `{"items":{"$ref":"#"}}`, "!recursive"},
	{"recursion through allOf", `{"allOf":[{"$ref":"#"}]}`, "!needs a type"},
	{"anything", `{"properties":{"a":true}}`, "!1:20: no column"},
	{"tuple", `{"items":[{"type":"string"}]}`, "!its items"},
	{"null default", `{"properties":{"a":{"type":"string","default":null}}}`, "!default is null"},
	{"boolean const", `{"type":"boolean","const":false}`, "!boolean"},
	{"another encoding", "{\"properties\":{\"\xe9\":{\"const\":1}}}", "!not UTF-8"},
}

func TestJSONSchema(t *testing.T) { expectAll(t, ".json", jsonCases) }

func TestReferencesAmongFiles(t *testing.T) {
	const want = "STRUCT<p STRUCT<x INTEGER>>"
	point, other := record("g.P", "x", `"int"`), record("g.P", "y", `"int"`)
	const object = `{"$id":"https://schemas.invalid/p","properties":{"x":{"type":"integer","connect.type":"int32"}}}`
	user := func(ref string) string { return `{"properties":{"p":{"$ref":"` + ref + `"}}}` }
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"Avro": {files{"s.avsc": record("g.R", "p", `"P"`), "lib/p.avsc": point, "junk.avsc": "{"}, want},
		"Avro, a file outranks a copy": {
			files{"s.avsc": record("R", "p", `"g.P"`), "a.avsc": record("A", "p", other), "p.avsc": point}, want,
		},
		"Avro, two that differ":  {files{"s.avsc": record("R", "p", `"g.P"`), "a.avsc": other, "p.avsc": point}, "!differently"},
		"Avro, in a broken file": {files{"s.avsc": record("R", "p", `"g.P"`), "p.avsc": "{"}, "!p.avsc:1:1"},
		"Avro, a cycle":          {files{"s.avsc": record("R", "p", `"P"`), "p.avsc": record("P", "r", `"R"`)}, "!recursive"},
		"Protobuf": {files{
			"s.proto": `import "lib/a.proto"; message M { g.P p = 1; }`, "lib/a.proto": `import public "p.proto"; import "s.proto";`,
			"lib/p.proto": `package g; message P { int32 x = 1; }`,
		}, want},
		"JSON by path":       {files{"s.json": user("a/b.json#/d"), "a/b.json": `{"d":{"$ref":"../p.json"}}`, "p.json": object}, want},
		"JSON by $id":        {files{"s.json": user("https://schemas.invalid/p"), "p.json": object}, want},
		"JSON, a URL":        {files{"s.json": user("https://schemas.invalid/p")}, "!never fetched"},
		"JSON, from outside": {files{"s.json": user("../p.json"), "../p.json": object}, "!no file"},
		"two files":          {files{"s.json": object, "s.avsc": point}, "!several files: s.avsc, s.json"},
		"another case":       {files{"S.json": object, "s.txt": ""}, "nothing"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, outcome(dirOf(t, c.files).Find("s", 0, "")), c.want) })
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for extension, text := range (files{
		".avsc": "// c\r\n" + record("R", "é", `"string"`), ".proto": "// c\r\nmessage M {\r\nstring é = 1; }\r\n",
		".JSON": "{\r\n\"properties\":{\"é\":{\"type\":\"string\"}}}",
	}) {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\uFEFF" + text, little, big} {
			expect(t, outcome(dirOf(t, files{"s" + extension: saved}).Find("s", 0, "")), "STRUCT<é STRING>")
		}
	}
}

func TestDirHistory(t *testing.T) {
	schemas := dirOf(t, files{"a.avsc": `["null","int"]`, "loop.proto": `message M { M m = 1; }`, "broken.json": "{"})
	for subject, want := range map[string]*catalog.Schema{
		"a":    {Format: "AVRO", Type: catalog.Integer, Nullable: true},
		"loop": {Format: "PROTOBUF", Foreign: true},
	} {
		if level, versions, err := schemas.History(subject); level != "" || err != nil || len(versions) != 1 || *versions[0] != *want {
			t.Errorf("%s: got %q, %v, %v", subject, level, versions, err)
		}
	}
	if _, versions, err := schemas.History("none"); versions != nil || err != nil {
		t.Errorf("got %v, %v", versions, err)
	}
	if _, _, err := schemas.History("broken"); err == nil {
		t.Error("a broken file is no error")
	}
	if _, err := schema.Dir(filepath.Join(t.TempDir(), "none")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestForeign(t *testing.T) {
	field := func(t string) string { return record("R", "a", `["null",`+t+`],"default":null`) }
	const text = `{"oneOf":[{"type":"null"},{"type":"string"}]}`
	for _, c := range []struct {
		extension, text string
		want            bool
	}{
		{".avsc", field(record("R_a")), false},
		{".avsc", field(record("Other")), true},
		{".avsc", field(`"float"`), true},
		{".avsc", field(`"int","long"`), true},
		{".avsc", field(`{"type":"array","items":"int"}`), true},
		{".avsc", field(`{"type":"map","values":["null","int"]}`), true},
		{".avsc", record("R", "a", `["null","int"]`), true},
		{".proto", `message ConnectDefault1 { ConnectDefault2 a = 1; message ConnectDefault2 {} }`, false},
		{".proto", `message M { ConnectDefault1 a = 1; message ConnectDefault1 {} }`, false},
		{".proto", `message M { google.protobuf.BoolValue a = 1; }`, false},
		{".proto", `message M { google.protobuf.BoolValue a = 1; bool b = 2; }`, true},
		{".proto", `message M { N a = 1; message N {} }`, true},
		{".proto", `message M { bool a = 1; message Unused {} }`, true},
		{".proto", `message M { bool a = 2; }`, true},
		{".proto", `message M { sint32 a = 1; }`, true},
		{".proto", `message M { required bool a = 1; }`, true},
		{".json", `{"type":"object","title":"T","properties":{"a":` + text + `}}`, false},
		{".json", `{"type":"object","required":["a"],"properties":{"a":` + text + `}}`, true},
		{".json", `{"type":"object","properties":{"a":{"type":"string"}}}`, true},
	} {
		if s, err := dirOf(t, files{"s" + c.extension: c.text}).Find("s", 0, ""); err != nil || s.Foreign != c.want {
			t.Errorf("%s: got %s, %v", c.text, describe(s), err)
		}
	}
}

// repeat joins what format makes of i and i+1, for each i below n.
func repeat(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i, i+1)
	}
	return all.String()
}

func TestLimits(t *testing.T) {
	doubling := record("R60")
	for i := 59; i >= 0; i-- {
		doubling = record(fmt.Sprint("R", i), "a", doubling, "b", fmt.Sprintf(`"R%d"`, i+1))
	}
	nest := func(n int, open, middle, end string) string {
		return strings.Repeat(open, n) + middle + strings.Repeat(end, n)
	}
	for name, c := range map[string][3]string{
		"size":          {".json", strings.Repeat(" ", 5<<20), "!larger than 4 MiB"},
		"Avro doubling": {".avsc", doubling, "!100000 parts"},
		"Protobuf doubling": {
			".proto", "message M { M0 m = 1;" + repeat(60, "message M%d { M%[2]d a = 1; M%[2]d b = 2; }") + "message M60 {} }", "!100000 parts",
		},
		"JSON doubling": {
			".json", `{"$ref":"#/0",` + repeat(60, `"%d":{"oneOf":[{"$ref":"#/%[2]d"},{"$ref":"#/%[2]d"}]},`) + `"60":{"const":1}}`, "!100000 parts",
		},
		"allOf doubling": {
			".json", `{"$ref":"#/0",` + repeat(60, `"%d":{"allOf":[{"$ref":"#/%[2]d"},{"$ref":"#/%[2]d"}]},`) + `"60":{"const":1}}`, "STRING",
		},
		"width":            {".proto", "message M {" + repeat(100_001, "bool a%d = %d;") + "}", "!100000 parts"},
		"Avro depth":       {".avsc", nest(300, `{"type":"array","items":`, `"int"`, "}"), "!200 levels"},
		"JSON text depth":  {".json", nest(1<<20, "[", "", "]"), "!max depth"},
		"Protobuf depth":   {".proto", nest(100_000, "message M {", "", "}"), "!200 levels"},
		"a chain of $refs": {".json", `{"$ref":"#/0",` + repeat(300, `"%d":{"$ref":"#/%d"},`) + `"300":{"const":1}}`, "!200 levels"},
		"a dotted name":    {".proto", "message M { " + strings.Repeat("a.", 1<<20) + "a a = 1; }", "!4000 bytes"},
		"a long name":      {".avsc", record("R", strings.Repeat("a", 1001), `"int"`), "!1000 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Now()
			expect(t, outcome(dirOf(t, files{"s" + c[0]: c[1]}).Find("s", 0, "")), c[2])
			if took := time.Since(start); took > 20*time.Second { // generous, for the race detector on a busy machine
				t.Errorf("took %v", took)
			}
		})
	}
}
