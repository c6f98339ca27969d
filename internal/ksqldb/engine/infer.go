package engine

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
)

// infer adds the columns that Schema Registry supplies for one side: from the schema if
// that is at hand, and otherwise as a server has inferred them for this very source.
func (r resolver) infer(side *property.Side, columns []Column) []Column {
	r.volatile = true
	var found []Column
	known := false
	if !r.world.stored {
		found, known = r.fromSchema(side)
	}
	if !known {
		found, known = r.fromServer(side)
	}
	if !known {
		r.Source.Partial = true
		return columns
	}
	columns = append(columns, found...)
	r.checkDistinct(columns)
	rank := [...]int{HeaderColumn: 0, KeyColumn: 1, ValueColumn: 2}
	if len(found) > 0 { // inference also reorders what was declared
		slices.SortStableFunc(columns, func(a, b Column) int { return rank[a.Kind] - rank[b.Kind] })
	}
	return columns
}

func (r resolver) fromSchema(side *property.Side) (columns []Column, known bool) {
	s, schemas := r.Source, r.world.Schemas
	if schemas == nil {
		return nil, false
	}
	format, subject := s.Layout.Side(side), side.Subject(s.Layout.Topic)
	schema, err := schemas.Find(subject, int(property.Number(format.SchemaID)), format.SchemaName)
	if schema == nil && err == nil {
		r.noteMissingSubject(side)
		return nil, false
	}
	how := registry.Inference{
		Format: format.Name, ByID: format.SchemaID != "", Version: r.world.Version,
		Unwrapped: !side.IsKey && (s.Layout.Wrap == "FALSE" || wrapping(r.Definition.Definition) == "FALSE"),
	}
	var fields []catalog.Field
	if err == nil {
		fields, err = registry.Columns(schema, side, how)
	}
	if err != nil {
		r.refuse(finding.BadSchema, r.Statement.Node, "no columns can be inferred from %s: %v", subject, err)
		return nil, false
	}
	for _, field := range fields {
		column := Column{Name: field.Name, Type: field.Type}
		if side.IsKey {
			column.Kind = KeyColumn
		}
		columns = append(columns, column)
	}
	if r.world.registers[s.Layout.Topic] && !side.IsKey && !how.ByID { // the script may give it a new version first
		s.growsWith = s.Name
	}
	return columns, true
}

// noteMissingSubject is certain only where nothing could register the subject in time, and
// the schemas at hand are a registry's or cover the topic.
func (r resolver) noteMissingSubject(side *property.Side) {
	w, topic := r.world, r.Source.Layout.Topic
	if _, onServer := r.fromServer(side); onServer || w.registers[topic] || r.Source.Layout.Side(side).SchemaID != "" {
		return
	}
	level, _, _ := w.Schemas.History(side.Subject(topic))
	covered := level != "" || slices.ContainsFunc(property.Sides[:], func(other *property.Side) bool {
		schema, _ := w.Schemas.Find(other.Subject(topic), 0, "")
		return schema != nil
	})
	f := r.refuse(finding.BadSchema, r.Statement.Node, "there is no schema %s to infer the columns from",
		side.Subject(topic))
	f.Warning = f.Warning || w.registersAny || !covered
	if side.IsKey {
		f.Fix = "declare the key's columns, or write VALUE_FORMAT in place of FORMAT"
	}
}

func (r resolver) fromServer(side *property.Side) (columns []Column, known bool) {
	s, below := r.Source, r.world
	if below.script != nil {
		below = below.base
	}
	existing, format := below.Source(s.Name), s.Layout.Side(side)
	if existing == nil || existing.Partial || !existing.Observed || existing.Topic.Name != s.Layout.Topic ||
		existing.Layout.Side(side).Name != format.Name ||
		format.SchemaID != "" && format.SchemaID != existing.Layout.Side(side).SchemaID {
		return nil, false
	}
	s.Observed = true
	if !side.IsKey && format.SchemaID == "" {
		s.growsWith = s.Name
	}
	for _, column := range existing.Columns {
		if column.IsOn(side) {
			column.Node = nil
			columns = append(columns, column)
		}
	}
	return columns, true
}

// checkDistinct refuses an inferred column that has the name of one on another side.
func (r resolver) checkDistinct(columns []Column) {
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		if seen[column.Name] {
			r.refuse(finding.BadSchema, r.Statement.Node, "a schema gives a second column named %s", quote(column.Name))
		}
		seen[column.Name] = true
	}
}
