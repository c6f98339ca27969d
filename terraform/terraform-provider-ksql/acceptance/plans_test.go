package acceptance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
)

// Both providers have to pass the tests in this file.

const (
	paid       = "$p_stream.paid"
	paidOrders = "as select id, total from orders where state = 'paid'"
)

func join(within string) string {
	return "as select o.id, p.amount from orders o join payments p within " + within + " on o.id = p.id"
}

func (w *world) created(query string) resource.TestStep {
	return w.step(stream("paid", query), actions{paid: create}, "CREATE STREAM PAID")
}

func (w *world) updated(query, fragment string) resource.TestStep {
	return checked(w.step(stream("paid", query), actions{paid: update}, "CREATE OR REPLACE STREAM PAID"), w.holds("PAID", fragment))
}

func (w *world) replaced(query string) resource.TestStep {
	return w.step(stream("paid", query), actions{paid: replace}, "DROP STREAM PAID", "CREATE STREAM PAID")
}

func (w *world) unchanged(query string) resource.TestStep {
	return w.step(stream("paid", query), actions{paid: noop})
}

// Pitfall B48: a reformat must not reach RequiresReplace.
func TestAccEmptyPlanAfterApplyReformatAndChangeOfCase(t *testing.T) {
	eachProvider(t, func(w *world) {
		recased := w.step(stream("PAID", paidOrders), actions{paid: noop})
		if w.cli.hasIdentity() {
			recased.ConfigStateChecks = []statecheck.StateCheck{
				statecheck.ExpectIdentity(w.expand(paid), map[string]knownvalue.Check{"name": knownvalue.StringExact("PAID")}),
			}
		}
		w.run(
			w.created(paidOrders),
			w.unchanged("WITH (PARTITIONS=1) AS\n  SELECT `ID`, orders.total -- in cents\n  FROM Orders\n  WHERE (state='paid')\n  EMIT CHANGES;\n"),
			checked(recased, resource.TestCheckResourceAttr(w.expand(paid), "id", "stream:PAID")),
		)
	})
}

func importBlock(to, how string) string { return fmt.Sprintf("\nimport {\nto = %s\n%s\n}\n", to, how) }

func TestAccEmptyPlanAfterImport(t *testing.T) {
	eachProvider(t, func(w *world) {
		w.exec("create stream paid " + paidOrders + "; create stream joined " + join("1 hour"))
		how := `id = "stream:JOINED"`
		if w.cli.hasIdentity() {
			how = `identity = { name = "joined" }`
		}
		joined := stream("joined", join("1 hour"))
		w.run(
			w.step(stream("paid", paidOrders)+joined+importBlock(paid, `id = "paid"`)+importBlock("$p_stream.joined", how),
				actions{paid: noop, "$p_stream.joined": noop}),
			// The server's text in state hides no edit.
			w.step(stream("paid", "as select id, total from orders")+joined,
				actions{paid: update, "$p_stream.joined": noop}, "CREATE OR REPLACE STREAM PAID"),
		)
	})
}

func TestAccUpdate(t *testing.T) {
	for name, edit := range map[string][2]string{
		"string literal":  {"as select id, total from orders where state = 'PAID'", "STATE = 'PAID'"},
		"filter":          {paidOrders + " and total > 100", "> 100"},
		"appended column": {"as select id, total, total * 2 as twice from orders where state = 'paid'", "TWICE"},
	} {
		t.Run(name, func(t *testing.T) {
			eachProvider(t, func(w *world) { w.run(w.created(paidOrders), w.updated(edit[0], edit[1])) })
		})
	}
}

func TestAccChangedJoinReplaces(t *testing.T) {
	eachProvider(t, func(w *world) {
		w.run(
			w.created(join("5 seconds")),
			// The server stores both as WITHIN 5 SECONDS.
			w.replaced(join("(5 seconds, 5 minutes)")),
			checked(w.replaced(join("2 hours")), w.holds("PAID", "2 HOURS")),
		)
	})
}

func TestAccNewNameReplaces(t *testing.T) {
	eachProvider(t, func(w *world) {
		renamed := strings.Replace(stream("paid", paidOrders), `name = "paid"`, `name = "settled"`, 1)
		w.run(w.created(paidOrders), w.step(renamed, actions{paid: replace}, "DROP STREAM PAID", "CREATE STREAM SETTLED"))
	})
}

