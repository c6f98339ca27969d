package upgrade

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
)

// aggregateGate checks that the state store keeps its layout: the columns that
// the query mentions, and then its aggregates.
func (c *comparison) aggregateGate(before, after *engine.Query) {
	knownFunctions := before.UnknownFunction == nil && after.UnknownFunction == nil
	sameCalls := slices.EqualFunc(before.Aggregates, after.Aggregates, (*ast.Node).Equal) ||
		slices.Equal(aggregateSteps(before), aggregateSteps(after))
	switch {
	case before.Tree.Child(ast.Having) == nil && after.Tree.Child(ast.Having) != nil:
		c.refuse(true, "HAVING is added, which adds a step to the plan")
	case !slices.EqualFunc(before.Reads, after.Reads, sameColumn):
		c.refuse(c.differs || before.Exact && after.Exact,
			"an aggregate must go on mentioning the same columns in the same order, and "+firstDifference(before.Reads, after.Reads))
	case !sameCalls:
		c.refuse(knownFunctions && c.differs, "the aggregate functions change; they must stay the same, in the same order")
	case after.Inputs[0].Source == nil:
		c.refuse(false, "an aggregate changes in place over a stream but not over a table; a catalog can tell which "+
			ast.QuoteName(after.Inputs[0].Name)+" is")
	}
}

func sameColumn(a, b engine.Read) bool { return a.Name == b.Name && a.Qualifier == b.Qualifier }

func firstDifference(before, after []engine.Read) string {
	i := 0
	for i < min(len(before), len(after)) && sameColumn(before[i], after[i]) {
		i++
	}
	switch {
	case i == len(before):
		return asWritten(after[i]) + " is new"
	case i == len(after):
		return asWritten(before[i]) + " is gone"
	}
	return asWritten(after[i]) + " now comes where " + asWritten(before[i]) + " did"
}

func asWritten(read engine.Read) string {
	if read.Implied {
		return "COUNT(*)"
	}
	return ast.QuoteName(read.Name)
}

// step is an aggregate's name, or one of its arguments.
type step struct {
	text   string
	number int
}

// aggregateSteps lists the aggregate calls as the server compares them. It gives
// each distinct computed argument a number, and compares only that.
func aggregateSteps(q *engine.Query) (steps []step) {
	numbers := map[string]int{}
	for _, call := range q.Aggregates {
		steps = append(steps, step{call.Text(), -1})
		for argument := range call.Children() {
			next := step{text: argument.String()}
			if argument.Kind != ast.Column {
				if numbers[next.text] == 0 {
					numbers[next.text] = len(numbers) + 1
				}
				if argument == call.Operand() || !argument.Kind.IsLiteral() {
					next = step{number: numbers[next.text]}
				}
			}
			steps = append(steps, next)
		}
	}
	return steps
}
