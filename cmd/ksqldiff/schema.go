package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/syntax"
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
	var (
		asJSON  bool
		context []string
	)
	cmd := &cobra.Command{
		Use:   "schema PATH...",
		Short: "Print the columns of each stream and table",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			known, contextErr := a.catalogOf(context, "")
			loaded, err := a.load(paths...)
			if err := errors.Join(contextErr, err); err != nil {
				return err
			}
			known = known.With(loaded)
			var sources []*catalog.Source
			var findings []*syntax.Error
			for _, definition := range loaded.Definitions {
				resolved := known.Resolve(definition)
				if findings = append(findings, slices.Concat(resolved.Missing, resolved.Problems)...); definition.Key.Kind.IsSource() {
					sources = append(sources, resolved.Source)
				}
			}
			if a.remark("warning", findings); asJSON {
				return a.printJSON(map[string][]sourceSchema{"objects": schemasOf(sources)})
			}
			return render.Schemas(a.stdout, sources)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringArrayVar(&context, "context", nil, "`PATH` of the sources and types that are used but not defined (repeatable)")
	return cmd
}

func schemasOf(sources []*catalog.Source) []sourceSchema {
	schemas := make([]sourceSchema, len(sources))
	for i, source := range sources {
		schemas[i] = sourceSchema{source.Name, source.Kind, source.Topic.Name, make([]columnSchema, len(source.Columns)), source.Partial}
		for j, column := range source.Columns {
			schema := &schemas[i].Columns[j]
			*schema = columnSchema{
				Name: column.Name, Unconfirmed: column.Unconfirmed,
				Key: column.Kind == catalog.KeyColumn, Header: column.Kind == catalog.HeaderColumn,
			}
			if column.Type.Known() {
				text := column.Type.String()
				schema.Type = &text
			}
		}
	}
	return schemas
}
