package framework

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
)

// scriptResource is a whole script or folder.
type scriptResource struct{ ready }

func (*scriptResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	texts := types.StringType
	resp.Schema = schema.Schema{
		Description: "A whole script or folder, applied as by the ksqldiff command. It removes only what it has made.",
		Blocks:      map[string]schema.Block{"timeouts": timeouts.BlockAll(ctx)},
		Attributes: map[string]schema.Attribute{
			"sql": schema.StringAttribute{Optional: true, Description: "The statements. They are kept in state."},
			"paths": schema.ListAttribute{
				ElementType: texts, Optional: true, Description: "Files and folders of .sql and .ksql files, read before `sql`.",
			},
			"variables": schema.MapAttribute{ElementType: texts, Optional: true, Description: "The scripts' variables."},
			"secrets":   Secrets{}.Schema("More variables, for connectors' secret settings. They are never stored."),
			"allow":     allowAttribute("The hazards to accept. A plan with any other fails."),
			"id":        schema.StringAttribute{Computed: true, Description: "A random ID."},
			"steps": schema.ListAttribute{
				ElementType: texts, Computed: true, Description: "The statements that the plan sends, with secrets redacted.",
			},
			"objects": schema.ListAttribute{
				ElementType: texts, Computed: true, Description: "The IDs of the objects that it has made.",
			},
		},
	}
}

func (*scriptResource) ValidateConfig(
	_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	config := rowOf(req.Config.Raw)
	validateAllow(config, &resp.Diagnostics)
	if config.values["sql"].IsNull() && config.values["paths"].IsNull() {
		failed(&resp.Diagnostics, "No scripts", errors.New("set sql, paths or both"))
	}
}

func scriptOf(config row, diags *diag.Diagnostics) session.Script {
	files, err := script.ReadFiles(config.list("paths")...)
	failed(diags, "Cannot read the scripts", err)
	return session.Script{
		Files:     append(files, script.File{Name: "sql", Text: config.text("sql")}),
		Variables: config.table("variables"), Secrets: config.table("secrets"), Allow: config.list("allow"),
	}
}

func readMemory(ctx context.Context, private privateState, diags *diag.Diagnostics) (memory session.Memory) {
	if data := readPrivate(ctx, private, scriptKey, diags); data != "" {
		failed(diags, "Cannot read the resource's private state", json.Unmarshal([]byte(data), &memory))
	}
	return memory
}

func writeMemory(ctx context.Context, state row, private privateState, memory session.Memory) diag.Diagnostics {
	state.set("objects", list(memory.Made, func(key identity.Key) tftypes.Value { return text(key.String()) }))
	data, _ := json.Marshal(memory) // keys always have a text
	return writePrivate(ctx, private, scriptKey, string(data))
}

func (r *scriptResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	diags, config, state := &resp.Diagnostics, rowOf(req.Config.Raw), rowOf(req.State.Raw)
	if req.Plan.Raw.IsNull() || r.server == nil {
		return
	}
	plan := rowOf(resp.Plan.Raw)
	defer func() { resp.Plan.Raw = plan.raw() }()
	plan.set("steps", tftypes.UnknownValue)
	plan.set("objects", tftypes.UnknownValue)
	var memory session.Memory
	if !req.State.Raw.IsNull() {
		plan.take(state, "id")
		memory = readMemory(ctx, req.Private, diags)
	}
	if !req.Config.Raw.IsFullyKnown() {
		return // the apply goes by allow, and starts with a dry run
	}
	scripts := scriptOf(config, diags)
	if diags.HasError() {
		return
	}
	planned, err := r.server.PlanScript(ctx, scripts, memory)
	switch {
	case err != nil:
	case len(planned.Steps) == 0 && !req.State.Raw.IsNull():
		plan.take(state, "steps", "objects")
		if config.text("sql") != "" && state.text("sql") != "" { // a new spelling plans nothing
			plan.take(state, "sql")
		}
	case planned.Settled:
		plan.set("steps", list(planned.Steps, text))
	case len(planned.Steps) > 0:
		planned.Notes = append(planned.Notes, attribute.Note{
			Summary: "The steps, as far as they are known before the apply", Detail: strings.Join(planned.Steps, "\n"),
		})
	}
	report(diags, path.Empty(), planned.Notes, cannotPlan, err)
}

func (r *scriptResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	ctx, cancel := limit(ctx, req.Config, &resp.Diagnostics, timeouts.Value.Create)
	defer cancel()
	r.apply(ctx, req.Config, req.Plan, &resp.State, resp.Private, &resp.Diagnostics)
}

func (r *scriptResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	ctx, cancel := limit(ctx, req.Config, &resp.Diagnostics, timeouts.Value.Update)
	defer cancel()
	r.apply(ctx, req.Config, req.Plan, &resp.State, resp.Private, &resp.Diagnostics)
}

func (r *scriptResource) apply(ctx context.Context, config tfsdk.Config, plan tfsdk.Plan,
	state *tfsdk.State, private privateState, diags *diag.Diagnostics,
) {
	scripts, memory := scriptOf(rowOf(config.Raw), diags), readMemory(ctx, private, diags)
	if !r.connected(diags) {
		return
	}
	memory, err := r.server.ApplyScript(ctx, scripts, memory)
	switch {
	case !failed(diags, "Cannot apply the scripts", err):
	case !state.Raw.IsNull():
		prior := rowOf(state.Raw)
		diags.Append(writeMemory(ctx, prior, private, memory)...)
		state.Raw = prior.raw()
		return
	case len(memory.Made) == 0:
		return
	}
	actual := rowOf(plan.Raw)
	actual.set("id", rand.Text())
	actual.set("steps", []tftypes.Value{})
	diags.Append(writeMemory(ctx, actual, private, memory)...)
	state.Raw = fill(plan.Raw, actual)
}

func (r *scriptResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags, state := &resp.Diagnostics, rowOf(req.State.Raw)
	ctx, cancel := limit(ctx, req.State, diags, timeouts.Value.Read)
	defer cancel()
	memory := readMemory(ctx, req.Private, diags)
	if !r.connected(diags) {
		return
	}
	left, err := r.server.RefreshScript(ctx, memory.Made)
	if !failed(diags, "Cannot read the server", err) {
		memory.Made = left
		diags.Append(writeMemory(ctx, state, resp.Private, memory)...)
		state.set("steps", []tftypes.Value{}) // so that a plan shows its own alone
		resp.State.Raw = state.raw()
	}
}

func (r *scriptResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	ctx, cancel := limit(ctx, req.State, diags, timeouts.Value.Delete)
	defer cancel()
	if memory := readMemory(ctx, req.Private, diags); r.connected(diags) {
		failed(diags, "Cannot remove the scripts' objects", r.server.DeleteScript(ctx, memory.Made))
	}
}
