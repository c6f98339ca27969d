package engine

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// Query is a query as the server would plan it.
type Query struct {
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
	// UnknownFunction is a call of a function whose kind is not known, or nil.
	UnknownFunction *ast.Node

	// Exact says that every source is fully known, so that stars are expanded and
	// the names and keys of the columns are certain.
	Exact   bool
	Grouped bool
	// Narrowed says that its text would mean something else by now, since the script amends a
	// source later: a * stands for fewer columns, or a column is no longer one source's alone.
	Narrowed bool
	// owned gives the alias of that one source, by column.
	owned map[string]string
}

// Input is a source that a query reads.
type Input struct {
	Name, Alias string
	// Source is nil if the world lacks it.
	Source *Source
	node   *ast.Node
}

// Read is a column that a query mentions.
type Read struct {
	// Qualifier is "" where there is one source.
	Qualifier, Name string
	// Implied marks the ROWTIME that COUNT(*) counts.
	Implied bool
}

// analysis works out one Query.
type analysis struct {
	resolver
	*Query
	scope
	joins
	position

	// keys holds the expressions of the current key, as the query proceeds from
	// its sources through joins, PARTITION BY and GROUP BY.
	keys          []*ast.Node
	repartitioned bool
	names         naming.Counters
	castText      map[*catalog.Type]string

	// confused says that a name was not found, or a source is in doubt. What the
	// query then seems to lack may only follow from that.
	confused bool
}

func (r resolver) analyzeQuery(query *ast.Node) {
	r.Plan = r.arena.queries.New()
	a := &r.arena.analysis
	*a = analysis{resolver: r, Query: r.Plan}
	a.Tree, a.Exact = r.arena.clone(query), release.NamedKeys.In(r.world.Version)
	a.Grouped, a.window = query.Child(ast.GroupBy) != nil, a.Tree.Child(ast.Window)
	if a.Grouped {
		const usual = 6
		a.Aggregates = r.arena.links.Take(usual)[:0]
	}
	a.readFrom()
	a.resolveItems(query.Child(ast.Select))
	for clause := range a.Tree.Children() {
		a.resolveClause(clause)
	}
	a.findKeys()
	a.project()
	if a.Grouped && !r.arena.unchecked {
		a.checkGrouping()
	}
	if !r.arena.unchecked {
		a.checkSources()
	}
	a.setWindow()
	a.Source.doubtful = a.Source.doubtful || a.confused
}

func (a *analysis) resolveClause(clause *ast.Node) {
	a.position = position{clause: clause.Kind}
	switch clause.Kind {
	case ast.Where:
		a.requireBoolean(clause.Operand(), a.resolve(clause.Operand()), "WHERE")
	case ast.Having:
		a.resolveHaving(clause)
	case ast.GroupBy, ast.PartitionBy:
		a.resolveKeys(clause)
	case ast.Window:
		a.checkWindow(clause)
	case ast.Limit:
		if a.Key.Kind == identity.Insert {
			a.warn(finding.IgnoredClause, clause, "the server ignores a LIMIT in an INSERT INTO, and writes every row")
		} else if release.RefusesLimit.In(a.world.Version) {
			a.refuse(finding.Unsupported, clause, "a persistent query cannot have a LIMIT")
		}
	}
}

func (a *analysis) resolveHaving(clause *ast.Node) {
	before := len(a.Findings)
	a.requireBoolean(clause.Operand(), a.resolve(clause.Operand()), "HAVING")
	if a.Grouped {
		return
	}
	kept := a.Findings[:before] // the server then looks only at the names in it
	for _, f := range a.Findings[before:] {
		if f.Code == finding.UnknownColumn || f.Code == finding.AmbiguousColumn {
			kept = append(kept, f)
		}
	}
	a.Findings = kept
	a.warn(finding.IgnoredClause, clause, "the server ignores a HAVING without GROUP BY, so no row is filtered out").
		Fix = "write WHERE"
}

func (a *analysis) resolveKeys(by *ast.Node) {
	count := by.Len()
	var seen map[string]bool
	for key := range by.Children() {
		a.resolve(key)
		if key.Kind == ast.Null && (count > 1 || by.Kind == ast.GroupBy) {
			a.refuse(finding.BadKey, key, "NULL can only stand alone, in a PARTITION BY")
			a.confused = true
		}
		if count > fastestToScan && seen == nil {
			seen = map[string]bool{}
		}
		if repeats(by, key, seen) {
			a.refuse(finding.BadKey, key, "the key has this expression already")
			a.confused = true
		}
	}
}

