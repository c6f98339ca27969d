package gen_test

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/fuzz/gen"
)

func ExampleDefinition() {
	statement := gen.Definition(1)
	edited, _ := statement.Edited(2)
	fmt.Println(diff.Equal(statement.Text(), statement.Respelled(2)))
	fmt.Println(diff.Equal(statement.Text(), edited))
	// Output:
	// true <nil>
	// false <nil>
}
