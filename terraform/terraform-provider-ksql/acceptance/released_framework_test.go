package acceptance_test

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// This is the Go of the first release's manual, with a prefix on its names. It must go on working.

var fwQuery = framework.SQL{
	Shape:     statement.Shape{Form: statement.AfterName, Kind: identity.Stream},
	Attribute: path.Root("query"),
	Name:      path.Root("name"),
}

type fwStream struct {
	framework.Identity                   // framework.Identity{Kind: identity.Stream}
	server             *lifecycle.Server // lifecycle.New(c, 30*time.Second), where c is from client.New
}

type fwModel struct {
	ID      types.String    `tfsdk:"id"`
	Name    types.String    `tfsdk:"name"`
	Query   framework.Value `tfsdk:"query"`
	QueryID types.String    `tfsdk:"query_id"`
}

func (m fwModel) definition() lifecycle.Definition {
	return lifecycle.Definition{Shape: fwQuery.Shape, Name: m.Name.ValueString(), Text: m.Query.ValueString()}
}

func (fwStream) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"query": fwQuery.Schema("The text after the name."),
		"name": schema.StringAttribute{
			Required:      true,
			Validators:    []validator.String{framework.NameValidator()},
			PlanModifiers: []planmodifier.String{framework.KeepName()},
		},
		"id": schema.StringAttribute{
			Computed:      true,
			PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
		},
		"query_id": schema.StringAttribute{Computed: true},
	}
}

func (fwStream) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	fwQuery.ModifyPlan(ctx, req, resp, path.Root("query_id")) // the computed attributes that an update can change
}

func (s fwStream) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var config fwModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if resp.Diagnostics.HasError() {
		return
	}
	created, err := s.server.Create(ctx, config.definition())
	if err != nil {
		resp.Diagnostics.AddError("Cannot create the stream", err.Error())
	}
	if created.Key.Name == "" { // nothing was made
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("query_id"), created.QueryID)...)
	resp.Diagnostics.Append(s.Set(ctx, &resp.State, resp.Identity, created.Key)...)
	resp.Diagnostics.Append(fwQuery.Remember(ctx, resp.Private, created.Stored)...)
}

func (s fwStream) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state fwModel
	key, diags := s.Key(ctx, req.State, resp.Identity)
	resp.Diagnostics.Append(append(diags, req.State.Get(ctx, &state)...)...)
	if resp.Diagnostics.HasError() {
		return
	}
	found, err := s.server.Read(ctx, key)
	if errors.Is(err, lifecycle.ErrGone) {
		resp.State.RemoveResource(ctx)
		return
	} else if err != nil {
		resp.Diagnostics.AddError("Cannot read the stream", err.Error())
		return
	}
	if state.Name.IsNull() { // an import
		state.Name = types.StringValue(found.Name)
	}
	state.QueryID = types.StringValue(found.QueryID)
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	resp.Diagnostics.Append(fwQuery.Refresh(ctx, &resp.State, resp.Private, found.Stored)...)
}

func (s fwStream) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var config, state fwModel
	key, diags := s.Key(ctx, req.State, resp.Identity)
	diags.Append(append(req.Config.Get(ctx, &config), req.State.Get(ctx, &state)...)...)
	resp.Diagnostics.Append(diags...)
	if diags.HasError() {
		return
	}
	updated, err := s.server.Update(ctx, key, state.Query.ValueString(), config.definition())
	if err != nil {
		resp.Diagnostics.AddError("Cannot update the stream", err.Error())
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("query_id"), updated.QueryID)...)
	resp.Diagnostics.Append(fwQuery.Remember(ctx, resp.Private, updated.Stored)...)
}

func (s fwStream) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	key, diags := s.Key(ctx, req.State, nil)
	resp.Diagnostics.Append(diags...)
	if diags.HasError() {
		return
	}
	if err := s.server.Delete(ctx, key); err != nil {
		resp.Diagnostics.AddError("Cannot delete the stream", err.Error())
	}
}

var fwFields = schema.ListNestedAttribute{
	Required: true,
	PlanModifiers: []planmodifier.List{framework.Identifying{
		Keys:      []string{"name"},
		Canonical: map[string]func(string) string{"name": statement.CanonicalName, "type": statement.CanonicalType},
	}},
	NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true},
		"type": schema.StringAttribute{Required: true},
		"id":   schema.StringAttribute{Computed: true},
	}},
}

var fwSecrets = framework.Secrets{Attribute: path.Root("secrets")} // in the schema: secrets.Schema("...")

func planConnector(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	framework.RestoreComputed(req, resp)
	fwSecrets.ModifyPlan(ctx, req, resp, path.Root("status"))
}

func createConnector(
	ctx context.Context,
	req resource.CreateRequest,
	resp *resource.CreateResponse,
	sql string,
	send func(string) error,
) {
	values, diags := fwSecrets.Get(ctx, req.Config)
	resp.Diagnostics.Append(diags...)
	if diags.HasError() {
		return
	}
	sql, err := statement.WithSecrets(sql, values)
	if err == nil {
		err = send(sql) // package client keeps the values out of its errors
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot create the connector", err.Error())
		return
	}
	resp.Diagnostics.Append(fwSecrets.Remember(ctx, resp.Private, values)...)
}

// releasedStream returns the manual's resource, with what the manual leaves out.
func releasedStream() resource.Resource {
	return &fwStream{Identity: framework.Identity{Kind: identity.Stream}}
}

func (fwStream) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_stream"
}

func (s *fwStream) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	s.server, _ = req.ProviderData.(*lifecycle.Server)
}

// These have only to compile.
var _, _, _ = fwFields, planConnector, createConnector
