package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// comparison works out one Outcome. It lists the changes, and notes on the way
// each thing that stops the server from taking them in place.
type comparison struct {
	*Comparer
	Outcome
	// old is stored without what a server added to it.
	stored, old, updated *engine.Definition
	// unsure says that no finding is certain, because the old text is a guess or
	// the changes all come from a source that is undecided.
	unsure bool
	// differs says that some change is real, whatever a catalog would add. Until
	// then, even an object that cannot be replaced may need nothing.
	differs bool
	// refusals counts those so far, certain or not.
	refusals int
	// misplaced is what to say if just one column's place is in the way.
	misplaced string
	// resized holds the topic settings that change.
	resized [len(sizingKeys)]bool
}

func (c *comparison) run(spelledAlike bool) {
	switch c.updated.Key.Kind {
	case identity.Type:
		c.customType(spelledAlike)
	case identity.Connector:
		c.connector()
		spelledAlike = len(c.Changes) == 0
	default:
		c.source()
	}
	if len(c.Changes) == 0 {
		switch {
		case !c.Observed && !spelledAlike && len(c.old.Refusals())+len(c.updated.Refusals()) > 0: // what is refused builds nothing
		case c.newRefusal() != nil && (!c.Observed || c.usesChanged(c.updated)):
		case !c.Exact && !spelledAlike:
			c.assume("only a catalog can show that the two spellings mean the same")
		default:
			c.Outcome = Outcome{Inexact: c.Inexact, Settings: c.Settings, Withheld: c.Withheld, Resized: c.Resized}
			return
		}
		c.changeNodes("text", c.old.Statement.Node, c.updated.Statement.Node)
	}
	c.gates()
}

// newRefusal returns a fault of the new statement that the old one does not have, or nil.
func (c *comparison) newRefusal() *finding.Finding {
	refusals := c.updated.Refusals()
	for i := range refusals {
		if !hasFault(c.old, refusals[i]) {
			return &refusals[i]
		}
	}
	return nil
}

func hasFault(d *engine.Definition, fault finding.Finding) bool {
	return slices.ContainsFunc(d.Findings, func(f finding.Finding) bool {
		return f.Code == fault.Code && f.Message == fault.Message
	})
}

// need records that the server demands at least this verdict.
func (c *comparison) need(verdict Verdict, reason string) {
	if verdict > c.Verdict || verdict == c.Verdict && c.Undecided {
		c.Verdict, c.Reason, c.Undecided = verdict, reason, false
	}
}

// suspect records that the server may demand this verdict.
func (c *comparison) suspect(verdict Verdict, reason string) {
	if verdict > c.Verdict {
		c.Verdict, c.Reason, c.Undecided = verdict, reason, true
	}
}

// refuse records that the server refuses a change in place, or may.
func (c *comparison) refuse(certain bool, reason string) {
	c.refusals++
	if certain && !c.unsure {
		c.differs = true
		c.need(Recreate, reason)
	} else {
		c.suspect(Recreate, reason)
	}
}

// refuseAny records that the server takes no change at all to this object in place.
func (c *comparison) refuseAny(reason string) {
	if !c.differs {
		reason += "; a catalog can tell whether anything really changes"
	}
	c.refuse(c.differs, reason)
}

func (c *comparison) assume(assumption string) {
	if !slices.Contains(c.Assumes, assumption) {
		c.Assumes = append(c.Assumes, assumption)
	}
}

// part is one side of a change: its text, and the node that gives its place.
type part struct {
	text string
	at   *ast.Node
}

func newChange(action, path string, before, after part) Change {
	if action == Changed && before.text == "" {
		action = Added
	} else if action == Changed && after.text == "" {
		action = Removed
	}
	return Change{action, path, before.text, after.text, before.at, after.at}
}

func (c *comparison) change(action, path string, before, after part) {
	if c.Changes == nil {
		c.Changes = c.Spare
	}
	c.Changes = append(c.Changes, newChange(action, path, before, after))
}

func (c *comparison) changeNodes(path string, before, after *ast.Node) {
	c.change(Changed, path, part{before.String(), before}, part{after.String(), after})
}

func (c *comparison) customType(spelledAlike bool) {
	const reason = "a type cannot be replaced; sources that use it keep the old one until they are recreated"
	before, after := c.old.Type, c.updated.Type
	oldNode, newNode := c.old.Statement.Type(), c.updated.Statement.Type()
	switch {
	case spelledAlike && !c.Observed: // a type inside it has changed, and that one shows how
		c.change(Changed, "type", part{oldNode.String(), oldNode}, part{newNode.String() + " /* redefined */", newNode})
		c.refuse(true, reason)
		return
	case !c.typesDiffer(before, after):
		return
	case !c.nestedChanges([]byte("type"), before, after, oldNode, newNode):
		c.change(Changed, "type", part{before.String(), oldNode}, part{after.String(), newNode})
	}
	c.refuse(types.Conflict(before, after), reason)
}

// typesDiffer compares written types. A server's description has holes, which
// match anything; a custom type that the catalog lacks matches only itself, and
// a type too large to follow matches nothing.
func (c *comparison) typesDiffer(before, after *catalog.Type) bool {
	if before == nil || after == nil {
		return !c.old.Statement.Equal(c.updated.Statement.Node) || c.usesChanged(c.updated)
	}
	if before.Equal(after) {
		return false
	}
	return !c.Observed || types.Conflict(before, after) || c.updated.Missing || before.Known() && after.Known() ||
		!c.old.Rebuilt && c.old.Missing
}

func (c *comparison) source() {
	before, after := c.old.Statement.Node, c.updated.Statement.Node
	if oldKind, newKind := kindOf(before), kindOf(after); oldKind != newKind {
		c.change(Changed, "kind", part{text: oldKind}, part{text: newKind})
		c.differs = true
		if before.Kind != after.Kind {
			c.Reshaped = true
			c.refuse(true, fmt.Sprintf("a %s cannot be replaced by a %s", c.old.Key.Kind, c.updated.Key.Kind))
		}
	}
	if before.Text() != after.Text() {
		c.differs = true
		c.change(Changed, "sink", part{text: quoted(before.Text())}, part{text: quoted(after.Text())})
	}
	c.properties()
	c.columns()
	if c.old.Plan != nil && c.updated.Plan != nil {
		c.query()
	} else if c.old.Plan != nil || c.updated.Plan != nil {
		c.differs = true
		c.changeNodes("select", before.Query(), after.Query())
	}
}

func kindOf(statement *ast.Node) string {
	kind := "STREAM"
	if statement.Kind == ast.CreateTable {
		kind = "TABLE"
	}
	if statement.IsReadOnly() {
		return "SOURCE " + kind
	}
	return kind
}

// quoted writes a name as KSQL, in memory of its own: the tree's may be pooled.
func quoted(name string) string { return strings.Clone(ast.QuoteName(name)) }
