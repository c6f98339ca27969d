package ast

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func (p *parser) statement() *Node {
	switch p.tok {
	case kwSelect:
		return p.query()
	case kwCreate:
		return p.create()
	case kwInsert:
		return p.insert()
	case kwDrop:
		return p.drop()
	case kwAlter:
		if p.peek(1) != kwSystem {
			return p.alter()
		}
	case tokSemicolon:
		p.fail(p.here(), `this ";" ends an empty statement, which ksqlDB refuses; remove it`)
	}
	return p.command()
}

func (p *parser) create() *Node {
	n := p.node(CreateStream)
	p.next()
	if p.tok == kwOr {
		p.since(release.OrReplace, "OR REPLACE", p.here())
		p.next()
		p.want(kwReplace)
		n.Flags |= OrReplace
	}
	replaces := n.Flags&OrReplace != 0
	if p.got(kwSource) {
		n.Flags |= SourceFlag
	}
	source := n.Flags&SourceFlag != 0
	switch {
	case p.got(kwStream):
		p.createSource(n)
	case p.got(kwTable):
		n.Kind = CreateTable
		p.createSource(n)
	case replaces:
		p.expected("STREAM or TABLE")
	case source && p.got(kwConnector) || !source && p.gotPair(kwSink, kwConnector):
		n.Kind = CreateConnector
		p.ifNotExists(n)
		p.name(n)
		n.first = p.properties((*parser).connectorProperty)
	case !source && p.got(kwType):
		n.Kind = CreateType
		p.ifNotExists(n)
		p.typeName(n)
		p.creating = n.text
		p.want(kwAs)
		n.first = p.dataType()
	default:
		p.expected("STREAM, TABLE, TYPE, SOURCE CONNECTOR or SINK CONNECTOR")
	}
	return p.finish(n)
}

func (p *parser) ifNotExists(n *Node) {
	start := p.here()
	if p.gotPair(kwIf, kwNot) {
		p.want(kwExists)
		n.Flags |= IfNotExists
		if n.Kind == CreateType || n.Kind == CreateConnector {
			p.since(release.IfExistsEverywhere, "IF NOT EXISTS here", start)
		}
	}
}

func (p *parser) createSource(n *Node) {
	if n.Flags&SourceFlag != 0 {
		p.since(release.SourceObjects, "a SOURCE stream or table", n.Span.Start)
	}
	p.ifNotExists(n)
	p.sourceName(n)
	p.creating = n.text
	parts := childrenOf(n)
	declared := p.tok == tokLeftParen
	if declared {
		columns := p.enclosedList(p.node(Columns), tokLeftParen, tokRightParen, false, (*parser).columnDef)
		p.refuseRepeats(columns, "column")
		parts.add(columns)
	}
	if p.tok == kwWith {
		parts.add(p.properties((*parser).sourceProperty))
	}
	if !declared && n.Flags&SourceFlag == 0 && p.got(kwAs) {
		p.persistent = true
		parts.add(p.query())
	} else if p.tok > tokSemicolon && n.first == nil {
		p.expected(`"(", WITH or AS`)
	}
}

func (p *parser) columnDef() *Node {
	n := p.fieldDef()
	n.Kind = ColumnDef
	start := p.here()
	switch {
	case p.got(kwKey):
		n.Op = Key
	case p.gotPair(kwPrimary, kwKey):
		p.since(release.PrimaryKey, "PRIMARY KEY", start)
		n.Op = PrimaryKey
	case p.got(kwHeaders):
		p.since(release.Headers, "HEADERS", start)
		n.Op = Headers
	case p.gotPair(kwHeader, tokLeftParen):
		p.since(release.Headers, "HEADER", start)
		n.Op, n.first.next = Header, p.stringLiteral()
		p.want(tokRightParen)
	}
	return p.finish(n)
}

func (p *parser) properties(element func(*parser) *Node) *Node {
	n := p.node(Properties)
	p.want(kwWith)
	p.enclosedList(n, tokLeftParen, tokRightParen, false, element)
	p.refuseRepeats(n, "property")
	return n
}

// sourceProperty parses a property whose key ignores case, however it is quoted.
func (p *parser) sourceProperty() *Node {
	t := p.tokens[p.index]
	n := p.connectorProperty()
	if !n.plain {
		if (t.kind == tokString || t.kind == tokQuoted) && len(p.values) == 0 && int(t.end-t.start) == len(n.text)+2 {
			n.text = p.folded[t.start+1 : t.end-1] // spares ToUpper its allocation
		}
		n.text = strings.ToUpper(n.text)
	}
	if p.options.Version != (syntax.Version{}) {
		p.since(property.Lookup(n.text).Since, n.text, t.start)
	}
	return n
}

