package syntax

import (
	"errors"
	"io"

	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/pool"
)

// Tree is a parsed text.
type Tree struct {
	File *File
	// Version is the server version that the text was read as.
	Version Version
	// Statements holds those that could be read. A span runs to the semicolon.
	Statements []*Node
	// Tokens holds every token and comment in order, under [KeepTokens].
	Tokens []Token
	// Warnings marks where ksqlDB will do what the author surely did not mean.
	Warnings []*Error
}

// Parse reads a statement or a script. The error joins an [*Error] for each
// broken statement; the tree is never nil and holds the others.
func Parse(text string, opts ...Option) (*Tree, error) {
	r := newReader(&owningReaders, text, opts)
	defer r.Close()
	p := &r.parser
	tree := &Tree{File: p.file(), Version: r.Version()}
	var errs []error
	for {
		more := r.More()
		if more {
			statement, err := r.Next()
			if err != nil {
				errs = append(errs, err)
			} else {
				tree.Statements = append(tree.Statements, statement)
			}
		}
		if p.keepTokens {
			tree.Tokens = p.appendTokens(tree.Tokens)
		}
		if !more {
			tree.Warnings = r.Warnings()
			return tree, errors.Join(errs...)
		}
	}
}

// parseFragment reads a text that is one name, type or the like.
func parseFragment(text string, opts []Option, rule func(*parser) *Node) (*Node, error) {
	r := newReader(&owningReaders, text, opts)
	defer r.Close()
	if r.unreadable != nil {
		return nil, r.unreadable
	}
	p := &r.parser
	p.scanStatement()
	n, err := p.parse(func(p *parser) *Node {
		n := rule(p)
		if p.tok != tokEnd {
			p.expected(tokEnd.String())
		}
		return n
	})
	if err != nil {
		return nil, err
	}
	return n, nil
}

// Tokens cuts any text into tokens and comments without parsing it, so every
// keyword is a [KeywordToken]. Spans point into the returned file.
func Tokens(text string, opts ...Option) (*File, []Token, error) {
	r := NewReader(text, opts...)
	defer r.Close()
	p := &r.parser
	if r.unreadable != nil {
		return nil, nil, r.unreadable
	}
	var all []Token
	for {
		p.scanStatement()
		if p.oversized {
			return nil, nil, p.oversizedError()
		}
		all = p.appendTokens(all)
		if p.tokens[0].kind == tokEnd {
			return p.file(), all, nil
		}
	}
}

// Split returns the statements of a script as they are written, each from its
// first token to its semicolon. It does not parse them, and fails only where it
// cannot tell where a statement ends.
func Split(text string, opts ...Option) ([]string, error) {
	file, tokens, err := Tokens(text, opts...)
	if err != nil {
		return nil, err
	}
	var statements []string
	open := Span{Start: -1}
	for _, t := range tokens {
		written := file.Text[t.Span.Start:t.Span.End]
		if t.Class == CommentToken {
			continue
		}
		if cause := unclosed(written); t.Class == InvalidToken && cause != "" {
			return nil, file.Errorf(t.Span.Start, "%s", cause)
		}
		if open.Start < 0 {
			open.Start = t.Span.Start
		}
		if open.End = t.Span.End; written == ";" {
			statements = append(statements, file.Text[open.Start:open.End])
			open.Start = -1
		}
	}
	if open.Start >= 0 {
		statements = append(statements, file.Text[open.Start:open.End])
	}
	return statements, nil
}

// Reader parses one statement at a time, reusing its memory. It is not safe for
// concurrent use.
type Reader struct {
	parser     parser
	scanned    bool   // the lexer holds a statement that Next has not returned
	unreadable *Error // why the text as a whole is refused
	failures   int    // broken statements so far
}

// Readers whose trees take their memory with them have a pool of their own, so
// that they do not empty the buffers of those that reuse it.
var reusingReaders, owningReaders pool.Pool[Reader]

// NewReader starts reading text. The caller should Close the reader.
func NewReader(text string, opts ...Option) *Reader { return newReader(&reusingReaders, text, opts) }

func newReader(from *pool.Pool[Reader], text string, opts []Option) *Reader {
	r := from.Get(len(text))
	p := &r.parser
	p.owned = from == &owningReaders
	for _, opt := range opts {
		opt(&p.options)
	}
	p.lexer.version = p.options.version
	p.defineAll(p.options.variables)
	if r.unreadable = p.open(text); r.unreadable != nil {
		p.load("")
	}
	return r
}

// open decodes text and hands it to the lexer.
func (p *parser) open(text string) *Error {
	if len(text) > MaxInputSize {
		return p.file().Errorf(0, "the text is larger than the limit of %d MiB", MaxInputSize>>20)
	}
	if hasByteOrderMark(text) {
		var invalid int
		if text, invalid = decode(text); invalid >= 0 {
			p.text = text
			return p.file().Errorf(int32(invalid), "the text is not valid UTF-16")
		}
	}
	if ascii := p.load(text); !ascii {
		if invalid := firstInvalidUTF8(text); invalid >= 0 {
			return p.file().Errorf(int32(invalid), "the text is not valid UTF-8; save it as UTF-8, or as UTF-16 with a byte order mark")
		}
	}
	return nil
}

// More reports whether a statement, sound or broken, is left.
func (r *Reader) More() bool {
	if r.unreadable != nil {
		return true
	}
	p := &r.parser
	if !r.scanned {
		if p.offset == len(p.text) {
			p.tokens, p.comments = p.tokens[:0], p.comments[:0]
			return false
		}
		p.scanStatement()
		r.scanned = true
	}
	return p.tokens[0].kind != tokEnd
}

// Next returns the next statement, an [*Error] if it is broken, or [io.EOF].
// The node and its strings are valid until the next call of Next or Close.
func (r *Reader) Next() (*Node, error) {
	if err := r.unreadable; err != nil {
		r.unreadable = nil
		return nil, err
	}
	if !r.More() {
		return nil, io.EOF
	}
	r.scanned = false
	statement, err := r.parser.parse((*parser).statement)
	if err != nil {
		return nil, r.failed(err)
	}
	return statement, nil
}

// failed counts an error and gives up past MaxErrors, since an error takes far
// more memory than the text that causes it.
func (r *Reader) failed(err *Error) *Error {
	if r.failures++; r.failures > MaxErrors {
		p := &r.parser
		p.offset = len(p.text)
		return p.file().Errorf(p.tokens[0].start, "more than the limit of %d statements are broken; the rest is not read", MaxErrors)
	}
	return err
}

// Text returns the text that spans point into; see [File].
func (r *Reader) Text() string { return r.parser.text }

// Version returns the server version that the reader was given.
func (r *Reader) Version() Version { return r.parser.options.version }

// Warnings returns the warnings about the text read so far; see [Tree.Warnings].
func (r *Reader) Warnings() []*Error {
	var all []*Error
	for _, w := range r.parser.warnings {
		all = append(all, r.parser.file().Errorf(w.offset, "%s", w.message))
	}
	return all
}

// Close hands the reader's memory on. The reader must not be used again.
func (r *Reader) Close() {
	p := &r.parser
	to, size := &reusingReaders, max(cap(p.upper), cap(p.tokens), p.expanded)
	if p.owned {
		to = &owningReaders
		p.upper, p.folded, p.slab, p.used, p.strings, p.chainTail = nil, "", nil, 0, arena.Text{}, nil
	}
	p.text, p.source, p.options, p.variables = "", nil, options{}, variables{}
	p.warnings, r.scanned, r.unreadable, r.failures = p.warnings[:0], false, nil, 0
	to.Put(r, size)
}
