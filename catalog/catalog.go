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
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/naming"
	"github.com/ksqldiff/ksqldiff/internal/property"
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

// With returns c plus what a script defines, which hides c's objects of the
// same names. Topics that c has stay as they are, since ksqlDB never alters one.
func (c *Catalog) With(s *script.Script) *Catalog { return c.layer(s, s.Server != nil, nil) }

// WithStored is [Catalog.With] for text that a server stored. Nothing is assumed
// about its topics, and Confluent Cloud's topic prefix is recognised.
func (c *Catalog) WithStored(s *script.Script) *Catalog { return c.layer(s, true, nil) }

// Replace returns c with a script in place of the one that was added last. The
// script is resolved as if created afresh, so the earlier one's topics are gone,
// but sources and types that it does not define are still found there.
func (c *Catalog) Replace(s *script.Script) *Catalog {
	if c == nil {
		return c.With(s)
	}
	return (&Catalog{base: c.base, settings: c.settings, sources: c.sources, types: c.types}).layer(s, s.Server != nil, c)
}

// layer builds on c. It takes over from earlier, if that is not nil, whatever
// would come out the same.
func (c *Catalog) layer(s *script.Script, stored bool, earlier *Catalog) *Catalog {
	size := len(s.Definitions)
	layer := &Catalog{
		base: c, settings: c.Settings(), stored: stored,
		sources: make(map[string]*Definition, size), topics: make(map[string]*Topic, size),
		definitions: make([]*Definition, 0, size),
	}
	if s.Server != nil {
		layer.learnFromServer(s)
	}
	if stored {
		layer.learnCloudPrefix(s)
	}
	for _, d := range dependenciesFirst(s) {
		if twin := layer.twin(d, earlier); twin != nil {
			reused := *twin
			reused.Definition = d
			layer.add(&reused)
		} else {
			layer.add(layer.Resolve(d))
		}
	}
	return layer
}

// twin returns earlier's definition of a source if it has the same text and
// everything that it was worked out from is unchanged.
func (c *Catalog) twin(d *script.Definition, earlier *Catalog) *Definition {
	if earlier == nil || earlier.stored || c.stored || !d.Key.Kind.IsSource() {
		return nil
	}
	twin := earlier.sources[d.Key.Name]
	if twin == nil || twin.volatile || len(twin.Missing)+len(twin.Problems) > 0 || !twin.Statement.Equal(d.Statement) {
		return nil
	}
	if twin.Plan != nil && slices.ContainsFunc(twin.Plan.Inputs, func(input Input) bool { return c.Source(input.Name) != input.Source }) {
		return nil
	}
	if _, exists := c.Topic(twin.Source.Topic.Name); exists || twin.Plan != nil && c.parentTopic(twin.Plan) != earlier.parentTopic(twin.Plan) {
		return nil
	}
	return twin
}

func (c *Catalog) learnCloudPrefix(s *script.Script) {
	for _, d := range s.Definitions {
		if c.settings.TopicPrefix != "" {
			return
		}
		if prefix, ok := naming.CloudPrefix(property.Of(d.Statement, property.Topic), d.Sink()); ok && d.Sink() != "" {
			c.settings.TopicPrefix = prefix
		}
	}
}

func (c *Catalog) add(d *Definition) {
	if c.definitions = append(c.definitions, d); d.Key.Kind.IsSource() {
		c.sources[d.Key.Name], c.topics[d.Source.Topic.Name] = d, &d.Source.Topic
		return
	}
	if c.others == nil {
		c.others, c.inserts = map[*script.Definition]*Definition{}, map[string]bool{}
	}
	switch c.others[d.Definition] = d; d.Key.Kind {
	case identity.Type:
		if c.types == nil {
			c.types = map[string]*Type{}
		}
		c.types[d.Key.Name] = d.Type
	case identity.Insert:
		c.inserts[d.Sink()] = true
	}
}

func find[V any](c *Catalog, table func(*Catalog) map[string]V, name string) (value V, ok bool) {
	for ; c != nil && !ok; c = c.base {
		value, ok = table(c)[name]
	}
	return value, ok
}

// Source returns the stream or table of that exact name, or nil.
func (c *Catalog) Source(name string) *Source {
	if d, ok := find(c, func(c *Catalog) map[string]*Definition { return c.sources }, name); ok {
		return d.Source
	}
	return nil
}

// Type returns the custom type of that upper-case name, or nil.
func (c *Catalog) Type(name string) *Type {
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
	f, ok := builtins[name]
	return f, ok
}
