// Package catalog says what is known of the world outside a script: the server's
// settings and functions, the sources that exist, schemas, and connectors.
//
// A [Catalog] is the one environment that packages check, diff and plan take. What it
// does not hold is unknown, which is never taken for wrong, nor for the same.
package catalog

import (
	"sync"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Settings is what a server's configuration and its neighbours add to a statement's
// meaning. The zero Settings is the newest server, as it comes. Where a catalog has a
// server's state, that fills in what is left empty here.
type Settings struct {
	Version syntax.Version
	// TopicPrefix is ksql.output.topic.name.prefix.
	TopicPrefix string
	// KeyFormat and ValueFormat are ksql.persistence.default.format.key and
	// .value. The first defaults to KAFKA, and the second has no default.
	KeyFormat, ValueFormat string
	// Functions holds user-defined functions by upper-case name.
	Functions map[string]Function
	// AllFunctions says that there are no others, so that a call of one is an error.
	AllFunctions bool
	// Schemas gives the columns of sources that declare none. It may be nil.
	Schemas Schemas
	// EarlierSchemas, unless it is nil, is Schemas as it was for the old side of a comparison.
	EarlierSchemas Schemas
	// Compatibility is the level to assume where Schemas gives none. The default is BACKWARD.
	Compatibility string
}

// FunctionKind says how a function takes part in a query. The zero kind is not known.
type FunctionKind uint8

// The kinds of function.
const (
	ScalarFunction FunctionKind = iota + 1
	AggregateFunction
	TableFunction
)

// Function describes a user-defined function.
type Function struct {
	Kind FunctionKind
	// Result gives the type of a call from the types of its arguments, any of
	// which may be nil. A lambda counts as the type of its body. It may be nil, and
	// returns nil if it cannot tell.
	Result func(arguments []*Type) *Type
}

// Returning is the [Function.Result] of a function that has one result type.
func Returning(t *Type) func([]*Type) *Type { return func([]*Type) *Type { return t } }

// Topic is a Kafka topic. A setting that is not known is zero.
type Topic struct {
	Name        string
	Partitions  int
	Replicas    int
	RetentionMS int64
}

// Catalog is [Settings] and the scripts that define what exists. It is immutable, and
// safe for concurrent use. A nil *Catalog is an empty one.
type Catalog struct {
	settings Settings
	base     *Catalog
	added    *script.Script

	once     sync.Once
	resolved any // its type belongs to a package that imports this one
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

// With returns c plus what a script defines, which hides c's objects of the same names.
func (c *Catalog) With(s *script.Script) *Catalog {
	if c == nil {
		c = New(Settings{})
	}
	return &Catalog{base: c, added: s}
}

// Resolve is how this module's other packages read a catalog: they start from its
// settings and add each script in turn. That is done once for each catalog, and the
// result is kept, so every caller must pass the same two functions.
func Resolve[T any](c *Catalog, start func(Settings) *T, add func(*T, *script.Script) *T) *T {
	c.once.Do(func() {
		if c.base == nil {
			c.resolved = start(c.settings)
		} else {
			c.resolved = add(Resolve(c.base, start, add), c.added)
		}
	})
	resolved, _ := c.resolved.(*T)
	return resolved
}