// repeats reports whether an earlier child of a list equals this one. seen, if it is
// not nil, holds their texts.
func repeats(list, child *ast.Node, seen map[string]bool) bool {
	if seen != nil {
		text := child.String()
		repeated := seen[text]
		seen[text] = true
		return repeated
	}
	for earlier := range list.Children() {
		if earlier == child || earlier.Equal(child) {
			return earlier != child
		}
	}
	return false
}

// findKeys follows the key from the sources to the output.
func (a *analysis) findKeys() {
	if first := a.Inputs[0]; first.Source != nil {
		a.keys = a.arena.links.Take(first.Source.Count(KeyColumn))[:0]
		for i := range first.Source.Columns {
			if column := &first.Source.Columns[i]; column.Kind == KeyColumn {
				a.keys = append(a.keys, a.reference(first.Alias, column.Name))
			}
		}
	}
	a.followJoins()
	if by := a.Tree.Child(ast.PartitionBy); by != nil {
		a.partitionBy(by)
	}
	if by := a.Tree.Child(ast.GroupBy); by != nil {
		if a.Inputs[0].Source.Windowed() && a.isOnlyKey(by) {
			a.refuse(finding.BadWindow, by, "a windowed stream cannot be grouped by just its key").
				Fix = "add WINDOWSTART or WINDOWEND"
		}
		if first := a.Inputs[0].Source; first.Windowed() && first.Layout.Key.Name == property.Kafka && by.Len() > 1 {
			a.refuse(finding.BadWindow, by, "the key of %s is windowed and in the KAFKA format, so it cannot be grouped "+
				"by several expressions", quote(first.Name))
		}
		a.rekey(by)
	}
}

func (a *analysis) isOnlyKey(by *ast.Node) bool {
	return a.Exact && len(a.keys) == 1 && by.Len() == 1 && by.Operand().Equal(a.keys[0])
}

func (a *analysis) partitionBy(by *ast.Node) {
	switch first := a.Inputs[0].Source; {
	case a.Grouped:
		a.refuse(finding.Unsupported, by, "a query cannot have both GROUP BY and PARTITION BY")
		a.confused = true
	case a.isOnlyKey(by):
		a.Tree.Remove(func(n *ast.Node) bool { return n == by }) // the server makes no step of it
		a.repartitioned = a.isJoin()                             // but a star over a join expands as if it did
		return
	case !a.Exact || a.confused:
	case first.IsTable():
		a.refuse(finding.Unsupported, by, "a table cannot be given another key by PARTITION BY")
		a.confused = true
	case first.Windowed():
		a.refuse(finding.Unsupported, by, "a windowed stream cannot be given another key by PARTITION BY")
		a.confused = true
	}
	if format := a.Source.Layout.Key.Name; by.Operand().Kind == ast.Null && format != "" && format != property.None {
		a.refuse(finding.FormatMismatch, by, "PARTITION BY NULL leaves no key, so its KEY_FORMAT can only be NONE")
	}
	a.rekey(by)
}

func (a *analysis) rekey(by *ast.Node) {
	a.keys, a.repartitioned = a.arena.links.Take(by.Len())[:0], by.Kind == ast.PartitionBy
	for key := range by.Children() {
		if key.Kind != ast.Null {
			a.keys = append(a.keys, key)
		}
	}
}

// checkSources checks what the query does with its sources as a whole.
func (a *analysis) checkSources() {
	for _, input := range a.Inputs {
		switch s := input.Source; {
		case s == nil || s.doubtful:
		case s.IsTable() && s.Windowed() && !a.isJoin():
			a.refuse(finding.Unsupported, input.node, "no persistent query can read a windowed table, as %s is",
				quote(s.Name))
		case s.Layout.Value.Name == property.Kafka && (a.isJoin() || a.Grouped):
			a.refuse(finding.Unsupported, input.node, "the values of %s are in the KAFKA format, so it cannot be joined "+
				"or grouped", quote(s.Name))
			a.confused = true
		}
	}
	first := a.Inputs[0].Source
	if first == nil || first.doubtful || a.badJoin {
		return
	}
	yields := identity.Stream
	if a.Grouped || first.IsTable() {
		yields = identity.Table
	}
	switch {
	case a.Key.Kind == identity.Insert && yields == identity.Table:
		a.refuse(finding.WrongKind, a.Statement.Query(), "the query yields a table, and INSERT INTO needs a stream")
	case a.Key.Kind != identity.Insert && yields != a.Key.Kind && (a.Grouped || len(a.Aggregates) == 0):
		a.refuse(finding.WrongKind, a.Statement.Node, "the query yields a %s, not a %s", yields, a.Key.Kind).
			Fix = "write CREATE " + strings.ToUpper(string(yields))
		a.Source.doubtful = true
	case first.IsTable() && a.TableFunction != nil:
		a.refuse(finding.Unsupported, a.TableFunction, "a table function cannot be used over a table")
	}
	a.checkInnerRows()
}
