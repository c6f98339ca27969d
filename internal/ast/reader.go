package ast

import (
	"errors"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/pool"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Tree is a parsed text.
type Tree struct {
	File *File
	// Version is the server version that the text was read as.
	Version syntax.Version
	// Statements holds those that could be read. A span runs to the semicolon.
	Statements []*Node
	// Broken holds those that could not.
	Broken []Broken
	// Tokens holds every token and comment in order, from [ParseVerbatim].
	Tokens []Token
	Traps  []Trap
	// UsedVariables holds the upper-case names of those that were substituted.
	UsedVariables map[string]bool
}

// Broken is a statement that could not be read.
type Broken struct {
	Err *syntax.Error
	// At is the token at fault, inside Statement.
	At, Statement Span
	// IsQuery says that it is surely about a stream, a table or a type.
	IsQuery bool
	// Name is what it was about to create, if the parser got that far.
	Name string
}

// Parse reads a statement or a script. The error joins a [*syntax.Error] for each
// broken statement; the tree is never nil and holds the others.
func Parse(text string, opts ...syntax.Option) (*Tree, error) {
	return parseTree(text, opts, mode{watch: true})
}

// ParseVerbatim is [Parse] for a formatter: it keeps the tokens, and leaves
// ${variables} as they are written.
func ParseVerbatim(text string, opts ...syntax.Option) (*Tree, error) {
	return parseTree(text, opts, mode{keepVariables: true, keepTokens: true})
}

func parseTree(text string, opts []syntax.Option, m mode) (*Tree, error) {
	r := newReader(&owningReaders, text, opts)
	defer r.Close()
	p := &r.parser
	p.mode = m
	tree := &Tree{File: p.file(), Version: r.Version()}
	var errs []error
	for {
		more := r.More()
		if more {
			statement, err := r.Next()
			if err != nil {
				errs, tree.Broken = append(errs, err), append(tree.Broken, p.broken(err))
			} else {
				tree.Statements = append(tree.Statements, statement)
			}
		}
		if p.keepTokens {
			tree.Tokens = p.appendTokens(tree.Tokens)
		}
		if !more {
			tree.Traps, tree.UsedVariables = slices.Clone(p.traps), p.usedNames
			return tree, errors.Join(errs...)
		}
	}
}

// broken describes the statement that has just failed.
func (p *parser) broken(err *syntax.Error) Broken {
	b := Broken{Err: err, At: Span{p.failedAt, p.failedAt}, Name: p.creating}
	if len(p.tokens) == 0 || p.text == "" {
		b.Statement = Span{0, int32(len(p.file().Text))}
		return b
	}
	b.Statement = Span{p.tokens[0].start, int32(p.offset)}
	if t := p.tokens[min(p.index, len(p.tokens)-1)]; t.start == p.failedAt {
		b.At.End = t.end
	}
	first := p.tokens[0].kind
	b.IsQuery = (p.creating != "" || first == kwSelect || first == kwInsert) &&
		!strings.Contains(p.folded[b.Statement.Start:b.Statement.End], "CONNECTOR")
	return b
}

// Warnings returns an error for each line that a bare "--" hides.
func (t *Tree) Warnings() []*syntax.Error { return hiddenLines(t.Traps, t.File) }

func hiddenLines(traps []Trap, file *File) (warnings []*syntax.Error) {
	for _, trap := range traps {
		if trap.Variable == "" {
			warnings = append(warnings, file.Errorf(trap.Span.Start, "%s", HiddenLine))
		}
	}
	return warnings
}

// parseFragment reads a text that is one name, type or the like.
func parseFragment(text string, opts []syntax.Option, rule func(*parser) *Node) (*Node, error) {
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
func Tokens(text string, opts ...syntax.Option) (*File, []Token, error) {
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

// Reader parses one statement at a time, reusing its memory. It is not safe for
// concurrent use.
type Reader struct {
	parser     parser
	scanned    bool          // the lexer holds a statement that Next has not returned
	unreadable *syntax.Error // why the text as a whole is refused
	rewriter   rewriter
	spare      [2]Node // for the rewriter
	failures   int     // broken statements so far
}

// NewReaderWith is [NewReader] for options that are already gathered.
func NewReaderWith(text string, options syntax.Options) *Reader {
	r := reusingReaders.Get(len(text))
	r.parser.options = options
	return r.start(text)
}

// Readers whose trees take their memory with them have a pool of their own, so
// that they do not empty the buffers of those that reuse it.
var reusingReaders, owningReaders pool.Pool[Reader]

// NewReader starts reading text. The caller should Close the reader.
func NewReader(text string, opts ...syntax.Option) *Reader {
	return newReader(&reusingReaders, text, opts)
}

func newReader(from *pool.Pool[Reader], text string, opts []syntax.Option) *Reader {
	r := from.Get(len(text))
	p := &r.parser
	p.owned = from == &owningReaders
	for _, opt := range opts {
		opt(&p.options)
	}
	return r.start(text)
}

func (r *Reader) start(text string) *Reader {
	p := &r.parser
	p.version = p.options.Version
	p.defineAll(p.options.Variables)
	r.unreadable = p.open(text)
	if r.unreadable != nil {
		p.load("")
	}
	return r
}

// open decodes text and hands it to the lexer.
func (p *parser) open(text string) *syntax.Error {
	if len(text) > syntax.MaxInputSize {
		return p.errorf(0, "the text is larger than the limit of %d MiB", syntax.MaxInputSize>>20)
	}
	if hasByteOrderMark(text) {
		var invalid int
		text, invalid = decode(text)
		if invalid >= 0 {
			p.text = text
			return p.errorf(int32(invalid), "the text is not valid UTF-16")
		}
	}
	if ascii := p.load(text); !ascii {
		if invalid := firstInvalidUTF8(text); invalid >= 0 {
			return p.errorf(int32(invalid),
				"the text is not valid UTF-8; save it as UTF-8, or as UTF-16 with a byte order mark")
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

// Next returns the next statement, or why it is broken. Call [Reader.More] first.
// The node and its strings are valid until the next call of Next or Close.
func (r *Reader) Next() (*Node, *syntax.Error) {
	if err := r.unreadable; err != nil {
		r.unreadable = nil
		return nil, err
	}
	r.scanned = false
	statement, err := r.parser.parse((*parser).statement)
	if err != nil {
		return nil, r.failed(err)
	}
	return statement, nil
}

// NextCanonical is [Reader.Next] and then [Canonicalize], with no allocation.
func (r *Reader) NextCanonical() (*Node, *syntax.Error) {
	statement, err := r.Next()
	if err == nil {
		r.rewriter.strings.Reset()
		r.rewriter.spare = r.spare[:]
		r.rewriter.statement(statement)
	}
	return statement, err
}

// Only is the short cut for the usual input, a single statement, which needs no
// tree of its own. It returns the canonical statement without OR REPLACE or IF NOT
// EXISTS, or nil if the text is anything but one sound statement with no [Trap].
// The caller then takes its general route, which also reports the errors.
func (r *Reader) Only() *Node {
	if !r.More() {
		return nil
	}
	r.parser.watch = true
	statement, err := r.NextCanonical()
	if err != nil || r.More() || len(r.parser.traps) > 0 {
		return nil
	}
	statement.DropSubmission()
	return statement
}

// failed counts an error and gives up past syntax.MaxErrors, since an error takes far
// more memory than the text that causes it.
func (r *Reader) failed(err *syntax.Error) *syntax.Error {
	r.failures++
	if r.failures > syntax.MaxErrors {
		p := &r.parser
		p.offset = len(p.text)
		return p.errorf(p.tokens[0].start, "more than the limit of %d statements are broken; the rest is not read",
			syntax.MaxErrors)
	}
	return err
}

// Text returns the text that spans point into; see [File].
func (r *Reader) Text() string { return r.parser.text }

// Version returns the server version that the reader was given.
func (r *Reader) Version() syntax.Version { return r.parser.options.Version }

// Warnings is [Tree.Warnings] for the text read so far.
func (r *Reader) Warnings() []*syntax.Error { return hiddenLines(r.parser.traps, r.parser.file()) }

// Close hands the reader's memory on. The reader must not be used again.
func (r *Reader) Close() {
	p := &r.parser
	to, size := &reusingReaders, max(cap(p.upper), cap(p.tokens), p.expanded)
	if p.owned {
		to = &owningReaders
		p.upper, p.folded, p.slab, p.used, p.strings, p.chainTail = nil, "", nil, 0, arena.Text{}, nil
	}
	p.text, p.source, p.options, p.mode, p.variables = "", nil, syntax.Options{}, mode{}, variables{}
	p.traps, r.scanned, r.unreadable, r.failures = p.traps[:0], false, nil, 0
	clear(r.spare[:]) // they point into the text
	to.Put(r, size)
}
