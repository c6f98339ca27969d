package deps

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
)

// linkConnectors ties each to its topics. A prefix or a pattern picks among the known ones.
func (g *Graph) linkConnectors(connectors []int32) {
	if len(connectors) == 0 {
		return
	}
	topics := make([]connect.Topics, len(connectors))
	for at, i := range connectors {
		topics[at] = connect.TopicsOf(g.nodes[i].Definition.Statement.Node)
		for _, name := range topics[at].Names {
			g.linkConnector(i, name)
		}
	}
	known := slices.Sorted(maps.Keys(g.topics))
	for at, i := range connectors {
		for _, name := range matching(topics[at], known) {
			g.linkConnector(i, name)
		}
	}
}

func matching(topics connect.Topics, known []string) (names []string) {
	if topics.Prefix != "" {
		return withPrefix(known, topics.Prefix)
	}
	pattern, err := regexp.Compile(topics.Pattern)
	if topics.Pattern == "" || err != nil { // Java's patterns go beyond Go's; such a one ties nothing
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

func (g *Graph) linkConnector(connector int32, name string) {
	if topic := g.topic(name); connect.IsSource(g.nodes[connector].Definition.Statement.Node) {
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
