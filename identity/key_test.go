package identity_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Users store these texts, so none may ever change. The digest is the start of
// printf 'v1\nSELECT * FROM A EMIT CHANGES' | sha256sum
func TestKeyFormat(t *testing.T) {
	for sql, want := range map[string]string{
		"create stream orders (a int) with (kafka_topic='t')":    "stream:ORDERS",
		"CREATE OR REPLACE STREAM `ORDERS` AS SELECT * FROM a;":  "stream:ORDERS",
		"alter stream \"ORDERS\" add column b int":               "stream:ORDERS",
		"SET 'a'='b'; DEFINE n='orders'; DROP STREAM ${n};":      "stream:ORDERS",
		"drop table if exists `orders`":                          "table:`orders`",
		"drop table `SELECT`":                                    "table:SELECT",
		"create type `place` as int":                             "type:PLACE",
		"create sink connector `a``b:c/d` with ('k'='v')":        "connector:`a``b:c/d`",
		"insert into b with (query_id='mine') select * from a":   "insert:MINE",
		"insert into b select * from a":                          "insert:B#d7846d16f06718920d93e99f1078cc3a",
		"INSERT INTO `B` /* c */ SELECT * FROM A EMIT CHANGES ;": "insert:B#d7846d16f06718920d93e99f1078cc3a",
	} {
		key, err := identity.KeyOf(sql)
		if err != nil || key.String() != want || must(identity.ParseKey(want)) != key {
			t.Errorf("%s: got %v, %v; want %s", sql, key, err, want)
		}
	}
	if got := must(identity.ParseKey("stream:a")).In("eu/1: x").String(); got != "eu%2F1%3A+x/stream:A" {
		t.Errorf("scoped: got %s", got)
	}
}

func TestKeyOfRefuses(t *testing.T) {
	for _, sql := range []string{"", "SELECT * FROM a", "CREATE STREAM", "DROP STREAM a; DROP STREAM b;", "INSERT INTO a VALUES (1)"} {
		if key, err := identity.KeyOf(sql); err == nil {
			t.Errorf("%q: got %v", sql, key)
		}
	}
}

func TestParseKey(t *testing.T) {
	for text, want := range map[string]string{
		"orders": "source:ORDERS", "`ORDERS`": "source:ORDERS", "`orders`": "source:`orders`", " select ": "source:SELECT",
		"by-day": "source:`by-day`", "`a:b`": "source:`a:b`", "Table:orders": "table:ORDERS", "type:`t`": "type:T",
		"": "", "view:a": "", "stream:": "", "stream:a b": "", "stream:`a": "", "%zz/stream:a": "", "insert:a#12": "",
	} {
		if key, err := identity.ParseKey(text); key.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %v, %v; want %q", text, key, err, want)
		}
	}
}

func TestKeysGoToTextAndBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "B", "1", "E", "_", "-", "`", `"`, "'", ":", "/", "#", "%", " ", "\n", "\r", "é", "ß", "ı", "${x}", "--", "\\", "#" + strings.Repeat("a", 32)}
	word := func() (text string) {
		for range 1 + random.IntN(4) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	for range 5000 {
		name := word()
		for _, sql := range []string{
			"DROP STREAM " + ast.QuoteName(name), "DROP TYPE " + ast.QuoteName(name), "DROP CONNECTOR " + ast.QuoteName(name),
			"INSERT INTO " + ast.QuoteName(name) + " SELECT * FROM a",
			"INSERT INTO a WITH (QUERY_ID=" + ast.QuoteString(name) + ") SELECT * FROM a",
		} {
			key, err := identity.KeyOf(sql)
			if err != nil {
				continue // not every name is legal for every kind
			}
			for _, key := range []identity.Key{key, key.In(word())} {
				var back identity.Key
				if err := json.Unmarshal(must(json.Marshal(key)), &back); err != nil || back != key {
					t.Fatalf("%#v came back as %#v, %v", key, back, err)
				}
			}
		}
	}
}

func TestCollides(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"stream:a", "table:a"}: true, {"a", "table:a"}: true, {"connector:a", "connector:`a`"}: true,
		{"stream:a", "stream:`a`"}: false, {"stream:a", "type:a"}: false, {"x/stream:a", "y/stream:a"}: false, {"connector:a", "a"}: false,
	} {
		if must(identity.ParseKey(pair[0])).Collides(must(identity.ParseKey(pair[1]))) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}

const benchmarked = "create table totals with (partitions=4) as select o.user_id, sum(o.total) total from orders o where o.total > 0 group by o.user_id;"

func BenchmarkKeyOf(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		must(identity.KeyOf(benchmarked))
	}
}
