package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// objects is a ready resource for one object.
type objects interface {
	resource.ResourceWithConfigure
	ListObjects(ctx context.Context, empty tftypes.Value) (map[identity.Key]tftypes.Value, error)
}

// lister finds all that a ready resource could import, for "terraform query".
type lister struct{ objects }

func (lister) ListResourceConfigSchema(
	_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse,
) {
	resp.Schema.Description = "Finds every object of this type on the server, but for the server's own."
	resp.Schema.Attributes = map[string]schema.Attribute{"prefix": schema.StringAttribute{
		Optional: true, Description: "Finds only those whose names, or for an insert whose IDs, start so in any case.",
	}}
}

func (l lister) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	found, err := l.ListObjects(ctx, req.NewListResult(ctx).Resource.Raw)
	var prefix types.String
	diags := req.Config.GetAttribute(ctx, path.Root("prefix"), &prefix)
	if err != nil {
		diags.AddError("Cannot list the server's objects", err.Error())
	}
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	var results []list.ListResult
	for key, state := range found {
		if !strings.HasPrefix(strings.ToUpper(key.Name), strings.ToUpper(prefix.ValueString())) {
			continue
		}
		result := req.NewListResult(ctx)
		result.DisplayName, result.Resource.Raw = key.String(), state
		result.Diagnostics = result.Identity.SetAttribute(ctx, path.Root("name"), attribute.NameOf(key))
		results = append(results, result)
	}
	slices.SortFunc(results, func(a, b list.ListResult) int { return cmp.Compare(a.DisplayName, b.DisplayName) })
	stream.Results = slices.Values(results)
}
