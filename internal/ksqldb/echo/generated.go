package echo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// Without a catalog the sources' columns are unknown, except for those that the
// stored query itself mentions. These can rule a qualifier or a name out.

type mention struct{ name, qualifier string }

// mentioned returns the mentions of a column in the stored query, sorted.
func (e *Reconciler) mentioned(name string) []mention {
	if e.columns == nil {
		e.columns = appendMentions(make([]mention, 0, 16), e.query)
		slices.SortFunc(e.columns, func(a, b mention) int {
			return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.qualifier, b.qualifier))
		})
		e.columns = slices.Compact(e.columns)
	}
	from, _ := slices.BinarySearchFunc(e.columns, name, func(m mention, name string) int {
		return strings.Compare(m.name, name)
	})
	to := from
	for to < len(e.columns) && to < from+2 && e.columns[to].name == name {
		to++
	}
	return e.columns[from:to]
}

// appendMentions passes over lambdas' bare names, which may be parameters.
func appendMentions(all []mention, parent *ast.Node) []mention {
	parent.Walk(func(n *ast.Node) bool {
		if n.Kind == ast.Column {
			all = append(all, mention{n.Text(), n.Qualifier()})
		}
		return n.Kind != ast.Lambda
	})
	return all
}

// inSeveralSources reports whether a column is known to be in more than one source.
func (e *Reconciler) inSeveralSources(name string) bool {
	mentions := e.mentioned(name)
	return naming.IsPseudocolumn(name) || len(mentions) > 1 && mentions[0].qualifier != ""
}

// qualifier removes the one that the server gave to a bare column in a join.
func (e *Reconciler) qualifier(stored, desired *ast.Node) {
	if !stored.IsLeaf() && desired.IsLeaf() && !e.Resolvable && e.query.HasJoin() && !e.inSeveralSources(stored.Text()) {
		stored.SetOperand(nil)
	}
}

// alias removes an item's alias if the server could have generated it.
func (e *Reconciler) alias(item *ast.Node) {
	if e.Resolvable {
		return
	}
	alias, value := item.Text(), item.Operand()
	switch {
	case value.Kind == ast.Column && value.IsLeaf():
		if alias == value.Text() {
			item.SetText("")
		}
		return
	case value.Kind == ast.Column:
		if !e.isJoinName(alias, value) {
			return
		}
	case value.Kind == ast.Field && e.mayBeBefore(release.NamedKeys) && alias == pathName(value):
	case !e.takeNumber(alias, value.Stem()):
		return
	}
	item.SetText("")
	e.inexact("only a catalog can confirm a generated column name")
}

// isJoinName reports whether alias is a default name of a qualified column: its
// own, or ALIAS_NAME if another source has it too.
func (e *Reconciler) isJoinName(alias string, column *ast.Node) bool {
	if alias == column.Text() {
		return !e.inSeveralSources(alias)
	}
	rest, qualified := strings.CutPrefix(alias, column.Qualifier())
	return qualified && e.query.HasJoin() && strings.HasPrefix(rest, "_") && rest[1:] == column.Text()
}

// pathName returns A__B__C, which is what servers to 5.5 call a->b->c.
func pathName(n *ast.Node) string {
	var parts []string
	for ; n.Kind == ast.Field; n = n.Operand() {
		parts = append(parts, n.Text())
	}
	parts = append(parts, n.Text())
	slices.Reverse(parts)
	return strings.Join(parts, "__")
}

// takeNumber reports whether alias can be the next name generated from stem.
// Numbers rise, and skip the names that the sources have.
func (e *Reconciler) takeNumber(alias, stem string) bool {
	aliasStem, number := naming.Split(alias)
	if aliasStem != stem || number < e.free.Of(stem) || naming.Respell(alias) != "" || e.isSourceColumn(alias) {
		return false
	}
	e.free.Set(stem, number+1)
	return true
}

// isSourceColumn reports whether the stored query shows that a source has a
// column of that name. Servers to 5.5 did not look.
func (e *Reconciler) isSourceColumn(name string) bool {
	// The name occurs once as the alias; only a second time is worth the search.
	const shortText = 4096
	if len(e.Text) < shortText && strings.Count(e.Text, name) < 2 {
		return false
	}
	return release.NamedKeys.In(e.Version) && len(e.mentioned(name)) > 0
}
