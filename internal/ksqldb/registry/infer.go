// Package registry holds ksqlDB's rules about Schema Registry: which columns a
// source infers, what a sink registers, and which schemas may follow which.
package registry

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Inference is what a statement says about a side that declares no columns.
type Inference struct {
	Format string
	// ByID: the side has a SCHEMA_ID. Unwrapped: WRAP_SINGLE_VALUE is false, which a key ignores.
	ByID, Unwrapped bool
	// Version is the server's, which decides what is a system column.
	Version syntax.Version
}

// Columns returns the columns that a source infers for one side. schema is nil if there is none.
func Columns(schema *catalog.Schema, side *property.Side, how Inference) ([]catalog.Field, error) {
	unwraps := property.FormatNamed(how.Format).Unwraps
	switch {
	case schema == nil:
		return nil, fmt.Errorf("there is no %s schema to infer columns from", side.Name)
	case schema.Format != how.Format:
		return nil, fmt.Errorf("the %s schema is %s, but %s is %s", side.Name, schema.Format, side.Format, how.Format)
	case how.Unwrapped && !side.IsKey && !unwraps:
		return nil, fmt.Errorf("%s cannot have %s=false", how.Format, property.WrapSingleValue)
	}
	row := schema.Type
	switch {
	case side.IsKey && unwraps:
		row = catalog.Struct(catalog.Field{Name: "ROWKEY", Type: row})
	case how.Unwrapped && !side.IsKey:
		row = catalog.Struct(catalog.Field{Name: "ROWVAL", Type: row})
	case row.Base() != structBase:
		return nil, fmt.Errorf("the %s schema is a bare %s, not a record; to read it as one column, set %s=false",
			side.Name, row.Base(), property.WrapSingleValue)
	}
	row, err := how.adapt(row)
	if err == nil {
		err = how.check(row.Fields(), side)
	}
	if err != nil {
		return nil, fmt.Errorf("the %s schema %w", side.Name, err)
	}
	return row.Fields(), nil
}

func (how Inference) check(columns []catalog.Field, side *property.Side) error {
	if len(columns) == 0 {
		return errors.New("has no field that can be a column")
	} else if side.IsKey && len(columns) > 1 {
		return fmt.Errorf("has %d fields, and only a key of one can be inferred; declare the key columns", len(columns))
	}
	for _, column := range columns {
		if name := column.Name; name == "ROWTIME" || name == "WINDOWSTART" || name == "WINDOWEND" ||
			naming.IsPseudocolumn(name) && release.RowPosition.In(how.Version) {
			return fmt.Errorf("has a field %s, which is the name of a system column", name)
		} else if side.IsKey && holds(column.Type, func(t *catalog.Type) bool { return t.Base() == mapBase }) {
			return errors.New("holds a map, which no key may")
		}
	}
	return nil
}

// mapKeys lists the keys that ksqlDB turns into strings. Times are integers to it.
var mapKeys = []string{"STRING", "BOOLEAN", "INTEGER", "BIGINT", "DATE", "TIME", "TIMESTAMP"}

// adapt returns a type with ksqlDB's names and map keys, or nil if a field of it is left out.
func (how Inference) adapt(t *catalog.Type) (*catalog.Type, error) {
	switch t.Base() {
	case structBase:
		return how.adaptFields(t.Fields())
	case arrayBase, mapBase:
		if t.Base() == mapBase && !slices.Contains(mapKeys, t.Key().Base()) {
			return nil, nil
		}
		element, err := how.adapt(t.Element())
		if element == nil {
			return nil, err
		} else if t.Base() == mapBase {
			return catalog.Map(catalog.String, element), nil
		}
		return catalog.Array(element), nil
	}
	return t, nil
}

func (how Inference) adaptFields(written []catalog.Field) (*catalog.Type, error) {
	var fields []catalog.Field
	upper, origins := cases.Upper(language.Und), map[string]string{}
	for _, field := range written {
		t, err := how.adapt(field.Type)
		if err != nil {
			return nil, err
		} else if t == nil {
			continue
		}
		name := field.Name
		if !how.ByID {
			name = upper.String(name) // as in Java, ß gives SS
		}
		if other, taken := origins[name]; taken {
			return nil, fmt.Errorf("has the fields %q and %q, which both become %s", other, field.Name, ast.QuoteName(name))
		}
		origins[name], fields = field.Name, append(fields, catalog.Field{Name: name, Type: t})
	}
	return catalog.Struct(fields...), nil
}
