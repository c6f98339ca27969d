package session

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// intent is what a resource wants of its object.
type intent struct {
	// old is the object as the server has it, if it does.
	old identity.Key
	// wanted is the definition to be, and previous that which was last applied. Either may be nil.
	wanted, previous *script.Definition
	// faults are those of the text of wanted, which stop only a change.
	faults []finding.Finding
	// tainted is why the object is rebuilt although the planner would not, or "".
	tainted string
	// drops says that old is dropped or terminated, and doubtful that nothing can judge wanted yet.
	drops, doubtful bool
	// vague says that the columns of wanted may turn out to be others.
	vague    bool
	forecast Forecast
}

func (i *intent) nodes() (keys []identity.Key) {
	if i.old != (identity.Key{}) {
		keys = append(keys, i.old.Slot())
	}
	if i.wanted != nil {
		keys = append(keys, i.wanted.Key.Slot())
	}
	return keys
}

func (s *Session) remember(own *intent) {
	for _, node := range own.nodes() {
		s.planned[node] = own
	}
}

// forget is for an intent that is being applied.
func (s *Session) forget(node identity.Key) {
	if own := s.planned[node]; own != nil {
		for _, node := range own.nodes() {
			delete(s.planned, node)
		}
	}
}

// trial is one resource's intent and those upstream of it, set against the server.
type trial struct {
	*route.Routes
	own      *intent
	upstream []*intent
	scope    nodes
	// object is the fate of what is wanted, and standing that of what the resource has. Either may be nil.
	object, standing *route.Object
}

// intentOf turns an edit into an intent, and links it to what it rests on.
func (s *Session) intentOf(e Edit) (*intent, error) {
	own := &intent{doubtful: e.Desired.Unknown}
	if !e.isCreate() && s.exists(e.Key) {
		own.old = e.Key
	}
	if e.Desired.Unknown {
		return own, nil
	}
	e.Desired.Shape.Catalog, e.Prior.Shape.Catalog, e.Prior.Secrets = s.environment(), s.environment(), e.Desired.Secrets
	wanted, err := e.Desired.Parse()
	if err != nil {
		return nil, err
	}
	own.wanted, own.faults = wanted.Definitions[0], wanted.History.Findings
	s.links.addDefinition(own.wanted, s.outside.Settings.TopicPrefix)
	if own.old == (identity.Key{}) {
		return own, nil
	}
	s.links.addBothWays(own.old.Slot(), own.wanted.Key.Slot())
	stored := definitionOf(script.FromState(s.live.part(nodes{own.old.Slot(): true})), own.old)
	previous, err := e.Prior.Parse()
	if err == nil && !e.isImportedConnector() && (stored == nil || !e.Prior.Shape.IsServers(e.Prior.Text, stored)) {
		own.previous = previous.Definitions[0]
		s.links.addDefinition(own.previous, s.outside.Settings.TopicPrefix)
	}
	return own, nil
}

// upstreamOf returns the other planned intents among some nodes, in a fixed order.
func (s *Session) upstreamOf(among nodes, own []identity.Key) (intents []*intent) {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(among)), func(node identity.Key) bool {
		return s.planned[node] == nil || slices.Contains(own, node)
	})
	seen := map[*intent]bool{}
	for _, node := range sorted(keys) {
		if other := s.planned[node]; !seen[other] {
			seen[other], intents = true, append(intents, other)
		}
	}
	return intents
}

// try finds the routes of an intent: with the planned ones upstream, or alone while it is
// applied. What lies downstream is looked at only where something changes.
func (s *Session) try(own *intent, alone bool) (*trial, error) {
	t := &trial{own: own, scope: reach(s.links.up, own.nodes()...)}
	if !alone {
		t.upstream = s.upstreamOf(t.scope, own.nodes())
	}
	if err := t.find(s); err != nil {
		return nil, err
	}
	var sources []identity.Key
	for _, other := range t.upstream {
		if other.drops {
			sources = append(sources, other.old.Slot())
		}
	}
	if t.changes() {
		sources = append(sources, own.nodes()...)
	}
	wider := t.scope.with(reach(s.links.up, slices.Collect(maps.Keys(reach(s.links.down, sources...)))...))
	if len(wider) == len(t.scope) {
		return t, nil
	}
	t.scope = wider
	return t, t.find(s)
}

