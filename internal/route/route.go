// Package route decides what becomes of each object on the way from one set of
// definitions to another: the lightest route that a server accepts for it, and what that
// takes along. Packages diff and plan both show its result, so they cannot disagree.
package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/script"
)

// Options says what is known, and what is asked for.
type Options struct {
	// Outside is what exists beside the two sides. HasCatalog says that it is all that does.
	Outside    *engine.World
	HasCatalog bool
	// Observed says that the current side is stored text, as it is if it is a server's.
	Observed bool
	// Previous holds the scripts that were last applied, for what stored text does not show.
	Previous *script.Script

	// Prune removes what the desired side lacks, as far as Owns allows. RemoveAll removes all of it.
	Prune, RemoveAll bool
	// Owns is nil if every name is owned.
	Owns    func(name string) bool
	Tainted []identity.Key
	// Partial says that what the desired side lacks is defined elsewhere; see plan.Partial.
	Partial bool
}

// Routes is the fate of every object.
type Routes struct {
	Options
	upgrade.Comparer
	Current, Desired *script.Script
	// Objects holds those of the desired side, each after what it uses, and then those that only stand.
	Objects []*Object
	// NotFound holds the tainted keys that name nothing.
	NotFound []identity.Key

	// standing and defined find objects by slot. An unnamed INSERT INTO may have
	// another key in each, as its key follows its spelling.
	standing, defined map[identity.Key]*Object
	graph, wanted     *deps.Graph
	edges             []deps.Edge
	previous          *engine.World
	connectors        map[string]cluster.Connector
}

// Object is a stream, table, type, connector or INSERT INTO, and its fate.
type Object struct {
	// Key is that of the desired side, if it has the object. Index is its place in [Routes.Objects].
	Key   identity.Key
	Index int
	// Old and New are the two definitions, or nil. An object may stand with no Old, if a
	// server does not reveal its text or that is unreadable.
	Old, New *engine.Definition
	// Node is the object as it stands, with a zero Key if it does not.
	Node deps.Node
	// Topic and Sink are where a standing source's records, or an INSERT INTO's, go.
	Topic, Sink string

	// Outcome compares the two definitions alone. Its changes start from Was.
	upgrade.Outcome
	Was *engine.Definition

	// Removed says that it is dropped or terminated, and Action how it is created or
	// changed afterwards, if it is.
	Removed bool
	Action  deps.Action
	// Why explains those, where the Outcome does not.
	Why string
	// Rebuild is the outcome of a DROP and CREATE that is not for its own changes.
	Rebuild *upgrade.Outcome
	Tainted bool
	// Cause is the object that takes this one along, and InTheWay says that it then
	// could not be put back.
	Cause    *Object
	InTheWay bool
	// Former is the object whose place a new one takes, as after a rename, and Successor
	// the one that takes this one's.
	Former, Successor *Object
	// EarlierQuery is what wrote to the topic that its query is new on, if that is not Was.
	EarlierQuery *engine.Definition
	// edited marks an INSERT INTO whose two ends a new one has.
	edited bool
}

// Stands reports whether the current side has the object.
func (o *Object) Stands() bool { return o.Node.Key.Kind != "" }

// IsInsert reports whether it is an INSERT INTO.
func (o *Object) IsInsert() bool { return o.Key.Kind == identity.Insert }

// IsLeftOver reports whether it is the query of a source that has been dropped. It stands in
// the way as an INSERT INTO does.
func (o *Object) IsLeftOver() bool {
	return o.IsInsert() && o.Stands() && o.Old == nil && naming.IsServersID(o.Key.Name) && !naming.IsInsertID(o.Key.Name)
}

// StartsAfresh reports whether it stands, and gets a new query or is created again.
func (o *Object) StartsAfresh() bool { return o.Removed && o.New != nil || o.Action == deps.Restart }

// GoesForItsOwnChanges reports whether its own edit needs a DROP and CREATE, whatever else does.
func (o *Object) GoesForItsOwnChanges() bool {
	return o.Verdict == upgrade.Recreate && !o.Undecided && !o.Restart && !o.OnlyInserts
}

// Final returns the definition that it ends with, or nil.
func (o *Object) Final() *engine.Definition {
	if o.New != nil || o.Removed {
		return o.New
	}
	return o.Old
}

// Describe names an object for people. The key of an unnamed INSERT INTO is a
// digest, which does not help them to find it.
func (o *Object) Describe() string {
	switch {
	case !o.IsInsert() || o.Key.Query == "" && o.Old != nil:
		return o.Key.String()
	case o.IsLeftOver():
		return "the query " + o.Key.Name + " of a dropped source"
	case len(o.Node.QueryIDs) > 0:
		return fmt.Sprintf("the INSERT INTO %s (%s)", ast.QuoteName(o.Sink), strings.Join(o.Node.QueryIDs, ", "))
	case o.New != nil:
		return fmt.Sprintf("the INSERT INTO %s at %s", ast.QuoteName(o.New.Statement.Text()), o.New.Statement.Position())
	}
	return fmt.Sprintf("the INSERT INTO %s at %s", ast.QuoteName(o.Sink), o.Old.Statement.Position())
}

// Find decides the routes from current to desired. It fails if desired defines an object
// whose stored text is unreadable.
func Find(current, desired *script.Script, opts Options) (*Routes, error) {
	for _, d := range desired.Definitions {
		for _, kind := range [...]identity.Kind{identity.Stream, identity.Table, identity.Type, identity.Insert} {
			key := identity.Key{Kind: kind, Name: d.Key.Name, Query: d.Key.Query}
			if err := current.Unreadable[key]; err != nil && key.Slot() == d.Key.Slot() {
				return nil, fmt.Errorf("cannot compare with %s: %w", key, err)
			}
		}
	}
	r := newRoutes(current, desired, opts)
	r.pair()
	for _, key := range r.Tainted {
		if o := r.find(r.defined, key); o != nil {
			o.Tainted = true
		} else {
			r.NotFound = append(r.NotFound, key)
		}
	}
	r.findFormers()
	for _, o := range r.Objects {
		r.decide(o)
	}
	r.avoidConstraintCycles()
	r.takeDependantsAlong()
	r.findEarlierQueries()
	return r, nil
}