func (p *parser) connectorProperty() *Node {
	n := p.node(Property)
	if t := &p.tokens[p.index]; p.got(tokString) {
		n.text = p.substituteIfUsed(p.unquote(t), t.start)
	} else {
		if p.tok >= firstAlwaysReserved { // the usual advice would change the key's case
			p.expectedWithHint("a key", p.tok.String()+" is a reserved word, so as a key it needs single quotes")
		}
		p.name(n)
	}
	if p.tok == tokDot {
		p.expectedWithHint(`"="`, "a key with dots needs single quotes")
	}
	p.want(tokEquals)
	n.first = p.literal()
	return p.finish(n)
}

// refuseRepeats fails at the second child of n that has some child's text.
func (p *parser) refuseRepeats(n *Node, what string) {
	// A small Bloom filter: a name is compared with the earlier ones only if its
	// hash, mark, has been seen before.
	var marks [4]uint64
	count := 0
	for child := n.first; child != nil; child = child.next {
		count++
		if count > 64 {
			p.refuseRepeatsAmongMany(n, what)
			return
		}
		mark := len(child.text)
		if mark > 0 {
			mark = mark*67 + int(child.text[0])*7 + int(child.text[mark/2])*29 + int(child.text[mark-1])
		}
		word, bit := &marks[mark>>6&3], uint64(1)<<(mark&63)
		for earlier := n.first; *word&bit != 0 && earlier != child; earlier = earlier.next {
			if earlier.text == child.text {
				p.failRepeated(child, earlier, what)
			}
		}
		*word |= bit
	}
}

func (p *parser) refuseRepeatsAmongMany(n *Node, what string) {
	if p.seen == nil {
		p.seen = map[string]*Node{}
	}
	for child := n.first; child != nil; child = child.next {
		if earlier := p.seen[child.text]; earlier != nil {
			p.seen = nil
			p.failRepeated(child, earlier, what)
		}
		p.seen[child.text] = child
	}
	for child := n.first; child != nil; child = child.next {
		delete(p.seen, child.text) // unlike clear, costs no more after a longer list
	}
}

func (p *parser) failRepeated(again, first *Node, what string) {
	at := p.file().Position(first.Span.Start)
	p.fail(again.Span.Start, "this %s is given twice; the first is at %d:%d", what, at.Line, at.Column)
}

func (p *parser) insert() *Node {
	n := p.node(InsertInto)
	parts := childrenOf(n)
	p.next()
	p.want(kwInto)
	p.sourceName(n)
	switch p.tok {
	case kwWith:
		p.since(release.QueryID, "INSERT INTO ... WITH", p.here())
		parts.add(p.properties((*parser).sourceProperty))
		fallthrough
	case kwSelect:
		p.persistent = true
		parts.add(p.query())
	case tokLeftParen:
		parts.add(p.enclosedList(p.node(Names), tokLeftParen, tokRightParen, false, (*parser).nameNode))
		fallthrough
	case kwValues:
		n.Kind = InsertValues
		values := p.node(Values)
		p.want(kwValues)
		parts.add(p.enclosedList(values, tokLeftParen, tokRightParen, true, (*parser).value))
	default:
		p.expected(`SELECT, VALUES, WITH or "("`)
	}
	return p.finish(n)
}

func (p *parser) drop() *Node {
	n := p.node(DropStream)
	p.next()
	name := (*parser).sourceName
	switch {
	case p.got(kwStream):
	case p.got(kwTable):
		n.Kind = DropTable
	case p.got(kwType):
		n.Kind, name = DropType, (*parser).typeName
	case p.got(kwConnector):
		n.Kind, name = DropConnector, (*parser).name
	default:
		p.expected("STREAM, TABLE, TYPE or CONNECTOR")
	}
	source := n.Kind == DropStream || n.Kind == DropTable
	if start := p.here(); p.gotPair(kwIf, kwExists) {
		n.Flags |= IfExists
		if !source {
			p.since(release.IfExistsEverywhere, "IF EXISTS here", start)
		}
	}
	name(p, n)
	if source && p.got(kwDelete) {
		p.want(kwTopic)
		n.Flags |= DeleteTopic
	}
	return p.finish(n)
}

func (p *parser) alter() *Node {
	n := p.node(AlterStream)
	p.since(release.Alter, "ALTER", n.Span.Start)
	p.next()
	if p.got(kwTable) {
		n.Kind = AlterTable
	} else if !p.got(kwStream) {
		p.expected("STREAM, TABLE or SYSTEM")
	}
	p.sourceName(n)
	p.list(n, (*parser).addColumn)
	p.refuseRepeats(n, "column")
	return p.finish(n)
}

func (p *parser) addColumn() *Node {
	p.want(kwAdd)
	// In ADD COLUMN INT the word is the column's name.
	if p.tok == kwColumn && p.peek(2) >= tokVariable {
		p.next()
	}
	n := p.fieldDef()
	n.Kind = ColumnDef
	return n
}
