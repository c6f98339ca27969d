package catalog

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Definition is what a server would build from a statement. Treat it as read-only.
type Definition struct {
	*script.Definition
	// Source is set for a stream or table. For an INSERT INTO it holds just the
	// columns that the query yields, and the properties.
	Source *Source
	// Type is set for a custom type.
	Type *Type
	// Plan is set where the statement has a query.
	Plan *Query
	// Requested is what the statement demands of its topic, if that exists. A
	// query that omits a setting demands that of its first source's topic.
	Requested Topic

	// Missing marks the sources and types that the catalog lacks.
	Missing []*syntax.Error
	// Problems marks what a server would refuse. It is not complete: types of
	// arguments and operands, for one, are not checked.
	Problems []*syntax.Error

	// volatile says that it rests on more than its text and its sources: on a
	// custom type, an existing topic or a registry.
	volatile bool
}

// Resolve works out a definition against the catalog, without adding it.
func (c *Catalog) Resolve(definition *script.Definition) *Definition {
	if c == nil {
		c = &Catalog{}
	}
	if d := c.sources[definition.Key.Name]; d != nil && d.Definition == definition {
		return d
	}
	if d := c.others[definition]; d != nil {
		return d
	}
	r := resolver{c, &Definition{Definition: definition}}
	switch definition.Key.Kind {
	case identity.Connector:
	case identity.Type:
		if r.Type = c.types[definition.Key.Name]; r.Type == nil || c.described == nil {
			r.Type = r.resolveType(definition.Statement.First)
		}
	default:
		r.source()
	}
	return r.Definition
}

// resolver fills in one Definition.
type resolver struct {
	catalog *Catalog
	*Definition
}

// maxFindings keeps a huge wrong statement from making a huge report.
const maxFindings = 20

func (r resolver) problem(at *ast.Node, format string, args ...any) {
	if len(r.Problems) < maxFindings {
		r.Problems = append(r.Problems, r.File.Errorf(at.Span.Start, format, args...))
	}
}

func (r resolver) missing(at *ast.Node, what string) {
	if len(r.Missing) < maxFindings {
		r.Missing = append(r.Missing, r.File.Errorf(at.Span.Start, "the %s %s is not defined", what, ast.QuoteName(at.Text())))
	}
}

// resolveType resolves a written type. A custom type that is not in the catalog is
// kept by name.
func (r resolver) resolveType(n *ast.Node) *Type {
	switch n.Kind {
	case ast.PrimitiveType:
		return primitiveNamed(n.Text())
	case ast.DecimalType:
		return Decimal(int(property.Number(n.First.Text())), int(property.Number(n.First.Next.Text())))
	case ast.ArrayType:
		return Array(r.resolveType(n.First))
	case ast.MapType:
		return Map(r.resolveType(n.First), r.resolveType(n.First.Next))
	case ast.StructType:
		var fields []Field
		for field := range n.Children() {
			fields = append(fields, Field{field.Text(), r.resolveType(field.First)})
		}
		return Struct(fields...)
	}
	r.volatile = true
	if t := r.catalog.Type(n.Text()); t != nil {
		return t
	}
	r.missing(n, "type")
	return &Type{base: n.Text(), custom: true, partial: true, size: 1}
}

func (r resolver) source() {
	r.Source = &Source{Name: r.Statement.Text(), Kind: r.Key.Kind, observed: r.catalog.stored}
	if query := r.Query(); query != nil {
		r.analyze(query)
	}
	r.writtenProperties()
	if r.Key.Kind == identity.Insert {
		r.checkSink()
		return
	}
	r.defaultFormats()
	if r.topic(); r.Plan == nil {
		r.declaredColumns()
	}
	r.refusals()
	if described := r.catalog.description(r.Source.Name); described != nil && release.NamedKeys.In(r.catalog.settings.Version) {
		if r.Source.describe(described); r.Plan != nil {
			r.Plan.describeItems(r.Source)
		}
	}
}

func (r resolver) declaredColumns() {
	declared := r.Statement.Child(ast.Columns)
	columns := make([]Column, 0, declared.Len())
	for n := range declared.Children() {
		column := Column{Name: n.Text(), Type: r.resolveType(n.First), Node: n}
		switch n.Op {
		case ast.Key, ast.PrimaryKey:
			column.Kind = KeyColumn
			if (n.Op == ast.PrimaryKey) != (r.Key.Kind == identity.Table) && release.NamedKeys.In(r.catalog.settings.Version) {
				r.problem(n, "a table's key is marked PRIMARY KEY, and a stream's KEY")
			}
		case ast.Header:
			column.Kind, column.HeaderKey = HeaderColumn, n.First.Next.Text()
		case ast.Headers:
			column.Kind = HeaderColumn
		}
		columns = append(columns, column)
	}
	for _, side := range property.Sides {
		if property.UsesRegistry(r.Source.Property(side.Format)) && !r.Statement.Declares(side) {
			columns = r.inferred(side, columns)
		}
	}
	r.Source.Windowed = r.Source.Property(property.WindowType) != ""
	r.Source.setColumns(columns)
}

// inferred adds the columns that Schema Registry supplies for one side. They are
// known only if the catalog has this very source from a server.
func (r resolver) inferred(side *property.Side, columns []Column) []Column {
	existing, format := r.catalog.latestSource(r.Source.Name), r.Source.Property(side.Format)
	r.volatile = true
	if existing == nil || existing.Partial || !existing.observed || existing.Topic.Name != r.Source.Topic.Name ||
		existing.Property(side.Format) != format ||
		r.Source.Property(side.SchemaID) != "" && r.Source.Property(side.SchemaID) != existing.Property(side.SchemaID) {
		// A server's own text has every column that was inferred.
		r.Source.Partial = r.Source.Partial || !r.catalog.stored
		return columns
	}
	r.Source.observed = true
	var found []Column
	for _, column := range existing.Columns {
		if column.Kind != HeaderColumn && (column.Kind == KeyColumn) == side.IsKey {
			column.Node = nil
			found = append(found, column)
		}
	}
	columns = append(columns, found...)
	rank := [...]int{HeaderColumn: 0, KeyColumn: 1, ValueColumn: 2}
	if len(found) > 0 { // inference also reorders what was declared
		slices.SortStableFunc(columns, func(a, b Column) int { return rank[a.Kind] - rank[b.Kind] })
	}
	return columns
}
