package framework_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

func ExampleSQL() {
	sql := framework.SQL{Attribute: path.Root("sql")}
	resource := schema.Schema{Attributes: map[string]schema.Attribute{
		"sql": sql.Schema("The CREATE statement."),
	}}
	fmt.Println(resource.ValidateImplementation(context.Background()).HasError())

	written := sql.Value("create stream paid as select id from orders")
	reported := sql.Value("CREATE STREAM PAID WITH (KAFKA_TOPIC='PAID', PARTITIONS=1) AS SELECT ORDERS.ID ID FROM ORDERS ORDERS EMIT CHANGES;")
	same, _ := reported.StringSemanticEquals(context.Background(), written)
	fmt.Println(same)
	// Output:
	// false
	// true
}

func ExampleIdentifying() {
	byName := framework.Identifying{
		Keys:      []string{"name"},
		Canonical: map[string]func(string) string{"name": statement.CanonicalName},
	}
	columns := schema.ListNestedAttribute{
		Required:      true,
		PlanModifiers: []planmodifier.List{byName},
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{Required: true},
			"id":   schema.StringAttribute{Computed: true},
		}},
	}
	fmt.Println(columns.PlanModifiers[0].Description(context.Background()))
	// Output: Elements are identified by name.
}
