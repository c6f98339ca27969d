package engine

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// refuseJoin notes a join that the server cannot plan, after which its key is not known.
func (a *analysis) refuseJoin(at *ast.Node, format string, args ...any) *finding.Finding {
	a.badJoin, a.confused = true, true
	return a.refuse(finding.BadJoin, at, format, args...)
}

// checkSides checks that each side of ON reads one source, and that they are the right two.
func (a *analysis) checkSides(j *join, on *ast.Node) {
	joined := &a.Inputs[j.index]
	const mostToScan = 64
	if slices.ContainsFunc(a.Inputs[max(j.index-mostToScan, 0):j.index], func(earlier Input) bool {
		return earlier.Name == joined.Name || earlier.Alias == joined.Alias
	}) {
		a.refuseJoin(joined.node, "a query cannot name a source or an alias twice").
			Fix = "to join a source with itself, define a second one on its topic"
	}
	if !a.Exact || a.confused {
		return
	}
	left, right := soleAlias(j.left), soleAlias(j.right)
	if left == "" || right != joined.Alias || a.inputCalled(left).node.Span.Start >= joined.node.Span.Start {
		a.refuseJoin(on, "one side of ON must read just %s, and the other just one source before it", quote(joined.Alias))
	}
}

// soleAlias returns that of the one source which an expression reads, or else "".
func soleAlias(expression *ast.Node) (alias string) {
	other := expression.Find(func(n *ast.Node) bool {
		if n.Kind == ast.Column && alias == "" {
			alias = n.Qualifier()
		}
		return n.Kind == ast.Column && n.Qualifier() != "" && n.Qualifier() != alias
	})
	if other != nil {
		return ""
	}
	return alias
}

func (a *analysis) checkJoin(j *join) {
	first, joined := a.Inputs[0].Source, a.Inputs[j.index].Source
	if first == nil || joined == nil || first.doubtful || joined.doubtful || a.badJoin {
		return
	}
	within := j.node.Child(ast.Within)
	switch {
	case first.IsTable() && !joined.IsTable():
		a.refuseJoin(j.node, "a table cannot be joined with a stream").Fix = "name the stream first"
		return
	case !joined.IsTable():
		a.checkWithin(j, within)
	case within != nil:
		a.refuse(finding.BadJoin, within, "only a join of two streams has WITHIN").Fix = "remove it"
	}
	if joined.IsTable() {
		a.checkTableJoin(j)
	}
	if first.Windowed() || joined.Windowed() {
		a.checkWindowedJoin(j)
	}
	previous := a.Inputs[j.index-1].Source
	if previous == nil || a.isForeignKey(j) || a.badJoin {
		return
	}
	if left, right := previous.Topic.Partitions, joined.Topic.Partitions; left > 0 && right > 0 && left != right {
		a.refuse(finding.UnequalPartition, j.node, "%s has %d partitions and %s has %d, and a join needs as many in both",
			quote(previous.Name), left, quote(joined.Name), right).Fix = "copy one to a source with the other's PARTITIONS"
	}
}

func (a *analysis) checkWithin(j *join, within *ast.Node) {
	if within == nil {
		a.refuse(finding.MissingWithin, j.node, "a join of two streams needs a time limit").
			Fix = "add WITHIN before ON, as in WITHIN 1 HOUR GRACE PERIOD 1 MINUTE"
		return
	}
	first, second := within.Range()
	before, _ := first.InMilliseconds()
	after, _ := second.InMilliseconds()
	grace, _ := within.Child(ast.Grace).InMilliseconds()
	switch {
	case before < 0 || before+after < 0 || grace < 0:
		a.refuse(finding.BadJoin, within, "the span of WITHIN and its GRACE PERIOD cannot be negative")
	case j.node.Op != ast.InnerJoin && within.Child(ast.Grace) == nil && release.JoinGrace.In(a.world.Version):
		a.warn(finding.NoGracePeriod, within, "without a GRACE PERIOD this join writes an unmatched row at once, "+
			"and again when its match arrives").Fix = "add GRACE PERIOD, and it waits for the match"
	}
}

// checkTableJoin checks a join whose right side is a table.
func (a *analysis) checkTableJoin(j *join) {
	first, table := a.Inputs[0].Source, a.Inputs[j.index].Source
	outer := j.node.Op == ast.RightJoin || j.node.Op == ast.FullJoin
	switch {
	case !first.IsTable() && outer:
		a.refuseJoin(j.node, "a stream and a table can have only an INNER or a LEFT JOIN")
	case a.confused || !a.knowsAll(table) || soleAlias(j.right) != a.Inputs[j.index].Alias:
	case !isSoleKey(j.right, table):
		a.refuseJoin(j.right, "a table is joined on its primary key, which must be a single column")
	case !a.Exact:
	case a.isForeignKey(j) && outer:
		a.refuseJoin(j.node, "a join on a foreign key can only be INNER or LEFT")
	case a.isForeignKey(j) && j.index > 1:
		a.refuseJoin(j.left, "only a query's first join can be on a foreign key")
	}
}

func isSoleKey(n *ast.Node, source *Source) bool {
	column := source.Column(n.Text())
	return n.Kind == ast.Column && column != nil && column.Kind == KeyColumn && source.Count(KeyColumn) == 1
}

func (a *analysis) checkWindowedJoin(j *join) {
	first, joined := a.Inputs[0].Source, a.Inputs[j.index].Source
	left, right := first.Window, joined.Window
	sameFormat := first.Layout.Key == joined.Layout.Key || first.Layout.Key.Name == "" || joined.Layout.Key.Name == ""
	switch {
	case !first.Windowed() || !joined.Windowed():
		a.refuseJoin(j.node, "a windowed source can be joined only with another windowed one")
	case (left.Type == ast.Session) != (right.Type == ast.Session):
		a.refuseJoin(j.node, "a source with a SESSION window can be joined only with another such")
	case first.IsTable() || joined.IsTable():
		a.refuseJoin(j.node, "no persistent query can read a windowed table")
	case !a.Exact || a.confused:
	case !j.onKey || !isSoleKey(j.right, joined),
		(!sameFormat || left.differs(right)) && !property.UsesRegistry(first.Layout.Key.Name):
		a.refuseJoin(j.node, "windowed streams are never repartitioned, so they join on their keys, "+
			"with the same window and KEY_FORMAT")
	}
}
