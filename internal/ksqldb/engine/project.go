package engine

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// generate hands out, for a stem, the lowest number that no column of the sources has
// and that free has not given before. It ignores explicit aliases, as the server does.
func (a *analysis) generate(stem string, free *naming.Counters) string {
	for number := free.Of(stem); ; number++ {
		if name := naming.Join(stem, number); !a.taken(name) {
			free.Set(stem, number+1)
			return name
		}
	}
}

func (a *analysis) taken(name string) bool {
	if a.owners != nil {
		return a.owners[name].input != nil || a.oddlyNumbered[name]
	}
	return slices.ContainsFunc(a.Inputs, func(input Input) bool {
		return input.Source != nil && (input.Source.Column(name) != nil || input.Source.oddlyNumbered[name])
	})
}

// resolveItems fills Items. A plain star waits for project, since its order depends on the key.
func (a *analysis) resolveItems(written *ast.Node) {
	count := written.Len()
	a.Items, a.Reads = a.arena.columns.Take(count)[:0], a.arena.reads.Take(count + 2)[:0]
	written = written.FirstChild()
	for item := range a.Tree.Child(ast.Select).Children() {
		a.position = position{clause: ast.Select}
		switch item.Kind {
		case ast.Star:
			a.Items = append(a.Items, Column{Name: "*", Node: written, Value: item, Unconfirmed: true})
			if item.Text() != "" {
				a.Items[len(a.Items)-1].Name = item.String()
			}
		case ast.FieldStar:
			a.expandFields(item, written)
		default:
			a.resolveItem(item, written)
		}
		written = written.NextSibling()
	}
}

func (a *analysis) resolveItem(item, written *ast.Node) {
	column := Column{Name: item.Text(), Node: written, Value: item.Operand(), Type: a.resolve(item.Operand())}
	a.checkSmallDecimal(column.Value)
	if column.Type == types.Null {
		a.untypedNull(column.Value, "a column")
		column.Type = nil
	}
	if column.Name == "" {
		column.Name, column.Unconfirmed = a.defaultName(column.Value, written.Operand())
	} else {
		a.checkName(item)
	}
	name := column.Name
	mayBeSystem := len(name) >= len("ROWTIME") && strings.IndexByte("RrWw", name[0]) >= 0 // spares most names ToUpper
	if mayBeSystem && a.isSystemColumn(strings.ToUpper(name)) && !a.confused {
		a.refuse(finding.BadColumn, written, "%s is the name of a system column", quote(name)).
			Fix = "give it another with AS"
		a.Source.doubtful = true
	}
	a.Items = append(a.Items, column)
}

// isOwnBound reports whether an item is a window bound under its own name, which a server
// that takes it keeps in the key.
func isOwnBound(item *Column) bool {
	return item.Value.Kind == ast.Column && naming.IsWindowBound(item.Name) && item.Name == item.Value.Text()
}

// defaultName names an item that has no alias.
func (a *analysis) defaultName(value, written *ast.Node) (name string, unconfirmed bool) {
	if value.Kind != ast.Column {
		return a.generate(value.Stem(), &a.names), !a.Exact
	}
	name = value.Text()
	if !a.isJoin() || written.Qualifier() == "" {
		return name, false
	}
	if a.ownerOf(name).ambiguous || naming.IsPseudocolumn(name) {
		return a.arena.join(value.Qualifier(), "_", name), false
	}
	return name, !a.Exact
}

