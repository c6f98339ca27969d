package diff_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/diff"
)

func ExampleEqual() {
	fmt.Println(diff.Equal(
		"create stream big as select o.id from orders o where total != 0",
		"CREATE OR REPLACE STREAM BIG AS\n  SELECT id FROM orders WHERE (total <> 0) EMIT CHANGES;"))
	// Output: true <nil>
}

func ExampleMatches() {
	stored := `CREATE STREAM BIG WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='BIG', PARTITIONS=2, REPLICAS=1) AS SELECT
  ORDERS.ID ID,
  (ORDERS.TOTAL * 2) KSQL_COL_0
FROM ORDERS ORDERS
EMIT CHANGES;`
	fmt.Println(diff.Matches("create stream big as select id, total * 2 from orders", stored))
	fmt.Println(diff.Matches("create stream big as select id, total * 3 from orders", stored))
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleCompare() {
	known, err := catalog.Parse(`CREATE STREAM orders (id INT KEY, amount INT, total INT)
		WITH (kafka_topic='orders', value_format='JSON', partitions=2);`)
	if err != nil {
		log.Fatal(err)
	}
	report, err := diff.Compare(
		"CREATE STREAM big AS SELECT id, total FROM orders",
		"CREATE STREAM big AS SELECT id, amount, total FROM orders",
		diff.WithCatalog(known))
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range report.Objects {
		fmt.Printf("%s %s: %s\n", object.ID, object.Verdict, object.Reason)
		for _, hazard := range object.Hazards {
			fmt.Println(hazard.Code)
		}
	}
	// Output:
	// stream:BIG recreate: AMOUNT is inserted before TOTAL; append it and this is in place
	// offsets_reset
	// old_records_unreadable
}

func ExampleEdited() {
	// The server prints the decimal 1. as the integer 1, so its text cannot show this edit.
	previous := "CREATE STREAM o AS SELECT 1. AS one FROM s"
	stored := "CREATE STREAM O WITH (KAFKA_TOPIC='O') AS SELECT 1 ONE FROM S S EMIT CHANGES;"
	desired := "CREATE STREAM o AS SELECT 1 AS one FROM s"
	object, err := diff.Edited(previous, stored, desired)
	fmt.Println(object.Verdict, err)
	// Output: recreate <nil>
}
