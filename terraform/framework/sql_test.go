package framework_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

const (
	written = "as select k, v from a where v = 'ok'"
	stored  = "CREATE STREAM B WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='B', PARTITIONS=1, REPLICAS=1) " +
		"AS SELECT\n  A.K K,\n  A.V V\nFROM A A\nWHERE (A.V = 'ok')\nEMIT CHANGES;"
	// unknown and null stand for those values in a row.
	unknown, null = "<unknown>", "<null>"
)

var (
	ctx   = context.Background()
	query = framework.SQL{
		Shape:     statement.Shape{Form: statement.AfterName, Kind: identity.Stream},
		Attribute: path.Root("query"), Name: path.Root("name"),
	}
	stream = schema.Schema{Attributes: map[string]schema.Attribute{
		"id":    schema.StringAttribute{Computed: true},
		"name":  schema.StringAttribute{Required: true},
		"query": query.Schema(""),
	}}
)

func text(s string) types.String {
	switch s {
	case unknown:
		return types.StringUnknown()
	case null:
		return types.StringNull()
	}
	return types.StringValue(s)
}

func value(sql string) framework.Value {
	typed, _ := query.Type().ValueFromString(ctx, text(sql))
	return typed.(framework.Value)
}

func row(id, name, sql string) tftypes.Value {
	values := map[string]tftypes.Value{}
	for key, s := range map[string]string{"id": id, "name": name, "query": sql} {
		values[key], _ = text(s).ToTerraformValue(ctx)
	}
	return tftypes.NewValue(stream.Type().TerraformType(ctx), values)
}

func edit(prior, desired string) planmodifier.StringRequest {
	return planmodifier.StringRequest{
		Path:   query.Attribute,
		Config: tfsdk.Config{Schema: stream, Raw: row(null, "b", desired)}, ConfigValue: text(desired),
		Plan: tfsdk.Plan{Schema: stream, Raw: row(unknown, "b", desired)}, PlanValue: text(desired),
		State: tfsdk.State{Schema: stream, Raw: row("stream:B", "b", prior)}, StateValue: text(prior),
	}
}

func modify(s framework.SQL, req planmodifier.StringRequest) planmodifier.StringResponse {
	resp := planmodifier.StringResponse{PlanValue: req.PlanValue}
	s.KeepPrior().PlanModifyString(ctx, req, &resp)
	s.RequiresReplace().PlanModifyString(ctx, req, &resp)
	return resp
}

type private map[string][]byte

func (p private) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) { return p[key], nil }

func (p private) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	p[key] = value
	return nil
}

func TestModifiers(t *testing.T) {
	for _, test := range []struct {
		desired       string
		keep, replace bool
		warning       string
	}{
		{desired: "AS SELECT K,V\nFROM A WHERE V='ok';\n", keep: true},
		{desired: "as select k, v from a where v = 'OK'"},
		{desired: "as select k from a", replace: true, warning: "offsets_reset"},
		{desired: "as select k, v from z", warning: "nothing is dropped"},
		{desired: unknown, warning: "not known until apply"},
	} {
		resp := modify(query, edit(written, test.desired))
		var warning string
		for _, d := range resp.Diagnostics.Warnings() {
			warning += d.Detail()
		}
		if resp.Diagnostics.HasError() || resp.PlanValue.Equal(text(written)) != test.keep ||
			resp.RequiresReplace != test.replace ||
			!strings.Contains(warning, test.warning) ||
			(warning == "") != (test.warning == "") {
			t.Errorf("%q gives %+v", test.desired, resp)
		}
	}
}

func TestModifiersLeaveACreateAlone(t *testing.T) {
	req := edit(null, written)
	req.State.RemoveResource(ctx)
	if resp := modify(
		query,
		req,
	); !resp.PlanValue.Equal(text(written)) || resp.RequiresReplace ||
		len(resp.Diagnostics) > 0 {
		t.Errorf("got %+v", resp)
	}
}

func TestPlanErrors(t *testing.T) {
	if resp := modify(
		query,
		edit("with (partitions=1) "+written, "with (partitions=2) "+written),
	); !resp.Diagnostics.HasError() ||
		resp.RequiresReplace {
		t.Errorf("an edit that needs a new topic gives %+v", resp)
	}
	offline := query
	offline.Catalog = func(context.Context) (*catalog.Catalog, error) { return nil, errors.New("no route") }
	if resp := modify(offline, edit(written, "as select k from a")); !resp.Diagnostics.HasError() {
		t.Errorf("a catalog that cannot be read gives %+v", resp)
	}
}

func TestModifyPlan(t *testing.T) {
	for _, test := range []struct {
		planned, want tftypes.Value
		desired       string
	}{
		{row(unknown, "b", written), row("stream:B", "b", written), written + ";"},
		{row(unknown, "b", unknown), row(unknown, "b", unknown), unknown},
		{row("stream:B", "b", written+" and k > 0"), row(unknown, "b", written+" and k > 0"), written + " and k > 0"},
	} {
		e := edit(written, test.desired)
		e.Plan.Raw = test.planned
		resp := resource.ModifyPlanResponse{Plan: e.Plan}
		query.ModifyPlan(
			ctx,
			resource.ModifyPlanRequest{Config: e.Config, Plan: e.Plan, State: e.State},
			&resp,
			path.Root("id"),
		)
		if !resp.Plan.Raw.Equal(test.want) || len(resp.Diagnostics)+len(resp.RequiresReplace) > 0 {
			t.Errorf("%q gives %+v", test.desired, resp)
		}
	}
}

