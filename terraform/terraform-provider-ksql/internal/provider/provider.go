// Package provider joins the framework adapter, which plans, to package
// lifecycle, which applies.
package provider

import (
	"cmp"
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
)

const (
	urlVariable              = "KSQLDB_URL"
	defaultDependencyTimeout = "30s"
)

// New returns the provider.
func New() provider.Provider { return &ksql{} }

// ksql is shared with its resources from the start, not through Configure, since
// the framework builds their schemas, which ask for the catalog, before that.
type ksql struct {
	// server is nil until the provider's configuration is known.
	server atomic.Pointer[lifecycle.Server]
}

var _ provider.ProviderWithFunctions = (*ksql)(nil)

type settings struct {
	URL               types.String `tfsdk:"url"`
	Username          types.String `tfsdk:"username"`
	Password          types.String `tfsdk:"password"`
	Token             types.String `tfsdk:"token"`
	DependencyTimeout types.String `tfsdk:"dependency_timeout"`
}

func (*ksql) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "ksql"
}

func (*ksql) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "Manages ksqlDB streams, tables, INSERT INTO queries and connectors, comparing SQL by meaning.",
		Attributes: map[string]schema.Attribute{
			"url":      schema.StringAttribute{Optional: true, Description: "The server's address. The default is " + urlVariable + "."},
			"username": schema.StringAttribute{Optional: true, Description: "A user or an API key. The default is KSQLDB_USERNAME."},
			"password": schema.StringAttribute{Optional: true, Sensitive: true, Description: "Its password or secret. The default is KSQLDB_PASSWORD."},
			"token":    schema.StringAttribute{Optional: true, Sensitive: true, Description: "A bearer token. The default is KSQLDB_TOKEN."},
			"dependency_timeout": schema.StringAttribute{Optional: true, Description: "How long a create waits for its sources " +
				"to appear, and a delete for its readers to go. The default is " + defaultDependencyTimeout + "."},
		},
	}
}

func (p *ksql) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	p.server.Store(nil)
	var s settings
	if resp.Diagnostics.Append(req.Config.Get(ctx, &s)...); resp.Diagnostics.HasError() || !req.Config.Raw.IsFullyKnown() {
		return // new resources can be planned before their server exists
	}
	patience, err := time.ParseDuration(cmp.Or(s.DependencyTimeout.ValueString(), defaultDependencyTimeout))
	if err != nil || patience < 0 {
		resp.Diagnostics.AddAttributeError(path.Root("dependency_timeout"), "Invalid duration", "Expected a duration such as 30s or 2m.")
		return
	}
	url := cmp.Or(s.URL.ValueString(), os.Getenv(urlVariable))
	if url == "" {
		resp.Diagnostics.AddAttributeError(path.Root("url"), "No ksqlDB server", "Set url, or "+urlVariable+".")
		return
	}
	options := []client.Option{client.FromEnvironment()}
	if !s.Username.IsNull() || !s.Password.IsNull() {
		options = append(options, client.WithBasicAuth(
			cmp.Or(s.Username.ValueString(), os.Getenv("KSQLDB_USERNAME")), cmp.Or(s.Password.ValueString(), os.Getenv("KSQLDB_PASSWORD"))))
	}
	if !s.Token.IsNull() {
		options = append(options, client.WithBearerToken(s.Token.ValueString()))
	}
	c, err := client.New(url, options...)
	if !failed(&resp.Diagnostics, "Invalid provider configuration", err) {
		p.server.Store(lifecycle.New(c, patience))
	}
}

func (p *ksql) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return newStatementResource(p, "stream", identity.Stream, false) },
		func() resource.Resource { return newStatementResource(p, "table", identity.Table, false) },
		func() resource.Resource { return newStatementResource(p, "source_stream", identity.Stream, true) },
		func() resource.Resource { return newStatementResource(p, "source_table", identity.Table, true) },
		func() resource.Resource { return newStatementResource(p, "insert", identity.Insert, false) },
		func() resource.Resource { return newConnectorResource(p) },
	}
}

func (*ksql) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (*ksql) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return normalizeFunction{} }}
}

// planned is the catalog that a plan is judged against.
func (p *ksql) planned(ctx context.Context) (*catalog.Catalog, error) {
	if server := p.server.Load(); server != nil {
		return server.Planned(ctx)
	}
	return nil, nil
}

// connected returns the server, or adds an error.
func (p *ksql) connected(diags *diag.Diagnostics) *lifecycle.Server {
	server := p.server.Load()
	if server == nil {
		diags.AddError("The provider is not configured", "Its configuration is not known yet. Apply what it depends on first, with -target.")
	}
	return server
}

// failed adds err, if any, and reports whether there has been an error so far.
func failed(diags *diag.Diagnostics, summary string, err error) bool {
	if err != nil {
		diags.AddError(summary, err.Error())
	}
	return diags.HasError()
}
