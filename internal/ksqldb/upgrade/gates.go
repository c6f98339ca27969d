package upgrade

import (
	"cmp"
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// InsertReason is why an INSERT INTO is never changed in place.
const InsertReason = "an INSERT INTO query cannot be replaced, only stopped and started again"

// gates settles the verdict on an object that has changed.
func (c *comparison) gates() {
	switch c.updated.Key.Kind {
	case identity.Type:
		c.suspect(Recreate, "only a catalog can tell whether the two spellings give one type")
		return
	case identity.Connector:
		if slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Action != Masked }) {
			c.need(Recreate, "ksqlDB cannot replace a connector")
		}
		c.suspect(Recreate, "the server masks the connector's settings, so it is not known whether they differ")
		return
	case identity.Insert:
		c.Verdict = Same // what its columns would do in place does not matter
		c.refuseAny(InsertReason)
		return
	}
	if refusal := c.newRefusal(); refusal != nil {
		c.Verdict = Same // with a statement that is wrong, nothing else is certain
		c.suspect(Recreate, "the server would refuse the new statement: "+refusal.Message)
		return
	}
	c.sourceGate()
	bySource, queries := c.refusals, c.old.Plan != nil && c.updated.Plan != nil
	if queries {
		c.planGate()
	}
	byPlan, name := c.refusals-bySource, c.updated.Source.Name
	if c.updated.Plan != nil && (c.Written[name] || c.Outside.HasInsert(name)) {
		c.refuseAny("an INSERT INTO also writes to it, and the server replaces a query only if it is the sole writer")
	}
	if c.refusals == 1 && c.misplaced != "" {
		c.Reason += c.misplaced
	}
	c.topicGate()
	c.need(InPlace, "CREATE OR REPLACE keeps its offsets and state")
	if c.Verdict == Recreate && !c.Undecided && bySource == 0 {
		c.Restart, c.OnlyInserts = queries && c.keepsRecords(), byPlan == 0
	}
}

// Refusals says why a server would refuse CREATE OR REPLACE whatever its topic, for each
// of the other two gates: "" where it passes. Unlike a verdict, this holds for the same
// text too. running is the query that writes to the source, if just one does.
func Refusals(w *engine.World, old, updated *engine.Definition, running *engine.Query) (source, plan string) {
	c := comparison{Comparer: &Comparer{Before: w, After: w, Exact: true}, stored: old, old: old, updated: updated}
	c.source()
	c.differs = true
	c.keyWindow()
	c.readOnly()
	source = c.Reason
	if running != nil && updated.Plan != nil {
		writer := *old
		writer.Plan = running
		c.old, c.Outcome = &writer, Outcome{}
		c.planGate()
		plan = c.Reason
	}
	return source, plan
}

// sourceGate adds to what listing the changes has checked.
func (c *comparison) sourceGate() {
	switch {
	case !release.OrReplace.In(c.Before.Version):
		c.refuseAny("ksqlDB " + c.Before.Version.String() + " has no CREATE OR REPLACE")
	case c.readOnly():
	case c.old.Plan != nil && c.updated.Plan == nil:
		c.refuseAny("its query would go on running; only a DROP stops it")
	case c.old.Plan == nil && c.updated.Plan != nil && (c.old.Source.Partial || c.updated.Source.Partial):
		c.refuse(false, "not all of its columns are known")
	default:
		c.keyWindow()
	}
}

func (c *comparison) readOnly() bool {
	either := c.old.Source.ReadOnly || c.updated.Source.ReadOnly
	if either {
		c.refuseAny("a SOURCE stream or table cannot be replaced")
	}
	return either
}

// keyWindow checks the window of a query's key. A declared one is among the properties.
func (c *comparison) keyWindow() {
	before, after := c.old.Source.Window, c.updated.Source.Window
	if c.updated.Plan == nil || before == after {
		return
	}
	known := before.Type != 0 && after.Type != 0 || c.updated.Plan.Exact && (c.old.Plan == nil || c.old.Plan.Exact)
	if before.Type == after.Type && before.SizeMS*after.SizeMS == 0 {
		known = false
	}
	c.Reshaped = c.Reshaped || known
	c.refuse(known, "the window of its key changes")
}

// keepsRecords reports whether the source gate is sure to pass. Without a catalog, the
// key and the inherited formats are the same only if what gives them is.
func (c *comparison) keepsRecords() bool {
	before, after := c.old.Plan, c.updated.Plan
	if before.Exact && after.Exact {
		return true
	}
	oldJoin, newJoin := before.Tree.Child(ast.From).FirstChild(), after.Tree.Child(ast.From).FirstChild()
	for ; oldJoin != nil && newJoin != nil; oldJoin, newJoin = oldJoin.NextSibling(), newJoin.NextSibling() {
		if oldJoin.Op != newJoin.Op || !oldJoin.Relation().Equal(newJoin.Relation()) ||
			!oldJoin.Child(ast.On).Equal(newJoin.Child(ast.On)) || !c.survives(newJoin.Relation().Text()) {
			return false
		}
	}
	return oldJoin == newJoin && !c.clauseChanged(ast.GroupBy) && !c.clauseChanged(ast.PartitionBy)
}

func (c *comparison) planGate() {
	before, after := c.old.Plan, c.updated.Plan
	if fixed := cmp.Or(fixedPart(before), fixedPart(after)); fixed != "" {
		c.refuseAny(fixed)
		return
	}
	c.inputGate(before.Inputs[0], after.Inputs[0])
	if c.clauseChanged(ast.GroupBy) {
		c.refuseAny("GROUP BY changes, which changes the key")
	}
	if c.clauseChanged(ast.PartitionBy) {
		// Partitioning by the key that the source has anyway is no step at all.
		both := before.Tree.Child(ast.PartitionBy) != nil && after.Tree.Child(ast.PartitionBy) != nil
		c.refuse(c.differs && (both || before.Exact && after.Exact), "PARTITION BY changes, which changes the key")
	}
	if before.Grouped && after.Grouped {
		c.aggregateGate(before, after)
	} else if unknown := cmp.Or(before.UnknownFunction, after.UnknownFunction); unknown != nil {
		c.assume(ast.QuoteName(unknown.Text()) + " is not a table function")
	}
}

// fixedPart says why the server cannot upgrade a query even to an identical one, or returns "".
func fixedPart(q *engine.Query) string {
	const cannot = "the server cannot change a query with "
	switch source := q.Inputs[0].Source; {
	case len(q.Inputs) > 1:
		return cannot + "a join in place"
	case q.Tree.Child(ast.Window) != nil || q.Tree.Op == ast.EmitFinal:
		return cannot + "a window in place"
	case source.Windowed():
		return cannot + "a windowed source in place"
	case q.TableFunction != nil:
		return cannot + "a table function in place"
	case source.IsTable() && q.Grouped:
		return cannot + "an aggregate over a table in place"
	}
	return ""
}

func (c *comparison) inputGate(before, after engine.Input) {
	switch {
	case before.Source == nil || after.Source == nil:
		name := ast.QuoteName(after.Name)
		if before.Name != after.Name {
			c.refuse(false, "it reads "+name+" now, which is allowed in place only on the same topic and formats; "+
				"a catalog can tell")
		}
		c.assume(name + " is not windowed")
	case before.Name == after.Name && c.survives(after.Name):
	case signature(before.Source) != signature(after.Source):
		c.refuse(true, ast.QuoteName(after.Name)+" differs in kind, topic, format or timestamp from what the query reads now")
	}
}
