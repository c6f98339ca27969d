// Package sdkv2 makes a resource on terraform-plugin-sdk/v2 compare KSQL by
// meaning: the same SQL gives an empty plan, and changed SQL an update or a
// replacement, as the server needs.
//
// [SQL] gives an attribute its validator, diff suppression and CustomizeDiff.
// [SuppressName] and [HashSet] do the same for names and sets, [Identity] keeps a
// resource's identity, and [Secrets] notices a change to write-only attributes.
package sdkv2

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// SQL describes a string attribute that holds KSQL.
type SQL struct {
	// Shape says which part of a statement it holds, and may have a fixed catalog.
	Shape statement.Shape
	// Attribute is its key.
	Attribute string
	// Name is the key of the attribute that holds the object's name. A whole
	// statement needs none.
	Name string
	// Stored is the key of a computed string attribute for the server's text, since
	// SDKv2 has no private state. It may be "", but then writing out a value that the
	// server had filled in counts as a change.
	Stored string
	// Catalog, if set, is asked for the catalog at each comparison, so it should
	// cache. It may return nil, as before the provider is configured.
	Catalog func(context.Context) (*catalog.Catalog, error)
}

// Schema returns a required attribute with [SQL.Validate] and [SQL.Suppress].
func (s SQL) Schema(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, Description: description,
		ValidateDiagFunc: s.Validate, DiffSuppressFunc: s.Suppress,
	}
}

// Validate is a ValidateDiagFunc that refuses text which is not one statement of
// the attribute's shape. Its message gives the place and quotes nothing.
func (s SQL) Validate(value any, at cty.Path) diag.Diagnostics {
	return validate(value, at, "Invalid KSQL", s.Shape.Validate)
}

func validate(value any, at cty.Path, summary string, check func(string) error) diag.Diagnostics {
	text, _ := value.(string)
	if err := check(text); err != nil {
		return diag.Diagnostics{{Severity: diag.Error, Summary: summary, Detail: err.Error(), AttributePath: at}}
	}
	return nil
}

// Suppress is a DiffSuppressFunc that hides an edit which changes nothing. It never
// does on create, nor for a value that is unknown or cannot be parsed. Leave
// DiffSuppressOnRefresh off, and call [SQL.Refresh] in Read.
func (s SQL) Suppress(_, prior, desired string, d *schema.ResourceData) bool {
	if prior == "" || d.Id() == "" {
		return false
	}
	// An unknown value comes as a UUID, which does not parse.
	decision, err := s.decide(context.Background(), d, prior, desired)
	return err == nil && decision.Action == statement.Keep
}

// CustomizeDiff forces a new resource only when the server surely cannot take the
// edit in place. An edit that needs a new topic is an error. Doubt, as about an
// unknown value, plans an update.
func (s SQL) CustomizeDiff(ctx context.Context, d *schema.ResourceDiff, _ any) error {
	if d.Id() == "" {
		return nil
	}
	decision := statement.NotKnownYet()
	if d.NewValueKnown(s.Attribute) && (s.Name == "" || d.NewValueKnown(s.Name)) {
		// HasChange is true even for a suppressed edit, so compare again.
		prior, desired := change(d, s.Attribute)
		var err error
		if decision, err = s.decide(ctx, d, prior, desired); err != nil {
			return err
		}
	}
	return enforce(d, decision, s.Stored, s.Attribute, s.Name)
}

// enforce makes the plan carry out a decision. Marking computed unknown does that
// even if none of the configured keys changes. Any key may be "".
func enforce(d *schema.ResourceDiff, decision statement.Decision, computed string, configured ...string) error {
	if decision.Action == statement.Keep {
		return nil
	}
	if summary, detail := decision.Message(); decision.Action == statement.NewTopic {
		return errors.New(summary + "\n\n" + detail)
	}
	if computed != "" {
		if err := d.SetNewComputed(computed); err != nil {
			return err
		}
	}
	for _, key := range append(configured, computed) {
		if decision.Action == statement.Replace && key != "" && d.HasChange(key) {
			if err := d.ForceNew(key); err != nil {
				return err
			}
		}
	}
	return nil
}

// Remember keeps the server's text in the Stored attribute. Call it in Create and
// Update, and leave the configured value in state.
func (s SQL) Remember(d *schema.ResourceData, stored string) error {
	if s.Stored == "" {
		return nil
	}
	return d.Set(s.Stored, statement.Storable(stored))
}

// Refresh is [SQL.Remember] for Read. It also sets the attribute to the server's
// text, unless that matches the user's. Set the name first.
func (s SQL) Refresh(ctx context.Context, d *schema.ResourceData, stored string) error {
	shape, err := s.shape(ctx)
	if err != nil {
		return err
	}
	text := shape.Refresh(get(d, s.Name), get(d, s.Attribute), get(d, s.Stored), stored)
	return errors.Join(d.Set(s.Attribute, text), s.Remember(d, stored))
}

func (s SQL) decide(ctx context.Context, d values, prior, desired string) (statement.Decision, error) {
	shape, err := s.shape(ctx)
	if err != nil {
		return statement.Decision{}, err
	}
	stored, _ := change(d, s.Stored)
	priorName, name := change(d, s.Name)
	if statement.ValidateName(name) != nil {
		name = priorName // it is unknown, and Suppress must answer as it will at apply
	}
	return shape.Compare(statement.Edit{Name: name, PriorName: priorName, Prior: prior, Stored: stored, Desired: desired}), nil
}

func (s SQL) shape(ctx context.Context) (statement.Shape, error) {
	if s.Catalog != nil {
		var err error
		if s.Shape.Catalog, err = s.Catalog(ctx); err != nil {
			return s.Shape, fmt.Errorf("reading the ksqlDB catalog: %w", err)
		}
	}
	return s.Shape, nil
}

// values is a ResourceData or a ResourceDiff.
type values interface {
	Get(key string) any
	GetChange(key string) (any, any)
}

func get(d values, key string) (text string) {
	if key != "" {
		text, _ = d.Get(key).(string)
	}
	return text
}

func change(d values, key string) (prior, desired string) {
	if key != "" {
		before, after := d.GetChange(key)
		prior, _ = before.(string)
		desired, _ = after.(string)
	}
	return prior, desired
}
