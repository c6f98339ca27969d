package identity_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
)

func ExampleKeyOf() {
	key, err := identity.KeyOf("create stream orders as select * from raw;")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(key, key.In("prod_"))
	// Output: stream:ORDERS prod_/stream:ORDERS
}

func ExampleParseKey() {
	key, err := identity.ParseKey("orders") // as an older provider stored it
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(key, key.Collides(identity.Key{Kind: identity.Table, Name: "ORDERS"}))
	// Output: source:ORDERS true
}

func ExampleFingerprintOf() {
	written, _ := identity.FingerprintOf("create type ids as array<int>")
	respelled, _ := identity.FingerprintOf("CREATE TYPE `IDS` AS ARRAY<INTEGER>;")
	changed, _ := identity.FingerprintOf("create type ids as array<bigint>")
	fmt.Println(written == respelled, written == changed)
	// Output: true false
}

func ExampleAlign() {
	old, updated := []string{"a", "b", "c", "d"}, []string{"C", "A", "B", "E"}
	fmt.Printf("%+v\n", identity.Align(old, updated, strings.ToUpper))
	// Output: {Kept:[{Old:0 New:1} {Old:1 New:2}] Moved:[{Old:2 New:0}] Added:[3] Removed:[3] Duplicates:[]}
}
