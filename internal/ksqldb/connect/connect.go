// Package connect holds the facts about Kafka Connect's connectors.
package connect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

const (
	// Class is the one setting that a ksqlDB server reveals.
	Class = "connector.class"
	// Masked is what a server shows for the others.
	Masked = "[string]"
	// nameKey is added to every connector's settings.
	nameKey = "name"
)

// SameClass reports whether two names may stand for one connector class. Kafka
// Connect takes a class without its package, and without "Connector" at its end.
func SameClass(a, b string) bool {
	a, b = ast.Trim(a), ast.Trim(b)
	if strings.Contains(a, ".") && strings.Contains(b, ".") {
		return a == b
	}
	return ClassAlias(a) == ClassAlias(b)
}

// ClassAlias returns the shortest name of a class.
func ClassAlias(class string) string {
	return strings.TrimSuffix(ast.Trim(class[strings.LastIndex(class, ".")+1:]), "Connector")
}

// IsSource reports whether a CREATE CONNECTOR makes a source. The class decides, and
// the statement's own word counts only where the class's name does not tell.
func IsSource(connector *ast.Node) bool {
	alias := ClassAlias(connector.PropertyText(Class))
	if source, sink := strings.Contains(alias, "Source"), strings.Contains(alias, "Sink"); source != sink {
		return source
	}
	return connector.Flags&ast.SourceFlag != 0
}

// IsPlaceholder reports whether ${name} in a setting is Kafka Connect's own: a config
// provider's, such as ${file:/path:key}, or one that connectors and transforms fill in.
func IsPlaceholder(name string) bool {
	own := []string{
		"topic", "timestamp", "partition", "offset", "connector", "connectorName", "routedByValue",
		"schemaName", "tableName", "databaseName", "fullyQualifiedTableName", "entityName", "resourceName",
	}
	return strings.ContainsAny(name, ":.") || slices.Contains(own, name)
}

// Config returns the settings that Kafka Connect holds after a canonical CREATE CONNECTOR.
func Config(connector *ast.Node) map[string]string {
	config := map[string]string{}
	for p := range connector.Child(ast.Properties).Children() {
		config[p.Text()] = asJavaPrints(p.Operand())
	}
	config[nameKey] = connector.Text()
	if ClassAlias(config[Class]) == "JdbcSource" {
		applyJDBCTemplate(config)
	}
	return config
}

func asJavaPrints(literal *ast.Node) string {
	switch literal.Kind {
	case ast.Null:
		return "null"
	case ast.Decimal:
		return strings.TrimSuffix(literal.Text(), ".")
	case ast.Double:
		value, _ := strconv.ParseFloat(literal.Text(), 64) // the parser wrote it
		text, exponent := strconv.FormatFloat(value, 'f', -1, 64), ""
		if size := max(value, -value); size != 0 && (size < 1e-3 || size >= 1e7) {
			text, exponent, _ = strings.Cut(literal.Text(), "E")
			exponent = "E" + exponent
		}
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text + exponent
	}
	return literal.Text()
}

// applyJDBCTemplate adds what ksqlDB adds to a JDBC source: one task, and for "key"
// the transforms that make that column the record's key.
func applyJDBCTemplate(config map[string]string) {
	const jdbcSource, transforms = "io.confluent.connect.jdbc.JdbcSourceConnector", "transforms"
	if config[Class] != jdbcSource {
		return
	}
	if config["tasks.max"] == "" {
		config["tasks.max"] = "1"
	}
	key, hasKey := config["key"]
	if !hasKey {
		return
	}
	delete(config, "key")
	config[transforms] = strings.TrimPrefix(config[transforms]+",ksqlCreateKey,ksqlExtractString", ",")
	config["transforms.ksqlCreateKey.type"] = "org.apache.kafka.connect.transforms.ValueToKey"
	config["transforms.ksqlCreateKey.fields"] = key
	config["transforms.ksqlExtractString.type"] = "org.apache.kafka.connect.transforms.ExtractField$Key"
	config["transforms.ksqlExtractString.field"] = key
}

// Statement returns the canonical CREATE CONNECTOR that gives these settings.
func Statement(name string, source bool, config map[string]string) *ast.Node {
	var settings []*ast.Node
	for key, value := range config {
		if key != nameKey {
			settings = append(settings, ast.NewNode(ast.Property, key, ast.NewNode(ast.String, value)))
		}
	}
	statement := ast.NewNode(ast.CreateConnector, name, ast.NewNode(ast.Properties, "", settings...))
	if source {
		statement.Flags = ast.SourceFlag
	}
	ast.Canonicalize(statement)
	return statement
}

// Topics says which topics a connector reads or writes. It comes from a few settings
// that hold no secret, so a transform that renames topics is not followed.
type Topics struct {
	Names []string
	// Prefix starts the names of a source's topics, and Pattern matches a sink's.
	Prefix, Pattern string
}

// TopicsOf reads them from a CREATE CONNECTOR.
func TopicsOf(connector *ast.Node) (topics Topics) {
	get := func(key string) string { return ast.Trim(connector.PropertyText(key)) }
	for _, key := range [...]string{"topics", "topic", "kafka.topic"} {
		for name := range strings.SplitSeq(get(key), ",") {
			if property.IsTopicName(ast.Trim(name)) { // not a config provider's placeholder, say
				topics.Names = append(topics.Names, ast.Trim(name))
			}
		}
	}
	switch server := get("database.server.name"); {
	case !IsSource(connector):
		topics.Pattern = get("topics.regex")
	case get("topic.prefix") != "": // JDBC, and Debezium from 2.0
		topics.Prefix = get("topic.prefix")
	case server != "": // older Debezium
		topics.Prefix = server + "."
	}
	return topics
}

// Known reports whether the settings say anything about topics.
func (t Topics) Known() bool { return t.Names != nil || t.Prefix != "" || t.Pattern != "" }

// MayInclude reports whether the connector may use a topic.
func (t Topics) MayInclude(topic string) bool {
	return !t.Known() || t.Pattern != "" || slices.Contains(t.Names, topic) ||
		t.Prefix != "" && strings.HasPrefix(topic, t.Prefix)
}

// MayOverlap reports whether two connectors may have a topic in common.
func (t Topics) MayOverlap(other Topics) bool {
	if !t.Known() || !other.Known() || t.Pattern != "" || other.Pattern != "" {
		return true
	}
	nested := strings.HasPrefix(t.Prefix, other.Prefix) || strings.HasPrefix(other.Prefix, t.Prefix)
	return slices.ContainsFunc(t.Names, other.MayInclude) || slices.ContainsFunc(other.Names, t.MayInclude) ||
		t.Prefix != "" && other.Prefix != "" && nested
}
