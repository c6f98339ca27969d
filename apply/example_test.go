package apply_test

import (
	"context"
	"fmt"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/script"
)

// An operator calls Reconcile on every turn of its loop.
func ExampleReconcile() {
	server := ksqltest.NewServer()
	defer server.Close()
	c, _ := client.New(server.URL)
	desired, _ := script.Parse(`
		CREATE STREAM large AS SELECT * FROM orders WHERE n > 100;
		CREATE STREAM orders (id STRING KEY, n INT) WITH (kafka_topic='orders', value_format='JSON', partitions=1);`)

	for range 2 {
		result, err := apply.Reconcile(context.Background(), c, desired, apply.Allow(diff.OffsetsReset))
		fmt.Println(result.Done, err)
	}
	// Output:
	// [create stream:ORDERS create stream:LARGE] <nil>
	// [] <nil>
}
