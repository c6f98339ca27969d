package framework

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// KeepPrior plans the value in state when the configuration means the same. The
// resource also needs [SQL.ModifyPlan] or [RestoreComputed] for an empty plan.
func (s SQL) KeepPrior() planmodifier.String {
	return stringModifier{"Keeps the prior text if the new one means the same.",
		func(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
			if !isSet(req.ConfigValue) || !isSet(req.StateValue) {
				return
			}
			// The text planned now must be the one planned at apply, when the name is known.
			at := s
			at.Attribute = req.Path
			edit, _ := at.edit(ctx, req.Config, req.State, req.Private, &resp.Diagnostics)
			change, err := s.shape(ctx, &resp.Diagnostics).Compare(edit)
			if err == nil && change.Effect == attribute.Keep {
				resp.PlanValue = req.StateValue
			}
		}}
}

// RequiresReplace replaces the resource only when the server surely cannot take the edit in
// place, and warns with the reason and the hazards. An edit that the server would refuse, or
// that needs a new topic, is an error. Doubt, as about an unknown value, plans an update.
func (s SQL) RequiresReplace() planmodifier.String {
	return stringModifier{"Replaces the object if the server cannot change it in place.",
		func(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
			at := s
			at.Attribute = req.Path
			change, err := at.compare(ctx, req.Config, req.State, req.Private, &resp.Diagnostics)
			resp.RequiresReplace = resp.RequiresReplace || change.Effect == attribute.Replace
			report(&resp.Diagnostics, req.Path, change.Notes, cannotPlan, err)
		}}
}

// KeepName plans the name in state when the configuration spells it differently,
// as orders for ORDERS.
func KeepName() planmodifier.String {
	return stringModifier{"Keeps the prior spelling of the same name.",
		func(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
			if attribute.SameName(req.StateValue.ValueString(), req.ConfigValue.ValueString()) {
				resp.PlanValue = req.StateValue
			}
		}}
}

type stringModifier struct {
	described
	modify func(context.Context, planmodifier.StringRequest, *planmodifier.StringResponse)
}

func (m stringModifier) PlanModifyString(
	ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse,
) {
	if !req.State.Raw.IsNull() && !req.Plan.Raw.IsNull() { // neither a create nor a destroy
		m.modify(ctx, req, resp)
	}
}

func (s SQL) compare(
	ctx context.Context, config tfsdk.Config, state tfsdk.State, private privateState, diags *diag.Diagnostics,
) (attribute.Change, error) {
	edit, known := s.edit(ctx, config, state, private, diags)
	if !known {
		return attribute.NotKnownYet(cmp.Or(edit.PriorName, s.Attribute.String())), nil
	}
	change, err := s.shape(ctx, diags).Compare(edit)
	return change, attribute.RefusePlan(err)
}

// edit also reports whether the name and the text are known. An unknown name is
// taken to stay as it is.
func (s SQL) edit(
	ctx context.Context, config tfsdk.Config, state tfsdk.State, private privateState, diags *diag.Diagnostics,
) (attribute.Edit, bool) {
	name, desired := stringAt(ctx, config, s.Name, diags), stringAt(ctx, config, s.Attribute, diags)
	priorName := stringAt(ctx, state, s.Name, diags).ValueString()
	return attribute.Edit{
		Name: cmp.Or(name.ValueString(), priorName), PriorName: priorName,
		Prior: stringAt(ctx, state, s.Attribute, diags).ValueString(), Desired: desired.ValueString(),
		Stored: readPrivate(ctx, private, storedKey(s.Attribute), diags),
	}, !name.IsUnknown() && !desired.IsUnknown()
}

func isSet(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }
