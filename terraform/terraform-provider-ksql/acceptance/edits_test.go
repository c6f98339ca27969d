package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/ksqltest"
)

// The tests in this file are about one object, on the ready resources and on those built from single attributes.

const paidOrders = "as select id, total from orders where state = 'paid'"

func join(within string) string {
	return "as select o.id, p.amount from orders o join payments p within " + within + " on o.id = p.id"
}

func renamed(config, from, to string) string {
	return strings.Replace(config, fmt.Sprintf("name = %q", from), fmt.Sprintf("name = %q", to), 1)
}

func TestEachEditTakesTheLightestRoute(t *testing.T) {
	each(t, everyone, func(w *world) {
		w.apply(stream("paid", paidOrders), "paid:create").sends("CREATE STREAM PAID")
		w.apply(stream("PAID", "WITH (PARTITIONS=1) AS\n SELECT `ID`, orders.total -- in cents\n FROM Orders\n"+
			"WHERE (state='paid')\n EMIT CHANGES;\n"), "").sends()
		w.apply(stream("paid", "as select id, total, state from orders where state = 'PAID'"), "paid:update").
			sends("CREATE OR REPLACE STREAM PAID")
		w.holds("PAID", "'PAID'")
		w.refuse(stream("paid", "with (partitions=4) "+paidOrders), "new_topic")
		w.refuse(stream("paid", "with (value_format='JSNO') "+paidOrders), "JSNO")
		w.apply(stream("paid", join("5 seconds")), "paid:replace").sends("DROP STREAM PAID", "CREATE STREAM PAID")
		// A server prints both as WITHIN 5 SECONDS.
		w.apply(stream("paid", join("(5 seconds, 5 minutes)")), "paid:replace").
			sends("DROP STREAM PAID", "CREATE STREAM PAID")
		w.apply(renamed(stream("paid", paidOrders), "paid", "settled"), "paid:replace").
			sends("DROP STREAM PAID", "CREATE STREAM SETTLED")
	})
}

func TestChangesOnTheServerAreRepaired(t *testing.T) {
	each(t, everyone, func(w *world) {
		config := stream("paid", paidOrders)
		w.apply(config, "paid:create").sends("CREATE STREAM PAID")
		w.exec("create or replace stream paid as select id, total from orders where state = 'open'")
		w.apply(config, "paid:update").sends("CREATE OR REPLACE STREAM PAID")
		w.holds("PAID", "'paid'")
		w.exec("terminate " + w.queryOf("PAID"))
		w.apply(config, "paid:update").sends("CREATE OR REPLACE STREAM PAID")
		w.exec("drop stream paid")
		w.apply(config, "paid:create").sends("CREATE STREAM PAID")
	})
}

func TestAnImportPlansNothingAndHidesNoEdit(t *testing.T) {
	each(t, everyone, func(w *world) {
		w.exec("create stream paid " + paidOrders + "; create stream joined " + join("1 hour") +
			"; create stream blurred " + join("(5 seconds, 5 minutes)"))
		how := `id = "stream:JOINED"`
		if w.cli.isTerraform() {
			how = `identity = { name = "joined" }`
		}
		others := stream("joined", join("1 hour")) + stream("blurred", join("(5 seconds, 5 minutes)"))
		imports := importBlock("$p_stream.paid", `id = "paid"`) + importBlock("$p_stream.joined", how) +
			importBlock("$p_stream.blurred", `id = "blurred"`)
		// The server cannot confirm BLURRED, so its text is recorded.
		w.apply(stream("paid", paidOrders)+others+imports, "blurred:update").sends()
		w.apply(
			stream("paid", "as select id, total from orders")+others,
			"paid:update",
		).sends(
			"CREATE OR REPLACE STREAM PAID",
		)
	})
}

