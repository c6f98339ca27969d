package session

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/stored"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Forecast is what a plan knows of an object as it will be. What is not known is nil or "".
// Terraform plans again as it applies, after the drops, and stops if a known value then
// differs, so nothing is forecast that rests on the old object or on a guess.
type Forecast struct {
	Topic   string
	Columns []Column
	With    map[string]string
	// SameQuery says that the object keeps its query's ID, or stays without one.
	SameQuery bool
}

func (t *trial) forecast() (f Forecast) {
	o, d := t.object, t.object.New
	f.SameQuery = o.Action == deps.Replace && (len(o.Node.QueryIDs) > 0) == (d.Plan != nil)
	if !o.Key.Kind.IsSource() {
		return f
	}
	if d.Statement.Property(property.Topic) != nil || t.After.Complete || t.After.TopicPrefix != "" {
		f.Topic = d.Source.Topic.Name
	}
	infers := slices.ContainsFunc(property.Sides[:], d.Statement.Infers) // from a schema that the apply may register
	t.own.vague = d.Source.Partial || d.Source.Observed || d.Plan != nil && !d.Plan.Exact ||
		slices.ContainsFunc(d.Source.Columns, func(c engine.Column) bool { return c.Unconfirmed || c.Guessed }) ||
		slices.ContainsFunc(t.upstream, func(other *intent) bool { return other.vague || infers })
	if t.own.vague {
		return f
	}
	for _, column := range d.Source.Columns {
		f.Columns = append(f.Columns, Column{Name: column.Name, Key: column.Kind == engine.KeyColumn})
		if column.Type.Known() {
			f.Columns[len(f.Columns)-1].Type = column.Type.String()
		}
	}
	if f.Topic != "" {
		f.With = t.storedProperties(d)
	}
	return f
}

func (t *trial) storedProperties(d *engine.Definition) map[string]string {
	fromRegistry := false
	text := stored.Create{
		Written: d.Statement.Node, Typed: d.Statement.SQL(t.After.Version), Resolved: d, Version: t.After.Version,
		Schema: func(*property.Side) (int, string) {
			fromRegistry = true
			return 0, ""
		},
	}.Text()
	echoed, err := attribute.Shape{Kind: identity.Source}.ReadStored(text)
	if err != nil || fromRegistry {
		return nil
	}
	with := propertiesOf(echoed.Definitions[0].Statement.Node)
	for key, value := range with {
		onlyBrokerKnows := key == property.Replicas || key == property.Retention || key == property.Partitions && value == "0"
		if onlyBrokerKnows && d.Statement.Property(key) == nil {
			with[key] = ""
		}
	}
	return with
}
