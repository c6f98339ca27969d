package statement_test

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

func ExampleShape_Compare() {
	shape := statement.Shape{Form: statement.AfterName, Kind: identity.Stream}
	for _, desired := range []string{
		"AS SELECT id, total\nFROM orders;",
		"as select id, total from orders where total > 0",
		"as select id from orders",
	} {
		fmt.Println(shape.Compare(statement.Edit{Name: "paid", Prior: "as select id, total from orders", Desired: desired}).Action)
	}
	// Output:
	// keep
	// update
	// replace
}

func ExampleShape_Compose() {
	shape := statement.Shape{Form: statement.AfterName, Kind: identity.Stream}
	sql, _ := shape.Compose("paid", "as select * from orders")
	fmt.Println(sql)
	_, err := shape.Compose("paid", "as select * from orders; drop stream orders")
	fmt.Println(err)
	// Output:
	// CREATE STREAM PAID AS SELECT * FROM ORDERS EMIT CHANGES;
	// 1:26: expected one statement, but here is another
}
