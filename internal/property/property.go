// Package property names the WITH properties of streams and tables, and holds
// the facts about them that several packages need.
package property

// The keys, as they are in a canonical tree.
const (
	Topic      = "KAFKA_TOPIC"
	Partitions = "PARTITIONS"
	Replicas   = "REPLICAS"
	Retention  = "RETENTION_MS"
	Cleanup    = "CLEANUP_POLICY"

	KeyFormat       = "KEY_FORMAT"
	KeyDelimiter    = "KEY_DELIMITER"
	KeySchemaID     = "KEY_SCHEMA_ID"
	KeySchemaName   = "KEY_SCHEMA_FULL_NAME"
	ValueFormat     = "VALUE_FORMAT"
	ValueDelimiter  = "VALUE_DELIMITER"
	ValueSchemaID   = "VALUE_SCHEMA_ID"
	ValueSchemaName = "VALUE_SCHEMA_FULL_NAME"
	WrapSingleValue = "WRAP_SINGLE_VALUE"

	Timestamp       = "TIMESTAMP"
	TimestampFormat = "TIMESTAMP_FORMAT"
	WindowType      = "WINDOW_TYPE"
	WindowSize      = "WINDOW_SIZE"
	QueryID         = "QUERY_ID"

	SourceConnector    = "SOURCE_CONNECTOR"
	SourcedByConnector = "SOURCED_BY_CONNECTOR"

	// Servers to 5.5 and to 6.0 write these for ValueSchemaID.
	AvroSchemaID = "AVRO_SCHEMA_ID"
	SchemaID     = "SCHEMA_ID"
)

// Side is the key or the value of a record, with the properties that describe it.
type Side struct {
	IsKey                                   bool
	Format, Delimiter, SchemaID, SchemaName string
}

// The two sides.
var (
	Key   = Side{true, KeyFormat, KeyDelimiter, KeySchemaID, KeySchemaName}
	Value = Side{false, ValueFormat, ValueDelimiter, ValueSchemaID, ValueSchemaName}
	Sides = [...]*Side{&Key, &Value}
)

// UsesRegistry reports whether a format keeps its schemas in Schema Registry,
// from which the server can infer columns.
func UsesRegistry(format string) bool {
	return format == "AVRO" || format == "PROTOBUF" || format == "JSON_SR"
}

// IsTopicSetting reports whether key sizes the topic. The server fills these in
// where a statement omits them.
func IsTopicSetting(key string) bool {
	return key == Partitions || key == Replicas || key == Retention
}
