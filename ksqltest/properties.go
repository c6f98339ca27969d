package ksqltest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// sourceProperties holds the WITH keys of a source. The parser has already
// refused those that are newer than the server.
var sourceProperties = []string{
	property.Topic, property.Partitions, property.Replicas, property.Retention,
	"FORMAT", property.KeyFormat, property.ValueFormat, property.KeyDelimiter, property.ValueDelimiter,
	property.KeySchemaID, property.ValueSchemaID, property.KeySchemaName, property.ValueSchemaName,
	"VALUE_AVRO_SCHEMA_FULL_NAME", "KEY_PROTOBUF_NULLABLE_REPRESENTATION", "VALUE_PROTOBUF_NULLABLE_REPRESENTATION",
	property.WrapSingleValue, property.Timestamp, property.TimestampFormat, property.SourceConnector, property.SourcedByConnector,
}

var formats = []string{"JSON", "AVRO", "DELIMITED", "KAFKA", "JSON_SR", "PROTOBUF", "PROTOBUF_NOSR", "NONE"}

func (w *world) knowsProperty(statement *syntax.Node, key string) bool {
	switch {
	case statement.Kind == syntax.InsertInto:
		return key == property.QueryID
	case key == property.WindowType || key == property.WindowSize:
		return statement.Child(syntax.Query) == nil
	case key == property.Cleanup:
		return !w.before(7, 4)
	}
	return slices.Contains(sourceProperties, key)
}

func (w *world) checkProperties(statement *syntax.Node) *refusal {
	for p := range statement.Child(syntax.Properties).Children() {
		if !w.knowsProperty(statement, p.Text()) {
			return badStatement("Failed to prepare statement: Invalid config variable(s) in the WITH clause: %s", p.Text())
		}
	}
	if written := statement.Property(property.Partitions); written != nil {
		if partitions, _ := strconv.Atoi(strings.TrimSpace(written.First.Text())); partitions < 1 {
			return badStatement("Invalid value %s for property PARTITIONS", written.First)
		}
	}
	if statement.Property(property.Cleanup) != nil {
		return badRequest("Invalid config variable in the WITH clause: CLEANUP_POLICY.")
	}
	if statement.Property(property.Retention) != nil && cleanupPolicy(statement) == "compact" {
		return badRequest("Invalid config variable in the WITH clause: RETENTION_MS. Non-windowed tables do not support retention.")
	}
	for _, side := range property.Sides {
		switch format := formatOf(statement, side); {
		case statement.Property("FORMAT") != nil && statement.Property(side.Format) != nil:
			return badStatement("Cannot supply both '%s' and 'FORMAT' properties.", side.Format)
		case format != "" && !slices.Contains(formats, format):
			return badStatement("Unknown format: %s", format)
		case statement.Property(side.SchemaID) != nil && side.IsDeclared(statement) && !w.before(7, 1):
			return badStatement("Table elements and %s cannot both exist for create statement.", side.SchemaID)
		}
	}
	return nil
}

// formatOf returns the format that a statement writes for one side, or "".
func formatOf(statement *syntax.Node, side *property.Side) string {
	return strings.ToUpper(strings.TrimSpace(property.Of(statement, side.Format) + property.Of(statement, "FORMAT")))
}

func cleanupPolicy(create *syntax.Node) string {
	switch {
	case create.Kind != syntax.CreateTable:
		return "delete"
	case create.Child(syntax.Query).Child(syntax.Window) != nil:
		return "compact,delete"
	}
	return "compact"
}

// setText, like setNumber, passes over a zero value.
func setText(create *syntax.Node, key, value string) {
	if value != "" {
		property.Put(create, key, syntax.NewNode(syntax.String, value))
	}
}

func setNumber(create *syntax.Node, key string, value int64) {
	if value != 0 {
		property.PutNumber(create, key, value)
	}
}

func setTopic(create *syntax.Node, topic catalog.Topic) {
	setText(create, property.Topic, topic.Name)
	setNumber(create, property.Partitions, int64(topic.Partitions))
	setNumber(create, property.Replicas, int64(topic.Replicas))
	setNumber(create, property.Retention, topic.RetentionMS)
}
