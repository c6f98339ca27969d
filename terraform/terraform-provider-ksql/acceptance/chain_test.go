package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
)

// The tests in this file are about stream A, stream B and aggregate C, each reading the one before.

const (
	head     = "(id int key, v int, w int) with (kafka_topic='a', value_format='JSON', partitions=1)"
	rebuilt  = "a:replace b:replace c:replace"
	allThree = "a:create b:create c:create"
)

var (
	retyped = strings.Replace(head, "w int", "w bigint", 1)
	drops   = []string{"DROP TABLE C", "DROP STREAM B", "DROP STREAM A"}
	creates = []string{"CREATE STREAM A", "CREATE STREAM B", "CREATE TABLE C"}
)

func trigger(source string) string {
	return "lifecycle {\nreplace_triggered_by = [$p_stream." + source + ".generation]\n}"
}

// chain joins the three by references alone, and triggered by triggers alone.
func chain(a string) string {
	return stream("a", a) + stream("b", "as select id, v from "+ref("a")) +
		table("c", "as select id, sum(v) as total from "+ref("b")+" group by id")
}

func triggered(a string) string {
	return stream("a", a) + stream("b", "as select id, v from a", trigger("a")) +
		table("c", "as select id, sum(v) as total from b group by id", trigger("b"))
}

func TestAWrongEditToTheHeadFailsThePlan(t *testing.T) {
	each(t, bothSDKs, func(w *world) {
		w.apply(triggered(head), allThree)
		w.refuse(triggered(strings.Replace(head, "JSON", "JSNO", 1)), "JSNO")
		w.refuse(triggered(strings.Replace(head, "partitions", "partitons", 1)), "PARTITONS")
		w.refuse(triggered("(id int key, v int) with (kafka_topic='missing', value_format='JSON')"), "missing")
		w.refuse(renamed(triggered(head), "a", "z"), "stream:B needs stream:A")
		// B would inherit four partitions, but its topic has one.
		w.refuse(triggered("(id int key, v int) with (kafka_topic='wide', value_format='JSON', partitions=4)"), "new_topic")
		w.refuse(strings.Replace(triggered(strings.Replace(head, "v int, ", "", 1)),
			"id, v from a", "id, v from a where '${$p_stream.a.topic}' = 'a'", 1), "$p_stream.b", "no column V")
		w.apply(triggered(head), "")
	})
}

func TestReadersAreRebuiltWithTheirSource(t *testing.T) {
	for name, wired := range map[string]func(string) string{"by references": chain, "by triggers": triggered} {
		t.Run(name, func(t *testing.T) {
			each(t, bothSDKs, func(w *world) {
				w.apply(wired(head), allThree).sends(creates...)
				w.apply(wired(retyped), rebuilt).sends(append(drops, creates...)...).says(
					"warning $p_table.c: table:C needs a replacement (offsets_reset, state_lost)",
					"These have to go first: [stream:B table:C]")
				w.apply(wired(retyped), rebuilt, "-replace=$p_stream.a").sends(append(drops, creates...)...)
				w.do("taint $p_stream.b", 0)
				w.apply(wired(retyped), "b:replace c:replace")
				w.changes()
				w.apply(
					wired(strings.Replace(retyped, "bigint", "bigint, x int", 1)),
					"a:update",
				).sends(
					"CREATE OR REPLACE STREAM A",
				)
				w.apply("", "a:delete b:delete c:delete").sends(drops...)
			})
		})
	}
}

func TestAnOldServerIsRebuiltInItsOwnOrder(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.apply(chain(head), allThree).sends(creates...)
		w.apply(chain(retyped), rebuilt).
			sends(append([]string{"TERMINATE", "DROP TABLE C", "TERMINATE", "DROP STREAM B", "DROP STREAM A"}, creates...)...)
	}, serverVersion(6, 1))
}

func TestARenameTakesReadersAlong(t *testing.T) {
	each(t, bothSDKs, func(w *world) {
		w.apply(chain(head), allThree)
		w.apply(renamed(chain(head), "a", "z"), rebuilt)
		w.holds("B", "FROM Z")
	})
}

func TestUndoingAnEditRestoresWhatAStrangerBlocked(t *testing.T) {
	each(t, bothSDKs, func(w *world) {
		w.apply(chain(head), allThree)
		w.exec("create stream theirs as select * from a")
		theirs := w.queryOf("THEIRS")
		w.changes()
		w.try(
			chain(retyped),
		).says(
			"These have to go first: [stream:B stream:THEIRS table:C]",
			"still used by [stream:THEIRS]",
		).
			sends(
				"DROP TABLE C",
				"DROP STREAM B",
			)
		w.apply(chain(head), "b:create c:create")
		if w.queryOf("THEIRS") != theirs {
			w.Error("the stranger's query has been touched")
		}
	})
}

