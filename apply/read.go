package apply

import (
	"context"
	"slices"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/plan"
)

func (r *runner) read(ctx context.Context) (*cluster.State, error) {
	if r.reader != nil {
		return r.reader(ctx)
	}
	state, err := r.server.StateToChange(ctx)
	if err != nil || r.connect == nil {
		return state, err
	}
	return state, r.connect.Describe(ctx, state)
}

// withOffsets plans again with the offsets of the queries that a plan changes in place.
// probe allows a query on a stream, to learn whether it is empty.
func (r *runner) withOffsets(ctx context.Context, p *plan.Plan, probe bool) (*plan.Plan, error) {
	state := *p.State
	state.Offsets = map[string][]cluster.Offset{}
	for _, step := range p.Steps {
		if step.Action == deps.Replace && step.QueryID != "" {
			state.Offsets[step.QueryID] = r.offsets(ctx, &state, step, probe)
		}
	}
	if len(state.Offsets) == 0 || ctx.Err() != nil {
		return p, ctx.Err()
	}
	return p.Again(&state)
}

// offsets returns what can be learned. A plan says so where that is nothing.
func (r *runner) offsets(ctx context.Context, state *cluster.State, step plan.Step, probe bool) []cluster.Offset {
	offsets, err := r.server.Offsets(ctx, step.ID.Name, step.QueryID)
	query, _ := state.Query(step.QueryID)
	if err != nil || !probe || len(query.Sources) != 1 {
		return offsets
	}
	// A server leaves out a topic on which the query has committed nothing at all.
	input, _ := state.Source(query.Sources[0])
	if input.Kind != cluster.Stream || slices.ContainsFunc(offsets, func(o cluster.Offset) bool { return o.Topic == input.Topic }) {
		return offsets
	}
	whole := cluster.Offset{Topic: input.Topic}
	switch holds, err := r.server.HasRecords(ctx, input.Name); {
	case err != nil:
		return offsets
	case holds:
		whole.End = 1
	}
	return append(offsets, whole)
}
