package engine

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
	"github.com/ksqldiff/ksqldiff/script"
)

func isStar(item Column) bool { return item.Value.Kind == ast.Star }

// IsStar reports whether the item is a * or an x->* that could not be expanded.
func (c *Column) IsStar() bool {
	return c.Value != nil && (c.Value.Kind == ast.Star || c.Value.Kind == ast.FieldStar)
}

func (a *analysis) expandFields(item, written *ast.Node) {
	base := item.Operand()
	t := a.resolve(base)
	if base.Kind != ast.Column && base.Kind != ast.Field || !types.IsUnknown(t) && t.Base() != types.Struct {
		a.refuse(finding.TypeMismatch, base, "->* needs a column or a field that is a STRUCT")
	}
	if t.Base() != types.Struct {
		a.Items = append(a.Items, Column{Name: item.String(), Node: written, Value: item, Unconfirmed: true})
		a.Exact = false
	}
	for _, field := range t.Fields() {
		value := a.arena.node(ast.Field, field.Name, base)
		a.Items = append(a.Items, Column{Name: field.Name, Type: field.Type, Node: written, Value: value})
	}
}

// maxColumns is the most that stars are expanded to. Stars over stars would otherwise
// double a source without end.
const maxColumns = 20_000

func (a *analysis) expandStars() {
	items, available := a.Items, 0
	for _, input := range a.Inputs {
		if input.Source != nil {
			available += len(input.Source.Columns)
		}
	}
	a.Items = a.arena.columns.Take(len(items) + min(available, maxColumns))[:0]
	for _, item := range items {
		if !isStar(item) {
			a.Items = append(a.Items, item)
			continue
		}
		fits := len(a.Items)+available <= maxColumns
		a.Exact = a.Exact && fits
		if !a.Exact {
			a.Items = append(a.Items, item) // it stands for the columns that are not known
		}
		switch alias := item.Value.Text(); {
		case !fits:
		case alias == "":
			a.expandComputedKeys(item.Node)
			for i := range a.Inputs {
				a.expandStar(&a.Inputs[i], item.Node)
			}
		case a.qualifiedBy(alias, item.Node) != nil:
			a.expandStar(a.inputCalled(alias), item.Node)
		default:
			a.Items = append(a.Items, item)
		}
	}
}

// expandComputedKeys adds the keys that no source has as a column.
func (a *analysis) expandComputedKeys(star *ast.Node) {
	var names naming.Counters
	for _, key := range a.keys {
		switch name := key.Text(); {
		case key == a.synthetic:
			a.Items = append(a.Items, Column{Name: name, Node: star, Value: key})
		case !a.repartitioned:
		case key.Kind != ast.Column:
			a.position = position{clause: ast.PartitionBy}
			column := Column{Type: a.resolve(key), Node: star, Value: key, Unconfirmed: !a.Exact}
			column.Name = a.generate(key.Stem(), &names)
			a.Items = append(a.Items, column)
		case !a.isJoin() && naming.IsPseudocolumn(name) && a.Inputs[0].Source.Column(name) == nil:
			a.Items = append(a.Items, Column{Name: name, Type: systemType(name), Node: star, Value: key})
		}
	}
}

// expandStar adds one source's columns: its key, window bounds, values and headers. After
// PARTITION BY the old key comes last, and a join's columns include the pseudocolumns.
func (a *analysis) expandStar(input *Input, star *ast.Node) {
	source := input.Source
	if source == nil {
		return
	}
	seen := a.sourceAsSeen(input.Name)
	if seen == nil && !a.isJoin() && !a.Grouped {
		a.Source.growsWith = source.growsWith
	}
	a.position = position{clause: ast.Select}
	add := func(name string, t *catalog.Type) {
		value := a.reference(input.Alias, name)
		if a.isJoin() {
			name = a.arena.join(input.Alias, "_", name)
		}
		a.Items = append(a.Items, Column{Name: name, Type: t, Node: star, Value: value})
		if a.Grouped {
			a.noteRead(Read{Qualifier: value.Qualifier(), Name: value.Text()})
		}
	}
	addKind := func(kind ColumnKind) {
		for i := range source.Columns {
			switch column := &source.Columns[i]; {
			case column.Kind != kind:
			case seen != nil && seen.Column(column.Name) == nil:
				a.Narrowed = true
			default:
				add(column.Name, column.Type)
			}
		}
	}
	addSystem := func(when bool, names ...string) {
		for _, name := range names {
			if when && a.isJoin() {
				add(name, systemType(name))
			}
		}
	}
	if !a.repartitioned {
		addKind(KeyColumn)
		addSystem(source.Windowed(), "WINDOWSTART", "WINDOWEND")
	}
	addKind(ValueColumn)
	addKind(HeaderColumn)
	if a.repartitioned {
		addSystem(true, "ROWTIME")
		addSystem(release.RowPosition.In(a.world.Version), "ROWPARTITION", "ROWOFFSET")
		addKind(KeyColumn)
		addSystem(source.Windowed(), "WINDOWSTART", "WINDOWEND")
	}
}

// sourceAsSeen returns a source as it was where the statement stands, if the script amends
// it later and those columns are known.
func (r resolver) sourceAsSeen(name string) *Source {
	s := r.world.script
	if s == nil || len(s.History.Saw) == 0 {
		return nil
	}
	seen, amended := s.History.Saw[r.Statement.Node][name]
	if !amended {
		return nil
	}
	r.volatile = true
	now := r.world.Source(name)
	if now == nil {
		return nil
	}
	earlier := &script.Definition{Key: identity.Key{Kind: now.Kind, Name: name}, Statement: seen}
	then := r.world.analyze(earlier, &Arena{}).Source
	if then.Partial {
		return nil
	}
	// The columns that a server has inferred include those that were added since.
	if seen.Query() == nil && !seen.Declares(property.Value) {
		then.setColumns(withoutAdded(then.Columns, r.world.SourceDefinition(name).Statement.Node, seen.Node))
	}
	return then
}

// withoutAdded removes the columns that ALTERs have added to now, but had not added to then.
func withoutAdded(columns []Column, now, then *ast.Node) (kept []Column) {
	adds := func(create *ast.Node, name string) bool {
		isColumn := func(n *ast.Node) bool { return n.Kind == ast.ColumnDef && n.Text() == name }
		return create.Child(ast.AddedColumns).Find(isColumn) != nil
	}
	for _, column := range columns {
		if !adds(now, column.Name) || adds(then, column.Name) {
			kept = append(kept, column)
		}
	}
	return kept
}

// SpellOut rewrites a copy of the query's statement so that it means the same however its
// sources grow: each * is written out, and what has become ambiguous is qualified.
func (q *Query) SpellOut(statement *ast.Node) {
	items := make([]*ast.Node, len(q.Items))
	for i, item := range q.Items {
		switch {
		case item.IsStar(), item.Node.Kind == ast.Item && q.owned[item.Name] == "":
			items[i] = item.Node.Clone()
		case item.Node.Kind == ast.Item:
			items[i] = ast.NewNode(ast.Item, item.Name, item.Node.Operand().Clone())
		default:
			items[i] = ast.NewNode(ast.Item, item.Name, item.Value.Clone())
		}
	}
	statement.Clause(ast.Select).SetChildren(items...)
	statement.Query().Walk(func(n *ast.Node) bool {
		if n.Kind == ast.Column && n.Qualifier() == "" && q.owned[n.Text()] != "" {
			n.SetOperand(ast.NewNode(ast.Name, q.owned[n.Text()]))
		}
		return true
	})
}
