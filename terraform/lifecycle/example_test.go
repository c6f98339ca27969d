package lifecycle_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
)

func ExampleServer() {
	fake := ksqltest.NewServer()
	defer fake.Close()
	c, err := client.New(fake.URL)
	if err != nil {
		log.Fatal(err)
	}
	server := lifecycle.New(c, 30*time.Second)

	created, err := server.Create(context.Background(), lifecycle.Definition{
		Text: "create stream orders (note varchar) with (kafka_topic='orders', value_format='json', partitions=1)",
	})
	fmt.Println(created.Key, err)
	fmt.Println(server.Delete(context.Background(), created.Key))
	// Output:
	// stream:ORDERS <nil>
	// <nil>
}
