package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// ModifyPlan finishes what the plan modifiers began. Call it from the resource's ModifyPlan.
// It calls [RestoreComputed], and also plans a change on the server that the text in state
// does not show. changing names the computed attributes that an update can change.
func (s SQL) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, changing ...path.Path,
) {
	if req.State.Raw.IsNull() || req.Plan.Raw.IsNull() {
		return
	}
	RestoreComputed(req, resp)
	change, _ := s.compare(ctx, req.Config, req.State, req.Private, &resp.Diagnostics) // the modifiers report it
	if change.Effect == attribute.Replace && len(s.Name.Steps()) > 0 {
		resp.RequiresReplace.Append(s.Name)
	}
	enforce(ctx, resp, change.Effect, changing)
}

// enforce makes a plan have an effect even if no configured value changes, by marking
// computed attributes unknown.
func enforce(ctx context.Context, resp *resource.ModifyPlanResponse, effect attribute.Effect, changing []path.Path) {
	if effect == attribute.Keep {
		return
	}
	for _, at := range changing {
		kind, diags := resp.Plan.Schema.TypeAtPath(ctx, at)
		resp.Diagnostics.Append(diags...)
		if diags.HasError() {
			return
		}
		unknown, err := kind.ValueFromTerraform(ctx, tftypes.NewValue(kind.TerraformType(ctx), tftypes.UnknownValue))
		if failed(&resp.Diagnostics, cannotPlan, err) {
			return
		}
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, at, unknown)...)
	}
	if effect == attribute.Replace {
		resp.RequiresReplace.Append(changing...)
	}
}

// RestoreComputed plans the prior state if all that differs from it is computed
// attributes gone unknown. The framework marks them so before any plan modifier
// has had the chance to find that nothing changes.
func RestoreComputed(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !req.State.Raw.IsNull() && !resp.Plan.Raw.IsNull() && unchanged(req.Config.Raw, resp.Plan.Raw, req.State.Raw) {
		resp.Plan.Raw = req.State.Raw.Copy()
	}
}

// unchanged reports whether plan is state, but for what is unknown and not configured.
func unchanged(config, plan, state tftypes.Value) bool {
	if !plan.IsKnown() {
		return config.IsNull()
	}
	if config.IsNull() || plan.IsNull() || state.IsNull() {
		return plan.Equal(state)
	}
	switch plan.Type().(type) {
	case tftypes.Object, tftypes.Map:
		var configured, planned, prior map[string]tftypes.Value
		if config.As(&configured) != nil || plan.As(&planned) != nil || state.As(&prior) != nil ||
			len(planned) != len(prior) {
			return false
		}
		for key, value := range planned {
			before, had := prior[key]
			// A map may have been planned with the prior keys in place of the configured ones.
			written, has := configured[key]
			if !had || has && !unchanged(written, value, before) || !has && !value.Equal(before) {
				return false
			}
		}
		return true
	case tftypes.List, tftypes.Tuple:
		var configured, planned, prior []tftypes.Value
		if config.As(&configured) != nil || plan.As(&planned) != nil || state.As(&prior) != nil ||
			len(planned) != len(prior) || len(configured) != len(prior) {
			return false
		}
		for i := range planned {
			if !unchanged(configured[i], planned[i], prior[i]) {
				return false
			}
		}
		return true
	}
	return plan.Equal(state) // the elements of a set cannot be paired; see Identifying
}
