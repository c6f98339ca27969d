package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/hazard"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/upgrade"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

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

// NoticeCode is the sort of a [Notice]. The manual lists them.
type NoticeCode string

const (
	unmanaged      NoticeCode = "unmanaged"
	unverified     NoticeCode = "unverified"
	inexact        NoticeCode = "inexact"
	settingChanged NoticeCode = "setting_changed"
	paused         NoticeCode = "paused"
	failed         NoticeCode = "failed"
	unreachable    NoticeCode = "unreachable"
	duplicate      NoticeCode = "duplicate"
	incomplete     NoticeCode = "incomplete"
	pinned         NoticeCode = "pinned"
	resized        NoticeCode = "resized"
	remembered     NoticeCode = "remembered"
	unchecked      NoticeCode = "unchecked"
	warning        NoticeCode = "warning"
	omitted        NoticeCode = "omitted"
)

func (p *planner) notice(code NoticeCode, id identity.Key, format string, args ...any) {
	p.notices = append(p.notices, Notice{code, id, fmt.Sprintf(format, args...)})
}

// sortedNotices does not depend on the order of the scripts.
func (p *planner) sortedNotices() []Notice {
	slices.SortStableFunc(p.notices, func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.ID.Name, b.ID.Name),
			cmp.Compare(a.ID.Kind, b.ID.Kind), cmp.Compare(a.ID.Query, b.ID.Query))
	})
	return slices.Compact(p.notices)
}

// report notes what people should know beside the steps.
func (p *planner) report() {
	if p.state != nil {
		p.reportHealth()
	}
	for _, o := range p.routes.Objects {
		switch {
		case !o.Stands() || o.Removed:
			continue
		case o.New == nil:
			p.reportLacked(o)
		case o.Was == nil:
			p.notice(unverified, o.Key, "its settings are taken to be unchanged; --connect compares them")
		case o.Action == "":
			p.reportUntouched(o)
		default:
			p.reportReplaced(o)
		}
		if o.IsInsert() && len(o.Node.QueryIDs) > 1 {
			p.notice(duplicate, o.Key, "it runs as %s, so its rows are written more than once; terminate all but one, or use --taint %s",
				strings.Join(o.Node.QueryIDs, " and "), o.Node.QueryIDs[0])
		}
	}
}

func (p *planner) reportLacked(o *route.Object) {
	switch why := p.routes.WhyNeverPruned(o); {
	case !p.routes.IsOwned(o):
		if removal, scripted := p.desired.History.Removals[o.Key.Slot()]; scripted && removal.By.Node != nil {
			p.notice(omitted, o.Key, "it is removed at %s, but stays, as the project does not own it",
				removal.By.Position())
		}
	case why != "":
		p.notice(unmanaged, o.Key, "the scripts do not define it, and %s is never pruned", why)
	default:
		p.notice(unmanaged, o.Key, "the scripts do not define it; --prune removes it")
	}
}

func (p *planner) reportUntouched(o *route.Object) {
	for _, change := range o.Settings {
		name := strings.TrimPrefix(change.Path, upgrade.SettingPath)
		startsElsewhere := name == setting.OffsetReset &&
			hazard.FromStart(p.routes.Before, o.Old) != hazard.FromStart(p.routes.After, o.New)
		if setting.Tunes(name) || startsElsewhere {
			p.notice(settingChanged, o.Key, "'%s' goes from %s to %s; that takes effect only when the query is started again, "+
				"as with --taint", name, cmp.Or(change.Old, "unset"), cmp.Or(change.New, "unset"))
		}
	}
	if len(o.Inexact) > 0 {
		p.notice(inexact, o.Key, "it matches as far as can be told, but %s", strings.Join(o.Inexact, ", and "))
	}
	if o.Resized {
		p.notice(resized, o.Key, "its topic %s now has %d partitions and %d replicas; write that in the script, "+
			"or the server will refuse its next change", o.Topic, o.Old.Source.Topic.Partitions, o.Old.Source.Topic.Replicas)
	}
}

