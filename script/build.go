package script

import (
	"errors"
	"maps"
	"slices"
	"strings"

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

func (b *builder) drop(key identity.Key, n *syntax.Node) {
	existing := b.Lookup(key)
	if existing == nil {
		b.skip(n, key.String()+" is dropped, but no earlier statement defines it")
		return
	}
	if existing.Key != key {
		b.fail(n, "%s cannot be dropped: it is %s, at %s", key, existing.Key, existing.Position())
		return
	}
	b.bySlot.remove(key)
	for _, user := range b.takeUsers(key.Slot()) {
		if key.Kind == identity.Type {
			b.inline(existing.Statement, user, n)
		} else if b.holds(user) {
			// No server drops a source while an INSERT INTO touches it, and only a
			// server knows the ID by which the script will have stopped it.
			b.bySlot.remove(user.Key)
			b.Notices = append(b.Notices, b.file.Errorf(n.Span.Start, "this DROP also ends the INSERT INTO at %s", user.Position()))
		}
	}
}

// takeUsers builds the index only now, since most scripts drop nothing.
func (b *builder) takeUsers(slot identity.Key) []*Definition {
	if b.users == nil {
		b.users = map[identity.Key][]*Definition{}
	}
	for ; b.indexed < len(b.Definitions); b.indexed++ {
		b.reindex(b.Definitions[b.indexed])
	}
	users := b.users[slot]
	delete(b.users, slot)
	return users
}

func (b *builder) reindex(d *Definition) {
	if b.users == nil {
		return
	}
	if b.noteUser(d, identity.Type, d.Types()); d.Key.Kind == identity.Insert {
		b.noteUser(d, identity.Source, append(d.Reads(), d.Sink()))
	}
}

func (b *builder) noteUser(d *Definition, kind identity.Kind, names []string) {
	for _, name := range names {
		slot := identity.Key{Kind: kind, Name: name}
		b.users[slot] = append(b.users[slot], d)
	}
}

// maxInlined stops types that double with each level from filling the memory.
const maxInlined = 200_000

// inline writes a dropped type out in a definition that uses it. The server
// copied it in at creation, so a later type of that name does not apply.
func (b *builder) inline(dropped *syntax.Node, user *Definition, drop *syntax.Node) {
	user.Statement.Walk(func(use *syntax.Node) bool {
		if use.Kind != syntax.CustomType || use.Text() != dropped.Text() || b.inlined > maxInlined {
			return true
		}
		clone := dropped.First.Clone()
		clone.Walk(func(n *syntax.Node) bool {
			n.Span = use.Span
			b.inlined++
			return true
		})
		clone.Next = use.Next
		if *use = *clone; b.inlined > maxInlined {
			b.fail(drop, "dropped types expand past the limit of %d parts", maxInlined)
		}
		return false
	})
	b.reindex(user)
	if user.Key.Query != "" && b.holds(user) { // an unnamed INSERT INTO is known by its text
		b.bySlot.remove(user.Key)
		user.Key, _ = identity.KeyOfTree(user.Statement)
		if twin := b.Lookup(user.Key); twin != nil {
			b.fail(drop, "the INSERT INTO at %s is defined twice; it is also at %s", user.Position(), twin.Position())
		}
		b.bySlot.put(user)
	}
}

func (b *builder) terminate(n *syntax.Node) {
	stopped := b.inserts
	if n.First.Kind == syntax.Name {
		stopped = nil
		if named := b.Lookup(identity.Key{Kind: identity.Insert, Name: strings.ToUpper(n.First.Text())}); named != nil {
			stopped = []*Definition{named}
		}
	} else {
		b.inserts = nil
	}
	if len(stopped) == 0 {
		b.skip(n, "TERMINATE ends no INSERT INTO that an earlier statement names")
	}
	for _, insert := range stopped {
		if b.holds(insert) {
			b.bySlot.remove(insert.Key)
		}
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
