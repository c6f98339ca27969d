package script

import (
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
)

func (b *builder) drop(n *ast.Node) {
	key := keyOf(n)
	existing := b.Lookup(key)
	if existing != nil && existing.Key != key {
		b.fail(finding.BadDrop, n, "%s cannot be dropped: it is %s, at %s", key,
			existing.Key, existing.Statement.Position())
		return
	}
	removal := history.Removal{Key: key, By: b.statement(n)}
	if n.Flags&ast.DeleteTopic != 0 {
		b.History.TopicDeletions = append(b.History.TopicDeletions, removal)
	}
	if _, dropped := b.History.Removals[key.Slot()]; existing == nil && !dropped {
		b.History.ForeignDrops = append(b.History.ForeignDrops, removal)
	}
	history.Put(&b.History.Removals, key.Slot(), removal)
	if key.Kind.IsSource() {
		delete(b.History.Rows, key.Name)
		delete(b.watchers, key.Name)
		history.Put(&b.outlived, key.Name, len(b.History.Others))
	}
	if existing == nil {
		return
	}
	b.bySlot.remove(key)
	users := b.users[key.Slot()]
	delete(b.users, key.Slot())
	for _, user := range users {
		if key.Kind == identity.Type {
			b.inline(existing.Statement.Node, user, n)
		} else if b.holds(user) {
			// No server drops a source while an INSERT INTO touches it, and only a
			// server knows the ID by which the script will have stopped it.
			b.end(user, b.statement(n))
			b.Notices = append(b.Notices,
				b.file.Errorf(n.Span.Start, "this DROP also ends the INSERT INTO at %s", user.Statement.Position()))
		}
	}
}

// forgetOutlived removes the rows, ALTERs and skipped CREATEs of a source that was dropped
// after them. They would be judged against what the script ends with.
func (b *builder) forgetOutlived() {
	kept := b.History.Others[:0]
	for i, s := range b.History.Others {
		if i >= b.outlived[s.Text()] || s.Kind.Drops() {
			kept = append(kept, s)
		}
	}
	b.History.Others = kept
}

// end takes an INSERT INTO out of the script.
func (b *builder) end(insert *Definition, by ast.Statement) {
	b.bySlot.remove(insert.Key)
	history.Put(&b.History.Removals, insert.Key, history.Removal{Key: insert.Key, By: by, Insert: insert.Statement})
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
		use.Become(dropped.Type().Clone())
		b.inlined += use.Count()
		if b.inlined > maxInlined {
			b.fail(finding.BadDrop, drop, "dropped types expand past the limit of %d parts", maxInlined)
		}
		return false
	})
	for _, name := range dropped.CustomTypes() {
		slot := identity.Key{Kind: identity.Type, Name: name}
		b.users[slot] = append(b.users[slot], user)
	}
	if user.Key.Query != "" && b.holds(user) { // an unnamed INSERT INTO is known by its text
		b.bySlot.remove(user.Key)
		user.Key = keyOf(user.Statement.Node)
		if twin := b.Lookup(user.Key); twin != nil {
			b.fail(finding.DefinedTwice, drop, "the INSERT INTO at %s is defined twice; it is also at %s",
				user.Statement.Position(), twin.Statement.Position())
		}
		b.bySlot.put(user)
	}
}
