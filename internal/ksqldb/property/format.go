package property

// The formats.
const (
	Avro         = "AVRO"
	Delimited    = "DELIMITED"
	JSON         = "JSON"
	JSONSchema   = "JSON_SR"
	Kafka        = "KAFKA"
	None         = "NONE"
	Protobuf     = "PROTOBUF"
	ProtobufNoSR = "PROTOBUF_NOSR"
)

// Format says what a serialization format can do.
type Format struct {
	Name string
	// Registry: its schemas are in Schema Registry, from which columns can be inferred.
	Registry bool
	// Wraps and Unwraps: it can write a single column inside a record, and bare.
	Wraps, Unwraps bool
	// Positional: it holds no names and nothing nested, so the number of columns matters.
	Positional bool
	// The properties that it takes, beside a registry format's schema ID and name.
	Delimiter, Nullable bool
}

// Formats lists them all.
var Formats = [...]Format{
	{Name: JSON, Wraps: true, Unwraps: true},
	{Name: Kafka, Unwraps: true, Positional: true},
	{Name: Avro, Registry: true, Wraps: true, Unwraps: true},
	{Name: Delimited, Unwraps: true, Positional: true, Delimiter: true},
	{Name: Protobuf, Registry: true, Wraps: true, Nullable: true},
	{Name: JSONSchema, Registry: true, Wraps: true, Unwraps: true},
	{Name: ProtobufNoSR, Wraps: true, Nullable: true},
	{Name: None, Positional: true},
}

var unknownFormat Format

// FormatNamed describes a format. One that no server has gets the zero Format.
func FormatNamed(name string) *Format {
	for i := range Formats {
		if Formats[i].Name == name {
			return &Formats[i]
		}
	}
	return &unknownFormat
}

// UsesRegistry is short for the Registry of [FormatNamed].
func UsesRegistry(format string) bool { return FormatNamed(format).Registry }
