package catalog

// Schemas is Schema Registry, or files that stand in for it. Package schema has
// both. Its methods must be safe for concurrent use.
type Schemas interface {
	// Find returns the schema with that ID or, if id is 0, the subject's latest. It
	// returns nil if there is none. message picks one of a Protobuf file's messages,
	// and may be "". A schema from which ksqlDB can infer nothing is an error.
	Find(subject string, id int, message string) (*Schema, error)
	// History returns the compatibility level in force for a subject, and its live
	// versions, oldest first. The level is "" where there is no registry to ask.
	History(subject string) (level string, versions []*Schema, err error)
}

// Schema is an Avro, Protobuf or JSON schema as ksqlDB reads it.
type Schema struct {
	// Format is AVRO, PROTOBUF or JSON_SR.
	Format string
	// Name is the full name of the record or message, or "".
	Name string
	// Type is a STRUCT for a record, a message or an object. Names keep their case.
	Type *Type
	// Nullable says that an Avro or JSON schema as a whole allows null.
	Nullable bool
	// Wrappers says that a Protobuf schema holds its scalars in wrapper messages.
	Wrappers bool
	// Foreign says that the schema has something that ksqlDB would not have written
	// for Type, such as a required field, so Type does not tell all that it allows.
	Foreign bool
}
