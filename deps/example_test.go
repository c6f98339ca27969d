package deps_test

import (
	"fmt"
	"log"
	"os"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
)

func pipeline() *deps.Graph {
	s, err := script.Parse(`
		CREATE STREAM big AS SELECT * FROM orders WHERE total > 100;
		CREATE STREAM orders (total INT) WITH (kafka_topic='orders', value_format='JSON');
		INSERT INTO big WITH (query_id='legacy') SELECT * FROM old_orders;`)
	if err != nil {
		log.Fatal(err)
	}
	return deps.New(s)
}

func ExampleGraph_Rebuild() {
	order, err := pipeline().Rebuild(identity.Key{Kind: identity.Stream, Name: "ORDERS"})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range order.Steps {
		fmt.Println(step.Wave, step)
	}
	// Output:
	// 0 terminate LEGACY, the query of insert:LEGACY
	// 0 terminate the query of stream:BIG
	// 1 drop stream:BIG
	// 2 drop stream:ORDERS
	// 3 create stream:ORDERS
	// 4 create stream:BIG
	// 5 create insert:LEGACY
}

func ExampleGraph_Drop() {
	_, err := pipeline().Drop(identity.Key{Kind: identity.Stream, Name: "ORDERS"})
	fmt.Println(err)
	// Output: the drop would also remove insert:LEGACY, stream:BIG
}

func ExampleGraph_WriteTree() {
	if err := pipeline().WriteTree(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// source OLD_ORDERS (external)
	// └── insert LEGACY
	//     └── stream BIG
	//         └── topic BIG
	// topic orders
	// └── stream ORDERS
	//     └── stream BIG (repeated)
}
