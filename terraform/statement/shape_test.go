package statement_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

var (
	whole     = statement.Shape{}
	afterName = statement.Shape{Form: statement.AfterName, Kind: identity.Stream}
	bare      = statement.Shape{Form: statement.Select}
)

func TestCompose(t *testing.T) {
	const want = "CREATE STREAM B AS SELECT * FROM A EMIT CHANGES;"
	for _, test := range []struct {
		shape            statement.Shape
		name, text, want string
	}{
		{whole, "", "create or replace stream b as select * from a", want},
		{whole, "", "create stream if not exists b as select * from a;", want},
		{afterName, "b", "\uFEFFas select *\r\nfrom a -- all\r\n", want},
		{afterName, " `B` ", "-- first\nas select * from a;\n", want},
		{bare, "b", "select * from a", want},
		{afterName, "`my-b`", "as select * from a", "CREATE STREAM `my-b` AS SELECT * FROM A EMIT CHANGES;"},
		{statement.Shape{Form: statement.Select, Kind: identity.Insert}, "b", "select * from a", "INSERT INTO B SELECT * FROM A EMIT CHANGES;"},
		{statement.Shape{Form: statement.AfterName, Kind: identity.Table, Source: true}, "t", "(k int primary key) with (kafka_topic='t')",
			"CREATE SOURCE TABLE T (K INTEGER PRIMARY KEY) WITH (KAFKA_TOPIC='t');"},
	} {
		if got, err := test.shape.Compose(test.name, test.text); got != test.want || err != nil {
			t.Errorf("Compose(%q, %q) = %q, %v; want %q", test.name, test.text, got, err, test.want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	insert := statement.Shape{Form: statement.AfterName, Kind: identity.Insert}
	for _, test := range []struct {
		shape      statement.Shape
		name, text string
	}{
		{afterName, "b", "as select * from a; drop stream c"},
		{afterName, "b", "as select * from a; set 'auto.offset.reset'='earliest';"},
		{afterName, "b", "as select * from a; define x='y';"},
		{afterName, "b", "(k int) with (kafka_topic='b'); alter stream b add column v int;"},
		{afterName, "b as select * from a; drop stream c; --", "as select * from a"},
		{afterName, "if", "not exists c as select * from a"},
		{afterName, "", "as select * from a"},
		{afterName, "b", "create stream c as select * from a"},
		{afterName, "b", ""},
		{bare, "b", "select * from a; terminate all"},
		{insert, "b", "values (1)"},
		{statement.Shape{Form: statement.Select, Kind: identity.Insert}, "b", "with (query_id='x') select * from a"},
		{whole, "", "drop stream b"},
		{whole, "", "create stream b as select * from a; create stream c as select * from a"},
		{statement.Shape{Kind: identity.Table}, "", "create stream b as select * from a"},
	} {
		if got, err := test.shape.Compose(test.name, test.text); err == nil {
			t.Errorf("Compose(%q, %q) = %q, want an error", test.name, test.text, got)
		}
	}
}

func TestValidatePlacesErrorsInTheAttribute(t *testing.T) {
	for text, place := range map[string]string{
		"as select from a":                      "1:11: ",
		"as select *\nfrom a where 'hunter2' =": "2:25: ",
		"as select * from a;\n drop stream a":   "2:2: ",
	} {
		err := afterName.Validate(text)
		if err == nil || !strings.HasPrefix(err.Error(), place) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Validate(%q) = %v, want an error at %s", text, err, place)
		}
	}
}

func TestNames(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{{"orders", "`ORDERS`", true}, {"orders", "`orders`", false}, {"", "", false}, {"a b", "a b", false}} {
		if got := statement.SameName(test.a, test.b); got != test.same {
			t.Errorf("SameName(%q, %q) = %v", test.a, test.b, got)
		}
	}
	if a, b := statement.CanonicalType("array<varchar>"), statement.CanonicalType("STRING ARRAY"); a != "ARRAY<STRING>" || a != b {
		t.Errorf("CanonicalType gives %q and %q", a, b)
	}
	for id, want := range map[string]string{
		"orders": "stream:ORDERS", "stream:orders": "stream:ORDERS", "`a-b`": "stream:`a-b`", "source:a": "stream:A",
		"table:orders": "", "prod_/stream:A": "", "": "",
	} {
		if key, err := statement.ParseID(identity.Stream, id); key.String() != want || (err == nil) != (want != "") {
			t.Errorf("ParseID(%q) = %v, %v; want %q", id, key, err, want)
		}
	}
}

func TestSameProperties(t *testing.T) {
	earliest := map[string]string{"auto.offset.reset": "earliest"}
	if !statement.SameProperties(earliest, map[string]string{"ksql.streams.auto.offset.reset": "earliest"}) {
		t.Error("the prefix counts")
	}
	for _, other := range []map[string]string{nil, {"auto.offset.reset": "latest"}, {"auto.offset.reset": "earliest", "ksql.streams.auto.offset.reset": "latest"}} {
		if statement.SameProperties(earliest, other) {
			t.Errorf("%v counts as the same", other)
		}
	}
}
