package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/internal/secret"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// ErrGone means that the server has no such object.
var ErrGone = errors.New("the object does not exist")

// The statuses of an object, beside those that a server gives to queries and connectors.
const (
	Ready        = "READY"
	Terminated   = "TERMINATED"
	TopicMissing = "TOPIC_MISSING"
)

// Object is what a server says of a stream, table, type, INSERT INTO query or connector.
type Object struct {
	// Key names an INSERT INTO by the ID of its query.
	Key identity.Key
	// Name is written as in KSQL. For an INSERT INTO it is the sink.
	Name string
	// Source says that it is a SOURCE stream, table or connector.
	Source bool
	// Stored is the server's text. A connector has none.
	Stored, Status string
	// QueryID and Properties describe the object's own query, if one runs.
	QueryID    string
	Properties map[string]string

	// Columns, Topic and With, which holds the stored WITH properties, belong to a stream or table.
	Columns []Column
	Topic   string
	With    map[string]string

	// Class and Settings belong to a connector. Settings lacks any that may be secret.
	Class    string
	Settings map[string]string

	// catalog holds the object and all that it rests on.
	catalog *catalog.Catalog
}

// Column is a column of a stream or table. Name is exact and unquoted, and Type is KSQL.
type Column struct {
	Name, Type string
	Key        bool
}

// Read asks the server about an object. The error is [ErrGone] if there is none, or if
// one of another kind has taken its name.
func (s *Session) Read(ctx context.Context, key identity.Key) (found Object, err error) {
	err = s.inTurn(ctx, false, func() error {
		if err := s.reread(ctx, key, nil); err != nil {
			return err
		}
		found, err = s.describe(key)
		return err
	})
	return found, err
}

// Refresh is [Session.Read] for a resource, from the session's one reading of the server. It
// also returns the arguments to keep in state, given those there and the text last stored.
func (s *Session) Refresh(ctx context.Context, key identity.Key, prior Config, lastStored string) (
	found Object, kept Config, err error,
) {
	err = s.inTurn(ctx, false, func() error {
		found, err = s.describe(key)
		if err != nil {
			return err
		}
		kept = found.Arguments(prior, lastStored)
		// A running INSERT INTO never changes, but a rebuilt server gives out its IDs again.
		if key.Kind == identity.Insert && lastStored != "" && kept.Text != prior.Text {
			if written, err := prior.Parse(); err == nil && written.Definitions[0].Key != key {
				return ErrGone
			}
		}
		s.read[key.Slot()] = true
		return nil
	})
	return found, kept, err
}

// Arguments returns those that describe the object, as close to prior as they can be.
func (o Object) Arguments(prior Config, lastStored string) Config {
	kept := prior
	if !attribute.SameName(prior.Name, o.Name) {
		kept.Name = o.Name
	}
	if o.Key.Kind == identity.Connector {
		if prior.Settings == nil {
			kept.Settings, kept.Shape.Source = o.Settings, o.Source
		}
		return kept
	}
	if lastStored == "" && prior.Properties == nil { // an import or a move
		kept.Properties = o.Properties
	}
	shape := prior.Shape
	shape.Catalog = o.catalog
	kept.Text = shape.Refresh(prior.Name, prior.Text, lastStored, o.Stored)
	return kept
}

// List describes the objects of a kind, but for those that a server or its tools make for themselves.
func (s *Session) List(ctx context.Context, kind identity.Kind) (objects []Object, err error) {
	err = s.inTurn(ctx, false, func() error {
		routes := route.Remove(script.FromState(s.live.all()), nil, s.routing())
		for _, key := range s.live.keys() {
			if key.Kind != kind || kind.IsSource() && routes.WhyNeverPruned(routes.Standing(key)) != "" {
				continue
			}
			found, err := s.describe(key)
			if err != nil {
				return err
			}
			objects = append(objects, found)
		}
		return s.checkListed(kind)
	})
	return objects, err
}

func (s *Session) checkListed(kind identity.Kind) error {
	if kind == identity.Connector && s.live.rest.ConnectorsUnknown {
		return errors.New("the server could not list its connectors")
	}
	return nil
}

