package ksqltest

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
	"github.com/ksqldiff/ksqldiff/script"
)

// This file has package engine judge a statement, and words its findings as a server does.

// engine returns its view of the server, which has no sources but these. They have the
// settings that their topics have now.
func (w *world) engine(names ...string) *engine.World {
	sources := map[string]*engine.Definition{}
	for _, name := range names {
		d := *w.sources[name].Definition
		current := *d.Source
		if topic := w.topics[current.Layout.Topic]; topic != nil {
			current.Topic = *topic
		}
		d.Source, sources[name] = &current, &d
	}
	known := catalog.Settings{Version: w.version, Functions: w.functions, AllFunctions: true, Schemas: w.schemas()}
	return engine.Holding(engine.Environment{Settings: known, Complete: true}, sources, nil, w.topics)
}

// inForce returns the server's properties under what a request has set.
func (w *world) inForce(overrides map[string]string) map[string]string {
	settings := maps.Clone(w.properties)
	maps.Copy(settings, overrides)
	return settings
}

// resolve works out a CREATE or an INSERT INTO.
func (w *world) resolve(s statement, overrides map[string]string) (*engine.Definition, *refusal) {
	canonical, settings := s.Clone(), w.inForce(overrides)
	ast.Canonicalize(canonical)
	canonical.Flags &^= ast.OrReplace | ast.IfNotExists
	setting.WriteDefaults(canonical, settings)
	var uses []string
	for relation := range s.Query().Relations() {
		uses = append(uses, relation.Text())
	}
	if s.Kind == ast.InsertInto {
		uses = append(uses, s.Text())
	}
	for _, name := range uses {
		if used, ok := w.sources[name]; !ok {
			return nil, missingSource(name)
		} else if w.topics[used.topic()] == nil {
			return nil, badStatement("Kafka topic does not exist: %s", used.topic())
		}
	}
	if canonical.Infers(property.Value) {
		w.registry.adapt(canonical.PropertyText(property.Topic), canonical.PropertyText(property.ValueFormat))
	}
	kind, name, query := definition.Identify(canonical)
	d := w.engine(uses...).Resolve(&script.Definition{
		Key:       identity.Key{Kind: identity.Kind(kind), Name: name, Query: query},
		Statement: ast.Statement{Node: canonical, File: s.File}, Settings: settings,
	}, nil)
	if refused := refusalOf(d.Findings); refused != nil || d.Source == nil {
		return d, refused
	}
	return d, checkKnown(d.Source)
}

// checkKnown refuses a source that could not be described.
func checkKnown(s *engine.Source) *refusal {
	if s.Partial {
		return badStatement("The schema for the columns of %s does not exist in the Schema Registry.", s.Name)
	}
	for _, column := range s.Columns {
		if !isDescribable(column.Type) {
			return badStatement("ksqltest cannot infer the type of %s; CAST it, or see WithFunctions.", column.Name)
		}
	}
	return nil
}

// isDescribable lets pass a DECIMAL of unknown precision, as a literal may have before 7.0.
func isDescribable(t *catalog.Type) bool {
	if t.Base() == types.Array || t.Base() == types.Map {
		return isDescribable(t.Element())
	}
	unknown := func(f catalog.Field) bool { return !isDescribable(f.Type) }
	return t.Base() != "" && !slices.ContainsFunc(t.Fields(), unknown)
}

// check judges a statement that defines nothing, and uses just these sources.
func (w *world) check(s statement, uses ...string) *refusal {
	canonical := ast.Statement{Node: s.Clone(), File: s.File}
	ast.Canonicalize(canonical.Node)
	return refusalOf(w.engine(uses...).Check(canonical))
}

func missingSource(name string) *refusal {
	return badStatement("Exception while preparing statement: %s does not exist.", name)
}

// refusalOf returns the refusal for the first finding that is one, or nil.
func refusalOf(findings []finding.Finding) *refusal {
	for _, f := range findings {
		switch {
		case f.Code == finding.StoredText: // a warning only because a plan would repair it
			return badRequest("Invalid config variable in the WITH clause: %s", f.Message)
		case f.Warning:
		case f.Code == finding.BadProperty && strings.Contains(f.Message, property.Retention):
			return badRequest("Invalid config variable in the WITH clause: %s", f.Message)
		case f.Code == finding.BadSchema && strings.HasPrefix(f.Message, "there is no schema"):
			return badStatement("The schema does not exist in the Schema Registry: %s", f.Message)
		case f.Code == finding.TopicConflict:
			return refuse(codeServerError, "A Kafka topic of that name already exists, with different "+
				"partition/replica/retention configuration than required: %s", f.Message)
		default:
			return badStatement("%s", f.Message)
		}
	}
	return nil
}
