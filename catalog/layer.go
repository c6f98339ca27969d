package catalog

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
)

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
		base: c, settings: c.Settings(), stored: stored, building: s,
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
	layer.building = nil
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
		if prefix, ok := naming.CloudPrefix(d.Statement.PropertyText(property.Topic), d.Sink()); ok && d.Sink() != "" {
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