func TestRefresh(t *testing.T) {
	state, kept := edit(written, written).State, private{}
	if diags := query.Refresh(
		ctx,
		&state,
		kept,
		stored,
	); diags.HasError() ||
		!state.Raw.Equal(row("stream:B", "b", written)) {
		t.Errorf("a matching text gives %v, %v", state.Raw, diags)
	}
	if got := string(kept["ksqldiff/stored/query"]); !strings.HasPrefix(got, `{"version":1,"value":"CREATE STREAM B `) {
		t.Errorf("private state holds %s", got)
	}
	if diags := query.Refresh(
		ctx,
		&state,
		kept,
		strings.Replace(stored, "'ok'", "'drift'", 1),
	); diags.HasError() ||
		!strings.Contains(state.Raw.String(), "'drift'") {
		t.Errorf("drift gives %v, %v", state.Raw, diags)
	}
	if !query.Refresh(ctx, &state, private{"ksqldiff/stored/query": []byte(`{"version":2}`)}, stored).HasError() {
		t.Error("an unknown version of private state is accepted")
	}
}

func TestSemanticEquality(t *testing.T) {
	for _, test := range []struct {
		reported, prior string
		want            bool
	}{
		{stored, written, true},
		{"AS SELECT A.K K, A.V V FROM A A WHERE (A.V = 'ok') EMIT CHANGES;", written, true},
		{stored, strings.Replace(written, "ok", "OK", 1), false},
		{written, "with (partitions=1) " + written, false},
		{"nonsense", written, false},
	} {
		if got, diags := value(
			test.reported,
		).StringSemanticEquals(
			ctx,
			value(test.prior),
		); got != test.want ||
			diags.HasError() {
			t.Errorf("%q for %q gives %v, %v", test.reported, test.prior, got, diags)
		}
	}
}

func TestValidators(t *testing.T) {
	for _, test := range []struct {
		validator validator.String
		value     string
		valid     bool
	}{
		{query.Validator(), written, true},
		{query.Validator(), unknown, true},
		{query.Validator(), written + "; drop stream a", false},
		{framework.NameValidator(), "`a-b`", true},
		{framework.NameValidator(), "a-b", false},
	} {
		var resp validator.StringResponse
		test.validator.ValidateString(ctx, validator.StringRequest{ConfigValue: text(test.value)}, &resp)
		if resp.Diagnostics.HasError() == test.valid {
			t.Errorf("%q gives %v", test.value, resp.Diagnostics)
		}
	}
}

func TestIdentityFromAnIDOnlyState(t *testing.T) {
	streams := framework.Identity{Kind: identity.Stream}
	var declared resource.IdentitySchemaResponse
	streams.IdentitySchema(ctx, resource.IdentitySchemaRequest{}, &declared)
	target := &tfsdk.ResourceIdentity{
		Schema: declared.IdentitySchema,
		Raw:    tftypes.NewValue(declared.IdentitySchema.Type().TerraformType(ctx), nil),
	}
	key, diags := streams.Key(ctx, tfsdk.State{Schema: stream, Raw: row("orders", "orders", written)}, target)
	var name string
	diags.Append(target.GetAttribute(ctx, path.Root("name"), &name)...)
	if diags.HasError() || key.String() != "stream:ORDERS" || name != "ORDERS" {
		t.Errorf("got %v, %q, %v", key, name, diags)
	}
}

func TestSecrets(t *testing.T) {
	secrets, kept := framework.Secrets{Attribute: path.Root("secrets")}, private{}
	connector := schema.Schema{Attributes: map[string]schema.Attribute{"secrets": secrets.Schema("")}}
	if diags := secrets.Remember(
		ctx,
		kept,
		map[string]string{"password": "hunter2"},
	); diags.HasError() ||
		strings.Contains(string(kept["ksqldiff/secrets/secrets"]), "hunter2") {
		t.Fatalf("got %s, %v", kept, diags)
	}
	for password, want := range map[string]string{"hunter2": "hunter2", null: ""} {
		raw, _ := text(password).ToTerraformValue(ctx)
		config := tfsdk.Config{
			Schema: connector,
			Raw: tftypes.NewValue(connector.Type().TerraformType(ctx), map[string]tftypes.Value{
				"secrets": tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, map[string]tftypes.Value{"password": raw}),
			}),
		}
		if got, diags := secrets.Get(ctx, config); got["password"] != want || diags.HasError() {
			t.Errorf("%s gives %v, %v", password, got, diags)
		}
	}
}

// BenchmarkCompare is both plan modifiers on one reformatted attribute.
func BenchmarkCompare(b *testing.B) {
	req := edit(written, strings.Replace(written, " from", "\nFROM", 1))
	b.ReportAllocs()
	for b.Loop() {
		if !modify(query, req).PlanValue.Equal(req.StateValue) {
			b.Fatal("the prior value is not kept")
		}
	}
}
