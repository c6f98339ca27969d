package ksqltest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

func (w *world) create(s statement, settings map[string]string) (entity, *refusal) {
	name, kind := s.Text(), strings.ToLower(string(kindOf(s.Node)))
	old, exists := w.sources[name]
	if refused := w.checkProperties(s.Node); refused != nil {
		return entity{}, refused
	}
	inferred, refused := w.inferColumns(s.Node)
	if refused != nil {
		return entity{}, refused
	}
	r, refused := w.resolve(s.Node)
	if refused != nil {
		return entity{}, refused
	}
	if refused := cmp.Or(w.checkColumns(r), w.ensureTopic(r)); refused != nil {
		return entity{}, refused
	}

	id, commandID := "", fmt.Sprintf("%s/`%s`/create", kind, name)
	taken := fmt.Sprintf("Cannot add %s '%s': A %s with the same name already exists", kind, name, kind)
	switch {
	case !exists:
	case s.Flags&ast.IfNotExists != 0 && release.RowPosition.In(w.Version):
		return warning(taken), nil
	case s.Flags&ast.IfNotExists != 0 && release.DropStopsQuery.In(w.Version):
		return w.command(commandID, taken, ""), nil
	case s.Flags&ast.OrReplace == 0:
		return entity{}, badStatement("%s", taken)
	default:
		if id, refused = w.checkUpgrade(old, r); refused != nil {
			return entity{}, refused
		}
	}

	created := source{
		declaration: r.declaration, stored: w.storedText(s, r, inferred), derived: r.Plan != nil,
		parents: slices.Concat(old.parents, r.Reads()),
	}
	w.sources[name] = created
	w.registerSchemas(r.declaration)
	message := capitalized(kind) + " created"
	if r.Plan != nil || created.readOnly() && s.Kind == ast.CreateTable {
		q := r.newQuery(cmp.Or(id, w.newQueryID(r)), created.stored, settings)
		w.queries[q.id] = q
		id, message = q.id, "Created query with ID "+q.id
	}
	e := w.command(commandID, message, id)
	e.Statement, e.Warnings = created.stored, w.deprecations(r.Query())
	return e, nil
}

func (w *world) deprecations(query *ast.Node) []wireWarning {
	for join := range query.Child(ast.From).Children() {
		if within := join.Child(ast.Within); within != nil && within.Child(ast.Grace) == nil && release.RowPosition.In(w.Version) {
			return []wireWarning{{"DEPRECATION NOTICE: a stream-stream join should have a GRACE PERIOD."}}
		}
	}
	return nil
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + strings.ToLower(word[1:]) }

func (w *world) newQueryID(r resolved) string {
	prefix := "CSAS"
	if r.Plan == nil {
		prefix = "CST"
	} else if r.Statement.Kind == ast.CreateTable {
		prefix = "CTAS"
	}
	return fmt.Sprintf("%s_%s_%d", prefix, strings.ToUpper(r.Source.Name), w.sequence)
}

func (r resolved) newQuery(id, stored string, settings map[string]string) query {
	q := query{id: id, stored: stored, status: cluster.Running, settings: maps.Clone(settings), tree: r.Query(), inputs: r.inputs}
	if r.Plan == nil {
		q.reads = []string{r.Source.Name}
	} else {
		q.reads, q.sink = slices.Compact(slices.Sorted(slices.Values(r.Reads()))), r.Sink()
	}
	return q
}

