package engine

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// Source is a stream or a table. Treat it as read-only.
type Source struct {
	Name string
	Kind identity.Kind
	// Columns is in the server's order: as declared or, for a query, keys first.
	Columns []Column
	// Layout has its defaults written out. What is inherited from an unknown source is "".
	Layout Layout
	// Other holds the properties that Layout has no place for, sorted by key.
	Other []*ast.Node
	// Topic is the topic as it is, or would be created.
	Topic Topic
	// Sizing is the values that the definition has for PARTITIONS, REPLICAS and
	// RETENTION_MS, written or not.
	Sizing catalog.Topic
	Window Window
	// Partial says that there may be more columns, as when Schema Registry supplies
	// them or a query selects * from an unknown source.
	Partial  bool
	ReadOnly bool
	// Observed says that its inferred columns come from a server, not from a schema.
	Observed bool

	// doubtful says that the definition has a fault that bears on its columns, so what
	// its readers miss in them is no fault of theirs.
	doubtful bool
	// growsWith names the inferred source from which this one gains columns, should
	// Schema Registry have new ones: itself, or one that it selects * from.
	growsWith string
	byName    map[string]int // for a wide source only
	// oddlyNumbered holds A and A_7 for columns named A_0 and A_07, since the server
	// generates no name whose stem and number are taken.
	oddlyNumbered map[string]bool
}

// Window is that of a source's key. Its Type is 0 if there is none.
type Window struct {
	Type   ast.Op
	SizeMS int64 // 0 for a session, or if it is not known
}

func (w Window) differs(other Window) bool {
	return w.Type != other.Type || w.SizeMS != other.SizeMS && w.SizeMS > 0 && other.SizeMS > 0
}

// Windowed reports whether the key has a window. s may be nil.
func (s *Source) Windowed() bool { return s != nil && s.Window.Type != 0 }

// IsTable reports whether the source is known to be one. s may be nil.
func (s *Source) IsTable() bool { return s != nil && s.Kind == identity.Table }

// Layout is where a source's records are, and how they are read.
type Layout struct {
	Topic                      string
	Key, Value                 Format
	Wrap                       string
	Timestamp, TimestampFormat string
	WindowType, WindowSize     string
}

// Format is how one side of a record is written.
type Format struct{ Name, Delimiter, SchemaID, SchemaName, Nullable string }

// LayoutKeys lists, sorted, the properties that make up a Layout.
var LayoutKeys = [...]string{
	property.Topic, property.KeyDelimiter, property.KeyFormat, property.KeyNullable, property.KeySchemaName,
	property.KeySchemaID, property.Timestamp, property.TimestampFormat, property.ValueDelimiter,
	property.ValueFormat, property.ValueNullable, property.ValueSchemaName, property.ValueSchemaID,
	property.WindowSize, property.WindowType, property.WrapSingleValue,
}

// Fields returns the layout's values in the order of [LayoutKeys].
func (l *Layout) Fields() [len(LayoutKeys)]*string {
	return [...]*string{
		&l.Topic, &l.Key.Delimiter, &l.Key.Name, &l.Key.Nullable, &l.Key.SchemaName,
		&l.Key.SchemaID, &l.Timestamp, &l.TimestampFormat, &l.Value.Delimiter,
		&l.Value.Name, &l.Value.Nullable, &l.Value.SchemaName, &l.Value.SchemaID,
		&l.WindowSize, &l.WindowType, &l.Wrap,
	}
}

// Side returns the format of the key or the value.
func (l *Layout) Side(side *property.Side) *Format {
	if side.IsKey {
		return &l.Key
	}
	return &l.Value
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
	Type *catalog.Type
	// Node is the declaration or select item that gives the column, if any.
	Node *ast.Node
	// Value is the expression that a query computes it by, with the server's
	// rewrites made. Among [Query.Items] it may be a star that was not expanded.
	Value *ast.Node
	Kind  ColumnKind
	// Unconfirmed says that the server generates Name from columns that are not
	// known, so it may choose another.
	Unconfirmed bool
	// Guessed says that a query needs the column, and Schema Registry may have it by now.
	Guessed bool
}

// HeaderKey returns the key of a HEADER('key') column, and otherwise "".
func (c *Column) HeaderKey() string {
	if c.Kind != HeaderColumn || c.Node == nil {
		return ""
	}
	return c.Node.HeaderKey()
}

// IsOn reports whether the column is on that side of a record.
func (c *Column) IsOn(side *property.Side) bool {
	return c.Kind != HeaderColumn && (c.Kind == KeyColumn) == side.IsKey
}

// Count returns how many of the source's columns are of a kind.
func (s *Source) Count(kind ColumnKind) (count int) {
	for i := range s.Columns {
		if s.Columns[i].Kind == kind {
			count++
		}
	}
	return count
}

// Fields returns the columns on one side of a record.
func (s *Source) Fields(side *property.Side) (fields []catalog.Field) {
	for _, column := range s.Columns {
		if column.IsOn(side) {
			fields = append(fields, catalog.Field{Name: column.Name, Type: column.Type})
		}
	}
	return fields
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

func (s *Source) columnNames(yield func(string) bool) {
	for i := 0; s != nil && i < len(s.Columns) && yield(s.Columns[i].Name); {
		i++
	}
}

// fastestToScan is the length up to which searching a list beats building a map.
const fastestToScan = 32

// sameName is ==, but tries the last byte first: a source's columns often share
// their length and their start.
func sameName(a, b string) bool {
	return len(a) == len(b) && (a == "" || a[len(a)-1] == b[len(b)-1] && a == b)
}

func (s *Source) setColumns(columns []Column) {
	s.Columns, s.byName = columns, nil
	if len(columns) > fastestToScan {
		s.byName = make(map[string]int, len(columns))
	}
	for i := len(columns) - 1; i >= 0; i-- { // so that the first of two with one name is found
		name := columns[i].Name
		if s.byName != nil {
			s.byName[name] = i
		}
		if usual := naming.Respell(name); usual != "" {
			history.Put(&s.oddlyNumbered, usual, true)
		}
	}
}
