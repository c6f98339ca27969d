package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// Definition is an object as a configuration gives it.
type Definition struct {
	// Shape describes Text. Its Catalog is not used, as the server's is.
	Shape      statement.Shape
	Name, Text string
	// Properties holds query properties, such as auto.offset.reset.
	Properties map[string]string
}

// compose returns the definition as the server's version spells it, and parsed.
func (v *view) compose(d Definition) (string, *script.Definition, error) {
	d.Shape.Catalog = v.catalog
	sql, err := d.Shape.Compose(d.Name, d.Text)
	if err != nil {
		return "", nil, err
	}
	parsed, err := script.Parse(sql, syntax.WithVersion(v.catalog.Settings().Version))
	if err != nil {
		return "", nil, err
	}
	return sql, parsed.Definitions[0], nil
}

// Create makes an object and reads it back. It never takes over one that exists.
// If it fails with a Key in the result, the object was made and belongs in state.
func (s *Server) Create(ctx context.Context, d Definition) (created Object, err error) {
	err = s.change(ctx, func(before *view) error {
		sql, definition, err := before.compose(d)
		if err != nil {
			return err
		}
		key := definition.Key
		if key.Kind == identity.Type {
			return fmt.Errorf("an object of kind %s cannot be managed", key.Kind)
		}
		if taken, ok := before.occupant(definition, sql); ok {
			return fmt.Errorf("%s already exists; import it to manage it", taken)
		}
		sent := s.execute(ctx, []string{sql}, d.Properties)
		if sent != nil && !errors.Is(sent, client.ErrOutcomeUnknown) {
			if errors.As(sent, new(*client.RefusedError)) && before.lacksSource(definition) {
				return notYet{sent}
			}
			return sent
		}
		if key.Query != "" { // only the server knows the ID
			after, err := s.look(ctx)
			if err != nil {
				return errors.Join(sent, fmt.Errorf("the query may be running; import it by its ID: %w", err))
			}
			if key = after.startedSince(before, definition.Sink()); key.Name == "" {
				return errors.Join(sent, errors.New("the server does not list the new query"))
			}
		}
		if created, err = s.Read(ctx, key); err == nil {
			return nil
		}
		if created = (Object{}); sent == nil {
			created.Key = key
		}
		return errors.Join(sent, fmt.Errorf("reading %s back: %w", key, err))
	})
	return created, err
}

// occupant returns what is in a definition's way. The server would start the same
// INSERT INTO a second time, and so write every record twice.
func (v *view) occupant(d *script.Definition, sql string) (identity.Key, bool) {
	if d.Key.Query == "" {
		node, ok := v.graph().Node(d.Key)
		return node.Key, ok && !node.External
	}
	for _, running := range v.script.Definitions {
		if running.Key.Kind != identity.Insert || running.Sink() != d.Sink() {
			continue
		}
		if same, _ := diff.Matches(sql, running.File.Text, diff.WithCatalog(v.catalog)); same {
			return identity.Key{Kind: identity.Insert, Name: strings.ToUpper(running.QueryIDs[0])}, true
		}
	}
	return identity.Key{}, false
}

func (v *view) lacksSource(d *script.Definition) bool {
	needs := d.Reads()
	if d.Key.Kind == identity.Insert {
		needs = append(needs, d.Sink())
	}
	return slices.ContainsFunc(needs, func(name string) bool { return v.catalog.Source(name) == nil })
}

func (v *view) startedSince(before *view, sink string) identity.Key {
	for _, query := range v.state.Queries {
		if _, old := before.state.Query(query.ID); !old && slices.Contains(query.Sinks, sink) {
			if started, err := v.insert(query.ID); err == nil {
				return started.Key
			}
		}
	}
	return identity.Key{}
}

// Update brings a stream, table or INSERT INTO query to a definition in place, and
// reads it back. prior is the text in state. It sends nothing if the server has the
// definition already, starts a terminated query again, and fails rather than drop.
func (s *Server) Update(ctx context.Context, key identity.Key, prior string, d Definition) (updated Object, err error) {
	err = s.change(ctx, func(v *view) error {
		if updated, err = s.Read(ctx, key); err != nil {
			return err
		}
		_, definition, err := v.compose(d)
		if err != nil {
			return err
		}
		d.Shape.Catalog = v.catalog
		decision := d.Shape.Compare(statement.Edit{Name: d.Name, Prior: prior, Stored: updated.Stored, Desired: d.Text})
		switch same := decision.Action == statement.Keep || decision.Action == statement.Record; {
		case key.Kind.IsSource() && definition.Key != key:
			return notInPlace(key, fmt.Errorf("the statement defines %s", definition.Key))
		case same && !v.stopped(key):
			return nil
		case same && v.catalog.HasInsert(key.Name):
			// The server would take the INSERT INTO for the query to replace.
			return notInPlace(key, errors.New("its query has been terminated, and cannot be started while an INSERT INTO writes to it"))
		case same, decision.Action == statement.Update:
		case decision.Action != statement.Undecided || !mayReplace(definition):
			return notInPlace(key, errors.New(decision.Reason))
		}
		definition.Statement.Flags |= ast.OrReplace
		sql := ast.Printer{Version: v.catalog.Settings().Version}.Append(nil, definition.Statement)
		if err := s.execute(ctx, []string{string(sql)}, d.Properties); errors.As(err, new(*client.RefusedError)) {
			if err = notInPlace(key, err); v.lacksSource(definition) {
				return notYet{err}
			}
			return err
		} else if err != nil {
			return err
		}
		updated, err = s.Read(ctx, key)
		return err
	})
	return updated, err
}

// mayReplace reports whether it is harmless to let the server judge a CREATE OR
// REPLACE. It never takes a join for a running query, and can hang on one.
func mayReplace(d *script.Definition) bool {
	return d.Key.Kind.IsSource() && d.Query().Child(ast.From).Child(ast.Join) == nil
}

func notInPlace(key identity.Key, reason error) error {
	return fmt.Errorf("%s cannot be changed in place: %w\n\nNothing was dropped. Correct the statement, or apply with -replace to drop and create it", key, reason)
}

// Delete stops the object's own query and drops it, and keeps its topic. An object
// that is gone is no error. While another object or query uses it, nothing is sent.
func (s *Server) Delete(ctx context.Context, key identity.Key) error {
	return s.change(ctx, func(v *view) error {
		object, err := s.Read(ctx, key)
		if errors.Is(err, ErrGone) {
			return nil
		} else if err != nil {
			return err
		}
		statements, err := v.removal(object)
		if err != nil {
			return err
		}
		// The server validates a request whole, so a refused DROP stops no query.
		if err = s.execute(ctx, statements, nil); errors.As(err, new(*client.BlockedError)) {
			return notYet{err}
		}
		return err
	})
}

func (v *view) removal(o Object) (statements []string, err error) {
	switch o.Key.Kind {
	case identity.Insert: // by its ID, since the same text may run twice
		return []string{deps.Step{Action: deps.Terminate, QueryID: o.QueryID}.SQL()}, nil
	case identity.Connector:
		return []string{deps.Step{Action: deps.Drop, Key: o.Key}.SQL()}, nil
	}
	order, err := v.graph().Drop(o.Key)
	if cascade := (*deps.CascadeError)(nil); errors.As(err, &cascade) {
		return nil, notYet{fmt.Errorf("%s is still used by %v, so nothing was dropped. Remove those first or, "+
			"to rebuild them along with it, name it in their replace_triggered_by", o.Key, cascade.Collateral)}
	}
	for _, step := range order.Steps {
		statements = append(statements, step.SQL())
	}
	return statements, err
}
