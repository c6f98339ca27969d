package script

import (
	"errors"
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// builder plays statements in order.
type builder struct {
	*Script
	errs []error

	version  syntax.Version // of the server, for FromState
	file     *ast.File
	settings map[string]string
	shared   bool // a definition holds settings, so SET must copy them first

	// users lists, by slot, the definitions that a DROP bears on: INSERT INTO
	// queries for a source, and whatever uses it for a type.
	users    map[identity.Key][]*Definition
	indexed  int // how many of Definitions users covers
	inserts  []*Definition
	alterers map[*ast.Node]*definition.Alterer // by CREATE
	inlined  int                               // nodes copied out of dropped types so far
}

func newBuilder(statements int) *builder {
	return &builder{Script: &Script{
		Definitions: make([]*Definition, 0, statements),
		bySlot:      slots{sources: make(map[string]*Definition, statements)},
	}}
}

func build(trees []*ast.Tree) (*Script, error) {
	statements := 0
	for _, tree := range trees {
		statements += len(tree.Statements)
	}
	b := newBuilder(statements)
	for _, tree := range trees {
		b.file, b.settings = tree.File, nil
		b.Warnings = append(b.Warnings, tree.Warnings()...)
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

func (b *builder) fail(at *ast.Node, format string, args ...any) {
	b.errs = append(b.errs, b.file.Errorf(at.Span.Start, format, args...))
}

func (b *builder) skip(n *ast.Node, why string) {
	b.Skipped = append(b.Skipped, n)
	b.Notices = append(b.Notices, b.file.Errorf(n.Span.Start, "skipped: %s", why))
}

func defines(n *ast.Node) bool {
	switch n.Kind {
	case ast.CreateStream, ast.CreateTable, ast.CreateType, ast.CreateConnector, ast.InsertInto:
		return true
	}
	return false
}

func (b *builder) play(n *ast.Node) {
	key := keyOf(n)
	if defines(n) {
		b.define(key, n)
		return
	}
	switch n.Kind {
	case ast.AlterStream, ast.AlterTable:
		b.alter(key, n)
	case ast.DropStream, ast.DropTable, ast.DropType, ast.DropConnector:
		b.drop(key, n)
	case ast.Terminate:
		b.terminate(n)
	case ast.Set, ast.Unset:
		b.set(n)
		b.Skipped = append(b.Skipped, n)
	case ast.Define, ast.Undefine:
	case ast.InsertValues:
		b.skip(n, "INSERT VALUES defines nothing")
	case ast.Query:
		b.skip(n, "SELECT defines nothing")
	case ast.RunScript:
		b.skip(n, "RUN SCRIPT is not followed; name that file as an input too")
	default:
		b.skip(n, "the statement defines nothing")
	}
}

func (b *builder) define(key identity.Key, n *ast.Node) {
	existing, flags := b.Lookup(key), n.Flags
	n.Flags &^= ast.OrReplace | ast.IfNotExists
	setting.WriteDefaults(n, b.settings)
	definition := Definition{Key: key, Statement: n, File: b.file, Settings: b.settings}
	b.shared = true
	switch {
	case existing == nil:
		added := definition
		b.add(&added)
	case flags&ast.IfNotExists != 0:
		n.Flags = flags
		b.skip(n, key.String()+" exists already")
	case flags&ast.OrReplace == 0:
		b.fail(n, "%s is defined twice; it is also at %s", key, existing.Position())
	case existing.Key != key:
		b.fail(n, "%s cannot replace %s, at %s; drop that first", key, existing.Key, existing.Position())
	default:
		*existing = definition
		b.reindex(existing)
	}
}

func (b *builder) alter(key identity.Key, n *ast.Node) {
	existing := b.Lookup(key)
	if existing == nil {
		b.fail(n, "%s is altered, but no earlier statement defines it", key)
		return
	}
	if b.alterers == nil {
		b.alterers = map[*ast.Node]*definition.Alterer{}
	}
	if b.alterers[existing.Statement] == nil {
		b.alterers[existing.Statement] = &definition.Alterer{Create: existing.Statement}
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

func (b *builder) set(n *ast.Node) {
	if b.shared {
		b.settings, b.shared = maps.Clone(b.settings), false
	}
	if b.settings == nil {
		b.settings = map[string]string{}
	}
	setting.Apply(b.settings, n)
}
