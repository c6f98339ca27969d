package normalize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// properties normalizes a WITH clause. A property that is not known here is
// kept as it is, and so is a value that the server would refuse.
func (r *rewriter) properties(statement, list *syntax.Node) {
	for p := list.First; p != nil; p = p.Next {
		switch p.Text() {
		case "FORMAT":
			r.splitFormat(statement, p)
		case "VALUE_AVRO_SCHEMA_FULL_NAME":
			if statement.Property(property.ValueSchemaName) == nil {
				p.SetText(property.ValueSchemaName)
			}
		}
		if p.First.Kind == syntax.String {
			r.value(statement, p.Text(), p.First)
		}
	}
	sortByKey(list)
}

func (r *rewriter) splitFormat(statement, format *syntax.Node) {
	if statement.Property(property.KeyFormat) != nil || statement.Property(property.ValueFormat) != nil {
		return
	}
	value := r.copyOf(format)
	value.First, format.Next = r.copyOf(format.First), value
	format.SetText(property.KeyFormat)
	value.SetText(property.ValueFormat)
}

func (r *rewriter) value(statement *syntax.Node, key string, value *syntax.Node) {
	text := trim(value.Text())
	switch key {
	case property.Topic, property.TimestampFormat, property.KeySchemaName, property.ValueSchemaName,
		property.KeyDelimiter, property.ValueDelimiter:
		if text != "" {
			value.SetText(text)
		}
	case property.KeyFormat:
		value.SetText(r.format(statement, text, property.KeyDelimiter))
	case property.ValueFormat:
		value.SetText(r.format(statement, text, property.ValueDelimiter))
	case property.WindowType, property.QueryID:
		value.SetText(r.upper(text))
	case property.Partitions, property.Replicas, property.Retention,
		property.KeySchemaID, property.ValueSchemaID, property.AvroSchemaID, property.SchemaID:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			value.Kind = syntax.Integer
			value.SetText(r.strings.Keep(strconv.AppendInt(r.strings.Spare(), number, 10)))
		}
	case property.WrapSingleValue:
		if text = r.upper(text); text == "TRUE" || text == "FALSE" {
			value.Kind = syntax.Boolean
			value.SetText(text)
		}
	case property.Timestamp, "KEY": // the second, to 5.5, names a column too
		r.timestamp(value, text)
	case property.WindowSize:
		r.windowSize(value, text)
	}
}

// format upper-cases a format's name, but for one case: a query inherits its
// source's delimiter only if DELIMITED is typed in upper case.
func (r *rewriter) format(statement *syntax.Node, name, delimiter string) string {
	upper := r.upper(name)
	if upper == "DELIMITED" && name != upper && statement.Child(syntax.Query) != nil && statement.Property(delimiter) == nil {
		return "delimited"
	}
	return upper
}

// timestamp normalizes a string that the server reads as a column reference.
func (r *rewriter) timestamp(value *syntax.Node, text string) {
	if upper := r.upper(text); syntax.QuoteName(upper) == upper {
		value.SetText(upper)
	} else if column, err := syntax.ParseColumn(text); err == nil {
		value.SetText(syntax.QuoteName(column))
	}
}

func (r *rewriter) windowSize(value *syntax.Node, text string) {
	digits, unit, _ := strings.Cut(r.upper(text), " ")
	amount, err := strconv.ParseInt(digits, 10, 64)
	for op := syntax.Milliseconds; err == nil && op <= syntax.Days; op++ {
		if plural := op.String(); unit == plural || unit == plural[:len(plural)-1] {
			size := strconv.AppendInt(r.strings.Spare(), amount, 10)
			value.SetText(r.strings.Keep(append(append(size, ' '), plural...)))
		}
	}
}

// upper is strings.ToUpper for ASCII letters only, without its allocation.
func (r *rewriter) upper(text string) string {
	for i := range len(text) {
		if isLower(text[i]) {
			var buf [32]byte
			upper := append(buf[:0], text...)
			for j, c := range upper {
				if isLower(c) {
					upper[j] = c - 'a' + 'A'
				}
			}
			return r.strings.Keep(upper)
		}
	}
	return text
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// trim removes what Java's trim does, which the server applies to values.
func trim(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// connectorProperties makes values strings, as Kafka Connect receives them.
// Other numbers stay: how Java would spell them is not worth a guess.
func connectorProperties(list *syntax.Node) {
	for p := list.First; p != nil; p = p.Next {
		switch value := p.First; value.Kind {
		case syntax.Integer:
			value.Kind = syntax.String
		case syntax.Boolean:
			value.Kind = syntax.String
			value.SetText(strconv.FormatBool(value.Text() == "TRUE"))
		}
	}
	sortByKey(list)
}

func sortByKey(list *syntax.Node) {
	var few [48]*syntax.Node
	all := few[:0]
	for p := list.First; p != nil; p = p.Next {
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b *syntax.Node) int { return strings.Compare(a.Text(), b.Text()) })
	list.SetChildren(all...)
}
