package framework_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

var (
	byName = framework.Identifying{
		Keys:      []string{"name"},
		Canonical: map[string]func(string) string{"name": statement.CanonicalName},
	}
	columnType = types.ObjectType{
		AttrTypes: map[string]attr.Type{"name": types.StringType, "type": types.StringType, "id": types.StringType},
	}
)

// columns reads "name:type:id ...", where ? is unknown. id stands in for a missing third part.
func columns(list, id string) (values []attr.Value) {
	for column := range strings.FieldsSeq(list) {
		parts := strings.Split(strings.ReplaceAll(column, "?", unknown)+":"+id, ":")
		values = append(values, types.ObjectValueMust(columnType.AttrTypes,
			map[string]attr.Value{"name": text(parts[0]), "type": text(parts[1]), "id": text(parts[2])}))
	}
	return values
}

func TestIdentifying(t *testing.T) {
	const state = "a:int:1 b:int:2 c:int:3"
	for _, test := range []struct{ name, config, ordered, unordered string }{
		{"respelled", "A:int B:int `C`:int", state, state},
		{"reordered", "c:int a:int B:int", "c:int:3 a:int:1 B:int:2", state},
		{"inserted", "z:int a:int b:int c:int", "z:int:? a:int:1 b:int:2 c:int:3", ""},
		{"deleted", "b:int c:int", "b:int:2 c:int:3", ""},
		{"changed", "a:int b:string c:int", "a:int:1 b:string:2 c:int:3", ""},
		{"renamed and inserted", "y:int z:int b:int c:int", "y:int:? z:int:? b:int:2 c:int:3", ""},
		{"another name by case", "`a`:int b:int c:int", "`a`:int:? b:int:2 c:int:3", ""},
		{"unknown key", "?:int b:int c:int", "?:int:? b:int:2 c:int:3", ""},
		{"unknown field", "a:? b:int c:int", "a:?:1 b:int:2 c:int:3", ""},
		{"shared key", "a:int A:string c:int", "a:int:? A:string:? c:int:3", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.unordered == "" {
				test.unordered = test.ordered
			}
			config, plan, prior := columns(test.config, null), columns(test.config, unknown), columns(state, "")
			for unordered, want := range map[bool]string{false: test.ordered, true: test.unordered} {
				modifier := byName
				modifier.Unordered = unordered
				var resp planmodifier.ListResponse
				modifier.PlanModifyList(ctx, planmodifier.ListRequest{
					ConfigValue: types.ListValueMust(columnType, config), PlanValue: types.ListValueMust(columnType, plan),
					StateValue: types.ListValueMust(columnType, prior),
				}, &resp)
				if !resp.PlanValue.Equal(types.ListValueMust(columnType, columns(want, ""))) || resp.Diagnostics.HasError() {
					t.Errorf("list, unordered %v: got %+v, want %s", unordered, resp, want)
				}
			}
			var resp planmodifier.SetResponse
			byName.PlanModifySet(ctx, planmodifier.SetRequest{
				ConfigValue: types.SetValueMust(columnType, config), PlanValue: types.SetValueMust(columnType, plan),
				StateValue: types.SetValueMust(columnType, prior),
			}, &resp)
			if !resp.PlanValue.Equal(types.SetValueMust(columnType, columns(test.unordered, ""))) ||
				resp.Diagnostics.HasError() {
				t.Errorf("set: got %+v, want %s", resp, test.unordered)
			}
		})
	}
}

func TestIdentifyingFillsInnerObjects(t *testing.T) {
	kind := types.ObjectType{AttrTypes: map[string]attr.Type{"name": types.StringType, "column": columnType}}
	wrap := func(list, id string) types.List {
		var elements []attr.Value
		for _, column := range columns(list, id) {
			name := column.(types.Object).Attributes()["name"]
			elements = append(
				elements,
				types.ObjectValueMust(kind.AttrTypes, map[string]attr.Value{"name": name, "column": column}),
			)
		}
		return types.ListValueMust(kind, elements)
	}
	var resp planmodifier.ListResponse
	byName.PlanModifyList(ctx, planmodifier.ListRequest{
		ConfigValue: wrap("z:int a:int", null), PlanValue: wrap("z:int a:int", unknown), StateValue: wrap("a:int:1", ""),
	}, &resp)
	if !resp.PlanValue.Equal(wrap("z:int:? a:int:1", "")) {
		t.Errorf("got %+v", resp)
	}
}

func TestIdentifyingReportsAnUnknownKeyAttribute(t *testing.T) {
	list := types.ListValueMust(columnType, columns("a:int:1", ""))
	var resp planmodifier.ListResponse
	framework.Identifying{
		Keys: []string{"label"},
	}.PlanModifyList(
		ctx,
		planmodifier.ListRequest{ConfigValue: list, PlanValue: list, StateValue: list},
		&resp,
	)
	if !resp.Diagnostics.HasError() {
		t.Error("no error")
	}
}

// BenchmarkIdentifying reverses a list of objects with 18 attributes, six of them
// computed, and replaces one element.
func BenchmarkIdentifying(b *testing.B) {
	const attributes, computed = 18, 6
	kind := types.ObjectType{AttrTypes: map[string]attr.Type{"name": types.StringType}}
	for i := 1; i < attributes; i++ {
		kind.AttrTypes[fmt.Sprint("field", i)] = types.StringType
	}
	list := func(size int, number func(int) int, output string) types.List {
		elements := make([]attr.Value, size)
		for i := range elements {
			values := map[string]attr.Value{"name": text(fmt.Sprint("column", number(i)))}
			for j := 1; j < attributes; j++ {
				if values[fmt.Sprint("field", j)] = text("input"); j <= computed {
					values[fmt.Sprint("field", j)] = text(output)
				}
			}
			elements[i] = types.ObjectValueMust(kind.AttrTypes, values)
		}
		return types.ListValueMust(kind, elements)
	}
	for _, size := range []int{60, 600, 6000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			reversed := func(i int) int { return size - i }
			req := planmodifier.ListRequest{
				ConfigValue: list(size, reversed, null), PlanValue: list(size, reversed, unknown),
				StateValue: list(size, func(i int) int { return i }, "output"),
			}
			b.ReportAllocs()
			for b.Loop() {
				var resp planmodifier.ListResponse
				byName.PlanModifyList(ctx, req, &resp)
				if resp.Diagnostics.HasError() {
					b.Fatal(resp.Diagnostics)
				}
			}
		})
	}
}