func TestSQLThatIsUnknownWhilePlanningDropsNothing(t *testing.T) {
	late := func(query string) string {
		return fmt.Sprintf(`resource "terraform_data" "sql" { input = %q }`+"\n", query) +
			stream("paid", "${terraform_data.sql.output}")
	}
	each(t, everyone, func(w *world) {
		w.apply(late(paidOrders), "paid:create").sends("CREATE STREAM PAID")
		w.apply(late(paidOrders+";\n"), "paid:update").sends()
		w.apply(late(paidOrders+" and total > 5"), "paid:update").sends("CREATE OR REPLACE STREAM PAID")
		w.try(late("as select id, state from orders")).says("from Update to DeleteThenCreate").sends()
		w.apply(late("as select id, state from orders"), "paid:replace").sends("DROP STREAM PAID", "CREATE STREAM PAID")
	})
}

func TestDestroyIgnoresAPendingEditThatNeedsANewTopic(t *testing.T) {
	each(t, everyone, func(w *world) {
		w.apply(stream("paid", paidOrders), "paid:create")
		w.write(stream("paid", "with (partitions=4) "+paidOrders))
		w.do("destroy -auto-approve", 0, "1 destroyed")
	})
}

func TestATakenNameFailsThePlan(t *testing.T) {
	each(t, bothSDKs, func(w *world) {
		config := stream("paid", paidOrders)
		w.apply(config, "paid:create")
		w.refuse(renamed(config, "paid", "payments"), "stream:PAYMENTS already exists")
		w.refuse(config+stream("payments", paidOrders), "stream:PAYMENTS already exists")
		w.refuse(config+stream("x", paidOrders)+renamed(stream("y", paidOrders), "y", "x"), "another resource defines")
	})
}

func TestPropertiesChangeInPlaceWhereTheServerCan(t *testing.T) {
	const totals = "as select state, sum(total) as total from orders group by state"
	with := func(reset, interval string) string {
		properties := fmt.Sprintf(`properties = { "auto.offset.reset" = %q, "commit.interval.ms" = %q }`, reset, interval)
		return table("totals", totals, properties) + stream("joined", join("1 hour"), properties)
	}
	each(t, bothSDKs, func(w *world) {
		w.apply(with("earliest", "100"), "joined:create totals:create")
		w.changes()
		w.apply(with("latest", "100"), "joined:update totals:update").sends()
		before := w.queryOf("TOTALS")
		w.apply(with("latest", "200"), "joined:replace totals:update")
		if query, _ := w.State().Query(before); query.Properties["commit.interval.ms"] != "200" {
			w.Errorf("the table's query is %+v", query)
		}
		if w.provider == ours {
			w.apply(strings.ReplaceAll(with("latest", "200"), `"commit.`, `"ksql.streams.commit.`), "")
		}
	})
}

func TestARestartIsTakenOnlyWhereItsHazardsAreAllowed(t *testing.T) {
	config := func(within, allow string) string {
		return stream("joined", join(within), "allow = ["+allow+"]") + stream("reader", "as select * from "+ref("joined"))
	}
	each(t, bothSDKs, func(w *world) {
		w.apply(config("1 hour", ""), "joined:create reader:create")
		w.apply(config("2 hours", `"state_lost"`), "joined:replace reader:replace").says("[offsets_reset] in allow")
		w.changes()
		w.apply(config("3 hours", `"state_lost", "offsets_reset"`), "joined:update").
			says("stream:JOINED (offsets_reset, state_lost)").sends("TERMINATE", "CREATE OR REPLACE STREAM JOINED")
		w.refuse(config("3 hours", `"state_loss"`), "state_loss")
	})
}

func TestAFailedQueryAndADeletedTopicAreReported(t *testing.T) {
	each(t, bothSDKs, func(w *world) {
		config := stream("paid", paidOrders) + stream("other", paidOrders)
		w.apply(config, "other:create paid:create")
		must(w, w.FailQuery(w.queryOf("PAID")))
		w.DeleteTopic("OTHER")
		w.apply(config, "").says("warning $p_stream.paid: stream:PAID: failed", "its topic OTHER may be missing")
		w.expect(w.state(), `"status":"ERROR"`, `"status":"TOPIC_MISSING"`)
	})
}

