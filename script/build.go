package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

// builder plays statements in order.
type builder struct {
	*Script
	errs []error
	// broken holds the names in the statements that could not be read.
	broken map[string]bool

	file     *ast.File
	settings map[string]string
	shared   bool // a definition holds settings, so SET must copy them first

	// amends says that some statement changes or drops an earlier one. Most scripts
	// have none, and need no users.
	amends bool
	// users lists, by slot, the definitions that a change to it bears on.
	users    map[identity.Key][]*Definition
	watchers map[string][]*ast.Node // by source: the statements that rest on its present columns
	alterers map[*ast.Node]*definition.Alterer
	inserts  []*Definition
	// outlived gives, by source, how many of History.Others come before its last DROP.
	outlived map[string]int
	// terminates holds those whose query is still in doubt.
	terminates []terminate
	inlined    int // nodes copied out of dropped types so far
}

func newBuilder(statements int) *builder {
	return &builder{Script: &Script{
		Definitions: make([]*Definition, 0, statements),
		bySlot:      slots{sources: make(map[string]*Definition, statements)},
	}}
}

func build(trees []*ast.Tree) (*Script, error) {
	statements, amends := 0, false
	for _, tree := range trees {
		statements += len(tree.Statements)
		amends = amends || slices.ContainsFunc(tree.Statements, func(n *ast.Node) bool {
			return n.Flags&ast.OrReplace != 0 || n.Kind.Alters() || n.Kind.Drops()
		})
	}
	b := newBuilder(statements)
	b.amends = amends
	for _, tree := range trees {
		b.noteText(tree)
	}
	whole := b.errs == nil
	b.broken = maps.Clone(b.History.Unread)
	for _, tree := range trees {
		b.file, b.settings = tree.File, nil
		for _, statement := range tree.Statements {
			b.play(statement)
		}
	}
	b.settleTerminates()
	b.forgetOutlived()
	for _, spans := range b.History.Secret {
		slices.SortFunc(spans, func(a, b ast.Span) int { return int(a.Start - b.Start) })
	}
	if len(b.Definitions) > b.bySlot.len() {
		b.Definitions = slices.DeleteFunc(b.Definitions, func(d *Definition) bool { return !b.holds(d) })
		for i, d := range b.Definitions {
			d.index = i
		}
	}
	if !whole { // the other faults may only follow from a broken statement
		b.errs = slices.DeleteFunc(b.errs, func(err error) bool { return !errors.As(err, new(brokenText)) })
	}
	return b.Script, errors.Join(b.errs...)
}

func (b *builder) holds(d *Definition) bool { return b.Lookup(d.Key) == d }

func (b *builder) statement(n *ast.Node) ast.Statement { return ast.Statement{Node: n, File: b.file} }

// fail notes a fault that leaves the script without a meaning.
func (b *builder) fail(code finding.Code, at *ast.Node, format string, args ...any) {
	f := finding.At(b.statement(at), at, code, fmt.Sprintf(format, args...))
	b.History.Findings, b.errs = append(b.History.Findings, f), append(b.errs, f.Err())
}

func (b *builder) skip(n *ast.Node, why string) {
	b.Notices = append(b.Notices, b.file.Errorf(n.Span.Start, "skipped: %s", why))
}

func (b *builder) play(n *ast.Node) {
	b.noteSecret(n)
	if n.Kind.Defines() {
		b.define(n)
		return
	}
	if n.Kind != ast.Define && n.Kind != ast.Undefine && !n.Kind.Alters() {
		b.History.Others = append(b.History.Others, b.statement(n))
	}
	switch n.Kind {
	case ast.AlterStream, ast.AlterTable:
		b.alter(n)
	case ast.DropStream, ast.DropTable, ast.DropType, ast.DropConnector:
		b.drop(n)
	case ast.Terminate:
		b.terminate(n)
	case ast.Set, ast.Unset:
		b.set(n)
	case ast.InsertValues:
		history.Put(&b.History.Rows, n.Text(), append(b.History.Rows[n.Text()], b.statement(n)))
		if b.amends && n.Child(ast.Names) == nil { // it has a value for each of the present columns
			b.watch(n.Text(), n)
		}
	case ast.Assert:
		b.History.Asserts = append(b.History.Asserts, history.Assert{Statement: b.statement(n)})
	case ast.Define, ast.Undefine:
	case ast.Query:
		b.skip(n, "SELECT defines nothing")
	case ast.RunScript:
		b.skip(n, "RUN SCRIPT is not followed; name that file as an input too")
	default:
		b.skip(n, "the statement defines nothing")
	}
}

