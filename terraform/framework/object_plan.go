package framework

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
)

// replacement goes from the plan of a resource to the two halves of its replacement, if it
// has one. Terraform plans that as a create with no state, but passes on what is private.
type replacement struct {
	Key    identity.Key   `json:"key"`
	Awaits []identity.Key `json:"awaits,omitempty"`
}

func readReplacement(ctx context.Context, private privateState, diags *diag.Diagnostics) (r replacement) {
	if data := readPrivate(ctx, private, replacesKey, diags); data != "" {
		failed(diags, "Cannot read the resource's private state", json.Unmarshal([]byte(data), &r))
	}
	return r
}

func (r *objectResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	diags, creating := &resp.Diagnostics, req.State.Raw.IsNull()
	e := r.edit(ctx, req.State, req.Config, req.Private, diags)
	// A new resource can be planned before its server is known.
	if r.server == nil && (creating || req.Plan.Raw.IsNull()) || !r.connected(diags) {
		return
	}
	if req.Plan.Raw.IsNull() {
		failed(diags, "Cannot destroy "+e.Key.String(), r.server.PlanDestroy(ctx, e.Key))
		return
	}
	if creating {
		e.Key = readReplacement(ctx, req.Private, diags).Key
		e.Replace = e.Key.Kind != ""
	}
	planned, err := r.server.Plan(ctx, e)
	name, _ := r.shape.Keys()
	report(diags, path.Root(name), planned.Notes, cannotPlan, err)
	if err != nil {
		return
	}
	next, _ := json.Marshal(replacement{e.Key, planned.Awaits}) // keys always have a text
	if e.Key.Kind != "" {
		diags.Append(writePrivate(ctx, resp.Private, replacesKey, string(next))...)
	}
	plan, state := rowOf(resp.Plan.Raw), rowOf(req.State.Raw)
	switch {
	case creating:
		r.planCreate(plan, e, planned.Forecast)
	case planned.Effect == attribute.Replace:
		r.planCreate(plan, e, planned.Forecast)
		resp.RequiresReplace.Append(path.Root(r.cause(plan, state, e)))
	default:
		r.planUpdate(plan, state, e, planned)
	}
	resp.Plan.Raw = plan.raw()
}

func (r *objectResource) planCreate(plan row, e session.Edit, f session.Forecast) {
	for _, key := range computed {
		plan.set(key, tftypes.UnknownValue)
	}
	if key, err := attribute.ParseID(r.Kind, e.Desired.Name); err == nil && r.Kind != identity.Insert {
		plan.set("id", key.String())
	}
	if f.Topic != "" {
		plan.set("topic", f.Topic)
	}
	setForecast(plan, f)
}

func setForecast(plan row, f session.Forecast) {
	if f.Columns != nil {
		plan.set("columns", list(f.Columns, column))
	}
	if f.With != nil {
		plan.set("with", table(f.With, textOrUnknown))
	}
}

func (r *objectResource) planUpdate(plan, state row, e session.Edit, planned session.Planned) {
	name, text := r.shape.Keys()
	plan.take(state, computed...)
	if attribute.SameName(e.Prior.Name, e.Desired.Name) {
		plan.take(state, name)
	}
	if e.Prior.Properties != nil && e.Desired.Properties != nil && plan.known("properties") &&
		session.ChangedProperties(e.Prior.Properties, e.Desired.Properties) == nil {
		plan.take(state, "properties")
	}
	if planned.Effect == attribute.Keep {
		if plan.known(text) {
			plan.take(state, text)
		}
		return
	}
	for _, key := range []string{"status", "class", "columns", "with"} {
		plan.set(key, tftypes.UnknownValue)
	}
	if !planned.SameQuery {
		plan.set("query_id", tftypes.UnknownValue)
	}
	for key, value := range planned.With {
		if value == "" { // the topic stays, and so do its settings
			planned.With[key] = state.table("with")[key]
		}
	}
	setForecast(plan, planned.Forecast)
}

// cause returns the attribute to blame for a replacement: an argument that is edited, or
// else a computed one, as when a source that the object reads is replaced.
func (r *objectResource) cause(plan, state row, e session.Edit) string {
	name, text := r.shape.Keys()
	if !attribute.SameName(e.Prior.Name, e.Desired.Name) {
		return name
	}
	suspects := []string{text, "type", "config", "properties", "generation", "status"}
	differs := func(key string) bool { return !plan.values[key].Equal(state.values[key]) }
	return suspects[slices.IndexFunc(suspects, differs)]
}
