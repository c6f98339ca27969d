// This file is the Go of the first release's manual, unchanged.

package example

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

var query = framework.SQL{
	Shape:     statement.Shape{Form: statement.AfterName, Kind: identity.Stream},
	Attribute: path.Root("query"),
	Name:      path.Root("name"),
}

type stream struct {
	framework.Identity                   // framework.Identity{Kind: identity.Stream}
	server             *lifecycle.Server // lifecycle.New(c, 30*time.Second), where c is from client.New
}

type model struct {
	ID      types.String    `tfsdk:"id"`
	Name    types.String    `tfsdk:"name"`
	Query   framework.Value `tfsdk:"query"`
	QueryID types.String    `tfsdk:"query_id"`
}

func (m model) definition() lifecycle.Definition {
	return lifecycle.Definition{Shape: query.Shape, Name: m.Name.ValueString(), Text: m.Query.ValueString()}
}

func (stream) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"query": query.Schema("The text after the name."),
		"name": schema.StringAttribute{
			Required:      true,
			Validators:    []validator.String{framework.NameValidator()},
			PlanModifiers: []planmodifier.String{framework.KeepName()},
		},
		"id":       schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"query_id": schema.StringAttribute{Computed: true},
	}
}

func (stream) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	query.ModifyPlan(ctx, req, resp, path.Root("query_id")) // the computed attributes that an update can change
}

func (s stream) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var config model
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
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
	resp.Diagnostics.Append(query.Remember(ctx, resp.Private, created.Stored)...)
}

func (s stream) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state model
	key, diags := s.Key(ctx, req.State, resp.Identity)
	if resp.Diagnostics.Append(append(diags, req.State.Get(ctx, &state)...)...); resp.Diagnostics.HasError() {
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
	resp.Diagnostics.Append(query.Refresh(ctx, &resp.State, resp.Private, found.Stored)...)
}

func (s stream) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var config, state model
	key, diags := s.Key(ctx, req.State, resp.Identity)
	diags.Append(append(req.Config.Get(ctx, &config), req.State.Get(ctx, &state)...)...)
	if resp.Diagnostics.Append(diags...); diags.HasError() {
		return
	}
	updated, err := s.server.Update(ctx, key, state.Query.ValueString(), config.definition())
	if err != nil {
		resp.Diagnostics.AddError("Cannot update the stream", err.Error())
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("query_id"), updated.QueryID)...)
	resp.Diagnostics.Append(query.Remember(ctx, resp.Private, updated.Stored)...)
}

func (s stream) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	key, diags := s.Key(ctx, req.State, nil)
	if resp.Diagnostics.Append(diags...); diags.HasError() {
		return
	}
	if err := s.server.Delete(ctx, key); err != nil {
		resp.Diagnostics.AddError("Cannot delete the stream", err.Error())
	}
}

var fields = schema.ListNestedAttribute{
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

var secrets = framework.Secrets{Attribute: path.Root("secrets")} // in the schema: secrets.Schema("...")

func planConnector(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	framework.RestoreComputed(req, resp)
	secrets.ModifyPlan(ctx, req, resp, path.Root("status"))
}

func createConnector(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, sql string, send func(string) error) {
	values, diags := secrets.Get(ctx, req.Config)
	if resp.Diagnostics.Append(diags...); diags.HasError() {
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
	resp.Diagnostics.Append(secrets.Remember(ctx, resp.Private, values)...)
}
