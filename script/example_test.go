package script_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/script"
)

func ExampleParse() {
	s, err := script.Parse(`create stream orders (id int) with (kafka_topic='orders');
alter stream orders add column total double;
select * from orders;`)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range s.Definitions {
		fmt.Println(d.Key, d.Statement)
	}
	fmt.Println(s.Notices[0])
	// Output:
	// stream:ORDERS CREATE STREAM ORDERS (ID INTEGER, TOTAL DOUBLE) WITH (KAFKA_TOPIC='orders')
	// 3:1: skipped: SELECT defines nothing
}
