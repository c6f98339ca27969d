// Package catalog knows which sources, custom types and topics exist, and what
// columns and types a query over them yields.
//
// A [Catalog] is built from scripts or from a server's state. It resolves
// columns, expands * and x->*, generates names as the server does, and infers
// types through chains of queries. What it cannot know stays unknown: a nil
// [Type], a [Source.Partial], a zero in a [Topic]. Nothing is guessed.
package catalog

import (
	"cmp"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Settings is what a server's configuration adds to a statement's meaning. The
// zero Settings is the newest server, as it comes.
type Settings struct {
	Version syntax.Version
	// TopicPrefix is ksql.output.topic.name.prefix.
	TopicPrefix string
	// KeyFormat and ValueFormat are ksql.persistence.default.format.key and
	// .value. The first defaults to KAFKA, and the second has no default.
	KeyFormat, ValueFormat string
	// Complete says that the prefix and the formats are the server's even where
	// they are empty, as when they were read from it.
	Complete bool
	// Functions holds user-defined functions by upper-case name.
	Functions map[string]Function
}

// DefaultFormat returns the format that the server gives to a key or a value
// where a CREATE without a query names none, or "".
func (s Settings) DefaultFormat(key bool) string {
	if key {
		return strings.ToUpper(cmp.Or(s.KeyFormat, "KAFKA"))
	}
	return strings.ToUpper(s.ValueFormat)
}

// Catalog is an immutable set of sources, types and topics, safe for concurrent
// use. A nil *Catalog is an empty one.
type Catalog struct {
	// base holds what the catalog was built upon; its own entries hide base's.
	base     *Catalog
	settings Settings
	stored   bool // this layer is a server's stored text
	// building is the layer's script, until all of that is resolved.
	building *script.Script

	definitions []*Definition
	sources     map[string]*Definition
	others      map[*script.Definition]*Definition
	types       map[string]*Type
	topics      map[string]*Topic
	inserts     map[string]bool // by sink
	described   map[string]*cluster.Source
}

// New returns an empty catalog.
func New(settings Settings) *Catalog { return &Catalog{settings: settings} }

// Parse returns the catalog of what a text defines, under default settings.
func Parse(sql string, opts ...syntax.Option) (*Catalog, error) {
	s, err := script.Parse(sql, opts...)
	if err != nil {
		return nil, err
	}
	return New(Settings{}).With(s), nil
}

// FromState returns the catalog of a server, with the server's settings.
func FromState(state *cluster.State) *Catalog { return New(Settings{}).With(script.FromState(state)) }

// Settings returns the settings in force.
func (c *Catalog) Settings() Settings {
	if c == nil {
		return Settings{}
	}
	return c.settings
}

// WithSettings returns c with other settings for what is resolved from now on.
func (c *Catalog) WithSettings(settings Settings) *Catalog {
	return &Catalog{base: c, settings: settings}
}

func find[V any](c *Catalog, table func(*Catalog) map[string]V, name string) (value V, ok bool) {
	for ; c != nil && !ok; c = c.base {
		value, ok = table(c)[name]
	}
	return value, ok
}

// Source returns the stream or table of that exact name, or nil.
func (c *Catalog) Source(name string) *Source {
	if c != nil && c.building != nil && c.sources[name] == nil && c.onCycle(identity.Source, name) {
		return nil
	}
	return c.latestSource(name)
}

// onCycle reports whether a name that the layer does not hold yet is still to
// come, which only a cycle can cause. An older object of that name is not meant.
func (c *Catalog) onCycle(kind identity.Kind, name string) bool {
	return c.building.Lookup(identity.Key{Kind: kind, Name: name}) != nil
}

func (c *Catalog) latestSource(name string) *Source {
	if d, ok := find(c, func(c *Catalog) map[string]*Definition { return c.sources }, name); ok {
		return d.Source
	}
	return nil
}

// Type returns the custom type of that upper-case name, or nil.
func (c *Catalog) Type(name string) *Type {
	if c != nil && c.building != nil && c.types[name] == nil && c.onCycle(identity.Type, name) {
		return nil
	}
	t, _ := find(c, func(c *Catalog) map[string]*Type { return c.types }, name)
	return t
}

// Topic returns a topic that some source is on.
func (c *Catalog) Topic(name string) (Topic, bool) {
	if topic, ok := find(c, func(c *Catalog) map[string]*Topic { return c.topics }, name); ok {
		return *topic, true
	}
	return Topic{}, false
}

// HasInsert reports whether an INSERT INTO query writes to the source.
func (c *Catalog) HasInsert(sink string) bool {
	_, ok := find(c, func(c *Catalog) map[string]bool { return c.inserts }, sink)
	return ok
}

// Definitions returns the definitions of the script that was added last, each
// after those that it uses.
func (c *Catalog) Definitions() []*Definition {
	if c == nil {
		return nil
	}
	return c.definitions
}

func (c *Catalog) function(name string) (Function, bool) {
	name = strings.ToUpper(name)
	if f, ok := c.settings.Functions[name]; ok {
		return f, true
	}
	f, ok := builtins()[name]
	return f, ok
}
