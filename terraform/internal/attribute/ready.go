package attribute

import "github.com/ksqldiff/ksqldiff/identity"

// This file holds what the ready resources of both SDKs have in common.

// ShapeOf returns that of a ready resource's text, by the end of its type name. It panics
// for any other name, which is a mistake in the provider.
func ShapeOf(resource string) Shape {
	shape, known := map[string]Shape{
		"stream":        {Form: AfterName, Kind: identity.Stream},
		"table":         {Form: AfterName, Kind: identity.Table},
		"source_stream": {Form: AfterName, Kind: identity.Stream, Source: true},
		"source_table":  {Form: AfterName, Kind: identity.Table, Source: true},
		"insert":        {Form: AfterName, Kind: identity.Insert},
		"type":          {Form: Select, Kind: identity.Type},
		"connector":     {Form: AfterName, Kind: identity.Connector},
	}[resource]
	if !known {
		panic("ksqldiff has no ready resource of the kind " + resource)
	}
	return shape
}

// Keys returns those of the attributes in which a ready resource has its name and its text.
func (s Shape) Keys() (name, text string) {
	switch s.Kind {
	case identity.Insert:
		return "into", "query"
	case identity.Type:
		return "name", "type"
	}
	return "name", "query"
}

// Descriptions holds those of the attributes by key, and those of the resources after "a ".
var Descriptions = map[string]string{
	"a stream":        "A stream, declared or defined by a query. Deleting it keeps its topic.",
	"a table":         "A table, declared or defined by a query. Deleting it keeps its topic.",
	"a source_stream": "A read-only SOURCE stream. Deleting it keeps its topic.",
	"a source_table":  "A read-only SOURCE table. Deleting it keeps its topic.",
	"a insert":        "A persistent INSERT INTO query. Any change replaces it.",
	"a type":          "A custom type. Streams and tables hold a copy of it, and change when it does.",
	"a connector":     "A connector. With Kafka Connect it is edited in place, and otherwise any change replaces it.",

	"id":         "The kind and the name, such as `stream:ORDERS`. An INSERT INTO goes by its query's ID.",
	"name":       "The name, written as in KSQL: bare, or in backticks to keep its case.",
	"into":       "The stream to write to, written as in KSQL.",
	"query":      "The text after the name. It is compared by meaning.",
	"type":       "The type, such as `STRUCT<x INT, y INT>`.",
	"properties": "Query properties, such as `auto.offset.reset`.",
	"allow": "Hazards to accept in an update, such as `state_lost` and `offsets_reset`. With them, an edit that " +
		"needs only a new query restarts that, in place of replacing the object and its readers.",
	"config":  "The settings that are not secret. They are kept in state.",
	"secrets": "The secret settings. They are never stored; ephemeral values keep them out of saved plans too.",
	"status": "The state of the query or connector, such as `RUNNING`, `PAUSED`, `ERROR` or `FAILED`; or " +
		"`TERMINATED`, `TOPIC_MISSING`, or `READY` where nothing runs.",
	"query_id":   "The ID of the running query, or empty.",
	"topic":      "The Kafka topic.",
	"generation": "Changes only when the object is created again.",
	"with":       "The WITH properties that the server stores, by upper-case key.",
	"columns":    "The columns in order, each with its exact `name`, its KSQL `type`, and whether it is a `key`.",
	"class":      "The connector's class, as the server reports it.",
	"statement":  "The text that the server stores.",
}
