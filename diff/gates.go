package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// gates settles the verdict on an object that has changed. A replacement must
// pass three checks: the topic must suit, the source may only gain columns (which
// listing the changes has checked), and the plan must keep its steps.
func (c *comparison) gates() {
	switch c.updated.Key.Kind {
	case identity.Type:
		c.refuse(c.old.Type.Conflicts(c.updated.Type), "a type cannot be replaced; sources that use it keep the old one until they are recreated")
		return
	case identity.Connector:
		certain := slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Action != Masked })
		if c.refuse(certain, "a connector cannot be replaced"); !certain {
			c.Reason = "the server masks the connector's settings, so it is not known whether they differ"
		}
		return
	case identity.Insert:
		c.Verdict = Same // what its columns would do in place does not matter
		c.refuseAny(insertReason)
		return
	}
	if len(c.updated.Problems) > 0 && len(c.old.Problems) == 0 {
		c.Verdict = Same // with a statement that is wrong, nothing else is certain
		c.suspect(Recreate, "the server would refuse the new statement: %s", c.updated.Problems[0].Message)
		return
	}
	c.replaceable()
	if c.old.Plan != nil && c.updated.Plan != nil {
		c.planGate()
	}
	c.topicGate()
	c.need(InPlace, "CREATE OR REPLACE keeps its offsets and state")
}

func (c *comparison) replaceable() {
	name := c.updated.Source.Name
	switch {
	case !release.OrReplace.In(c.before.Settings().Version):
		c.refuseAny("ksqlDB %s has no CREATE OR REPLACE", c.before.Settings().Version)
	case (c.old.Statement.Flags|c.updated.Statement.Flags)&ast.SourceFlag != 0:
		c.refuseAny("a SOURCE stream or table cannot be replaced")
	case c.old.Plan != nil && c.updated.Plan == nil:
		c.refuseAny("its query would go on running; only a DROP stops it")
	case c.updated.Plan != nil && (c.inserts[name] || c.catalog.HasInsert(name)):
		c.refuseAny("an INSERT INTO also writes to it, and the server replaces a query only if it is the sole writer")
	case c.old.Plan == nil && c.updated.Plan != nil && (c.old.Source.Partial || c.updated.Source.Partial):
		c.refuse(false, "not all of its columns are known")
	case c.old.Plan == nil && c.updated.Plan != nil && c.updated.Source.Windowed:
		c.refuse(false, "the window of its key may change")
	}
}

func (c *comparison) planGate() {
	before, after := c.old.Plan, c.updated.Plan
	if fixed := cmp.Or(fixedPart(before), fixedPart(after)); fixed != "" {
		c.refuseAny("the server cannot change a query with %s in place", fixed)
		return
	}
	c.sourceGate(before.Inputs[0], after.Inputs[0])
	if c.clauseChanged(ast.GroupBy) {
		c.refuseAny("GROUP BY changes, which changes the key")
	}
	if c.clauseChanged(ast.PartitionBy) {
		// Partitioning by the key that the source has anyway is no step at all.
		both := before.Tree.Child(ast.PartitionBy) != nil && after.Tree.Child(ast.PartitionBy) != nil
		c.refuse(c.differs && (both || before.Exact && after.Exact), "PARTITION BY changes, which changes the key")
	}
	if isAggregate(before) && isAggregate(after) {
		c.aggregateGate(before, after)
	} else if unknown := cmp.Or(before.UnknownFunction, after.UnknownFunction); unknown != nil {
		c.assume("%s is not a table function", ast.QuoteName(unknown.Text()))
	}
}

func (c *comparison) sourceGate(before, after catalog.Input) {
	name := ast.QuoteName(after.Name)
	switch {
	case before.Source == nil || after.Source == nil:
		if before.Name != after.Name {
			c.refuse(false, "it reads %s now, which is allowed in place only on the same topic and formats; a catalog can tell", name)
		}
		c.assume("%s is not windowed", name)
	case before.Name == after.Name && c.survives(after.Name):
	case signature(before.Source) != signature(after.Source):
		c.refuse(true, "%s differs in kind, topic, format or timestamp from what the query reads now", name)
	}
}

// aggregateGate checks that the state store keeps its layout: the columns that
// the query mentions, and then its aggregates.
func (c *comparison) aggregateGate(before, after *catalog.Query) {
	knownFunctions := before.UnknownFunction == nil && after.UnknownFunction == nil
	switch {
	case before.Tree.Child(ast.Having) == nil && after.Tree.Child(ast.Having) != nil:
		c.refuse(true, "HAVING is added, which adds a step to the plan")
	case !slices.EqualFunc(before.Reads, after.Reads, sameColumn):
		c.refuse(c.differs || before.Exact && after.Exact, "an aggregate must go on mentioning the same columns in the same order, and %s", firstDifference(before.Reads, after.Reads))
	case !slices.Equal(aggregateSteps(before), aggregateSteps(after)):
		c.refuse(knownFunctions && c.differs, "the aggregate functions change; they must stay the same, in the same order")
	case after.Inputs[0].Source == nil:
		c.refuse(false, "an aggregate changes in place over a stream but not over a table; a catalog can tell which %s is", ast.QuoteName(after.Inputs[0].Name))
	}
}

func firstDifference(before, after []catalog.Read) string {
	i := 0
	for i < min(len(before), len(after)) && sameColumn(before[i], after[i]) {
		i++
	}
	switch {
	case i == len(before):
		return ast.QuoteName(after[i].Name) + " is new"
	case i == len(after):
		return ast.QuoteName(before[i].Name) + " is gone"
	}
	return fmt.Sprintf("%s now comes where %s did", ast.QuoteName(after[i].Name), ast.QuoteName(before[i].Name))
}

// aggregateSteps lists the aggregate calls as the server compares them. It gives
// each distinct computed argument a number, and compares only that.
func aggregateSteps(q *catalog.Query) (steps []string) {
	numbers := map[string]int{}
	for _, call := range q.Aggregates {
		steps = append(steps, call.Text()+"(")
		for argument := range call.Children() {
			text := argument.String()
			if argument.Kind != ast.Column {
				if numbers[text] == 0 {
					numbers[text] = len(numbers) + 1
				}
				if argument == call.First || !argument.Kind.IsLiteral() {
					text = fmt.Sprint("#", numbers[text])
				}
			}
			steps = append(steps, text)
		}
	}
	return steps
}

// Recreated returns the object as it is if it has to be dropped and created for
// a reason of the caller's, such as that its source is: with that verdict, or
// NewTopic if its topic is in the way, and with the hazards. It returns an
// object that only one side has as it is.
func (o Object) Recreated(reason string) Object {
	if o.Old == nil || o.New == nil || o.context == nil {
		return o
	}
	again := o.context.newObject(o.ID, Same)
	again.Old, again.New = o.Old, o.New
	c := comparison{context: o.context, Object: &again, old: o.Old, updated: o.New}
	if o.context.observed {
		c.old, _ = o.context.reconciled(o.Old, o.New)
	}
	if o.ID.Kind.IsSource() {
		c.source() // for what the changes do to the records
	}
	again.Verdict, again.Reason, again.Undecided = Recreate, reason, false
	if o.Verdict == Recreate && !o.Undecided {
		again.Reason = o.Reason
	}
	if o.ID.Kind.IsSource() {
		c.topicGate()
	}
	o.Verdict, o.Reason, o.Undecided, o.Hazards = again.Verdict, again.Reason, again.Undecided, c.hazards()
	return o
}
