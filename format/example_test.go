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
	_, warnings, err := format.StringWithWarnings("INSERT INTO names SELECT first || last FROM people;")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(warnings[0])
	// Output: 1:32: ksqlDB refuses "||" in a persistent query; use CONCAT(a, b) or a + b
}
