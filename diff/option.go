package diff

import (
	"cmp"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Option adjusts a comparison.
type Option func(options) options

type options struct {
	catalog     *catalog.Catalog
	version     syntax.Version
	variables   map[string]string
	topicPrefix string
	observed    bool
	partial     bool
}

// WithCatalog gives the sources, types and server settings that the statements
// rely on, which makes the comparison exact. A nil catalog is none.
func WithCatalog(c *catalog.Catalog) Option {
	return func(o options) options { o.catalog = c; return o }
}

// WithVersion compares as a server of that version would. The default is the
// catalog's version, or else the newest.
func WithVersion(version syntax.Version) Option {
	return func(o options) options { o.version = version; return o }
}

// WithVariables gives ${variables} their values. A server's text has none.
func WithVariables(variables map[string]string) Option {
	return func(o options) options { o.variables = variables; return o }
}

// WithTopicPrefix gives the server's ksql.output.topic.name.prefix. Confluent
// Cloud's is recognised without it.
func WithTopicPrefix(prefix string) Option {
	return func(o options) options { o.topicPrefix = prefix; return o }
}

// Partial says that the catalog gives only settings and schemas, and that the texts may use
// sources and types which nothing defines. The comparison then errs toward "differs".
func Partial() Option { return func(o options) options { o.partial = true; return o } }

// Observed says that the old side is text that a server stored; see [Matches].
func Observed() Option { return func(o options) options { o.observed = true; return o } }

// apply passes the options by value, which keeps them off the heap.
func apply(opts []Option) (o options) {
	for _, opt := range opts {
		o = opt(o)
	}
	return o
}

// world returns what exists beside the two sides, under the settings that were chosen.
func (o *options) world() *engine.World {
	w := engine.Of(o.catalog)
	settings := w.Settings
	settings.Version = cmp.Or(o.version, settings.Version)
	settings.TopicPrefix = cmp.Or(o.topicPrefix, settings.TopicPrefix)
	if settings.Version == w.Version && settings.TopicPrefix == w.TopicPrefix {
		return w
	}
	return w.Under(settings)
}

func (o *options) routing(w *engine.World) route.Options {
	return route.Options{Outside: w, HasCatalog: o.catalog != nil && !o.partial, Observed: o.observed, RemoveAll: true}
}

// readings returns how to read the old and the new text. Their names are for errors and places.
func (o *options) readings(w *engine.World) (old, updated syntax.Options) {
	updated = syntax.Options{Filename: "new", Version: w.Version, Variables: o.variables}
	if !o.observed {
		return syntax.Options{Filename: "old", Version: w.Version, Variables: o.variables}, updated
	}
	updated.Filename = "desired"
	return syntax.Options{Filename: "stored", Version: echo.Version(w.Version)}, updated
}
