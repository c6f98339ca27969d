package ast

import "github.com/ksqldiff/ksqldiff/internal/ksqldb/release"

// clause prints a query or one of its parts.
func (p Printer) clause(dst []byte, n *Node) []byte {
	switch n.Kind {
	case Query:
		return p.query(dst, n)
	case Select:
		dst = append(dst, "SELECT "...)
		for item := n.first; item != nil; item = item.next {
			dst = p.selectItem(dst, item)
			if item.next != nil {
				dst = append(dst, ", "...)
			}
		}
		return dst
	case Item, Star, FieldStar:
		return p.selectItem(dst, n)
	case From:
		return p.clauses(append(dst, "FROM"...), n.first)
	case Relation:
		dst = p.name(dst, n)
		if n.first != nil {
			dst = p.name(append(dst, " AS "...), n.first)
		}
		return dst
	case Join:
		return p.clauses(append(dst, n.Op.String()...), n.first)
	case Within:
		return p.within(dst, n)
	case Window:
		return p.window(dst, n)
	case On:
		dst = append(dst, "ON "...)
	case Where:
		dst = append(dst, "WHERE "...)
	case Having:
		dst = append(dst, "HAVING "...)
	case Limit:
		dst = append(dst, "LIMIT "...)
	case GroupBy:
		return p.expressions(append(dst, "GROUP BY "...), n.first, precConcat)
	case PartitionBy:
		return p.expressions(append(dst, "PARTITION BY "...), n.first, precConcat)
	default:
		return duration(dst, n)
	}
	return p.expression(dst, n.first, precOr)
}

// clauses prints n and its later siblings, each after a space.
func (p Printer) clauses(dst []byte, n *Node) []byte {
	for ; n != nil; n = n.next {
		dst = p.clause(append(dst, ' '), n)
	}
	return dst
}

func (p Printer) query(dst []byte, n *Node) []byte {
	dst = p.clause(dst, n.first)
	var limit, trailing *Node // these follow EMIT
	for clause := n.first.next; clause != nil; clause = clause.next {
		switch {
		case clause.Kind == Limit:
			limit = clause
		case clause.Kind == PartitionBy && n.Op != 0 && !release.PartitionByBeforeEmit.In(p.Version):
			trailing = clause
		default:
			dst = p.clause(append(dst, ' '), clause)
		}
	}
	if n.Op != 0 {
		dst = append(append(dst, ' '), n.Op.String()...)
	}
	for _, clause := range [...]*Node{limit, trailing} {
		if clause != nil {
			dst = p.clause(append(dst, ' '), clause)
		}
	}
	return dst
}

func (p Printer) selectItem(dst []byte, n *Node) []byte {
	switch n.Kind {
	case Item:
		dst = p.expression(dst, n.first, precOr)
		if n.text != "" {
			dst = p.name(append(dst, " AS "...), n)
		}
		return dst
	case FieldStar:
		return append(p.expression(dst, n.first, precPrimary), "->*"...)
	}
	if n.text != "" {
		dst = append(p.name(dst, n), '.')
	}
	return append(dst, '*')
}

func (p Printer) within(dst []byte, n *Node) []byte {
	dst = append(dst, "WITHIN"...)
	rest := n.first
	if after := rest.next; after != nil && after.Kind == Duration {
		dst = duration(append(dst, " ("...), rest)
		dst = append(duration(append(dst, ", "...), after), ')')
		rest = after.next
	}
	return p.clauses(dst, rest)
}

func (p Printer) window(dst []byte, n *Node) []byte {
	dst = append(dst, "WINDOW "...)
	if n.text != "" {
		dst = append(append(dst, n.text...), ' ')
	}
	if dst = append(append(dst, n.Op.String()...), " ("...); n.Op != Session {
		dst = append(dst, "SIZE "...)
	}
	for part := n.first; part != nil; part = part.next {
		dst = duration(dst, part)
		if part.next != nil {
			dst = append(dst, ", "...)
		}
	}
	return append(dst, ')')
}

func duration(dst []byte, n *Node) []byte {
	switch n.Kind {
	case Advance:
		dst = append(dst, "ADVANCE BY "...)
	case Retention:
		dst = append(dst, "RETENTION "...)
	case Grace:
		dst = append(dst, "GRACE PERIOD "...)
	}
	return append(append(append(dst, n.text...), ' '), n.Op.String()...)
}
