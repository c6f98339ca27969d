package acceptance_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdkschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/sdkv2"
)

// A note is a resource with the ready attribute twice, for a server that always reports this text.
// Read sets "plain" to that, and gives "refreshed" to SQL.Refresh.
const noteStored = "CREATE STREAM B WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='B', PARTITIONS=1, REPLICAS=1) " +
	"AS SELECT A.V V\nFROM A A\nEMIT CHANGES;"

type noteResource struct{}

var noteSQL = framework.SQL{Attribute: path.Root("refreshed")}

func (noteResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "own_note"
}

func (noteResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"plain": framework.Attribute(
			"",
		),
		"refreshed": framework.Attribute(""),
		"title":     schema.StringAttribute{Required: true},
	}
}

func (noteResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw, resp.Diagnostics = req.Plan.Raw, noteSQL.Remember(ctx, resp.Private, noteStored)
}

func (noteResource) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (noteResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var plain framework.Value
	resp.Diagnostics = req.State.GetAttribute(ctx, path.Root("plain"), &plain)
	if !plain.IsNull() {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("plain"), noteStored)...)
	}
	resp.Diagnostics.Append(noteSQL.Refresh(ctx, &resp.State, resp.Private, noteStored)...)
}

func (noteResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func sdkv2Note() *sdkschema.Resource {
	sql := sdkv2.SQL{Attribute: "refreshed", Stored: "statement"}
	return &sdkschema.Resource{
		Schema: map[string]*sdkschema.Schema{
			"plain": sdkv2.Attribute(""), "refreshed": sdkv2.Attribute(""),
			"title":     {Type: sdkschema.TypeString, Required: true},
			"statement": {Type: sdkschema.TypeString, Computed: true},
		},
		CustomizeDiff: sql.CustomizeDiff,
		CreateContext: func(_ context.Context, d *sdkschema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("note")
			return diag.FromErr(sql.Remember(d, noteStored))
		},
		ReadContext: func(ctx context.Context, d *sdkschema.ResourceData, _ any) diag.Diagnostics {
			if d.Get("plain") != "" && d.Set("plain", noteStored) != nil {
				return diag.Errorf("cannot set plain")
			}
			return diag.FromErr(sql.Refresh(ctx, d, noteStored))
		},
		UpdateContext: sdkschema.NoopContext, DeleteContext: sdkschema.NoopContext,
	}
}

func TestTheReadyAttributeMayBeNullUnknownOrRespelled(t *testing.T) {
	note := func(sql string) string {
		return fmt.Sprintf("resource \"$p_note\" \"x\" {\ntitle = \"t\"\nplain = %s\nrefreshed = %[1]s\n}\n", sql)
	}
	each(t, []string{ownFramework, ownSDKv2}, func(w *world) {
		w.apply(note("null"), "x:create")
		w.apply(note("terraform_data.sql.output")+`resource "terraform_data" "sql" {
			input = "create stream b as select v from a"
		}`, "x:update")
		w.apply(note(`"CREATE STREAM b AS\n SELECT v FROM a;"`), "")
		w.apply(note("null"), "x:update")
	})
}
