package schema_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
)

// statement is a CREATE from the recordings, whose properties are all written plainly.
type statement string

func (s statement) get(keys ...string) string {
	for _, key := range keys {
		if match := regexp.MustCompile(`\b` + key + `='?([^',)]*)`).FindStringSubmatch(string(s)); match != nil {
			return match[1]
		}
	}
	return ""
}

func (s statement) subject(side *property.Side) string { return side.Subject(s.get(property.Topic)) }

func (s statement) format(side *property.Side) string {
	return s.get(side.Format, property.BothFormats)
}

func (s statement) unwrapped() bool { return s.get(property.WrapSingleValue) == "false" }

func (s statement) tree(t *testing.T) *ast.Node {
	t.Helper()
	tree, err := ast.Parse(string(s))
	if err != nil {
		t.Fatal(err)
	}
	return tree.Statements[0]
}

// aboutTheStatement lists the recorded errors that no schema causes by itself.
var aboutTheStatement = []string{
	"shared-avro-two-fields-wrapped", "shared-avro-key-beside-rowkey-field", "shared-avro-table-without-key",
	"shared-avro-declared-key-clashes", "shared-avro-timestamp-property-missing", "shared-avro-plain-json-format",
	"shared-protobuf-key-clashes-with-value", "shared-protobuf-nosr-format", "shared-json_sr-plain-json-format",
}

// causes pairs words of the server's errors with words of ours.
var causes = map[string]string{
	"Mismatched names": "connect.name", "DECIMAL ": "DECIMAL(", "JSON Integer": "must be a number",
	"Connect type annotation": "connect.type", "any columns": "no field", "Multiple union": "two fields",
	"Standalone null": "type null", "StackOverflow": "recursive", "name duplication": "both become",
	"reserved column": "system column", "anonymous type": "not a record", "Map keys": "holds a map",
	"does not exist": "there is no", "expected format": "VALUE_FORMAT is", "multiple schema": "name a message",
	`"descriptor" is null`: "no message", "UNWRAP_SINGLES": "cannot have", "multiple columns": "key of one",
	"Unsupported criterion": "boolean", "Unsupported schema type": "needs a type", "items type": "its items",
	"Invalid null value": "default is null",
}

func TestCorpusInference(t *testing.T) {
	type row struct {
		ID, Error string
		SQL       statement
		Files     map[string]string
		Columns   []struct {
			Name, Type string
			Key        bool
		}
	}
	var columns, refused int
	for _, r := range corpus.Rows[row](t, "schemas.jsonl") {
		schemas, declared, inferred := dirOf(t, r.Files), map[string]bool{}, map[bool]bool{true: true, false: true}
		for column := range r.SQL.tree(t).Child(ast.Columns).Children() {
			declared[column.Text()] = true
			if !column.IsHeader() {
				inferred[column.Op == ast.Key || column.Op == ast.PrimaryKey] = false
			}
		}
		var got, want []string
		var err error
		for _, side := range property.Sides {
			how := registry.Inference{Format: r.SQL.format(side), Unwrapped: r.SQL.unwrapped()}
			if err != nil || !inferred[side.IsKey] || !property.UsesRegistry(how.Format) {
				continue
			}
			var fields []catalog.Field
			var s *catalog.Schema
			s, err = schemas.Find(r.SQL.subject(side), 0, r.SQL.get(side.SchemaName))
			if err == nil {
				fields, err = registry.Columns(s, side, how)
			}
			for _, field := range fields {
				got = append(got, fmt.Sprint(field.Name, " ", field.Type, side.IsKey))
			}
		}
		for _, column := range r.Columns {
			if !declared[column.Name] {
				want = append(want, fmt.Sprint(column.Name, " ", column.Type, " ", column.Key))
			}
		}
		if wantError := r.Error != "" && !slices.Contains(aboutTheStatement, r.ID); wantError != (err != nil) {
			t.Errorf("%s: got the error %v, want %q", r.ID, err, r.Error)
		} else if wantError {
			refused++
			if !sameCause(r.Error, err.Error()) {
				t.Errorf("%s: got the error %v, want %q", r.ID, err, r.Error)
			}
		} else if r.Error == "" && !slices.Equal(unquoted(got), unquoted(want)) {
			t.Errorf("%s:\n got %v\nwant %v", r.ID, got, want)
		}
		columns += len(want)
	}
	t.Logf("%d inferred columns, %d errors", columns, refused)
}

func sameCause(theirs, ours string) bool {
	for their, our := range causes {
		if strings.Contains(theirs, their) && strings.Contains(ours, our) {
			return true
		}
	}
	return false
}

func unquoted(columns []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(columns, " "), "`", ""))
}

// columnsOf returns the columns on one side of the source that a script defines.
func columnsOf(t *testing.T, script, source string, side *property.Side) []catalog.Field {
	t.Helper()
	c, err := catalog.Parse(script)
	if err != nil {
		t.Fatal(err)
	}
	return engine.Of(c).Source(source).Fields(side)
}

func (s statement) registers(t *testing.T, context []string, side *property.Side) *catalog.Schema {
	t.Helper()
	name := s.tree(t).Text()
	return registry.Registered(name, side, registry.Record{
		Format: s.format(side), SchemaName: s.get(side.SchemaName), Nullable: s.get(side.Nullable), Unwrapped: s.unwrapped(),
		Columns: columnsOf(t, strings.Join(context, "\n")+string(s), name, side),
	})
}

func TestCorpusEvolution(t *testing.T) {
	type row struct {
		ID, Level  string
		Context    []string
		Old, New   statement
		Accepted   bool
		Registered map[string]struct{ SchemaType, Schema string }
	}
	extensions := map[string]string{"AVRO": ".avsc", "PROTOBUF": ".proto", "JSON": ".json"}
	var subjects, refused int
	for _, r := range corpus.Rows[row](t, "evolution.jsonl") {
		files := map[string]string{}
		for subject, s := range r.Registered {
			files[subject+extensions[s.SchemaType]] = s.Schema
		}
		schemas, reasons := dirOf(t, files), ""
		for _, side := range property.Sides {
			got, err := schemas.Find(r.Old.subject(side), 0, "")
			if want := r.Old.registers(t, r.Context, side); err != nil || describe(got) != describe(want) {
				t.Errorf("%s: registered %s (%v), foreseen %s", r.ID, describe(got), err, describe(want))
			}
			_, earlier, _ := schemas.History(r.New.subject(side))
			reason, certain := registry.Refusal(r.Level, earlier, r.New.registers(t, r.Context, side))
			if certain != (reason != "") {
				t.Errorf("%s: not certain that %s", r.ID, reason)
			}
			reasons += reason
		}
		if r.Accepted != (reasons == "") {
			t.Errorf("%s: accepted is %t, but the reason is %q", r.ID, r.Accepted, reasons)
		} else if !r.Accepted {
			refused++
		}
		subjects += len(files)
	}
	t.Logf("%d registered schemas, %d refusals", subjects, refused)
}
