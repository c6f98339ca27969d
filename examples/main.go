// Command examples compares two statements, as a person wrote them, with the text
// that ksqlDB 8.0 stored for the first.
package main

import (
	_ "embed"
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/diff"
)

var (
	//go:embed stored.sql
	stored string
	//go:embed written.sql
	written string
	//go:embed edited.sql
	edited string
)

func main() {
	compare("written.sql", written)
	compare("edited.sql", edited)
}

func compare(name, desired string) {
	report, err := diff.Compare(stored, desired, diff.Observed())
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range report.Objects {
		fmt.Printf("%s: %s\n", name, object.Verdict)
		for _, change := range object.Changes {
			fmt.Printf("  - %s\n  + %s\n", change.Old, change.New)
		}
	}
}
