package route

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
)

// This file finds out which objects of the two sides are one, and compares them.

func (o *Object) stand(d *engine.Definition) {
	o.Key, o.Old, o.Was = d.Key, d, d
	o.Node = deps.Node{Key: d.Key, Definition: d.Definition, QueryIDs: d.QueryIDs}
	switch {
	case o.IsInsert():
		o.Sink = d.Statement.Text()
	case d.Source != nil:
		o.Topic = d.Source.Topic.Name
	}
}

func (r *Routes) pair() {
	olds, news := r.Before.Definitions(), r.After.Definitions()
	r.standing, r.defined = make(map[identity.Key]*Object, len(olds)), make(map[identity.Key]*Object, len(news))
	memory, all := make([]Object, len(olds)), make([]*Object, len(olds))
	for i, d := range slices.Backward(olds) {
		o := &memory[len(olds)-1-i]
		o.stand(d)
		all[len(olds)-1-i], r.standing[d.Key.Slot()] = o, o
	}
	if r.Current.Server != nil {
		all = append(all, r.describedOnly()...)
	}
	partners := r.pairUnnamedInserts(all)
	r.Objects = make([]*Object, 0, len(news))
	for _, d := range news {
		o := partners[d]
		if o == nil {
			o = r.standing[d.Key.Slot()]
		}
		if o == nil {
			o = &Object{}
		}
		o.Key, o.New = d.Key, d
		r.Objects, r.defined[d.Key.Slot()] = append(r.Objects, o), o
		if o.IsInsert() && o.Stands() {
			history.Put(&r.Written, o.Sink, true)
		}
	}
	for _, o := range r.Objects {
		r.compare(o)
		r.Note(o.Key, &o.Outcome)
	}
	r.Objects = append(r.Objects, slices.DeleteFunc(all, func(o *Object) bool { return o.New != nil })...)
	for i, o := range r.Objects {
		o.Index = i
	}
}

// describedOnly adds what a server says beyond its stored text, and returns the objects
// that have none that can be read.
func (r *Routes) describedOnly() (objects []*Object) {
	for _, node := range r.Graph().Nodes() {
		if node.External || node.Key.Kind == deps.Topic {
			continue
		}
		o := r.standing[node.Key.Slot()]
		if o == nil {
			o = &Object{Key: node.Key}
			objects, r.standing[node.Key.Slot()] = append(objects, o), o
		}
		o.Node = node
	}
	for _, source := range r.Current.Server.Sources {
		r.Standing(identity.SourceSlot(source.Name)).Topic = source.Topic
	}
	if slices.ContainsFunc(objects, (*Object).IsInsert) {
		for _, edge := range r.Edges() {
			if edge.From.Kind == identity.Insert {
				r.Standing(edge.From).Sink = edge.To.Name
			}
		}
	}
	return objects
}

// ends names the sink and the first source of an INSERT INTO.
type ends struct{ sink, source string }

func endsOf(d *engine.Definition) ends { return ends{d.Statement.Text(), d.Plan.Inputs[0].Name} }

// likeness is what two spellings of one INSERT INTO have in common.
type likeness struct {
	ends
	literals string
}

func likenessOf(d *engine.Definition) likeness {
	var literals []string
	d.Plan.Tree.Walk(func(n *ast.Node) bool {
		if n.Kind == ast.String || n.Kind.IsNumber() {
			literals = append(literals, n.Text())
		}
		return n.Kind != ast.DecimalType
	})
	return likeness{endsOf(d), strings.Join(literals, " ")}
}

