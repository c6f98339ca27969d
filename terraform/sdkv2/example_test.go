package sdkv2_test

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/ksqldiff/ksqldiff/terraform/sdkv2"
)

func ExampleSQL() {
	sql := sdkv2.SQL{Attribute: "sql"}
	resource := &schema.Resource{
		Schema:        map[string]*schema.Schema{"sql": sql.Schema("The CREATE statement.")},
		CustomizeDiff: sql.CustomizeDiff,
	}

	d := resource.Data(nil)
	d.SetId("stream:PAID")
	const prior = "create stream paid as select * from orders where state = 'paid'"
	fmt.Println(sql.Suppress("sql", prior, "CREATE STREAM paid AS\n  SELECT * FROM orders WHERE (state='paid');", d))
	fmt.Println(sql.Suppress("sql", prior, "create stream paid as select * from orders where state = 'PAID'", d))
	// Output:
	// true
	// false
}

func ExampleSuppressName() {
	fmt.Println(sdkv2.SuppressName("name", "orders", "ORDERS", nil))
	fmt.Println(sdkv2.SuppressName("name", "orders", "`orders`", nil))
	// Output:
	// true
	// false
}
