// Package sdkv2 makes a provider on terraform-plugin-sdk/v2 manage ksqlDB safely.
//
// [Resource] is whole, and needs only the server from [Connect]. For a resource of your
// own, [Attribute] and [SQL] compare KSQL by meaning, [SuppressName] and [HashSet] do the
// same for names and sets, [Identity] keeps a resource's identity, and [Secrets] notices a
// change to write-only attributes.
package sdkv2

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// Attribute returns an optional attribute that holds one whole statement, and is compared
// by meaning. Read may set it to the server's text.
func Attribute(description string) *schema.Schema {
	ready := SQL{}.Schema(description)
	ready.Required, ready.Optional = false, true
	return ready
}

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

// Validate is a ValidateDiagFunc that refuses text which is not one statement of the
// attribute's shape, and warns of what package check would refuse. Its messages give the place.
func (s SQL) Validate(value any, at cty.Path) diag.Diagnostics {
	return validate(value, at, "Expected valid KSQL", attribute.Shape(s.Shape).Validate)
}

func validate(value any, at cty.Path, summary string, check func(string) ([]attribute.Note, error)) diag.Diagnostics {
	text, _ := value.(string)
	notes, err := check(text)
	if err != nil {
		return diag.Diagnostics{{Severity: diag.Error, Summary: summary, Detail: err.Error(), AttributePath: at}}
	}
	return warnings(at, notes)
}

func warnings(at cty.Path, notes []attribute.Note) (diags diag.Diagnostics) {
	for _, n := range notes {
		warning := diag.Diagnostic{Severity: diag.Warning, Summary: n.Summary, Detail: n.Detail, AttributePath: at}
		diags = append(diags, warning)
	}
	return diags
}

// Suppress is a DiffSuppressFunc that hides an edit which changes nothing. It never
// does on create, nor for a value that is unknown or cannot be parsed. Leave
// DiffSuppressOnRefresh off, and call [SQL.Refresh] in Read.
func (s SQL) Suppress(_, prior, desired string, d *schema.ResourceData) bool {
	if prior == "" || desired == "" || d.Id() == "" {
		return false
	}
	// An unknown value comes as a UUID, which does not parse.
	needed, err := s.compare(context.Background(), d, prior, desired)
	return err == nil && needed.Effect == attribute.Keep
}

// CustomizeDiff forces a new resource only when the server surely cannot take the edit in
// place. An edit that the server would refuse, or that needs a new topic, is an error.
// Doubt, as about an unknown value, plans an update.
func (s SQL) CustomizeDiff(ctx context.Context, d *schema.ResourceDiff, _ any) error {
	if d.Id() == "" {
		return nil
	}
	if !d.NewValueKnown(s.Attribute) || s.Name != "" && !d.NewValueKnown(s.Name) {
		return enforce(d, attribute.Update, s.Stored)
	}
	// HasChange is true even for a suppressed edit, so compare again.
	prior, desired := change(d, s.Attribute)
	needed, err := s.compare(ctx, d, prior, desired)
	if err != nil {
		return attribute.RefusePlan(err)
	}
	return enforce(d, needed.Effect, s.Stored, s.Attribute, s.Name)
}

// enforce makes the plan have an effect. Marking computed unknown does that even if none
// of the configured keys changes. Any key may be "".
func enforce(d *schema.ResourceDiff, effect attribute.Effect, computed string, configured ...string) (err error) {
	if effect != attribute.Keep && computed != "" {
		err = d.SetNewComputed(computed)
	}
	for _, key := range append(configured, computed) {
		if effect == attribute.Replace && key != "" && d.HasChange(key) {
			return errors.Join(err, d.ForceNew(key))
		}
	}
	return err
}

// Remember keeps the server's text in the Stored attribute. Call it in Create and
// Update, and leave the configured value in state.
func (s SQL) Remember(d *schema.ResourceData, stored string) error {
	if s.Stored == "" {
		return nil
	}
	return d.Set(s.Stored, attribute.Storable(stored))
}

// Refresh is [SQL.Remember] for Read. It also sets the attribute to the server's
// text, unless that matches the user's or the user has left it null. Set the name first.
func (s SQL) Refresh(ctx context.Context, d *schema.ResourceData, stored string) error {
	shape, err := s.shape(ctx)
	if prior := get(d, s.Attribute); err == nil && (prior != "" || isImport(d)) {
		err = d.Set(s.Attribute, shape.Refresh(get(d, s.Name), prior, get(d, s.Stored), stored))
	}
	return errors.Join(err, s.Remember(d, stored))
}

// isImport reports whether the state that Read was given has nothing but an ID.
func isImport(d *schema.ResourceData) bool {
	state := d.GetRawState()
	if state.IsNull() {
		return !d.IsNewResource()
	}
	for key, value := range state.AsValueMap() {
		if key != "id" && value.Type().IsPrimitiveType() && !value.IsNull() {
			return false
		}
	}
	return true
}

func (s SQL) compare(ctx context.Context, d values, prior, desired string) (attribute.Change, error) {
	shape, err := s.shape(ctx)
	if err != nil {
		return attribute.Change{}, err
	}
	stored, _ := change(d, s.Stored)
	priorName, name := change(d, s.Name)
	if _, err := attribute.ValidateName(name); err != nil {
		name = priorName // it is unknown, and Suppress must answer as it will at apply
	}
	return shape.Compare(attribute.Edit{Name: name, PriorName: priorName, Prior: prior, Stored: stored, Desired: desired})
}

func (s SQL) shape(ctx context.Context) (attribute.Shape, error) {
	if s.Catalog != nil {
		var err error
		s.Shape.Catalog, err = s.Catalog(ctx)
		if err != nil {
			return attribute.Shape{}, fmt.Errorf("reading the ksqlDB catalog: %w", err)
		}
	}
	return attribute.Shape(s.Shape), nil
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
