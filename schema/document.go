package schema

import (
	"bytes"
	"fmt"
	"strings"
	"text/scanner"

	"github.com/emicklei/proto"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// document is the parsed text of one schema. It does not change once parsed.
type document struct {
	ast.File
	format string
	path   string // what a relative reference starts from

	root    *node            // Avro and JSON Schema
	names   map[string]*node // Avro's named types, or the schemas with an $id
	file    *proto.Proto
	symbols map[string]*symbol // Protobuf's messages and enums
	top     []string           // those of them that are not nested
}

// parse reads a schema's text. name is for positions.
func parse(name, path, format, text string) (_ *document, err error) {
	defer catch(name, &err)
	d := &document{File: ast.File{Name: name}, format: format, path: path, names: map[string]*node{}}
	if len(text) > maxSize {
		place{d, 0}.fail("the schema is larger than %d MiB", maxSize>>20)
	}
	d.Text, _, err = transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	must(err)
	switch format {
	case property.Avro:
		d.root = d.parseJSON(d.uncomment(func(rune, []byte, place) {}))
		d.indexAvro(d.root, "")
	case property.Protobuf:
		d.parseProtobuf()
	default:
		d.root = d.parseJSON([]byte(d.Text))
		d.indexJSON(d.root)
	}
	return d, nil
}

// uncomment returns the text with spaces for its comments, so that places stay as
// they are. visit sees each other token, and may overwrite it.
func (d *document) uncomment(visit func(kind rune, token []byte, at place)) []byte {
	text := []byte(d.Text)
	var s scanner.Scanner
	s.Init(strings.NewReader(d.Text))
	s.Mode &^= scanner.SkipComments
	s.Error = func(s *scanner.Scanner, message string) {
		if strings.HasSuffix(message, "not terminated") { // the rest is about Go's own literals
			place{d, s.Offset}.fail("%s", message)
		}
	}
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		if token := text[s.Offset:s.Pos().Offset]; kind == scanner.Comment {
			blank(token)
		} else {
			visit(kind, token, place{d, s.Offset})
		}
	}
	return text
}

func blank(text []byte) {
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		for i := range line {
			line[i] = ' '
		}
	}
}

// place is a byte of a document.
type place struct {
	doc    *document
	offset int
}

// failure unwinds to [catch].
type failure struct{ error }

func (p place) fail(format string, args ...any) {
	must(&syntax.Error{Position: p.doc.Position(int32(p.offset)), Message: fmt.Sprintf(format, args...)})
}

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// catch turns a failure into an error, and so too the panic of a parser that is not ours.
func catch(name string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		*err = fmt.Errorf("%s: the schema cannot be read: %v", name, cause)
	}
}
