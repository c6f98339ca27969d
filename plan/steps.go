package plan

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// steps writes out the tasks, and numbers their groups and requests.
//
// Servers wrongly refuse two sorts of request, so a group is cut there. One drops
// and creates a connector of one name. The other has a query on a topic that it
// creates without REPLICAS, which 6.1 refuses and 8.0 does not.
func (p *planner) steps(groups [][]task) []Step {
	existing := make(map[string]bool, len(p.objects)) // topics
	for _, o := range p.objects {
		existing[o.topic] = existing[o.topic] || !o.node.Incomplete
	}
	steps, request := []Step{}, 0
	for i, group := range groups {
		unreplicated := map[string]bool{} // the topics that this request creates so
		for j, t := range group {
			creates := t.step.Action == deps.Create
			if j == 0 || t.ID.Kind == identity.Connector || creates && readsAny(t.New, unreplicated) {
				request++
				clear(unreplicated)
			}
			var step Step
			if creates {
				unsized := !release.RefusesUnfitKey.In(p.version) && leavesReplicasOpen(t.New) && !existing[t.New.Source.Topic.Name]
				if step = p.creation(t.object, unsized); unsized {
					unreplicated[t.New.Source.Topic.Name] = true
				}
			} else {
				step = removal(t)
			}
			step.Group, step.Request = i+1, request
			steps = append(steps, step)
		}
	}
	return steps
}

func leavesReplicasOpen(d *catalog.Definition) bool {
	return d.Key.Kind.IsSource() && d.Plan == nil &&
		d.Statement.Property(property.Partitions) != nil && d.Statement.Property(property.Replicas) == nil
}

func readsAny(d *catalog.Definition, topics map[string]bool) bool {
	return d.Plan != nil && slices.ContainsFunc(d.Plan.Inputs, func(input catalog.Input) bool {
		return input.Source != nil && topics[input.Source.Topic.Name]
	})
}

func removal(t task) Step {
	sql := t.step.SQL()
	step := Step{
		Action: Drop, ID: t.step.Key, SQL: sql, QueryID: t.step.QueryID,
		Reason: t.Reason, Hazards: t.Hazards, texts: &texts{sql, sql},
	}
	if t.step.Action == deps.Terminate {
		if step.Action = Terminate; !t.isInsert() {
			step.Reason, step.Hazards = "its query is stopped ahead of its DROP", []diff.Hazard{}
		}
		if sql == "" {
			// Not a comment: pasted into a server, that would leave the query running.
			step.SQL = "TERMINATE <the query of " + t.step.Key.String() + ">;"
		}
	}
	return step
}

// creation writes the step that creates, replaces or restarts an object.
func (p *planner) creation(o *object, unsized bool) Step {
	step := Step{Action: o.action, ID: o.ID, At: o.New.Position(), Reason: o.Reason, Changes: o.Changes, Hazards: o.Hazards}
	if o.removed {
		step.Hazards = []diff.Hazard{}
	}
	statement := p.statement(o)
	step.SQL = sqlOf(secret.Statement(statement), p.version)

	var settings map[string]string
	if o.ID.Kind.IsSource() || o.isInsert() {
		settings = o.New.Settings
	}
	step.Settings = redacted(settings)
	text := underSettings(sqlOf(statement, p.version), settings)
	step.texts = &texts{text, text}
	if unsized {
		statement.SetNumber(property.Replicas, 1) // which suits any topic
	} else if o.removed && o.ID.Kind == identity.Connector {
		statement.SetText(o.ID.Name + "_DRY_RUN")
	} else {
		return step
	}
	step.texts.dryRun = underSettings(sqlOf(statement, p.version), settings)
	return step
}
