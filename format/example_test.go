package format_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/format"
)

func ExampleString() {
	text, err := format.String("create stream ${name} as select id,total from orders /* in cents */ where total>100")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// CREATE STREAM ${name} AS
	// SELECT id, total
	// FROM orders /* in cents */
	// WHERE total > 100;
}

func ExampleStringWithWarnings() {
	_, warnings, _ := format.StringWithWarnings("select * from s\n--\nwhere a > 1")
	fmt.Println(warnings[0].Position)
	// Output: 2:1
}
