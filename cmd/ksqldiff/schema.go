package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/render"
)

type sourceSchema struct {
	Name    string         `json:"name"`
	Kind    identity.Kind  `json:"kind"`
	Topic   string         `json:"topic"`
	Columns []columnSchema `json:"columns"`
	Partial bool           `json:"partial,omitempty"`
}

type columnSchema struct {
	Name        string  `json:"name"`
	Type        *string `json:"type"`
	Key         bool    `json:"key"`
	Header      bool    `json:"header,omitempty"`
	Unconfirmed bool    `json:"unconfirmed,omitempty"`
}

func (a *app) schemaCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "schema [PATH...]", Short: "Print the columns of each stream and table"}
	o := a.outsideOf(cmd).withCatalog()
	format := addFormatFlag(cmd, "text", "json")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		sources, err := o.resolveSources(paths)
		switch {
		case sources == nil && err != nil:
		case *format == "json":
			err = errors.Join(err, a.printJSON(map[string][]sourceSchema{"objects": schemasOf(sources)}))
		default:
			err = errors.Join(err, render.Schemas(a.stdout, sources))
		}
		return err
	}
	return cmd
}

// resolveSources returns an error beside them if a schema gives one of them no columns.
func (o *outside) resolveSources(paths []string) (sources []*engine.Source, err error) {
	known, err := o.catalog()
	if err != nil {
		return nil, err
	}
	part, err := o.readPart(paths, known)
	if err != nil || part.faults != nil {
		return nil, errors.Join(err, part.faults)
	}
	world, warnings := engine.Of(part.known.With(part.script)), part.script.Warnings
	var errs []error
	for _, d := range part.script.Definitions {
		if !part.named[d.Statement.File.Name] {
			continue
		}
		resolved := world.Resolved(d)
		for _, f := range finding.Errors(resolved.Findings) {
			if f.Code == finding.BadSchema {
				errs = append(errs, f.Err())
			} else {
				warnings = append(warnings, f.Err())
			}
		}
		if d.Key.Kind.IsSource() {
			sources = append(sources, resolved.Source)
		}
	}
	o.remark("warning", warnings)
	return sources, errors.Join(errs...)
}

func schemasOf(sources []*engine.Source) []sourceSchema {
	schemas := make([]sourceSchema, len(sources))
	for i, source := range sources {
		schemas[i] = sourceSchema{source.Name, source.Kind, source.Topic.Name, make([]columnSchema, len(source.Columns)), source.Partial}
		for j, column := range source.Columns {
			schema := &schemas[i].Columns[j]
			*schema = columnSchema{
				Name: column.Name, Unconfirmed: column.Unconfirmed,
				Key: column.Kind == engine.KeyColumn, Header: column.Kind == engine.HeaderColumn,
			}
			if column.Type.Known() {
				text := column.Type.String()
				schema.Type = &text
			}
		}
	}
	return schemas
}
