package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// learnFromServer takes in what a server says beyond its stored text. Settings
// that the caller chose stay.
func (c *Catalog) learnFromServer(s *script.Script) {
	state := s.Server
	if version, err := syntax.ParseVersion(state.Info.Version); err == nil && c.settings.Version == (syntax.Version{}) {
		c.settings.Version = version
	}
	c.settings.Complete = c.settings.Complete || !state.Properties.Unknown
	c.settings.TopicPrefix = cmp.Or(c.settings.TopicPrefix, state.Properties.TopicPrefix)
	c.settings.KeyFormat = cmp.Or(c.settings.KeyFormat, state.Properties.DefaultKeyFormat)
	c.settings.ValueFormat = cmp.Or(c.settings.ValueFormat, state.Properties.DefaultValueFormat)

	c.types = make(map[string]*Type, len(state.Types))
	for _, custom := range state.Types {
		c.types[custom.Name] = describedType(custom.Schema)
	}
	c.described = make(map[string]*cluster.Source, len(state.Sources))
	for i := range state.Sources {
		described := &state.Sources[i]
		c.described[described.Name] = described
		c.topics[described.Topic] = &Topic{Name: described.Topic, Partitions: described.Partitions, Replicas: described.Replicas}
	}
	for _, unreadable := range s.Unreadable {
		if described := c.described[unreadable.Key.Name]; described != nil && unreadable.Key.Kind.IsSource() {
			source := &Source{
				Name: described.Name, Kind: identity.Kind(strings.ToLower(described.Kind)),
				Topic: *c.topics[described.Topic], Partial: true, observed: true,
			}
			source.describe(described)
			c.sources[source.Name] = &Definition{Source: source}
		}
	}
}

// description returns what a server says of a source whose stored text is being
// resolved, or nil.
func (c *Catalog) description(name string) *cluster.Source {
	if !c.stored {
		return nil
	}
	described, _ := find(c, func(c *Catalog) map[string]*cluster.Source { return c.described }, name)
	return described
}

func describedType(schema cluster.Schema) *Type {
	var member *Type
	if schema.Member != nil {
		member = describedType(*schema.Member)
	}
	switch schema.Type {
	case decimalBase:
		return Decimal(schema.Precision, schema.Scale)
	case arrayBase:
		return Array(member)
	case mapBase:
		return Map(nil, member) // no server reports the key's type
	case structBase:
		fields := make([]Field, len(schema.Fields))
		for i, field := range schema.Fields {
			fields[i] = Field{field.Name, describedType(field.Schema)}
		}
		return Struct(fields...)
	}
	return primitiveNamed(schema.Type)
}

// describe corrects a source by the server's description of it. Above all, a *
// was expanded when the query started, and its source may have grown since.
func (s *Source) describe(described *cluster.Source) {
	s.Windowed = s.Windowed || described.WindowType != ""
	s.setDefault(property.KeyFormat, described.KeyFormat)
	s.setDefault(property.ValueFormat, described.ValueFormat)
	if len(described.Fields) == 0 {
		return
	}
	columns := make([]Column, len(described.Fields))
	for i, field := range described.Fields {
		column := Column{Name: field.Name, HeaderKey: field.HeaderKey}
		if known := s.Column(field.Name); known != nil {
			column = *known
		}
		// The stored text has what a description leaves out of a type.
		if t := describedType(field.Schema); !column.Type.Known() || column.Type.Conflicts(t) {
			column.Type = t
		}
		if column.Unconfirmed = false; field.Key {
			column.Kind = KeyColumn
		} else if field.Header {
			column.Kind = HeaderColumn
		}
		columns[i] = column
	}
	s.Partial = false
	s.setColumns(columns)
}

// describeItems makes a query's items agree with the columns that it really has.
func (q *Query) describeItems(source *Source) {
	q.Items = slices.DeleteFunc(q.Items, func(item Column) bool {
		return q.Exact && item.Node.Kind != ast.Item && source.Column(item.Name) == nil
	})
	for i := range q.Items {
		if actual := source.Column(q.Items[i].Name); actual != nil {
			q.Items[i].Type = actual.Type
		}
	}
}
