// Package script says what a set of KSQL files defines.
//
// Statements are read in order. A later OR REPLACE, ALTER, DROP or TERMINATE
// amends an earlier definition, and a definition may refer to one that comes
// later. DEFINE and SET last to the end of their file, as in ksql-migrations.
package script

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/parallel"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Script is a set of definitions. Treat it and its trees as read-only; it is
// then safe for concurrent use.
type Script struct {
	// Definitions is in the order in which the objects were first defined.
	Definitions []*Definition
	// Skipped holds the statements that define nothing, as canonical trees, and
	// Notices has a line for each but SET and UNSET.
	Skipped []*ast.Node
	Notices []*syntax.Error
	// Warnings marks where ksqlDB will do what the author surely did not mean.
	Warnings []*syntax.Error

	// Server is the state that [FromState] was given, and otherwise nil.
	Server *cluster.State
	// Unreadable holds the server's objects whose text could not be read.
	Unreadable []Unreadable

	bySlot slots
}

// Definition is one object as a script finally defines it.
type Definition struct {
	Key identity.Key
	// Statement is canonical, with its ALTERs folded in and without OR REPLACE or
	// IF NOT EXISTS. Its spans point into File.
	Statement *ast.Node
	File      *ast.File
	// Settings holds what SET had in force, by key as typed.
	Settings map[string]string

	// QueryIDs names the queries that run the definition on a server: none if
	// they are gone, and several if an INSERT INTO was started more than once.
	QueryIDs []string
	// Rebuilt says that the server keeps no text for the object, so Statement was
	// made from its description, which leaves things out.
	Rebuilt bool
}

// Position returns where the defining statement starts.
func (d *Definition) Position() syntax.Position { return d.File.Position(d.Statement.Span.Start) }

// Query returns the definition's query, or nil if it has none.
func (d *Definition) Query() *ast.Node { return d.Statement.Child(ast.Query) }

// Sink returns the source that the definition's query writes, or "".
func (d *Definition) Sink() string {
	if d.Query() == nil {
		return ""
	}
	return d.Statement.Text()
}

// Reads returns the sources that the definition's query reads, in FROM order.
func (d *Definition) Reads() []string {
	var names []string
	for source := range d.Query().Child(ast.From).Children() {
		if source.Kind == ast.Join {
			source = source.First
		}
		names = append(names, source.Text())
	}
	return names
}

// Types returns the custom types that the definition uses, sorted.
func (d *Definition) Types() []string { return customTypes(d.Statement) }

func customTypes(statement *ast.Node) (names []string) {
	statement.Walk(func(n *ast.Node) bool {
		if n.Kind == ast.CustomType {
			names = append(names, n.Text())
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// Lookup returns the definition in the key's slot, or nil: the key of a stream
// finds a table of that name too.
func (s *Script) Lookup(key identity.Key) *Definition { return s.bySlot.get(key) }

// SelfContained reports whether the script defines every source and type that it uses.
func (s *Script) SelfContained() bool {
	lacks := func(kind identity.Kind, names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return s.Lookup(identity.Key{Kind: kind, Name: name}) == nil })
	}
	return !slices.ContainsFunc(s.Definitions, func(d *Definition) bool {
		return lacks(identity.Source, d.Reads()) || lacks(identity.Type, d.Types())
	})
}

// Parse reads one text. The error joins a [*syntax.Error] for every fault.
func Parse(text string, opts ...syntax.Option) (*Script, error) {
	tree, err := parseCanonical(text, opts)
	if err != nil {
		return nil, err
	}
	return build([]*ast.Tree{tree})
}

// ParseFiles reads several texts, in parallel, as one script.
func ParseFiles(files []File, opts ...syntax.Option) (*Script, error) {
	trees := make([]*ast.Tree, len(files))
	err := parallel.Each(len(files), func(i int) (err error) {
		trees[i], err = parseCanonical(files[i].Text, append(slices.Clip(opts), syntax.WithFilename(files[i].Name)))
		return err
	})
	if err != nil {
		return nil, err
	}
	return build(trees)
}

// Load reads files and folders as one script; see [ReadFiles].
func Load(paths []string, opts ...syntax.Option) (*Script, error) {
	files, err := ReadFiles(paths...)
	if err != nil {
		return nil, err
	}
	return ParseFiles(files, opts...)
}

func parseCanonical(text string, opts []syntax.Option) (*ast.Tree, error) {
	tree, err := ast.Parse(text, opts...)
	for _, statement := range tree.Statements {
		ast.Canonicalize(statement)
	}
	return tree, err
}

func keyOf(statement *ast.Node) identity.Key {
	kind, name, query := definition.Identify(statement)
	return identity.Key{Kind: identity.Kind(kind), Name: name, Query: query}
}

// Fingerprint digests the definition. A connector has one only under a secret, and
// is otherwise an [identity.ErrNeedsSecret].
func (d *Definition) Fingerprint(secret []byte) (identity.Fingerprint, error) {
	if d.Key.Kind != identity.Connector {
		secret = nil
	} else if len(secret) == 0 {
		return "", identity.ErrNeedsSecret
	}
	return identity.Fingerprint(definition.Fingerprint(d.Statement, d.Settings, secret)), nil
}
