package acceptance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// cluster has one object for each of our resources that can be imported.
const cluster = `create type point as struct<x int, y int>;
	create source stream raw (id int key, p point) with (kafka_topic='orders', value_format='json');
	create source table latest (id int primary key, total int) with (kafka_topic='orders', value_format='json');
	create stream joined as select o.id, p.amount from orders o join payments p within 1 hour on o.id = p.id;
	set 'auto.offset.reset'='earliest';
	create table totals as select state, sum(total) as total from orders group by state;
	insert into payments with (query_id='refunds') select id, -total as amount from orders;
	create sink connector out with ('connector.class'='File', 'topics'='orders', 'connection.password'='` + stem + `');`

func (w *world) generated() string {
	generated, err := os.ReadFile(filepath.Join(w.folder, "generated.tf"))
	must(w, err)
	return string(generated)
}

func TestGeneratedConfigurationPlansNothing(t *testing.T) {
	for name, withConnect := range map[string]bool{"alone": false, "with Connect": true} {
		t.Run(name, func(t *testing.T) {
			each(t, justOurs, func(w *world) {
				if withConnect {
					w.settings = fmt.Sprintf("connect_url = %q", w.ConnectURL)
				}
				w.exec(cluster)
				var imports string
				for to := range strings.FieldsSeq("type.point source_stream.raw source_table.latest stream.joined " +
					"stream.orders table.totals insert.refunds connector.out") {
					_, name, _ := strings.Cut(to, ".")
					imports += importBlock("ksql_"+to, fmt.Sprintf("id = %q", name))
				}
				w.write(imports)
				w.do("plan -generate-config-out=generated.tf", 0, "8 to import, 0 to add, 0 to change, 0 to destroy")
				w.expect(w.generated(), "!from the server", `"connector.class" = "File"`, `"auto.offset.reset" = "earliest"`)
				w.apply(imports, "").sends()
				w.do("plan -detailed-exitcode", 0)
				w.checkNoLeak("connector:OUT")
				if withConnect {
					w.file("generated.tf", strings.Replace(w.generated(), `= "orders"`+"\n  }", `= "payments"`+"\n  }", 1))
					w.refuse("", "give connection.password in secrets")
				}
			})
		})
	}
}

func TestAQueryFindsAndImportsACluster(t *testing.T) {
	t.Parallel()
	w := newWorld(t, findCLI(t, 0), ours) // OpenTofu has no queries
	w.exec(
		cluster + "create stream KSQL_PROCESSING_LOG (m string) with (kafka_topic='log', value_format='json', partitions=1)",
	)
	var lists string
	for kind := range strings.FieldsSeq("type source_stream source_table stream table insert connector") {
		lists += fmt.Sprintf("list \"ksql_%s\" \"all\" {\nprovider = ksql\n}\n", kind)
	}
	w.write("")
	w.file("all.tfquery.hcl", "list \"ksql_stream\" \"some\" {\nprovider = ksql\nconfig { prefix = \"pay\" }\n}")
	w.do("query", 0, "stream:PAYMENTS", "!stream:ORDERS")
	w.file("all.tfquery.hcl", lists)
	w.do("query -generate-config-out=generated.tf", 0, "stream:JOINED", "insert:REFUNDS", "!PROCESSING_LOG")
	w.do("apply -auto-approve", 0, "9 imported, 0 added, 0 changed, 0 destroyed")
	w.do("plan -detailed-exitcode", 0)
	w.checkNoLeak("connector:OUT")
}

func TestAResourceMovesOverFromSDKv2(t *testing.T) {
	each(t, []string{ownSDKv2}, func(w *world) {
		w.apply(stream("paid", paidOrders), "paid:create").sends("CREATE STREAM PAID")
		w.install(ours, ownSDKv2)
		w.provider = ours
		w.apply(stream("paid", paidOrders)+"moved {\nfrom = ownv2_stream.paid\nto = ksql_stream.paid\n}\n", "").sends()
		w.expect(w.state(), `"type":"ksql_stream"`, `"topic":"PAID"`)
	})
}

func TestStateWithOnlyAnIDGainsItsIdentity(t *testing.T) {
	each(t, bothSDKs, func(w *world) {
		w.exec("create stream paid " + paidOrders)
		w.file("terraform.tfstate", fmt.Sprintf(`{
			"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "old", "resources": [{
				"mode": "managed", "type": "$p_stream", "name": "paid", "provider": "provider[\"example.com/ksqldiff/$p\"]",
				"instances": [{"schema_version": 0, "attributes": {"id": "paid", "name": "paid", "query": %q}}]}]}`, paidOrders))
		w.apply(stream("paid", paidOrders), "")
		w.expect(w.state(), `"id":"stream:PAID"`)
		if w.cli.isTerraform() {
			w.expect(w.state(), `"identity":{"name":"PAID"}`)
		}
	})
}
