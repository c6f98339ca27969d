package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Option adjusts a plan.
type Option func(*options)

type options struct {
	route.Options
	catalog                  *catalog.Catalog
	version                  syntax.Version
	cascade, trustConnectors bool
}

// WithCatalog gives what is known beside the current state: schemas, functions, and the
// sources of other projects.
func WithCatalog(c *catalog.Catalog) Option { return func(o *options) { o.catalog = c } }

// WithVersion plans for a server of that version. The default, which the zero
// Version keeps, is the catalog's or the server's own. With neither, statements are
// judged as by the newest server, and drops are in an order that is valid on all.
func WithVersion(version syntax.Version) Option { return func(o *options) { o.version = version } }

// WithPrevious gives the scripts that were last applied to a server, for what that does
// not reveal: a connector's settings, and what its printer loses.
func WithPrevious(applied *script.Script) Option { return func(o *options) { o.Previous = applied } }

// AssumeConnectorsUnchanged lets a plan go on where a connector's settings are not known.
func AssumeConnectorsUnchanged() Option { return func(o *options) { o.trustConnectors = true } }

// Prune has [New] remove what the scripts do not define, but for connectors, the processing
// log, the history of ksql-migrations and objects whose stored text is unreadable.
func Prune() Option { return func(o *options) { o.Prune = true } }

// Owns limits what [Prune] and the scripts' DROP statements remove to the names that match
// a pattern, such as "SHOP_*", in which letter case does not matter. A pattern that
// [path.Match] refuses matches nothing.
func Owns(patterns ...string) Option {
	return func(o *options) {
		o.Owns = func(name string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool {
				matched, _ := path.Match(strings.ToUpper(pattern), strings.ToUpper(name))
				return matched
			})
		}
	}
}

// Taint has [New] drop and create objects even if they are unchanged, or if it is not
// known whether they have to be. A key of kind [identity.Source] is a bare name:
// if no stream or table has it, it finds a connector, a type or a query's ID.
func Taint(keys ...identity.Key) Option {
	return func(o *options) { o.Tainted = append(o.Tainted, keys...) }
}

// Partial tells [New] that the scripts are one part of a whole whose other parts are
// planned and run apart, as Terraform's resources are. What they lack is no obstacle: if it
// is in the way, steps remove it and none puts it back, so such a plan is for a dry run.
// What is rebuilt is judged as if it were new, as it will be by the plan that creates it.
// An undecided change is tried in place where a server can safely judge that.
func Partial() Option { return func(o *options) { o.Partial = true } }

// Cascade has [Remove] take along the sources that are defined from those named.
func Cascade() Option { return func(o *options) { o.cascade = true } }

func optionsOf(opts []Option) (o options) {
	for _, opt := range opts {
		opt(&o)
	}
	o.Outside, o.HasCatalog = engine.Of(o.catalog), true
	if o.version != (syntax.Version{}) {
		settings := o.Outside.Settings
		settings.Version = o.version
		o.Outside = o.Outside.Under(settings)
	}
	return o
}
