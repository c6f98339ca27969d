package diff

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/hazard"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Report is the result of a comparison. Its JSON form is stable and holds no
// secret.
type Report struct {
	// Objects holds every object of either side, unchanged ones too: those of the
	// new side, each after what it uses, and then the dropped ones.
	Objects []Object `json:"objects"`
	// StatementsDiffer is set when neither side defines an object and their
	// statements, such as two SELECTs, are not the same.
	StatementsDiffer bool `json:"statementsDiffer,omitempty"`
}

// Same reports whether every verdict is [Same].
func (r *Report) Same() bool {
	return !r.StatementsDiffer && !slices.ContainsFunc(r.Objects, func(o Object) bool { return o.Verdict != Same })
}

// Object is what became of one stream, table, type, connector or INSERT INTO.
type Object struct {
	ID   identity.Key `json:"id"`
	Name string       `json:"name"`

	Verdict Verdict `json:"verdict"`
	// Reason explains any verdict but Same.
	Reason string `json:"reason,omitempty"`
	// Restart says that a server accepts TERMINATE and then CREATE OR REPLACE in place of a
	// Recreate. The query then starts afresh, and its readers are untouched.
	Restart bool `json:"restart"`
	// Along says why another object's change has this one dropped and created too.
	Along string `json:"along,omitempty"`
	// Replaces is the dropped object whose topic or sink a created one takes over, as after
	// a rename, or an edit of an INSERT INTO that has no QUERY_ID.
	Replaces identity.Key `json:"replaces,omitzero"`
	// At is the place of the new definition, or else of the old.
	At syntax.Position `json:"at,omitzero"`
	// Undecided says that the verdict is the worst case, because something is not
	// known. Nothing should be destroyed on the strength of it.
	Undecided bool `json:"undecided,omitempty"`
	// Assumes lists what the verdict takes for granted for want of a catalog.
	Assumes []string `json:"assumes,omitempty"`
	// Inexact lists why the server's text could hide a difference.
	Inexact []string `json:"inexact,omitempty"`

	// Changes is empty if the verdict is Same or Drop. A Create has those from what it Replaces.
	Changes []Change `json:"changes"`
	// Hazards holds what the object suffers, from its own changes or those of others.
	Hazards []Hazard `json:"hazards"`
	// Settings holds the changes to what SET had in force, which is no part of the definition.
	Settings []Change `json:"settings,omitempty"`
	// Problems marks what a server would refuse in the new definition.
	Problems []*syntax.Error `json:"problems,omitempty"`
	// Refused says that the definition is new or changed, and refused whatever else exists.
	Refused bool `json:"refused,omitempty"`
}

// Verdict is what a server needs to get from the old definition to the new.
type Verdict string

// The verdicts.
const (
	// Same needs nothing.
	Same Verdict = "same"
	// InPlace is accepted by CREATE OR REPLACE, which keeps offsets and state.
	InPlace Verdict = "in_place"
	// Recreate needs DROP and then CREATE, with no topic deleted.
	Recreate Verdict = "recreate"
	// NewTopic is refused either way: the existing topic is in the way.
	NewTopic Verdict = "new_topic"
	// Create is for an object that only the new side has.
	Create Verdict = "create"
	// Drop is for an object that only the old side has.
	Drop Verdict = "drop"
)

// Change is one difference between two definitions.
type Change struct {
	Action Action `json:"action"`
	// Path names the part: kind, column.NAME, column.NAME.FIELD, property.KEY,
	// from, join.ALIAS, window, filter, key, having, emit, limit, select, type,
	// sink, setting.KEY or text. Names are written as in KSQL.
	Path string `json:"path"`
	// Old and New are the part as KSQL, or "" on the side that lacks it.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// OldAt and NewAt are its places. Where a side does not write the part, the
	// place is that of the statement.
	OldAt syntax.Position `json:"oldAt"`
	NewAt syntax.Position `json:"newAt"`
}

// Action is what happened to a part.
type Action string

// The actions.
const (
	Added   Action = upgrade.Added
	Removed Action = upgrade.Removed
	Changed Action = upgrade.Changed
	Moved   Action = upgrade.Moved
	Renamed Action = upgrade.Renamed
	// Masked is for a value that the server hides, and that may or may not differ.
	Masked Action = upgrade.Masked
)

// Hazard is something that can happen to the user's data on the way.
type Hazard struct {
	Code    HazardCode `json:"code"`
	Message string     `json:"message"`
	// Object is the one that is hurt.
	Object identity.Key `json:"object,omitzero"`
}

// HazardCode is the sort of a [Hazard].
type HazardCode string

// The hazards.
const (
	// ObjectDropped means that an object or INSERT INTO query goes, and nothing replaces it.
	ObjectDropped HazardCode = hazard.ObjectDropped
	// StateLost means that an aggregate, join or table starts again from empty.
	StateLost HazardCode = hazard.StateLost
	// OffsetsReset means that records are skipped or processed twice.
	OffsetsReset HazardCode = hazard.OffsetsReset
	// StaleState means that old totals are kept under a changed aggregate or filter.
	StaleState HazardCode = hazard.StaleState
	// OldRecordsUnreadable means that the kept topic holds another format, key or schema.
	OldRecordsUnreadable HazardCode = hazard.OldRecordsUnreadable
	// SchemaMayBeRefused means that the new schema breaks the compatibility level that is known or assumed.
	SchemaMayBeRefused HazardCode = hazard.SchemaMayBeRefused
	// TopicOrphaned means that a topic is left with no source on it.
	TopicOrphaned HazardCode = hazard.TopicOrphaned
	// SecondWriter means that a new query or connector writes where another, which the
	// scripts lack, still does.
	SecondWriter HazardCode = hazard.SecondWriter
	// TopicDeleted means that a new statement says DELETE TOPIC. No plan sends that, but
	// another tool may run the file.
	TopicDeleted HazardCode = hazard.TopicDeleted
)

// HazardCodes returns every code.
func HazardCodes() []HazardCode {
	return []HazardCode{
		ObjectDropped, StateLost, OffsetsReset, StaleState, OldRecordsUnreadable, SchemaMayBeRefused,
		TopicOrphaned, SecondWriter, TopicDeleted,
	}
}
