package plan

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// placeAsserts gives each ASSERT to the first creation that rests on its topic, or else to
// the object that follows it in the scripts. If that is not created either, there is nothing
// to wait for. It returns the creations with those that wait, and all that they feed, last.
func (p *planner) placeAsserts(creations []task) []task {
	if len(p.desired.History.Asserts) == 0 {
		return creations
	}
	readers := map[string]*route.Object{}
	for _, t := range slices.Backward(creations) {
		if t.Key.Kind.IsSource() && t.New.Plan == nil {
			readers[t.New.Source.Topic.Name] = t.Object
		}
	}
	for _, assert := range p.desired.History.Asserts {
		waiter, next := readers[assertedTopic(assert.Node)], p.routes.Defined(assert.Next)
		// One that stands before its topic's source was not meant for that, nor is a denial.
		if waiter == nil || assert.WordAfter("NOT") != nil || next == nil ||
			p.desired.Index(waiter.Key) < p.desired.Index(next.Key) {
			waiter = next
		}
		switch {
		case next == nil:
			history.Put(&p.asserts, nil, append(p.asserts[nil], assert.Statement))
		case waiter.Action != "" && (!waiter.Stands() || assert.WordAfter("NOT") == nil):
			history.Put(&p.asserts, waiter, append(p.asserts[waiter], assert.Statement))
		}
	}
	// A source connector whose topics are not known may be what an ASSERT waits for.
	waits := map[identity.Key]bool{}
	var first, last []task
	for _, t := range creations {
		needs := t.New.Needs()
		if t.Key.Kind.IsSource() {
			needs = append(needs, identity.Key{Kind: deps.Topic, Name: t.New.Source.Topic.Name})
		}
		isSink := t.Key.Kind == identity.Connector && !connect.IsSource(t.New.Statement.Node)
		if p.asserts[t.Object] == nil && !isSink &&
			!slices.ContainsFunc(needs, func(slot identity.Key) bool { return waits[slot] }) {
			first = append(first, t)
			continue
		}
		last, waits[t.Key.Slot()] = append(last, t), true
		if t.Key.Kind.IsSource() {
			waits[needs[len(needs)-1]] = true
		}
	}
	return append(first, last...)
}

// assertedTopic returns the topic that an ASSERT is about, or whose subject, or "".
func assertedTopic(assert *ast.Node) string {
	if topic := assert.WordAfter("TOPIC"); topic != nil {
		return topic.Text()
	}
	if subject := assert.WordAfter("SUBJECT"); subject != nil {
		for _, side := range property.Sides {
			if topic, ok := strings.CutSuffix(subject.Text(), side.Subject("")); ok {
				return topic
			}
		}
	}
	return ""
}
