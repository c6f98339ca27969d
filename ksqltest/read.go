package ksqltest

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// read answers a SHOW, a DESCRIBE or an EXPLAIN.
func (w *world) read(s statement) (entity, *refusal) {
	var words []string
	for word := range s.Children() {
		if word.Kind == ast.Keyword {
			words = append(words, word.Text())
		}
	}
	phrase, name := strings.Join(words, " "), s.Child(ast.Name)
	switch {
	case s.Kind == ast.Show && w.isSandbox(): // it cannot fail later, and may be long
		return entity{}, nil
	case s.Kind == ast.Show:
		return w.show(phrase)
	case s.Kind == ast.Explain && name != nil:
		q, refused := w.query(name.Text())
		return entity{Type: "queryDescription", Query: describeQuery(q.describe())}, refused
	case s.Kind == ast.Explain || phrase == "FUNCTION":
		return entity{}, unsupported()
	case name == nil:
		return w.show(words[0] + " EXTENDED")
	case phrase == "CONNECTOR":
		return w.describeConnector(name.Text())
	case s.First != name && release.DropStopsQuery.In(w.Version):
		return entity{}, badStatement("Syntax Error\nSyntax error at or near 'EXTENDED'")
	}
	if _, exists := w.sources[name.Text()]; !exists {
		return entity{}, badStatement("Could not find STREAM/TABLE '%s' in the Metastore", name.Text())
	}
	described, warnings := w.describeAll([]string{name.Text()}, phrase == "EXTENDED")
	return entity{Type: "sourceDescription", Source: described[0], Warnings: warnings}, nil
}

func (w *world) describeAll(names []string, extended bool) (described []wireSource, warnings []wireWarning) {
	described = convert(names, func(name string) wireSource {
		s := w.describe(name)
		if !extended && !release.DropStopsQuery.In(w.Version) { // the topic is not looked up
			s.Partitions, s.Replicas = 0, 0
		} else if s.Incomplete {
			warnings = append(warnings, wireWarning{"Error from Kafka: Failed to Describe Kafka Topic(s): [" + s.Topic + "]"})
		}
		if release.DropStopsQuery.In(w.Version) {
			s.Constraints = orEmpty(s.Constraints)
		}
		return describeSource(s, extended)
	})
	return described, warnings
}

func (w *world) show(phrase string) (entity, *refusal) {
	kind := cluster.Stream
	if strings.HasPrefix(phrase, "TABLES") {
		kind = cluster.Table
	}
	sources := keysWhere(w.sources, func(s source) bool { return kindOf(s.declaration) == kind })
	listed := func(name string) listedSource { return listSource(w.describe(name)) }
	switch phrase {
	case "STREAMS":
		return entity{Type: "streams", Streams: convert(sources, listed)}, nil
	case "TABLES":
		return entity{Type: "tables", Tables: convert(sources, listed)}, nil
	case "STREAMS EXTENDED", "TABLES EXTENDED":
		described, warnings := w.describeAll(sources, true)
		return entity{Type: "source_descriptions", Sources: described, Warnings: warnings}, nil
	case "QUERIES":
		return entity{Type: "queries", Queries: convert(w.summaries(sortedKeys(w.queries)), listQuery)}, nil
	case "QUERIES EXTENDED":
		return entity{Type: "query_descriptions", QueryDescriptions: convert(sortedKeys(w.queries), func(id string) wireQuery {
			return describeQuery(w.queries[id].describe())
		})}, nil
	case "TOPICS", "ALL TOPICS":
		return entity{Type: "kafka_topics", Topics: convert(sortedKeys(w.topics), func(name string) wireTopic {
			return wireTopic{name, slices.Repeat([]int{w.topics[name].Replicas}, max(w.topics[name].Partitions, 0))}
		})}, nil
	case "TYPES":
		types := map[string]wireSchema{}
		for name, definition := range w.types {
			types[name] = describeSchema(w.schemaOf(definition))
		}
		return entity{Type: "type_list", Types: types}, nil
	case "PROPERTIES":
		properties := w.properties()
		return entity{Type: "properties", Properties: convert(sortedKeys(properties), func(name string) wireProperty {
			return wireProperty{name, "KSQL", properties[name]}
		})}, nil
	case "CONNECTORS":
		return w.showConnectors(""), nil
	case "SOURCE CONNECTORS", "SINK CONNECTORS":
		return w.showConnectors(strings.ToLower(strings.Fields(phrase)[0])), nil
	}
	return entity{}, unsupported()
}
