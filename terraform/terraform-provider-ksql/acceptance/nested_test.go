package acceptance_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	acctest "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// nestedProvider has one resource, with a list and a set of named elements.
type nestedProvider struct{}

func (nestedProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "nested"
}
func (nestedProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (nestedProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}
func (nestedProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
func (nestedProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return nestedResource{} }}
}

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
	resp.TypeName = "nested_thing"
}

func (nestedResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	byName := framework.Identifying{Keys: []string{"name"}, Canonical: map[string]func(string) string{"name": statement.CanonicalName}, Unordered: true}
	fields := map[string]schema.Attribute{"name": schema.StringAttribute{Required: true}, "id": schema.StringAttribute{Computed: true}}
	resp.Schema = schema.Schema{
		Attributes: map[string]schema.Attribute{"list": schema.ListNestedAttribute{
			Required: true, NestedObject: schema.NestedAttributeObject{Attributes: fields}, PlanModifiers: []planmodifier.List{byName},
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

// plannedIDs expects this many elements of the list and of the set to have a known ID.
type plannedIDs int

func (want plannedIDs) CheckPlan(_ context.Context, req plancheck.CheckPlanRequest, resp *plancheck.CheckPlanResponse) {
	for collection, elements := range req.Plan.ResourceChanges[0].Change.After.(map[string]any) {
		if got := strings.Count(fmt.Sprint(elements), "id of"); got != int(want) {
			resp.Error = fmt.Errorf("the %s is planned as %v, want %d known IDs", collection, elements, want)
		}
	}
}

func TestAccComputedValuesFollowTheirElement(t *testing.T) {
	step := func(names string, action plancheck.ResourceActionType, known plannedIDs) acctest.TestStep {
		var list, set string
		for name := range strings.FieldsSeq(names) {
			list += fmt.Sprintf("{ name = %q },", name)
			set += fmt.Sprintf("set { name = %q }\n", name)
		}
		return acctest.TestStep{
			Config:           fmt.Sprintf("resource \"nested_thing\" \"x\" {\nlist = [%s]\n%s}", list, set),
			ConfigPlanChecks: acctest.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction("nested_thing.x", action), known}},
		}
	}
	eachCLI(t, func(t *testing.T, _ cli) {
		acctest.UnitTest(t, acctest.TestCase{
			ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"nested": providerserver.NewProtocol6WithError(nestedProvider{})},
			Steps: []acctest.TestStep{
				step("a b c", create, 0),
				step("C a B", noop, 3),
				step("z c a b", update, 3),
				step("y x A b", update, 2),
				step("b", update, 1),
			},
		})
	})
}