// pairUnnamedInserts finds the INSERT INTO queries that are the same although their
// keys, which follow the canonical text, are not.
func (r *Routes) pairUnnamedInserts(standing []*Object) (partners map[*engine.Definition]*Object) {
	// Past this many that are alike, the rest count as dropped and created.
	const maxCandidates = 64
	var candidates map[likeness][]*Object
	for _, o := range slices.Backward(standing) {
		if o.Key.Query != "" && r.Desired.Lookup(o.Key) == nil {
			like := likenessOf(o.Old)
			history.Put(&candidates, like, append(candidates[like], o))
		}
	}
	for _, d := range r.After.Definitions() {
		if candidates == nil || d.Key.Query == "" || r.standing[d.Key] != nil {
			continue
		}
		like := likenessOf(d)
		alike := candidates[like]
		at := slices.IndexFunc(alike[:min(len(alike), maxCandidates)], func(o *Object) bool {
			return r.Compare(o.Old, d).Verdict == upgrade.Same
		})
		if at >= 0 {
			history.Put(&partners, d, alike[at])
			candidates[like] = slices.Delete(alike, at, at+1)
		}
	}
	return partners
}

func (r *Routes) compare(o *Object) {
	switch {
	case o.Old != nil:
		o.Outcome = r.Compare(o.Old, o.New)
		r.consultPrevious(o)
	case o.Stands():
		r.compareConnector(o)
	}
}

// consultPrevious makes sure that no edit hides in what a server's printer lost. Where
// stored text matches the previous definition only inexactly, that is compared too.
func (r *Routes) consultPrevious(o *Object) {
	previous := r.previousOf(o)
	if previous == nil || o.Key.Kind == identity.Connector {
		return
	}
	then := r.Comparer
	then.After = r.previous
	matched := then.Compare(o.Old, previous)
	if matched.Verdict != upgrade.Same || len(matched.Inexact)+len(o.Inexact) == 0 && !o.Undecided {
		return // after drift, the previous text says nothing about the server
	}
	written := r.compareWritten(previous, o.New)
	for _, change := range written.Settings {
		if slices.Contains(o.Withheld, change.Path) {
			o.Settings = append(o.Settings, change)
		}
	}
	if written.Verdict > o.Verdict || written.Verdict == o.Verdict && o.Undecided {
		written.Settings = o.Settings
		o.Outcome, o.Was = written, previous
	}
}

func (r *Routes) previousOf(o *Object) *engine.Definition {
	key := cmp.Or(o.Node.Key, o.Key)
	if r.Previous == nil || r.Previous.Lookup(key) == nil {
		return nil
	}
	if r.previous == nil {
		r.previous = r.Before.With(r.Previous)
	}
	return r.previous.Resolved(r.Previous.Lookup(key))
}

func (r *Routes) compareWritten(previous, updated *engine.Definition) upgrade.Outcome {
	written := r.Comparer
	written.Before, written.Observed = r.previous, false
	return written.Compare(previous, updated)
}

// compareConnector is for one of which a server shows only the class. It leaves Was nil
// if nothing can be told.
func (r *Routes) compareConnector(o *Object) {
	shown, wanted := r.Listed(o).Class, o.New.Statement.Property(connect.Class)
	if previous := r.previousOf(o); previous != nil {
		o.Outcome, o.Was = r.compareWritten(previous, o.New), previous
	}
	if o.Verdict == upgrade.Same && shown != "" && wanted != nil && !connect.SameClass(shown, wanted.Operand().Text()) {
		o.Was = o.New
		o.Outcome = upgrade.Outcome{Verdict: upgrade.Recreate, Reason: "its class changes", Changes: []upgrade.Change{{
			Action: upgrade.Changed, Path: "property." + connect.Class,
			Old: ast.QuoteString(shown), New: wanted.Operand().String(), NewAt: wanted,
		}}}
	}
}

// Listed returns what a server shows of a connector, if anything.
func (r *Routes) Listed(o *Object) cluster.Connector {
	if r.connectors == nil && r.Current.Server != nil {
		for _, connector := range r.Current.Server.Connectors {
			history.Put(&r.connectors, connector.Name, connector)
		}
	}
	return r.connectors[o.Key.Name]
}

// Known returns the definition that an object runs under, from the previous scripts if
// the server does not reveal it, or nil.
func (r *Routes) Known(o *Object) *engine.Definition {
	if o.Old == nil && o.Stands() {
		return r.previousOf(o)
	}
	return o.Old
}
