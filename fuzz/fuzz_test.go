package fuzz

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/fuzz/gen"
	"github.com/ksqldiff/ksqldiff/script"
)

// awkward holds the seeds that the generator does not make.
var awkward = []string{
	"", "\xef\xbb\xbfshow streams", "\xff\xfeS\x00H\x00O\x00W\x00 \x00T\x00Y\x00P\x00E\x00S\x00",
	"prod_/table:`by-day`", "insert:SINK#0123456789abcdef", "MAP<STRING, STRUCT< >> ARRAY", "7.5.2-ce",
	"SELECT a, --\nhidden\n b || 'x' /* c */, -(1), - -1, 1., 1x, `DECIMAL` '1.0', f(DAYS, (x, y) => x) FROM s -- last",
	"DEFINE n = 'orders'; DEFINE v = '1'; CREATE STREAM s AS SELECT ${v} AS one, 'in ${n}' FROM ${n};",
	"CREATE STREAM s (a INT) WITH (kafka_topic='t', value_format='avro', key_schema_id=1); ALTER STREAM s ADD COLUMN b address;",
	"CREATE STREAM s WITH (kafka_topic='t', format='avro'); CREATE STREAM u AS SELECT * FROM s PARTITION BY a; DROP STREAM s;",
	"CREATE TABLE t AS SELECT qty, COUNT(*) FROM orders WINDOW TUMBLING (SIZE 1 HOUR) WHERE ROWTIME > '2020-01-01' GROUP BY qty EMIT FINAL;",
	"CREATE STREAM j AS SELECT * FROM orders o FULL JOIN archive a WITHIN (1 HOUR, 1 DAY) ON o.order_id = a.order_id;",
	"SET 'a'='b'; INSERT INTO archive SELECT * FROM backup; INSERT INTO backup WITH (query_id='q') SELECT * FROM archive; TERMINATE q;",
	"CREATE TYPE a AS b; CREATE TYPE b AS ARRAY<a>; CREATE STREAM x AS SELECT * FROM y; CREATE STREAM y AS SELECT * FROM x;",
}

// program returns the bytes for one or two mutations.
func program(seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	bytes := make([]byte, 3*(1+random.IntN(2)))
	for i := range bytes {
		bytes[i] = byte(random.Uint32())
	}
	return bytes
}

// FuzzText gives raw text to everything that reads one text.
func FuzzText(f *testing.F) {
	for _, sql := range awkward {
		f.Add(sql, uint8(0))
	}
	for seed := range uint64(40) {
		f.Add(gen.Definition(seed).Respelled(seed), uint8(seed))
		f.Add(gen.Command(seed).Respelled(seed), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, sql string, version uint8) { under(t, version).text(sql) })
}

// FuzzCompare compares raw texts. They share a start and an end, so that they
// stay alike as the fuzzer changes them.
func FuzzCompare(f *testing.F) {
	for _, sql := range awkward {
		f.Add(sql, "", " ", ";", "", uint8(0))
	}
	f.Add("CREATE STREAM s AS SELECT order_id, ", "qty + 1", "(orders.qty + 1) KSQL_COL_0", "1 + qty", " FROM orders;", uint8(0))
	f.Add("CREATE STREAM s AS SELECT ", "*", "order_id, total", "a.total, a.order_id", " FROM archive a;", uint8(0))
	f.Add("CREATE STREAM s AS SELECT o.order_id, ", "item", "o.item", "o.item item", " FROM orders o JOIN users u ON order_id = user_id;", uint8(0))
	f.Add("INSERT INTO archive SELECT ", "*", "order_id, total", "b.*", " FROM backup b;", uint8(0))
	f.Add("CREATE STREAM s (a ", "address", "STRUCT<street STRING, zip INT>", "INT KEY", ") WITH (kafka_topic='t', format='avro');", uint8(0))
	f.Add("CREATE STREAM s WITH (", "partitions=2", "kafka_topic='S'", "format='json'", ") AS SELECT * FROM orders;", uint8(0))
	f.Add("CREATE SINK CONNECTOR c WITH ('k'=", "1", "'1'", "'[string]'", ");", uint8(0))
	f.Add("CREATE TYPE t AS ", "INT", "INTEGER", "u", "; CREATE STREAM s (a t) WITH (kafka_topic='t'); CREATE STREAM d AS SELECT * FROM s;", uint8(0))
	f.Fuzz(func(t *testing.T, start, a, b, c, end string, version uint8) {
		under(t, version).triple([3]string{start + a + end, start + b + end, start + c + end})
	})
}

