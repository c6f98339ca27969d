package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
)

// Source is a stream or a table. Treat it as read-only.
type Source struct {
	Name string
	Kind identity.Kind
	// Columns is in the server's order: as declared or, for a query, keys first.
	Columns []Column
	// Partial says that there may be more columns, as when Schema Registry
	// supplies them or a query selects * from an unknown source.
	Partial bool
	// Topic is the topic as it is, or would be created.
	Topic Topic
	// Properties holds the WITH clause with its defaults written out, sorted by
	// key. What is inherited from an unknown source is absent.
	Properties []Property
	// Windowed says that the key has a window.
	Windowed bool

	observed bool           // its inferred columns come from a server
	byName   map[string]int // for a wide source only
	// oddlyNumbered holds the usual spelling of names such as A_0 and A_07.
	oddlyNumbered map[string]bool
}

// ColumnKind says where in a record a column is.
type ColumnKind uint8

// The kinds of column.
const (
	ValueColumn ColumnKind = iota
	KeyColumn
	HeaderColumn
)

// Column is a column of a source.
type Column struct {
	Name string
	Type *Type
	// HeaderKey is the key of a HEADER('key') column.
	HeaderKey string
	Kind      ColumnKind
	// Unconfirmed says that the server generates Name from columns that the
	// catalog lacks, so it may choose another.
	Unconfirmed bool
	// Node is the declaration or select item that gives the column, if any.
	Node *ast.Node
	// Value is the expression that a query computes it by, with the server's
	// rewrites made. Among [Query.Items] it may be a star that was not expanded.
	Value *ast.Node
}

// Property is a WITH property in effect.
type Property struct {
	Key, Value string
	// Literal is the kind of Value: a string, a number and so on.
	Literal ast.Kind
	// Node is where the statement sets it, or nil for a default.
	Node *ast.Node
}

// Column returns the column of that exact name, or nil. s may be nil.
func (s *Source) Column(name string) *Column {
	if s == nil {
		return nil
	}
	if s.byName != nil {
		if i, ok := s.byName[name]; ok {
			return &s.Columns[i]
		}
		return nil
	}
	for i := range s.Columns {
		if sameName(s.Columns[i].Name, name) {
			return &s.Columns[i]
		}
	}
	return nil
}

// fastestToScan is the length up to which searching a list beats building a map.
const fastestToScan = 32

// sameName is ==, but tries the last byte first: a source's columns often share
// their length and their start.
func sameName(a, b string) bool {
	return len(a) == len(b) && (a == "" || a[len(a)-1] == b[len(b)-1] && a == b)
}

func (s *Source) setColumns(columns []Column) {
	if s.Columns, s.byName = columns, nil; len(columns) > fastestToScan {
		s.byName = make(map[string]int, len(columns))
	}
	for i := range columns {
		name := columns[i].Name
		if s.byName != nil {
			s.byName[name] = i
		}
		if usual := naming.Respell(name); usual != "" {
			if s.oddlyNumbered == nil {
				s.oddlyNumbered = map[string]bool{}
			}
			s.oddlyNumbered[usual] = true
		}
	}
}

// repeatedColumn returns a column whose name another has too, or nil.
func (s *Source) repeatedColumn() *Column {
	for i := range s.Columns {
		if column := &s.Columns[i]; s.Column(column.Name) != column {
			return column
		}
	}
	return nil
}

// Property returns the value of a property in effect, or "". s may be nil.
func (s *Source) Property(key string) string {
	if s != nil {
		if i, ok := s.findProperty(key); ok {
			return s.Properties[i].Value
		}
	}
	return ""
}

func (s *Source) findProperty(key string) (int, bool) {
	return slices.BinarySearchFunc(s.Properties, key, func(p Property, key string) int { return strings.Compare(p.Key, key) })
}

// Topic is a Kafka topic. A setting that is not known is zero.
type Topic struct {
	Name        string
	Partitions  int
	Replicas    int
	RetentionMS int64
}

// Conflict says how an existing topic differs from one that a statement asks
// for, or returns "" if the server would take it. It never alters a topic.
func (t Topic) Conflict(requested Topic) string {
	switch {
	case t.Partitions != 0 && requested.Partitions != 0 && t.Partitions != requested.Partitions:
		return fmt.Sprintf("has PARTITIONS=%d, and the statement needs %d", t.Partitions, requested.Partitions)
	case t.Replicas != 0 && t.Replicas < requested.Replicas:
		return fmt.Sprintf("has REPLICAS=%d, and the statement needs %d", t.Replicas, requested.Replicas)
	case t.RetentionMS != 0 && requested.RetentionMS != 0 && t.RetentionMS != requested.RetentionMS:
		return fmt.Sprintf("has RETENTION_MS=%d, and the statement needs %d", t.RetentionMS, requested.RetentionMS)
	}
	return ""
}
