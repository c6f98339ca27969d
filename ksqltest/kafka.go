package ksqltest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

const defaultRetentionMS = 7 * 24 * 60 * 60 * 1000

// ensureTopic creates a source's topic, or checks that the existing one suits.
func (w *world) ensureTopic(r resolved) *refusal {
	topic := r.Requested
	existing, exists := w.topics[topic.Name]
	switch conflict := existing.Conflict(topic); {
	case r.Plan != nil && topic.Replicas == 0:
		return refuse(codeServerError, "Failed to guarantee existence of topic %s\nCaused by: Replication factor must be larger than 0", topic.Name)
	case conflict != "":
		return refuse(codeServerError, "A Kafka topic with the name '%s' already exists, with different "+
			"partition/replica/retention configuration than required. It %s.", topic.Name, conflict)
	case exists:
		return nil
	case topic.Partitions == 0:
		return badRequest("Topic '%s' does not exist. If you want to create a new topic, provide 'PARTITIONS' in the WITH clause.", topic.Name)
	}
	// The sandbox of 6.1 does not learn the broker's default, so a query that
	// inherits it later in the request is refused, above.
	if !w.isSandbox() || release.DropStopsQuery.In(w.Version) {
		topic.Replicas = cmp.Or(topic.Replicas, 1)
	}
	topic.RetentionMS = cmp.Or(topic.RetentionMS, r.Source.Topic.RetentionMS, defaultRetentionMS)
	w.topics[topic.Name] = topic
	return nil
}

// deleteTopic is the DELETE TOPIC of a DROP, which comes before any other check.
func (w *world) deleteTopic(dropped source) *refusal {
	name, topic := dropped.declaration.Text(), dropped.topic()
	if dropped.readOnly() {
		return badRequest("Cannot delete topic for read-only source: %s", name)
	}
	if others := keysWhere(w.sources, func(s source) bool { return s.topic() == topic && s.declaration.Text() != name }); others != nil {
		return refuse(codeServerError, "Refusing to delete topic. Found other data sources (%s) using topic %s", strings.Join(others, ", "), topic)
	}
	if w.isSandbox() {
		if !release.DeletesTopicInSandbox.In(w.Version) {
			return nil
		}
		w.live.removeTopic(topic) // the trap: validation deletes it for real
	}
	w.removeTopic(topic)
	return nil
}

func (w *world) removeTopic(name string) {
	delete(w.topics, name)
	delete(w.schemas, subject{name, true})
	delete(w.schemas, subject{name, false})
}

// subject is one side of a topic in Schema Registry, which here keeps only the
// latest schema of each.
type subject struct {
	topic string
	isKey bool
}

type schema struct {
	id      int
	columns []*ast.Node
}

func (w *world) registerSchemas(declaration *ast.Node) {
	for _, side := range property.Sides {
		if property.UsesRegistry(formatOf(declaration, side)) && declaration.Declares(side) {
			w.register(subject{declaration.PropertyText(property.Topic), side.IsKey}, declaration)
		}
	}
}

func (w *world) register(at subject, declaration *ast.Node) {
	side := property.Value
	if at.isKey {
		side = property.Key
	}
	columns := columnsWhere(declaration, func(n *ast.Node) bool { return n.IsOn(side) })
	if !slices.EqualFunc(columns, w.schemas[at].columns, (*ast.Node).Equal) {
		w.lastSchema++
		w.schemas[at] = schema{w.lastSchema, columns}
	}
}

func columnsWhere(create *ast.Node, match func(*ast.Node) bool) (copies []*ast.Node) {
	for column := range create.Child(ast.Columns).Children() {
		if match(column) {
			copies = append(copies, column.Clone())
		}
	}
	return copies
}

// inferColumns writes into a CREATE the columns that it leaves to the registry.
func (w *world) inferColumns(create *ast.Node) (inferred bool, refused *refusal) {
	if create.Child(ast.Query) != nil {
		return false, nil
	}
	topic := create.PropertyText(property.Topic)
	columns := columnsWhere(create, func(n *ast.Node) bool { return n.Op == ast.Header || n.Op == ast.Headers })
	for _, side := range property.Sides {
		if !property.UsesRegistry(formatOf(create, side)) || create.Declares(side) {
			columns = append(columns, columnsWhere(create, func(n *ast.Node) bool { return n.IsOn(side) })...)
			continue
		}
		found, ok := w.schemas[subject{topic, side.IsKey}]
		if !ok {
			return false, badStatement("Schema for %s on topic '%s' does not exist in the Schema Registry.", side.Format, topic)
		}
		columns, inferred = append(columns, found.columnsFor(create, side)...), true
		if !release.RowPosition.In(w.Version) {
			setNumber(create, side.SchemaID, int64(found.id))
		}
	}
	if inferred {
		create.SetChildren(ast.NewNode(ast.Columns, "", columns...), create.Child(ast.Properties))
	}
	return inferred, nil
}

// columnsFor returns copies of the columns. An Avro or JSON key is read as one
// column without a name.
func (s schema) columnsFor(create *ast.Node, side *property.Side) (columns []*ast.Node) {
	for _, column := range s.columns {
		columns = append(columns, column.Clone())
	}
	if !side.IsKey {
		return columns
	}
	if formatOf(create, side) != "PROTOBUF" {
		keyType := columns[0].First
		if len(columns) > 1 {
			for _, field := range columns {
				field.Kind, field.Op = ast.FieldDef, 0
			}
			keyType = ast.NewNode(ast.StructType, "", columns...)
		}
		columns = []*ast.Node{ast.NewNode(ast.ColumnDef, "ROWKEY", keyType)}
	}
	for _, column := range columns {
		column.Op = keyMarker(create)
	}
	return columns
}
