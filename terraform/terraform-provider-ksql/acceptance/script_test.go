package acceptance_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	scriptHead = "CREATE STREAM a " + head + ";\n"
	scriptRest = `CREATE STREAM b AS SELECT id, v FROM a WHERE v > ${least};
		CREATE TABLE c AS SELECT id, SUM(v) AS total FROM b GROUP BY id;
		INSERT INTO b SELECT id, total AS v FROM orders;`
)

func folder(more ...string) string {
	return fmt.Sprintf("resource \"ksql_script\" \"shop\" {\npaths = [\"ksql\"]\nvariables = { least = 1 }\n%s\n}\n",
		strings.Join(more, "\n"))
}

func (w *world) sourceNames() string {
	var names []string
	for _, source := range w.State().Sources {
		names = append(names, source.Name)
	}
	return strings.Join(names, " ")
}

func TestAScriptIsPlannedAndRebuiltWhole(t *testing.T) {
	const allow = `allow = ["state_lost", "offsets_reset", "old_records_unreadable"]`
	each(t, justOurs, func(w *world) {
		w.file("ksql/1.sql", scriptHead)
		w.file("ksql/2.sql", scriptRest)
		w.write(folder())
		w.do("plan", 0, `+ "CREATE STREAM B AS SELECT ID, V FROM A WHERE V > 1 EMIT CHANGES;"`)
		w.apply(folder(), "shop:create")

		w.file("ksql/1.sql", strings.Replace(scriptHead, "JSON", "JSNO", 1))
		w.refuse(folder(allow), "1.sql:1:", "JSNO")
		w.file("ksql/1.sql", "CREATE STREAM a (id int key, v int) with (kafka_topic='missing', value_format='JSON');")
		w.refuse(folder(`allow = ["state_lost", "offsets_reset", "topic_orphaned", "stale_state"]`), "missing")
		w.file("ksql/1.sql", "CREATE STREAM a "+retyped+";")
		w.refuse(folder(), "not allowed", "Hazard state_lost on table:C")
		w.apply(folder(allow), "shop:update").says("table:C (offsets_reset, state_lost)")

		w.exec("terminate " + w.queryOf("C"))
		w.changes()
		w.apply(folder(allow), "shop:update").sends("CREATE OR REPLACE TABLE C")
		w.apply(folder(allow), "shop:replace", "-replace=ksql_script.shop")
	})
}

func TestAScriptRemovesOnlyWhatItMade(t *testing.T) {
	const adopted = "CREATE STREAM paid " + paidOrders + ";"
	config := func(sql string) string {
		return fmt.Sprintf("resource \"ksql_script\" \"shop\" {\nsql = %q\nallow = [%s]\n}\n", sql,
			`"object_dropped", "topic_orphaned", "offsets_reset", "second_writer"`)
	}
	const filtered = "INSERT INTO paid SELECT id, v AS total FROM a WHERE v > 0;"
	each(t, justOurs, func(w *world) {
		w.exec(adopted)
		w.apply(config(adopted+scriptHead+"CREATE STREAM b AS SELECT * FROM a;"+filtered), "shop:create")
		w.apply(config(adopted+"\n"+strings.ToLower("CREATE STREAM b AS SELECT * FROM a;")+scriptHead+filtered), "")
		w.changes()
		w.apply(config(scriptHead+strings.Replace(filtered, "0", "1", 1)+"DROP STREAM payments;"), "shop:update").
			says("stream:PAYMENTS stays").sends("TERMINATE", "INSERT INTO PAID", "DROP STREAM B")
		w.exec("create stream theirs as select * from a")
		w.do("destroy -auto-approve", 1, "stream:THEIRS, which the scripts did not make")
		w.exec("drop stream theirs")
		w.do("destroy -auto-approve", 0)
		if names := w.sourceNames(); names != "ORDERS PAID PAYMENTS" || len(w.State().Queries) != 1 {
			w.Errorf("destroy left %s and %+v", names, w.State().Queries)
		}
	})
}

func TestAScriptWorksBesideOtherResourcesAndKeepsItsSecrets(t *testing.T) {
	config := func(a string) string {
		return passwordVariable + stream("a", a) + folder("depends_on = [ksql_stream.a]", "secrets = { pw = var.password }") +
			stream("last", "as select * from b", "depends_on = [ksql_script.shop]")
	}
	each(t, justOurs, func(w *world) {
		w.file("ksql/all.sql", `CREATE STREAM b AS SELECT * FROM a;
			CREATE SINK CONNECTOR out WITH ('connector.class'='File', 'topics'='B', 'connection.password'='${pw}');`)
		w.logEverything()
		w.setPassword(stem + "-first")
		w.apply(config(head), "a:create last:create shop:create")
		w.setPassword(stem + "-second")
		w.changes()
		w.apply(config(head), "shop:update").sends("DROP CONNECTOR OUT", "CREATE SINK CONNECTOR OUT")
		w.connectorHas("connection.password", stem+"-second")
		w.refuse(config(retyped), "another resource drops")
		w.file("ksql/all.sql", "CREATE STREAM b AS SELECT * FROM a WHERE '${pw}' <> '';")
		w.refuse(config(head), "would show the secret pw")
		w.checkNoLeak(`v1:`)
	})
}
