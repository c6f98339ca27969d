package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
)

// nodes is a set of slots, topics and INSERT INTO queries. One that runs goes by its ID.
type nodes map[identity.Key]bool

func (n nodes) with(more nodes) nodes {
	maps.Copy(more, n)
	return more
}

func insertNode(id string) identity.Key {
	return identity.Key{Kind: identity.Insert, Name: strings.ToUpper(id)}
}

func topicNode(name string) identity.Key { return identity.Key{Kind: deps.Topic, Name: name} }

func sorted(keys []identity.Key) []identity.Key {
	slices.SortFunc(keys, func(a, b identity.Key) int { return cmp.Compare(a.String(), b.String()) })
	return keys
}

// links says which nodes may bear on which, on the server or as planned. It only chooses
// what the planner is shown, so a link too many costs time alone, and none is ever removed.
type links struct {
	up, down map[identity.Key][]identity.Key
	known    map[[2]identity.Key]bool
}

func newLinks() links {
	return links{map[identity.Key][]identity.Key{}, map[identity.Key][]identity.Key{}, map[[2]identity.Key]bool{}}
}

func (l links) add(from, to identity.Key) {
	if pair := [2]identity.Key{from, to}; !l.known[pair] {
		l.known[pair], l.up[to], l.down[from] = true, append(l.up[to], from), append(l.down[from], to)
	}
}

func (l links) addBothWays(a, b identity.Key) {
	l.add(a, b)
	l.add(b, a)
}

func (l links) addDefinition(d *script.Definition, topicPrefix string) {
	node, statement := d.Key.Slot(), d.Statement.Node
	for _, slot := range d.Needs() {
		l.add(slot, node)
	}
	switch {
	case d.Key.Kind == identity.Insert:
		l.add(node, identity.SourceSlot(statement.Text()))
	case d.Key.Kind.IsSource():
		l.addBothWays(node, topicNode(cmp.Or(statement.PropertyText(property.Topic), topicPrefix+d.Key.Name)))
	case d.Key.Kind == identity.Connector:
		l.addConnector(d.Key.Name)
		for _, topic := range connect.TopicsOf(statement).Names {
			l.add(topicNode(topic), node)
			if connect.IsSource(statement) {
				l.add(node, topicNode(topic))
			}
		}
	}
}

// addConnector joins the connectors whose names differ only in case, through a name that no topic has.
func (l links) addConnector(name string) {
	l.addBothWays(identity.Key{Kind: identity.Connector, Name: name}, topicNode("connector "+strings.ToUpper(name)))
}

// reach returns the seeds and all that a direction of the links leads to from them.
func reach(direction map[identity.Key][]identity.Key, seeds ...identity.Key) nodes {
	reached := nodes{}
	for waiting := slices.Clone(seeds); len(waiting) > 0; waiting = waiting[1:] {
		if node := waiting[0]; !reached[node] {
			reached[node], waiting = true, append(waiting, direction[node]...)
		}
	}
	return reached
}
