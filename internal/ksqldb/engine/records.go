package engine

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// checkRecords checks that a source's formats and properties suit its columns.
func (r resolver) checkRecords() {
	s := r.Source
	if s.doubtful {
		return
	}
	for _, side := range property.Sides {
		r.checkFormat(side)
	}
	if r.Statement.Child(ast.Properties) == nil {
		return
	}
	r.checkWrapping()
	r.checkTimestamp()
	if r.Requested.RetentionMS != 0 && s.IsTable() && r.Statement.Property(property.Cleanup) == nil &&
		(r.Plan == nil || !s.Windowed() && r.Plan.Inputs[0].Source != nil) {
		r.refuse(finding.BadProperty, r.Statement.Property(property.Retention),
			"only a stream, or a table from a query with a WINDOW, can have RETENTION_MS")
	}
}

func (r resolver) checkFormat(side *property.Side) {
	s := r.Source
	options := s.Layout.Side(side)
	format := property.FormatNamed(options.Name)
	if format.Name == "" {
		return
	}
	if *options != (Format{Name: options.Name}) {
		r.checkFormatOptions(side, format, options)
	}
	count, lone := 0, side.IsKey && format.Registry && s.Count(KeyColumn) == 1 || !side.IsKey && s.Layout.Wrap == "FALSE"
	for i := range s.Columns {
		column := &s.Columns[i]
		if !column.IsOn(side) {
			continue
		}
		if side.IsKey || !r.valuesMayBeKeys() {
			count++
		}
		r.checkHolds(side, format, column, count, lone)
	}
	if side.IsKey && format.Name == property.Avro && count > 1 && options.SchemaName == "" && !isAvroName(s.Name) {
		r.refuse(finding.FormatMismatch, r.Statement.Node, "an AVRO key of several columns is named after its source, "+
			"and %s is no Avro name", quote(s.Name))
	}
}

// valuesMayBeKeys says that a query reads a source whose key may not be known.
func (r resolver) valuesMayBeKeys() bool { return r.Plan != nil && !r.Plan.Exact }

func (r resolver) checkFormatOptions(side *property.Side, format *property.Format, options *Format) {
	for _, option := range [...]struct {
		key   string
		taken bool
	}{
		{side.Delimiter, format.Delimiter}, {side.Nullable, format.Nullable},
		{side.SchemaID, format.Registry}, {side.SchemaName, format.Registry},
	} {
		if p := r.Statement.Property(option.key); p != nil && !option.taken {
			r.refuse(finding.BadProperty, p, "the format %s does not take %s", format.Name, option.key)
		}
	}
	name := options.SchemaName[strings.LastIndexByte(options.SchemaName, '.')+1:]
	p := r.Statement.Property(side.SchemaName)
	if p != nil && format.Name == property.Avro && name != "" && !isAvroName(name) {
		r.refuse(finding.BadProperty, p.Operand(), "this is no Avro name")
	}
}

// checkHolds checks the column that is the nth on its side.
func (r resolver) checkHolds(side *property.Side, format *property.Format, column *Column, nth int, lone bool) {
	why := whyNotHeld(format, column.Type, nth)
	if side.IsKey && types.IsContainer(column.Type) && types.Find(column.Type, isMap) != nil {
		why = "no key can hold a MAP"
	}
	if why == "" && format.Registry {
		why = whyNoSchema(format.Name, column, lone)
	}
	if why == "" && format.Name == property.Avro && strings.Contains(column.Name, ".") {
		if twin := r.Source.Column(strings.ReplaceAll(column.Name, ".", "_")); twin != nil && twin.IsOn(side) {
			why = `AVRO writes "." as "_", and there is a column ` + quote(twin.Name)
		}
	}
	if why == "" {
		return
	}
	at := cmp.Or(column.Node, r.Statement.Node)
	f := r.refuse(finding.FormatMismatch, at, "the %s column %s does not fit: %s", side.Name, quote(column.Name), why)
	f.Fix = "name another " + side.Format
	if r.isAltered(column.Node) {
		f.Warning, f.Fix = true, "a server takes the ALTER that adds it, but then no query on the source"
	}
	// Servers before 8.0 may give a query's key another format instead.
	f.Warning = f.Warning || side.IsKey && r.Plan != nil && r.Statement.Property(side.Format) == nil &&
		!release.RefusesUnfitKey.In(r.world.Version)
}

func isMap(t *catalog.Type) bool { return t.Base() == types.Map }

func isMapWithOtherKeys(t *catalog.Type) bool { return types.Conflict(t.Key(), catalog.String) }

func isArrayOfArrays(t *catalog.Type) bool {
	return t.Base() == types.Array && t.Element().Base() == types.Array
}

