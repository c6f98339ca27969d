package plan_test

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func ExampleNew() {
	const orders = "CREATE STREAM orders (id STRING KEY, n INT) WITH (kafka_topic='orders', value_format='JSON', partitions=1);"
	// For a live server, current is script.FromState(state).
	current, _ := script.Parse(orders + "CREATE TABLE totals AS SELECT id, SUM(n) AS n FROM orders GROUP BY id;")
	desired, _ := script.Parse(orders + "CREATE TABLE totals AS SELECT id, MAX(n) AS n FROM orders GROUP BY id;")

	p, err := plan.New(current, desired, plan.WithVersion(syntax.Version{Major: 8}))
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, step := range p.Steps {
		fmt.Println(step.SQL)
	}
	fmt.Println(p.Hazards())
	// Output:
	// TERMINATE <the query of table:TOTALS>;
	// CREATE OR REPLACE TABLE TOTALS AS SELECT ID, MAX(N) AS N FROM ORDERS GROUP BY ID EMIT CHANGES;
	// [offsets_reset state_lost]
}
