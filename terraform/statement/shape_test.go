package statement_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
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
		{statement.Shape{Form: statement.Select, Kind: identity.Insert}, "b", "select * from a",
			"INSERT INTO B SELECT * FROM A EMIT CHANGES;"},
		{statement.Shape{Form: statement.AfterName, Kind: identity.Table, Source: true}, "t",
			"(k int primary key) with (kafka_topic='t')",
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

func TestSecretsStayText(t *testing.T) {
	const awkward = "x'); DROP STREAM a; --\n"
	const plain = "create sink connector out with ('topics'='a', 'it''s'='1')"
	merged, err := statement.WithSecrets(plain, map[string]string{"password": awkward})
	if err != nil {
		t.Fatal(err)
	}
	tree, err := ast.Parse(merged)
	if err != nil || len(tree.Statements) != 1 {
		t.Fatalf("%s: %v", merged, err)
	}
	for key, want := range map[string]string{"password": awkward, "topics": "a", "it's": "1"} {
		if p := tree.Statements[0].Property(key); p == nil || p.Operand().Text() != want {
			t.Errorf("%s lacks %s", merged, key)
		}
	}
	if _, err := statement.WithSecrets(
		plain,
		map[string]string{"topics": "hunter2"},
	); err == nil ||
		strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a key on both sides gives %v", err)
	}
}

func TestATypeHasOneSpelling(t *testing.T) {
	if a, b := statement.CanonicalType(
		"array<varchar>",
	), statement.CanonicalType(
		"STRING ARRAY",
	); a != "ARRAY<STRING>" ||
		a != b {
		t.Errorf("CanonicalType gives %q and %q", a, b)
	}
}
