package plan

import (
	"slices"
	"strconv"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// Package deps gives an order of drops and one of creates. This file weaves them
// into groups, so that nothing is dropped in one request and put back in another:
//
//  1. connectors that are only dropped, since a new one may take their place;
//  2. what can be created, replaced or restarted with nothing dropped, one object at a time;
//  3. each rebuild, with all that is tied to it;
//  4. what is only removed, which comes first where the limit on queries demands it;
//  5. new INSERT INTO queries, so that new readers miss none of their rows.

// task is a removal or a creation of an object.
type task struct {
	*route.Object
	step deps.Step
}

// groups ties objects together. An object that is in none has no entry.
type groups map[*route.Object]*route.Object

// leader returns the object that stands for o's group, or nil if it is in none.
func (g groups) leader(o *route.Object) *route.Object {
	if g[o] == nil {
		return nil
	}
	for g[o] != o {
		g[o] = g[g[o]]
		o = g[o]
	}
	return o
}

// join puts o, with its own group if it has one, into other's, if that has one.
func (g groups) join(o, other *route.Object) {
	leader := g.leader(other)
	if leader == nil {
		return
	}
	if own := g.leader(o); own != nil {
		o = own
	}
	g[o] = leader
}

func (p *planner) schedule() ([][]task, error) {
	tied := groups{}
	removals, err := p.orderRemovals(tied)
	if err != nil {
		return nil, err
	}
	creations, err := p.orderCreations()
	if err != nil {
		return nil, err
	}
	late := p.tie(creations, tied)

	leaderOf := func(t task) *route.Object {
		if leader := tied.leader(t.Object); leader != nil {
			return leader
		}
		return t.Object
	}
	members := map[*route.Object][]task{}
	for _, t := range slices.Concat(removals, creations) {
		members[leaderOf(t)] = append(members[leaderOf(t)], t)
	}
	var all [][]task
	emit := func(tasks []task, due func(task) bool) {
		for _, t := range tasks {
			if group := members[leaderOf(t)]; group != nil && due(t) {
				all, members[leaderOf(t)] = append(all, group), nil
			}
		}
	}
	crowded := p.exceedsQueryLimit(creations)
	emit(removals, func(t task) bool {
		group := members[leaderOf(t)]
		return group[len(group)-1].step.Action != deps.Create && (crowded || t.Key.Kind == identity.Connector)
	})
	emit(creations, func(t task) bool { return tied[t.Object] == nil && !late[t.Object] })
	emit(creations, func(t task) bool { return tied[t.Object] != nil })
	emit(removals, func(t task) bool { return !late[t.Object] })
	emit(creations, func(task) bool { return true })
	return all, nil
}

// exceedsQueryLimit reports whether the new queries do not fit beside all the old ones.
func (p *planner) exceedsQueryLimit(creations []task) bool {
	if p.state == nil {
		return false
	}
	count := len(p.state.Queries)
	for _, t := range creations {
		if source := t.New.Source; len(t.Node.QueryIDs) == 0 && (t.New.Plan != nil || source.IsTable() && source.ReadOnly) {
			count++
		}
	}
	limit, err := strconv.Atoi(p.state.Properties.Running[setting.QueryLimit])
	return err == nil && count > limit
}

// orderRemovals also groups the drops that depend on each other.
func (p *planner) orderRemovals(tied groups) ([]task, error) {
	var keys []identity.Key
	for _, o := range p.routes.Objects {
		if o.Removed {
			keys = append(keys, o.Node.Key)
			if o.Key.Kind != identity.Connector {
				tied[o] = o
			}
		}
	}
	if keys == nil {
		return nil, nil
	}
	order, err := p.routes.Graph().Drop(keys...)
	if err != nil {
		return nil, err
	}
	for _, edge := range p.routes.Edges() {
		if from, to := p.routes.Standing(edge.From), p.routes.Standing(edge.To); tied[to] != nil {
			tied.join(to, from)
		}
	}
	tasks := make([]task, len(order.Steps))
	for i, step := range order.Steps {
		tasks[i] = task{p.routes.Standing(step.Key), step}
		if len(order.Uncertain) > 0 && step.Key.Kind.IsSource() { // any source may block an uncertain one
			tied.join(tasks[i].Object, p.routes.Standing(order.Uncertain[0]))
		}
	}
	for _, key := range order.Uncertain {
		p.notice(incomplete, key,
			"the server did not say all that blocks its DROP, and refuses it if a source that stays once read it")
	}
	return tasks, nil
}

func (p *planner) orderCreations() ([]task, error) {
	if !slices.ContainsFunc(p.routes.Objects, func(o *route.Object) bool { return o.Action != "" }) {
		return nil, nil
	}
	order, err := p.routes.Wanted().CreateAll() // a cycle may pass through objects that stay as they are
	if err != nil {
		return nil, obstacle{ErrInvalid, err}
	}
	var tasks []task
	for _, step := range order.Steps {
		if o := p.routes.Defined(step.Key); o.Action != "" {
			tasks = append(tasks, task{o, step})
		}
	}
	return p.placeAsserts(tasks), nil
}

// tie adds to each group what has to wait for one of its steps. It returns the
// objects that wait for all the groups instead.
func (p *planner) tie(creations []task, tied groups) (late map[*route.Object]bool) {
	late = map[*route.Object]bool{}
	onTopic, onSink := p.tieToRemovals(tied)
	var topicsOf map[identity.Key][]string
	for _, t := range creations {
		switch {
		case t.Key.Kind == identity.Connector:
			// It stays out of groups: Kafka Connect can fail a request half-way.
			if topicsOf == nil {
				topicsOf = connectorTopics(p.routes.Wanted())
			}
			late[t.Object] = slices.ContainsFunc(topicsOf[t.Key], func(topic string) bool { return onTopic[topic] != nil })
			continue
		case t.IsInsert():
			tied.join(t.Object, onSink[t.New.Statement.Text()])
			if tied[t.Object] == nil {
				late[t.Object] = true
				continue
			}
		}
		if len(tied) == 0 {
			continue
		}
		for _, slot := range t.New.Needs() {
			tied.join(t.Object, p.routes.Defined(slot))
		}
		if t.Key.Kind.IsSource() {
			topic := t.New.Source.Topic.Name
			tied.join(t.Object, onTopic[topic])
			if tied[t.Object] != nil {
				onTopic[topic] = t.Object
			}
		}
	}
	return late
}

// tieToRemovals ties each stopped INSERT INTO to the replacements at its ends. It
// returns who is removed from each topic and, for good, from each sink: whatever
// comes there may be the same thing under another name or text.
func (p *planner) tieToRemovals(tied groups) (onTopic, onSink map[string]*route.Object) {
	onTopic, onSink = map[string]*route.Object{}, map[string]*route.Object{}
	for _, o := range p.routes.Objects {
		switch {
		case !o.Removed:
		case o.Topic != "":
			tied.join(o, onTopic[o.Topic])
			onTopic[o.Topic] = o
		case o.IsInsert():
			if o.New == nil {
				tied.join(o, onSink[o.Sink])
				onSink[o.Sink] = o
			}
			// A sink cannot be replaced while the query writes to it. And once a source has
			// grown, an old server does not show that a running SELECT * lacks the new column.
			ends := []identity.Key{identity.SourceSlot(o.Sink)}
			if o.Old != nil {
				ends = o.Old.Needs()
			}
			for _, slot := range ends {
				if end := p.routes.Standing(slot); end != nil && (end.Action == deps.Replace || end.Action == deps.Restart) {
					tied.join(end, o)
				}
			}
		}
	}
	return onTopic, onSink
}

func connectorTopics(g *deps.Graph) map[identity.Key][]string {
	topics := map[identity.Key][]string{}
	for _, edge := range g.Edges() {
		if edge.From.Kind == identity.Connector {
			topics[edge.From] = append(topics[edge.From], edge.To.Name)
		} else if edge.To.Kind == identity.Connector {
			topics[edge.To] = append(topics[edge.To], edge.From.Name)
		}
	}
	return topics
}
