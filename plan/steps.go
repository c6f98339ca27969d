package plan

import (
	"cmp"
	"slices"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/route"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// writer writes out the tasks, and numbers their groups and requests.
type writer struct {
	*planner
	steps          []Step
	group, request int
	topics         *topics
	// unreplicated holds the topics that this request creates without REPLICAS, on a
	// server that wrongly refuses a query on such a topic in the same request.
	unreplicated map[string]bool
	seeded       map[string]bool
	// toPause holds the objects whose paused queries get IDs that only the server can give.
	toPause []*route.Object
}

func (p *planner) steps(groups [][]task) []Step {
	w := writer{planner: p, steps: []Step{}, topics: p.newTopics(), unreplicated: map[string]bool{}, seeded: map[string]bool{}}
	for _, group := range groups {
		for _, t := range group {
			if t.step.Action == deps.Create {
				w.assert(t.Object)
			}
		}
		w.nextGroup()
		for i, t := range group {
			// Servers wrongly refuse to drop and create one connector in one request.
			if i > 0 && (t.Key.Kind == identity.Connector || t.step.Action == deps.Create && w.needsOwnRequest(t.New)) {
				w.nextRequest()
			}
			if t.step.Action == deps.Create {
				w.create(t.Object)
			} else {
				w.remove(t)
			}
		}
		for _, o := range w.toPause {
			w.nextRequest()
			w.add(onQuery(deps.Pause, o.Key, "", pauseReason))
		}
		w.toPause = nil
	}
	if len(w.steps) > 0 {
		w.assert(nil)
	}
	if p.desired != nil {
		p.reportUnsentRows(w.seeded)
	}
	return w.steps
}

func (w *writer) nextGroup() {
	w.group++
	w.nextRequest()
}

func (w *writer) nextRequest() {
	w.request++
	clear(w.unreplicated)
}

func (w *writer) needsOwnRequest(d *engine.Definition) bool {
	return w.topics.infersNew(d) || slices.ContainsFunc(d.Inputs(), func(input engine.Input) bool {
		return input.Source != nil && w.unreplicated[input.Source.Topic.Name]
	})
}

func (w *writer) add(step Step) {
	step.Group, step.Request = w.group, w.request
	if step.Hazards == nil {
		step.Hazards = []diff.Hazard{}
	}
	w.steps = append(w.steps, step)
}

// takeHazards returns those of an object, the first time that it is asked.
func (w *writer) takeHazards(o *route.Object) (all []diff.Hazard) {
	for _, h := range w.hazards[o] {
		all = append(all, diff.Hazard{Code: diff.HazardCode(h.Code), Message: h.Message, Object: h.Object.Key})
	}
	delete(w.hazards, o)
	return all
}

// reasonOf says why an object has a step.
func reasonOf(o *route.Object) string {
	if o.Removed && o.GoesForItsOwnChanges() {
		return o.Reason
	}
	return cmp.Or(o.Why, o.Reason)
}

const pauseReason = "its query was paused, and a change makes it run"

// onQuery returns a TERMINATE or a PAUSE. id is "" where only a server could say.
func onQuery(action deps.Action, key identity.Key, id, reason string) Step {
	step := Step{Action: action, ID: key, QueryID: id, Reason: reason, Hazards: []diff.Hazard{}}
	verb := map[deps.Action]string{deps.Terminate: "TERMINATE ", deps.Pause: "PAUSE "}[action]
	// The placeholder is no comment: pasted into a server, that would leave the query running.
	step.SQL = verb + "<the query of " + key.String() + ">;"
	if id != "" {
		step.SQL = verb + ast.QuoteQueryID(id) + ";"
		step.texts = &texts{real: step.SQL, dryRun: step.SQL}
	}
	return step
}

func (w *writer) remove(t task) {
	sql := t.step.SQL()
	step := Step{Action: deps.Drop, ID: t.step.Key, SQL: sql, Reason: reasonOf(t.Object), texts: &texts{real: sql, dryRun: sql}}
	if t.step.Action == deps.Terminate {
		step = onQuery(deps.Terminate, t.step.Key, t.step.QueryID, step.Reason)
	}
	if step.Action == deps.Terminate && !t.IsInsert() {
		step.Reason = "its query is stopped ahead of its DROP"
	} else {
		step.Hazards = w.takeHazards(t.Object)
	}
	w.add(step)
}

// assert adds, each in a request of its own, the ASSERTs that an object waits for. Those
// of nil end the scripts.
func (w *writer) assert(o *route.Object) {
	for _, assert := range w.asserts[o] {
		sql := assert.SQL(w.routes.Before.Version)
		step := Step{Action: deps.Assert, SQL: sql, At: assert.Position(), Reason: "the scripts wait for it", texts: &texts{real: sql}}
		if o != nil {
			step.ID = o.Key
		}
		w.nextGroup()
		w.add(step)
	}
}

// create adds the steps that create, replace or restart an object.
func (w *writer) create(o *route.Object) {
	w.reportStart(o)
	newTopic := w.topics.create(o, w.asserts[o] != nil)
	first, running := len(w.steps), ""
	if len(o.Node.QueryIDs) > 0 {
		running = o.Node.QueryIDs[0]
	}
	if o.Action == deps.Restart && (running != "" || w.state == nil) {
		w.add(onQuery(deps.Terminate, o.Key, running, "its query is stopped, so that another can take its place"))
	}
	w.define(o)
	if o.New.Plan != nil && (w.isPaused(o) || w.paused[o.Key] || o.Former != nil && o.Former.Removed && w.isPaused(o.Former)) {
		if o.Action == deps.Replace {
			w.add(onQuery(deps.Pause, o.Key, running, pauseReason))
		} else {
			w.toPause = append(w.toPause, o)
		}
	}
	if newTopic && o.Action == deps.Create {
		w.seed(o)
	}
	if w.topics.unjudged[o.Key.Slot()] {
		w.notice(unchecked, o.Key,
			"no dry run can judge it, as it rests on a topic or a schema that the plan has yet to make")
		for _, step := range w.steps[first:] {
			if step.texts != nil {
				step.texts.dryRun = ""
			}
		}
	}
}

func (p *planner) isPaused(o *route.Object) bool {
	return slices.ContainsFunc(o.Node.QueryIDs, func(id string) bool {
		query := p.routes.Before.Query(id)
		return query != nil && query.Status == cluster.Paused
	})
}

// define adds the CREATE or the INSERT INTO, and the ALTER that completes it, if any.
func (w *writer) define(o *route.Object) {
	version, compared := w.routes.Before.Version, diff.Describe(w.routes, o)
	statement, alter := w.statement(o)
	step := Step{
		Action: o.Action, ID: o.Key, At: compared.At, Reason: reasonOf(o),
		Changes: slices.Concat(compared.Changes, compared.Settings), Hazards: w.takeHazards(o),
	}
	if o.Action == deps.Replace && len(o.Node.QueryIDs) > 0 {
		step.QueryID = o.Node.QueryIDs[0]
	}
	if statement != nil {
		settings := w.settings(o)
		text := setting.Around(statement.SQL(version), settings)
		step.SQL, step.Settings = secret.Statement(statement).SQL(version), redacted(settings)
		step.texts = &texts{real: text, dryRun: text, partial: alter != nil}
		if w.adaptToDryRun(o, statement) {
			step.texts.dryRun = setting.Around(statement.SQL(version), settings)
		}
		if o.Key.Kind == identity.Connector && o.Action == deps.Replace {
			step.texts.dryRun, step.texts.connector = "", connect.Config(statement)
		}
		w.add(step)
		step = Step{Action: deps.Replace, ID: o.Key, At: step.At, Reason: "the scripts add columns to those that it infers"}
	}
	if alter != nil {
		step.SQL = alter.SQL(version)
		step.texts = &texts{real: step.SQL, dryRun: step.SQL}
		w.add(step)
	}
}

// adaptToDryRun changes a statement that a server would wrongly refuse in one request
// with all the others, and reports whether it did.
func (w *writer) adaptToDryRun(o *route.Object, statement *ast.Node) bool {
	version := w.routes.Before.Version
	if o.Key.Kind == identity.Connector && o.Removed {
		if !release.ValidatesConnectors.In(version) {
			w.notice(unchecked, o.Key, "ksqlDB %s does not validate a connector in a dry run, so its new settings "+
				"are first tried after its DROP", version)
		}
		statement.SetText(o.Key.Name + "_DRY_RUN")
		return true
	}
	if !o.Key.Kind.IsSource() || o.New.Plan != nil || statement.Property(property.Replicas) != nil ||
		!w.topics.made[o.New.Source.Topic.Name] || release.SandboxKnowsReplicas.In(version) {
		return false
	}
	w.unreplicated[o.New.Source.Topic.Name] = true
	statement.SetNumber(property.Replicas, 1) // which suits any topic
	return true
}

// seed adds the rows that the scripts insert into a source on a new topic.
func (w *writer) seed(o *route.Object) {
	for _, row := range w.desired.History.Rows[o.Key.Name] {
		w.refuse(w.routes.After.Check(row))
		sql := w.withColumns(row.Node, o).SQL(w.routes.Before.Version)
		w.add(Step{
			Action: deps.Seed, ID: o.Key, SQL: sql, At: row.Position(), Reason: "its topic is new",
			texts: &texts{real: sql, dryRun: sql},
		})
	}
	w.seeded[o.Key.Name] = len(w.desired.History.Rows[o.Key.Name]) > 0
}

// withColumns names the columns of a row that was written before its source gained more.
func (w *writer) withColumns(row *ast.Node, o *route.Object) *ast.Node {
	values, columns := row.Child(ast.Values).Clone(), o.New.Source.InRowOrder()
	if w.desired.History.Saw[row] == nil || row.Child(ast.Names) != nil || o.New.Source.Partial {
		return row
	}
	var names []*ast.Node
	for _, column := range columns[:min(len(columns), values.Len())] {
		names = append(names, ast.NewNode(ast.Name, column.Name))
	}
	return ast.NewNode(ast.InsertValues, row.Text(), ast.NewNode(ast.Names, "", names...), values)
}
