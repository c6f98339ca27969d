package catalog

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// generate hands out, for a stem, the lowest number that no column of the
// sources has and that free has not given before. It ignores explicit aliases,
// as the server does.
func (a *analysis) generate(stem string, free *naming.Counters) string {
	for number := free.Of(stem); ; number++ {
		if name := naming.Join(stem, number); !a.taken(name) {
			free.Set(stem, number+1)
			return name
		}
	}
}

func (a *analysis) taken(name string) bool {
	if a.isJoin() {
		return a.owners[name].input != nil || a.oddlyNumbered[name]
	}
	source := a.Inputs[0].Source
	return source.Column(name) != nil || source != nil && source.oddlyNumbered[name]
}

// resolveItem adds a select item to Items. written is the same item in the
// statement. A plain star waits for project, since its order depends on the key.
func (a *analysis) resolveItem(item, written *ast.Node) {
	column := Column{Name: item.Text(), Node: written, Value: item.First}
	switch item.Kind {
	case ast.Star:
		column.Name, column.Value, column.Unconfirmed = item.String(), item, true
	case ast.FieldStar:
		if t := a.resolve(item.First, nil); t.Base() == structBase {
			for _, field := range t.fields {
				value := ast.NewNode(ast.Field, field.Name, item.First)
				a.Items = append(a.Items, Column{Name: field.Name, Type: field.Type, Node: written, Value: value})
			}
			return
		}
		column.Name, column.Value, column.Unconfirmed = item.String(), item, true
		a.Exact = false
	default:
		if column.Type = a.resolve(item.First, nil); column.Name == "" {
			column.Name, column.Unconfirmed = a.defaultName(item.First, written.First)
		}
	}
	a.Items = append(a.Items, column)
}

// defaultName names an item that has no alias.
func (a *analysis) defaultName(value, written *ast.Node) (name string, unconfirmed bool) {
	if value.Kind != ast.Column {
		return a.generate(value.Stem(), &a.names), !a.Exact
	}
	name = value.Text()
	if !a.isJoin() || written.First == nil {
		return name, false
	}
	if a.owners[name].ambiguous || naming.IsPseudocolumn(name) || isWindowBound(name) && a.windowedInputs > 1 {
		return value.First.Text() + "_" + name, false
	}
	return name, !a.Exact
}

// project expands the stars, marks the keys, and sets the source's columns.
func (a *analysis) project() {
	if slices.ContainsFunc(a.Items, isStar) {
		a.expandStars()
	}
	columns := make([]Column, 0, len(a.Items))
	itemOf := a.itemFinder()
	for _, key := range a.keys {
		i := itemOf(key)
		if i < 0 || a.Items[i].Kind == KeyColumn {
			a.unselectedKey(key)
			continue
		}
		if a.Items[i].Kind = KeyColumn; key == a.synthetic {
			a.Items[i].Type = a.syntheticType
		}
		columns = append(columns, a.Items[i])
	}
	if a.grouped && len(a.keys) > 1 && !release.DropStopsQuery.In(a.catalog.settings.Version) {
		// A key had one column then, so the server joins the groups into a string.
		by := a.resolver.Query().Child(ast.GroupBy)
		columns = append(columns[:0], Column{
			Name: a.generate(naming.Generated, &a.names), Type: String, Kind: KeyColumn, Unconfirmed: !a.Exact,
			Node: by, Value: a.Tree.Child(ast.GroupBy),
		})
	}
	for _, item := range a.Items {
		// A window bound is part of the key, unless it is given another name.
		ownBound := item.Value.Kind == ast.Column && isWindowBound(item.Name) && item.Name == item.Value.Text()
		if item.Kind != KeyColumn && !ownBound && !isStar(item) && item.Value.Kind != ast.FieldStar {
			columns = append(columns, item)
		}
	}
	a.Source.Partial = !a.Exact
	a.Source.setColumns(columns)
	if repeated := a.Source.repeatedColumn(); repeated != nil {
		a.unresolved(repeated.Node, "the query has two columns named %s", ast.QuoteName(repeated.Name))
	}
}

func (a *analysis) unselectedKey(key *ast.Node) {
	if key.Kind == ast.Column {
		a.unresolved(a.Tree.First, "the query must select its key, %s", key)
	} else { // an expression may hold a string, which no error repeats
		a.unresolved(key, "the query must select this expression, since it is a key")
	}
}

