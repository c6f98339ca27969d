package ksqltest

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// checkUpgrade judges a CREATE OR REPLACE whose topic suits. It returns the ID of
// the query that is replaced, or "" if a new one starts.
func (w *world) checkUpgrade(old source, r resolved) (string, *refusal) {
	name := r.Source.Name
	if old.readOnly() || r.declaration.Flags&ast.SourceFlag != 0 {
		return "", badStatement("Cannot add '%s': CREATE OR REPLACE is not supported on source streams and tables.", name)
	}
	writers := w.writers(name)
	if r.Plan != nil && len(writers) > 1 {
		return "", badStatement("REPLACE for sink `%s` is not supported because there are multiple queries writing into it: [%s]",
			name, strings.Join(writers, ", "))
	}
	if verdict, reason := w.compare(name, old.declaration.String(), r.declaration.String()); verdict != diff.Same && verdict != diff.InPlace {
		return "", badStatement("Cannot upgrade data source: %s", reason)
	}
	if r.Plan == nil || len(writers) == 0 {
		return "", nil
	}
	running := w.queries[writers[0]]
	before := running.inputs + r.withQuery(running.tree)
	verdict, reason := w.compare(name, before, r.inputs+r.withQuery(r.Query()))
	if verdict == diff.Same {
		// A server has no such verdict: it refuses even the same text for a plan
		// that can take no change, and any other plan can take this one.
		verdict, reason = w.compare(name, before, r.inputs+r.withQuery(withIdleFilter(r.Query())))
	}
	if verdict != diff.InPlace {
		return "", badRequest("Query is not upgradeable: %s", reason)
	}
	return running.id, nil
}

// compare returns the verdict of package diff on one source of two scripts. That
// of a script that cannot be read is none.
func (w *world) compare(name, old, updated string) (diff.Verdict, string) {
	report, err := diff.Compare(old, updated, diff.WithCatalog(catalog.New(w.Settings)))
	if err != nil {
		return "", err.Error()
	}
	i := slices.IndexFunc(report.Objects, func(o diff.Object) bool { return o.Name == name })
	return report.Objects[i].Verdict, report.Objects[i].Reason
}

// withQuery returns the CREATE with another query and its topic settings written
// out, so that two such texts differ in nothing but their plans.
func (r resolved) withQuery(query *ast.Node) string {
	create := r.Statement.Clone()
	create.SetChildren(create.Child(ast.Properties), query.Clone())
	setTopic(create, r.Requested)
	return create.String()
}

// withIdleFilter returns a copy of the query whose WHERE also demands TRUE.
func withIdleFilter(query *ast.Node) *ast.Node {
	query = query.Clone()
	condition := ast.NewNode(ast.Boolean, "TRUE")
	if where := query.Child(ast.Where); where != nil {
		where.SetChildren(ast.NewNode(ast.And, "", where.First, condition))
		return query
	}
	previous := query.Child(ast.From)
	if window := query.Child(ast.Window); window != nil {
		previous = window
	}
	where := ast.NewNode(ast.Where, "", condition)
	where.Next, previous.Next = previous.Next, where
	return query
}
