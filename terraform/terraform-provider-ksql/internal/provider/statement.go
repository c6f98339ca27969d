package provider

import (
	"context"
	"crypto/rand"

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

var (
	namePath       = path.Root("name")
	queryPath      = path.Root("query")
	propertiesPath = path.Root("properties")
	queryIDPath    = path.Root("query_id")
	columnsPath    = path.Root("columns")
	topicPath      = path.Root("topic")
	withPath       = path.Root("with")
	generationPath = path.Root("generation")
)

// statementResource is a stream, a table or an INSERT INTO query: a name, and the
// text after it.
type statementResource struct {
	object
	sql framework.SQL
}

var (
	_ resource.ResourceWithIdentity    = statementResource{}
	_ resource.ResourceWithImportState = statementResource{}
	_ resource.ResourceWithModifyPlan  = statementResource{}
	_ resource.ResourceWithMoveState   = statementResource{}
)

type column struct {
	Name string `tfsdk:"name"`
	Type string `tfsdk:"type"`
	Key  bool   `tfsdk:"key"`
}

func newStatementResource(p *ksql, suffix string, kind identity.Kind, source bool) statementResource {
	sql := framework.SQL{
		Shape:     statement.Shape{Form: statement.AfterName, Kind: kind, Source: source},
		Attribute: queryPath, Name: namePath, Catalog: p.planned,
	}
	if kind == identity.Insert {
		sql.Name = path.Root("into")
	}
	return statementResource{object{framework.Identity{Kind: kind}, p, suffix}, sql}
}

func (r statementResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		"id":    lasting("The kind and the name, such as stream:ORDERS."),
		"query": r.sql.Schema("The text after the name. It is compared by meaning."),
		"properties": schema.MapAttribute{
			ElementType: types.StringType, Optional: true,
			Description: "Query properties, such as auto.offset.reset. A query takes them when it starts, so a change replaces it.",
		},
		"query_id": schema.StringAttribute{Computed: true, Description: "The ID of the running query, or empty."},
	}
	resp.Schema = schema.Schema{Description: "A ksqlDB " + string(r.Kind) + ". Deleting it keeps its topic.", Attributes: attributes}
	if !r.Kind.IsSource() {
		resp.Schema.Description = "A persistent INSERT INTO query."
		attributes["into"] = nameAttribute("The stream to write to.")
		return
	}
	attributes["name"] = nameAttribute("The name.")
	attributes["topic"] = lasting("The Kafka topic.")
	attributes["generation"] = lasting("Changes only when the object is created again. Name it in a dependant's replace_triggered_by.")
	attributes["with"] = schema.MapAttribute{
		ElementType: types.StringType, Computed: true,
		Description: "The WITH properties that the server stored, by upper-case key.",
	}
	attributes["columns"] = schema.ListNestedAttribute{
		Computed: true, Description: "The columns, in order.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{Computed: true, Description: "The exact name, unquoted."},
			"type": schema.StringAttribute{Computed: true, Description: "The KSQL type."},
			"key":  schema.BoolAttribute{Computed: true, Description: "Whether it is part of the key."},
		}},
	}
}

// definition reads the configuration, and reports whether its SQL is known. A plan
// will not do: it holds the old text wherever the new one means the same.
func (r statementResource) definition(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) (lifecycle.Definition, bool) {
	name, text := get[types.String](ctx, config, r.sql.Name, diags), get[framework.Value](ctx, config, queryPath, diags)
	properties, _ := stringMap(get[types.Map](ctx, config, propertiesPath, diags))
	d := lifecycle.Definition{Shape: r.sql.Shape, Name: name.ValueString(), Text: text.ValueString(), Properties: properties}
	return d, !name.IsUnknown() && !text.IsUnknown()
}

func (r statementResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	d, _ := r.definition(ctx, req.Config, &resp.Diagnostics)
	if created, exists := r.create(ctx, req, resp, d); exists {
		r.describe(ctx, &resp.State, created, &resp.Diagnostics)
		resp.Diagnostics.Append(r.sql.Remember(ctx, resp.Private, created.Stored)...)
	}
}

func (r statementResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	found, ok := r.read(ctx, req, resp)
	if !ok {
		return
	}
	diags := &resp.Diagnostics
	prior, _ := r.definition(ctx, tfsdk.Config(req.State), diags)
	first := get[types.String](ctx, req.State, queryIDPath, diags).IsNull() // after an import or a move
	reused, err := r.provider.server.Load().Reused(ctx, found, prior)
	if failed(diags, "Cannot read "+found.Key.String(), err) {
		return
	} else if reused && !first {
		resp.State.RemoveResource(ctx)
		return
	}
	if !statement.SameName(prior.Name, found.Name) {
		set(ctx, &resp.State, r.sql.Name, found.Name, diags)
	}
	// Restoring properties later would cost the query its offsets and state.
	if first && len(found.Properties) > 0 && get[types.Map](ctx, req.State, propertiesPath, diags).IsNull() {
		set(ctx, &resp.State, propertiesPath, found.Properties, diags)
	}
	r.describe(ctx, &resp.State, found, diags)
	live := r.sql
	live.Catalog = r.provider.server.Load().Catalog // what is only planned is no drift
	diags.Append(live.Refresh(ctx, &resp.State, resp.Private, found.Stored)...)
}

func (r statementResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	key, more := r.Key(ctx, req.State, resp.Identity)
	diags.Append(more...)
	d, _ := r.definition(ctx, req.Config, diags)
	prior := get[framework.Value](ctx, req.State, queryPath, diags)
	server := r.provider.connected(diags)
	if diags.HasError() {
		return
	}
	updated, err := server.Update(ctx, key, prior.ValueString(), d)
	if failed(diags, "Cannot update "+key.String(), err) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	r.describe(ctx, &resp.State, updated, diags)
	diags.Append(r.sql.Remember(ctx, resp.Private, updated.Stored)...)
}

// describe sets the computed attributes.
func (r statementResource) describe(ctx context.Context, state *tfsdk.State, o lifecycle.Object, diags *diag.Diagnostics) {
	set(ctx, state, queryIDPath, o.QueryID, diags)
	if !r.Kind.IsSource() {
		return
	}
	columns := make([]column, len(o.Columns))
	for i, c := range o.Columns {
		columns[i] = column(c)
	}
	set(ctx, state, columnsPath, columns, diags)
	set(ctx, state, topicPath, o.Topic, diags)
	set(ctx, state, withPath, o.With, diags)
	if get[types.String](ctx, state, generationPath, diags).ValueString() == "" {
		set(ctx, state, generationPath, rand.Text(), diags) // a server has no mark of when it made a source
	}
}
