package syntax_test

import (
	"fmt"
	"log"

	"github.com/ksqldiff/ksqldiff/syntax"
)

func ExampleParse() {
	tree, err := syntax.Parse("SELECT * FROM orders o JOIN `shops` s ON o.shop = s.id;")
	if err != nil {
		log.Fatal(err)
	}
	tree.Statements[0].Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Relation {
			fmt.Println(tree.File.Position(n.Span.Start), n.Text())
		}
		return true
	})
	// Output:
	// 1:15 ORDERS
	// 1:29 shops
}

func ExampleReader() {
	reader := syntax.NewReader("drop stream;\ndrop table ${t};",
		syntax.WithFilename("drop.sql"), syntax.WithVariables(map[string]string{"t": "totals"}))
	defer reader.Close()
	for reader.More() {
		if statement, err := reader.Next(); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(statement)
		}
	}
	// Output:
	// drop.sql:1:12: expected a name, found ";"
	// DROP TABLE TOTALS
}

func ExampleSplit() {
	statements, err := syntax.Split("set 'separator' = ';'; -- why\nshow streams")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", statements)
	// Output: ["set 'separator' = ';';" "show streams"]
}

func ExampleQuoteName() {
	fmt.Println(syntax.QuoteName("ORDERS"), syntax.QuoteName("orders"), syntax.QuoteName("SIZE"))
	// Output: ORDERS `orders` `SIZE`
}
