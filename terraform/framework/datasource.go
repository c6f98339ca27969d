package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
)

// DataSource is [Resource] for the data source of a kind, which must be stream or table.
func DataSource(kind string) func() datasource.DataSource {
	shape := attribute.ShapeOf(kind)
	return func() datasource.DataSource { return &dataSource{ready{name: kind}, shape} }
}

type dataSource struct {
	ready
	shape attribute.Shape
}

func (d *dataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + d.name
}

func (d *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.configure(req.ProviderData)
}

func (d *dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	about := attribute.Descriptions
	resp.Schema.Description = "Describes a " + d.name + " that exists, whether it is a SOURCE or not."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name":    schema.StringAttribute{Required: true, Description: about["name"]},
		"with":    schema.MapAttribute{ElementType: types.StringType, Computed: true, Description: about["with"]},
		"columns": schema.ListAttribute{ElementType: columnType, Computed: true, Description: about["columns"]},
	}
	for _, key := range []string{"id", "query", "query_id", "status", "topic"} {
		resp.Schema.Attributes[key] = schema.StringAttribute{Computed: true, Description: about[key]}
	}
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	state := rowOf(req.Config.Raw)
	key, err := attribute.ParseID(d.shape.Kind, state.text("name"))
	if failed(&resp.Diagnostics, "Invalid name", err) || !d.connected(&resp.Diagnostics) {
		return
	}
	found, err := d.server.Read(ctx, key)
	if !failed(&resp.Diagnostics, "Cannot read "+key.String(), err) {
		state.set("query", found.Arguments(session.Config{Shape: d.shape}, "").Text)
		resp.State.Raw = describe(state, found).raw()
	}
}
