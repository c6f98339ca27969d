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
	"slices"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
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

// Action is what a step does.
type Action string

// The actions.
const (
	// Create makes an object, or starts an INSERT INTO query.
	Create Action = "create"
	// Replace changes a stream or table in place.
	Replace Action = "replace"
	// Restart starts the query of a stream or table that has lost it.
	Restart Action = "restart"
	// Terminate stops a query.
	Terminate Action = "terminate"
	// Drop removes an object, and leaves its topic.
	Drop Action = "drop"
)

// Step is one statement. Its fields are safe to show.
type Step struct {
	Action Action `json:"action"`
	// ID is the object or, for Terminate, the object whose query is meant.
	ID identity.Key `json:"id"`
	// SQL is the statement with its secrets redacted. Where only a server could
	// name the query to terminate, it has a placeholder that no server accepts.
	SQL string `json:"sql"`
	// Settings holds what SET has in force for the statement, secrets redacted.
	Settings map[string]string `json:"settings,omitempty"`
	// QueryID is the query to terminate, if it is known.
	QueryID string `json:"queryId,omitempty"`
	// At is where the scripts define what the step creates.
	At syntax.Position `json:"at,omitzero"`

	Reason  string        `json:"reason"`
	Changes []diff.Change `json:"changes,omitempty"`
	// Hazards are those of the whole change to the object. They stand on the step
	// that incurs them, which for a rebuild is the one that removes the old object.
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

type texts struct{ real, dryRun string }

// Text returns what to send, secrets included: the statement, between the SET
// and UNSET of its settings. It is "" for a step that was decoded from JSON.
func (s Step) Text() string {
	if s.texts == nil {
		return ""
	}
	return s.texts.real
}

// DryRunText is [Step.Text] for a dry run of many steps in one request. It
// differs where servers would wrongly refuse that, and must never really run.
func (s Step) DryRunText() string {
	if s.texts == nil {
		return ""
	}
	return s.texts.dryRun
}

// String returns the action and the object.
func (s Step) String() string { return string(s.Action) + " " + s.ID.String() }

// Notice is a remark on an object.
type Notice struct {
	Code    NoticeCode   `json:"code"`
	ID      identity.Key `json:"id,omitzero"`
	Message string       `json:"message"`
}

// String returns the notice on one line.
func (n Notice) String() string {
	if n.ID == (identity.Key{}) {
		return string(n.Code) + ": " + n.Message
	}
	return string(n.Code) + ": " + n.ID.String() + ": " + n.Message
}

// NoticeCode is the sort of a [Notice].
type NoticeCode string

// The notices.
const (
	// Unmanaged is an object that the scripts do not define, and that stays.
	Unmanaged NoticeCode = "unmanaged"
	// Unverified is a connector that exists, and whose settings are not revealed.
	Unverified NoticeCode = "unverified"
	// Inexact is an object whose stored text could hide something.
	Inexact NoticeCode = "inexact"
	// SettingChanged is a query that runs under another SET than the scripts have.
	SettingChanged NoticeCode = "setting_changed"
	// Paused is a query or connector that is paused.
	Paused NoticeCode = "paused"
	// Failed is a query or connector that has failed or does not respond.
	Failed NoticeCode = "failed"
	// Duplicate is an INSERT INTO that runs more than once.
	Duplicate NoticeCode = "duplicate"
	// Incomplete is a source whose topic the server could not look up.
	Incomplete NoticeCode = "incomplete"
	// Pinned is a statement that gained the settings of the topic that it keeps.
	Pinned NoticeCode = "pinned"
	// Omitted is something that a dump leaves out.
	Omitted NoticeCode = "omitted"
)

// Option adjusts a plan.
type Option func(*options)

type options struct {
	version        syntax.Version
	prune, cascade bool
	tainted        []identity.Key
}

// WithVersion plans for a server of that version. The default, which the zero
// Version keeps, is the server's own. With neither, statements are judged as by
// the newest server, and drops are in an order that is valid on all.
func WithVersion(version syntax.Version) Option { return func(o *options) { o.version = version } }

// Prune has [New] remove what the scripts do not define, but for connectors, the
// processing log and objects whose stored text is unreadable.
func Prune() Option { return func(o *options) { o.prune = true } }

// Taint has [New] recreate objects even if they are unchanged, or if it is not
// known whether they have to be. A key of kind [identity.Source] is a bare name:
// if no stream or table has it, it finds a connector, a type or a query's ID.
func Taint(keys ...identity.Key) Option {
	return func(o *options) { o.tainted = append(o.tainted, keys...) }
}

// Cascade has [Remove] take along the sources that are defined from those named.
func Cascade() Option { return func(o *options) { o.cascade = true } }
