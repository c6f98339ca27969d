package statement_test

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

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
