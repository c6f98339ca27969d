package ksqltest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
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

func (w *world) knowsProperty(statement *ast.Node, key string) bool {
	switch {
	case statement.Kind == ast.InsertInto:
		return key == property.QueryID
	case key == property.WindowType || key == property.WindowSize:
		return statement.Child(ast.Query) == nil
	case key == property.Cleanup:
		return release.Retention.In(w.Version)
	}
	return slices.Contains(sourceProperties, key)
}

func (w *world) checkProperties(statement *ast.Node) *refusal {
	for p := range statement.Child(ast.Properties).Children() {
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
		case statement.Property(side.SchemaID) != nil && statement.Declares(side) && release.RowPosition.In(w.Version):
			return badStatement("Table elements and %s cannot both exist for create statement.", side.SchemaID)
		}
	}
	return nil
}

// formatOf returns the format that a statement writes for one side, or "".
func formatOf(statement *ast.Node, side *property.Side) string {
	return strings.ToUpper(strings.TrimSpace(statement.PropertyText(side.Format) + statement.PropertyText("FORMAT")))
}

func cleanupPolicy(create *ast.Node) string {
	switch {
	case create.Kind != ast.CreateTable:
		return "delete"
	case create.Child(ast.Query).Child(ast.Window) != nil:
		return "compact,delete"
	}
	return "compact"
}

// setText, like setNumber, passes over a zero value.
func setText(create *ast.Node, key, value string) {
	if value != "" {
		create.SetProperty(key, ast.String, value)
	}
}

func setNumber(create *ast.Node, key string, value int64) {
	if value != 0 {
		create.SetNumber(key, value)
	}
}

func setTopic(create *ast.Node, topic catalog.Topic) {
	setText(create, property.Topic, topic.Name)
	setNumber(create, property.Partitions, int64(topic.Partitions))
	setNumber(create, property.Replicas, int64(topic.Replicas))
	setNumber(create, property.Retention, topic.RetentionMS)
}
