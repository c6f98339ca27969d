package engine

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

var headersType = catalog.Array(catalog.Struct(
	catalog.Field{Name: "KEY", Type: catalog.String}, catalog.Field{Name: "VALUE", Type: catalog.Bytes}))

// declareColumns sets those of a CREATE without a query.
func (r resolver) declareColumns() {
	s, declared := r.Source, r.Statement.Child(ast.Columns)
	columns := r.arena.columns.Take(declared.Len())[:0]
	for n := range declared.Children() {
		columns = append(columns, r.declaredColumn(n))
	}
	r.checkHeaders(columns)
	open := false // a side's columns are not known
	for _, side := range property.Sides {
		format, declares := s.Layout.Side(side), r.Statement.Declares(side)
		switch {
		case declares && format.SchemaID != "" && !r.world.stored && r.Statement.Property(property.Cleanup) == nil &&
			release.SchemaIDIsSchema.In(r.world.Version):
			r.refuse(finding.BadProperty, r.Statement.Property(side.SchemaID),
				"%s gives the %s's columns, so they cannot be declared as well", side.SchemaID, side.Name)
		case !declares && property.UsesRegistry(format.Name):
			columns = r.infer(side, columns)
		case !declares && property.FormatNamed(format.Name).Name == "":
			open, s.doubtful = true, true
		}
	}
	inferred := columns // which may have what an ALTER adds by now
	for n := range r.Statement.Child(ast.AddedColumns).Children() {
		if !slices.ContainsFunc(inferred, func(c Column) bool { return c.Name == n.Text() }) {
			columns = append(columns, r.declaredColumn(n))
		}
	}
	for _, name := range r.world.guessed[s.Name] {
		columns = append(columns, Column{Name: name, Guessed: true})
	}
	s.setColumns(columns)
	if !open && (!s.Partial || !property.UsesRegistry(s.Layout.Key.Name)) {
		r.checkCounts()
	}
}

func (r resolver) declaredColumn(n *ast.Node) Column {
	column, version := Column{Name: n.Text(), Type: r.resolveType(n.Type()), Node: n}, r.world.Version
	switch {
	case n.IsHeader():
		column.Kind = HeaderColumn
	case n.Op != 0:
		column.Kind = KeyColumn
		if (n.Op == ast.PrimaryKey) != r.Source.IsTable() && release.NamedKeys.In(version) {
			r.refuse(finding.BadKey, n, "a table's key is marked PRIMARY KEY, and a stream's KEY")
		}
	}
	r.checkName(n)
	if r.isSystemColumn(column.Name) && !r.isAltered(n) { // the server checks no name that an ALTER adds
		r.refuse(finding.BadColumn, n, "%s is a system column, and cannot be declared", column.Name)
	}
	return column
}

func (r resolver) isSystemColumn(name string) bool {
	return name == "ROWTIME" || naming.IsWindowBound(name) ||
		naming.IsPseudocolumn(name) && release.RowPosition.In(r.world.Version)
}

func (r resolver) checkHeaders(columns []Column) {
	var keys map[string]bool
	all := false
	for _, column := range columns {
		if column.Kind != HeaderColumn {
			continue
		}
		n, key := column.Node, column.HeaderKey()
		switch {
		case all || keys[key]:
			r.refuse(finding.BadColumn, n, "an earlier column has this header already")
		case n.Op == ast.Header && key == "":
			r.refuse(finding.BadColumn, n, "a header's key cannot be empty")
		case n.Op == ast.Header && types.Conflict(column.Type, catalog.Bytes):
			r.refuse(finding.BadColumn, n, "a HEADER column is of type BYTES")
		case n.Op == ast.Headers && types.Conflict(column.Type, headersType):
			r.refuse(finding.BadColumn, n, "a HEADERS column is of type %s", headersType)
		}
		if keys == nil {
			keys = map[string]bool{}
		}
		keys[key], all = true, all || n.Op == ast.Headers
	}
}

func (r resolver) checkCounts() {
	s, at := r.Source, r.Statement.Node
	keys := s.Count(KeyColumn)
	switch {
	case len(s.Columns) == 0 && !s.Partial:
		r.refuse(finding.BadColumn, at, "the statement has no columns, and %s has no schema to take them from",
			s.Layout.Value.Name)
	case !release.NamedKeys.In(r.world.Version):
	case keys == 0 && s.IsTable():
		f := r.refuse(finding.BadKey, at, "a table needs a PRIMARY KEY column")
		f.Fix, s.doubtful = olderServers, true
		if s.Partial && r.Statement.Property(property.KeyFormat) == nil && !r.world.Complete {
			f.Warning, f.Fix = true, "only a KEY_FORMAT with a schema can supply one"
		}
	case s.Partial:
	case keys == 0 && s.Windowed():
		r.refuse(finding.BadKey, at, "a windowed stream needs a KEY column")
	case s.ReadOnly && s.IsTable() && keys == len(s.Columns):
		r.refuse(finding.BadColumn, at, "a SOURCE table needs a column besides its key")
	}
}