func newRoutes(current, desired *script.Script, opts Options) *Routes {
	r := &Routes{Options: opts, Current: current, Desired: desired}
	live := current.Server != nil
	r.Comparer = upgrade.Comparer{
		Outside: opts.Outside, Observed: opts.Observed || live, AllTypes: opts.HasCatalog || live,
		Exact: opts.HasCatalog || live || len(current.Definitions) > 1 || len(desired.Definitions) > 1,
	}
	switch outside := opts.Outside; {
	case r.Comparer.Observed:
		r.Before = outside.WithStored(current)
		r.After = r.Before.With(desired)
	case outside.EarlierSchemas != nil:
		earlier := outside.Settings
		earlier.Schemas = earlier.EarlierSchemas
		r.Before = outside.Under(earlier).With(current)
		r.After = r.Before.Replace(desired, outside.Settings)
	default:
		r.Before = outside.With(current)
		r.After = r.Before.Replace(desired, outside.Settings)
	}
	return r
}

// Single is [Find] for two definitions of one key, which are resolved already.
type Single struct {
	Routes
	object  Object
	objects [1]*Object
	changes [4]upgrade.Change
}

// Find decides the route, if both definitions were resolved against opts.Outside.
func (s *Single) Find(old, updated *engine.Definition, opts Options) {
	r, o, w := &s.Routes, &s.object, opts.Outside
	*o = Object{}
	r.Options = opts
	r.Comparer = upgrade.Comparer{Outside: w, Before: w, After: w, Exact: opts.HasCatalog, AllTypes: opts.HasCatalog}
	r.Spare = s.changes[:0]
	o.stand(old)
	o.New, s.objects[0] = updated, o
	r.Objects = s.objects[:]
	r.compare(o)
	r.decide(o)
}

// Remove decides the removal of objects from current, with all that is defined from
// them. Keys are found as tainted ones are. What was not asked for has a Cause.
func Remove(current *script.Script, keys []identity.Key, opts Options) *Routes {
	r := newRoutes(current, script.Of(), opts)
	r.pair()
	var sources []identity.Key
	for _, key := range keys {
		o := r.find(r.standing, key)
		if o == nil {
			r.NotFound = append(r.NotFound, key)
			continue
		}
		o.Removed, o.Why = true, "it is to be dropped"
		if o.Key.Kind.IsSource() {
			sources = append(sources, o.Key)
		}
	}
	r.eachDependant(r.Graph(), sources, func(o, cause *Object, reason string) {
		if !o.Removed {
			o.Removed, o.Why, o.Cause = true, reason, cause
		}
	})
	return r
}

// Standing returns the object that the current side has in the key's slot, or nil.
func (r *Routes) Standing(key identity.Key) *Object { return r.standing[key.Slot()] }

// Defined returns the object that the desired side has in the key's slot, or nil.
func (r *Routes) Defined(key identity.Key) *Object { return r.defined[key.Slot()] }

// Findings returns what is wrong with an object's new definition.
func (r *Routes) Findings(o *Object) []finding.Finding {
	findings := upgrade.Unsettled(r.Before, r.After, o.New)
	// The new side was resolved without the old one's topics.
	if !o.Stands() && o.Key.Kind.IsSource() && !r.Comparer.Observed {
		existing, _ := r.Before.Topic(o.New.Requested.Name)
		conflict := engine.TopicConflict(existing.Known(), o.New.Requested.Known())
		if conflict != "" && !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Code == finding.TopicConflict }) {
			return append(slices.Clip(findings),
				finding.At(o.New.Statement, o.New.Statement.Node, finding.TopicConflict, conflict))
		}
	}
	return findings
}

// Graph returns that of what stands.
func (r *Routes) Graph() *deps.Graph {
	if r.graph == nil {
		r.graph = deps.New(r.Current, r.graphOptions()...)
	}
	return r.graph
}

// Edges returns those of [Routes.Graph].
func (r *Routes) Edges() []deps.Edge {
	if r.edges == nil {
		r.edges = r.Graph().Edges()
	}
	return r.edges
}

// Wanted returns the graph that orders what is created.
func (r *Routes) Wanted() *deps.Graph {
	if r.wanted == nil {
		r.wanted = deps.Combine(r.Current, r.Desired, r.graphOptions()...)
	}
	return r.wanted
}

func (r *Routes) graphOptions() []deps.Option {
	return []deps.Option{deps.WithVersion(r.Before.Version), deps.WithTopicPrefix(r.Before.TopicPrefix)}
}

// find returns the object that a user means by a key, or nil.
func (r *Routes) find(among map[identity.Key]*Object, key identity.Key) *Object {
	if o := among[key.In("").Slot()]; o != nil || key.Kind != identity.Source && key.Kind != identity.Insert {
		return o
	}
	if key.Kind == identity.Source {
		for _, kind := range [...]identity.Kind{identity.Connector, identity.Type, identity.Insert} {
			if o := among[identity.Key{Kind: kind, Name: key.Name}]; o != nil {
				return o
			}
		}
	}
	for _, o := range r.Objects {
		named := slices.ContainsFunc(o.Node.QueryIDs, func(id string) bool { return strings.EqualFold(id, key.Name) })
		if named && o.IsInsert() && among[o.Key] == o {
			return o
		}
	}
	return nil
}
