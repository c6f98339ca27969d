package ksqltest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/property"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// resolved is what package catalog makes of a CREATE or an INSERT INTO.
type resolved struct {
	*catalog.Definition
	// inputs declares the sources that the query reads, and catalog holds them.
	inputs  string
	catalog *catalog.Catalog
	// declaration is the source that a CREATE yields; see source.declaration.
	declaration *syntax.Node
}

func missingSource(name string) *refusal {
	return badStatement("Exception while preparing statement: %s does not exist.", name)
}

func (w *world) resolve(statement *syntax.Node) (r resolved, refused *refusal) {
	if refused = w.checkExpressions(statement); refused != nil {
		return r, refused
	}
	own, err := script.Parse(statement.String())
	if err != nil {
		return r, badStatement("%v", err)
	}
	definition := own.Definitions[0]
	names := definition.Reads()
	if statement.Kind == syntax.InsertInto {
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
	if statement.Kind != syntax.InsertInto {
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
		if w.before(7, 4) {
			topic.RetentionMS = 0
		}
		declaration := s.declaration.Clone()
		setTopic(declaration, topic)
		text.WriteString(declaration.String() + ";\n")
	}
	return text.String(), nil
}

// checkExpressions refuses valid KSQL that a server cannot run.
func (w *world) checkExpressions(statement *syntax.Node) (refused *refusal) {
	statement.Child(syntax.Query).Walk(func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Binary && n.Op == syntax.Concat:
			refused = badStatement("Invalid Select: Cannot get name for `concat` 0 times.")
		case n.Kind == syntax.Item && n.First.Kind == syntax.Decimal && w.before(6, 2) && strings.HasPrefix(n.First.Text(), "0.00"):
			refused = badStatement("DECIMAL precision must be >= scale: %s", n.First.Text())
		}
		return true
	})
	return refused
}

func (w *world) declarationOf(d *catalog.Definition) (*syntax.Node, *refusal) {
	list := d.Statement.Child(syntax.Columns).Clone()
	if d.Plan != nil {
		var columns []*syntax.Node
		for _, column := range d.Source.Columns {
			written, err := syntax.ParseType(column.Type.String())
			if err != nil {
				return nil, badStatement("ksqltest cannot infer the type of %s; CAST it, or see WithFunctions.", column.Name)
			}
			n := syntax.NewNode(syntax.ColumnDef, column.Name, written)
			if column.Kind == catalog.KeyColumn {
				n.Op = keyMarker(d.Statement)
			}
			columns = append(columns, n)
		}
		list = syntax.NewNode(syntax.Columns, "", columns...)
	}
	declaration := syntax.NewNode(d.Statement.Kind, d.Source.Name, list)
	declaration.Flags = d.Statement.Flags
	for _, p := range d.Source.Properties {
		if !property.IsTopicSetting(p.Key) {
			property.Put(declaration, p.Key, syntax.NewNode(p.Literal, p.Value))
		}
	}
	setText(declaration, property.KeyFormat, cmp.Or(d.Source.Property(property.KeyFormat), w.DefaultFormat(true)))
	if window := d.Query().Child(syntax.Window); window != nil {
		setText(declaration, property.WindowType, window.Op.String())
		if window.Op != syntax.Session {
			setText(declaration, property.WindowSize, window.First.Text()+" "+window.First.Op.String())
		}
	} else if d.Plan != nil && d.Source.Windowed {
		for _, key := range []string{property.WindowType, property.WindowSize} {
			setText(declaration, key, d.Plan.Inputs[0].Source.Property(key))
		}
	}
	return declaration, nil
}

func keyMarker(create *syntax.Node) syntax.Op {
	if create.Kind == syntax.CreateTable {
		return syntax.PrimaryKey
	}
	return syntax.Key
}
