package check_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/script"
)

const orders = `CREATE STREAM orders (id INT KEY, amt DOUBLE) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON');`

func ExampleString() {
	for _, p := range check.String(orders + "\nCREATE STREAM big AS SELECT id, ammt, id / 0 AS n FROM orders;") {
		fmt.Println(p.Severity, p.Code, p)
	}
	// Output:
	// error unknown_column 2:33: ORDERS has no column AMMT; did you mean AMT?
	// warning fails_on_records 2:39: this divides by zero, so every record gives NULL and an error
}

func ExampleWithCatalog() {
	existing, err := script.Parse(orders)
	if err != nil {
		log.Fatal(err)
	}
	known := catalog.New(catalog.Settings{
		Functions:    map[string]catalog.Function{"RISK": {Kind: catalog.ScalarFunction}},
		AllFunctions: true,
	}).With(existing)
	fmt.Println(check.String("CREATE STREAM scored AS SELECT id, risc(amt) AS r FROM orders;", check.WithCatalog(known)))
	// Output:
	// [1:36: there is no function RISC; did you mean RISK?]
}

func ExampleScript() {
	// A script with a syntax error can still be checked, and the error is among the problems.
	s, _ := script.ParseFiles([]script.File{
		{Name: "orders.sql", Text: orders},
		{Name: "totals.sql", Text: "CREATE STREAM totals AS SELECT id, SUM(amt) FROM orders GROUP BY id;"},
	})
	for _, p := range check.Script(s) {
		fmt.Println(p)
	}
	// Output:
	// totals.sql:1:1: the query yields a table, not a stream; write CREATE TABLE
}

func ExampleColumns() {
	known, err := catalog.Parse(orders +
		"CREATE TABLE totals AS SELECT id, COUNT(*), AVG(amt) mean FROM orders GROUP BY id;")
	if err != nil {
		log.Fatal(err)
	}
	columns, complete := check.Columns(known, "TOTALS")
	fmt.Println(columns, complete)
	// Output:
	// [{ID INTEGER true} {KSQL_COL_0 BIGINT false} {MEAN DOUBLE false}] true
}
