package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

const sourceType, sinkType = "source", "sink"

var (
	typePath   = path.Root("type")
	configPath = path.Root("config")
	classPath  = path.Root("class")
	statusPath = path.Root("status")
	secrets    = framework.Secrets{Attribute: path.Root("secrets")}
)

type connectorResource struct{ object }

var (
	_ resource.ResourceWithIdentity       = connectorResource{}
	_ resource.ResourceWithImportState    = connectorResource{}
	_ resource.ResourceWithModifyPlan     = connectorResource{}
	_ resource.ResourceWithValidateConfig = connectorResource{}
)

type connector struct {
	ID      types.String `tfsdk:"id"`
	Name    types.String `tfsdk:"name"`
	Type    types.String `tfsdk:"type"`
	Config  types.Map    `tfsdk:"config"`
	Secrets types.Map    `tfsdk:"secrets"`
	Class   types.String `tfsdk:"class"`
	Status  types.String `tfsdk:"status"`
}

func newConnectorResource(p *ksql) connectorResource {
	return connectorResource{object{framework.Identity{Kind: identity.Connector}, p, "connector"}}
}

func (connectorResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A Kafka Connect connector. ksqlDB cannot change one, so any change replaces it.",
		Attributes: map[string]schema.Attribute{
			"id":      lasting("The kind and the name, such as connector:ORDERS_OUT."),
			"name":    nameAttribute("The name."),
			"type":    schema.StringAttribute{Required: true, Description: `"source" or "sink".`},
			"config":  schema.MapAttribute{ElementType: types.StringType, Required: true, Description: "The settings that are not secret. They are kept in state."},
			"secrets": secrets.Schema("The secret settings. They are never stored; give them from ephemeral values to keep them out of saved plans too."),
			"class":   schema.StringAttribute{Computed: true, Description: "The connector's class, as the server reports it."},
			"status":  schema.StringAttribute{Computed: true, Description: "Kafka Connect's word for its state, such as RUNNING."},
		},
	}
}

// sql returns the statement without its secrets, or "" if it is not known yet.
func (c connector) sql() (string, error) {
	config, known := stringMap(c.Config)
	if !known || c.Name.IsUnknown() || c.Type.IsUnknown() {
		return "", nil
	}
	return c.compose(config)
}

func (c connector) compose(settings map[string]string) (string, error) {
	return statement.Connector(c.Name.ValueString(), c.Type.ValueString() == sourceType, settings)
}

func (connectorResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var c connector
	if resp.Diagnostics.Append(req.Config.Get(ctx, &c)...); resp.Diagnostics.HasError() {
		return
	}
	if kind := c.Type.ValueString(); !c.Type.IsUnknown() && kind != sourceType && kind != sinkType {
		resp.Diagnostics.AddAttributeError(typePath, "Invalid connector type", `Expected "source" or "sink".`)
	}
	sql, err := c.sql()
	if hidden, _ := stringMap(c.Secrets); sql != "" {
		_, err = statement.WithSecrets(sql, hidden)
	}
	failed(&resp.Diagnostics, "Invalid connector", err)
}

// decide compares all but the secrets.
func (connectorResource) decide(ctx context.Context, config tfsdk.Config, state tfsdk.State, diags *diag.Diagnostics) statement.Decision {
	var prior, desired connector
	diags.Append(append(config.Get(ctx, &desired), state.Get(ctx, &prior)...)...)
	imported := prior.Config.IsNull()
	if imported {
		prior.Config = desired.Config
	}
	if prior.Type.IsNull() {
		prior.Type = desired.Type
	}
	after, err := desired.sql()
	if failed(diags, "Invalid connector", err) || after == "" {
		return statement.NotKnownYet()
	}
	settings, _ := stringMap(prior.Config)
	if class := prior.Class.ValueString(); imported && class != "" && !statement.SameClass(class, settings[statement.ConnectorClass]) {
		settings[statement.ConnectorClass] = class
	}
	before, _ := prior.compose(settings) // one that cannot be built is "", which is undecided
	decision := statement.Shape{Kind: identity.Connector}.Compare(statement.Edit{Prior: before, Desired: after})
	if imported && decision.Action == statement.Keep {
		return statement.Decision{Action: statement.Record, Reason: "the server never reveals a connector's settings"}
	}
	return decision
}

