package route

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
)

// decide settles what an object needs for its own sake. An undecided one gets its worst
// case, and so does one whose topic is in the way; a plan stops at both.
func (r *Routes) decide(o *Object) {
	switch {
	case o.New == nil:
		o.Why = r.whyRemoved(o)
		o.Removed = o.Why != ""
	case !o.Stands():
		o.Action, o.Why = deps.Create, "it does not exist yet"
		if o.Former != nil {
			o.Why = "it takes the place of " + o.Former.Describe()
		}
	case o.Tainted:
		r.rebuild(o, "it is tainted")
	case o.Key.Kind == identity.Connector && o.Verdict != upgrade.Same && o.Old != nil && r.Current.Server != nil:
		o.Action, o.Why = deps.Replace, "Kafka Connect takes its new settings, and keeps its offsets"
	case r.Partial && o.Undecided && r.canBeTried(o):
		o.Action, o.Why = deps.Replace, "only the server can tell whether CREATE OR REPLACE will do: "+o.Reason
	case o.Verdict > upgrade.InPlace && !o.Restart && !o.OnlyInserts:
		o.Removed, o.Action = true, deps.Create
	case r.hasLostQuery(o):
		const why = "its query is gone, so nothing writes to it"
		if release.OrReplace.In(r.Before.Version) { // with no query to upgrade, OR REPLACE starts one
			o.Action, o.Why = deps.Restart, why
		} else {
			r.rebuild(o, why)
		}
	case o.OnlyInserts:
		o.Action, o.Why = deps.Replace, "CREATE OR REPLACE keeps its offsets and state, once no INSERT INTO writes to it"
	case o.Restart:
		o.Action = deps.Restart
	case o.Verdict == upgrade.InPlace:
		o.Action = deps.Replace
	case slices.ContainsFunc(o.Settings, tunes) && upgrade.CanReplace(r.Before, o.New) && !r.Before.HasInsert(o.Key.Name):
		o.Action, o.Why = deps.Replace, "CREATE OR REPLACE gives its query the new settings"
	}
}

// canBeTried reports whether it is harmless to let a server judge a change in place. It
// can hang on a join, and would start a query that is gone without comparing it.
func (r *Routes) canBeTried(o *Object) bool {
	return o.Key.Kind.IsSource() && release.OrReplace.In(r.Before.Version) && !r.Before.HasInsert(o.Key.Name) &&
		(o.New.Plan == nil && o.Old.Plan == nil || len(o.Node.QueryIDs) > 0 && upgrade.CanReplace(r.Before, o.New))
}

func tunes(change upgrade.Change) bool {
	return setting.Tunes(strings.TrimPrefix(change.Path, upgrade.SettingPath))
}

func (r *Routes) hasLostQuery(o *Object) bool {
	return r.Comparer.Observed && r.Current.Server != nil && o.Old != nil && o.Old.Plan != nil && len(o.Node.QueryIDs) == 0
}

// rebuild has an object removed and created again, whatever its own changes need.
func (r *Routes) rebuild(o *Object, why string) {
	outcome := r.Recreated(cmp.Or(o.Old, o.New), o.New)
	o.Removed, o.Action, o.Why, o.Rebuild = true, deps.Create, why, &outcome
}

// whyRemoved returns "" if an object that the desired side lacks stays.
func (r *Routes) whyRemoved(o *Object) string {
	removal, scripted := r.Desired.History.Removals[o.Key.Slot()]
	switch {
	case scripted && removal.Key == o.Key && removal.By.Node == nil: // a front end asks for it, and no statement
		return "it is removed or renamed"
	case scripted && removal.Key == o.Key && r.IsOwned(o):
		return "it is removed at " + removal.By.Position().String() + ", and not created again"
	case r.RemoveAll:
		return "only the old side defines it"
	case r.Prune && r.WhyNeverPruned(o) == "":
		return "the scripts do not define it"
	}
	return ""
}

// WhyNeverPruned says what sort of object it is that a prune leaves, or returns "".
func (r *Routes) WhyNeverPruned(o *Object) string {
	switch {
	case !r.IsOwned(o):
		return "an object that the project does not own"
	case o.Key.Kind == identity.Connector:
		return "a connector"
	case o.Old == nil:
		return "an object whose stored text is unreadable"
	case r.IsProcessingLog(o):
		return "the processing log"
	case o.Key.Kind.IsSource() && naming.IsMigrationsLog(o.Key.Name):
		return "the history of ksql-migrations"
	}
	return ""
}

// IsProcessingLog reports whether an object is the stream that a server makes for its own log.
func (r *Routes) IsProcessingLog(o *Object) bool {
	if o.Key.Kind != identity.Stream {
		return false
	}
	server := r.Current.Server
	if o.Key.Name == naming.ProcessingLog || server == nil {
		return o.Key.Name == naming.ProcessingLog
	}
	if name := server.Properties.ProcessingLogStream; name != "" {
		return strings.EqualFold(name, o.Key.Name)
	}
	return o.Topic == naming.ProcessingLogTopic(cmp.Or(server.Properties.ServiceID, server.Info.ServiceID))
}

// IsOwned reports whether the project may remove an object. An INSERT INTO is the project's
// if its ID or all its sources and its sink are, or if the scripts have its edited text.
func (r *Routes) IsOwned(o *Object) bool {
	switch {
	case r.Owns == nil || o.edited:
		return true
	case !o.IsInsert():
		return r.Owns(o.Key.Name)
	case o.Old == nil:
		return false
	}
	return o.Key.Query == "" && r.Owns(o.Key.Name) ||
		r.Owns(o.Sink) && !slices.ContainsFunc(o.Old.Inputs(), func(input engine.Input) bool { return !r.Owns(input.Name) })
}
