package ksqltest_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func Example() {
	server := ksqltest.NewServer(ksqltest.WithVersion(syntax.Version{Major: 6, Minor: 1}))
	defer server.Close()
	err := server.Exec(`
		CREATE STREAM orders (id STRING KEY, total INT)
		  WITH (kafka_topic='orders', value_format='JSON', partitions=2, replicas=1);
		CREATE STREAM doubled AS SELECT id, total * 2 FROM orders;`)
	if err != nil {
		log.Fatal(err)
	}
	doubled, _ := server.State().Source("DOUBLED")
	fmt.Println(doubled.Statement)
	fmt.Println(server.Exec("DROP STREAM doubled;"))
	// Output:
	// CREATE STREAM DOUBLED WITH (KAFKA_TOPIC='DOUBLED', PARTITIONS=2, REPLICAS=1) AS SELECT ORDERS.ID AS ID, ORDERS.TOTAL * 2 AS KSQL_COL_0 FROM ORDERS AS ORDERS EMIT CHANGES;
	// Cannot drop DOUBLED.
	// The following queries read from this source: [].
	// The following queries write into this source: [CSAS_DOUBLED_1].
	// You need to terminate them before dropping DOUBLED.
}

func ExampleServer_Inject() {
	server := ksqltest.NewServer()
	defer server.Close()
	server.Inject(func(ksqltest.Request) ksqltest.Fault { return ksqltest.LoseReply })

	c, err := client.New(server.URL)
	if err != nil {
		log.Fatal(err)
	}
	_, err = c.Execute(context.Background(), []string{"CREATE TYPE tags AS ARRAY<STRING>"}, nil)
	fmt.Println("outcome unknown:", errors.Is(err, client.ErrOutcomeUnknown))
	fmt.Println("created:", server.State().Types[0].Name)
	// Output:
	// outcome unknown: true
	// created: TAGS
}
