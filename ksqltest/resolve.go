package ksqltest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
)

// resolved is what package catalog makes of a CREATE or an INSERT INTO.
type resolved struct {
	*catalog.Definition
	// inputs declares the sources that the query reads, and catalog holds them.
	inputs  string
	catalog *catalog.Catalog
	// declaration is the source that a CREATE yields; see source.declaration.
	declaration *ast.Node
}

func missingSource(name string) *refusal {
	return badStatement("Exception while preparing statement: %s does not exist.", name)
}

func (w *world) resolve(statement *ast.Node) (r resolved, refused *refusal) {
	if refused = w.checkExpressions(statement); refused != nil {
		return r, refused
	}
	own, err := script.Parse(statement.String())
	if err != nil {
		return r, badStatement("%v", err)
	}
	definition := own.Definitions[0]
	names := definition.Reads()
	if statement.Kind == ast.InsertInto {
		names = append(names, statement.Text())
	}
	if r.inputs, refused = w.declare(names); refused != nil {
		return r, refused
	}
	inputs, err := script.Parse(r.inputs)
	if err != nil {
		return r, badStatement("%v", err)
	}
	r.catalog = catalog.New(w.Settings).WithStored(inputs)
	r.Definition = r.catalog.Resolve(definition)
	if faults := slices.Concat(r.Missing, r.Problems); len(faults) > 0 {
		return r, badStatement("Could not determine output schema for query due to error: %s", faults[0].Message)
	}
	if statement.Kind != ast.InsertInto {
		r.declaration, refused = w.declarationOf(r.Definition)
	}
	return r, refused
}

// declare writes sources out with the settings that their topics have now.
func (w *world) declare(names []string) (string, *refusal) {
	var text strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		s, ok := w.sources[name]
		if !ok {
			return "", missingSource(name)
		}
		topic, ok := w.topics[s.topic()]
		if !ok {
			return "", badStatement("Kafka topic does not exist: %s", s.topic())
		}
		if !release.Retention.In(w.Version) {
			topic.RetentionMS = 0
		}
		declaration := s.declaration.Clone()
		setTopic(declaration, topic)
		text.WriteString(declaration.String() + ";\n")
	}
	return text.String(), nil
}

// checkExpressions refuses valid KSQL that a server cannot run.
func (w *world) checkExpressions(statement *ast.Node) (refused *refusal) {
	statement.Child(ast.Query).Walk(func(n *ast.Node) bool {
		switch {
		case n.Kind == ast.Binary && n.Op == ast.Concat:
			refused = badStatement("Invalid Select: Cannot get name for `concat` 0 times.")
		case n.Kind == ast.Item && n.First.Kind == ast.Decimal && !release.DropStopsQuery.In(w.Version) && strings.HasPrefix(n.First.Text(), "0.00"):
			refused = badStatement("DECIMAL precision must be >= scale: %s", n.First.Text())
		}
		return true
	})
	return refused
}

func (w *world) declarationOf(d *catalog.Definition) (*ast.Node, *refusal) {
	list := d.Statement.Child(ast.Columns).Clone()
	if d.Plan != nil {
		var columns []*ast.Node
		for _, column := range d.Source.Columns {
			written, err := ast.ParseType(column.Type.String())
			if err != nil {
				return nil, badStatement("ksqltest cannot infer the type of %s; CAST it, or see WithFunctions.", column.Name)
			}
			n := ast.NewNode(ast.ColumnDef, column.Name, written)
			if column.Kind == catalog.KeyColumn {
				n.Op = keyMarker(d.Statement)
			}
			columns = append(columns, n)
		}
		list = ast.NewNode(ast.Columns, "", columns...)
	}
	declaration := ast.NewNode(d.Statement.Kind, d.Source.Name, list)
	declaration.Flags = d.Statement.Flags
	for _, p := range d.Source.Properties {
		if !property.IsTopicSetting(p.Key) {
			declaration.SetProperty(p.Key, p.Literal, p.Value)
		}
	}
	setText(declaration, property.KeyFormat, cmp.Or(d.Source.Property(property.KeyFormat), w.DefaultFormat(true)))
	if window := d.Query().Child(ast.Window); window != nil {
		setText(declaration, property.WindowType, window.Op.String())
		if window.Op != ast.Session {
			setText(declaration, property.WindowSize, window.First.Text()+" "+window.First.Op.String())
		}
	} else if d.Plan != nil && d.Source.Windowed {
		for _, key := range []string{property.WindowType, property.WindowSize} {
			setText(declaration, key, d.Plan.Inputs[0].Source.Property(key))
		}
	}
	return declaration, nil
}

func keyMarker(create *ast.Node) ast.Op {
	if create.Kind == ast.CreateTable {
		return ast.PrimaryKey
	}
	return ast.Key
}
