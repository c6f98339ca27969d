package schema

import (
	"bytes"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/emicklei/proto"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// symbol is a Protobuf message or, without one, an enum.
type symbol struct {
	place
	name    string // in full
	message *proto.Message
}

var parserError = lazy.Regexp(`<input>:(\d+):(\d+)(?::| =) (.*)`)

func (d *document) parseProtobuf() {
	file, err := proto.NewParser(bytes.NewReader(d.tameProtobuf())).Parse()
	if err != nil {
		fault := d.Errorf(int32(len(d.Text)), "%v", err)
		if parts := parserError().FindStringSubmatch(err.Error()); parts != nil {
			line, _ := strconv.Atoi(parts[1]) // the pattern allows only digits
			column, _ := strconv.Atoi(parts[2])
			fault = &syntax.Error{Position: syntax.Position{File: d.Name, Line: line, Column: column}, Message: parts[3]}
		}
		must(fault)
	}
	d.file, d.symbols = file, map[string]*symbol{}
	scope := ""
	for _, element := range file.Elements {
		if p, ok := element.(*proto.Package); ok {
			scope = p.Name
		}
	}
	d.top = d.declare(scope, file.Elements)
}

// tameProtobuf enforces the limits, and blanks what gives no column and would
// trip the parser: comments, escapes, and the body of an rpc, in which it would
// wait for ever for a missing brace.
func (d *document) tameProtobuf() []byte {
	var depth, length int
	var previous rune
	rpc := -1 // the depth of the rpc whose body this is
	return d.uncomment(func(kind rune, token []byte, at place) {
		length += len(token)
		switch kind {
		case scanner.String, scanner.Char:
			length -= len(token) - 1
			for i, c := range token {
				if c == '\\' || c == '"' {
					token[i] = ' '
				}
			}
			token[0], token[len(token)-1] = '"', '"'
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if strings.ContainsRune(";,{}", kind) {
			length = 0
		}
		switch {
		case depth > maxDepth:
			at.fail("the schema nests more than %d levels deep", maxDepth)
		case length > maxDeclaration:
			at.fail("this declaration is longer than %d bytes", maxDeclaration)
		case rpc >= 0:
			blank(token)
			if depth == rpc {
				rpc = -1
			}
		case depth < 0:
			at.fail("this bracket closes nothing")
		case previous == ')' && kind == '{':
			rpc, token[0] = depth-1, ';'
		}
		previous = kind
	})
}

// declare notes the messages and enums at every depth, and returns the outermost.
func (d *document) declare(scope string, elements []proto.Visitee) (names []string) {
	for _, element := range elements {
		var s symbol
		if m, ok := element.(*proto.Message); ok && !m.IsExtend {
			s = symbol{place{d, m.Position.Offset}, m.Name, m}
		} else if e, ok := element.(*proto.Enum); ok {
			s = symbol{place{d, e.Position.Offset}, e.Name, nil}
		} else {
			continue
		}
		s.name = s.qualify(scope, s.name)
		if d.symbols[s.name] != nil {
			s.fail("%s is defined twice", s.name)
		}
		d.symbols[s.name], names = &s, append(names, s.name)
		if s.message != nil {
			d.declare(s.name, s.message.Elements)
		}
	}
	return names
}