// itemFinder returns a function that gives the index of the first item with a
// key's expression, or -1.
func (a *analysis) itemFinder() func(key *ast.Node) int {
	if len(a.keys) <= fastestToScan {
		return func(key *ast.Node) int {
			return slices.IndexFunc(a.Items, func(item Column) bool { return item.Value.Equal(key) })
		}
	}
	numbers := make(map[string]int, len(a.Items))
	for i, item := range slices.Backward(a.Items) {
		numbers[item.Value.String()] = i + 1
	}
	return func(key *ast.Node) int { return numbers[key.String()] - 1 }
}

func isStar(item Column) bool { return item.Value.Kind == ast.Star }

// maxColumns is the most that stars are expanded to. Stars over stars would
// otherwise double a source without end.
const maxColumns = 20_000

func (a *analysis) expandStars() {
	items, available := a.Items, 0
	for _, input := range a.Inputs {
		available += len(input.columns())
	}
	a.Items = make([]Column, 0, len(items)+min(available, maxColumns))
	for _, item := range items {
		if !isStar(item) {
			a.Items = append(a.Items, item)
			continue
		}
		fits := len(a.Items)+available <= maxColumns
		if a.Exact = a.Exact && fits; !a.Exact {
			a.Items = append(a.Items, item) // it stands for the columns that are not known
			if !fits {
				continue
			}
		}
		if item.Value.Text() == "" {
			a.expandComputedKeys(item.Node)
			for i := range a.Inputs {
				a.expandStar(&a.Inputs[i], item.Node)
			}
		} else if input := a.inputNamed(item.Value); input != nil {
			a.expandStar(input, item.Node)
		} else {
			a.Items = append(a.Items, item)
		}
	}
}

// expandComputedKeys adds the keys that no source has as a column.
func (a *analysis) expandComputedKeys(star *ast.Node) {
	var names naming.Counters
	for _, key := range a.keys {
		switch {
		case key == a.synthetic:
			a.Items = append(a.Items, Column{Name: key.Text(), Node: star, Value: key})
		case !a.repartitioned:
		case key.Kind == ast.Column && !a.isJoin() && naming.IsPseudocolumn(key.Text()) && a.Inputs[0].Source.Column(key.Text()) == nil:
			a.Items = append(a.Items, Column{Name: key.Text(), Type: systemType(key.Text()), Node: star, Value: key})
		case key.Kind != ast.Column:
			name := a.generate(key.Stem(), &names)
			a.Items = append(a.Items, Column{Name: name, Type: a.resolve(key, nil), Node: star, Value: key, Unconfirmed: !a.Exact})
		}
	}
}

// expandStar adds one source's columns: its key, window bounds, values and
// headers. After PARTITION BY the old key comes last, and a join's columns
// include the pseudocolumns.
func (a *analysis) expandStar(input *Input, star *ast.Node) {
	columns := input.columns()
	nodes := make([]ast.Node, 0, len(columns)+5)
	var qualifier *ast.Node
	if a.isJoin() {
		qualifier = ast.NewNode(ast.Name, input.Alias)
	}
	add := func(name string, t *Type) {
		nodes = append(nodes, ast.Node{Kind: ast.Column, First: qualifier})
		value := &nodes[len(nodes)-1]
		if value.SetText(name); qualifier != nil {
			name = input.Alias + "_" + name
		}
		if a.Items = append(a.Items, Column{Name: name, Type: t, Node: star, Value: value}); a.grouped {
			a.column(value)
		}
	}
	addKind := func(kind ColumnKind) {
		for i := range columns {
			if columns[i].Kind == kind {
				add(columns[i].Name, columns[i].Type)
			}
		}
	}
	addSystem := func(when bool, names ...string) {
		for _, name := range names {
			if when && a.isJoin() && input.Source != nil {
				add(name, systemType(name))
			}
		}
	}
	windowed := input.Source != nil && input.Source.Windowed
	if !a.repartitioned {
		addKind(KeyColumn)
		addSystem(windowed, "WINDOWSTART", "WINDOWEND")
	}
	addKind(ValueColumn)
	addKind(HeaderColumn)
	if a.repartitioned {
		addSystem(true, "ROWTIME")
		addSystem(release.RowPosition.In(a.catalog.settings.Version), "ROWPARTITION", "ROWOFFSET")
		addKind(KeyColumn)
		addSystem(windowed, "WINDOWSTART", "WINDOWEND")
	}
}
