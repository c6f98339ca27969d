package engine

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// writable returns the source that an INSERT names, or nil if it cannot be written to.
func (r resolver) writable() *Source {
	at := r.Statement.Node
	switch sink := r.world.Source(at.Text()); {
	case sink == nil:
		r.missing(finding.UnknownSource, at, "source", r.world.sourceNames)
	case sink.ReadOnly:
		r.refuse(finding.SinkMismatch, at, "%s is a SOURCE, so nothing can be inserted into it", quote(sink.Name))
	case !sink.doubtful:
		return sink
	}
	return nil
}

// checkSink checks that an INSERT INTO yields the columns of its sink.
func (r resolver) checkSink() {
	sink, s, at := r.writable(), r.Source, r.Statement.Query()
	switch {
	case sink == nil:
		return
	case sink.IsTable():
		r.refuse(finding.SinkMismatch, r.Statement.Node, "%s is a table, and a query can be inserted only into a stream",
			quote(sink.Name))
		return
	case sink.Count(HeaderColumn) > 0:
		r.refuse(finding.SinkMismatch, r.Statement.Node, "%s has a header column, so a query cannot be inserted into it",
			quote(sink.Name))
		return
	case sink.Partial || !r.Plan.Exact || s.doubtful || r.Plan.Grouped:
		return
	case sink.Window.differs(s.Window):
		r.refuse(finding.SinkMismatch, at, "the query's key and that of %s differ in their window", quote(sink.Name))
	}
	if seen := r.sourceAsSeen(sink.Name); seen != nil && len(s.Columns) < len(sink.Columns) {
		sink = seen // the server lets a sink gain columns under a running query
	}
	for _, side := range property.Sides {
		r.checkSinkSide(sink, side)
	}
}

func (r resolver) checkSinkSide(sink *Source, side *property.Side) {
	offSide := func(c Column) bool { return !c.IsOn(side) }
	wanted := slices.DeleteFunc(slices.Clone(sink.Columns), offSide)
	given := slices.DeleteFunc(slices.Clone(r.Source.Columns), offSide)
	for i := range max(len(wanted), len(given)) {
		switch {
		case i == len(given):
			r.refuse(finding.SinkMismatch, r.Statement.Clause(ast.Select), "the query lacks the %s column %s of %s",
				side.Name, quote(wanted[i].Name), quote(sink.Name))
		case i == len(wanted):
			r.refuse(finding.SinkMismatch, given[i].Node, "%s has no %s column %s",
				quote(sink.Name), side.Name, quote(given[i].Name))
		case given[i].Name != wanted[i].Name:
			r.refuse(finding.SinkMismatch, given[i].Node, "this %s column is %s, but %s has %s in its place",
				side.Name, quote(given[i].Name), quote(sink.Name), quote(wanted[i].Name)).
				Fix = "the names and their order must be the sink's"
		case !fitsSink(&given[i], wanted[i].Type):
			r.refuse(finding.SinkMismatch, given[i].Node, "%s is of type %.100s here, and of %.100s in %s",
				quote(given[i].Name), given[i].Type, wanted[i].Type, quote(sink.Name)).Fix = "CAST it"
			continue
		default:
			continue
		}
		return // the later columns only follow from that
	}
}

func fitsSink(column *Column, wanted *catalog.Type) bool {
	if !types.Conflict(column.Type, wanted) {
		return true
	}
	precision, scale := column.Type.Precision()
	room, wantedScale := wanted.Precision()
	switch {
	case room == 0:
		return false
	case column.Value.Kind.IsNumber():
		return column.Value.Kind == ast.Double || types.Holds(wanted, column.Value.Text(), false)
	}
	return precision > 0 && precision <= room && scale == wantedScale
}
