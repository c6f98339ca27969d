// Package provider gives the framework adapter's ready resources their server.
package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
)

// New returns the provider, at a version.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return ksql{version} }
}

type ksql struct{ version string }

var objectKinds = []string{"stream", "table", "source_stream", "source_table", "insert", "type", "connector"}

func (p ksql) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "ksql", p.version
}

func (ksql) Resources(context.Context) (all []func() resource.Resource) {
	for _, kind := range append(slices.Clip(objectKinds), "script") {
		all = append(all, framework.Resource(kind))
	}
	return all
}

func (ksql) ListResources(context.Context) (all []func() list.ListResource) {
	for _, kind := range objectKinds {
		all = append(all, func() list.ListResource { return lister{framework.Resource(kind)().(objects)} })
	}
	return all
}

func (ksql) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{framework.DataSource("stream"), framework.DataSource("table")}
}

func (ksql) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return normalizeFunction{} }}
}
