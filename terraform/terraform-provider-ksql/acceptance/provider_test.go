package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
)

func attributes(address string, pairs ...string) resource.TestCheckFunc {
	var checks []resource.TestCheckFunc
	for i := 0; i < len(pairs); i += 2 {
		checks = append(checks, resource.TestCheckResourceAttr(address, pairs[i], pairs[i+1]))
	}
	return resource.ComposeAggregateTestCheckFunc(checks...)
}

func TestAccTableAndItsProperties(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const address = "ksql_table.totals"
		table := func(key, value string) string {
			return fmt.Sprintf(`resource "ksql_table" "totals" {
				name       = "totals"
				query      = "as select state, sum(total) as total from orders group by state"
				properties = { %q = %q }
			}`, key, value)
		}
		startsAt := func(want string) resource.TestCheckFunc {
			return func(*terraform.State) error {
				if got := fmt.Sprint(w.State().Queries[0].Properties); !strings.Contains(got, "auto.offset.reset:"+want) {
					return fmt.Errorf("the query runs with %s", got)
				}
				return nil
			}
		}
		imported := resource.TestStep{Config: table("auto.offset.reset", "latest"), ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithID}
		w.run(
			checked(w.step(table("auto.offset.reset", "earliest"), nil, "CREATE TABLE TOTALS"), startsAt("earliest"), attributes(address,
				"topic", "TOTALS", "with.CLEANUP_POLICY", "compact", "columns.#", "2",
				"columns.0.name", "STATE", "columns.0.key", "true", "columns.1.type", "INTEGER")),
			w.step(table("ksql.streams.auto.offset.reset", "earliest"), actions{address: noop}),
			checked(w.step(table("auto.offset.reset", "latest"), actions{address: replace}, "DROP TABLE TOTALS", "CREATE TABLE TOTALS"), startsAt("latest")),
			imported,
		)
	})
}

func TestAccDeclaredSources(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		sources := func(columns string) string {
			return stream("raw", "(id int key, "+columns+") with (kafka_topic='raw', value_format='json', partitions=1)") + fmt.Sprintf(`
			resource "ksql_source_table" "latest" {
				name  = "latest"
				query = "(id int primary key, %s) with (kafka_topic='${ksql_stream.raw.topic}', value_format='json')"
			}`, columns)
		}
		grown := w.step(sources("tags map<int, string>, note varchar"), actions{"ksql_stream.raw": update, "ksql_source_table.latest": replace},
			"DROP TABLE LATEST", "CREATE OR REPLACE STREAM RAW", "CREATE SOURCE TABLE LATEST")
		w.run(
			checked(w.step(sources("tags map<int, string>"), nil, "CREATE STREAM RAW", "CREATE SOURCE TABLE LATEST"),
				attributes("ksql_stream.raw", "columns.1.type", "MAP<INTEGER, STRING>", "query_id", "")),
			grown,
		)
	})
}

func TestAccInsert(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const address = "ksql_insert.refunds"
		insert := func(query string) string {
			return stream("paid", paidOrders) + fmt.Sprintf(`resource "ksql_insert" "refunds" {
				into  = ksql_stream.paid.name
				query = %q
			}`, query)
		}
		const refunds = "select id, -amount as total from payments"
		terminate := func() {
			for _, query := range w.State().Queries {
				if strings.HasPrefix(query.Text, "INSERT") {
					w.exec("terminate " + query.ID)
				}
			}
		}
		w.run(
			w.step(insert(refunds), nil, "CREATE STREAM PAID", "INSERT INTO PAID"),
			w.step(insert("SELECT id, -amount total\nFROM payments EMIT CHANGES"), actions{address: noop}),
			resource.TestStep{Config: insert(refunds), ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithID},
			w.step(insert(refunds+" where amount < 0"), actions{address: replace, paid: noop}, "TERMINATE", "INSERT INTO PAID"),
			after(terminate, w.step(insert("with (query_id='refunds') "+refunds), actions{address: create}, "INSERT INTO PAID")),
			w.step(insert("with (query_id='refunds') "+refunds+" where id > 0"), actions{address: replace}, "TERMINATE", "INSERT INTO PAID"),
		)
		must(w.T, w.sent("TERMINATE", "DROP STREAM PAID"))
	})
}

func TestAccTerminatedQueryIsStartedAgain(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		w.run(w.created(join("1 hour")), after(func() { w.exec("terminate " + w.State().Queries[0].ID) }, w.updated(join("1 hour"), "JOIN")))
	})
}

