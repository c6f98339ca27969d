package provider

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// MoveState takes over a resource of the same shape from any provider, such as one
// on SDKv2. It goes by the shape, not the provider's address, which OpenTofu does
// not pass in full. The next Read fills in the rest.
func (r statementResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		var source struct {
			ID, Name, Into, Query string
			Properties            map[string]string
		}
		if !strings.HasSuffix(req.SourceTypeName, "_"+r.suffix) || req.SourceRawState == nil ||
			json.Unmarshal(req.SourceRawState.JSON, &source) != nil {
			return // the framework reports that no mover fits
		}
		name, id := source.Name, source.Name
		if !r.Kind.IsSource() {
			name, id = source.Into, source.ID
		}
		if name == "" || source.Query == "" {
			return
		}
		diags := &resp.Diagnostics
		key, err := statement.ParseID(r.Kind, id)
		if failed(diags, "Cannot move the resource", err) {
			return
		}
		diags.Append(r.Set(ctx, &resp.TargetState, resp.TargetIdentity, key)...)
		set(ctx, &resp.TargetState, r.sql.Name, name, diags)
		set(ctx, &resp.TargetState, queryPath, source.Query, diags)
		if len(source.Properties) > 0 {
			set(ctx, &resp.TargetState, propertiesPath, source.Properties, diags)
		}
	}}}
}