// whyNotHeld says why a format cannot hold a type as its nth column, or returns "".
func whyNotHeld(format *property.Format, t *catalog.Type, nth int) string {
	switch container := types.IsContainer(t); {
	case format.Name == property.None:
		return "NONE holds no column"
	case format.Name == property.Kafka && nth > 1:
		return "KAFKA holds one column"
	case format.Name == property.Kafka &&
		(container || t == catalog.Boolean || types.IsTime(t) || t.Base() == types.Decimal):
		return "KAFKA holds only an INT, a BIGINT, a DOUBLE, a STRING or BYTES"
	case !container:
	case format.Positional:
		return format.Name + " holds no ARRAY, MAP or STRUCT"
	case types.Find(t, isMapWithOtherKeys) != nil:
		return "in " + format.Name + " the keys of a MAP are strings"
	}
	return ""
}

// whyNoSchema says why no schema can be written for a column. A lone one is written
// without its name.
func whyNoSchema(format string, column *Column, lone bool) string {
	valid := isAvroName
	switch format {
	case property.Protobuf:
		valid, lone = isProtobufName, false
		if types.Find(column.Type, isArrayOfArrays) != nil {
			return "PROTOBUF holds no ARRAY of ARRAYs"
		}
	case property.JSONSchema:
		return ""
	}
	badField := types.Find(column.Type, func(t *catalog.Type) bool {
		for _, field := range t.Fields() {
			if !valid(field.Name) {
				return true
			}
		}
		return false
	})
	if badField != nil || !lone && !column.Unconfirmed && !valid(column.Name) {
		return "a name in " + format + ` is made of letters, digits and "_", and starts with no digit`
	}
	return ""
}

// isAvroName lets a dot pass, which the server turns into "_".
func isAvroName(name string) bool {
	for i, c := range name {
		if !unicode.IsLetter(c) && c != '_' && c != '.' && (i == 0 || !unicode.IsDigit(c)) {
			return false
		}
	}
	return name != ""
}

func isProtobufName(name string) bool {
	return isAvroName(name) && !strings.ContainsFunc(name, func(c rune) bool { return c == '.' || c > unicode.MaxASCII })
}

func (r resolver) checkWrapping() {
	s, p := r.Source, r.Statement.Property(property.WrapSingleValue)
	if p == nil || p.Operand().Kind != ast.Boolean {
		return
	}
	switch format := property.FormatNamed(s.Layout.Value.Name); {
	case format.Name != "" && (s.Layout.Wrap == "TRUE" && !format.Wraps || s.Layout.Wrap == "FALSE" && !format.Unwraps):
		r.refuse(finding.BadProperty, p, "the format %s does not take this value of WRAP_SINGLE_VALUE", format.Name)
	case s.Count(ValueColumn) > 1 && !r.valuesMayBeKeys() || !s.Partial && s.Count(ValueColumn) == 0:
		r.refuse(finding.BadProperty, p, "WRAP_SINGLE_VALUE needs exactly one value column")
	}
}

func (r resolver) checkTimestamp() {
	s := r.Source
	if s.Layout.Timestamp == "" {
		return
	}
	at, name := r.Statement.Property(property.Timestamp).Operand(), s.Layout.Timestamp
	if s.Column(name) == nil {
		parsed, err := ast.ParseColumn(name)
		if err != nil { // the server reads as much of it as is a name or a field
			base, _, isField := strings.Cut(name, "->")
			if _, err := ast.ParseColumn(base); isField && err == nil {
				r.refuse(finding.BadTimestamp, at, "TIMESTAMP names a column, not a field").
					Fix = "select the field as a column in a query"
			}
			return
		}
		name = parsed
	}
	hasFormat := r.Statement.Property(property.TimestampFormat) != nil
	switch column := s.Column(name); {
	case at.Kind != ast.String, column == nil && s.Partial:
	case column == nil:
		f := r.refuse(finding.BadTimestamp, at, "%s has no column %s for its TIMESTAMP", quote(s.Name), quote(name))
		suggest(f, name, s.columnNames)
	case types.IsUnknown(column.Type):
	case column.Type == catalog.String && !hasFormat:
		r.refuse(finding.BadTimestamp, at, "%s is a STRING", quote(name)).Fix = "add TIMESTAMP_FORMAT"
	case column.Type != catalog.String && column.Type != catalog.BigInt && column.Type != catalog.Timestamp:
		r.refuse(finding.BadTimestamp, at, "%s is of type %.100s; a TIMESTAMP column is a BIGINT, a TIMESTAMP or a STRING",
			quote(name), column.Type)
	case column.Type != catalog.String && hasFormat:
		r.refuse(finding.BadTimestamp, at, "%s is no STRING", quote(name)).Fix = "remove TIMESTAMP_FORMAT"
	}
}
