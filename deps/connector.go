package deps

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
	"github.com/ksqldiff/ksqldiff/script"
)

// topicName is what Kafka allows. Any other value, such as a config provider's
// placeholder, must stay out of the graph.
var topicName = lazy.Regexp(`^[a-zA-Z0-9._-]{1,249}$`)

// linkConnectors reads only the settings named here, since others hold secrets.
// A prefix or a pattern picks among the known topics and is never shown.
func (g *Graph) linkConnectors(connectors []int32) {
	if len(connectors) == 0 {
		return
	}
	for _, i := range connectors {
		for _, setting := range [...]string{"topics", "topic", "kafka.topic"} {
			for name := range strings.SplitSeq(g.setting(i, setting), ",") {
				if name = strings.TrimSpace(name); topicName().MatchString(name) {
					g.linkConnector(i, name)
				}
			}
		}
	}
	known := slices.Sorted(maps.Keys(g.topics))
	for _, i := range connectors {
		for _, name := range g.matchingTopics(i, known) {
			g.linkConnector(i, name)
		}
	}
}

func (g *Graph) matchingTopics(connector int32, known []string) (names []string) {
	if g.nodes[connector].isSourceConnector() {
		if prefix := g.setting(connector, "topic.prefix"); prefix != "" { // JDBC, and Debezium from 2.0
			return withPrefix(known, prefix)
		}
		if server := g.setting(connector, "database.server.name"); server != "" { // older Debezium
			return withPrefix(known, server+".")
		}
		return nil
	}
	text := g.setting(connector, "topics.regex")
	pattern, err := regexp.Compile(text)
	if text == "" || err != nil { // Java's patterns go beyond Go's; such a one ties nothing
		return nil
	}
	pattern.Longest()
	prefix, _ := pattern.LiteralPrefix()
	for _, name := range withPrefix(known, prefix) {
		if pattern.FindString(name) == name {
			names = append(names, name)
		}
	}
	return names
}

func withPrefix(sorted []string, prefix string) []string {
	start, _ := slices.BinarySearch(sorted, prefix)
	end := start
	for end < len(sorted) && strings.HasPrefix(sorted[end], prefix) {
		end++
	}
	return sorted[start:end]
}

func (g *Graph) setting(connector int32, name string) string {
	return strings.TrimSpace(g.nodes[connector].Definition.Statement.PropertyText(name))
}

func (n *Node) isSourceConnector() bool {
	return n.Key.Kind == identity.Connector && n.Definition != nil && n.Definition.Statement.Flags&ast.SourceFlag != 0
}

func (g *Graph) linkConnector(connector int32, name string) {
	if topic := g.topic(name); g.nodes[connector].isSourceConnector() {
		g.link(connector, topic, Write)
	} else {
		g.link(topic, connector, Read)
	}
}

// linkNamedConnector ties a source's topic to the connector that its WITH names.
func (g *Graph) linkNamedConnector(source *script.Definition, topic int32) {
	for _, key := range [...]string{property.SourceConnector, property.SourcedByConnector} {
		name := source.Statement.PropertyText(key)
		if name == "" {
			continue
		}
		connector, ok := g.find(identity.Key{Kind: identity.Connector, Name: name})
		if !ok { // the connector's own name may have been written bare
			connector, ok = g.find(identity.Key{Kind: identity.Connector, Name: strings.ToUpper(name)})
		}
		if ok {
			g.link(connector, topic, Write)
		}
	}
}
