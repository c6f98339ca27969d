package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// planner holds what [New] and [Remove] share: what stands now, and what is to
// become of each object.
type planner struct {
	options
	state *cluster.State // nil when older scripts stand in for a server
	graph *deps.Graph    // of what stands now
	edges []deps.Edge

	// objects holds those that the scripts define, each after what it uses, and
	// then those that only stand.
	objects []*object
	// standing and defined find objects by slot. An unnamed INSERT INTO may have
	// another key in each, as its key follows its spelling.
	standing, defined map[identity.Key]*object

	notices []Notice
	errs    []error
}

// object is a stream, table, type, connector or INSERT INTO, and its fate.
type object struct {
	// Object is the comparison. If the scripts lack the object, New is nil.
	diff.Object
	// node is the object as it stands, with a zero Key if it does not.
	node deps.Node
	// lacked is its definition, if only the current state has one.
	lacked *catalog.Definition
	// topic and sink are where a source's records, or an INSERT INTO's, go now.
	topic, sink string

	removed bool   // it is dropped or terminated
	action  Action // how it is created afterwards, or "" if it is not
	tainted bool
	// keepsTopic says that the scripts ask for no change, so the topic is to be
	// taken as it is.
	keepsTopic bool

	leader *object // see join
}

func (o *object) stands() bool   { return o.node.Key.Kind != "" }
func (o *object) isInsert() bool { return o.ID.Kind == identity.Insert }

func newPlanner(current *script.Script, opts []Option) *planner {
	p := &planner{state: current.Server, notices: []Notice{}}
	for _, opt := range opts {
		opt(&p.options)
	}
	if p.state != nil && p.version == (syntax.Version{}) {
		p.version, _ = syntax.ParseVersion(p.state.Info.Version) // one that is not understood is no version
	}
	p.graph = deps.New(current, deps.WithVersion(p.version))
	p.standing = make(map[identity.Key]*object, len(current.Definitions))
	for _, node := range p.graph.Nodes() {
		if !node.External && node.Key.Kind != deps.Topic {
			o := &object{Object: diff.Object{ID: node.Key}, node: node}
			p.objects, p.standing[node.Key.Slot()] = append(p.objects, o), o
		}
	}
	p.edges = p.graph.Edges()
	for _, edge := range p.edges {
		from, to := p.standing[edge.From.Slot()], p.standing[edge.To.Slot()]
		switch {
		case edge.To.Kind == deps.Topic && edge.From.Kind.IsSource():
			from.topic = edge.To.Name
		case edge.From.Kind == deps.Topic && edge.To.Kind.IsSource():
			to.topic = edge.From.Name
		case edge.From.Kind == identity.Insert:
			from.sink = edge.To.Name
		}
	}
	return p
}

// find returns the object that a user means by a key, or nil.
func (p *planner) find(among map[identity.Key]*object, key identity.Key) *object {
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
	for _, o := range p.objects {
		for _, id := range o.node.QueryIDs {
			if o.isInsert() && strings.EqualFold(id, key.Name) && among[o.ID] == o {
				return o
			}
		}
	}
	return nil
}

// describe names an object for people. The key of an unnamed INSERT INTO is a
// digest, which does not help them to find it.
func (o *object) describe() string {
	switch {
	case !o.isInsert() || !o.stands():
		return o.ID.String()
	case len(o.node.QueryIDs) > 0:
		return fmt.Sprintf("the INSERT INTO %s (%s)", ast.QuoteName(o.sink), strings.Join(o.node.QueryIDs, ", "))
	}
	return fmt.Sprintf("the INSERT INTO %s at %s", ast.QuoteName(o.sink), o.node.Definition.Position())
}

// finish turns the objects' fates into steps. wanted is the graph that orders
// what is created, if anything is.
func (p *planner) finish(wanted *deps.Graph) (*Plan, error) {
	if p.errs != nil {
		return nil, errors.Join(p.errs...)
	}
	p.noteOrphans()
	p.noteSuccessors()
	groups, err := p.schedule(wanted)
	if err != nil {
		return nil, err
	}
	steps := p.steps(groups)
	if p.errs != nil {
		return nil, errors.Join(p.errs...)
	}
	return &Plan{Steps: steps, Notices: p.notices, State: p.state}, nil
}

// Remove plans the removal of objects from current, which is as for [New]. Keys
// are found as by [Taint]. An INSERT INTO that touches a removed source is
// stopped, and its other end stays. A source that is defined from one is an
// [ErrInTheWay] without [Cascade].
func Remove(current *script.Script, keys []identity.Key, opts ...Option) (*Plan, error) {
	p := newPlanner(current, opts)
	var sources []identity.Key
	for _, key := range keys {
		o := p.find(p.standing, key)
		if o == nil {
			p.stop(ErrNotFound, "cannot drop %s: there is no such object", key)
			continue
		}
		if o.discard("it is to be dropped"); o.ID.Kind.IsSource() {
			sources = append(sources, o.ID)
		}
	}
	p.eachDependant(p.graph, sources, func(o *object, reason string) {
		if !p.cascade && !o.isInsert() {
			p.stop(ErrInTheWay, "%s is in the way: %s; --cascade drops it too", o.ID, reason)
		}
		o.discard(reason)
	})
	return p.finish(nil)
}

// eachDependant visits what is defined from the objects that go, and then the
// INSERT INTO queries that touch any of them, each with the reason.
func (p *planner) eachDependant(g *deps.Graph, going []identity.Key, visit func(o *object, reason string)) {
	dependants := g.Dependants(going...)
	going = slices.Concat(going, dependants)
	goes := make(map[identity.Key]bool, len(going))
	for _, key := range going {
		goes[key] = true
	}
	reasons := map[identity.Key]string{}
	for _, edge := range p.edges {
		switch {
		case edge.Relation == deps.Write && goes[edge.To]:
			reasons[edge.From] = "it writes to " + edge.To.String()
		case edge.Relation == deps.Read && goes[edge.From]:
			reasons[edge.To] = "it reads " + edge.From.String()
		case edge.Relation == deps.Constraint && goes[edge.From] && reasons[edge.To] == "":
			reasons[edge.To] = "the server remembers that it once read " + edge.From.String()
		}
	}
	for _, key := range slices.Concat(dependants, g.Inserts(going...)) {
		visit(p.standing[key.Slot()], cmp.Or(reasons[key], "it uses a type")+", which has to be dropped")
	}
}
