// Package framework makes a provider on terraform-plugin-framework manage ksqlDB safely.
//
// [Resource] and [DataSource] are whole, and need only the server from [Connect]. For a
// resource of your own, [Attribute] and [SQL] compare KSQL by meaning, [Identifying] aligns
// nested objects by key, [Identity] keeps a resource's identity, and [Secrets] notices a
// change to a write-only attribute.
package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// Attribute returns an optional attribute that holds one whole statement, and is compared
// by meaning. Its values are [Value]s, and Read may set it to the server's text.
func Attribute(description string) schema.StringAttribute {
	ready := SQL{}.Schema(description)
	ready.Required, ready.Optional = false, true
	return ready
}

// SQL describes a string attribute that holds KSQL.
type SQL struct {
	// Shape says which part of a statement it holds, and may have a fixed catalog.
	Shape statement.Shape
	// Attribute is its path.
	Attribute path.Path
	// Name is the path of the string attribute that holds the object's name. A
	// whole statement needs none.
	Name path.Path
	// Catalog, if set, is asked for the catalog at each comparison, so it should
	// cache. It may return nil, as before the provider is configured.
	Catalog func(context.Context) (*catalog.Catalog, error)
}

// Schema returns a required attribute with the type, the validator and both plan modifiers.
func (s SQL) Schema(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Required:      true,
		Description:   description,
		CustomType:    s.Type(),
		Validators:    []validator.String{s.Validator()},
		PlanModifiers: []planmodifier.String{s.KeepPrior(), s.RequiresReplace()},
	}
}

// Validator refuses text that is not one statement of the attribute's shape, and warns of
// what package check would refuse. Its messages give the place.
func (s SQL) Validator() validator.String {
	return stringValidator{"valid KSQL", attribute.Shape(s.Shape).Validate}
}

// NameValidator refuses text that is not one KSQL name, bare or quoted.
func NameValidator() validator.String { return stringValidator{"a KSQL name", attribute.ValidateName} }

// Remember keeps the server's text in private state, where the plan modifiers
// find it. Call it in Create and Update, and leave the planned value in state.
func (s SQL) Remember(ctx context.Context, private privateState, stored string) diag.Diagnostics {
	return writePrivate(ctx, private, storedKey(s.Attribute), attribute.Storable(stored))
}

// Refresh is [SQL.Remember] for Read. It also sets the attribute to the server's
// text, unless that matches the user's or the user has left it null. Set the name in state first.
func (s SQL) Refresh(ctx context.Context, state *tfsdk.State, private privateState, stored string) diag.Diagnostics {
	var diags diag.Diagnostics
	shape := s.shape(ctx, &diags)
	name, prior := stringAt(ctx, state, s.Name, &diags), stringAt(ctx, state, s.Attribute, &diags)
	last := readPrivate(ctx, private, storedKey(s.Attribute), &diags)
	if diags.HasError() {
		return diags
	}
	text := shape.Refresh(name.ValueString(), prior.ValueString(), last, stored)
	if imported := last == ""; text != prior.ValueString() && (imported || !prior.IsNull()) {
		diags.Append(state.SetAttribute(ctx, s.Attribute, text)...)
	}
	return append(diags, s.Remember(ctx, private, stored)...)
}

func (s SQL) shape(ctx context.Context, diags *diag.Diagnostics) attribute.Shape {
	if s.Catalog != nil {
		var err error
		s.Shape.Catalog, err = s.Catalog(ctx)
		failed(diags, "Cannot read the ksqlDB catalog", err)
	}
	return attribute.Shape(s.Shape)
}

// attributes is a config, a plan or a state.
type attributes interface {
	GetAttribute(ctx context.Context, at path.Path, target any) diag.Diagnostics
}

// stringAt reads a string of any custom type. It is null for the empty path.
func stringAt(ctx context.Context, from attributes, at path.Path, diags *diag.Diagnostics) types.String {
	if len(at.Steps()) == 0 {
		return types.StringNull()
	}
	var value attr.Value
	diags.Append(from.GetAttribute(ctx, at, &value)...)
	valuable, ok := value.(basetypes.StringValuable)
	if !ok {
		diags.AddAttributeError(at, "Not a string attribute", "The provider gave ksqldiff a path that holds no string.")
		return types.StringNull()
	}
	text, more := valuable.ToStringValue(ctx)
	diags.Append(more...)
	return text
}
