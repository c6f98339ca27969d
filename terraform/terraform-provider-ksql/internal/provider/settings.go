package provider

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
	schemas "github.com/ksqldiff/ksqldiff/schema"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
)

type settings struct {
	URL               types.String `tfsdk:"url"`
	Username          types.String `tfsdk:"username"`
	Password          types.String `tfsdk:"password"`
	Token             types.String `tfsdk:"token"`
	RegistryURL       types.String `tfsdk:"registry_url"`
	ConnectURL        types.String `tfsdk:"connect_url"`
	Schemas           types.String `tfsdk:"schemas"`
	Compatibility     types.String `tfsdk:"compatibility"`
	Functions         []string     `tfsdk:"functions"`
	DependencyTimeout types.String `tfsdk:"dependency_timeout"`
}

func (ksql) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	text := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Description: description}
	}
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, Description: description}
	}
	resp.Schema.Description = "Manages ksqlDB. It compares SQL by meaning, and a wrong edit fails the plan."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"url":      text("The server's address. The default is `KSQLDB_URL`."),
		"username": text("A user or an API key. The default is `KSQLDB_USERNAME`."),
		"password": secret("Its password or secret. The default is `KSQLDB_PASSWORD`."),
		"token":    secret("A bearer token. The default is `KSQLDB_TOKEN`."),
		"registry_url": text("The address of Schema Registry, for inferred columns and compatibility. " +
			"Credentials come from the `SCHEMA_REGISTRY_` variables."),
		"connect_url": text("The address of Kafka Connect, to compare connectors and edit them in place. " +
			"Credentials come from the `KAFKA_CONNECT_` variables."),
		"schemas":       text("A folder of schemas, such as `orders-value.avsc`, to use with no registry."),
		"compatibility": text("The level to assume with no registry. The default is `BACKWARD`."),
		"functions": schema.ListAttribute{
			ElementType: types.StringType, Optional: true,
			Description: "The user-defined functions, for a server that does not list its own. Any other is then an error.",
		},
		"dependency_timeout": text("How long a create waits for its sources to appear, and a delete for its readers " +
			"to go. The default is `" + session.DefaultPatience.String() + "`."),
	}
}

func (ksql) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if !req.Config.Raw.IsFullyKnown() {
		return // new resources can be planned before their server exists
	}
	var s settings
	resp.Diagnostics.Append(req.Config.Get(ctx, &s)...)
	if resp.Diagnostics.HasError() {
		return
	}
	server, err := s.server()
	if err != nil {
		resp.Diagnostics.AddError("Invalid provider configuration", err.Error())
		return
	}
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData = server, server, server
}

func (s settings) server() (*lifecycle.Server, error) {
	patience, err := time.ParseDuration(cmp.Or(s.DependencyTimeout.ValueString(), session.DefaultPatience.String()))
	if err != nil || patience < 0 {
		return nil, errors.New("dependency_timeout takes a duration such as 30s or 2m")
	}
	c, err := s.client()
	known, knownErr := s.catalog()
	var registry *client.Registry
	var connect *client.Connect
	var registryErr, connectErr error
	if url := s.RegistryURL.ValueString(); url != "" {
		registry, registryErr = client.NewRegistry(url, client.FromEnvironment())
	}
	if url := s.ConnectURL.ValueString(); url != "" {
		connect, connectErr = client.NewConnect(url, client.FromEnvironment())
	}
	server := lifecycle.New(c, patience, lifecycle.WithOutside(known, registry, connect))
	return server, errors.Join(err, knownErr, registryErr, connectErr)
}

func (s settings) client() (*client.Client, error) {
	url := cmp.Or(s.URL.ValueString(), os.Getenv("KSQLDB_URL"))
	if url == "" {
		return nil, errors.New("set url, or KSQLDB_URL")
	}
	options := []client.Option{client.FromEnvironment()}
	if !s.Username.IsNull() || !s.Password.IsNull() {
		options = append(options, client.WithBasicAuth(
			cmp.Or(s.Username.ValueString(), os.Getenv("KSQLDB_USERNAME")),
			cmp.Or(s.Password.ValueString(), os.Getenv("KSQLDB_PASSWORD"))))
	}
	if !s.Token.IsNull() {
		options = append(options, client.WithBearerToken(s.Token.ValueString()))
	}
	return client.New(url, options...)
}

func (s settings) catalog() (known catalog.Settings, err error) {
	known.Compatibility = strings.ToUpper(cmp.Or(s.Compatibility.ValueString(), "BACKWARD"))
	if !registry.IsLevel(known.Compatibility) {
		return known, errors.New("compatibility takes NONE, or BACKWARD, FORWARD or FULL, with or without _TRANSITIVE")
	}
	known.AllFunctions, known.Functions = s.Functions != nil, map[string]catalog.Function{}
	for _, name := range s.Functions {
		known.Functions[strings.ToUpper(name)] = catalog.Function{}
	}
	if folder := s.Schemas.ValueString(); folder != "" {
		known.Schemas, err = schemas.Dir(folder)
	}
	return known, err
}
