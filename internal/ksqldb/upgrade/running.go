package upgrade

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
)

// Unsettled returns the findings of a definition in after, which rests on before. What a
// server runs already is never blocked: an error becomes a warning if the definition is
// unchanged there, or its stored text has the same fault.
func Unsettled(before, after *engine.World, d *engine.Definition) []finding.Finding {
	if before.Server == nil || len(finding.Errors(d.Findings)) == 0 {
		return d.Findings
	}
	running := before.Running(d.Key)
	if running == nil {
		return d.Findings
	}
	c := Comparer{Before: before, After: after, Exact: true, AllTypes: true, Observed: true}
	x := comparison{Comparer: &c, stored: running, updated: d, old: running}
	x.reconcile()
	unchanged := c.Compare(running, d).Verdict == Same
	findings := slices.Clone(d.Findings)
	for i, f := range findings {
		findings[i].Warning = f.Warning || hasFault(x.old, f) || unchanged && f.Code == finding.TopicConflict ||
			unchanged && !slices.ContainsFunc(d.Inputs(), func(input engine.Input) bool {
				return lostColumns(before, input)
			})
	}
	return findings
}

// lostColumns reports whether the scripts take from a source what a running query may need.
func lostColumns(before *engine.World, input engine.Input) bool {
	was := before.Source(input.Name)
	return was == nil || input.Source == nil || was.Kind != input.Source.Kind ||
		slices.ContainsFunc(was.Columns, func(old engine.Column) bool {
			now := input.Source.Column(old.Name)
			return now == nil || now.Kind != old.Kind || !now.Type.Equal(old.Type)
		})
}
