package ast

var binaryPrecedence = [DistinctFrom + 1]precedence{
	Add: precAdd, Subtract: precAdd, Multiply: precMultiply, Divide: precMultiply, Modulo: precMultiply,
	Concat: precConcat, Equals: precPredicate, NotEquals: precPredicate, Less: precPredicate,
	LessOrEqual: precPredicate, Greater: precPredicate, GreaterOrEqual: precPredicate, DistinctFrom: precPredicate,
}

func (n *Node) precedence() precedence {
	switch n.Kind {
	case Binary:
		return binaryPrecedence[n.Op]
	case Or:
		return precOr
	case And:
		return precAnd
	case Not:
		if n.first.hasNegatedForm() {
			return precPredicate
		}
		return precNot
	case Between, In, Like, IsNull, IsNotNull:
		return precPredicate
	case Unary:
		return precUnary
	}
	return precPrimary
}

// hasNegatedForm reports whether NOT around n is written inside it. IS NOT NULL
// is no such form: the server keeps it apart from NOT ... IS NULL.
func (n *Node) hasNegatedForm() bool {
	return n.Kind == Between || n.Kind == In || n.Kind == Like || n.Kind == Binary && n.Op == DistinctFrom
}

// expressions prints n and its later siblings with commas between them.
func (p Printer) expressions(dst []byte, n *Node, loosest precedence) []byte {
	for ; n != nil; n = n.next {
		dst = p.expression(dst, n, loosest)
		if n.next != nil {
			dst = append(dst, ", "...)
		}
	}
	return dst
}

// expression prints n, in parentheses if it binds more loosely than loosest.
func (p Printer) expression(dst []byte, n *Node, loosest precedence) []byte {
	switch n.Kind {
	case Column:
		if n.first == nil {
			return p.name(dst, n)
		}
		dst = append(p.name(dst, n.first), '.')
		if !n.plain && n.text != "" && isDigit(n.text[0]) {
			return appendQuoted(dst, n.text, '`') // T.1A would start a number
		}
		return p.name(dst, n)
	case String:
		return appendQuoted(dst, n.text, '\'')
	case Null, Boolean, Integer, Decimal, Double, Variable:
		return append(dst, n.text...)
	}
	level := n.precedence()
	switch {
	case level == precPrimary:
		return p.primary(dst, n)
	case level < loosest:
		return append(p.operation(append(dst, '('), n, level), ')')
	}
	return p.operation(dst, n, level)
}

func (p Printer) operation(dst []byte, n *Node, level precedence) []byte {
	switch {
	case level == precPredicate && n.Kind == Not:
		return p.predicate(dst, n.first, "NOT ")
	case level == precPredicate:
		return p.predicate(dst, n, "")
	case n.Kind == Binary:
		dst = append(p.expression(dst, n.first, level), ' ')
		return p.expression(append(append(dst, opText[n.Op]...), ' '), n.first.next, level+1)
	case n.Kind == Not:
		return p.expression(append(dst, "NOT "...), n.first, precNot)
	case n.Kind == Unary:
		return p.unary(dst, n)
	}
	for operand := n.first; operand != nil; operand = operand.next {
		dst = p.expression(dst, operand, level+1)
		if operand.next != nil && n.Kind == And {
			dst = append(dst, " AND "...)
		} else if operand.next != nil {
			dst = append(dst, " OR "...)
		}
	}
	return dst
}

func (p Printer) predicate(dst []byte, n *Node, not string) []byte {
	dst = append(p.expression(dst, n.first, precConcat), ' ')
	right := n.first.next
	switch n.Kind {
	case IsNull:
		return append(dst, "IS NULL"...)
	case IsNotNull:
		return append(dst, "IS NOT NULL"...)
	case In:
		return append(p.expressions(append(append(dst, not...), "IN ("...), right, precOr), ')')
	case Between:
		dst = p.expression(append(append(dst, not...), "BETWEEN "...), right, precConcat)
		return p.expression(append(dst, " AND "...), right.next, precConcat)
	case Like:
		dst = p.expression(append(append(dst, not...), "LIKE "...), right, precConcat)
		if right.next != nil {
			dst = p.expression(append(dst, " ESCAPE "...), right.next, precOr)
		}
		return dst
	}
	if not != "" {
		dst = append(dst, "IS NOT DISTINCT FROM"...)
	} else {
		dst = append(dst, opText[n.Op]...)
	}
	return p.expression(append(dst, ' '), right, precConcat)
}

