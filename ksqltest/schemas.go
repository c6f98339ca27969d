package ksqltest

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
)

// This file is ksqlDB's use of its Schema Registry.

// withPending is the registry as a sandbox sees it: what the request has registered so
// far counts only for a subject that does not exist.
type withPending struct {
	catalog.Schemas
	pending map[string]*catalog.Schema
}

func (s withPending) Find(subject string, id int, message string) (*catalog.Schema, error) {
	found, err := s.Schemas.Find(subject, id, message)
	if pending := s.pending[subject]; found == nil && err == nil && id == 0 && pending != nil && pending.Type.Known() {
		found = pending
	}
	return found, err
}

func (w *world) schemas() catalog.Schemas { return withPending{w.registry.reader(), w.pending} }

// schemaOf returns the ID and the full name of the schema that gave a side its columns.
func (w *world) schemaOf(s *engine.Source, side *property.Side) (id int, name string) {
	id = int(property.Number(s.Layout.Side(side).SchemaID))
	if ids := w.registry.subjects[side.Subject(s.Layout.Topic)].live(); id == 0 && len(ids) > 0 {
		id = ids[len(ids)-1]
	}
	if schema, _ := w.schemas().Find("", id, ""); schema != nil {
		name = schema.Name
	}
	return id, name
}

// registerCreated always registers a query's schemas, and a declared source's only
// where the subject is missing.
func (w *world) registerCreated(d *engine.Definition) *refusal {
	for _, side := range property.Sides {
		if d.Plan == nil && len(w.registry.subjects[side.Subject(d.Source.Layout.Topic)].live()) > 0 {
			continue
		}
		if refused := w.register(d.Source, side); refused != nil {
			return badStatement("Could not register schema for topic: %s", refused.Message)
		}
	}
	return nil
}

// registerWritten is what the serializer does for a record.
func (w *world) registerWritten(s *engine.Source) *refusal {
	if refused := w.register(s, property.Key); refused != nil {
		return refused
	}
	return w.register(s, property.Value)
}

func (w *world) register(s *engine.Source, side *property.Side) (refused *refusal) {
	format, subject := s.Layout.Side(side), side.Subject(s.Layout.Topic)
	schema := registry.Registered(s.Name, side, registry.Record{
		Format: format.Name, SchemaName: format.SchemaName, Nullable: format.Nullable,
		Unwrapped: s.Layout.Wrap == "FALSE", Columns: s.Fields(side),
	})
	switch id := int(property.Number(format.SchemaID)); {
	case schema == nil:
	case id != 0 && !w.registry.has(id):
		refused = missingSchema(id)
	case w.isSandbox(): // validation never asks whether a schema fits
		w.pending[subject] = schema
	case id != 0:
		_, refused = w.registry.register(subject, w.registry.schemas[id-1].Registered)
	default:
		if !side.IsKey {
			w.registry.adapt(s.Layout.Topic, format.Name)
		}
		_, refused = w.registry.register(subject, written(schema))
	}
	return refused
}
