package catalog_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/script"
)

func ExampleParse() {
	known, err := catalog.Parse(`
		CREATE TABLE revenue AS SELECT city, SUM(price * quantity), COUNT(*) AS n FROM sales GROUP BY city;
		CREATE STREAM sales (city STRING, price DECIMAL(8, 2), quantity INT)
		  WITH (kafka_topic='sales', value_format='JSON', partitions=3);`)
	if err != nil {
		log.Fatal(err)
	}
	columns, _ := check.Columns(known, "REVENUE")
	for _, column := range columns {
		fmt.Println(column.Name, column.Type)
	}
	// Output:
	// CITY STRING
	// KSQL_COL_0 DECIMAL(19, 2)
	// N BIGINT
}

func ExampleFunction() {
	s, err := script.Parse("CREATE STREAM scored AS SELECT risk(amount) AS r, other(amount) AS o FROM payments")
	if err != nil {
		log.Fatal(err)
	}
	known := catalog.New(catalog.Settings{Functions: map[string]catalog.Function{
		"RISK": {Kind: catalog.ScalarFunction, Result: catalog.Returning(catalog.Double)},
	}}).With(s)
	columns, _ := check.Columns(known, "SCORED")
	for _, column := range columns {
		fmt.Println(column.Name, column.Type)
	}
	// Output:
	// R DOUBLE
	// O ?
}
