package hazard

import (
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/route"
)

// This file is about where a query goes on reading, and what it remembers.

// readsTable reports whether what drives a query's output is a table.
func readsTable(d *engine.Definition) bool {
	if first := d.Plan.Inputs[0].Source; first != nil {
		return first.IsTable()
	}
	return d.Key.Kind == identity.Table && !d.Plan.Grouped
}

// FromStart reports whether a query reads a partition from its start if it has no offset there.
func FromStart(w *engine.World, d *engine.Definition) bool {
	if own := setting.Get(d.Settings, setting.OffsetReset); own != "" {
		return own == setting.Earliest
	}
	return readsTable(d) || w.Server != nil && w.Server.Properties.Running[setting.OffsetReset] == setting.Earliest
}

func holdsState(d *engine.Definition) bool {
	switch {
	case d == nil:
		return false
	case d.Plan == nil:
		return d.Source.IsTable() && d.Source.ReadOnly
	}
	return d.Source.IsTable() || len(d.Plan.Inputs) > 1 || d.Plan.Grouped
}

// startsAfresh is for an object whose query takes over from that of former.
func (a *assessor) startsAfresh(o *route.Object, former *engine.Definition) {
	d := o.New
	if former == nil || former.Plan == nil && !holdsState(former) {
		return
	}
	if holdsState(former) || holdsState(o.Was) {
		a.add(o, StateLost, "What the query has aggregated, joined or materialized so far is discarded, "+
			"and it starts again from empty.")
	}
	const set = "SET '" + setting.OffsetReset + "'="
	switch {
	case d.Plan == nil && former.Plan == nil:
		a.add(o, OffsetsReset, "The table reads its whole topic again, and gives incomplete answers until it has.")
	case d.Plan == nil:
		a.add(o, OffsetsReset, "Its query stops for good, so what that has not read yet is skipped.")
	case !FromStart(a.After, d):
		a.add(o, OffsetsReset, "The new query starts at the end of "+ast.QuoteName(d.Plan.Inputs[0].Name)+
			": it skips what the old one had not read, and what arrives until it runs. "+
			"To process every record again instead, "+set+"'earliest' before it.")
	case former == o.EarlierQuery || route.OutputOf(a.Before, former) == route.OutputOf(a.After, d):
		a.replaying = append(a.replaying, o)
		a.add(o, OffsetsReset, "The new query reads "+ast.QuoteName(d.Plan.Inputs[0].Name)+
			" from the start, and so writes its results a second time. To start at the end instead, "+set+"'latest' before it.")
	default:
		a.add(o, OffsetsReset, "The new query reads "+ast.QuoteName(d.Plan.Inputs[0].Name)+
			" from the start, and writes all its results to the new topic. "+
			"To start at the end instead, "+set+"'latest' before it.")
	}
}

// keepsState is for a query that is changed in place.
func (a *assessor) keepsState(o *route.Object) {
	if o.Was == nil || o.Was.Plan == nil || o.New.Plan == nil {
		return
	}
	before, after := o.Was.Plan, o.New.Plan
	switch {
	case before.Grouped && after.Grouped &&
		(o.Refiltered || !slices.EqualFunc(before.Aggregates, after.Aggregates, (*ast.Node).Equal)):
		a.add(o, StaleState, "The totals so far are kept, "+
			"so results mix records counted under the old query with those under the new.")
	case o.Key.Kind == identity.Table && !after.Grouped && o.Refiltered:
		a.add(o, StaleState, "The table keeps the rows that the old filter gave it. "+
			"The new one applies to a key only when that is next updated.")
	case o.Key.Kind == identity.Table && !after.Grouped && o.Recomputed != nil:
		a.add(o, StaleState, "The table keeps the values that the old query gave it, until each key is next updated.")
	}
}

// Gap is what a query that is changed in place does on the partitions where it has
// committed no offset. The old query stays in its consumer group for 45 seconds, and the
// new one then starts those partitions by its auto.offset.reset.
type Gap uint8

// The sorts of gap.
const (
	// NoGap means that nothing is skipped, as far as is known.
	NoGap Gap = iota
	// Guarded means that those partitions are empty, so nothing is skipped if the
	// replacement is sent under "earliest".
	Guarded
	// Skips means that one of them holds old records, and that new ones would be skipped.
	Skips
	// Rereads means that the new query reads such old records, which the old one passed over.
	Rereads
	// Unknown means that the query has committed nothing, and its topic may hold records or not.
	Unknown
)

// GapOf returns that of an object which is replaced, and the topic that it is on.
func GapOf(r *route.Routes, o *route.Object) (Gap, string) {
	server := r.Before.Server
	if server == nil || len(o.Node.QueryIDs) == 0 || o.Old == nil || o.Old.Plan == nil {
		return NoGap, ""
	}
	offsets, read := server.Offsets[o.Node.QueryIDs[0]]
	input := o.Old.Plan.Inputs[0].Source
	if !read || input == nil {
		return NoGap, ""
	}
	topic, listed, unread, holdsRecords := input.Topic.Name, false, false, false
	for _, offset := range offsets {
		if offset.Topic == topic {
			listed, unread = true, unread || offset.Committed == 0
			holdsRecords = holdsRecords || offset.Committed == 0 && holds(offset)
		}
	}
	switch wasFromStart, nowFromStart := FromStart(r.Before, o.Old), FromStart(r.After, o.New); {
	case listed && !unread, wasFromStart && nowFromStart:
		return NoGap, topic
	case wasFromStart || listed && !holdsRecords: // whatever is there, the old query would have read it
		if nowFromStart {
			return NoGap, topic
		}
		return Guarded, topic
	case !listed:
		return Unknown, topic
	case nowFromStart:
		return Rereads, topic
	}
	return Skips, topic
}

func holds(offset cluster.Offset) bool { return offset.End > offset.Start }

func (a *assessor) keepsOffsets(o *route.Object) {
	const cause = "The query has committed no offset on a partition of %s that holds older records. "
	switch gap, topic := GapOf(a.Routes, o); gap {
	case Skips:
		a.add(o, OffsetsReset, fmt.Sprintf(cause+"It skips what arrives there in the 45 seconds after the change. "+
			"Wait until that partition has had a record, or SET '%s'='earliest' before it to read the older ones too.",
			topic, setting.OffsetReset))
	case Rereads:
		a.add(o, OffsetsReset, fmt.Sprintf(cause+"It reads those now. Wait until that partition has had a record, "+
			"or SET '%s'='latest' before it to skip what arrives there in the next 45 seconds.", topic, setting.OffsetReset))
	}
}
