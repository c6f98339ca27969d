// Package engine works out what a server would build from a statement, and what it
// would refuse: columns, types, formats, topic and plan.
//
// What it cannot know stays unknown: a nil type, a [Source.Partial], a zero in a topic.
// Nothing is guessed, and nothing that rests on an unknown is reported as certain.
package engine

import (
	"cmp"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
)

// World is a resolved catalog: layers of scripts, each hiding the objects of the same
// names below it. It is immutable, and safe for concurrent use.
type World struct {
	Environment
	base *World

	// script is what this layer adds, if anything. stored says that a server wrote it.
	script *script.Script
	stored bool
	// building is true until all of the script is resolved.
	building bool
	// guessed lists, by source, the columns that queries need and that Schema Registry
	// may have gained since the source was created.
	guessed map[string][]string

	definitions []*Definition
	sources     map[string]*Definition
	others      map[*script.Definition]*Definition
	types       map[string]*catalog.Type
	topics      map[string]*Topic
	// HasCycle says that some of the layer's definitions need each other.
	HasCycle bool

	index
}

// Environment is [catalog.Settings] with what a server has told.
type Environment struct {
	catalog.Settings
	// Complete says that the prefix and the formats are the server's even where they are empty.
	Complete bool
	// Server is the state of the server that the world rests on, or nil.
	Server *cluster.State
}

// DefaultFormat returns the format that the server gives to a side where a CREATE
// without a query names none, or "".
func (e *Environment) DefaultFormat(side *property.Side) string {
	if side.IsKey {
		return strings.ToUpper(cmp.Or(e.KeyFormat, property.Kafka))
	}
	return strings.ToUpper(e.ValueFormat)
}

var empty = &World{}

// Of resolves a catalog, which may be nil.
func Of(c *catalog.Catalog) *World {
	if c == nil {
		return empty
	}
	return catalog.Resolve(c, New, (*World).With)
}

// New returns a world that holds nothing.
func New(settings catalog.Settings) *World {
	return &World{Environment: Environment{Settings: settings}}
}

// Holding returns the world of a server that has just these sources, types and topics.
func Holding(env Environment, sources map[string]*Definition, customTypes map[string]*catalog.Type,
	topics map[string]*Topic,
) *World {
	return &World{Environment: env, sources: sources, types: customTypes, topics: topics}
}

// Under returns w with other settings for what is resolved from now on.
func (w *World) Under(settings catalog.Settings) *World {
	env := w.Environment
	env.Settings = settings
	return &World{Environment: env, base: w}
}

// Definitions returns those of the script that was added last, each after what it uses.
func (w *World) Definitions() []*Definition { return w.definitions }

// Resolved returns what the last layer made of one of its script's definitions.
func (w *World) Resolved(d *script.Definition) *Definition {
	if d.Key.Kind.IsSource() {
		return w.sources[d.Key.Name]
	}
	return w.others[d]
}

// SourceDefinition returns the definition of the stream or table of that exact name, or nil.
func (w *World) SourceDefinition(name string) *Definition {
	for layer := w; layer != nil; layer = layer.base {
		if d := layer.sources[name]; d != nil {
			return d
		}
		if layer.awaits(identity.SourceSlot(name)) {
			return nil
		}
	}
	return nil
}

// Running returns the stored definition that a server has in the key's slot, or nil.
func (w *World) Running(key identity.Key) *Definition {
	for layer := w; layer != nil; layer = layer.base {
		if layer.script != nil && layer.script.Server != nil && layer.script.Lookup(key) != nil {
			return layer.Resolved(layer.script.Lookup(key))
		}
	}
	return nil
}

// Source returns the stream or table of that exact name, or nil.
func (w *World) Source(name string) *Source {
	switch d := w.SourceDefinition(name); {
	case d != nil && w.script != nil && w.script.History.Unread[name]:
		amended := *d.Source // by a statement whose columns it does not have
		amended.Partial = true
		return &amended
	case d != nil:
		return d.Source
	case name == naming.ProcessingLog && w.Server == nil:
		return processingLog
	}
	return nil
}

// awaits reports whether the layer has yet to resolve an object, which only a cycle can
// cause. An older object of that name is then not meant.
func (w *World) awaits(key identity.Key) bool { return w.building && w.script.Lookup(key) != nil }

// Type returns the custom type of that upper-case name, and whether there is one.
func (w *World) Type(name string) (*catalog.Type, bool) {
	for layer := w; layer != nil; layer = layer.base {
		if t, ok := layer.types[name]; ok {
			return t, true
		}
		if layer.awaits(identity.Key{Kind: identity.Type, Name: name}) {
			break
		}
	}
	return nil, false
}

// Topic returns a topic that is known to exist.
func (w *World) Topic(name string) (Topic, bool) {
	for layer := w; layer != nil; layer = layer.base {
		if topic := layer.topics[name]; topic != nil {
			return *topic, true
		}
	}
	if w.Server != nil {
		if partitions, listed := w.Server.Topics[name]; listed {
			return Topic{Topic: catalog.Topic{Name: name, Partitions: partitions}}, true
		}
	}
	return Topic{}, false
}

// HasInsert reports whether an INSERT INTO query writes to the source. w may be nil.
func (w *World) HasInsert(sink string) bool {
	for layer := w; layer != nil; layer = layer.base {
		if layer.inserts[sink] {
			return true
		}
	}
	return false
}

// sourceNames yields the names of all sources, for a suggestion.
func (w *World) sourceNames(yield func(string) bool) {
	for layer := w; layer != nil; layer = layer.base {
		if layer.script == nil {
			continue
		}
		for _, d := range layer.script.Definitions {
			if d.Key.Kind.IsSource() && !yield(d.Key.Name) {
				return
			}
		}
	}
}

// processingLog is the stream in which a server reports the records that it could not process.
var processingLog = &Source{
	Name: naming.ProcessingLog, Kind: identity.Stream,
	Layout: Layout{Key: Format{Name: property.Kafka}, Value: Format{Name: property.JSON}},
	Columns: []Column{
		{Name: "LOGGER", Type: catalog.String}, {Name: "LEVEL", Type: catalog.String},
		{Name: "TIME", Type: catalog.BigInt}, {Name: "MESSAGE"}, // its fields differ by release
	},
}