// project expands the stars, marks the keys, and sets the source's columns.
func (a *analysis) project() {
	if slices.ContainsFunc(a.Items, isStar) {
		a.expandStars()
	}
	columns := a.projectKeys(a.arena.columns.Take(len(a.Items))[:0])
	keys := len(columns)
	for i := range a.Items {
		if item := &a.Items[i]; item.Kind != KeyColumn && !isOwnBound(item) && !item.IsStar() {
			columns = append(columns, *item)
		}
	}
	s := a.Source
	s.Partial = !a.Exact
	s.setColumns(columns)
	if a.confused {
		return
	}
	lacksAggregate := a.Grouped && len(a.Aggregates) == 0 // which checkGrouping reports
	if a.Exact && len(columns) == keys && !s.doubtful && !lacksAggregate {
		a.refuse(finding.BadColumn, a.Tree.Child(ast.Select), "the query selects only its key, and needs a value too").
			Fix = "AS_VALUE(k) copies a key column"
	}
	for i := range columns {
		column, first := &columns[i], s.Column(columns[i].Name)
		if first != column && (a.Exact || column.isNamedAsWritten() && first.isNamedAsWritten()) {
			a.refuse(finding.BadColumn, column.Node, "the query has two columns named %s", quote(column.Name))
			s.doubtful = true
		}
	}
}

func (c *Column) isNamedAsWritten() bool { return c.Node.Kind == ast.Item && !c.Unconfirmed }

// itemsByText indexes Items by expression, or returns nil if so few searches do not need that.
func (a *analysis) itemsByText(searches int) map[string][]int {
	if searches <= fastestToScan {
		return nil
	}
	byText := make(map[string][]int, len(a.Items))
	for i, item := range a.Items {
		byText[item.Value.String()] = append(byText[item.Value.String()], i)
	}
	return byText
}

func (a *analysis) projectKeys(columns []Column) []Column {
	byText := a.itemsByText(len(a.keys))
	for _, key := range a.keys {
		first, second := a.itemsOf(key, byText)
		if first == nil || first.Kind == KeyColumn {
			a.unselectedKey(key)
			continue
		}
		if second != nil && a.Exact && !a.confused {
			a.refuse(finding.BadKey, second.Node, "a key can be selected only once").Fix = "write AS_VALUE(...) for a copy"
			a.Source.doubtful = true
		}
		first.Kind = KeyColumn
		if key == a.synthetic {
			first.Type = a.syntheticType
		}
		columns = append(columns, *first)
	}
	if a.Grouped && len(a.keys) > 1 && !release.SeveralKeys.In(a.world.Version) {
		// A key had one column then, so the server joins the groups into a string.
		columns = append(columns[:0], Column{
			Name: a.generate(naming.Generated, &a.names), Type: catalog.String, Kind: KeyColumn, Unconfirmed: !a.Exact,
			Node: a.Statement.Clause(ast.GroupBy), Value: a.Tree.Child(ast.GroupBy),
		})
	}
	return columns
}

// itemsOf returns the first two items that have a key's expression. byText may be nil.
func (a *analysis) itemsOf(key *ast.Node, byText map[string][]int) (first, second *Column) {
	note := func(i int) {
		if first == nil {
			first = &a.Items[i]
		} else if second == nil {
			second = &a.Items[i]
		}
	}
	if byText != nil {
		for _, i := range byText[key.String()] {
			note(i)
		}
		return first, second
	}
	for i := range a.Items {
		if value := a.Items[i].Value; sameName(value.Text(), key.Text()) && value.Equal(key) {
			note(i)
		}
	}
	return first, second
}

func (a *analysis) unselectedKey(key *ast.Node) {
	// Whatever the source holds, a key that the query itself names has to be selected.
	spelledOut := (a.Grouped || a.repartitioned) && !a.isJoin() && release.NamedKeys.In(a.world.Version) &&
		!slices.ContainsFunc(a.Items, func(item Column) bool { return item.IsStar() })
	if !a.Exact && !spelledOut || a.confused {
		return
	}
	a.Source.doubtful = true
	if key.Kind == ast.Integer {
		a.refuse(finding.KeyNotSelected, key, "a number here is a constant, not a place in the select list").
			Fix = "repeat the expression"
		a.confused = true
		return
	}
	if key.Kind != ast.Column { // an expression may hold a string, which no message repeats
		a.refuse(finding.KeyNotSelected, key, "the query must select this expression, since it is a key")
		return
	}
	f := a.refuse(finding.KeyNotSelected, a.Tree.Child(ast.Select), "the query must select its key, %.100s", key)
	f.Fix = "add it to the select list"
}
