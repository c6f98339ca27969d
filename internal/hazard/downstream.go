package hazard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// This file follows a change through columns and topics to the totals that it spoils.

// flow says how the records of a topic differ from now on, and which object causes each difference.
type flow struct {
	// replay writes old records again, rows lets other records through, and time gives them
	// other timestamps.
	replay, rows, time *route.Object
	// columns holds those that are computed in another way. Their names are in upper case,
	// as another source on the topic may spell them otherwise.
	columns map[string]*route.Object
}

func (f *flow) changeColumn(name string, cause *route.Object) {
	history.Put(&f.columns, strings.ToUpper(name), cause)
}

func (f *flow) column(name string) *route.Object { return f.columns[strings.ToUpper(name)] }

// absorb adds what other has, and reports whether that was anything new.
func (f *flow) absorb(other flow) bool {
	before := *f
	count := len(f.columns)
	f.replay, f.rows, f.time = cmp.Or(f.replay, other.replay), cmp.Or(f.rows, other.rows), cmp.Or(f.time, other.time)
	for name, cause := range other.columns {
		history.Put(&f.columns, name, cmp.Or(f.columns[name], cause))
	}
	return f.replay != before.replay || f.rows != before.rows || f.time != before.time || len(f.columns) != count
}

// follower spreads flows until nothing changes, as an INSERT INTO can make a loop.
type follower struct {
	assessor
	flows   map[string]*flow
	readers map[string][]*route.Object
	waiting []*route.Object
	queued  []bool
	// reaching holds what reaches each aggregate.
	reaching map[*route.Object]flow
}

func (a *assessor) followDownstream() {
	f := follower{assessor: *a}
	for _, o := range a.Objects {
		if origin := f.origin(o); origin.rows != nil || origin.columns != nil {
			f.send(route.OutputOf(a.After, o.New), origin)
		}
	}
	for _, o := range a.replaying {
		if o.Key.Kind != identity.Connector {
			f.send(route.OutputOf(a.After, o.New), flow{replay: o})
			continue
		}
		topics := connect.TopicsOf(o.New.Statement.Node)
		for _, topic := range slices.Sorted(maps.Keys(f.index())) {
			if topics.Known() && topics.MayInclude(topic) {
				f.send(topic, flow{replay: o})
			}
		}
	}
	for next := 0; next < len(f.waiting); next++ {
		o := f.waiting[next]
		f.queued[o.Index] = false
		f.pass(o)
	}
	if f.flows != nil {
		for _, o := range a.Objects {
			f.report(o)
		}
	}
	a.all = f.all
}

// origin returns what an object's own changes do to the records that it adds to its old ones.
func (f *follower) origin(o *route.Object) (origin flow) {
	topic := route.OutputOf(f.After, o.New)
	if o.Action == "" || topic == "" || topic != route.OutputOf(f.Before, o.Was) {
		return origin
	}
	effects := cmp.Or(o.Rebuild, &o.Outcome)
	if effects.Refiltered || o.Refiltered || !o.Was.Plan.TableFunction.Equal(o.New.Plan.TableFunction) {
		origin.rows = o
	}
	for _, name := range slices.Concat(effects.Recomputed, o.Recomputed) {
		origin.changeColumn(name, o)
	}
	return origin
}

// index returns the queries that read each topic once the routes are taken.
func (f *follower) index() map[string][]*route.Object {
	if f.readers == nil {
		f.readers, f.queued = map[string][]*route.Object{}, make([]bool, len(f.Objects))
		for _, o := range f.Objects {
			if d := o.Final(); d != nil {
				for _, input := range d.Inputs() {
					topic := route.TopicOf(f.After, input.Name)
					f.readers[topic] = append(f.readers[topic], o)
				}
			}
		}
	}
	return f.readers
}

func (f *follower) send(topic string, added flow) {
	if f.flows[topic] == nil {
		history.Put(&f.flows, topic, &flow{})
	}
	if !f.flows[topic].absorb(added) {
		return
	}
	for _, reader := range f.index()[topic] {
		if !f.queued[reader.Index] {
			f.queued[reader.Index], f.waiting = true, append(f.waiting, reader)
		}
	}
}