func (s *Session) routing() route.Options {
	return route.Options{Outside: engine.Of(s.environment()), HasCatalog: true}
}

func (t *trial) find(s *Session) (err error) {
	current := script.FromState(s.live.part(t.scope))
	opts := s.routing()
	opts.Partial = true
	var wanted, previous []*script.Definition
	var removals map[identity.Key]history.Removal
	for _, i := range append(slices.Clip(t.upstream), t.own) {
		if i.wanted != nil && (i == t.own || !i.doubtful) {
			wanted = append(wanted, i.wanted)
		}
		if i.previous != nil {
			previous = append(previous, i.previous)
		}
		if i.tainted != "" && i.wanted != nil {
			opts.Tainted = append(opts.Tainted, i.wanted.Key)
		}
		// A removal counts only where nothing defines the object.
		if old := oldKey(current, i.old); old.Kind != "" && !i.doubtful {
			history.Put(&removals, old.Slot(), history.Removal{Key: old})
		}
	}
	desired := script.Of(wanted...)
	desired.History.Removals, opts.Previous = removals, script.Of(previous...)
	t.Routes, err = route.Find(current, desired, opts)
	if err != nil {
		return err
	}
	t.object, t.standing = nil, t.Standing(oldKey(current, t.own.old))
	if t.own.wanted != nil {
		t.object = t.Defined(t.own.wanted.Key)
	}
	return nil
}

// oldKey returns the key by which the planner knows an object.
func oldKey(current *script.Script, key identity.Key) identity.Key {
	if d := definitionOf(current, key); d != nil {
		return d.Key
	}
	return key
}

// changes reports whether anything happens to the resource's object.
func (t *trial) changes() bool { return t.object != nil && t.object.Action != "" || t.drops() }

func (t *trial) drops() bool { return t.standing != nil && t.standing.Removed }

// reason says why the object changes.
func (t *trial) reason() string {
	if t.object.GoesForItsOwnChanges() {
		return t.object.Reason
	}
	return cmp.Or(t.own.tainted, t.object.Why, t.object.Reason)
}

// isTaken reports whether what is wanted exists, and is not the resource's own object.
func (t *trial) isTaken() bool { return t.object.Stands() && t.object != t.standing }

func (t *trial) taken() error { return attribute.Taken(nodeOf(t.object)) }

// nodeOf returns the key by which Terraform knows an object that stands.
func nodeOf(o *route.Object) identity.Key {
	if o.IsInsert() {
		return insertNode(o.Node.QueryIDs[0])
	}
	return o.Node.Key
}

// blockers returns the objects that have to go for the sake of the resource's change.
func blockers(routes *route.Routes, cause *route.Object) (keys []identity.Key) {
	for _, o := range routes.Objects {
		for by, steps := o.Cause, 0; o.New == nil && by != nil && steps < len(routes.Objects); by, steps = by.Cause, steps+1 {
			if by == cause {
				keys = append(keys, nodeOf(o))
				break
			}
		}
	}
	return sorted(keys)
}

// plan has the planner judge the trial, and write its steps.
func (t *trial) plan(s *Session) (*plan.Plan, error) {
	if t.changes() {
		t.Desired.History.Findings = t.own.faults
	}
	return plan.New(t.Current, t.Desired, plan.Partial(), plan.WithCatalog(s.environment()),
		plan.WithPrevious(t.Previous), plan.Taint(t.Tainted...), plan.AssumeConnectorsUnchanged())
}