func TestAccChangeAndDropOnTheServerAreSeen(t *testing.T) {
	eachProvider(t, func(w *world) {
		w.run(
			w.created(paidOrders),
			after(func() { w.exec("create or replace stream paid as select id, total from orders where state = 'open'") }, w.updated(paidOrders, "'paid'")),
			after(func() { w.exec("drop stream paid") }, w.created(paidOrders)),
		)
	})
}

func TestAccNewTopicFailsThePlan(t *testing.T) {
	eachProvider(t, func(w *world) {
		failing := refusal(stream("paid", "with (partitions=4) "+paidOrders), "needs a new topic")
		failing.PlanOnly = true
		w.run(w.created(paidOrders), failing, w.replaced("with (partitions=4, kafka_topic='paid-2') "+paidOrders))
	})
}

// chain is three streams, each reading the one before.
func chain(head string) string {
	link := func(name, source string) string {
		return stream(name, "as select id, total from "+source, "lifecycle {\nreplace_triggered_by = [$p_stream."+source+".generation]\n}")
	}
	return stream("a", head) + link("b", "a") + link("c", "b")
}

func TestAccChainIsRebuiltInOrderAndDestroyed(t *testing.T) {
	for _, server := range []struct {
		major, minor int
		drops        []string
	}{
		{6, 1, []string{"TERMINATE", "DROP STREAM C", "TERMINATE", "DROP STREAM B", "TERMINATE", "DROP STREAM A"}},
		{8, 0, []string{"DROP STREAM C", "DROP STREAM B", "DROP STREAM A"}},
	} {
		t.Run(fmt.Sprint(server.major, ".", server.minor), func(t *testing.T) {
			eachProvider(t, func(w *world) {
				const wide, narrow = "as select id, total, state from orders", "as select id, total from orders"
				creates := []string{"CREATE STREAM A", "CREATE STREAM B", "CREATE STREAM C"}
				rebuilt := w.step(chain(narrow), actions{"$p_stream.a": replace, "$p_stream.b": replace, "$p_stream.c": replace}, append(server.drops, creates...)...)
				tainted := rebuilt
				tainted.Taint = []string{w.expand("$p_stream.a")}
				w.run(
					w.step(chain(wide), nil, creates...),
					rebuilt,
					tainted,
					w.step(chain(narrow+" where total > 0"), actions{"$p_stream.a": update, "$p_stream.b": noop, "$p_stream.c": noop}, "CREATE OR REPLACE STREAM A"),
				)
				must(w.T, w.sent(server.drops...))
				if _, kept := w.Topic("C"); !kept || len(w.State().Sources) != 2 || len(w.State().Queries) != 0 {
					w.Errorf("after destroy: topic kept %v, %+v", kept, w.State())
				}
			}, serverVersion(server.major, server.minor))
		})
	}
}

// late is a stream whose SQL is unknown in any plan that changes it.
func late(query string) string {
	return fmt.Sprintf(`
		resource "terraform_data" "sql" { input = %q }
		resource "$p_stream" "paid" {
			name  = "paid"
			query = terraform_data.sql.output
		}`, query)
}

func TestAccSQLUnknownAtPlanTime(t *testing.T) {
	eachProvider(t, func(w *world) {
		const narrowed = "as select id from orders"
		w.run(
			w.step(late(paidOrders), actions{paid: create}, "CREATE STREAM PAID"),
			w.step(late(paidOrders+";\n"), actions{paid: update}),
			checked(w.step(late(paidOrders+" and total > 5"), actions{paid: update}, "CREATE OR REPLACE STREAM PAID"), w.holds("PAID", "> 5")),
			// It cannot be done in place, so nothing is sent until a plan has shown the replacement.
			refusal(late(narrowed), "from Update to DeleteThenCreate"),
			after(func() { must(w.T, w.sent()) }, w.step(late(narrowed), actions{paid: replace}, "DROP STREAM PAID", "CREATE STREAM PAID")),
		)
	})
}

func TestAccUndecidedEditDropsNothing(t *testing.T) {
	eachProvider(t, func(w *world) {
		w.run(
			w.created(paidOrders),
			refusal(stream("paid", "as select id, total from orders where misspelled = 'paid'"), "Nothing was dropped"),
			after(func() { must(w.T, w.sent("CREATE OR REPLACE STREAM PAID")) }, w.unchanged(paidOrders)),
		)
	})
}
