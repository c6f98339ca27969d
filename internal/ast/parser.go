package ast

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// parser is a recursive-descent parser over one statement's tokens. This file
// has its machinery; the grammar is in the parse_*.go files. A syntax error
// unwinds as a panic with an *syntax.Error, which parse alone recovers.
type parser struct {
	lexer
	options syntax.Options
	mode
	variables

	source *File // made on first use
	index  int
	tok    tokenKind // the kind of tokens[index]

	depth      int
	creating   string           // the name in the current CREATE, once it is read
	failedAt   int32            // the offset of the latest error
	persistent bool             // inside a query that the server stores
	itemStart  int              // the index of the current select item's first token
	chainTail  *Node            // the last operand of the latest And or Or
	seen       map[string]*Node // empty between uses; see refuseRepeats

	slab    []Node
	used    int
	strings arena.Text
	owned   bool // trees outlive the parser, so memory is never reused
}

// mode is what only some callers need of a parser.
type mode struct {
	keepVariables bool // leave them as they are written, defined or not
	keepTokens    bool
	watch         bool // note the variables that strings mention
}

func (p *parser) file() *File {
	if p.source == nil {
		p.source = &File{Name: p.options.Filename, Text: p.text}
	}
	return p.source
}

// parse reads the statement that the lexer holds by the given rule.
func (p *parser) parse(rule func(*parser) *Node) (statement *Node, err *syntax.Error) {
	if p.oversized {
		return nil, p.oversizedError()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err, _ = cause.(*syntax.Error)
			if err == nil {
				err = p.errorf(p.tokens[0].start, "internal error: %v", cause)
			}
			statement = nil
		}
	}()
	p.reserveNodes()
	p.index, p.tok, p.depth, p.persistent, p.itemStart, p.inUse = 0, p.tokens[0].kind, 0, false, -1, nil

	p.creating = ""
	statement = rule(p)
	if p.tok == tokSemicolon {
		statement.Span.End = p.tokens[p.index].end
	} else if p.tok != tokEnd {
		p.expected(`";"`)
	}
	// Operator chains grow a tree without recursion, so its height needs a check
	// of its own. A short statement cannot be tall.
	if len(p.tokens) > syntax.MaxDepth/2 {
		if deep := statement.tooDeep(syntax.MaxDepth); deep != nil {
			p.failTooDeep(deep.Span.Start)
		}
	}
	p.applyVariableCommand(statement)
	return statement, nil
}

func (p *parser) next() {
	p.index++
	p.tok = p.tokens[p.index].kind
}

// peek returns the kind of the token n after the current one.
func (p *parser) peek(n int) tokenKind { return p.tokens[p.index+n].kind }

func (p *parser) got(kind tokenKind) bool {
	if p.tok != kind {
		return false
	}
	p.next()
	return true
}

// gotPair takes two tokens or neither, for keywords that may also be names.
func (p *parser) gotPair(first, second tokenKind) bool {
	if p.tok != first || p.peek(1) != second {
		return false
	}
	p.next()
	p.next()
	return true
}

func (p *parser) want(kind tokenKind) {
	if p.tok != kind {
		p.expected(kind.String())
	}
	p.next()
}

// closeList takes the token that ends a list with commas.
func (p *parser) closeList(closer tokenKind) {
	if p.tok != closer {
		p.expectedInList(closer)
	}
	p.next()
}

// here returns the offset of the current token.
func (p *parser) here() int32 { return p.tokens[p.index].start }

// descend counts one level of recursion; the caller undoes it. A level of the
// tree takes up to three, so this refuses nothing that the height check allows.
func (p *parser) descend() {
	p.depth++
	if p.depth > 3*syntax.MaxDepth {
		p.failTooDeep(p.here())
	}
}

// node starts a node at the current token.
func (p *parser) node(kind Kind) *Node { return p.nodeAt(kind, p.here()) }

func (p *parser) nodeAt(kind Kind, start int32) *Node {
	n := &p.slab[p.used]
	p.used++
	n.Kind, n.Span.Start = kind, start
	return n
}