// FuzzGenerated checks respellings and edits, where the right answer is known.
func FuzzGenerated(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, seed, spelling uint64) {
		l := laws{T: t}
		definition, command := gen.Definition(seed), gen.Command(seed)
		l.resolves(definition.Text())
		l.generated(definition, spelling)
		l.text(definition.Respelled(spelling))

		c, plain, respelled := comparer{laws: l}, command.Text(), command.Respelled(spelling)
		if l.canonicalText(plain) != l.canonicalText(respelled) {
			c.fail("a command and its respelling differ", plain, respelled)
		}
		if edited, what := command.Edited(spelling); what != "" && c.equal(plain, edited) {
			c.fail("an edit is Equal: "+what, plain, edited)
		}
		l.text(respelled)
	})
}

// FuzzMutated checks generated definitions whose tokens were changed blindly.
func FuzzMutated(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed, program(seed), program(^seed), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, first, second []byte, version uint8) {
		l, statement := under(t, version), gen.Definition(seed)
		mutant := mutate(statement.Text(), first)
		l.text(mutant)
		l.triple([3]string{mutant, mutate(statement.Stored(), second), statement.Text()})
	})
}

// FuzzCheck spends all its time on the checker, with definitions that nearly make sense.
func FuzzCheck(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed, program(seed), "", uint8(seed))
	}
	for _, sql := range awkward {
		f.Add(uint64(0), []byte{}, sql, uint8(0))
	}
	f.Fuzz(func(t *testing.T, seed uint64, changes []byte, more string, version uint8) {
		under(t, version).checking(mutate(gen.Definition(seed).Respelled(seed), changes) + "\n" + more)
	})
}

// FuzzSecrets damages scripts that hold a secret.
func FuzzSecrets(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(uint8(seed), program(seed), "", uint8(0))
	}
	for holder := range uint8(len(secretHolders)) {
		for _, beside := range []string{"", "'", "\\'", "' x '", "\n"} {
			f.Add(holder, []byte{}, beside, uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, holder uint8, changes []byte, beside string, version uint8) {
		original := secretHolders[int(holder)%len(secretHolders)]
		under(t, version).secrecy(original, mutate(strings.ReplaceAll(original, secret, beside+secret+beside), changes))
	})
}

// FuzzOrders checks the orders of generated pipelines, whole and mutated.
func FuzzOrders(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(seed, uint8(seed), program(seed), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, size uint8, changes []byte, version uint8) {
		var sql strings.Builder
		want := map[string][]string{}
		for _, o := range gen.Pipeline(seed, int(size%32)) {
			sql.WriteString(o.SQL + "\n")
			want[o.Name] = slices.Sorted(slices.Values(o.Needs))
		}
		s, err := script.Parse(sql.String())
		if err != nil || len(s.Definitions) != len(want) {
			t.Fatalf("%v\n%s", err, &sql)
		}
		for key, used := range needsOf(s) {
			var names []string
			for _, key := range used {
				names = append(names, key.Name)
			}
			slices.Sort(names)
			if !slices.Equal(names, want[key.Name]) {
				t.Fatalf("%s needs %v, not %v\n%s", key, want[key.Name], names, &sql)
			}
		}
		l, mutant := under(t, version), mutate(sql.String(), changes)
		l.ordering(s)
		l.text(mutant)
		for _, c := range (laws{T: t}).comparers() {
			if c.equal(sql.String(), mutant) != c.equal(mutant, sql.String()) {
				c.fail("Equal is not symmetric", sql.String(), mutant)
			}
			c.matches(mutant, sql.String())
		}
	})
}