func (p *planner) reportReplaced(o *route.Object) {
	for _, input := range o.Was.Inputs() {
		kept := slices.ContainsFunc(o.New.Inputs(), func(now engine.Input) bool { return now.Name == input.Name })
		if !kept && release.DropStopsQuery.In(p.routes.Before.Version) {
			p.notice(remembered, o.Key, "the server will remember that it read %s, and drop that only along with it",
				input.Name)
		}
	}
	if gap, topic := hazard.GapOf(p.routes, o); gap == hazard.Unknown && o.Action == deps.Replace {
		p.notice(unchecked, o.Key, "its query shows no committed offset on %s, so it may skip what arrives there in the "+
			"45 seconds after the change; apply finds out where the server lets it", topic)
	}
}

func (p *planner) reportHealth() {
	owners := map[string]*route.Object{}
	for _, o := range p.routes.Objects {
		for _, id := range o.Node.QueryIDs {
			owners[id] = o
		}
		if o.Node.Incomplete && !o.Removed {
			p.notice(incomplete, o.Key, "the server's description of it is incomplete; its topic %s may be missing",
				o.Topic)
		}
	}
	for _, query := range p.state.Queries {
		var id identity.Key
		if owner := owners[query.ID]; owner != nil {
			if owner.Removed || owner.Action == deps.Restart {
				continue
			}
			id = owner.Key
		}
		errors := strings.Join(query.Errors, "; ")
		switch {
		case query.Status == cluster.Paused:
			p.notice(paused, id, "the query %s is paused; RESUME continues it", query.ID)
		case query.Status == cluster.Unresponsive:
			p.notice(unreachable, identity.Key{}, "a node of the cluster does not answer, so the health of its queries is not known")
		case query.Status == cluster.Failed:
			p.notice(failed, id, "the query %s has failed: %s", query.ID, cmp.Or(errors, "EXPLAIN shows why"))
		case errors != "":
			p.notice(failed, id, "the query %s says that it runs, but has met errors: %s", query.ID, errors)
		}
	}
	for _, connector := range p.state.Connectors {
		id := identity.Key{Kind: identity.Connector, Name: connector.Name}
		switch connector.Status {
		case "PAUSED":
			p.notice(paused, id, "the connector is paused")
		case "FAILED", "WARNING":
			p.notice(failed, id, "the connector or one of its tasks has failed, or it runs no task; DESCRIBE CONNECTOR shows why")
		}
	}
}

// reportStart is for a query that has no earlier one, and so no hazard to say where it starts.
func (w *writer) reportStart(o *route.Object) {
	d := o.New
	if d.Plan == nil || o.Stands() || o.Former != nil || o.EarlierQuery != nil {
		return
	}
	input, fromStart := d.Plan.Inputs[0].Name, hazard.FromStart(w.routes.After, d)
	switch {
	case !fromStart && w.seeded[input]:
		w.notice(omitted, o.Key, "it starts at the end of %s, after the rows that the scripts insert there; "+
			"SET '%s'='earliest' before it to read them", input, setting.OffsetReset)
	case fromStart && !o.IsInsert() && w.topics.exists(d.Source.Topic.Name):
		w.notice(unchecked, o.Key, "it reads %s from the start, and its topic %s exists already: "+
			"whatever an earlier query has put there is written a second time", input, d.Source.Topic.Name)
	}
}

// reportUnsentRows is for the sources whose INSERT ... VALUES no step sends.
func (p *planner) reportUnsentRows(seeded map[string]bool) {
	for _, name := range slices.Sorted(maps.Keys(p.desired.History.Rows)) {
		key := identity.SourceSlot(name)
		if o := p.routes.Defined(key); o != nil {
			key = o.Key
		}
		if !seeded[name] {
			p.notice(omitted, key, "its INSERT ... VALUES are not sent: rows go only with the CREATE that makes their topic")
		}
	}
}