// unary keeps a minus sign from joining a number, which would make a negative
// literal, or another minus sign, which would start a comment.
func (p Printer) unary(dst []byte, n *Node) []byte {
	dst = append(dst, opText[n.Op]...)
	lead := n.first
	for lead.Kind == Subscript || lead.Kind == Field {
		lead = lead.first
	}
	number := lead.Kind.IsNumber()
	switch {
	case n.Op == Add:
	case number && lead.text[0] != '-':
		return append(p.expression(append(dst, '('), n.first, precOr), ')')
	case number || n.first.Kind == Unary && n.first.Op == Subtract:
		dst = append(dst, ' ')
	}
	return p.expression(dst, n.first, precUnary)
}

func (p Printer) primary(dst []byte, n *Node) []byte {
	switch n.Kind {
	case Call:
		return p.call(dst, n)
	case Field:
		return p.name(append(p.expression(dst, n.first, precPrimary), "->"...), n)
	case Subscript:
		if base := n.first; base.Kind == Column && base.first == nil && base.text == "ARRAY" {
			dst = appendQuoted(dst, base.text, '`')
		} else {
			dst = p.expression(dst, base, precPrimary)
		}
		return append(p.expression(append(dst, '['), n.first.next, precConcat), ']')
	case Cast:
		dst = p.expression(append(dst, "CAST("...), n.first, precOr)
		return append(p.dataType(append(dst, " AS "...), n.first.next), ')')
	case Case:
		dst = append(dst, "CASE"...)
		for part := n.first; part != nil; part = part.next {
			dst = p.expression(append(dst, ' '), part, precConcat)
		}
		return append(dst, " END"...)
	case When:
		dst = p.expression(append(dst, "WHEN "...), n.first, precOr)
		return p.expression(append(dst, " THEN "...), n.first.next, precOr)
	case Else:
		return p.expression(append(dst, "ELSE "...), n.first, precOr)
	case Array:
		return append(p.expressions(append(dst, "ARRAY["...), n.first, precOr), ']')
	case Map:
		return append(p.expressions(append(dst, "MAP("...), n.first, precOr), ')')
	case Struct:
		return append(p.expressions(append(dst, "STRUCT("...), n.first, precOr), ')')
	case Entry:
		return p.expression(append(p.expression(dst, n.first, precOr), " := "...), n.first.next, precOr)
	case FieldValue:
		return p.expression(append(p.name(dst, n), " := "...), n.first, precOr)
	case Lambda:
		return p.lambda(dst, n)
	}
	return append(dst, n.Op.String()...)
}

func (p Printer) call(dst []byte, n *Node) []byte {
	switch {
	case n.first == nil && n.text == "COUNT":
		return append(dst, "COUNT(*)"...)
	case n.first == nil && (n.text == "MAP" || n.text == "STRUCT"):
		dst = appendQuoted(dst, n.text, '`') // bare, it would be a constructor
	default:
		dst = p.name(dst, n)
	}
	return append(p.expressions(append(dst, '('), n.first, precOr), ')')
}

func (p Printer) lambda(dst []byte, n *Node) []byte {
	parameter := n.first
	several := parameter.next.Kind == Name
	if several {
		dst = append(dst, '(')
	}
	for dst = p.name(dst, parameter); parameter.next.Kind == Name; parameter = parameter.next {
		dst = p.name(append(dst, ", "...), parameter.next)
	}
	if several {
		dst = append(dst, ')')
	}
	return p.expression(append(dst, " => "...), parameter.next, precOr)
}
