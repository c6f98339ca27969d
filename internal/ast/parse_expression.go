package ast

import "github.com/ksqldiff/ksqldiff/internal/ksqldb/release"

// precedence orders the operators, loosest first.
type precedence uint8

const (
	precOr precedence = iota + 1
	precAnd
	precNot
	precPredicate
	precConcat // the loosest operator of a value
	precAdd
	precMultiply
	precUnary
	precPrimary
)

// infix describes each token that can follow an operand.
var infix = [256]struct {
	precedence precedence
	op         Op
}{
	kwOr: {precedence: precOr}, kwAnd: {precedence: precAnd},
	kwNot: {precedence: precPredicate}, kwIs: {precedence: precPredicate}, kwIn: {precedence: precPredicate},
	kwBetween: {precedence: precPredicate}, kwLike: {precedence: precPredicate},
	tokEquals: {precPredicate, Equals}, tokNotEquals: {precPredicate, NotEquals},
	tokLess: {precPredicate, Less}, tokLessOrEqual: {precPredicate, LessOrEqual},
	tokGreater: {precPredicate, Greater}, tokGreaterOrEqual: {precPredicate, GreaterOrEqual},
	tokConcat: {precConcat, Concat},
	tokPlus:   {precAdd, Add}, tokMinus: {precAdd, Subtract},
	tokStar: {precMultiply, Multiply}, tokSlash: {precMultiply, Divide}, tokPercent: {precMultiply, Modulo},
}

func (p *parser) expression() *Node { return p.operators(precOr) }

// value parses an expression that has no predicate or logic outside parentheses.
func (p *parser) value() *Node { return p.operators(precConcat) }

// operators parses an expression whose operators are no looser than loosest.
func (p *parser) operators(loosest precedence) *Node {
	p.descend()
	first, start := p.index, p.here()
	tightest := precPrimary // of the operators that may still follow
	var left *Node
	switch {
	case p.tok == tokWord:
		left = p.named()
	case p.tok == kwNot && loosest <= precNot:
		left = p.node(Not)
		p.next()
		left.first = p.operators(precNot)
		tightest = precNot
		p.finish(left)
	case p.tok == tokPlus || p.tok == tokMinus && !isNumber(p.peek(1)):
		left = p.unary()
	default:
		left = p.primary()
	}
	if p.tok == tokLeftBracket || p.tok == tokArrow || p.tok == kwAt {
		left = p.postfix(left, first, tightest)
	}
	for {
		operator := infix[p.tok]
		if operator.precedence < loosest {
			p.depth--
			return left
		}
		if operator.precedence > tightest {
			p.fail(p.here(), "%s cannot follow a comparison; put the comparison in parentheses", p.tok)
		}
		switch {
		case operator.op != 0:
			left = p.binary(left, start, operator.op, operator.precedence)
		case operator.precedence == precPredicate:
			left = p.predicate(left, start)
		default:
			left = p.chain(left, start, operator.precedence)
		}
		tightest = operator.precedence
		if tightest == precPredicate {
			tightest = precNot
		}
	}
}

func (p *parser) binary(left *Node, start int32, op Op, level precedence) *Node {
	p.next()
	n := p.nodeAt(Binary, start)
	n.Op, n.first = op, left
	left.next = p.operators(level + 1)
	return p.finish(n)
}

// chain parses a run of ANDs or ORs into one node. (a AND b) AND c is the same
// tree to the server as a AND b AND c, but a AND (b AND c) is not.
func (p *parser) chain(left *Node, start int32, level precedence) *Node {
	word, kind := p.tok, And
	if word == kwOr {
		kind = Or
	}
	n, tail := left, p.chainTail
	if left.Kind != kind {
		n, tail = p.nodeAt(kind, start), left
		n.first = left
	}
	for p.got(word) {
		tail.next = p.operators(level + 1)
		tail = tail.next
	}
	n.Span.Start, p.chainTail = start, tail
	return p.finish(n)
}

