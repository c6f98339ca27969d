package diff

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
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

// Same reports whether nothing differs.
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
	// Undecided says that the verdict is the worst case, because something is not
	// known. Nothing should be destroyed on the strength of it.
	Undecided bool `json:"undecided,omitempty"`
	// Assumes lists what the verdict takes for granted for want of a catalog.
	Assumes []string `json:"assumes,omitempty"`
	// Inexact lists why the server's text could hide a difference.
	Inexact []string `json:"inexact,omitempty"`

	// Changes is empty exactly when the verdict is Same, Create or Drop.
	Changes []Change `json:"changes"`
	Hazards []Hazard `json:"hazards"`
	// Settings holds the changes to what SET had in force. They are not part of
	// the definition, and take effect only when the query is started again.
	Settings []Change `json:"settings,omitempty"`
	// Problems marks what a server would refuse in the new definition.
	Problems []*syntax.Error `json:"problems,omitempty"`

	// Old and New are the two sides, or nil. A connector's hold its secrets.
	Old *catalog.Definition `json:"-"`
	New *catalog.Definition `json:"-"`

	context *context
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

func (v Verdict) weight() int { return slices.Index([]Verdict{Same, InPlace, Recreate, NewTopic}, v) }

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
	Added   Action = "added"
	Removed Action = "removed"
	Changed Action = "changed"
	Moved   Action = "moved"
	Renamed Action = "renamed"
	// Masked is for a value that the server hides, and that may or may not differ.
	Masked Action = "masked"
)

// Hazard is something that can happen to the user's data on the way.
type Hazard struct {
	Code    HazardCode `json:"code"`
	Message string     `json:"message"`
}

// HazardCode is the sort of a [Hazard].
type HazardCode string

// The hazards.
const (
	// ObjectDropped means that an object or INSERT INTO query goes, and nothing replaces it.
	ObjectDropped HazardCode = "object_dropped"
	// StateLost means that an aggregate, join or table starts again from empty.
	StateLost HazardCode = "state_lost"
	// OffsetsReset means that records are skipped or processed twice.
	OffsetsReset HazardCode = "offsets_reset"
	// StaleState means that old totals are kept under a changed aggregate or filter.
	StaleState HazardCode = "stale_state"
	// OldRecordsUnreadable means that the kept topic holds another format, key or schema.
	OldRecordsUnreadable HazardCode = "old_records_unreadable"
	// SchemaMayBeRefused means that Schema Registry may find the new schema incompatible.
	SchemaMayBeRefused HazardCode = "schema_may_be_refused"
	// TopicOrphaned means that a topic is left with no source on it.
	TopicOrphaned HazardCode = "topic_orphaned"
)

// HazardCodes returns every code.
func HazardCodes() []HazardCode {
	return []HazardCode{ObjectDropped, StateLost, OffsetsReset, StaleState, OldRecordsUnreadable, SchemaMayBeRefused, TopicOrphaned}
}
