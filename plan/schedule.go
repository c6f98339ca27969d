package plan

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
)

// Package deps gives an order of drops and one of creates. This file weaves them
// into groups, so that nothing is dropped in one request and put back in another:
//
//  1. what can be created or replaced with nothing removed, one object at a time;
//  2. each rebuild, with all that is tied to it;
//  3. what is only removed;
//  4. new INSERT INTO queries, so that new readers miss none of their rows.

// task is a step to be.
type task struct {
	*object
	step deps.Step
}

// group returns the object that stands for o's group, or nil if it is in none.
func (o *object) group() *object {
	if o == nil || o.leader == nil {
		return nil
	}
	for o.leader != o {
		o.leader = o.leader.leader
		o = o.leader
	}
	return o
}

// join puts o, with its own group if it has one, into other's, if that has one.
func (o *object) join(other *object) {
	if leader := other.group(); leader != nil && o.leader != nil {
		o.group().leader = leader
	} else if leader != nil {
		o.leader = leader
	}
}

func (p *planner) schedule(wanted *deps.Graph) ([][]task, error) {
	removals, err := p.removals()
	if err != nil {
		return nil, err
	}
	creations, err := p.creations(wanted)
	if err != nil {
		return nil, err
	}
	late := p.tie(creations, wanted)

	leaderOf := func(t task) *object {
		if leader := t.group(); leader != nil {
			return leader
		}
		return t.object
	}
	members := map[*object][]task{}
	for _, t := range slices.Concat(removals, creations) {
		members[leaderOf(t)] = append(members[leaderOf(t)], t)
	}
	var groups [][]task
	emit := func(tasks []task, due func(task) bool) {
		for _, t := range tasks {
			if group := members[leaderOf(t)]; group != nil && due(t) {
				groups, members[leaderOf(t)] = append(groups, group), nil
			}
		}
	}
	emit(creations, func(t task) bool { return t.leader == nil && !late[t.object] })
	emit(creations, func(t task) bool { return t.leader != nil })
	emit(removals, func(t task) bool { return !late[t.object] })
	emit(creations, func(task) bool { return true })
	return groups, nil
}

// removals orders the drops, and groups those that depend on each other.
func (p *planner) removals() ([]task, error) {
	var keys []identity.Key
	for _, o := range p.objects {
		if o.removed {
			keys = append(keys, o.node.Key)
			if o.ID.Kind != identity.Connector {
				o.leader = o
			}
		}
	}
	if keys == nil {
		return nil, nil
	}
	order, err := p.graph.Drop(keys...)
	if err != nil {
		return nil, err
	}
	for _, edge := range p.edges {
		if from, to := p.standing[edge.From.Slot()], p.standing[edge.To.Slot()]; from.group() != nil && to.group() != nil {
			to.join(from)
		}
	}
	tasks := make([]task, len(order.Steps))
	for i, step := range order.Steps {
		tasks[i] = task{p.standing[step.Key.Slot()], step}
		if len(order.Uncertain) > 0 && step.Key.Kind.IsSource() { // any source may block an uncertain one
			tasks[i].join(p.standing[order.Uncertain[0].Slot()])
		}
	}
	for _, key := range order.Uncertain {
		p.notice(Incomplete, key, "the server did not say all that blocks its DROP, and refuses it if a source that stays once read it")
	}
	return tasks, nil
}

func (p *planner) creations(wanted *deps.Graph) ([]task, error) {
	if !slices.ContainsFunc(p.objects, func(o *object) bool { return o.action != "" }) {
		return nil, nil
	}
	order, err := wanted.CreateAll() // a cycle may pass through objects that stay as they are
	if err != nil {
		return nil, obstacle{ErrInvalid, err}
	}
	var tasks []task
	for _, step := range order.Steps {
		if o := p.defined[step.Key.Slot()]; o.action != "" {
			tasks = append(tasks, task{o, step})
		}
	}
	return tasks, nil
}

// tie adds to each group what has to wait for one of its steps. It returns the
// objects that wait for all the groups instead.
func (p *planner) tie(creations []task, wanted *deps.Graph) (late map[*object]bool) {
	onTopic, onSink := p.tieToRemovals()
	late = map[*object]bool{}
	var topicsOf map[identity.Key][]string
	for _, t := range creations {
		switch {
		case t.ID.Kind == identity.Connector:
			// It stays out of groups: Kafka Connect can fail a request half-way.
			if topicsOf == nil {
				topicsOf = connectorTopics(wanted)
			}
			late[t.object] = slices.ContainsFunc(topicsOf[t.ID], func(topic string) bool { return onTopic[topic] != nil })
			continue
		case t.isInsert():
			if t.join(onSink[t.New.Sink()]); t.leader == nil {
				late[t.object] = true
				continue
			}
		}
		for _, slot := range t.needs() {
			t.join(p.defined[slot])
		}
		if t.ID.Kind.IsSource() {
			topic := t.New.Source.Topic.Name
			if t.join(onTopic[topic]); t.leader != nil {
				onTopic[topic] = t.object
			}
		}
	}
	return late
}

// tieToRemovals ties each stopped INSERT INTO to the replacements at its ends. It
// returns who is removed from each topic and, for good, from each sink: whatever
// comes there may be the same thing under another name or text.
func (p *planner) tieToRemovals() (onTopic, onSink map[string]*object) {
	onTopic, onSink = map[string]*object{}, map[string]*object{}
	for _, o := range p.objects {
		if o.removed && o.topic != "" {
			o.join(onTopic[o.topic])
			onTopic[o.topic] = o
		} else if o.removed && o.isInsert() && o.New == nil {
			o.join(onSink[o.sink])
			onSink[o.sink] = o
		}
	}
	// A sink cannot be replaced while the query writes to it. And once a source has
	// grown, nothing shows that a running SELECT * lacks the new column.
	for _, edge := range p.edges {
		insert, end := p.standing[edge.From.Slot()], p.standing[edge.To.Slot()]
		if edge.To.Kind == identity.Insert {
			insert, end = end, insert
		}
		if insert != nil && insert.isInsert() && insert.removed && end != nil && (end.action == Replace || end.action == Restart) {
			end.join(insert)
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
