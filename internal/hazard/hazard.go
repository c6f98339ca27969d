// Package hazard says what can happen to users' records on the routes that package
// route has chosen. It is the only place where a hazard is raised.
package hazard

import (
	"cmp"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// The codes; see diff.HazardCode.
const (
	ObjectDropped        = "object_dropped"
	StateLost            = "state_lost"
	OffsetsReset         = "offsets_reset"
	StaleState           = "stale_state"
	OldRecordsUnreadable = "old_records_unreadable"
	SchemaMayBeRefused   = "schema_may_be_refused"
	TopicOrphaned        = "topic_orphaned"
	SecondWriter         = "second_writer"
	TopicDeleted         = "topic_deleted"
)

// Hazard is one thing that will happen.
type Hazard struct {
	Code, Message string
	// Object is the one that is hurt, and Cause the one whose change does it.
	Object, Cause *route.Object
	// Certain marks a schema that a registry is known to refuse.
	Certain bool
}

// assessor collects the hazards of one set of routes.
type assessor struct {
	*route.Routes
	all []Hazard
	// replaying holds the objects that write their records a second time.
	replaying []*route.Object

	// These are made when they are first needed.
	topicsInUse map[string]bool
	onTopic     map[string]*route.Object
	strangers   *strangers
}

// Append adds the hazards of all the routes to all.
func Append(all []Hazard, r *route.Routes) []Hazard {
	a := assessor{Routes: r, all: all}
	for _, o := range r.Objects {
		switch {
		case o.Removed && o.New == nil:
			a.discarded(o)
		case o.Action == "":
		case o.Key.Kind == identity.Connector:
			a.connector(o)
		case o.Key.Kind != identity.Type:
			a.changed(o)
		}
	}
	if len(r.Objects) > 1 {
		a.followDownstream()
	}
	return a.all
}

func (a *assessor) add(o *route.Object, code, message string) {
	a.all = append(a.all, Hazard{Code: code, Message: message, Object: o, Cause: o})
}

func (a *assessor) discarded(o *route.Object) {
	if o.Successor != nil {
		a.add(o, ObjectDropped, "This ends "+o.Describe()+", whose place "+o.Successor.Describe()+" takes.")
	} else {
		a.add(o, ObjectDropped, "Nothing replaces "+o.Describe()+".")
	}
	a.leaves(o)
}

// changed is for a stream, a table or an INSERT INTO that is created or changed.
func (a *assessor) changed(o *route.Object) {
	effects, former := &o.Outcome, o.Was
	if o.Rebuild != nil {
		effects = o.Rebuild
	}
	if o.StartsAfresh() || o.Former != nil || o.EarlierQuery != nil {
		a.startsAfresh(o, cmp.Or(o.EarlierQuery, former))
	}
	// An undecided object has the hazards of both routes.
	if o.Action == deps.Replace || o.Undecided && o.Rebuild == nil {
		a.keepsState(o)
	}
	if o.Action == deps.Replace {
		a.keepsOffsets(o)
	}
	a.secondWriter(o)
	if o.IsInsert() {
		return
	}
	topic := o.New.Source.Topic.Name
	if o.Stands() && o.Topic != topic {
		a.leaves(o)
	} else if former != nil {
		a.keepsRecords(o, effects)
	}
	a.schemas(o, effects)
}

// leaves is for a source that is no longer on its topic.
func (a *assessor) leaves(o *route.Object) {
	if a.topicsInUse == nil {
		a.topicsInUse = make(map[string]bool, len(a.Objects))
		for _, other := range a.Objects {
			if other.New != nil && other.Key.Kind.IsSource() {
				a.topicsInUse[other.New.Source.Topic.Name] = true
			} else if !other.Removed {
				a.topicsInUse[other.Topic] = true
			}
		}
	}
	if o.Topic != "" && !a.topicsInUse[o.Topic] {
		a.add(o, TopicOrphaned, "The topic "+o.Topic+" keeps its records, but no stream or table is on it any more.")
	}
}

// keepsRecords is for a source whose topic holds records from an earlier definition.
func (a *assessor) keepsRecords(o *route.Object, effects *upgrade.Outcome) {
	source := o.New.Source
	if effects.Reformatted || effects.Reshaped || effects.Appended && isPositional(source) {
		a.add(o, OldRecordsUnreadable,
			"The topic "+source.Topic.Name+" keeps records in the old format, key or schema, which readers drop or misread.")
	}
}
