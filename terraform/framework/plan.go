package framework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// ModifyPlan finishes what the plan modifiers began, and returns their decision.
// Call it from the resource's ModifyPlan. It calls [RestoreComputed] and then
// [Enforce], which covers a change on the server that the text in state does not
// show. changing names the computed attributes that an update can change.
func (s SQL) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, changing ...path.Path) statement.Decision {
	if req.State.Raw.IsNull() || req.Plan.Raw.IsNull() {
		return statement.Decision{Action: statement.Keep}
	}
	RestoreComputed(req, resp)
	decision := s.decide(ctx, s.Attribute, req.Config, req.State, req.Private, &resp.Diagnostics)
	if decision.Action == statement.Replace && len(s.Name.Steps()) > 0 {
		resp.RequiresReplace.Append(s.Name)
	}
	Enforce(ctx, resp, decision, changing...)
	return decision
}

// Enforce makes a plan carry out a decision even if no configured value changes,
// by marking the given computed attributes unknown. Terraform would otherwise plan
// nothing. Call it after [RestoreComputed].
func Enforce(ctx context.Context, resp *resource.ModifyPlanResponse, decision statement.Decision, changing ...path.Path) {
	if decision.Action == statement.Keep {
		return
	}
	for _, at := range changing {
		kind, diags := resp.Plan.Schema.TypeAtPath(ctx, at)
		if resp.Diagnostics.Append(diags...); diags.HasError() {
			return
		}
		unknown, err := kind.ValueFromTerraform(ctx, tftypes.NewValue(kind.TerraformType(ctx), tftypes.UnknownValue))
		if err != nil {
			resp.Diagnostics.AddAttributeError(at, "Cannot mark the attribute unknown", err.Error())
			return
		}
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, at, unknown)...)
	}
	if decision.Action == statement.Replace {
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
		if config.As(&configured) != nil || plan.As(&planned) != nil || state.As(&prior) != nil || len(planned) != len(prior) {
			return false
		}
		for key, value := range planned {
			before, had := prior[key]
			// A map may have been planned with the prior keys in place of the configured ones.
			if written, has := configured[key]; !had || has && !unchanged(written, value, before) || !has && !value.Equal(before) {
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
