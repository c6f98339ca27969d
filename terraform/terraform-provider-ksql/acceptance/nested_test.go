package acceptance_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// nestedResource gives each element an ID that follows from its name. Terraform
// fails the apply if the plan showed another.
type nestedResource struct{}

type nestedElement struct {
	Name string       `tfsdk:"name"`
	ID   types.String `tfsdk:"id"`
}

type nestedModel struct {
	List []nestedElement `tfsdk:"list"`
	Set  []nestedElement `tfsdk:"set"`
}

func (m *nestedModel) apply() *nestedModel {
	for _, elements := range [][]nestedElement{m.List, m.Set} {
		for i := range elements {
			elements[i].ID = types.StringValue("id of " + strings.ToUpper(elements[i].Name))
		}
	}
	return m
}

func (nestedResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "own_thing"
}

func (nestedResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	byName := framework.Identifying{
		Keys: []string{"name"}, Canonical: map[string]func(string) string{"name": statement.CanonicalName}, Unordered: true,
	}
	fields := map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true}, "id": schema.StringAttribute{Computed: true},
	}
	resp.Schema = schema.Schema{
		Attributes: map[string]schema.Attribute{"list": schema.ListNestedAttribute{
			Required: true, NestedObject: schema.NestedAttributeObject{Attributes: fields},
			PlanModifiers: []planmodifier.List{byName},
		}},
		Blocks: map[string]schema.Block{"set": schema.SetNestedBlock{
			NestedObject: schema.NestedBlockObject{Attributes: fields}, PlanModifiers: []planmodifier.Set{byName},
		}},
	}
}

func (nestedResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m nestedModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, m.apply())...)
}

func (nestedResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m nestedModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, m.apply())...)
}

func (nestedResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (nestedResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func TestComputedValuesFollowTheirElement(t *testing.T) {
	config := func(names string) string {
		var list, set string
		for name := range strings.FieldsSeq(names) {
			list += fmt.Sprintf("{ name = %q },", name)
			set += fmt.Sprintf("set { name = %q }\n", name)
		}
		return fmt.Sprintf("resource \"own_thing\" \"x\" {\nlist = [%s]\n%s}", list, set)
	}
	each(t, []string{ownFramework}, func(w *world) {
		w.apply(config("a b c"), "x:create")
		w.apply(config("C a B"), "")
		w.write(config("z c a b"))
		if plan := w.do("plan", 0); strings.Count(plan, "known after apply") != 2 {
			w.Errorf("just the two new elements should lack their IDs:\n%s", plan)
		}
		w.apply(config("y x A b"), "x:update")
	})
}
