package normalize_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/normalize"
)

func ExampleString() {
	text, err := normalize.String(`
		create stream large with (value_format='json', kafka_topic='large') as
		select o.id, o.total from orders o where (o.total > 100) -- in cents`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output: CREATE STREAM LARGE WITH (KAFKA_TOPIC='large', VALUE_FORMAT='JSON') AS SELECT ID, TOTAL FROM ORDERS WHERE TOTAL > 100 EMIT CHANGES;
}

func ExampleRestore() {
	text, err := normalize.Restore(`CREATE STREAM S (A INTEGER) WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='s');
		ALTER STREAM S ADD COLUMN B STRING;`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output: CREATE STREAM S (A INTEGER, B STRING) WITH (KAFKA_TOPIC='s');
}
