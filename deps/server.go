package deps

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
)

// addServer adds what the descriptions say. It repeats most edges of the stored
// text on purpose: either one may be unreadable or incomplete.
func (g *Graph) addServer(state *cluster.State) {
	for _, custom := range state.Types {
		g.exists(identity.Key{Kind: identity.Type, Name: custom.Name})
	}
	for _, connector := range state.Connectors {
		g.exists(identity.Key{Kind: identity.Connector, Name: connector.Name})
	}
	for _, source := range state.Sources {
		i := g.exists(identity.Key{Kind: identity.Kind(strings.ToLower(source.Kind)), Name: source.Name})
		if own, running := source.OwnQuery(); running {
			g.nodes[i].QueryIDs = []string{own.ID}
		}
		g.nodes[i].Incomplete = source.Incomplete
		g.linkTopic(i, source.Topic)
	}
	g.linkQueries(state)
	for _, source := range state.Sources {
		i := g.source(source.Name)
		for _, name := range source.Constraints {
			if blocker, ok := g.sources[name]; ok && g.nodes[blocker].isObject() {
				g.link(i, blocker, Constraint)
			} else { // it has no description, so nothing says how to drop it
				g.nodes[i].Incomplete = true
			}
		}
	}
}

// exists returns the node of an object that the server lists.
func (g *Graph) exists(key identity.Key) int32 {
	i := g.mention(key)
	g.nodes[i].External = false
	return i
}

func (g *Graph) linkQueries(state *cluster.State) {
	runs := make(map[string]int32, len(state.Queries)) // by upper-case ID
	for i, n := range g.nodes {
		for _, id := range n.QueryIDs {
			runs[strings.ToUpper(id)] = int32(i)
		}
	}
	link := func(query cluster.Query, reads, writes []string) {
		id := strings.ToUpper(query.ID)
		i, known := runs[id]
		if !known && len(writes) == 0 {
			return // a query with no sink is a SOURCE table's or a client's, and blocks nothing
		}
		if !known {
			i = g.exists(identity.Key{Kind: identity.Insert, Name: id})
			g.nodes[i].QueryIDs, runs[id] = []string{query.ID}, i
		}
		for _, name := range reads {
			g.link(g.source(name), i, Read)
		}
		for _, name := range writes {
			if g.nodes[i].Key.Kind == identity.Insert {
				g.link(i, g.source(name), Write)
			}
		}
	}
	for _, source := range state.Sources {
		for _, query := range source.WriteQueries {
			link(query, nil, []string{source.Name})
		}
	}
	for _, source := range state.Sources {
		for _, query := range source.ReadQueries {
			link(query, []string{source.Name}, query.Sinks)
		}
	}
	for _, query := range state.Queries {
		link(query, query.Sources, query.Sinks)
	}
}