func (p *parser) predicate(left *Node, start int32) *Node {
	n := p.nodeAt(IsNull, start)
	operands := childrenOf(n)
	operands.add(left)
	is := p.got(kwIs)
	negated := p.got(kwNot)
	switch {
	case is && p.got(kwNull):
		if negated {
			n.Kind, negated = IsNotNull, false
		}
	case is:
		if !p.gotPair(kwDistinct, kwFrom) {
			p.expected("NULL or DISTINCT FROM")
		}
		n.Kind, n.Op = Binary, DistinctFrom
		operands.add(p.value())
	case p.got(kwBetween):
		n.Kind = Between
		operands.add(p.value())
		p.want(kwAnd)
		operands.add(p.value())
	case p.got(kwIn):
		n.Kind = In
		p.enclosedList(n, tokLeftParen, tokRightParen, false, (*parser).expression)
		left.next, n.first = n.first, left
	case p.got(kwLike):
		n.Kind = Like
		operands.add(p.value())
		if p.tok == kwEscape && p.peek(1) == tokString {
			p.since(release.LikeEscape, "ESCAPE", p.here())
			p.next()
			operands.add(p.stringLiteral())
		}
	default:
		p.expected("BETWEEN, IN or LIKE")
	}
	p.finish(n)
	if !negated {
		return n
	}
	not := p.nodeAt(Not, start)
	not.first = n
	return p.finish(not)
}

func (p *parser) unary() *Node {
	n := p.node(Unary)
	n.Op = infix[p.tok].op
	p.next()
	substituted := p.tok == tokVariable
	operand := p.operators(precUnary)
	// The server pastes a variable in as text, so -${n} is one negative number.
	if substituted && n.Op == Subtract && operand.Kind.IsNumber() && operand.text[0] != '-' {
		n.Kind, n.Op = operand.Kind, 0
		p.setNumber(n, operand.text, true)
	} else {
		n.first = operand
	}
	return p.finish(n)
}

// postfix parses the subscripts and fields after base, whose first token has
// the given index. tightest is precPrimary unless base is a NOT.
func (p *parser) postfix(base *Node, first int, tightest precedence) *Node {
	for tightest == precPrimary {
		var n *Node
		switch {
		case p.tok == kwAt && p.peek(1) == tokWord:
			p.fail(p.here(), "ksqlDB does not support AT TIME ZONE; use CONVERT_TZ")
		case p.got(tokLeftBracket):
			n = p.nodeAt(Subscript, p.tokens[first].start)
			base.next = p.value()
			p.want(tokRightBracket)
		case !p.got(tokArrow):
			return base
		case p.tok == tokStar && first == p.itemStart && (p.peek(1) == tokComma || p.peek(1) == kwFrom):
			p.since(release.FieldStar, "->*", p.here())
			p.next()
			n = p.nodeAt(FieldStar, p.tokens[first].start)
		default:
			n = p.nodeAt(Field, p.tokens[first].start)
			p.name(n)
		}
		n.first, base = base, p.finish(n)
	}
	return base
}

func (p *parser) primary() *Node {
	switch p.tok {
	case tokString:
		return p.stringLiteral()
	case tokInteger, tokDecimal, tokDouble, tokMinus, kwNull, kwTrue, kwFalse:
		return p.literal()
	case tokLeftParen:
		p.next()
		n := p.expression()
		p.want(tokRightParen)
		return n
	case kwCase:
		return p.caseExpression()
	case kwCast:
		return p.cast()
	case tokVariable:
		if next := p.peek(1); next != tokLeftParen && next != tokDot {
			return p.literal()
		}
	case kwArray, kwMap, kwStruct:
		if n := p.constructor(); n != nil {
			return n
		}
	}
	if !p.isName(p.tok) {
		p.expectedName("an expression")
	}
	return p.named()
}

// named parses what starts with a name: a column or a call.
func (p *parser) named() *Node {
	n := p.node(Column)
	n.Span.End = p.tokens[p.index].end
	p.name(n)
	switch p.tok {
	case tokLeftParen:
		return p.call(n)
	case tokDot:
		p.next()
		n.Kind = Name
		column := p.nodeAt(Column, n.Span.Start)
		column.first = n
		p.name(column)
		return p.finish(column)
	case tokString:
		return p.typedLiteral(n)
	}
	return n
}

func (p *parser) call(n *Node) *Node {
	n.Kind = Call
	name := p.index - 1
	p.next()
	if p.gotPair(tokStar, tokRightParen) || p.got(tokRightParen) {
		return p.finish(n)
	}
	n.first = p.argument()
	if p.tok == tokAssign && p.tokens[name].kind == kwMap && n.first.Kind != Unit {
		p.tokens[name].named = false
		return p.mapFromCall(n, p.tokens[name+2].start)
	}
	for last, lambdas := n.first, false; p.got(tokComma); last = last.next {
		// Lambdas come last, and never first.
		lambdas = lambdas || p.atLambda()
		if lambdas {
			last.next = p.lambda()
		} else {
			last.next = p.argument()
		}
	}
	p.closeList(tokRightParen)
	return p.finish(n)
}

