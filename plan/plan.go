// Package plan works out the steps that bring a ksqlDB cluster to what a set of
// scripts defines. A plan is data: nothing here talks to a server, and package
// apply runs one.
//
// A plan takes the lightest route that a server accepts. It never deletes a
// topic, never drops what it cannot put back, and never destroys on a doubt:
// where it would have to, there is an error in place of a plan. It rests on the
// current state alone, so planning again after a failure finishes the job.
package plan

import (
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Plan is a list of steps. Its JSON form is stable and holds no secret.
type Plan struct {
	// Steps is in the order to run, and empty if nothing has to change.
	Steps []Step `json:"steps"`
	// Notices holds what people should know, but no step deals with.
	Notices []Notice `json:"notices"`
	// State is what the plan starts from. It is nil for a plan from older scripts,
	// which can be read but not run.
	State *cluster.State `json:"-"`

	// request is a pointer so that printing a Plan shows no secret.
	request *request
}

// Hazards returns the codes of all the steps' hazards, sorted.
func (p *Plan) Hazards() []diff.HazardCode {
	var codes []diff.HazardCode
	for _, step := range p.Steps {
		for _, hazard := range step.Hazards {
			if !slices.Contains(codes, hazard.Code) {
				codes = append(codes, hazard.Code)
			}
		}
	}
	slices.Sort(codes)
	return codes
}

// FirstDifference returns the index of the first step that is not the same in two plans, or
// -1. It compares what the steps send and what they change from, so a plan that was decoded
// from JSON will do.
func (p *Plan) FirstDifference(other *Plan) int {
	for i := range max(len(p.Steps), len(other.Steps)) {
		if i >= min(len(p.Steps), len(other.Steps)) || !sameEffect(p.Steps[i], other.Steps[i]) {
			return i
		}
	}
	return -1
}

func sameEffect(a, b Step) bool {
	own, others := maps.Clone(a.Settings), maps.Clone(b.Settings)
	if own[setting.OffsetGuard]+others[setting.OffsetGuard] != "" { // the guard follows the offsets of the moment
		isOffsetReset := func(key, _ string) bool { return setting.Name(key) == setting.OffsetReset }
		maps.DeleteFunc(own, isOffsetReset)
		maps.DeleteFunc(others, isOffsetReset)
	}
	return a.Action == b.Action && a.ID == b.ID && a.SQL == b.SQL && maps.Equal(own, others) &&
		slices.EqualFunc(a.Changes, b.Changes, func(x, y diff.Change) bool {
			return x.Path == y.Path && x.Old == y.Old && x.New == y.New
		})
}

// Step is one statement. Its fields are safe to show.
type Step struct {
	Action deps.Action `json:"action"`
	// ID is the object or, for Terminate and Pause, the object whose query is meant.
	ID identity.Key `json:"id"`
	// SQL is the statement with its secrets redacted. Where only a server could
	// name the query, it has a placeholder that no server accepts.
	SQL string `json:"sql"`
	// Settings holds what SET has in force for the statement, secrets redacted.
	Settings map[string]string `json:"settings,omitempty"`
	// QueryID is the query to terminate, pause or change in place, if it is known.
	QueryID string `json:"queryId,omitempty"`
	// At is where the scripts define what the step creates.
	At syntax.Position `json:"at,omitzero"`

	Reason  string        `json:"reason"`
	Changes []diff.Change `json:"changes,omitempty"`
	// Hazards are those of the whole change to the object. They stand on the step
	// that incurs them, which for a rebuild is the one that removes the old object.
	// Those of an object that has no step stand with the change that causes them.
	Hazards []diff.Hazard `json:"hazards"`

	// Group counts from 1. Its steps belong together, as a DROP does with the
	// CREATE that replaces it, and go in one request, which a server validates whole.
	Group int `json:"group"`
	// Request counts from 1. A group has several only where servers wrongly refuse
	// it as one; such a group should pass a dry run first.
	Request int `json:"request"`

	// texts is a pointer so that printing a Step shows no secret.
	texts *texts
}

type texts struct {
	real, dryRun string
	connector    map[string]string
	// partial says that the object is complete only after the next step.
	partial bool
}

// Text returns what to send, secrets included: the statement, between the SET
// and UNSET of its settings. It is "" for a step that was decoded from JSON.
func (s Step) Text() string {
	if s.texts == nil {
		return ""
	}
	return s.texts.real
}

// DryRunText is [Step.Text] for a dry run of many steps in one request. It
// differs where servers would wrongly refuse that, and must never really run. It is ""
// for a step that no dry run can judge, as it rests on a topic or schema yet to be made.
func (s Step) DryRunText() string {
	if s.texts == nil {
		return ""
	}
	return s.texts.dryRun
}

// ConnectorSettings returns what to give Kafka Connect, secrets included, for a step that
// changes a connector in place, which ksqlDB cannot. It is nil for any other step.
func (s Step) ConnectorSettings() map[string]string {
	if s.texts == nil {
		return nil
	}
	return s.texts.connector
}

// String returns the action and the object.
func (s Step) String() string { return string(s.Action) + " " + s.ID.String() }
