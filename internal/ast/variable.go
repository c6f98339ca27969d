package ast

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// variables substitutes ${name}. The server pastes values into the text and
// parses it again; here a value becomes exactly one name or literal, or part of
// a string, so it cannot change the statement around it and places stay true.
type variables struct {
	values    map[string]string // by upper-case name
	expanded  int               // bytes added so far
	inUse     map[string]bool   // see substituteIfUsed
	usedNames map[string]bool   // in upper case, if the parser watches
}

func (v *variables) define(name, value string) {
	if v.values == nil {
		v.values = map[string]string{}
	}
	v.values[strings.ToUpper(name)] = value
}

func (v *variables) defineAll(values map[string]string) {
	if len(values) == 0 {
		return
	}
	for name, value := range values {
		v.define(name, value)
	}
}

// applyVariableCommand carries out a DEFINE or an UNDEFINE.
func (p *parser) applyVariableCommand(statement *Node) {
	switch statement.Kind {
	case Define:
		p.define(strings.Clone(statement.first.text), strings.Clone(statement.Child(String).text))
	case Undefine:
		delete(p.values, statement.first.text)
	}
}

func (p *parser) lookup(name string) (value string, defined bool) {
	name = strings.ToUpper(name)
	value, defined = p.values[name]
	if defined && p.watch {
		if p.usedNames == nil {
			p.usedNames = map[string]bool{}
		}
		p.usedNames[name] = true
	}
	return value, defined
}

// valueOf returns the value of a variable token.
func (p *parser) valueOf(t *token) string {
	written := p.text[t.start:t.end]
	p.since(release.Variables, "a variable", t.start)
	value, defined := p.lookup(written[2 : len(written)-1])
	if !defined {
		p.fail(t.start, UndefinedVariable+"%.64s is not defined", written[2:])
	}
	p.countExpansion(value, t.start)
	return value
}

func (p *parser) countExpansion(value string, at int32) {
	p.expanded += len(value)
	if p.expanded > syntax.MaxExpansion {
		p.fail(at, "variables expand to more than the limit of %d MiB", syntax.MaxExpansion>>20)
	}
	if firstInvalidUTF8(value) >= 0 {
		p.fail(at, "the value of a variable here is not valid UTF-8")
	}
}

// readValue reads the value of a variable token as KSQL, which read must use up.
func (p *parser) readValue(t *token, what string, read func(*parser) *Node) (n *Node) {
	inner := &parser{options: syntax.Options{Version: p.options.Version}, owned: true}
	inner.load(p.valueOf(t))
	inner.scanStatement()
	inner.reserveNodes()
	inner.tok = inner.tokens[0].kind
	defer func() {
		if recover() != nil || inner.tok != tokEnd || len(inner.comments) > 0 {
			p.fail(t.start, "the value of %.64s must be %s here", p.text[t.start:t.end], what)
		}
	}()
	return read(inner)
}

func (p *parser) variableAsName(t *token) string {
	if p.keepVariables {
		return p.text[t.start:t.end]
	}
	return p.readValue(t, "a name", (*parser).nameNode).text
}

func (p *parser) variableAsLiteral() *Node {
	t := &p.tokens[p.index]
	n := p.node(Variable)
	n.text = p.text[t.start:t.end]
	if !p.keepVariables {
		value := p.readValue(t, "a number, a boolean or a string in quotes", (*parser).literal)
		n.Kind, n.text = value.Kind, value.text
	}
	p.next()
	return p.finish(n)
}

// substituteString is substitute for a string, whose undefined variables it notes.
func (p *parser) substituteString(text string, at Span) string {
	return p.substitute(text, at.Start, func(string) bool { return true }, func(name string) {
		inConnector := p.tokens[0].kind == kwCreate && p.tokens[2].kind == kwConnector
		if p.watch && p.tokens[0].kind != kwDefine {
			p.traps = append(p.traps, Trap{at, name, inConnector})
		}
	})
}

// substitute replaces each ${name} or ${name:-default} whose name is wanted, and
// takes a dollar off $${name}. An undefined name stays as it is typed. So does
// everything while no variable at all is defined.
func (p *parser) substitute(text string, at int32, wanted func(name string) bool, undefined func(name string)) string {
	if p.keepVariables || !strings.Contains(text, "${") {
		return text
	}
	active := len(p.values) > 0
	var out strings.Builder
	for {
		before, inside, after, found := cutVariable(text)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		typed := text[len(before) : len(text)-len(after)]
		name, fallback, hasFallback := strings.Cut(inside, ":-")
		escaped := strings.HasSuffix(before, "$")
		value, defined := p.lookup(name)
		switch {
		case escaped && active:
			value = typed[1:]
		case escaped || !wanted(strings.ToUpper(name)):
			value = typed
		case defined:
			p.countExpansion(value, at)
		case hasFallback && active:
			value = fallback
		default:
			value = typed
			undefined(name)
		}
		out.WriteString(value)
		text = after
	}
}

// cutVariable cuts text around its first ${name}.
func cutVariable(text string) (before, name, after string, found bool) {
	for from := 0; ; {
		length := strings.IndexByte(text[from:], '}')
		if length < 0 {
			return text, "", "", false
		}
		end := from + length
		if start := strings.LastIndex(text[from:end], "${"); start >= 0 {
			return text[:from+start], text[from+start+2 : end], text[end+1:], true
		}
		from = end + 1
	}
}

// substituteIfUsed handles quoted names and property keys. The server does not
// look for variables there, but rewrites those that it found elsewhere in the
// statement.
func (p *parser) substituteIfUsed(text string, at int32) string {
	if len(p.values) == 0 {
		return text
	}
	result := p.substitute(text, at, func(name string) bool {
		if p.inUse == nil {
			p.inUse = p.variablesInUse()
		}
		return p.inUse[name]
	}, func(string) {})
	if result == "" && text != "" {
		p.fail(at, "a name cannot be empty")
	}
	return result
}

func (p *parser) variablesInUse() map[string]bool {
	inUse := map[string]bool{}
	for i, t := range p.tokens {
		if t.kind != tokVariable && (t.kind != tokString || p.tokens[i+1].kind == tokEquals) {
			continue
		}
		for _, name, rest, found := cutVariable(p.text[t.start:t.end]); found; _, name, rest, found = cutVariable(rest) {
			inUse[strings.ToUpper(name)] = true
		}
	}
	return inUse
}
