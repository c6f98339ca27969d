package ast

import "github.com/ksqldiff/ksqldiff/syntax"

// ParseType reads a type such as ARRAY<STRING>.
func ParseType(text string, opts ...syntax.Option) (*Node, error) {
	return parseFragment(text, opts, (*parser).dataType)
}

func (p *parser) dataType() *Node {
	p.descend()
	n := p.node(CustomType)
	switch {
	case p.gotPair(kwArray, tokLess):
		n.Kind, n.first = ArrayType, p.dataType()
		p.want(tokGreater)
	case p.gotPair(kwMap, tokLess):
		n.Kind, n.first = MapType, p.dataType()
		p.want(tokComma)
		n.first.next = p.dataType()
		p.want(tokGreater)
	case p.tok == kwStruct && (p.peek(1) == tokLess || p.peek(1) == tokNotEquals):
		n.Kind = StructType
		p.next()
		p.enclosedList(n, tokLess, tokGreater, true, (*parser).fieldDef)
		p.refuseRepeats(n, "field")
	case p.got(kwDecimal):
		p.want(tokLeftParen)
		n.Kind, n.first = DecimalType, p.integer()
		p.want(tokComma)
		n.first.next = p.integer()
		p.want(tokRightParen)
	default:
		p.namedType(n)
	}
	p.finish(n)
	for p.got(kwArray) {
		array := p.nodeAt(ArrayType, n.Span.Start)
		array.first, n = n, p.finish(array)
	}
	p.depth--
	return n
}

func (p *parser) namedType(n *Node) {
	if !p.isName(p.tok) {
		p.expected("a type")
	}
	p.typeName(n)
	switch n.text {
	case "INT":
		n.Kind, n.text = PrimitiveType, "INTEGER"
	case "VARCHAR":
		n.Kind, n.text = PrimitiveType, "STRING"
	case "STRING", "INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "BYTES", "DATE", "TIME", "TIMESTAMP":
		n.Kind = PrimitiveType
	}
	if p.tok == tokLeftParen { // the server reads parameters and discards them
		p.enclosedList(n, tokLeftParen, tokRightParen, false, (*parser).typeParameter)
		n.first = nil
	}
}

func (p *parser) typeParameter() *Node {
	if p.tok == tokInteger {
		return p.number()
	}
	n := p.dataType()
	if n.Kind == CustomType {
		p.fail(n.Span.Start, "expected a number or STRING")
	}
	return n
}

func (p *parser) fieldDef() *Node {
	n := p.node(FieldDef)
	p.name(n)
	n.first = p.dataType()
	return p.finish(n)
}
