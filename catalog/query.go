package catalog

import (
	"strconv"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// Query is a query as the server would plan it.
type Query struct {
	// Exact says that every source is fully known, so that stars are expanded and
	// the names and keys of the columns are certain.
	Exact bool
	// Inputs holds the sources in FROM order.
	Inputs []Input
	// Items holds the output columns in select order.
	Items []Column
	// Tree is a copy of the query with the server's rewrites made, so that two
	// spellings of one plan have equal clauses. Its select list is not expanded.
	Tree *ast.Node
	// Reads holds the columns mentioned, once each, in order of first use over
	// SELECT, WHERE, GROUP BY and HAVING.
	Reads []Read
	// Aggregates holds the calls that are or may be aggregates, in order.
	Aggregates []*ast.Node
	// TableFunction is a call of one, or nil.
	TableFunction *ast.Node
	// UnknownFunction is a call of a function that the catalog lacks, or nil.
	UnknownFunction *ast.Node
}

// Input is a source that a query reads.
type Input struct {
	Name, Alias string
	// Source is nil if the catalog lacks it.
	Source *Source
}

// Read is a column that a query mentions.
type Read struct {
	// Qualifier is "" where there is one source.
	Qualifier, Name string
	Type            *Type
}

// analysis works out one Query.
type analysis struct {
	resolver
	*Query
	scope
	grouped bool
	// keys holds the expressions of the current key, as the query proceeds from
	// its sources through joins, PARTITION BY and GROUP BY.
	keys          []*ast.Node
	repartitioned bool
	joins

	names     naming.Counters
	arguments []*Type
	castText  map[*Type]string
}

func (r resolver) analyze(query *ast.Node) {
	r.Plan = &Query{Tree: query.Clone(), Exact: release.NamedKeys.In(r.catalog.settings.Version)}
	a := analysis{resolver: r, Query: r.Plan, grouped: query.Child(ast.GroupBy) != nil}
	a.readFrom()

	items := query.First.Len()
	a.Items, a.Reads = make([]Column, 0, items), make([]Read, 0, items+2)
	for item, written := a.Tree.First.First, query.First.First; item != nil; item, written = item.Next, written.Next {
		a.resolveItem(item, written)
	}
	for clause := range a.Tree.Children() {
		switch clause.Kind {
		case ast.Where, ast.GroupBy, ast.PartitionBy, ast.Having:
			a.resolveAll(clause, nil)
		case ast.Window:
			dropDefaultGrace(a.Tree, clause)
		}
	}
	a.findKeys()
	a.project()

	first := a.Inputs[0].Source
	a.Source.Windowed = a.Tree.Child(ast.Window) != nil || first != nil && first.Windowed && !a.grouped
	if yieldsTable := a.grouped || first != nil && first.Kind == identity.Table; first != nil &&
		a.Key.Kind != identity.Insert && yieldsTable != (a.Key.Kind == identity.Table) {
		a.problem(a.Statement, "the query does not yield a %s", a.Key.Kind)
	}
}

// findKeys follows the key from the sources to the output.
func (a *analysis) findKeys() {
	if first := a.Inputs[0]; first.Source != nil {
		for _, column := range first.Source.Columns {
			if column.Kind == KeyColumn {
				a.keys = append(a.keys, a.reference(first.Alias, column.Name))
			}
		}
	}
	a.followJoins()
	if by := a.Tree.Child(ast.PartitionBy); by != nil {
		if a.Exact && len(a.keys) == 1 && by.First.Next == nil && by.First.Equal(a.keys[0]) {
			a.Tree.Remove(func(n *ast.Node) bool { return n == by }) // the server makes no step of it
			a.repartitioned = a.isJoin()                             // but a star over a join expands as if it did
		} else {
			a.rekey(by)
		}
	}
	if by := a.Tree.Child(ast.GroupBy); by != nil {
		a.rekey(by)
	}
}

func (a *analysis) rekey(by *ast.Node) {
	a.keys, a.repartitioned = nil, by.Kind == ast.PartitionBy
	for key := range by.Children() {
		if key.Kind != ast.Null {
			a.keys = append(a.keys, key)
		}
	}
}

// dropDefaultGrace removes the grace period that EMIT FINAL has anyway. The
// server compares the amount and the unit, so 0 SECONDS is not that.
func dropDefaultGrace(query, window *ast.Node) {
	window.Remove(func(n *ast.Node) bool {
		return query.Op == ast.EmitFinal && n.Kind == ast.Grace && n.Text() == "0" && n.Op == ast.Milliseconds
	})
}

// simplifyWithin gives a join's durations one spelling, as the plan holds them.
func simplifyWithin(within *ast.Node) {
	for duration := range within.Children() {
		if ms, ok := duration.InMilliseconds(); ok {
			duration.SetText(strconv.FormatInt(ms, 10))
			duration.Op = ast.Milliseconds
		}
	}
	if before := within.Child(ast.Duration); before != nil && before.Equal(before.Next) {
		before.Next = before.Next.Next
	}
}
