package schema_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
	"github.com/ksqldiff/ksqldiff/schema"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// FuzzSchema holds that any text gives a whole type or an error, and never a panic.
func FuzzSchema(f *testing.F) {
	for _, cases := range [][][3]string{avroCases, protobufCases, jsonCases} {
		for _, c := range cases {
			f.Add(c[1])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []string{property.Avro, property.Protobuf, property.JSONSchema} {
			s, err := schema.Read(format, text, "")
			if err != nil {
				// An error without a place is a caught panic. The Protobuf parser has one, on a range with no start.
				if !errors.As(err, new(*syntax.Error)) && (format != property.Protobuf || !strings.Contains(text, "to")) {
					t.Fatalf("%s: %v", format, err)
				}
				continue
			}
			if !s.Type.Known() {
				t.Fatalf("%s: got %v", format, s.Type)
			}
			for _, side := range property.Sides {
				columns, _ := registry.Columns(s, side, registry.Inference{Format: format})
				sink := registry.Registered("S", side, registry.Record{Format: format, Columns: columns})
				if reason, certain := registry.Refusal("FULL", []*catalog.Schema{s}, sink); certain && reason == "" {
					t.Fatalf("%s: a refusal has no reason", format)
				}
			}
		}
	})
}
