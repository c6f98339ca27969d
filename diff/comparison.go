package diff

import (
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// comparison works out one Object. It lists the changes, and notes on the way
// each thing that stops the server from taking them in place.
type comparison struct {
	*context
	*Object
	// old is Object.Old without what the server added.
	old, updated *catalog.Definition
	// unsure says that no finding is certain, because the old text is a guess or
	// the changes all come from a source that is undecided.
	unsure bool
	effects
}

const insertReason = "an INSERT INTO query cannot be replaced, only stopped and started again"

func (c *comparison) run(spelledAlike bool) {
	switch c.updated.Key.Kind {
	case identity.Type:
		c.customType()
	case identity.Connector:
		c.connector()
	default:
		c.source()
	}
	if len(c.Changes) == 0 {
		switch {
		case len(c.updated.Problems) > 0 && len(c.old.Problems) == 0 && (!c.observed || c.usesChanged(c.updated)):
		case !c.exact && !spelledAlike:
			c.assume("only a catalog can show that the two spellings mean the same")
		default:
			c.Verdict, c.Reason, c.Undecided, c.Assumes = Same, "", false, nil
			return
		}
		c.changeNodes("text", c.old.Statement, c.updated.Statement)
	}
	c.gates()
	c.Hazards = c.hazards()
}

// need records that the server demands at least this verdict.
func (c *comparison) need(verdict Verdict, format string, args ...any) {
	if verdict.weight() > c.Verdict.weight() || verdict == c.Verdict && c.Undecided {
		c.Verdict, c.Reason, c.Undecided = verdict, fmt.Sprintf(format, args...), false
	}
}

// suspect records that the server may demand this verdict.
func (c *comparison) suspect(verdict Verdict, format string, args ...any) {
	if verdict.weight() > c.Verdict.weight() {
		c.Verdict, c.Reason, c.Undecided = verdict, fmt.Sprintf(format, args...), true
	}
}

// refuse records that the server refuses a change in place, or may.
func (c *comparison) refuse(certain bool, format string, args ...any) {
	if certain && !c.unsure {
		c.differs = true
		c.need(Recreate, format, args...)
	} else {
		c.suspect(Recreate, format, args...)
	}
}

// refuseAny records that the server takes no change at all to this object in place.
func (c *comparison) refuseAny(format string, args ...any) {
	if !c.differs {
		format += "; a catalog can tell whether anything really changes"
	}
	c.refuse(c.differs, format, args...)
}

func (c *comparison) assume(format string, args ...any) {
	if assumption := fmt.Sprintf(format, args...); !slices.Contains(c.Assumes, assumption) {
		c.Assumes = append(c.Assumes, assumption)
	}
}

// part is one side of a change: its text, and the node that gives its place.
type part struct {
	text string
	at   *ast.Node
}

func newChange(action Action, path string, old, updated *catalog.Definition, before, after part) Change {
	if action == Changed && before.text == "" {
		action = Added
	} else if action == Changed && after.text == "" {
		action = Removed
	}
	return Change{action, path, before.text, after.text, position(old, before.at), position(updated, after.at)}
}

func position(d *catalog.Definition, n *ast.Node) syntax.Position {
	if n == nil {
		return d.Position()
	}
	return d.File.Position(n.Span.Start)
}

func (c *comparison) change(action Action, path string, before, after part) {
	c.Changes = append(c.Changes, newChange(action, path, c.old, c.updated, before, after))
}

func (c *comparison) changeNodes(path string, before, after *ast.Node) {
	c.change(Changed, path, part{before.String(), before}, part{after.String(), after})
}

func (c *comparison) customType() {
	before, after := c.old.Type, c.updated.Type
	if !c.typesDiffer(before, after) {
		return
	}
	oldNode, newNode := c.old.Statement.First, c.updated.Statement.First
	if !c.nestedChanges("type", before, after, oldNode, newNode) {
		c.change(Changed, "type", part{before.String(), oldNode}, part{after.String(), newNode})
	}
}

// typesDiffer compares written types. A server's description has holes, which
// match anything; a custom type that the catalog lacks matches only itself, and
// a type too large to follow matches nothing.
func (c *comparison) typesDiffer(before, after *catalog.Type) bool {
	if before == nil || after == nil {
		return !c.old.Statement.Equal(c.updated.Statement) || c.usesChanged(c.updated)
	}
	if before.Equal(after) {
		return false
	}
	return !c.observed || before.Conflicts(after) || len(c.updated.Missing) > 0 || before.Known() && after.Known() ||
		!c.old.Rebuilt && len(c.old.Missing) > 0
}

func (c *comparison) source() {
	before, after := c.old.Statement, c.updated.Statement
	if oldKind, newKind := kindOf(before), kindOf(after); oldKind != newKind {
		c.change(Changed, "kind", part{text: oldKind}, part{text: newKind})
		if c.differs = true; before.Kind != after.Kind {
			c.reshaped = true
			c.refuse(true, "a %s cannot be replaced by a %s", c.old.Key.Kind, c.updated.Key.Kind)
		}
	}
	if before.Text() != after.Text() {
		c.differs = true
		c.change(Changed, "sink", part{text: ast.QuoteName(before.Text())}, part{text: ast.QuoteName(after.Text())})
	}
	c.properties()
	c.columns()
	if c.old.Plan != nil && c.updated.Plan != nil {
		c.query()
	} else if c.old.Plan != nil || c.updated.Plan != nil {
		c.differs = true
		c.changeNodes("select", c.old.Query(), c.updated.Query())
	}
}

func kindOf(statement *ast.Node) string {
	kind := "STREAM"
	if statement.Kind == ast.CreateTable {
		kind = "TABLE"
	}
	if statement.Flags&ast.SourceFlag != 0 {
		return "SOURCE " + kind
	}
	return kind
}
