// Package schema reads Avro, Protobuf and JSON schemas as ksqlDB does, from a
// folder or from Schema Registry. It never fetches a URL that a schema names.
//
// A schema is refused if it is recursive, has more than 4 MiB of text, nests more
// than 200 levels deep, expands to more than 100,000 parts, has a field name of
// more than 1,000 bytes, or needs more than 1,000 references. A fault in a
// schema's text is a [*syntax.Error].
package schema

const (
	maxSize       = 4 << 20
	maxDepth      = 200
	maxParts      = 100_000 // which is also the most that a catalog.Type holds
	maxName       = 1000
	maxReferences = 1000
	// maxDeclaration bounds the bytes of one Protobuf declaration outside its
	// strings, since the parser takes quadratic time over a dotted name.
	maxDeclaration = 4000
)
