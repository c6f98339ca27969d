package ast

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// commandParser reads the statements that define nothing. Their trees are just
// their words, since callers seldom look inside.
type commandParser struct {
	*parser
	words children
}

func (p *parser) command() *Node {
	n := p.node(Show)
	c := commandParser{p, childrenOf(n)}
	switch {
	case p.got(kwShow) || p.got(kwList):
		c.show()
	case p.got(kwDescribe):
		n.Kind = Describe
		c.describe()
	case p.got(kwExplain):
		n.Kind = Explain
		c.explain()
	case p.got(kwPrint):
		n.Kind = Print
		c.print()
	case p.got(kwTerminate):
		n.Kind = Terminate
		p.got(kwQuery)
		c.queries()
	case p.tok == kwPause || p.tok == kwResume:
		n.Kind = Pause
		if p.tok == kwResume {
			n.Kind = Resume
		}
		p.since(release.Pause, p.tok.String(), n.Span.Start)
		p.next()
		c.queries()
	case p.got(kwSet):
		n.Kind = Set
		c.assignment(p.stringLiteral())
	case p.gotPair(kwAlter, kwSystem):
		n.Kind = AlterSystem
		p.since(release.AlterSystem, "ALTER SYSTEM", n.Span.Start)
		c.assignment(p.stringLiteral())
	case p.got(kwUnset):
		n.Kind = Unset
		c.words.add(p.stringLiteral())
	case p.got(kwDefine):
		n.Kind = Define
		c.assignment(c.variableName())
	case p.got(kwUndefine):
		n.Kind = Undefine
		c.words.add(c.variableName())
	case p.gotPair(kwRun, kwScript):
		n.Kind = RunScript
		c.words.add(p.stringLiteral())
	case p.got(kwAssert):
		n.Kind = Assert
		p.since(release.Assert, "ASSERT", n.Span.Start)
		c.assert()
	default:
		p.expected("a statement such as CREATE, INSERT, SELECT or DROP")
	}
	return p.finish(n)
}

// keyword takes the current token as a Keyword if it is one of those given.
func (c *commandParser) keyword(choices ...tokenKind) bool {
	for _, choice := range choices {
		if c.tok == choice {
			c.take(keywordText[choice])
			return true
		}
	}
	return false
}

func (c *commandParser) wantKeyword(word tokenKind) {
	if !c.keyword(word) {
		c.expected(word.String())
	}
}

func (c *commandParser) take(text string) {
	n := c.node(Keyword)
	n.text = text
	c.next()
	c.words.add(c.finish(n))
}

func (c *commandParser) show() {
	switch start := c.here(); {
	case c.keyword(kwProperties, kwFunctions, kwTypes, kwConnectors):
	case c.keyword(kwVariables):
		c.since(release.Variables, "SHOW VARIABLES", start)
	case c.keyword(kwStreams, kwTables, kwTopics, kwQueries):
		c.keyword(kwExtended)
	case c.keyword(kwAll):
		c.wantKeyword(kwTopics)
		c.keyword(kwExtended)
	case c.keyword(kwSource, kwSink):
		c.wantKeyword(kwConnectors)
	case c.keyword(kwConnector):
		c.since(release.ConnectorPlugins, "SHOW CONNECTOR PLUGINS", start)
		c.wantKeyword(kwPlugins)
	default:
		c.expected("STREAMS, TABLES, TOPICS, QUERIES, TYPES, CONNECTORS, FUNCTIONS, PROPERTIES or VARIABLES")
	}
}

func (c *commandParser) describe() {
	start := c.here()
	switch {
	case c.isName(c.peek(1)) && c.keyword(kwFunction, kwConnector), c.keyword(kwExtended):
		c.words.add(c.nameNode())
		return
	case c.tok == kwStreams || c.tok == kwTables && release.DescribeAll.In(c.options.Version):
		c.since(release.DescribeAll, "DESCRIBE STREAMS", start)
		c.keyword(c.tok)
	default:
		c.words.add(c.nameNode())
	}
	start = c.here()
	if c.keyword(kwExtended) {
		c.since(release.ExtendedAfterName, "EXTENDED after the name", start)
	}
}

func (c *commandParser) explain() {
	if c.isName(c.tok) && c.peek(1) <= tokSemicolon {
		c.words.add(c.queryID())
		return
	}
	c.descend()
	c.words.add(c.statement())
	c.depth--
}

func (c *commandParser) queries() {
	if start := c.here(); c.keyword(kwAll) {
		c.since(release.TerminateAll, "ALL", start)
	} else {
		c.words.add(c.queryID())
	}
}

func (c *commandParser) queryID() *Node {
	t := c.tokens[c.index]
	n := c.nameNode()
	if t.kind >= tokWord && !release.FoldedQueryIDs.In(c.options.Version) {
		n.SetText(c.text[t.start:t.end])
	}
	return n
}

// resource takes a topic or subject. Its case matters, even when it is bare.
func (c *commandParser) resource() {
	t := c.tokens[c.index]
	if t.kind == tokString {
		c.words.add(c.stringLiteral())
		return
	}
	n := c.nameNode()
	n.Kind = String
	if t.kind >= tokWord {
		n.SetText(c.text[t.start:t.end])
	}
	c.words.add(n)
}

func (c *commandParser) print() {
	c.resource()
	if c.keyword(kwFrom) {
		c.wantKeyword(kwBeginning)
	}
	if c.tok == kwInterval || c.tok == kwSample {
		c.take("INTERVAL")
		c.words.add(c.integer())
	}
	if c.keyword(kwLimit) {
		c.words.add(c.integer())
	}
}

func (c *commandParser) assignment(target *Node) {
	c.words.add(target)
	if c.tok != tokEquals {
		c.expected(`"="`)
	}
	c.take("=")
	c.words.add(c.stringLiteral())
}

func (c *commandParser) variableName() *Node {
	c.since(release.Variables, "a variable", c.tokens[0].start)
	if c.tok < tokWord {
		c.expected("the name of a variable")
	}
	// The server lets a keyword name a variable.
	n, t := c.node(Name), &c.tokens[c.index]
	n.text, n.plain, t.named = strings.ToUpper(string(c.upper[t.start:t.end])), true, true
	c.next()
	return c.finish(n)
}

func (c *commandParser) assert() {
	if c.keyword(kwNot) {
		c.wantKeyword(kwExists)
	}
	switch {
	case c.keyword(kwTopic):
		c.resource()
		if c.tok == kwWith {
			c.words.add(c.properties((*parser).sourceProperty))
		}
	case c.keyword(kwSchema):
		if c.keyword(kwSubject) {
			c.resource()
		}
		// ID is too common a name to cost a keyword.
		if t := c.tokens[c.index]; string(c.upper[t.start:t.end]) == "ID" {
			c.take("ID")
			c.words.add(c.literal())
		}
	default:
		c.expected("TOPIC or SCHEMA")
	}
	if c.keyword(kwTimeout) {
		c.words.add(c.duration(Duration, c.here()))
	}
}
