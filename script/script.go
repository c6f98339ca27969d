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
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/parallel"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Script is a set of definitions. Treat it as read-only; it is then safe for
// concurrent use.
type Script struct {
	// Definitions is in the order in which the objects were first defined.
	Definitions []*Definition
	// Notices has a line for each statement that is passed over, and Warnings for each
	// line that a bare "--" hides.
	Notices, Warnings []*syntax.Error

	// Server is the state that [FromState] was given, and otherwise nil.
	Server *cluster.State
	// Unreadable gives, for each object on the server whose stored text is not
	// understood, the reason. Nothing can be said to be the same as it.
	Unreadable map[identity.Key]error

	// History is for this module's other packages.
	History history.History

	bySlot slots
}

// Definition is one object as a script finally defines it.
type Definition struct {
	Key identity.Key
	// Statement is canonical, with its ALTERs folded in and without OR REPLACE or
	// IF NOT EXISTS. Its String and Position methods give its text and its place;
	// the rest is for this module's other packages. A connector's has its secrets.
	Statement ast.Statement
	// Settings holds what SET had in force, by key as typed.
	Settings map[string]string

	// QueryIDs names the queries that run the definition on a server: none if
	// they are gone, and several if an INSERT INTO was started more than once.
	QueryIDs []string
	// Rebuilt says that the server keeps no text for the object, so Statement was
	// made from its description, which leaves things out.
	Rebuilt bool

	index int // in Script.Definitions
}

// Needs returns the slots of what must exist for the definition to be created: the
// sources that it reads in order, the sink of an INSERT INTO, and its custom types.
func (d *Definition) Needs() (slots []identity.Key) {
	for relation := range d.Statement.Query().Relations() {
		slots = append(slots, identity.SourceSlot(relation.Text()))
	}
	if d.Key.Kind == identity.Insert {
		slots = append(slots, identity.SourceSlot(d.Statement.Text()))
	}
	for _, name := range d.Statement.CustomTypes() {
		slots = append(slots, identity.Key{Kind: identity.Type, Name: name})
	}
	return slots
}

// Fingerprint digests the definition. A connector has one only under a secret, and
// is otherwise an [identity.ErrNeedsSecret].
func (d *Definition) Fingerprint(secret []byte) (identity.Fingerprint, error) {
	if d.Key.Kind != identity.Connector {
		secret = nil
	} else if len(secret) == 0 {
		return "", identity.ErrNeedsSecret
	}
	return identity.Fingerprint(definition.Fingerprint(d.Statement.Node, d.Settings, secret)), nil
}

func keyOf(statement *ast.Node) identity.Key {
	kind, name, query := definition.Identify(statement)
	return identity.Key{Kind: identity.Kind(kind), Name: name, Query: query}
}

// Lookup returns the definition in the key's slot, or nil: the key of a stream
// finds a table of that name too.
func (s *Script) Lookup(key identity.Key) *Definition { return s.bySlot.get(key) }

// Index is [Script.Lookup] for the place in Definitions, or -1.
func (s *Script) Index(key identity.Key) int {
	if d := s.Lookup(key); d != nil {
		return d.index
	}
	return -1
}

// Parse reads one text. The error joins a [*syntax.Error] for every fault. Beside
// it, the script holds what could be read, which can be checked but not planned.
func Parse(text string, opts ...syntax.Option) (*Script, error) {
	return build([]*ast.Tree{parseCanonical(text, opts)})
}

// ParseFiles is [Parse] for several texts, which it reads in parallel as one script.
func ParseFiles(files []File, opts ...syntax.Option) (*Script, error) {
	trees := make([]*ast.Tree, len(files))
	parallel.Each(len(files), func(i int) {
		trees[i] = parseCanonical(files[i].Text, append(slices.Clip(opts), syntax.WithFilename(files[i].Name)))
	})
	return build(trees)
}

// Of returns the script that has just these definitions, of which it keeps copies. Of two
// in one slot, the first counts.
func Of(definitions ...*Definition) *Script {
	b := newBuilder(len(definitions))
	for _, d := range definitions {
		if copied := *d; b.Lookup(d.Key) == nil {
			b.add(&copied)
		}
	}
	return b.Script
}

// Load reads files and folders as one script; see [ReadFiles].
func Load(paths []string, opts ...syntax.Option) (*Script, error) {
	files, err := ReadFiles(paths...)
	if err != nil {
		return nil, err
	}
	return ParseFiles(files, opts...)
}

func parseCanonical(text string, opts []syntax.Option) *ast.Tree {
	tree, _ := ast.Parse(text, opts...) // the tree lists the errors
	for _, statement := range tree.Statements {
		ast.Canonicalize(statement)
	}
	return tree
}
