package check_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
)

func BenchmarkString(b *testing.B) {
	const declared = `
		CREATE STREAM orders (id INT KEY, customer STRING, total DOUBLE) WITH (KAFKA_TOPIC='o', VALUE_FORMAT='AVRO');
		CREATE TABLE customers (cid STRING PRIMARY KEY, name STRING) WITH (KAFKA_TOPIC='c', VALUE_FORMAT='JSON');`
	const filter = "CREATE STREAM big AS SELECT id, UCASE(customer) AS who, total * 1.2 FROM orders WHERE total > 100;"
	c, err := catalog.Parse(declared)
	if err != nil {
		b.Fatal(err)
	}
	known := check.WithCatalog(c)
	for name, sql := range map[string]string{
		"filter": filter,
		"join":   "CREATE STREAM named AS SELECT cid, name, total FROM orders JOIN customers ON customer = cid;",
		"group":  "CREATE TABLE spend AS SELECT customer, SUM(total) FROM orders GROUP BY customer HAVING COUNT(*) > 1;",
		"script": declared + filter,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if problems := check.String(sql, known); problems != nil {
					b.Fatal(problems)
				}
			}
		})
	}
}