// checkColumns refuses what the catalog lets pass but no source may have.
func (w *world) checkColumns(r resolved) *refusal {
	var keys []catalog.Column
	for _, column := range r.Source.Columns {
		if column.Kind == catalog.KeyColumn {
			keys = append(keys, column)
		}
	}
	switch {
	case r.Source.Property(property.ValueFormat) == "":
		return badStatement("Statement is missing the 'VALUE_FORMAT' property from the WITH clause.")
	case len(r.Source.Columns) == 0:
		return badStatement("The statement does not define any columns.")
	case len(keys) == 0 && r.Statement.Kind == ast.CreateTable:
		return badStatement("Tables require a PRIMARY KEY. Please define the PRIMARY KEY.")
	case r.Source.Property(property.KeyFormat) != "KAFKA" || len(keys) == 0:
	case len(keys) > 1 || slices.Contains([]string{"STRUCT", "ARRAY", "MAP", "BOOLEAN", "DECIMAL"}, keys[0].Type.Base()):
		return badStatement("Key format does not support schema.\nformat: KAFKA")
	}
	return nil
}

func (w *world) checkWritable(name string) *refusal {
	sink, ok := w.sources[name]
	if !ok {
		return missingSource(name)
	}
	if sink.readOnly() {
		return badStatement("Cannot insert into read-only %s: %s", strings.ToLower(string(kindOf(sink.declaration))), name)
	}
	return nil
}

func (w *world) insert(s statement, settings map[string]string) (entity, *refusal) {
	if refused := cmp.Or(w.checkProperties(s.Node), w.checkWritable(s.Text())); refused != nil {
		return entity{}, refused
	}
	r, refused := w.resolve(s.Node)
	if refused != nil {
		return entity{}, refused
	}
	id := cmp.Or(r.Statement.PropertyText(property.QueryID), fmt.Sprint("INSERTQUERY_", w.sequence))
	_, taken := w.queries[id]
	switch sink := r.catalog.Source(s.Text()); {
	case kindOf(w.sources[s.Text()].declaration) == cluster.Table:
		return entity{}, badStatement("INSERT INTO can only be used to insert into a stream. %s is a table.", s.Text())
	case r.Plan.Inputs[0].Source.Kind != sink.Kind || r.Query().Child(ast.GroupBy) != nil:
		return entity{}, badStatement("Incompatible data sink and query result. Data sink (%s) type is KSTREAM but select query result is KTABLE.", s.Text())
	case !slices.EqualFunc(keysFirst(r.Source.Columns), keysFirst(sink.Columns), fits):
		return entity{}, badStatement("Incompatible schema between results and sink %s.", s.Text())
	case taken:
		return entity{}, badStatement("Query ID '%s' already exists.", id)
	}
	q := r.newQuery(id, s.typed, settings)
	q.insert = true
	w.queries[id] = q
	return w.command("stream/`"+s.Text()+"`/create", "Created query with ID "+id, id), nil
}

func keysFirst(columns []catalog.Column) []catalog.Column {
	return slices.SortedStableFunc(slices.Values(columns), func(a, b catalog.Column) int { return int(b.Kind) - int(a.Kind) })
}

// fits reports whether a query's column can be written to a sink's. A number is
// cast to a DECIMAL, and nothing else is.
func fits(result, sink catalog.Column) bool {
	cast := sink.Type.Base() == "DECIMAL" && slices.Contains([]string{"DECIMAL", "INTEGER", "BIGINT"}, result.Type.Base())
	return result.Name == sink.Name && result.Kind == sink.Kind && (cast || !result.Type.Conflicts(sink.Type))
}

func (w *world) alter(s statement) (entity, *refusal) {
	altered, ok := w.sources[s.Text()]
	if !ok {
		return entity{}, badStatement("Source %s does not exist.", s.Text())
	}
	if altered.derived {
		return entity{}, badStatement("ALTER command is not supported for CREATE ... AS statements.")
	}
	altered.declaration = altered.declaration.Clone()
	if err := (&definition.Alterer{Create: altered.declaration}).Alter(s.Node); err != nil {
		return entity{}, badStatement("%v", err)
	}
	altered.stored += "\n" + s.typed
	w.sources[s.Text()] = altered
	kind := string(kindOf(altered.declaration))
	return w.command(strings.ToLower(kind)+"/"+s.Text()+"/alter", capitalized(kind)+" "+s.Text()+" altered.", ""), nil
}
