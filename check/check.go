// Package check says what a ksqlDB server would refuse, with no server.
//
// An error is certain. What rests on something unknown, such as a function that may be a
// UDF or a column that may be in Schema Registry, is a warning or nothing. Warnings also
// mark what a server accepts and then ignores, or fails on with every record. Every
// function is safe for concurrent use.
package check

import (
	"errors"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Option adjusts a check.
type Option func(*options)

type options struct {
	catalog   *catalog.Catalog
	variables map[string]string
}

// WithCatalog gives what exists beside the text, and the server's settings. The text's own
// definitions hide those of the same names. A nil catalog is an empty one.
func WithCatalog(c *catalog.Catalog) Option { return func(o *options) { o.catalog = c } }

// WithVariables gives the ${variables} of [String] their values.
func WithVariables(variables map[string]string) Option {
	return func(o *options) { o.variables = variables }
}

func optionsOf(opts []Option) (o options) {
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// String checks a statement or a script. It returns every independent problem, syntax
// errors included, in the order of the text.
func String(sql string, opts ...Option) []Problem {
	o := optionsOf(opts)
	world := engine.Of(o.catalog)
	reading := syntax.Options{Version: world.Version, Variables: o.variables}
	if problems, done := checkOnly(sql, reading, world); done {
		return problems
	}
	s, _ := script.Parse(sql, syntax.WithVersion(reading.Version), syntax.WithVariables(reading.Variables))
	return checkScript(s, world) // the script holds its errors too
}

// checkOnly is the short cut for one definition, which needs no memory of its own.
func checkOnly(sql string, reading syntax.Options, world *engine.World) (problems []Problem, done bool) {
	w := engine.NewWorkspace(len(sql))
	defer w.Close()
	d := w.Read(sql, reading)
	if d == nil || world.Server != nil {
		return nil, false
	}
	resolved := world.Resolve(d, &w.Arena)
	return describe(resolved.Findings, nil), !resolved.UsesItself()
}

// Script is [String] for scripts that are already read, with or without an error.
func Script(s *script.Script, opts ...Option) []Problem {
	return checkScript(s, engine.Of(optionsOf(opts).catalog))
}

func checkScript(s *script.Script, outside *engine.World) []Problem {
	world := outside.With(s)
	all := slices.Clone(s.History.Findings)
	for _, d := range world.Definitions() {
		if len(d.Findings) > 0 {
			all = append(all, upgrade.Unsettled(outside, world, d)...)
		}
	}
	for _, statement := range s.History.Others {
		all = append(all, world.Check(statement)...)
	}
	if world.HasCycle {
		all = append(all, findCycle(s)...)
	}
	return describe(all, s.History.Secret)
}

func findCycle(s *script.Script) []finding.Finding {
	var cycle *deps.CycleError
	if _, err := deps.New(s).CreateAll(); !errors.As(err, &cycle) {
		return nil
	}
	first := s.Lookup(cycle.Path[0]).Statement
	return []finding.Finding{finding.At(first, first.Node, finding.Cycle, cycle.Error())}
}

// Column is a column of a stream or a table. Its Type is nil, or has a nil inside, where
// that is not known.
type Column struct {
	Name string
	Type *catalog.Type
	Key  bool
}

// Columns returns those of the source with that exact name, in the server's order, and
// whether it is known to have no others.
func Columns(c *catalog.Catalog, source string) (columns []Column, complete bool) {
	s := engine.Of(c).Source(source)
	if s == nil {
		return nil, false
	}
	for _, column := range s.Columns {
		columns = append(columns, Column{column.Name, column.Type, column.Kind == engine.KeyColumn})
	}
	return columns, !s.Partial
}
