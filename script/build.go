package script

import (
	"errors"
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/property"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// builder plays statements in order.
type builder struct {
	*Script
	errs []error

	version  syntax.Version // of the server, for FromState
	file     *syntax.File
	settings map[string]string
	shared   bool // a definition holds settings, so SET must copy them first

	// users lists, by slot, the definitions that a DROP bears on: INSERT INTO
	// queries for a source, and whatever uses it for a type.
	users    map[identity.Key][]*Definition
	indexed  int // how many of Definitions users covers
	inserts  []*Definition
	alterers map[*syntax.Node]*normalize.Alterer // by CREATE
	inlined  int                                 // nodes copied out of dropped types so far
}

func newBuilder(statements int) *builder {
	return &builder{Script: &Script{
		Definitions: make([]*Definition, 0, statements),
		bySlot:      slots{sources: make(map[string]*Definition, statements)},
	}}
}

func build(trees []*syntax.Tree) (*Script, error) {
	statements := 0
	for _, tree := range trees {
		statements += len(tree.Statements)
	}
	b := newBuilder(statements)
	for _, tree := range trees {
		b.file, b.settings = tree.File, nil
		b.Warnings = append(b.Warnings, tree.Warnings...)
		for _, statement := range tree.Statements {
			b.play(statement)
		}
	}
	if b.errs != nil {
		return nil, errors.Join(b.errs...)
	}
	if len(b.Definitions) > len(b.bySlot.sources)+len(b.bySlot.others) {
		b.Definitions = slices.DeleteFunc(b.Definitions, func(d *Definition) bool { return !b.holds(d) })
	}
	return b.Script, nil
}

func (b *builder) holds(d *Definition) bool { return b.Lookup(d.Key) == d }

func (b *builder) fail(at *syntax.Node, format string, args ...any) {
	b.errs = append(b.errs, b.file.Errorf(at.Span.Start, format, args...))
}

func (b *builder) skip(n *syntax.Node, why string) {
	b.Skipped = append(b.Skipped, n)
	b.Notices = append(b.Notices, b.file.Errorf(n.Span.Start, "skipped: %s", why))
}

func defines(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.CreateStream, syntax.CreateTable, syntax.CreateType, syntax.CreateConnector, syntax.InsertInto:
		return true
	}
	return false
}

func (b *builder) play(n *syntax.Node) {
	key, _ := identity.KeyOfTree(n)
	if defines(n) {
		b.define(key, n)
		return
	}
	switch n.Kind {
	case syntax.AlterStream, syntax.AlterTable:
		b.alter(key, n)
	case syntax.DropStream, syntax.DropTable, syntax.DropType, syntax.DropConnector:
		b.drop(key, n)
	case syntax.Terminate:
		b.terminate(n)
	case syntax.Set, syntax.Unset:
		b.set(n)
		b.Skipped = append(b.Skipped, n)
	case syntax.Define, syntax.Undefine:
	case syntax.InsertValues:
		b.skip(n, "INSERT VALUES defines nothing")
	case syntax.Query:
		b.skip(n, "SELECT defines nothing")
	case syntax.RunScript:
		b.skip(n, "RUN SCRIPT is not followed; name that file as an input too")
	default:
		b.skip(n, "the statement defines nothing")
	}
}

func (b *builder) define(key identity.Key, n *syntax.Node) {
	existing, flags := b.Lookup(key), n.Flags
	n.Flags &^= syntax.OrReplace | syntax.IfNotExists
	property.WriteDefaults(n, b.settings)
	definition := Definition{Key: key, Statement: n, File: b.file, Settings: b.settings}
	b.shared = true
	switch {
	case existing == nil:
		added := definition
		b.add(&added)
	case flags&syntax.IfNotExists != 0:
		n.Flags = flags
		b.skip(n, key.String()+" exists already")
	case flags&syntax.OrReplace == 0:
		b.fail(n, "%s is defined twice; it is also at %s", key, existing.Position())
	case existing.Key != key:
		b.fail(n, "%s cannot replace %s, at %s; drop that first", key, existing.Key, existing.Position())
	default:
		*existing = definition
		b.reindex(existing)
	}
}

func (b *builder) alter(key identity.Key, n *syntax.Node) {
	existing := b.Lookup(key)
	if existing == nil {
		b.fail(n, "%s is altered, but no earlier statement defines it", key)
		return
	}
	if b.alterers == nil {
		b.alterers = map[*syntax.Node]*normalize.Alterer{}
	}
	if b.alterers[existing.Statement] == nil {
		b.alterers[existing.Statement] = &normalize.Alterer{Create: existing.Statement}
	}
	if err := b.alterers[existing.Statement].Alter(n); err != nil {
		b.fail(n, "%v", err)
	} else if b.users != nil {
		b.noteUser(existing, identity.Type, customTypes(n))
	}
}

func (b *builder) add(d *Definition) {
	b.Definitions = append(b.Definitions, d)
	b.bySlot.put(d)
	if d.Key.Kind == identity.Insert {
		b.inserts = append(b.inserts, d)
	}
}

func (b *builder) set(n *syntax.Node) {
	if b.shared {
		b.settings, b.shared = maps.Clone(b.settings), false
	}
	if b.settings == nil {
		b.settings = map[string]string{}
	}
	property.Set(b.settings, n)
}
