package script

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// This file plays the statements that take a definition away.

func (b *builder) drop(key identity.Key, n *ast.Node) {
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
func (b *builder) inline(dropped *ast.Node, user *Definition, drop *ast.Node) {
	user.Statement.Walk(func(use *ast.Node) bool {
		if use.Kind != ast.CustomType || use.Text() != dropped.Text() || b.inlined > maxInlined {
			return true
		}
		clone := dropped.First.Clone()
		clone.Walk(func(n *ast.Node) bool {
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
		user.Key = keyOf(user.Statement)
		if twin := b.Lookup(user.Key); twin != nil {
			b.fail(drop, "the INSERT INTO at %s is defined twice; it is also at %s", user.Position(), twin.Position())
		}
		b.bySlot.put(user)
	}
}

func (b *builder) terminate(n *ast.Node) {
	stopped := b.inserts
	if n.First.Kind == ast.Name {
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
