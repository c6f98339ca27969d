package catalog

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// refusals marks the faults of a resolved source that resolving does not meet
// on its way. Only those that every server of the version refuses belong here.
func (r resolver) refusals() {
	s, version := r.Source, r.catalog.settings.Version
	if !release.OrReplace.In(version) {
		return
	}
	if limit := r.Query().Child(ast.Limit); limit != nil && release.RowPosition.In(version) {
		r.problem(limit, "a persistent query cannot have a LIMIT")
	}
	if retention := r.Statement.Property(property.Retention); retention != nil && s.Kind == identity.Table && !s.Windowed &&
		r.Statement.Property(property.Cleanup) == nil && (r.Plan == nil || r.Plan.Exact) {
		r.problem(retention, "a table without a window cannot have RETENTION_MS")
	}
	keys := 0
	for i := range s.Columns {
		column := &s.Columns[i]
		if r.Plan == nil && column.Node != nil && (column.Name == "ROWTIME" || isWindowBound(column.Name) ||
			naming.IsPseudocolumn(column.Name) && release.RowPosition.In(version)) {
			r.problem(column.Node, "%s is a system column, and cannot be declared", column.Name)
		}
		if column.Kind == KeyColumn {
			keys++
		}
	}
	// Servers before 8.0 may give a query's key another format instead.
	if keys > 1 && s.Property(property.KeyFormat) == "KAFKA" && (r.Plan == nil || release.RefusesUnfitKey.In(version)) {
		r.problem(r.Statement, "the KAFKA format holds one key column; name another KEY_FORMAT")
	}
}

// checkSink checks that an INSERT INTO yields the value columns of its sink. Their
// types may differ where the server can convert them.
func (r resolver) checkSink() {
	sink := r.catalog.Source(r.Sink())
	if sink == nil {
		r.missing(r.Statement, "source")
		return
	}
	if want, got := valueNames(sink), valueNames(r.Source); !sink.Partial && r.Plan.Exact && want != got {
		r.problem(r.Query(), "the query yields the values (%.200s), but %s has (%.200s)", got, ast.QuoteName(sink.Name), want)
	}
}

func valueNames(source *Source) string {
	var names []string
	for _, column := range source.Columns {
		if column.Kind == ValueColumn {
			names = append(names, ast.QuoteName(column.Name))
		}
	}
	return strings.Join(names, ", ")
}