// reserveNodes readies enough zeroed nodes for the current statement, which has
// no more of them than it has tokens. Nodes in an earlier slab stay where they are.
func (p *parser) reserveNodes() {
	if !p.owned {
		clear(p.slab[:p.used])
		p.used = 0
		p.strings.Reset()
	}
	if len(p.slab)-p.used >= len(p.tokens) {
		return
	}
	spare := len(p.slab)
	if p.owned { // for the statements to come
		const bytesPerNode, largest = 12, 4096
		spare = min((len(p.text)-p.offset)/bytesPerNode, largest)
	}
	p.slab, p.used = make([]Node, len(p.tokens)+spare), 0
}

// finish ends a node at the last token taken.
func (p *parser) finish(n *Node) *Node {
	n.Span.End = p.tokens[p.index-1].end
	return n
}

// children appends to a node's children in constant time.
type children struct{ link **Node }

func childrenOf(n *Node) children { return children{&n.first} }

func (c *children) add(child *Node) { *c.link, c.link = child, &child.next }

// list parses one or more elements with commas between them as n's children.
func (p *parser) list(n *Node, element func(*parser) *Node) {
	for all := childrenOf(n); ; {
		all.add(element(p))
		if !p.got(tokComma) {
			return
		}
	}
}

// enclosedList parses a list between two tokens.
func (p *parser) enclosedList(n *Node, opener, closer tokenKind, mayBeEmpty bool, element func(*parser) *Node) *Node {
	p.want(opener)
	if !mayBeEmpty || p.tok != closer {
		p.list(n, element)
	}
	p.closeList(closer)
	return p.finish(n)
}

// isName reports whether a token of this kind can be a name. With no version,
// words that only newer servers reserve can: older ones store them bare.
func (p *parser) isName(kind tokenKind) bool {
	if kind < firstSometimesReserved {
		return kind >= tokVariable
	}
	return kind < firstAlwaysReserved && !refusesAsName(p.options.Version, kind)
}

// name takes a name as n's text.
func (p *parser) name(n *Node) {
	if t := &p.tokens[p.index]; t.kind == tokWord && !t.irregular {
		n.text, n.plain = p.folded[t.start:t.end], true
	} else {
		// In backticks, a kept variable would no longer be one.
		n.text, n.plain = p.unusualName(t), t.kind == tokVariable && p.keepVariables
	}
	p.next()
}

func (p *parser) unusualName(t *token) string {
	switch {
	case !p.isName(t.kind):
		p.expectedName("a name")
	case t.kind == tokVariable:
		return p.variableAsName(t)
	case t.kind == tokQuoted:
		if t.end-t.start == 2 {
			p.fail(t.start, "a name cannot be empty; a string takes single quotes")
		}
		return p.substituteIfUsed(p.unquote(t), t.start)
	}
	t.named = true
	return strings.ToUpper(p.folded[t.start:t.end])
}

func (p *parser) nameNode() *Node {
	n := p.node(Name)
	p.name(n)
	return p.finish(n)
}

// sourceName takes the name of a stream or table, or an alias for one.
func (p *parser) sourceName(n *Node) {
	t := &p.tokens[p.index]
	p.name(n)
	if n.plain && strings.IndexByte(n.text, '@') < 0 || p.keepVariables && strings.Contains(n.text, "${") {
		return
	}
	for _, c := range []byte(n.text) {
		if c == '@' || !isWordByte(c) && c != '-' && (c < 'a' || c > 'z') {
			p.fail(t.start, `a stream or table name may hold only letters, digits, "_" and "-"`)
		}
	}
}

// typeName takes the name of a type, which ignores case even when quoted.
func (p *parser) typeName(n *Node) {
	p.name(n)
	if !n.plain {
		n.text = strings.ToUpper(n.text)
	}
}

// unquote returns the value of a string or a quoted name.
func (p *parser) unquote(t *token) string {
	inner := p.text[t.start+1 : t.end-1]
	if !t.irregular {
		return inner
	}
	quote, value := p.text[t.start], p.strings.Spare()
	for i := 0; i < len(inner); i++ {
		value = append(value, inner[i])
		if inner[i] == quote {
			i++
		}
	}
	return p.strings.Keep(value)
}

// since refuses a feature that the chosen version lacks.
func (p *parser) since(rule release.Rule, feature string, at int32) {
	if !rule.In(p.options.Version) {
		p.fail(at, "%s needs ksqlDB %s or later, and the server version is %s", feature, rule, p.options.Version)
	}
}
