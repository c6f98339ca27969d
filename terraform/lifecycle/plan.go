package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// Users returns the objects that must be dropped or stopped before this one can be.
func (s *Server) Users(ctx context.Context, key identity.Key) ([]identity.Key, error) {
	v, err := s.look(ctx)
	if err != nil {
		return nil, err
	}
	_, err = v.graph().Drop(key)
	if cascade := (*deps.CascadeError)(nil); errors.As(err, &cascade) {
		return cascade.Collateral, nil
	}
	return nil, nil
}

// CheckVacant fails if an object other than key is in the way of a definition. Ask
// it before replacing key, or the create would fail after the drop.
func (s *Server) CheckVacant(ctx context.Context, key identity.Key, d Definition) error {
	v, err := s.look(ctx)
	if err != nil {
		return err
	}
	sql, definition, err := v.compose(d)
	if err != nil {
		return err
	}
	if taken, ok := v.occupant(definition, sql); ok && taken != key {
		return fmt.Errorf("%s already exists, so nothing is dropped. Remove it in an apply of its own first, or import it", taken)
	}
	return nil
}

// Stopped decides what it takes to start the query of a stream or table again, if
// it has been terminated. Otherwise the action is [statement.Keep].
func (s *Server) Stopped(ctx context.Context, key identity.Key) (statement.Decision, error) {
	v, err := s.look(ctx)
	if err != nil || !v.stopped(key) {
		return statement.Decision{Action: statement.Keep}, err
	}
	decision := statement.Decision{
		Action: statement.Update, Reason: "its query has been terminated, and is started again",
		Hazards: []diff.Hazard{{Code: diff.OffsetsReset, Message: "The query starts afresh at auto.offset.reset, with no state."}},
	}
	if !release.OrReplace.In(v.catalog.Settings().Version) { // there is no CREATE OR REPLACE
		decision.Action = statement.Replace
	}
	return decision, nil
}

func (v *view) stopped(key identity.Key) bool {
	d := v.script.Lookup(key)
	return key.Kind.IsSource() && d != nil && d.Query() != nil && len(d.QueryIDs) == 0
}
