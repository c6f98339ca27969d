package diff

import (
	"cmp"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Option adjusts a comparison.
type Option func(*options)

type options struct {
	catalog     *catalog.Catalog
	version     syntax.Version
	variables   map[string]string
	topicPrefix string
	observed    bool
}

// WithCatalog gives the sources, types and server settings that the statements
// rely on, which makes the comparison exact. A nil catalog is none.
func WithCatalog(c *catalog.Catalog) Option { return func(o *options) { o.catalog = c } }

// WithVersion compares as a server of that version would. The default is the
// catalog's version, or else the newest.
func WithVersion(version syntax.Version) Option { return func(o *options) { o.version = version } }

// WithVariables gives ${variables} their values. A server's text has none.
func WithVariables(variables map[string]string) Option {
	return func(o *options) { o.variables = variables }
}

// WithTopicPrefix gives the server's ksql.output.topic.name.prefix. Confluent
// Cloud's is recognised without it.
func WithTopicPrefix(prefix string) Option { return func(o *options) { o.topicPrefix = prefix } }

// Observed says that the old side is text that a server stored; see [Matches].
func Observed() Option { return func(o *options) { o.observed = true } }

func apply(opts []Option) options {
	if len(opts) == 0 {
		return options{} // spares the allocation below
	}
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

func (o *options) settings() catalog.Settings {
	settings := o.catalog.Settings()
	settings.Version = cmp.Or(o.version, settings.Version)
	settings.TopicPrefix = cmp.Or(o.topicPrefix, settings.TopicPrefix)
	return settings
}

func (o *options) syntax() (opts []syntax.Option) {
	if version := o.settings().Version; version != (syntax.Version{}) {
		opts = append(opts, syntax.WithVersion(version))
	}
	if o.variables != nil {
		opts = append(opts, syntax.WithVariables(o.variables))
	}
	return opts
}

func (o *options) oldSyntax() []syntax.Option {
	if o.observed {
		return echo.Options(o.settings().Version)
	}
	return o.syntax()
}
