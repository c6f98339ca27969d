// Package property holds the facts about WITH clauses: which properties exist,
// where and since when, what their values are, and what each format can hold.
package property

import "github.com/ksqldiff/ksqldiff/internal/ksqldb/release"

// The keys, as they are in a canonical tree.
const (
	Topic      = "KAFKA_TOPIC"
	Partitions = "PARTITIONS"
	Replicas   = "REPLICAS"
	Retention  = "RETENTION_MS"
	Cleanup    = "CLEANUP_POLICY"

	BothFormats     = "FORMAT"
	KeyFormat       = "KEY_FORMAT"
	KeyDelimiter    = "KEY_DELIMITER"
	KeySchemaID     = "KEY_SCHEMA_ID"
	KeySchemaName   = "KEY_SCHEMA_FULL_NAME"
	KeyNullable     = "KEY_PROTOBUF_NULLABLE_REPRESENTATION"
	ValueFormat     = "VALUE_FORMAT"
	ValueDelimiter  = "VALUE_DELIMITER"
	ValueSchemaID   = "VALUE_SCHEMA_ID"
	ValueSchemaName = "VALUE_SCHEMA_FULL_NAME"
	ValueNullable   = "VALUE_PROTOBUF_NULLABLE_REPRESENTATION"
	WrapSingleValue = "WRAP_SINGLE_VALUE"

	Timestamp       = "TIMESTAMP"
	TimestampFormat = "TIMESTAMP_FORMAT"
	WindowType      = "WINDOW_TYPE"
	WindowSize      = "WINDOW_SIZE"
	QueryID         = "QUERY_ID"

	SourceConnector    = "SOURCE_CONNECTOR"
	SourcedByConnector = "SOURCED_BY_CONNECTOR"

	AvroSchemaName = "VALUE_AVRO_SCHEMA_FULL_NAME" // the older name of ValueSchemaName
	AvroSchemaID   = "AVRO_SCHEMA_ID"              // to 5.5, for ValueSchemaID
	SchemaID       = "SCHEMA_ID"                   // 5.5 and 6.0, likewise
	KeyField       = "KEY"                         // to 5.5: a value column that mirrors the key
)

// Type is how the server reads a property's value.
type Type uint8

// The types.
const (
	Text       Type = iota + 1 // kept as it is
	Trimmed                    // without the space around it
	Word                       // trimmed, in any case
	FormatName                 // a Word that names a format
	Whole                      // a whole number, in quotes or not
	Boolean
	ColumnName
	Duration
)

// Place is a set of the statements that take a property.
type Place uint8

// The places.
const (
	Declared Place = 1 << iota // a CREATE without a query
	Derived                    // CREATE ... AS SELECT
	Insert
	anySource = Declared | Derived
)

// Spec describes a property.
type Spec struct {
	Type  Type
	Place Place
	Since release.Rule
	// Until is the release that removed it, or the zero Rule.
	Until release.Rule
}

var specs = map[string]*Spec{
	Topic:      {Type: Trimmed, Place: anySource},
	Partitions: {Type: Whole, Place: anySource},
	Replicas:   {Type: Whole, Place: anySource},
	Retention:  {Type: Whole, Place: anySource, Since: release.Retention},
	Cleanup:    {Type: Text, Place: anySource},

	BothFormats:     {Type: FormatName, Place: anySource, Since: release.KeyFormats},
	KeyFormat:       {Type: FormatName, Place: anySource, Since: release.KeyFormats},
	KeyDelimiter:    {Type: Trimmed, Place: anySource, Since: release.KeyDelimiter},
	KeySchemaID:     {Type: Whole, Place: anySource, Since: release.KeyFormats},
	KeySchemaName:   {Type: Trimmed, Place: anySource, Since: release.SchemaNames},
	KeyNullable:     {Type: Text, Place: anySource, Since: release.NullableProtobuf},
	ValueFormat:     {Type: FormatName, Place: anySource},
	ValueDelimiter:  {Type: Trimmed, Place: anySource},
	ValueSchemaID:   {Type: Whole, Place: anySource, Since: release.KeyFormats},
	ValueSchemaName: {Type: Trimmed, Place: anySource, Since: release.SchemaNames},
	ValueNullable:   {Type: Text, Place: anySource, Since: release.NullableProtobuf},
	WrapSingleValue: {Type: Boolean, Place: anySource},

	Timestamp:       {Type: ColumnName, Place: anySource},
	TimestampFormat: {Type: Trimmed, Place: anySource},
	WindowType:      {Type: Word, Place: Declared},
	WindowSize:      {Type: Duration, Place: Declared},
	QueryID:         {Type: Word, Place: Insert},

	SourceConnector:    {Type: Text, Place: Declared},
	SourcedByConnector: {Type: Text, Place: Declared, Since: release.SourcedBy},

	AvroSchemaName: {Type: Text, Place: anySource},
	AvroSchemaID:   {Type: Whole, Place: anySource, Until: release.NamedKeys},
	SchemaID:       {Type: Whole, Place: anySource, Until: release.KeyFormats},
	KeyField:       {Type: ColumnName, Place: anySource, Until: release.NamedKeys},
}

var unknown Spec

// Lookup describes a property. One that no server has gets the zero Spec.
func Lookup(key string) *Spec {
	if spec := specs[key]; spec != nil {
		return spec
	}
	return &unknown
}

// Keys yields the keys that a place takes today.
func (p Place) Keys(yield func(string) bool) {
	for key, spec := range specs {
		if spec.Place&p != 0 && spec.Until == (release.Rule{}) && !yield(key) {
			return
		}
	}
}

// Side is the key or the value of a record, with the properties that describe it.
type Side struct {
	IsKey bool
	// Name is also how its subject in Schema Registry ends.
	Name                                              string
	Format, Delimiter, SchemaID, SchemaName, Nullable string
}

// The two sides.
var (
	Key   = &Side{true, "key", KeyFormat, KeyDelimiter, KeySchemaID, KeySchemaName, KeyNullable}
	Value = &Side{false, "value", ValueFormat, ValueDelimiter, ValueSchemaID, ValueSchemaName, ValueNullable}
	Sides = [...]*Side{Key, Value}
)

// Subject returns the name under which Schema Registry keeps this side of a topic.
func (s *Side) Subject(topic string) string { return topic + "-" + s.Name }