func (b *builder) define(n *ast.Node) {
	flags := n.Flags
	n.DropSubmission()
	setting.WriteDefaults(n, b.settings)
	d := &Definition{Key: keyOf(n), Statement: b.statement(n), Settings: b.settings}
	b.shared = true
	b.replaceTerminated(d)
	for i := len(b.History.Asserts) - 1; i >= 0 && b.History.Asserts[i].Next.Kind == ""; i-- {
		b.History.Asserts[i].Next = d.Key.Slot()
	}
	switch existing := b.Lookup(d.Key); {
	case existing == nil:
		b.add(d)
		delete(b.History.Removals, d.Key.Slot())
		b.index(d)
	case flags&ast.IfNotExists != 0:
		b.History.Others = append(b.History.Others, d.Statement)
		b.skip(n, d.Key.String()+" exists already")
	case flags&ast.OrReplace == 0:
		b.fail(finding.DefinedTwice, n, "%s is defined twice; it is also at %s", d.Key, existing.Statement.Position())
	case existing.Key != d.Key:
		b.fail(finding.DefinedTwice, n, "%s cannot replace %s, at %s; drop that first",
			d.Key, existing.Key, existing.Statement.Position())
	default:
		b.keepColumnsSeen(existing.Key.Name, func() ast.Statement { return existing.Statement })
		d.index = existing.index
		*existing = *d
		b.index(existing)
	}
}

func (b *builder) add(d *Definition) {
	d.index = len(b.Definitions)
	b.Definitions = append(b.Definitions, d)
	b.bySlot.put(d)
	if d.Key.Kind == identity.Insert {
		b.inserts = append(b.inserts, d)
	}
}

// index notes what a later ALTER, OR REPLACE or DROP has to know about a definition.
func (b *builder) index(d *Definition) {
	if !b.amends {
		return
	}
	if d.Statement.Query() == nil && d.Key.Kind.IsSource() && d.Statement.Property(property.Partitions) != nil {
		history.Put(&b.History.Sized, d.Statement.PropertyText(property.Topic), d.Statement.Node)
	}
	selected := d.Statement.Clause(ast.Select)
	joins := d.Statement.Clause(ast.From).Child(ast.Join) != nil
	for _, slot := range d.Needs() {
		if slot.Kind == identity.Type || d.Key.Kind == identity.Insert {
			history.Put(&b.users, slot, append(b.users[slot], d))
		}
		isSink := d.Key.Kind == identity.Insert && slot.Name == d.Statement.Text()
		if slot.Kind == identity.Source && (isSink || joins || selected.Child(ast.Star) != nil) {
			b.watch(slot.Name, d.Statement.Node)
		}
	}
}

func (b *builder) watch(source string, statement *ast.Node) {
	if b.Lookup(identity.SourceSlot(source)) != nil {
		history.Put(&b.watchers, source, append(b.watchers[source], statement))
	}
}

// keepColumnsSeen is called before a source is amended. Its earlier readers and
// writers go on with the columns that it has had until now.
func (b *builder) keepColumnsSeen(source string, asItIs func() ast.Statement) {
	if len(b.watchers[source]) == 0 {
		return
	}
	seen := asItIs()
	for _, watcher := range b.watchers[source] {
		saw := b.History.Saw[watcher]
		history.Put(&saw, source, seen)
		history.Put(&b.History.Saw, watcher, saw)
	}
	delete(b.watchers, source)
}

func (b *builder) alter(n *ast.Node) {
	key := keyOf(n)
	existing := b.Lookup(key)
	if existing == nil { // whoever judges the script may know the source from elsewhere
		b.errs = append(b.errs, b.file.Errorf(n.Span.Start, "%s is altered, but no earlier statement defines it", key))
		if !b.broken[key.Name] {
			b.History.Others = append(b.History.Others, b.statement(n))
		}
		history.Put(&b.History.Unread, key.Name, true) // no definition has the new columns
		return
	}
	create := existing.Statement
	b.keepColumnsSeen(key.Name, func() ast.Statement { return ast.Statement{Node: create.Clone(), File: create.File} })
	if b.alterers[create.Node] == nil {
		history.Put(&b.alterers, create.Node, &definition.Alterer{Create: create.Node})
	}
	if err := b.alterers[create.Node].Alter(n); err != nil {
		b.fail(finding.BadAlter, n, "%v", err)
		history.Put(&b.History.Unread, key.Name, true)
	}
	for _, name := range n.CustomTypes() {
		slot := identity.Key{Kind: identity.Type, Name: name}
		history.Put(&b.users, slot, append(b.users[slot], existing))
	}
}

// maxSettings is more than a server has. Each definition keeps its own map of them.
const maxSettings = 500

func (b *builder) set(n *ast.Node) {
	if len(b.settings) >= maxSettings && n.Kind == ast.Set {
		b.fail(finding.BadSetting, n, "more than the limit of %d settings are in force", maxSettings)
		return
	}
	if b.shared || b.settings == nil {
		copied := make(map[string]string, len(b.settings)+1)
		maps.Copy(copied, b.settings)
		b.settings, b.shared = copied, false
	}
	setting.Apply(b.settings, n)
}
