package framework

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/ksqldiff/ksqldiff/terraform/statement"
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
			edit, _ := s.edit(ctx, req.Path, req.Config, req.State, req.Private, &resp.Diagnostics)
			if s.shape(ctx, &resp.Diagnostics).Compare(edit).Action == statement.Keep {
				resp.PlanValue = req.StateValue
			}
		}}
}

// RequiresReplace replaces the resource only when the server surely cannot take
// the edit in place, and warns with the reason and the hazards. An edit that needs
// a new topic is an error. Doubt, as about an unknown value, plans an update.
func (s SQL) RequiresReplace() planmodifier.String {
	return stringModifier{"Replaces the object if the server cannot change it in place.",
		func(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
			decision := s.decide(ctx, req.Path, req.Config, req.State, req.Private, &resp.Diagnostics)
			resp.RequiresReplace = resp.RequiresReplace || decision.Action == statement.Replace
			resp.Diagnostics.Append(Diagnose(req.Path, decision)...)
		}}
}

// KeepName plans the name in state when the configuration spells it differently,
// as orders for ORDERS.
func KeepName() planmodifier.String {
	return stringModifier{"Keeps the prior spelling of the same name.",
		func(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
			if statement.SameName(req.StateValue.ValueString(), req.ConfigValue.ValueString()) {
				resp.PlanValue = req.StateValue
			}
		}}
}

// Diagnose returns what the user should be told of a decision on an attribute.
func Diagnose(at path.Path, decision statement.Decision) (diags diag.Diagnostics) {
	switch summary, detail := decision.Message(); {
	case decision.Action == statement.NewTopic:
		diags.AddAttributeError(at, summary, detail)
	case summary != "":
		diags.AddAttributeWarning(at, summary, detail)
	}
	return diags
}

type stringModifier struct {
	described
	modify func(context.Context, planmodifier.StringRequest, *planmodifier.StringResponse)
}

func (m stringModifier) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if !req.State.Raw.IsNull() && !req.Plan.Raw.IsNull() { // neither a create nor a destroy
		m.modify(ctx, req, resp)
	}
}

func (s SQL) decide(ctx context.Context, at path.Path, config tfsdk.Config, state tfsdk.State, private Private, diags *diag.Diagnostics) statement.Decision {
	edit, known := s.edit(ctx, at, config, state, private, diags)
	if !known {
		return statement.NotKnownYet()
	}
	if stringAt(ctx, config, at, diags).IsNull() && stringAt(ctx, state, at, diags).IsNull() {
		return statement.Decision{Action: statement.Keep}
	}
	return s.shape(ctx, diags).Compare(edit)
}

// edit also reports whether the name and the text are known. An unknown name is
// taken to stay as it is.
func (s SQL) edit(ctx context.Context, at path.Path, config tfsdk.Config, state tfsdk.State, private Private, diags *diag.Diagnostics) (statement.Edit, bool) {
	name, desired := stringAt(ctx, config, s.Name, diags), stringAt(ctx, config, at, diags)
	priorName := stringAt(ctx, state, s.Name, diags).ValueString()
	s.Attribute = at
	return statement.Edit{
		Name: cmp.Or(name.ValueString(), priorName), PriorName: priorName,
		Prior: stringAt(ctx, state, at, diags).ValueString(), Desired: desired.ValueString(),
		Stored: readPrivate(ctx, private, s.privateKey(), diags),
	}, !name.IsUnknown() && !desired.IsUnknown()
}

func isSet(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }
