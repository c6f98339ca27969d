package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/script"
)

// ErrGone means that the server has no such object.
var ErrGone = errors.New("the object does not exist")

// Object is what a server says of a stream, table, INSERT INTO query or connector.
type Object struct {
	// Key names an INSERT INTO by the ID of its query.
	Key identity.Key
	// Name is written as in KSQL. For an INSERT INTO it is the sink.
	Name string
	// Stored is the server's text. A connector has none.
	Stored string

	// QueryID and Properties describe the object's own query, if one runs.
	QueryID    string
	Properties map[string]string

	// Columns, Topic and With belong to a stream or table. With holds the stored
	// WITH properties by upper-case key, whatever they are.
	Columns []Column
	Topic   string
	With    map[string]string

	// Connector is set for a connector.
	Connector cluster.Connector
}

// Column is a column of a stream or table.
type Column struct {
	// Name is exact and unquoted, and Type is KSQL.
	Name, Type string
	Key        bool
}

// Read describes an object and changes nothing. The error is [ErrGone] if there
// is none, or if one of another kind has taken its name.
func (s *Server) Read(ctx context.Context, key identity.Key) (Object, error) {
	v, err := s.look(ctx)
	if err != nil {
		return Object{}, err
	}
	switch key.Kind {
	case identity.Insert:
		return v.insert(key.Name)
	case identity.Connector:
		described, err := s.client.DescribeConnector(ctx, key.Name)
		return Object{Key: key, Name: ast.QuoteName(key.Name), Connector: described}, gone(err)
	case identity.Stream, identity.Table:
		described, err := s.client.Describe(ctx, key.Name)
		if err != nil {
			return Object{}, gone(err)
		}
		if !isKind(described, key) {
			return Object{}, ErrGone
		}
		return v.source(key, described), nil
	}
	return Object{}, fmt.Errorf("an object of kind %s cannot be managed", key.Kind)
}

// Reused reports whether found is another INSERT INTO query than the one that prior
// stands for. A rebuilt server gives out its generated IDs again, and the text of a
// running INSERT INTO never changes, so such a query is gone and has not drifted.
func (s *Server) Reused(ctx context.Context, found Object, prior Definition) (bool, error) {
	v, err := s.look(ctx)
	if err != nil || found.Key.Kind != identity.Insert {
		return false, err
	}
	sql, definition, unreadable := v.compose(prior)
	if unreadable != nil || definition.Key.Query == "" { // an ID that the user wrote names the query whatever its text
		return false, nil //nolint:nilerr // Text that cannot be read proves nothing.
	}
	// The catalog alone would hold a source's new column against a star.
	written, unreadable := diff.Matches(sql, found.Stored)
	resolved, _ := diff.Matches(sql, found.Stored, diff.WithCatalog(v.catalog))
	return unreadable == nil && !written && !resolved, nil
}

func gone(err error) error {
	if errors.Is(err, client.ErrNotFound) {
		return ErrGone
	}
	return err
}

func isKind(source cluster.Source, key identity.Key) bool {
	return strings.EqualFold(source.Kind, string(key.Kind))
}

func (v *view) source(key identity.Key, described cluster.Source) Object {
	o := Object{Key: key, Name: ast.QuoteName(key.Name), Topic: described.Topic, With: map[string]string{}}
	o.Stored, _ = described.Definition()
	alone := script.FromState(&cluster.State{Info: v.state.Info, Sources: []cluster.Source{described}})
	if d := alone.Lookup(key); d != nil {
		o.Stored = d.File.Text // 5.4 stores no text, so it is rebuilt
		for p := range d.Statement.Child(ast.Properties).Children() {
			o.With[p.Text()] = p.First.Text()
		}
	}
	if own, running := described.OwnQuery(); running {
		query, _ := v.state.Query(own.ID)
		o.QueryID, o.Properties = own.ID, query.Properties
	}
	resolved := v.catalog.Source(key.Name)
	for _, field := range described.Fields {
		text, exact := field.Schema.SQL()
		if column := resolved.Column(field.Name); !exact && column != nil && column.Type.Known() {
			text = column.Type.String()
		}
		o.Columns = append(o.Columns, Column{field.Name, text, field.Key})
	}
	return o
}

func (v *view) insert(id string) (Object, error) {
	query, ok := v.state.Query(id)
	if !ok || len(query.Sinks) != 1 {
		return Object{}, ErrGone
	}
	sink, _ := v.state.Source(query.Sinks[0])
	if own, _ := sink.OwnQuery(); own.ID == query.ID {
		return Object{}, ErrGone // it belongs to a stream or table
	}
	return Object{
		Key: identity.Key{Kind: identity.Insert, Name: strings.ToUpper(query.ID)}, Name: ast.QuoteName(query.Sinks[0]),
		Stored: query.Text, QueryID: query.ID, Properties: query.Properties,
	}, nil
}
