package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

const cannotPlan = "Cannot plan the change"

func (r statementResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	diags := &resp.Diagnostics
	d, known := r.definition(ctx, req.Config, diags)
	creating := req.State.Raw.IsNull()
	changes := creating || r.planChange(ctx, req, resp, d)
	server := r.provider.server.Load()
	if !changes || !known || server == nil || diags.HasError() {
		return
	}
	var err error
	if d.Shape.Catalog, err = server.Planned(ctx); failed(diags, cannotPlan, err) {
		return
	}
	sql, err := d.Shape.Compose(d.Name, d.Text)
	if err != nil {
		diags.AddAttributeError(queryPath, "Invalid KSQL for this server", err.Error())
		return
	}
	if r.Kind.IsSource() {
		if creating {
			r.planCreate(ctx, server, d, diags)
		}
		failed(diags, cannotPlan, server.Expect(ctx, sql))
	}
}

// planChange plans for an object in state, and reports whether its SQL changes.
func (r statementResource) planChange(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, d lifecycle.Definition) bool {
	diags := &resp.Diagnostics
	changing := []path.Path{queryIDPath}
	if r.Kind.IsSource() {
		changing = append(changing, columnsPath, withPath)
	}
	restart := r.planProperties(ctx, req, resp)
	decision := r.sql.ModifyPlan(ctx, req, resp, changing...)
	key, more := r.Key(ctx, req.State, nil)
	diags.Append(more...)
	server := r.provider.server.Load()
	if server == nil || diags.HasError() {
		return false
	}
	stopped, err := server.Stopped(ctx, key)
	if failed(diags, cannotPlan, err) {
		return false
	}
	switch {
	case decision.Action == statement.Replace:
		r.checkVacant(ctx, req.State, d, diags)
		warnOfUsers(ctx, server, key, diags)
	case restart:
		const reason = "a query takes its properties only when it starts"
		again, _ := recreation(ctx, server, key, d, reason, diags)
		if again.Action == statement.Undecided {
			if decision.Action == statement.Undecided && !again.Refused {
				break // the new SQL may not be created, so it stays an update
			}
			again.Action, again.Reason = statement.Replace, reason
		}
		diags.Append(framework.Diagnose(propertiesPath, again)...)
		resp.RequiresReplace.Append(propertiesPath)
		warnOfUsers(ctx, server, key, diags)
	case stopped.Action == statement.Replace && decision.Action == statement.Undecided: // doubt never destroys
	case stopped.Action != statement.Keep:
		diags.Append(framework.Diagnose(queryPath, stopped)...)
		framework.Enforce(ctx, resp, stopped, changing...)
	}
	return decision.Action != statement.Keep
}

// planProperties keeps the prior spelling of the same properties, and reports
// whether a running query surely needs other ones.
func (r statementResource) planProperties(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) bool {
	diags := &resp.Diagnostics
	prior, written := get[types.Map](ctx, req.State, propertiesPath, diags), get[types.Map](ctx, req.Config, propertiesPath, diags)
	before, _ := stringMap(prior)
	after, known := stringMap(written)
	running := get[types.String](ctx, req.State, queryIDPath, diags).ValueString() != ""
	switch {
	case !known && running:
		diags.Append(framework.Diagnose(propertiesPath, statement.NotKnownYet())...)
	case !known:
	case !statement.SameProperties(before, after):
		return running
	case !prior.IsNull() && !written.IsNull():
		diags.Append(resp.Plan.SetAttribute(ctx, propertiesPath, prior)...)
	}
	return false
}

// planCreate is the last look before a drop. Terraform plans every replacement as
// a create too, whether an edit, a taint or replace_triggered_by asks for it.
func (r statementResource) planCreate(ctx context.Context, server *lifecycle.Server, d lifecycle.Definition, diags *diag.Diagnostics) {
	key, err := statement.ParseID(r.Kind, d.Name)
	if failed(diags, cannotPlan, err) {
		return
	}
	decision, exists := recreation(ctx, server, key, d, key.String()+" exists, so it has to be replaced or imported", diags)
	switch {
	case !exists:
	case decision.Refused && decision.Action != statement.NewTopic:
		diags.AddAttributeError(queryPath, "The "+string(r.Kind)+" could not be created again", "Reason: "+decision.Reason+".\n\nNothing is dropped.")
	case decision.Action != statement.Undecided:
		diags.Append(framework.Diagnose(queryPath, decision)...)
		warnOfUsers(ctx, server, key, diags)
	}
}

// recreation says what dropping and creating an object would do, if it exists.
func recreation(ctx context.Context, server *lifecycle.Server, key identity.Key, d lifecycle.Definition, reason string, diags *diag.Diagnostics) (statement.Decision, bool) {
	found, err := server.Read(ctx, key)
	if errors.Is(err, lifecycle.ErrGone) || failed(diags, cannotPlan, err) {
		return statement.Decision{}, false
	}
	d.Shape.Catalog, err = server.Planned(ctx)
	return d.Shape.Recreate(statement.Edit{Name: d.Name, Stored: found.Stored, Desired: d.Text}, reason), !failed(diags, cannotPlan, err)
}

func warnOfUsers(ctx context.Context, server *lifecycle.Server, key identity.Key, diags *diag.Diagnostics) {
	if users, err := server.Users(ctx, key); !failed(diags, cannotPlan, err) && len(users) > 0 {
		diags.AddWarning("Other objects use "+key.String(), fmt.Sprintf(
			"It can be dropped only after %v. Unless this plan replaces or destroys those too, the apply fails and leaves it as it is. "+
				"To rebuild a dependant along with it, name its generation in the dependant's replace_triggered_by.", users))
	}
}
