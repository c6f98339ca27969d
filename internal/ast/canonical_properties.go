package ast

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// properties normalizes a WITH clause. A property that is not known here is
// kept as it is, and so is a value that the server would refuse.
func (r *rewriter) properties(statement, list *Node) {
	for p := list.first; p != nil; p = p.next {
		switch p.Text() {
		case property.BothFormats:
			r.splitFormat(statement, p)
		case property.AvroSchemaName:
			if statement.Property(property.ValueSchemaName) == nil {
				p.SetText(property.ValueSchemaName)
			}
		}
		if p.first.Kind == String {
			r.value(statement, p.Text(), p.first)
		}
	}
	sortByKey(list)
}

func (r *rewriter) splitFormat(statement, format *Node) {
	if statement.Property(property.KeyFormat) != nil || statement.Property(property.ValueFormat) != nil {
		return
	}
	value := r.copyOf(format)
	value.first, format.next = r.copyOf(format.first), value
	format.SetText(property.KeyFormat)
	value.SetText(property.ValueFormat)
}

func (r *rewriter) value(statement *Node, key string, value *Node) {
	text := Trim(value.Text())
	switch property.Lookup(key).Type {
	case property.Trimmed:
		if text != "" {
			value.SetText(text)
		}
	case property.FormatName:
		for _, side := range property.Sides {
			if key == side.Format {
				value.SetText(r.format(statement, text, side.Delimiter))
			}
		}
	case property.Word:
		value.SetText(r.upper(text))
	case property.Whole:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			value.Kind = Integer
			value.SetText(r.strings.Keep(strconv.AppendInt(r.strings.Spare(), number, 10)))
		}
	case property.Boolean:
		upper := r.upper(text)
		if upper == "TRUE" || upper == "FALSE" {
			value.Kind = Boolean
			value.SetText(upper)
		}
	case property.ColumnName:
		r.timestamp(value, text)
	case property.Duration:
		r.windowSize(value, text)
	}
}

// format upper-cases a format's name, but for one case: a query inherits its
// source's delimiter only if DELIMITED is typed in upper case.
func (r *rewriter) format(statement *Node, name, delimiter string) string {
	upper := r.upper(name)
	if upper == property.Delimited && name != upper && statement.Child(Query) != nil &&
		statement.Property(delimiter) == nil {
		return "delimited"
	}
	return upper
}

// timestamp normalizes a string that the server reads as a column reference.
func (r *rewriter) timestamp(value *Node, text string) {
	if upper := r.upper(text); QuoteName(upper) == upper {
		value.SetText(upper)
	} else if column, err := ParseColumn(text); err == nil {
		value.SetText(QuoteName(column))
	}
}

func (r *rewriter) windowSize(value *Node, text string) {
	digits, unit, _ := strings.Cut(r.upper(text), " ")
	amount, err := strconv.ParseInt(digits, 10, 64)
	for op := Milliseconds; err == nil && op <= Days; op++ {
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

// Trim removes what Java's trim does, which the server applies to values.
func Trim(text string) string {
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
func connectorProperties(list *Node) {
	for p := list.first; p != nil; p = p.next {
		switch value := p.first; value.Kind {
		case Integer:
			value.Kind = String
		case Boolean:
			value.Kind = String
			value.SetText(strconv.FormatBool(value.Text() == "TRUE"))
		}
	}
	sortByKey(list)
}

func sortByKey(list *Node) {
	var few [48]*Node
	all := few[:0]
	for p := list.first; p != nil; p = p.next {
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b *Node) int { return strings.Compare(a.Text(), b.Text()) })
	list.SetChildren(all...)
}
