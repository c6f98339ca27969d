package catalog_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/catalog"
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
	revenue := known.Source("REVENUE")
	for _, column := range revenue.Columns {
		fmt.Println(column.Name, column.Type)
	}
	fmt.Println(revenue.Topic.Name, revenue.Topic.Partitions)
	// Output:
	// CITY STRING
	// KSQL_COL_0 DECIMAL(19, 2)
	// N BIGINT
	// REVENUE 3
}

func ExampleFunction() {
	s, err := script.Parse("CREATE STREAM scored AS SELECT risk(amount) AS r, other(amount) AS o FROM payments")
	if err != nil {
		log.Fatal(err)
	}
	known := catalog.New(catalog.Settings{Functions: map[string]catalog.Function{
		"RISK": {Kind: catalog.ScalarFunction, Result: catalog.Returning(catalog.Double)},
	}}).With(s)
	for _, column := range known.Source("SCORED").Columns {
		fmt.Println(column.Name, column.Type)
	}
	// Output:
	// R DOUBLE
	// O ?
}