// definitionOf returns the stored definition of an object, or nil.
func definitionOf(stored *script.Script, key identity.Key) *script.Definition {
	if key.Kind != identity.Insert {
		return stored.Lookup(key)
	}
	for _, d := range stored.Definitions {
		if d.Key.Kind == key.Kind && slices.ContainsFunc(d.QueryIDs, func(id string) bool { return insertNode(id) == key }) {
			return d
		}
	}
	return nil
}

func (s *Session) exists(key identity.Key) bool {
	switch key.Kind {
	case identity.Insert:
		return s.live.sinkOf(key) != ""
	case identity.Type:
		return s.live.types[key.Name].Name != ""
	case identity.Connector:
		return s.live.connectors[key.Name].Name != ""
	}
	return strings.EqualFold(s.live.sources[key.Name].Kind, string(key.Kind))
}

func (s *Session) describe(key identity.Key) (Object, error) {
	if !s.exists(key) {
		return Object{}, cmp.Or(s.checkListed(key.Kind), fmt.Errorf("%s: %w", key, ErrGone))
	}
	state := s.live.part(reach(s.links.up, key.Slot()))
	state.Topics = nil // the catalog outlives the turn that guards them
	stored := script.FromState(state)
	o := Object{Key: key, Name: attribute.NameOf(key), Status: Ready, catalog: s.environment().With(stored)}
	switch d := definitionOf(stored, key); key.Kind {
	case identity.Connector:
		o.describeConnector(s.live.connectors[key.Name], d)
	case identity.Insert:
		o.Name, o.Stored = ast.QuoteName(s.live.sinkOf(key)), s.live.queries[key].Text
		o.describeQuery(s.live.queries[key], d)
	case identity.Type:
		if d != nil {
			o.Stored = d.Statement.File.Text
		}
	default:
		o.describeSource(s.live, d)
	}
	return o, nil
}

func (o *Object) describeConnector(listed cluster.Connector, d *script.Definition) {
	o.Class, o.Status, o.Source = listed.Class, listed.Status, listed.Kind == "SOURCE"
	o.Settings = map[string]string{connect.Class: listed.Class}
	if d == nil {
		return
	}
	for property := range d.Statement.Child(ast.Properties).Children() {
		if !secret.InConnector(property) {
			o.Settings[property.Text()] = property.Operand().Text()
		}
	}
}

func (o *Object) describeQuery(query cluster.Query, d *script.Definition) {
	o.QueryID, o.Status = query.ID, cmp.Or(query.Status, cluster.Running)
	if d != nil && len(d.Settings) > 0 {
		o.Properties = maps.Clone(d.Settings)
	}
}

func (o *Object) describeSource(l *live, d *script.Definition) {
	described := l.sources[o.Key.Name]
	o.Topic, o.With = described.Topic, map[string]string{}
	o.Stored, _ = described.Definition()
	if d != nil { // 5.4 stores no text, so it is rebuilt
		o.Stored, o.With, o.Source = d.Statement.File.Text, propertiesOf(d.Statement.Node), d.Statement.IsReadOnly()
	}
	switch own, running := described.OwnQuery(); {
	case running:
		o.describeQuery(own, d)
	case d != nil && d.Statement.Query() != nil:
		o.Status = Terminated
	case len(described.ReadQueries) > 0:
		o.Status = cmp.Or(described.ReadQueries[0].Status, cluster.Running)
	}
	if described.Incomplete {
		o.Status = TopicMissing
	}
	var resolved []check.Column
	for i, field := range described.Fields {
		text, exact := field.Schema.SQL()
		if !exact && resolved == nil {
			resolved, _ = check.Columns(o.catalog, o.Key.Name)
		}
		if !exact && i < len(resolved) && resolved[i].Name == field.Name && resolved[i].Type.Known() {
			text = resolved[i].Type.String()
		}
		o.Columns = append(o.Columns, Column{field.Name, text, field.Key})
	}
}

func propertiesOf(statement *ast.Node) map[string]string {
	with := map[string]string{}
	for property := range statement.Child(ast.Properties).Children() {
		with[property.Text()] = property.Operand().Text()
	}
	return with
}
