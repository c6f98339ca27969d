package ast

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/arena"
)

func isNumber(kind tokenKind) bool { return kind >= tokInteger && kind <= tokDouble }

func (p *parser) literal() *Node {
	var n *Node
	switch p.tok {
	case tokString:
		return p.stringLiteral()
	case tokInteger, tokDecimal, tokDouble, tokMinus:
		return p.number()
	case tokVariable:
		return p.variableAsLiteral()
	case kwNull:
		n = p.node(Null)
	case kwTrue, kwFalse:
		n = p.node(Boolean)
	default:
		p.expected("a string in single quotes, a number or a boolean")
	}
	n.text = keywordText[p.tok]
	p.next()
	return p.finish(n)
}

func (p *parser) stringLiteral() *Node {
	n, t := p.node(String), &p.tokens[p.index]
	p.want(tokString)
	n.text, n.Span.End = p.unquote(t), t.end
	if len(p.values) > 0 || p.watch {
		n.text = p.substituteString(n.text, n.Span)
	}
	return n
}

// number parses a number with an optional minus sign.
func (p *parser) number() *Node {
	n := p.node(Integer)
	negative := p.got(tokMinus)
	if !isNumber(p.tok) {
		p.expected("a number")
	}
	t := &p.tokens[p.index]
	n.Kind += Kind(t.kind - tokInteger)
	p.setNumber(n, p.text[t.start:t.end], negative)
	p.next()
	return p.finish(n)
}

// setNumber gives n the one spelling of its value. The type and, for a decimal,
// the scale are part of the value.
func (p *parser) setNumber(n *Node, digits string, negative bool) {
	if n.Kind == Double {
		p.setDouble(n, digits, negative)
		return
	}
	for len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
		digits = digits[1:]
	}
	if negative || digits[0] == '.' {
		text := p.strings.Spare()
		if negative && strings.Trim(digits, "0.") != "" {
			text = append(text, '-')
		}
		if digits[0] == '.' {
			text = append(text, '0')
		}
		digits = p.strings.Keep(append(text, digits...))
	}
	const alwaysFits = 18
	n.text = digits
	if n.Kind == Integer && len(digits) > alwaysFits {
		if _, err := strconv.ParseInt(digits, 10, 64); err != nil {
			p.fail(n.Span.Start, "this integer does not fit a BIGINT")
		}
	}
}

func (p *parser) setDouble(n *Node, digits string, negative bool) {
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		p.fail(n.Span.Start, "this number does not fit a DOUBLE")
	}
	if negative {
		value = -value
	}
	text := strconv.AppendFloat(p.strings.Spare(), value, 'E', -1, 64)
	mantissa := bytes.IndexByte(text, 'E') + 1
	exponent, _ := strconv.Atoi(arena.View(text[mantissa:])) // AppendFloat wrote it
	n.text = p.strings.Keep(strconv.AppendInt(text[:mantissa], int64(exponent), 10))
}

// integer parses a number that must be whole.
func (p *parser) integer() *Node {
	n := p.number()
	if n.Kind != Integer {
		p.fail(n.Span.Start, "expected a whole number")
	}
	return n
}

// typedLiteral parses name 'text'. Only `DECIMAL` '1.0' means anything.
func (p *parser) typedLiteral(n *Node) *Node {
	if n.text != "DECIMAL" {
		p.expectedWithHint(`an operator or ","`, "a comma may be missing, and a typed literal needs CAST")
	}
	digits := p.stringLiteral().text
	digits, negative := strings.CutPrefix(digits, "-")
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	if whole+fraction == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		p.fail(n.Span.Start, "this is not a decimal number")
	}
	if !hasPoint {
		digits += "."
	}
	n.Kind, n.plain = Decimal, false
	p.setNumber(n, digits, negative)
	return p.finish(n)
}

// unitOf returns the time unit that a keyword names, or none.
func unitOf(word tokenKind) Op {
	switch word {
	case kwMillisecond, kwMilliseconds:
		return Milliseconds
	case kwSecond, kwSeconds:
		return Seconds
	case kwMinute, kwMinutes:
		return Minutes
	case kwHour, kwHours:
		return Hours
	case kwDay, kwDays:
		return Days
	}
	return 0
}

// duration parses an amount and a unit, as a node of the given kind.
func (p *parser) duration(kind Kind, start int32) *Node {
	n := p.integer()
	n.Kind, n.Op, n.Span.Start = kind, unitOf(p.tok), start
	if n.Op == 0 {
		p.expected("MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS")
	}
	p.next()
	return p.finish(n)
}
