package cluster

import (
	"slices"
	"strings"
)

// The kinds of source, spelled as their KSQL keywords.
const (
	Stream = "STREAM"
	Table  = "TABLE"
)

// Source is a stream or a table.
type Source struct {
	Name string `json:"name"`
	// Kind is Stream or Table.
	Kind string `json:"kind"`
	// Fields holds the columns in order. Up to 5.5 it includes ROWTIME and ROWKEY.
	Fields []Field `json:"fields,omitempty"`
	// KeyField is the value column named by the KEY property, up to 5.5.
	KeyField string `json:"keyField,omitempty"`

	Topic string `json:"topic"`
	// KeyFormat is empty on 5.4.
	KeyFormat   string `json:"keyFormat,omitempty"`
	ValueFormat string `json:"valueFormat,omitempty"`
	// WindowType is TUMBLING, HOPPING or SESSION. It is empty when the key is
	// not windowed, and always on 5.4.
	WindowType string `json:"windowType,omitempty"`
	// Timestamp is the column named by the TIMESTAMP property, if any.
	Timestamp string `json:"timestamp,omitempty"`
	// Partitions and Replicas describe the topic as it is now, which Statement
	// may not. Zero means unknown.
	Partitions int `json:"partitions,omitempty"`
	Replicas   int `json:"replicas,omitempty"`

	// Statement is the text that the server stores. It is empty on 5.4, so
	// prefer [Source.Definition].
	Statement string `json:"statement,omitempty"`
	// ReadQueries and WriteQueries are the persistent queries that touch the
	// source. They lack sources and properties, which [State.Queries] has.
	ReadQueries  []Query `json:"readQueries,omitempty"`
	WriteQueries []Query `json:"writeQueries,omitempty"`
	// Constraints names the sources that must be dropped before this one (the
	// server's sourceConstraints, from 6.2). A source stays here after its query
	// has stopped, or has been replaced by one that reads something else.
	Constraints []string `json:"constraints,omitempty"`
	// Incomplete is set when the server could not look up the topic. It then
	// reports no Constraints, though it still enforces them.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Definition returns the statement that defines the source: Statement or, on a
// server that keeps none, the text of the query that created it. It reports
// false if there is neither, as for a CREATE with no query on 5.4.
func (s Source) Definition() (string, bool) {
	if s.Statement != "" {
		return s.Statement, true
	}
	query, ok := s.OwnQuery()
	return query.Text, ok && query.Text != ""
}

// OwnQuery returns the query that the source's CREATE ... AS SELECT started, if
// it is still there. An INSERT INTO is never a source's own query, and neither
// is the query of a SOURCE table, which writes nothing and cannot be terminated.
func (s Source) OwnQuery() (Query, bool) {
	return find(s.WriteQueries, func(q Query) bool {
		// Stored text starts at the statement's first token, even where it is
		// the user's own. The ID cannot tell, as an INSERT INTO may choose one.
		const create = "CREATE"
		text := strings.TrimSpace(q.Text)
		return len(text) >= len(create) && strings.EqualFold(text[:len(create)], create) &&
			slices.Contains(q.Sinks, s.Name)
	})
}

// Field is a name with a type: a column, a field of a struct, or a custom type.
type Field struct {
	Name   string `json:"name"`
	Schema Schema `json:"schema"`
	// Key marks a key column, from 6.0.
	Key bool `json:"key,omitempty"`
	// Header marks a HEADERS column or, with HeaderKey, a HEADER('key') one.
	Header    bool   `json:"header,omitempty"`
	HeaderKey string `json:"headerKey,omitempty"`
}

// Schema is a SQL type as a server describes it.
type Schema struct {
	// Type is the base type, such as STRING, INTEGER, DECIMAL, ARRAY, MAP or STRUCT.
	Type string `json:"type"`
	// Precision and Scale belong to a DECIMAL. Servers before 6.2 do not report
	// them, which leaves Precision zero.
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
	// Member is an ARRAY's element type or a MAP's value type. No server reports
	// a MAP's key type.
	Member *Schema `json:"member,omitempty"`
	// Fields belongs to a STRUCT.
	Fields []Field `json:"fields,omitempty"`
}
