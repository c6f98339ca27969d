package ast

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// ParseName reads a name as KSQL writes it, bare or quoted, and returns the
// exact name: orders is ORDERS, and `orders` is orders.
func ParseName(text string, opts ...syntax.Option) (string, error) {
	n, err := parseFragment(text, opts, (*parser).nameNode)
	if err != nil {
		return "", err
	}
	return n.text, nil
}

// ParseColumn is [ParseName] for a column, whose qualifier it drops.
func ParseColumn(text string) (string, error) {
	n, err := parseFragment(text, nil, func(p *parser) *Node {
		if p.peek(1) == tokDot {
			p.nameNode()
			p.next()
		}
		return p.nameNode()
	})
	if err != nil {
		return "", err
	}
	return n.text, nil
}

// QuoteName writes an exact name as KSQL, in backticks unless every server
// version reads it bare.
func QuoteName(name string) string {
	if kind, bare := bareWord(name); bare && kind < firstSometimesReserved {
		return name
	}
	return quoted(name, "`")
}

// QuoteQueryID leaves lower case bare, unlike [QuoteName]: servers to 5.5 keep the case
// of InsertQuery_1 as typed, and later ones ignore it.
func QuoteQueryID(id string) string {
	if upper := strings.ToUpper(id); len(upper) == len(id) && QuoteName(upper) == upper {
		return id
	}
	return QuoteName(id)
}

// QuoteString writes a value as a KSQL string.
func QuoteString(value string) string { return quoted(value, "'") }

func quoted(text, quote string) string {
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}

// bareWord reports whether name reads back as one word, and which.
func bareWord(name string) (kind tokenKind, bare bool) {
	for i := range len(name) {
		if !isWordByte(name[i]) {
			return 0, false
		}
	}
	if name == "" || name[0] == '@' {
		return 0, false
	}
	if isDigit(name[0]) {
		const digits = "0123456789"
		rest := strings.TrimLeft(name, digits)
		number := rest == "" || len(rest) > 1 && rest[0] == 'E' && strings.TrimLeft(rest[1:], digits) == ""
		return tokWord, !number
	}
	return lookupWord(name), true
}

func appendQuoted(dst []byte, text string, quote byte) []byte {
	dst = append(dst, quote)
	for {
		i := strings.IndexByte(text, quote)
		if i < 0 {
			return append(append(dst, text...), quote)
		}
		dst = append(append(dst, text[:i+1]...), quote)
		text = text[i+1:]
	}
}
