package registry

import (
	"cmp"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// Record is one side of a sink: its properties, which may be "", and its columns.
type Record struct {
	Format, SchemaName, Nullable string
	// Unwrapped: WRAP_SINGLE_VALUE is false, which a key ignores.
	Unwrapped bool
	Columns   []catalog.Field
}

// Registered returns what a source registers for one side, or nil if nothing.
func Registered(source string, side *property.Side, r Record) *catalog.Schema {
	format := property.FormatNamed(r.Format)
	if !format.Registry || len(r.Columns) == 0 {
		return nil
	}
	s := &catalog.Schema{Format: r.Format, Type: catalog.Struct(r.Columns...)}
	bare := len(r.Columns) == 1 && format.Unwraps && (side.IsKey || r.Unwrapped)
	if bare {
		s.Type = r.Columns[0].Type
	}
	switch {
	case r.Format == property.JSONSchema:
		s.Nullable = bare
	case r.Format == property.Protobuf:
		s.Name = cmp.Or(r.SchemaName, "ConnectDefault1")
		s.Wrappers = strings.EqualFold(r.Nullable, "WRAPPER") && holds(s.Type, mayBeScalar)
	case !holds(s.Type, mayBeMessage): // Avro names only its records
	case side.IsKey:
		s.Name = cmp.Or(r.SchemaName, naming.AvroKey(source))
	default:
		s.Name = cmp.Or(r.SchemaName, "io.confluent.ksql.avro_schemas.KsqlDataSourceSchema")
	}
	return s
}
