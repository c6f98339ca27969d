package ksqltest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/stored"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
)

func (w *world) create(s statement, in *session) (entity, *refusal) {
	d, refused := w.resolve(s, in.settings)
	if refused != nil {
		return entity{}, refused
	}
	// The topic and the schemas come first, and so outlast an IF NOT EXISTS that does nothing.
	if refused := w.ensureTopic(d); refused != nil {
		return entity{}, refused
	}
	if refused := w.registerCreated(d); refused != nil {
		return entity{}, refused
	}

	name, kind := s.Text(), strings.ToLower(kindOf(s.Node))
	old, exists := w.sources[name]
	id, commandID := "", fmt.Sprintf("%s/`%s`/create", kind, name)
	taken := fmt.Sprintf("Cannot add %s '%s': A %s with the same name already exists", kind, name, kind)
	switch {
	case !exists:
	case s.Flags&ast.IfNotExists != 0 && release.IfNotExistsWarns.In(w.version):
		return warning(taken), nil
	case s.Flags&ast.IfNotExists != 0 && release.IfNotExistsPasses.In(w.version):
		return w.command(commandID, taken, ""), nil
	case s.Flags&ast.OrReplace == 0:
		return entity{}, badStatement("%s", taken)
	default:
		id, refused = w.checkUpgrade(old, d)
	}
	if refused != nil {
		return entity{}, refused
	}

	text, message := w.store(s, d), capitalized(kind)+" created"
	if d.Plan != nil || d.Source.ReadOnly && d.Source.IsTable() {
		id = cmp.Or(id, w.newQueryID(d))
		if refused := w.start(id, d, text, in); refused != nil {
			return entity{}, refused
		}
		message = "Created query with ID " + id
	}
	w.sources[name] = source{d, text, slices.Concat(old.parents, inputNames(d))}
	e := w.command(commandID, message, id)
	e.Statement, e.Warnings = text, w.deprecations(d)
	return e, nil
}

// store returns the text that the server keeps. It also writes the inferred columns into
// d's statement, since the source never follows the registry.
func (w *world) store(s statement, d *engine.Definition) string {
	text := stored.Create{
		Written: s.Node, Typed: s.typed, Resolved: d, Version: w.version,
		Schema: func(side *property.Side) (int, string) { return w.schemaOf(d.Source, side) },
	}.Text()
	if columns := stored.Columns(d); columns != nil {
		d.Statement.SetChildren(columns, d.Statement.Child(ast.Properties))
	}
	return text
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + strings.ToLower(word[1:]) }

// checkUpgrade judges a CREATE OR REPLACE whose topic suits. It returns the ID of
// the query that is replaced, which may be an INSERT INTO, or "" if a new one starts.
func (w *world) checkUpgrade(old source, d *engine.Definition) (string, *refusal) {
	var running query
	var plan *engine.Query
	switch writers := w.writers(d.Source.Name); {
	case d.Plan == nil || len(writers) == 0:
	case len(writers) > 1:
		return "", badStatement("REPLACE for sink `%s` is not supported because there are multiple queries "+
			"writing into it: [%s]", d.Source.Name, strings.Join(writers, ", "))
	default:
		running = w.queries[writers[0]]
		plan = running.Plan
	}
	switch bySource, byPlan := upgrade.Refusals(w.engine(), old.Definition, d, plan); {
	case bySource != "":
		return "", badStatement("Cannot upgrade data source: %s", bySource)
	case byPlan != "":
		return "", badRequest("Query is not upgradeable: %s", byPlan)
	}
	return running.id, nil
}

func (w *world) alter(s statement) (entity, *refusal) {
	altered, ok := w.sources[s.Text()]
	if !ok {
		return entity{}, badStatement("Source %s does not exist.", s.Text())
	}
	if refused := w.check(s, s.Text()); refused != nil {
		return entity{}, refused
	}
	grown := *altered.Definition.Definition
	grown.Statement.Node = grown.Statement.Clone()
	_ = (&definition.Alterer{Create: grown.Statement.Node}).Alter(s.Node) // the check has tried it
	// A server does not judge the CREATE again, so its findings do not count.
	altered.Definition = w.engine().Resolve(&grown, nil)
	altered.stored += "\n" + s.typed
	w.sources[s.Text()] = altered
	kind := altered.kind()
	return w.command(strings.ToLower(kind)+"/"+s.Text()+"/alter", capitalized(kind)+" "+s.Text()+" altered.", ""), nil
}
