package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
)

// object is what all the resources share.
type object struct {
	framework.Identity
	provider *ksql
	// suffix is the resource type without the provider's name.
	suffix string
}

func (o object) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + o.suffix
}

func (o object) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	key, diags := o.Key(ctx, req.State, nil)
	resp.Diagnostics.Append(diags...)
	if server := o.provider.connected(&resp.Diagnostics); !resp.Diagnostics.HasError() {
		failed(&resp.Diagnostics, "Cannot delete "+key.String(), server.Delete(ctx, key))
	}
}

// read begins a Read. It reports false if that has failed or removed the resource.
func (o object) read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) (lifecycle.Object, bool) {
	key, diags := o.Key(ctx, req.State, resp.Identity)
	resp.Diagnostics.Append(diags...)
	server := o.provider.connected(&resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return lifecycle.Object{}, false
	}
	found, err := server.Read(ctx, key)
	if errors.Is(err, lifecycle.ErrGone) {
		resp.State.RemoveResource(ctx)
		return found, false
	}
	resp.Diagnostics.Append(o.Set(ctx, &resp.State, resp.Identity, key)...)
	return found, !failed(&resp.Diagnostics, "Cannot read "+key.String(), err)
}

// create makes the object and, if it then exists, starts its state from the plan.
func (o object) create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, d lifecycle.Definition) (lifecycle.Object, bool) {
	server := o.provider.connected(&resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return lifecycle.Object{}, false
	}
	created, err := server.Create(ctx, d)
	failed(&resp.Diagnostics, "Cannot create the "+string(o.Kind), err)
	if created.Key.Name == "" {
		return created, false
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(o.Set(ctx, &resp.State, resp.Identity, created.Key)...)
	return created, true
}

// checkVacant fails the plan of a replacement whose create would fail after the
// drop, because another object is in its way.
func (o object) checkVacant(ctx context.Context, state tfsdk.State, d lifecycle.Definition, diags *diag.Diagnostics) {
	key, more := o.Key(ctx, state, nil)
	diags.Append(more...)
	if server := o.provider.server.Load(); server != nil && !diags.HasError() {
		failed(diags, "Cannot replace "+key.String(), server.CheckVacant(ctx, key, d))
	}
}

func nameAttribute(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Required: true, Description: description + " It is written as in KSQL: bare, or in backticks to keep its case.",
		Validators:    []validator.String{framework.NameValidator()},
		PlanModifiers: []planmodifier.String{framework.KeepName()},
	}
}

// lasting is a computed attribute that only a replacement changes.
func lasting(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed: true, Description: description,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

// get reads an attribute of a config, a plan or a state.
func get[T any](ctx context.Context, from interface {
	GetAttribute(context.Context, path.Path, any) diag.Diagnostics
}, at path.Path, diags *diag.Diagnostics) (value T) {
	diags.Append(from.GetAttribute(ctx, at, &value)...)
	return value
}

func set[T any](ctx context.Context, state *tfsdk.State, at path.Path, value T, diags *diag.Diagnostics) {
	diags.Append(state.SetAttribute(ctx, at, value)...)
}

// stringMap returns a map's entries but for null ones, and whether all are known.
func stringMap(m types.Map) (entries map[string]string, known bool) {
	entries, known = map[string]string{}, !m.IsUnknown()
	for key, value := range m.Elements() {
		if known = known && !value.IsUnknown(); !value.IsNull() {
			text, _ := value.(types.String)
			entries[key] = text.ValueString()
		}
	}
	return entries, known
}