func TestAReaderThatDoesNotReferToItsSourceIsNeverLost(t *testing.T) {
	each(t, justOurs, func(w *world) {
		const reader = "as select id, v from a"
		w.apply(stream("c", "as select * from b")+stream("b", reader)+stream("a", head), allThree)
		// Here B is planned first.
		w.refuse(stream("b", reader)+stream("a", retyped, "depends_on = [ksql_stream.b]")+stream("c", "as select * from b"),
			"planned to stay")
		// Otherwise the order is left to chance, and either is safe.
		w.changes()
		if o := w.try(stream("b", reader) + stream("a", retyped) + stream("c", "as select * from b")); o.failed {
			o.says("planned to stay").sends()
		} else {
			o.sends("DROP STREAM C", "DROP STREAM B", "DROP STREAM A", "CREATE STREAM A", "CREATE STREAM B", "CREATE STREAM C")
		}
		w.write(stream("b", reader) + stream("a", head) + stream("c", "as select * from b"))
		w.do("destroy -auto-approve", 0, "3 destroyed")
	})
}

func TestRemovingASourceThatIsStillReadFailsThePlan(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.apply(chain(head), allThree)
		w.refuse(stream("b", "as select id, v from a"), "stream:A")
	})
}

func TestAReplacementThatRestsOnUnknownSQLFailsThePlan(t *testing.T) {
	const filtered = "id, v from ${$p_stream.a.name} where '${$p_stream.a.generation}' <> ''"
	config := func(a string) string { return strings.Replace(chain(a), "id, v from "+ref("a"), filtered, 1) }
	each(t, bothSDKs, func(w *world) {
		w.apply(config(head), allThree)
		w.refuse(config(retyped), "not known until apply")
	})
}

func TestAHazardShowsOnTheResourceThatItHurts(t *testing.T) {
	each(t, bothSDKs, func(w *world) {
		w.apply(chain(head), allThree)
		w.apply(strings.Replace(chain(head), "id, v from", "id, v * 100 as v from", 1), "b:update").
			says("warning $p_table.c: This plan affects the data of table:C (stale_state)")
	})
}

func TestWhatFollowsFromTheSQLIsKnownInThePlan(t *testing.T) {
	config := func(a string) string {
		return stream("a", a) + stream("star", "as select * from "+ref("a")) + stream("again",
			"(${join(\", \", [for c in ksql_stream.star.columns : \"${c.name} ${c.type}\"])}) with "+
				"(kafka_topic='${ksql_stream.star.topic}', value_format='JSON', partitions=${ksql_stream.star.with.PARTITIONS})")
	}
	unquote := strings.NewReplacer(`\"`, `"`).Replace
	each(t, justOurs, func(w *world) {
		w.write(unquote(config(head)))
		w.do("plan", 0, "(ID INTEGER, V INTEGER, W INTEGER) with (kafka_topic='STAR', value_format='JSON', partitions=1)")
		w.apply(unquote(config(head)), "a:create again:create star:create")
		grown := unquote(config(strings.Replace(head, "w int", "w int, x string", 1)))
		w.write(grown)
		w.do("plan", 0, `+ name = "X"`, `!- name`, "!forces replacement", "!with = {")
		w.apply(grown, "a:update again:update star:update")
		w.write(unquote(config(retyped)))
		w.do("plan", 0, `type = "INTEGER" -> "BIGINT"`, "!columns = [ # forces", "!] # forces", "!} # forces")
	})
}

func TestARebuildOfAResizedTopicFailsThePlan(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.apply(chain(head), allThree)
		w.SetTopic(catalog.Topic{Name: "B", Partitions: 3})
		w.refuse(chain(retyped), "the topic B has PARTITIONS=3")
	})
}

func TestTypesAndDataSources(t *testing.T) {
	config := func(point, key string) string {
		return fmt.Sprintf(`resource "ksql_type" "point" {
				name = "point"
				type = %q
			}
			resource "ksql_type" "tags" {
				name = "tags"
				type = "MAP<%s, STRING>"
			}
			data "ksql_stream" "orders" { name = "orders" }
			output "orders" { value = "${data.ksql_stream.orders.topic} ${data.ksql_stream.orders.columns[1].name}" }
			`, point, key) + block("source_table", "places", "(id int primary key, p ${ksql_type.point.name}) "+
			"with (kafka_topic='${data.ksql_stream.orders.topic}', value_format='json')")
	}
	each(t, justOurs, func(w *world) {
		w.apply(config("struct<x int>", "STRING"), "places:create point:create tags:create")
		w.expect(w.state(), `"value":"orders STATE"`, `"status":"RUNNING"`)
		w.apply(config("STRUCT<`X` INTEGER>", "VARCHAR"), "")
		// A server does not reveal the key of a type's map.
		w.apply(config("struct<x bigint>", "INT"), "places:replace point:replace tags:replace")
		w.refuse(config("struct<x nit>", "INT"), "NIT")
	})
}

func TestAResourceThatOnlyChangesItsAddressIsRebuilt(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.apply(chain(head), allThree).sends(creates...)
		readdressed := strings.NewReplacer(`stream" "a"`, `stream" "z"`, "stream.a.", "stream.z.").Replace(chain(head))
		w.apply(readdressed, "a:delete b:replace c:replace z:create").sends(append(drops, creates...)...)
	})
}
