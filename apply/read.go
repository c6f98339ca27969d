package apply

import (
	"context"
	"errors"
	"fmt"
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
		if step.Action != deps.Replace || step.QueryID == "" {
			continue
		}
		offsets, err := r.server.Offsets(ctx, step.ID.Name, step.QueryID)
		switch {
		case err == nil && probe:
			offsets = r.probed(ctx, &state, step, offsets)
		case err != nil && !isFinal(err) && !errors.Is(err, errors.ErrUnsupported): // else the plan says that they are unknown
			return nil, fmt.Errorf("cannot read the offsets of %s, so its edit could skip records: %w", step.ID, err)
		}
		state.Offsets[step.QueryID] = offsets
	}
	if len(state.Offsets) == 0 || ctx.Err() != nil {
		return p, ctx.Err()
	}
	return p.Again(&state)
}

// probed adds the query's input if the server has left it out, as it does a topic on which
// the query has committed nothing at all.
func (r *runner) probed(ctx context.Context, state *cluster.State, step plan.Step, offsets []cluster.Offset) []cluster.Offset {
	query, _ := state.Query(step.QueryID)
	if len(query.Sources) != 1 {
		return offsets
	}
	input, _ := state.Source(query.Sources[0])
	if input.Kind != cluster.Stream ||
		slices.ContainsFunc(offsets, func(o cluster.Offset) bool { return o.Topic == input.Topic }) {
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