func (r connectorResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() || req.Plan.Raw.IsNull() {
		return
	}
	decision := r.decide(ctx, req.Config, req.State, &resp.Diagnostics)
	resp.Diagnostics.Append(framework.Diagnose(configPath, decision)...)
	framework.RestoreComputed(req, resp)
	framework.Enforce(ctx, resp, decision, classPath, statusPath)
	secrets.ModifyPlan(ctx, req, resp, classPath, statusPath)
	if decision.Action == statement.Replace {
		resp.RequiresReplace.Append(namePath, typePath, configPath)
		var desired connector
		resp.Diagnostics.Append(req.Config.Get(ctx, &desired)...)
		sql, _ := desired.sql() // decide has built it once
		r.checkVacant(ctx, req.State, lifecycle.Definition{Text: sql}, &resp.Diagnostics)
	}
}

func (r connectorResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var c connector
	hidden, more := secrets.Get(ctx, req.Config)
	diags.Append(append(more, req.Config.Get(ctx, &c)...)...)
	sql, err := c.sql()
	if err == nil {
		sql, err = statement.WithSecrets(sql, hidden)
	}
	if failed(diags, "Invalid connector", err) {
		return
	}
	if created, exists := r.create(ctx, req, resp, lifecycle.Definition{Text: sql}); exists {
		describeConnector(ctx, &resp.State, created, diags)
		diags.Append(secrets.Remember(ctx, resp.Private, hidden)...)
	}
}

func (r connectorResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	found, ok := r.read(ctx, req, resp)
	if !ok {
		return
	}
	diags := &resp.Diagnostics
	var prior connector
	diags.Append(req.State.Get(ctx, &prior)...)
	if prior.Name.IsNull() {
		set(ctx, &resp.State, namePath, found.Name, diags)
	}
	// Only what changes on the server is drift: it may call a class by its full name.
	if class := found.Connector.Class; !prior.Config.IsNull() && prior.Class.ValueString() != "" && class != "" && class != prior.Class.ValueString() {
		set(ctx, &resp.State, configPath.AtMapKey(statement.ConnectorClass), class, diags)
	}
	if kind := strings.ToLower(found.Connector.Kind); prior.Type.IsNull() && (kind == sourceType || kind == sinkType) {
		set(ctx, &resp.State, typePath, kind, diags)
	}
	describeConnector(ctx, &resp.State, found, diags)
}

// Update only ever records a configuration, as after an import.
func (r connectorResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	key, keyDiags := r.Key(ctx, req.State, resp.Identity)
	hidden, getDiags := secrets.Get(ctx, req.Config)
	rotation, compareDiags := secrets.Compare(ctx, req.Config, req.Private)
	diags.Append(append(append(keyDiags, getDiags...), compareDiags...)...)
	for _, decision := range []statement.Decision{r.decide(ctx, req.Config, req.State, diags), rotation} {
		if decision.Action != statement.Keep && decision.Action != statement.Record {
			diags.AddError("Cannot update "+key.String(), "Reason: "+decision.Reason+".\n\nNothing was dropped. Apply with -replace to drop and create it.")
		}
	}
	server := r.provider.connected(diags)
	if diags.HasError() {
		return
	}
	found, err := server.Read(ctx, key)
	if failed(diags, "Cannot read "+key.String(), err) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	describeConnector(ctx, &resp.State, found, diags)
	diags.Append(secrets.Remember(ctx, resp.Private, hidden)...)
}

func describeConnector(ctx context.Context, state *tfsdk.State, o lifecycle.Object, diags *diag.Diagnostics) {
	set(ctx, state, classPath, o.Connector.Class, diags)
	set(ctx, state, statusPath, o.Connector.Status, diags)
}
