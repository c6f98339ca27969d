package framework_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ksqldiff/ksqldiff/terraform/framework"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

func ExampleAttribute() {
	ctx, kind := context.Background(), framework.Attribute("The CREATE statement.").CustomType
	written, _ := kind.ValueFromString(ctx, types.StringValue("create stream paid as select id from orders"))
	reported, _ := kind.ValueFromString(ctx, types.StringValue(
		"CREATE STREAM PAID WITH (KAFKA_TOPIC='PAID', PARTITIONS=1) AS SELECT ORDERS.ID ID FROM ORDERS ORDERS EMIT CHANGES;"))
	same, _ := reported.(framework.Value).StringSemanticEquals(ctx, written)
	fmt.Println(same)
	// Output: true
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
