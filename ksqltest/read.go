package ksqltest

import (
	"slices"
	"strings"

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
		if refused != nil {
			return entity{}, refused
		}
		return entity{Type: "queryDescription", Query: w.explain(q)}, nil
	case s.Kind == ast.Explain || phrase == "FUNCTION":
		return entity{}, unsupported()
	case name == nil:
		return w.showDescriptions(words[0], len(words) > 1), nil
	case phrase == "CONNECTOR":
		return w.describeConnector(name.Text())
	case s.FirstChild() != name && release.ExtendedAfterName.In(w.version):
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
		if !extended && !release.DropStopsQuery.In(w.version) { // the topic is not looked up
			s.Partitions, s.Replicas = 0, 0
		} else if s.Incomplete {
			warnings = append(warnings, wireWarning{"Error from Kafka: Failed to describe " + s.Topic})
		}
		if release.DropStopsQuery.In(w.version) {
			s.Constraints = orEmpty(s.Constraints)
		}
		wire := describeSource(s, extended)
		if extended {
			wire.Groups = convert(w.writers(name), w.consumerGroup)
		}
		return wire
	})
	return described, warnings
}

// sourcesOf lists the STREAMS or the TABLES.
func (w *world) sourcesOf(kinds string) []string {
	return keysWhere(w.sources, func(s source) bool { return s.kind()+"S" == kinds })
}

func (w *world) showDescriptions(kinds string, extended bool) entity {
	described, warnings := w.describeAll(w.sourcesOf(kinds), extended)
	return entity{Type: "source_descriptions", Sources: described, Warnings: warnings}
}

func (w *world) explain(q query) wireQuery {
	d := q.describe()
	return wireQuery{
		basicsOf(d), d.Text, d.Sources, d.Properties, map[string]string{"localhost:8088": d.Status},
		convert(w.fieldsOf(q.Source), describeField), q.Source.Window.Type.String(),
		convert(d.Errors, func(message string) queryError { return queryError{message} }),
	}
}

func (w *world) show(phrase string) (entity, *refusal) {
	listed := func(name string) listedSource { return listSource(w.describe(name)) }
	switch first, _, _ := strings.Cut(phrase, " "); phrase {
	case "STREAMS":
		return entity{Type: "streams", Streams: convert(w.sourcesOf(first), listed)}, nil
	case "TABLES":
		return entity{Type: "tables", Tables: convert(w.sourcesOf(first), listed)}, nil
	case "STREAMS EXTENDED", "TABLES EXTENDED":
		return w.showDescriptions(first, true), nil
	case "QUERIES":
		return entity{Type: "queries", Queries: convert(convert(w.listedQueries(), query.describe), listQuery)}, nil
	case "QUERIES EXTENDED":
		return entity{Type: "query_descriptions", QueryDescriptions: convert(w.listedQueries(), w.explain)}, nil
	case "TOPICS", "ALL TOPICS":
		return entity{Type: "kafka_topics", Topics: convert(sortedKeys(w.topics), func(name string) wireTopic {
			return wireTopic{name, slices.Repeat([]int{w.topics[name].Replicas}, max(w.topics[name].Partitions, 0))}
		})}, nil
	case "TYPES":
		types := map[string]wireSchema{}
		for name, t := range w.types {
			types[name] = describeSchema(w.describeType(t))
		}
		return entity{Type: "type_list", Types: types}, nil
	case "PROPERTIES":
		return entity{Type: "properties", Properties: convert(sortedKeys(w.properties), func(name string) wireProperty {
			return wireProperty{name, "KSQL", w.properties[name]}
		})}, nil
	case "FUNCTIONS":
		kinds := w.functionKinds()
		return entity{Type: "function_names", Functions: convert(sortedKeys(kinds), func(name string) wireFunction {
			return wireFunction{name, kinds[name]}
		})}, nil
	case "CONNECTORS":
		return w.showConnectors(""), nil
	case "SOURCE CONNECTORS", "SINK CONNECTORS":
		return w.showConnectors(strings.ToLower(first)), nil
	}
	return entity{}, unsupported()
}
