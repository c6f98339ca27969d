package cmpksql_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/diff/cmpksql"
)

func ExampleOption() {
	type resource struct{ Owner, SQL string }
	want := resource{"sales", "CREATE STREAM big AS SELECT * FROM orders WHERE total > 100;"}
	got := resource{"sales", "create stream BIG as\n  select * from orders where (total > 100) emit changes"}
	fmt.Println(cmp.Equal(want, got, cmpksql.Option()))
	// Output: true
}

func TestOnlyEqualKSQLIsEqual(t *testing.T) {
	for _, pair := range [][2]string{
		{"sales", "Sales"},
		{"", " "},
		{"-- a", "-- b"},
		{"SELECT 'a' FROM s", "SELECT 'A' FROM s"},
		{"CREATE STREAM", "create stream"},
	} {
		if cmp.Diff(pair[0], pair[1], cmpksql.Option()) == "" {
			t.Errorf("%q and %q compare equal", pair[0], pair[1])
		}
	}
}
