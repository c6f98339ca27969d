package ast

import "github.com/ksqldiff/ksqldiff/internal/ksqldb/release"

func (p *parser) query() *Node {
	n := p.node(Query)
	clauses := childrenOf(n)
	selection := p.node(Select)
	p.want(kwSelect)
	p.list(selection, (*parser).selectItem)
	p.itemStart = -1
	clauses.add(p.finish(selection))
	clauses.add(p.from())
	if p.tok == kwWindow {
		clauses.add(p.window())
	}
	if p.tok == kwWhere {
		clauses.add(p.clause(Where))
	}
	if p.tok == kwGroup {
		clauses.add(p.keys(GroupBy))
	}
	partitionLink, partitioned := clauses.link, p.tok == kwPartition
	if partitioned {
		clauses.add(p.keys(PartitionBy))
	}
	if p.tok == kwHaving {
		clauses.add(p.clause(Having))
	}
	if p.got(kwEmit) {
		n.Op = p.emit()
	}
	if p.tok == kwLimit {
		limit := p.node(Limit)
		p.next()
		limit.first = p.integer()
		clauses.add(p.finish(limit))
	}
	if p.tok == kwPartition && p.persistent && !partitioned { // where 5.4 has it
		keys := p.keys(PartitionBy)
		keys.next, *partitionLink = *partitionLink, keys
	}
	return p.finish(n)
}

func (p *parser) emit() Op {
	if p.got(kwChanges) {
		return EmitChanges
	}
	if p.tok != kwFinal {
		p.expected("CHANGES or FINAL")
	}
	p.since(release.EmitFinal, "EMIT FINAL", p.here())
	p.next()
	return EmitFinal
}

func (p *parser) selectItem() *Node {
	if p.tok == tokStar || p.peek(1) == tokDot && p.peek(2) == tokStar {
		n := p.node(Star)
		if p.tok != tokStar {
			p.name(n)
			p.next()
		}
		p.next()
		return p.finish(n)
	}
	start := p.here()
	p.itemStart = p.index
	value := p.operators(precOr)
	if value.Kind == FieldStar {
		return value
	}
	n := p.nodeAt(Item, start)
	n.first = value
	if p.got(kwAs) || p.isName(p.tok) {
		p.name(n)
	}
	return p.finish(n)
}

func (p *parser) from() *Node {
	n := p.node(From)
	p.closeList(kwFrom)
	sources := childrenOf(n)
	sources.add(p.relation())
	for {
		op := InnerJoin
		switch p.tok {
		case kwJoin, kwInner:
		case kwLeft:
			op = LeftJoin
		case kwRight:
			op = RightJoin
			p.since(release.RightJoin, "RIGHT JOIN", p.here())
		case kwFull:
			op = FullJoin
		default:
			return p.finish(n)
		}
		if n.first.next != nil {
			p.since(release.SeveralJoins, "a second join", p.here())
		}
		sources.add(p.join(op))
	}
}

func (p *parser) relation() *Node {
	n := p.node(Relation)
	p.sourceName(n)
	if p.got(kwAs) || p.isName(p.tok) && !p.atClauseAfterRelation() {
		n.first = p.node(Name)
		p.sourceName(n.first)
		p.finish(n.first)
	}
	return p.finish(n)
}

// atClauseAfterRelation tells EMIT and PARTITION from aliases of those names.
func (p *parser) atClauseAfterRelation() bool {
	next := p.peek(1)
	return p.tok == kwEmit && (next == kwChanges || next == kwFinal) || p.tok == kwPartition && next == kwBy
}

func (p *parser) join(op Op) *Node {
	n := p.node(Join)
	n.Op = op
	if p.tok != kwJoin {
		p.next()
		if op != InnerJoin {
			p.got(kwOuter)
		}
	}
	p.want(kwJoin)
	parts := childrenOf(n)
	parts.add(p.relation())
	if p.tok == kwWithin {
		parts.add(p.within())
	} else if p.tok != kwOn {
		p.expected("WITHIN or ON")
	}
	if p.tok != kwOn {
		p.expected("ON")
	}
	parts.add(p.clause(On))
	return p.finish(n)
}

func (p *parser) within() *Node {
	n := p.node(Within)
	parts := childrenOf(n)
	p.next()
	pair := p.got(tokLeftParen)
	parts.add(p.duration(Duration, p.here()))
	if pair {
		p.want(tokComma)
		parts.add(p.duration(Duration, p.here()))
		p.want(tokRightParen)
	}
	if p.tok == kwGrace {
		p.since(release.JoinGrace, "GRACE PERIOD on a join", p.here())
		parts.add(p.grace())
	}
	return p.finish(n)
}

func (p *parser) grace() *Node {
	start := p.here()
	p.want(kwGrace)
	p.want(kwPeriod)
	return p.duration(Grace, start)
}

func (p *parser) window() *Node {
	n := p.node(Window)
	parts := childrenOf(n)
	p.next()
	if p.tok == tokWord && p.peek(1) != tokLeftParen {
		p.name(n)
	}
	switch {
	case p.got(kwTumbling):
		n.Op = Tumbling
	case p.got(kwHopping):
		n.Op = Hopping
	case p.got(kwSession):
		n.Op = Session
	default:
		p.expected("TUMBLING, HOPPING or SESSION")
	}
	p.want(tokLeftParen)
	if n.Op != Session {
		p.want(kwSize)
	}
	parts.add(p.duration(Duration, p.here()))
	if n.Op == Hopping {
		p.want(tokComma)
		start := p.here()
		p.want(kwAdvance)
		p.want(kwBy)
		parts.add(p.duration(Advance, start))
	}
	if p.gotPair(tokComma, kwRetention) {
		start := p.tokens[p.index-1].start
		p.since(release.WindowRetention, "RETENTION", start)
		parts.add(p.duration(Retention, start))
	}
	if p.got(tokComma) {
		p.since(release.WindowRetention, "GRACE PERIOD", p.here())
		parts.add(p.grace())
	}
	p.closeList(tokRightParen)
	return p.finish(n)
}

// keys parses GROUP BY or PARTITION BY, where (a, b) means a, b.
func (p *parser) keys(kind Kind) *Node {
	n := p.node(kind)
	p.next()
	p.want(kwBy)
	element := (*parser).value
	if !release.PlainGroupBy.In(p.options.Version) {
		element = (*parser).expression
	}
	if p.tok == tokLeftParen && p.opensList() {
		p.enclosedList(n, tokLeftParen, tokRightParen, false, element)
	} else {
		p.list(n, element)
	}
	if kind == PartitionBy && n.first.next != nil {
		p.since(release.SeveralKeys, "PARTITION BY with several expressions", n.Span.Start)
	}
	return p.finish(n)
}

// opensList reports whether the current parenthesis holds a comma of its own.
func (p *parser) opensList() bool {
	depth := 0
	for _, t := range p.tokens[p.index:] {
		switch t.kind {
		case tokLeftParen, tokLeftBracket:
			depth++
		case tokRightParen, tokRightBracket:
			depth--
		}
		if depth == 0 || depth == 1 && t.kind == tokComma {
			return depth == 1
		}
	}
	return false
}
