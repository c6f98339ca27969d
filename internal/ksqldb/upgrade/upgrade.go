// Package upgrade says how two definitions of one object differ, and what a server needs
// to get from one to the other.
//
// A replacement must pass three gates: the topic must suit, the source may only gain
// columns, and the query's plan must keep its steps. A restart needs only the first two.
package upgrade

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

// Verdict is what a server needs, from the lightest to the heaviest.
type Verdict uint8

// The verdicts.
const (
	Same Verdict = iota
	InPlace
	Recreate
	NewTopic
)

// Outcome is the result of one comparison.
type Outcome struct {
	Verdict Verdict
	Reason  string
	// Undecided says that the verdict is the worst case, because something is not known.
	Undecided bool
	// Restart says that a Recreate can be done by TERMINATE and CREATE OR REPLACE.
	Restart bool
	// OnlyInserts says that it is in place once no INSERT INTO writes to the source.
	OnlyInserts bool

	Assumes, Inexact  []string
	Changes, Settings []Change
	// Withheld holds the paths of the settings whose stored values are not known.
	Withheld []string
	// Resized says that the topic has been changed behind a statement that has not.
	Resized bool

	// Reformatted says that a format or one of its options changes, Reshaped that the
	// columns or the key change by more than a value at the end, and Appended that a
	// column is added.
	Reformatted, Reshaped, Appended bool
	// Recomputed names the columns whose expressions change, and Refiltered says that the
	// query yields other rows.
	Recomputed []string
	Refiltered bool
}

// Change is one difference; see diff.Change.
type Change struct {
	Action, Path, Old, New string
	// OldAt and NewAt are nil where that side does not write the part.
	OldAt, NewAt *ast.Node
}

// The actions of a [Change].
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
	Moved   = "moved"
	Renamed = "renamed"
	Masked  = "masked"
)

// Comparer compares the definitions of two worlds, each after those that it uses.
type Comparer struct {
	// Before and After are the two sides, and Outside is what both rest on, or nil.
	Outside, Before, After *engine.World
	// Exact says that there is a catalog, so different spellings may be the same, and
	// AllTypes that a custom type which After lacks does not exist.
	Exact, AllTypes bool
	// Observed says that the old side is text that a server stored.
	Observed bool
	// Written holds the sinks of the INSERT INTO queries that both sides have.
	Written map[string]bool
	// Spare is room for the changes of a caller that keeps one outcome at a time.
	Spare []Change

	changed map[identity.Key]*Outcome
}

// Note tells later comparisons how an object that they may rest on came out.
func (c *Comparer) Note(key identity.Key, outcome *Outcome) {
	if outcome.Verdict != Same {
		history.Put(&c.changed, key.Slot(), outcome)
	}
}

// Compare works out the outcome for one object.
func (c *Comparer) Compare(old, updated *engine.Definition) Outcome {
	x := comparison{Comparer: c, stored: old, old: old, updated: updated}
	x.settings()
	if old.Source != nil && old.Source == updated.Source { // the engine found nothing to work out anew
		return x.Outcome
	}
	if c.Observed {
		x.reconcile()
	}
	alike := x.spelledAlike()
	if alike && (!c.Exact || !c.Observed && !c.usesChanged(updated) && !c.restsOnMore(old) && !c.restsOnMore(updated)) {
		return x.Outcome
	}
	x.unsure = old.Rebuilt && old.Source != nil ||
		alike && slices.ContainsFunc(updated.Inputs(), func(input engine.Input) bool {
			outcome := c.changed[identity.SourceSlot(input.Name)]
			return outcome != nil && outcome.Undecided
		})
	x.run(alike)
	return x.Outcome
}

// Recreated returns the outcome if the object is dropped and created whatever its
// changes, or takes the place of another: Recreate, or NewTopic if its topic is in the way.
func (c *Comparer) Recreated(old, updated *engine.Definition) Outcome {
	x := comparison{Comparer: c, stored: old, old: old, updated: updated}
	if updated.Source == nil {
		return Outcome{Verdict: Recreate}
	}
	if c.Observed {
		x.reconcile()
	}
	x.source()
	x.Verdict, x.Reason, x.Undecided = Recreate, "", false
	if updated.Key.Kind.IsSource() {
		x.topicGate()
	}
	return x.Outcome
}

