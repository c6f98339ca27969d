package schema_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/schema"
)

func ExampleDir() {
	schemas, err := schema.Dir("testdata/shop")
	if err != nil {
		log.Fatal(err)
	}
	orders, err := schemas.Find("orders-value", 0, "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(orders.Format, orders.Name, orders.Type)
	// Output: AVRO shop.Order STRUCT<`id` BIGINT, `total` DECIMAL(8, 2)>
}

func ExampleFromRegistry() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"schemaType": "PROTOBUF", "schema": "message Click { string url = 1; }"}`)
	}))
	defer server.Close()

	registry, err := client.NewRegistry(server.URL)
	if err != nil {
		log.Print(err)
		return
	}
	clicks, err := schema.FromRegistry(context.Background(), registry).Find("clicks-value", 0, "")
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(clicks.Name, clicks.Type)
	// Output: Click STRUCT<`url` STRING>
}