// pass sends what reaches a query on to its own topic.
func (f *follower) pass(o *route.Object) {
	d := o.Final()
	q := d.Plan
	var out, in flow
	for i, input := range q.Inputs {
		arriving := f.flows[route.TopicOf(f.After, input.Name)]
		if arriving == nil {
			continue
		}
		// A table that is joined to a stream adds no rows, and an aggregate takes back a table's old row.
		if !input.Source.IsTable() || !q.Grouped && (i == 0 || readsTable(d)) {
			in.replay = cmp.Or(in.replay, arriving.replay)
		}
		in.rows = cmp.Or(in.rows, arriving.rows)
		if q.TableFunction != nil {
			in.rows = cmp.Or(in.rows, mentioned(q.TableFunction, input, arriving))
		}
		in.time = cmp.Or(in.time, arriving.time)
		if input.Source != nil {
			in.time = cmp.Or(in.time, arriving.column(input.Source.Layout.Timestamp))
		}
		if input.Source != nil && isPositional(input.Source) && f.After.SourceDefinition(input.Name).Plan == nil {
			in.rows = cmp.Or(in.rows, anyOf(arriving.columns)) // a declared source may have other names for them
		}
		for clause := range q.Tree.Children() {
			if clause.Kind != ast.Select {
				in.rows = cmp.Or(in.rows, mentioned(clause, input, arriving))
			}
		}
		for _, item := range q.Items {
			if item.IsStar() {
				passStar(&out, q, input, arriving)
			}
			if cause := mentioned(item.Value, input, arriving); cause != nil {
				out.changeColumn(item.Name, cause)
			}
		}
	}
	if q.Tree.Child(ast.Window) != nil || len(q.Inputs) > 1 { // time decides what comes together
		in.rows = cmp.Or(in.rows, in.time)
	}
	out.rows, out.time = in.rows, in.time
	if q.Grouped {
		history.Put(&f.reaching, o, flow{replay: in.replay, rows: cmp.Or(in.rows, anyOf(out.columns))})
	} else {
		out.replay = in.replay
	}
	f.send(route.OutputOf(f.After, d), out)
}

// passStar is for a * whose columns are not known.
func passStar(out *flow, q *engine.Query, input engine.Input, arriving *flow) {
	for name, cause := range arriving.columns {
		if len(q.Inputs) > 1 {
			name = input.Alias + "_" + name
		}
		out.changeColumn(name, cause)
	}
}

// mentioned returns the cause of a changed column of an input that is used at or under n, or nil.
func mentioned(n *ast.Node, input engine.Input, arriving *flow) *route.Object {
	if arriving.columns == nil {
		return nil
	}
	column := n.Find(func(part *ast.Node) bool {
		return part.Kind == ast.Column && arriving.column(part.Text()) != nil &&
			(part.Qualifier() == "" || part.Qualifier() == input.Alias)
	})
	if column == nil {
		return nil
	}
	return arriving.column(column.Text())
}

func anyOf(columns map[string]*route.Object) *route.Object {
	if len(columns) == 0 {
		return nil
	}
	return columns[slices.Min(slices.Collect(maps.Keys(columns)))]
}

func (f *follower) report(o *route.Object) {
	note := func(cause *route.Object, code, message string) {
		f.all = append(f.all, Hazard{Code: code, Message: message, Object: o, Cause: cause})
	}
	if d := o.Final(); d != nil && o.Key.Kind == identity.Connector && o.Stands() && !connect.IsSource(d.Statement.Node) {
		for _, topic := range connect.TopicsOf(d.Statement.Node).Names {
			if arriving := f.flows[topic]; arriving != nil && arriving.replay != nil {
				note(arriving.replay, OffsetsReset, o.Describe()+" delivers twice the records that "+
					arriving.replay.Describe()+" writes again.")
				return
			}
		}
	}
	in := f.reaching[o]
	if in.replay != nil && in.replay != o {
		note(in.replay, OffsetsReset, o.Describe()+" counts twice the records that "+in.replay.Describe()+" writes again.")
	}
	// A total that starts again at the end of its topic has no old part.
	if in.rows != nil && in.rows != o && o.Stands() && !o.StartsAfresh() {
		note(in.rows, StaleState, o.Describe()+" keeps its totals, so they mix records from before the change to "+
			in.rows.Describe()+" with those after it.")
	}
}