func TestTheServerDecidesWhatAFunctionLeavesOpen(t *testing.T) {
	echo := catalog.Function{Kind: catalog.ScalarFunction, Result: func(of []*catalog.Type) *catalog.Type { return of[0] }}
	each(t, justOurs, func(w *world) {
		w.apply(stream("paid", "as select id, same(total) as u from orders"), "paid:create")
		w.expect(w.state(), `"name":"U","type":"INTEGER"`)
		w.apply(stream("paid", "as select id, same(total + 1) as u from orders"), "paid:update")
		w.apply(stream("paid", "as select id, same(state) as u from orders"), "paid:replace")
		w.refuse(stream("paid", "as select id, sane(state) as u from orders"), "SANE")
		w.settings = `functions = ["sane"]` // which is installed later
		w.write(stream("later", "as select id, sane(state) as u from orders"))
		w.do("plan", 0, "1 to add")
	}, ksqltest.WithFunctions(map[string]catalog.Function{"SAME": echo}))
}

func TestAnInsertGoesByItsQuery(t *testing.T) {
	const refunds = "select id, -amount as total from payments"
	config := func(query string) string {
		return stream("paid", paidOrders) + insert("refunds", ref("paid"), query) +
			insert("twin", ref("paid"), refunds+" where id = 7")
	}
	each(t, bothSDKs, func(w *world) {
		w.apply(config(refunds), "paid:create refunds:create twin:create").says("!Hazard")
		w.apply(config("SELECT id, -amount total\nFROM payments EMIT CHANGES"), "")
		w.changes()
		w.apply(config(refunds+" where amount < 0"), "refunds:replace").sends("TERMINATE", "INSERT INTO PAID")
		w.refuse(config(refunds+" where id = 7"), "already exists")
		w.refuse(config("select id, amount as cents from payments"), "CENTS")
		w.exec("terminate " + w.queryOf("PAID"))
		w.apply(config(refunds+" where amount < 0"), "paid:update refunds:replace twin:replace").
			sends("TERMINATE", "TERMINATE", "CREATE OR REPLACE STREAM PAID", "INSERT INTO PAID", "INSERT INTO PAID")
	})
}

func TestAReusedQueryIDIsLeftAlone(t *testing.T) {
	each(t, justOurs, func(w *world) {
		config := insert("refunds", "payments", "select id, total as amount from orders")
		w.apply(config, "refunds:create")
		id := w.State().Queries[0].ID
		w.exec("terminate " + id + "; insert into payments select id, -total as amount from orders")
		// A rebuilt server gives out the ID in state by chance.
		w.file("terraform.tfstate", strings.ReplaceAll(w.state(), id, w.State().Queries[0].ID))
		w.apply(config, "refunds:create")
		w.do("destroy -auto-approve", 0)
		if left := w.State().Queries; len(left) != 1 || !strings.Contains(left[0].Text, "-total") {
			w.Errorf("destroy left %+v", left)
		}
	})
}

func TestValidationAndTheNormalizeFunction(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.write(stream("paid", paidOrders+"; drop stream payments"))
		w.do("validate", 1, "1:55: expected one statement")
		w.write(stream("raw", "(a int) with (kafka_topic='t', value_format='JSNO')"))
		w.do("validate", 0, "A server would refuse this KSQL", "1:45:")
		w.write(`output "sql" { value = provider::ksql::normalize("drop  stream a") }`)
		w.do("apply -auto-approve", 0, "DROP STREAM A;")
	})
}

func TestATimeoutEndsAWait(t *testing.T) {
	each(t, justOurs, func(w *world) {
		config := stream("paid", paidOrders, "timeouts {\ndelete = \"200ms\"\n}")
		w.apply(config, "paid:create")
		w.exec("create stream theirs as select * from paid")
		w.do("destroy -auto-approve", 1, "deadline exceeded")
	})
}
