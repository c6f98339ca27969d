// Package identity says which object a statement or a name means, and whether
// its definition has changed.
//
// A [Key] stays the same however a definition is spelled, echoed or edited, so
// it can be a Terraform ID. A [Fingerprint] moves with every change to the
// definition. [Align] matches two collections by key.
package identity

import (
	"errors"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Kind is the sort of object that a key names.
type Kind string

// The kinds.
const (
	Stream    Kind = "stream"
	Table     Kind = "table"
	Type      Kind = "type"
	Connector Kind = "connector"
	Insert    Kind = "insert"
	// Source is a stream or a table, where a name alone does not say which.
	Source Kind = "source"
)

// IsSource reports whether k is a stream, a table or either.
func (k Kind) IsSource() bool { return k == Stream || k == Table || k == Source }

// Key identifies an object. Keys can be compared with == and used in maps.
type Key struct {
	// Cluster is the service ID that the key is scoped to, or "".
	Cluster string
	Kind    Kind
	// Name is exact and unquoted. For an INSERT INTO it is the QUERY_ID or, if
	// there is none, the sink.
	Name string
	// Query tells apart the INSERT INTO queries that have no QUERY_ID: it is a
	// digest of the canonical query. It is "" for every other object.
	Query string
}

// KeyOf returns the key of the object that one statement creates, alters or
// drops. The text may be a server's stored text, ALTERs and all.
func KeyOf(sql string, opts ...syntax.Option) (Key, error) {
	return withStatement(sql, opts, func(statement *ast.Node, _ map[string]string) (Key, error) {
		kind, name, query := definition.Identify(statement)
		if kind == "" {
			return Key{}, errors.New("the statement is about no stream, table, type, connector or INSERT INTO query")
		}
		// The tree's memory is about to be reused.
		return Key{Kind: Kind(kind), Name: strings.Clone(name), Query: query}, nil
	})
}

// withStatement calls use with the canonical tree of the one statement in sql, and
// with what SET had in force. The tree does not outlive the call.
func withStatement[T any](sql string, opts []syntax.Option, use func(*ast.Node, map[string]string) (T, error)) (T, error) {
	reader := ast.NewReader(sql, opts...)
	defer reader.Close()
	if statement := reader.Only(); statement != nil {
		return use(statement, nil)
	}
	var none T
	tree, err := ast.Parse(sql, opts...)
	if err != nil {
		return none, err
	}
	statement, settings, err := definition.Fold(tree)
	if err != nil {
		return none, err
	}
	return use(statement, settings)
}

// In returns the key scoped to the cluster with that service ID.
func (k Key) In(cluster string) Key {
	k.Cluster = cluster
	return k
}

// Slot returns the place that the object takes on a server. A stream and a
// table of one name have the same slot, whose kind is [Source].
func (k Key) Slot() Key {
	if k.Kind.IsSource() {
		k.Kind = Source
	}
	return k
}

// SourceSlot returns the slot of the stream or table with that exact name.
func SourceSlot(name string) Key { return Key{Kind: Source, Name: name} }

// Collides reports whether a server cannot hold both objects at once. That
// is so when they have one slot, and for connectors whose names differ only in case.
func (k Key) Collides(other Key) bool {
	if k.Kind == Connector && strings.EqualFold(k.Name, other.Name) {
		k.Name = other.Name
	}
	return k.Slot() == other.Slot()
}