// CanReplace reports whether a server takes CREATE OR REPLACE of a running query by itself.
func CanReplace(w *engine.World, d *engine.Definition) bool {
	return release.OrReplace.In(w.Version) && d.Key.Kind.IsSource() && d.Plan != nil && fixedPart(d.Plan) == ""
}

// restsOnMore reports whether the same text, over the same sources, may give other columns:
// by where it stands in its script, or by a schema.
func (c *Comparer) restsOnMore(d *engine.Definition) bool {
	if d.Plan != nil {
		return d.Plan.Narrowed
	}
	return c.After.EarlierSchemas != nil && d.Source != nil
}

// usesChanged reports whether a definition rests on one that is not the same.
func (c *Comparer) usesChanged(d *engine.Definition) bool {
	return len(c.changed) > 0 && slices.ContainsFunc(d.Needs(), func(slot identity.Key) bool {
		isSink := d.Key.Kind == identity.Insert && slot.Name == d.Statement.Text() &&
			d.Findings == nil && !reads(d, slot.Name)
		return c.changed[slot] != nil && !isSink
	})
}

func reads(d *engine.Definition, source string) bool {
	return slices.ContainsFunc(d.Inputs(), func(input engine.Input) bool { return input.Name == source })
}

// survives reports whether a source, which has been compared already, keeps its
// topic, its formats and the columns that it has.
func (c *Comparer) survives(source string) bool {
	outcome := c.changed[identity.SourceSlot(source)]
	return outcome == nil || outcome.Verdict == InPlace || outcome.Restart
}

// Reconciler returns one for a server's stored text.
func Reconciler(env *engine.Environment, text string) echo.Reconciler {
	return echo.Reconciler{
		Text: text, Version: env.Version, TopicPrefix: env.TopicPrefix, Live: env.Server != nil,
		KeyFormat: env.DefaultFormat(property.Key), ValueFormat: env.DefaultFormat(property.Value),
	}
}

// reconcile makes old the stored definition without what the server added to it.
func (c *comparison) reconcile() {
	stored, desired := c.stored, c.updated
	if desired.Key.Kind == identity.Connector {
		return
	}
	e := Reconciler(&c.Before.Environment, stored.Statement.File.Text)
	e.Reporting = true
	e.Resolvable = c.Exact && stored.Plan != nil && stored.Plan.Exact && desired.Plan != nil && desired.Plan.Exact
	e.ColumnsKnown = c.After.Schemas != nil && desired.Source != nil && !desired.Source.Partial && !desired.Source.Observed
	e.Expands = c.expands
	if sink := c.After.Source(desired.Statement.Text()); sink != nil && desired.Key.Kind == identity.Insert {
		e.SinkKnown, e.NullIsAbsence = true, !property.FormatNamed(sink.Layout.Value.Name).Positional
	}
	clone := *stored.Definition
	clone.Statement.Node = stored.Statement.Clone()
	e.Reconcile(clone.Statement.Node, desired.Statement.Node)
	if wrap := wrapping(desired); wrap != "" && clone.Statement.PropertyText(property.WrapSingleValue) == wrap {
		clone.Statement.RemoveProperties(func(key, _ string) bool { return key == property.WrapSingleValue })
		clone.Settings = desired.Settings // a plan writes out what SET says, since the stored text would not show it
	}
	c.Inexact = append(c.Inexact, e.Inexact...)
	if stored.Rebuilt {
		c.Inexact = append(c.Inexact, "the server keeps no text for it, and its description leaves things out")
	}
	c.old = c.Before.ResolveStored(&clone, nil)
	if stored.Rebuilt {
		c.old.Type = stored.Type
	}
}

func (c *Comparer) expands(customType string) bool {
	_, known := c.After.Type(customType)
	return known || c.AllTypes
}

func wrapping(d *engine.Definition) string { return setting.Wrapping(d.Statement.Node, d.Settings) }

func (c *comparison) spelledAlike() bool {
	if c.updated.Key.Kind == identity.Connector && c.Observed {
		return false // a server may have masked it, and Kafka Connect has added to it
	}
	return c.old.Statement.Equal(c.updated.Statement.Node) && wrapping(c.old) == wrapping(c.updated)
}
