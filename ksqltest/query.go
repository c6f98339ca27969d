package ksqltest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

func (w *world) insert(s statement, in *session) (entity, *refusal) {
	d, refused := w.resolve(s, in.settings)
	if refused != nil {
		return entity{}, refused
	}
	id := cmp.Or(d.Statement.PropertyText(property.QueryID), w.newQueryID(d))
	if _, taken := w.queries[id]; taken {
		return entity{}, badStatement("Query ID '%s' already exists.", id)
	}
	if refused := w.start(id, d, s.typed, in); refused != nil {
		return entity{}, refused
	}
	return w.command("stream/`"+s.Text()+"`/create", "Created query with ID "+id, id), nil
}

func (w *world) newQueryID(d *engine.Definition) string {
	prefix := naming.StreamPrefix
	switch {
	case d.Statement.Kind == ast.InsertInto:
		return fmt.Sprint(naming.InsertPrefix, w.sequence)
	case d.Plan == nil:
		prefix = naming.SourceTablePrefix
	case d.Source.IsTable():
		prefix = naming.TablePrefix
	}
	return fmt.Sprint(prefix, strings.ToUpper(d.Source.Name), "_", w.sequence)
}

func inputNames(d *engine.Definition) []string {
	return distinct(convert(d.Inputs(), func(input engine.Input) string { return input.Name }))
}

// start runs a query. One that takes another's place keeps its offsets, but neither its
// settings nor a pause.
func (w *world) start(id string, d *engine.Definition, text string, in *session) *refusal {
	replaced, replaces := w.queries[id]
	q := query{
		Definition: d, id: id, stored: text, status: cluster.Running, overrides: map[string]string{},
		reads: inputNames(d), sink: d.Source.Name, offsets: replaced.offsets,
	}
	if d.Plan == nil {
		q.reads, q.sink = []string{d.Source.Name}, ""
	}
	for key, value := range in.settings {
		q.overrides[key] = setting.Canonical(value)
	}
	if w.isSandbox() && !replaces {
		if refused := w.checkRoom(q); refused != nil {
			return refused
		}
	}
	w.queries[id] = q
	return nil
}

// checkRoom is for a sandbox. A query that its request has stopped is still running, and
// may be in the new one's way.
func (w *world) checkRoom(q query) *refusal {
	limit := setting.Get(w.properties, setting.QueryLimit)
	if int64(len(w.queries)) >= property.Number(limit) {
		return badRequest("The statement would take the number of active, persistent queries over the limit of %s. "+
			"TERMINATE one, or raise '%s'.", limit, setting.QueryLimit)
	}
	if old, reused := w.live.queries[q.id]; reused && len(old.Inputs()) > 1 && len(q.Inputs()) > 1 {
		return refuse(codeServerError, "Unable to initialize state: the state directory of %s is in use", q.id)
	}
	if setting.Get(q.Settings, setting.SharedRuntimes) != "true" {
		return nil
	}
	isRead := func(topic string) bool { return slices.Contains(q.inputTopics(), topic) }
	for id, old := range w.live.queries {
		if _, kept := w.queries[id]; !kept && slices.ContainsFunc(old.inputTopics(), isRead) {
			return refuse(codeServerError, "Named Topologies may not subscribe to the same input topics")
		}
	}
	return nil
}

func (w *world) deprecations(d *engine.Definition) []wireWarning {
	for join := range d.Statement.Clause(ast.From).Children() {
		within := join.Child(ast.Within)
		if within != nil && within.Child(ast.Grace) == nil && release.WarnsOfNoGrace.In(w.version) {
			return []wireWarning{{"DEPRECATION NOTICE: a stream-stream join should have a GRACE PERIOD."}}
		}
	}
	return nil
}

// control runs a TERMINATE, a PAUSE or a RESUME.
func (w *world) control(s statement) (entity, *refusal) {
	verb, status := "terminate", ""
	switch s.Kind {
	case ast.Pause:
		verb, status = "pause", cluster.Paused
	case ast.Resume:
		verb, status = "resume", cluster.Running
	}
	which, chosen := "ALL", sortedKeys(w.queries)
	if name := s.Child(ast.Name); name != nil {
		q, refused := w.query(name.Text())
		if refused != nil {
			return entity{}, refused
		}
		if q.sink == "" {
			return entity{}, badStatement("Cannot %s query '%s' because it is linked to a source table.", verb, q.id)
		}
		which, chosen = name.Text(), []string{q.id}
	}
	for _, id := range chosen {
		q := w.queries[id]
		q.status = status
		w.queries[id] = q
		if s.Kind == ast.Terminate {
			delete(w.queries, id)
		}
	}
	return w.command(verb+"/"+which+"/execute", "Query "+verb+"d.", ""), nil
}
