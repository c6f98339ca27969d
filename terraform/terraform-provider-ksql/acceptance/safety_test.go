package acceptance_test

import (
	"fmt"
	"strings"
	"testing"
)

func sinkConnector(name, class string) string {
	return fmt.Sprintf(`resource "ksql_connector" "out" {
		name   = %q
		type   = "sink"
		config = { "connector.class" = %q, topics = "orders" }
	}`, name, class)
}

func TestAccRenameToATakenNameDropsNothing(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		w.exec("create sink connector theirs with ('connector.class'='FileStreamSink', 'topics'='orders')")
		source, connector := stream("paid", paidOrders), sinkConnector("out", "FileStreamSink")
		w.run(
			w.step(source, nil, "CREATE STREAM PAID"),
			refusal(strings.Replace(source, `name = "paid"`, `name = "payments"`, 1), "stream:PAYMENTS already exists"),
			w.step(source+connector, actions{paid: noop}, "CREATE SINK CONNECTOR OUT"),
			refusal(source+sinkConnector("theirs", "FileStreamSink"), "connector:THEIRS already exists"),
			w.step(source+connector, actions{"ksql_connector.out": noop}),
		)
	})
}

func TestAccUnknownNameDropsNothing(t *testing.T) {
	eachProvider(t, func(w *world) {
		named := strings.Replace(stream("paid", paidOrders+";\n"), `name = "paid"`, "name = terraform_data.name.output", 1)
		w.run(
			w.created(paidOrders),
			w.step(named+`resource "terraform_data" "name" { input = "PAID" }`, actions{paid: update}),
			w.step(strings.Replace(stream("paid", paidOrders), `name = "paid"`, `name = "settled"`, 1),
				actions{paid: replace}, "DROP STREAM PAID", "CREATE STREAM SETTLED"),
		)
	})
}

func TestAccPropertiesDoNotReplaceOnADoubt(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const earliest = `properties = { "auto.offset.reset" = "earliest" }`
		w.run(
			w.created(paidOrders),
			refusal(stream("paid", "as select id, total from misspelled", earliest), "Nothing was dropped"),
			after(func() { w.seen = len(w.Requests()) }, w.unchanged(paidOrders)),
		)
	})
}

func TestAccReusedQueryIDIsNotOurs(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const address = "ksql_insert.refunds"
		config := `resource "ksql_insert" "refunds" {
			into  = "payments"
			query = "select id, total as amount from orders"
		}`
		// What a rebuilt server does by chance.
		reuse := func() {
			id := w.State().Queries[0].ID
			w.exec("terminate " + id)
			w.exec("insert into payments with (query_id='" + id + "') select id, -total as amount from orders")
		}
		w.run(
			w.step(config, nil, "INSERT INTO PAYMENTS"),
			after(reuse, w.step(config, actions{address: create}, "INSERT INTO PAYMENTS")),
		)
		if left := w.State().Queries; len(left) != 1 || !strings.Contains(left[0].Text, "-total") {
			w.Errorf("destroy left %+v", left)
		}
	})
}

func TestAccImportedConnectorOfAnotherClass(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		const address = "ksql_connector.out"
		w.exec("create sink connector out with ('connector.class'='FileStreamSink', 'topics'='orders')")
		w.run(w.step(sinkConnector("out", "JdbcSinkConnector")+importBlock(address, `id = "out"`),
			actions{address: replace}, "DROP CONNECTOR OUT", "CREATE SINK CONNECTOR OUT"))
	})
}
