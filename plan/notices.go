package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

func (p *planner) notice(code NoticeCode, id identity.Key, format string, args ...any) {
	p.notices = append(p.notices, Notice{code, id, fmt.Sprintf(format, args...)})
}

// report notes what people should know beside the steps. The order does not
// depend on that of the scripts.
func (p *planner) report() {
	queries := map[string]cluster.Query{}
	if p.state != nil {
		for _, query := range p.state.Queries {
			queries[query.ID] = query
		}
		p.reportHealth()
	}
	for _, o := range p.objects {
		switch {
		case !o.stands() || o.removed && o.New == nil:
		case o.New == nil && p.whyNeverPruned(o) != "":
			p.notice(Unmanaged, o.ID, "the scripts do not define it, and %s is never pruned", p.whyNeverPruned(o))
		case o.New == nil:
			p.notice(Unmanaged, o.ID, "the scripts do not define it; --prune removes it")
		case o.Old == nil:
			p.notice(Unverified, o.ID, "it exists, but a server does not reveal a connector's settings; --taint %s recreates it", o.ID)
		default:
			var withheld []string
			for _, id := range o.node.QueryIDs {
				withheld = append(withheld, queries[id].Withheld...)
			}
			p.reportSettings(o, withheld)
			if o.action == "" && len(o.Inexact) > 0 {
				p.notice(Inexact, o.ID, "it matches as far as can be told, but %s", strings.Join(o.Inexact, ", and "))
			}
		}
		if o.isInsert() && !o.removed && len(o.node.QueryIDs) > 1 {
			p.notice(Duplicate, o.ID, "it runs as %s, so its rows are written more than once; terminate all but one, or use --taint %s",
				strings.Join(o.node.QueryIDs, " and "), o.node.QueryIDs[0])
		}
	}
	slices.SortStableFunc(p.notices, func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.ID.Name, b.ID.Name), cmp.Compare(a.ID.Kind, b.ID.Kind), cmp.Compare(a.ID.Query, b.ID.Query))
	})
}

// reportSettings compares what SET has in force. The values of the withheld
// settings are not known, only that the query has them.
func (p *planner) reportSettings(o *object, withheld []string) {
	effect := "that takes effect only when the query is started again, as with --taint"
	if o.action != "" {
		effect = "the new query gets what the scripts have"
	}
	for i := range withheld {
		withheld[i] = setting.Name(withheld[i])
	}
	for _, change := range o.Settings {
		key := strings.TrimPrefix(change.Path, "setting.")
		if change.Action == diff.Added && slices.Contains(withheld, key) {
			withheld = slices.DeleteFunc(withheld, func(other string) bool { return other == key })
			continue
		}
		p.notice(SettingChanged, o.ID, "'%s' goes from %s to %s; %s", key, cmp.Or(change.Old, "unset"), cmp.Or(change.New, "unset"), effect)
	}
	for _, key := range withheld {
		p.notice(SettingChanged, o.ID, "'%s' goes from a secret value to unset; %s", key, effect)
	}
}

func (p *planner) reportHealth() {
	owners := map[string]*object{}
	for _, o := range p.objects {
		for _, id := range o.node.QueryIDs {
			owners[id] = o
		}
	}
	for _, query := range p.state.Queries {
		var id identity.Key
		if owner := owners[query.ID]; owner != nil && owner.removed {
			continue
		} else if owner != nil {
			id = owner.ID
		}
		switch query.Status {
		case cluster.Paused:
			p.notice(Paused, id, "the query %s is paused; RESUME continues it", query.ID)
		case cluster.Failed, cluster.Unresponsive:
			p.notice(Failed, id, "the query %s has failed with the status %s; EXPLAIN shows why", query.ID, query.Status)
		}
	}
	for _, connector := range p.state.Connectors {
		id := identity.Key{Kind: identity.Connector, Name: connector.Name}
		switch connector.Status {
		case "PAUSED":
			p.notice(Paused, id, "the connector is paused")
		case "FAILED", "WARNING":
			p.notice(Failed, id, "the connector has failed, or runs no task; DESCRIBE CONNECTOR shows why")
		}
	}
	for _, o := range p.objects {
		if o.node.Incomplete && !o.removed {
			p.notice(Incomplete, o.ID, "the server's description of it is incomplete; its topic %s may be missing", o.topic)
		}
	}
}