// mapFromCall goes on with a call of MAP whose first argument proved to be a key.
// Looking ahead for the ":=" would take quadratic time where such calls nest.
func (p *parser) mapFromCall(n *Node, keyStart int32) *Node {
	p.since(release.Constructors, "a MAP or STRUCT constructor", n.Span.Start)
	n.Kind, n.text, n.first = Map, "", p.entry(keyStart, n.first)
	for last := n.first; p.got(tokComma); last = last.next {
		start := p.here()
		last.next = p.entry(start, p.expression())
	}
	p.closeList(tokRightParen)
	return p.finish(n)
}

// argument parses an expression or a time unit. DAY, HOUR, MINUTE and SECOND
// are not reserved, so here they are columns.
func (p *parser) argument() *Node {
	if p.tok < firstAlwaysReserved || unitOf(p.tok) == 0 {
		return p.expression()
	}
	n := p.node(Unit)
	p.since(release.Lambdas, "a time unit as an argument", n.Span.Start)
	n.Op = unitOf(p.tok)
	p.next()
	return p.finish(n)
}

func (p *parser) atLambda() bool {
	if p.tok != tokLeftParen {
		return p.peek(1) == tokLambdaArrow
	}
	for i := 1; p.isName(p.peek(i)); i += 2 {
		if p.peek(i+1) != tokComma {
			return p.peek(i+1) == tokRightParen && p.peek(i+2) == tokLambdaArrow
		}
	}
	return false
}

// maxLambdaParameters keeps name lookups cheap; no function takes more than three.
const maxLambdaParameters = 8

func (p *parser) lambda() *Node {
	n := p.node(Lambda)
	p.since(release.Lambdas, "a lambda", n.Span.Start)
	if p.tok == tokLeftParen {
		p.enclosedList(n, tokLeftParen, tokRightParen, false, (*parser).nameNode)
	} else {
		n.first = p.nameNode()
	}
	p.want(tokLambdaArrow)
	last := n.first
	for count := 1; last.next != nil; count++ {
		last = last.next
		if count == maxLambdaParameters {
			p.fail(last.Span.Start, "a lambda has too many parameters")
		}
	}
	last.next = p.expression()
	return p.finish(n)
}

func (p *parser) caseExpression() *Node {
	n := p.node(Case)
	parts := childrenOf(n)
	p.next()
	if p.tok != kwWhen {
		parts.add(p.value())
	}
	for first := true; first || p.tok == kwWhen; first = false {
		when := p.node(When)
		p.want(kwWhen)
		when.first = p.expression()
		p.want(kwThen)
		when.first.next = p.expression()
		parts.add(p.finish(when))
	}
	if p.tok == kwElse {
		parts.add(p.clause(Else))
	} else if p.tok != kwEnd {
		p.expected("WHEN, ELSE or END")
	}
	p.want(kwEnd)
	return p.finish(n)
}

// clause parses the current keyword and the expression after it.
func (p *parser) clause(kind Kind) *Node {
	n := p.node(kind)
	p.next()
	n.first = p.expression()
	return p.finish(n)
}

func (p *parser) cast() *Node {
	n := p.node(Cast)
	p.next()
	p.want(tokLeftParen)
	n.first = p.expression()
	p.want(kwAs)
	n.first.next = p.dataType()
	p.want(tokRightParen)
	return p.finish(n)
}

// constructor parses ARRAY[...], STRUCT(f := v) or an empty MAP(). It returns nil
// where the word is a column or starts like a call; see mapFromCall.
func (p *parser) constructor() *Node {
	word := p.tok
	if word == kwArray && p.peek(1) == tokLeftBracket {
		n := p.node(Array)
		p.next()
		return p.enclosedList(n, tokLeftBracket, tokRightBracket, true, (*parser).expression)
	}
	if word == kwArray || p.peek(1) != tokLeftParen ||
		p.peek(2) != tokRightParen && (word == kwMap || p.peek(3) != tokAssign) {
		return nil
	}
	n := p.node(Struct)
	if word == kwMap {
		n.Kind = Map
	}
	p.since(release.Constructors, "a MAP or STRUCT constructor", n.Span.Start)
	p.next()
	return p.enclosedList(n, tokLeftParen, tokRightParen, true, (*parser).fieldValue)
}

// entry parses the rest of a MAP's entry, whose key began at start.
func (p *parser) entry(start int32, key *Node) *Node {
	n := p.nodeAt(Entry, start)
	n.first = key
	p.want(tokAssign)
	n.first.next = p.expression()
	return p.finish(n)
}

func (p *parser) fieldValue() *Node {
	n := p.node(FieldValue)
	p.name(n)
	p.want(tokAssign)
	n.first = p.expression()
	return p.finish(n)
}