func TestAccDeleteLeavesOthersAlone(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		blocked := refusal(stream("paid", "as select id from orders"), "still used by [stream:THEIRS]")
		w.run(
			w.created(paidOrders),
			after(func() { w.exec("create stream theirs as select * from paid") }, blocked),
			after(func() { w.exec("drop stream theirs") }, w.unchanged(paidOrders)),
		)
	})
}

func TestAccCreateAndDestroyWithoutReferences(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		w.run(resource.TestStep{
			Config: stream("c", "as select * from b") + stream("b", "as select * from a") + stream("a", paidOrders),
			Check:  w.holds("C", "FROM B"),
		})
		if left := w.State().Sources; len(left) != 2 {
			w.Errorf("destroy left %+v", left)
		}
	}, serverVersion(6, 1))
}

func TestAccDependantsAreJudgedAgainstThePlan(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const follows = "lifecycle {\nreplace_triggered_by = [ksql_stream.a.generation]\n}"
		config := func(head, joined string) string {
			return stream("a", head) + stream("star", "as select * from a", follows) +
				stream("joined", "as select a.id, "+joined+" from a join payments p within 1 hour on a.id = p.id", follows, "depends_on = [ksql_stream.star]")
		}
		const wide = "as select id, total, state from orders"
		planned := func(config, message string) resource.TestStep {
			step := refusal(config, message)
			step.PlanOnly = true
			return step
		}
		w.run(
			w.step(config("as select id, total from orders", "a.total"), nil, "CREATE STREAM A", "CREATE STREAM STAR", "CREATE STREAM JOINED"),
			checked(w.step(config(wide, "a.state"), actions{"ksql_stream.a": update, "ksql_stream.star": update, "ksql_stream.joined": replace},
				"DROP STREAM JOINED", "CREATE OR REPLACE STREAM A", "CREATE OR REPLACE STREAM STAR", "CREATE STREAM JOINED"),
				attributes("ksql_stream.star", "columns.#", "3")),
			// STAR would inherit four partitions, but its topic has one.
			planned(config("with (kafka_topic='a-2', partitions=4) "+wide, "a.state"), "needs a new topic"),
			planned(config("as select id, total from orders", "a.state"), "could not be created again"),
			w.step(config(wide, "a.state"), nil),
		)
	})
}

func TestAccConnector(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const address = "ksql_connector.out"
		connector := func(name, topics string) string {
			return fmt.Sprintf(`resource "ksql_connector" "out" {
				name   = %q
				type   = "sink"
				config = { "connector.class" = "FileStreamSink", topics = %q }
			}`, name, topics)
		}
		w.exec("create sink connector out with ('connector.class'='FileStreamSink', 'topics'='orders')")
		w.run(
			w.step(connector("out", "orders")+importBlock(address, `id = "out"`), actions{address: update}),
			w.step(connector("OUT", "orders"), actions{address: noop}),
			w.step(connector("out", "payments"), actions{address: replace}, "DROP CONNECTOR OUT", "CREATE SINK CONNECTOR OUT"),
			after(func() {
				w.exec("drop connector out")
				w.exec("create sink connector out with ('connector.class'='Other', 'topics'='payments')")
			}, w.step(connector("out", "payments"), actions{address: replace}, "DROP CONNECTOR OUT", "CREATE SINK CONNECTOR OUT")),
			after(func() { w.exec("drop connector out") }, w.step(connector("out", "payments"), actions{address: create}, "CREATE SINK CONNECTOR OUT")),
		)
	})
}

func TestAccMoveStateFromSDKv2(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const moved = "moved {\nfrom = ksqlv2_stream.paid\nto = ksql_stream.paid\n}\n"
		w.run(
			w.step(strings.ReplaceAll(stream("paid", paidOrders), "$p", onSDKv2), nil, "CREATE STREAM PAID"),
			checked(w.step(stream("paid", paidOrders)+moved, actions{paid: noop}),
				attributes("ksql_stream.paid", "id", "stream:PAID", "query", paidOrders, "columns.#", "2")),
		)
	})
}

func TestAccNormalizeFunctionAndValidation(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		call := func(sql string) string {
			return fmt.Sprintf("terraform {\nrequired_providers {\nksql = { source = \"hashicorp/ksql\" }\n}\n}\n"+
				"output \"sql\" { value = provider::ksql::normalize(%q) }", sql)
		}
		w.run(
			refusal(stream("paid", paidOrders+"; drop stream payments"), "1:55: expected one statement"),
			refusal(call("create stream"), "1:14: expected"),
			checked(w.step(call("drop  stream `A`"), nil), resource.TestCheckOutput("sql", "DROP STREAM A;")),
		)
	})
}
