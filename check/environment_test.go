package check_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/cluster"
)

func TestAVersionDecidesWhatIsCertain(t *testing.T) {
	const declared = "CREATE STREAM s (k STRING KEY, n INT, l BIGINT) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON');"
	for name, test := range map[string]struct {
		sql  string
		want map[string]string
	}{
		"types are vouched for from 7.0": {stream + "k, k - 1 FROM s",
			map[string]string{"6.2": "type_mismatch?", "0.17": "type_mismatch?", "7.0": "type_mismatch",
				"0.18": "type_mismatch"}},
		"names are from 6.0": {stream + "k, nn FROM s", map[string]string{"5.5": "", "6.0": "unknown_column"}},
		"a key is selected from 6.0": {stream + "n FROM s PARTITION BY l",
			map[string]string{"5.5": "", "6.0": "key_not_selected"}},
		"a source always exists": {stream + "* FROM t", map[string]string{"5.5": "unknown_source"}},
		"a later server may have more overloads": {stream + "k, IFNULL(l, 0) FROM s",
			map[string]string{"8.3": "bad_arguments", "": "bad_arguments", "8.4": "bad_arguments?"}},
		"LIMIT is refused from 7.1": {stream + "* FROM s LIMIT 1", map[string]string{"7.0": "", "7.1": "unsupported"}},
		"ROWOFFSET is taken from 7.1": {stream + "k, n AS rowoffset FROM s",
			map[string]string{"7.0": "", "7.1": "bad_column"}},
		"a schema ID stands alone from 7.1": {
			"CREATE STREAM x (a INT) WITH (KAFKA_TOPIC='x', VALUE_FORMAT='AVRO', VALUE_SCHEMA_ID=1)",
			map[string]string{"7.0": "", "7.1": "bad_property"}},
		"KEY is gone from 6.0": {"CREATE STREAM x (a STRING) WITH (KAFKA_TOPIC='x', VALUE_FORMAT='JSON', KEY='a')",
			map[string]string{"5.5": "", "6.0": "unknown_property"}},
		"RETENTION_MS comes with 7.4": {"CREATE STREAM x WITH (RETENTION_MS=1) AS SELECT * FROM s",
			map[string]string{"7.3": "syntax", "7.4": ""}},
		"groups share a key to 6.1": {table + "n, l, COUNT(*) FROM s GROUP BY n, l",
			map[string]string{"6.1": "", "7.6": "format_mismatch?", "8.0": "format_mismatch"}},
		"a join has a grace period from 7.0": {
			"CREATE STREAM t AS SELECT * FROM s;" + stream + "* FROM s LEFT JOIN t WITHIN 1 DAY ON s.k = t.k",
			map[string]string{"6.2": "", "7.0": "no_grace_period?"}},
		"a gap may be 0 after 8.0": {table + "k, COUNT(*) FROM s WINDOW SESSION (0 SECONDS) GROUP BY k",
			map[string]string{"8.0": "bad_window", "8.1": "bad_window?"}},
		"exactly_once is gone from 8.0": {"SET 'processing.guarantee'='exactly_once'",
			map[string]string{"7.9": "", "8.0": "bad_setting"}},
		"a leading zero counts from 7.0": {stream + "k, CASE WHEN n > 0 THEN 0.5 ELSE 10.5 END FROM s",
			map[string]string{"6.2": "", "7.0": "type_mismatch"}},
	} {
		for version, want := range test.want {
			t.Run(name+" on "+version, func(t *testing.T) { expect(t, emptyServer(version), declared+test.sql, want) })
		}
	}
}

func TestAnUnknownFunctionMayBeAnything(t *testing.T) {
	c := known(t, catalog.Settings{})
	for _, sql := range []string{
		stream + "k, u(n)->a[1] + 1, IFNULL(u(n), 0), ARRAY[u(n), 1], u(nums, e => e) FROM s WHERE u(t) AND u(n) IS NULL",
		stream + "* FROM s WHERE u(n) BETWEEN 1 AND 2",
		stream + "* FROM s JOIN users ON u(n) = uid",
		table + "k, u(n) FROM s GROUP BY k",
		table + "k, COUNT(*) FROM s WHERE u(n) GROUP BY k HAVING MAX(l) > 1",
		table + "u(n), COUNT(*) FROM s GROUP BY u(n) HAVING MAX(l) > 1",
		table + "-u(n), SUM(l) FROM s GROUP BY -u(n)",
		"INSERT INTO pay SELECT k id, u(n) amt FROM s",
	} {
		expect(t, c, sql, "unknown_function?")
	}
	expect(t, c, table+"k, u(n), l FROM s GROUP BY k", "unknown_function? ungrouped_column")
	expect(t, c, stream+"k, LEN(u(n), 1) FROM s", "bad_arguments unknown_function?")
}

func TestADescribedFunctionIsChecked(t *testing.T) {
	c := known(t, catalog.Settings{AllFunctions: true, Functions: map[string]catalog.Function{
		"RISK":   {Kind: catalog.ScalarFunction, Result: catalog.Returning(catalog.Double)},
		"MEDIAN": {Kind: catalog.AggregateFunction, Result: func(given []*catalog.Type) *catalog.Type { return given[0] }},
		"WORDS":  {Kind: catalog.TableFunction},
		"MD5":    {},
	}})
	for sql, want := range map[string]string{
		stream + "k, risk(n) * 2, words(t) FROM s":        "",
		stream + "k, risks(n) FROM s":                     "unknown_function",
		stream + "* FROM s WHERE risk(n)":                 "type_mismatch",
		stream + "* FROM s WHERE words(t) = 'a'":          "unsupported",
		stream + "k, median(n) FROM s":                    "bad_aggregate",
		stream + "k, md5(n, 'my own') FROM s":             "",
		table + "k, median(n) + 1 FROM s GROUP BY k":      "",
		table + "k, median(t) + 1 FROM s GROUP BY k":      "type_mismatch",
		table + "k, risk(n), median(n) FROM s GROUP BY k": "ungrouped_column",
	} {
		expect(t, c, sql, want)
	}
}

func TestRegistryColumnsMayBeAnything(t *testing.T) {
	c := known(t, catalog.Settings{})
	for _, sql := range []string{
		stream + "a, b->c[1] - 1 FROM avro WHERE d",
		stream + "* FROM avro JOIN users ON a = uid",
		table + "avro.a, SUM(b) FROM avro JOIN users ON c = uid GROUP BY a",
		"CREATE STREAM x WITH (TIMESTAMP='t') AS SELECT * FROM avro",
		"CREATE STREAM x WITH (VALUE_FORMAT='KAFKA') AS SELECT ROWKEY, a FROM avro",
		"CREATE STREAM x WITH (WRAP_SINGLE_VALUE=FALSE) AS SELECT ROWKEY, a FROM avro",
		"INSERT INTO pay SELECT * FROM avro; INSERT INTO avro SELECT * FROM pay; INSERT INTO avro VALUES (1, 2)",
	} {
		expect(t, c, sql, "")
	}
}

func TestASchemaMakesRegistryColumnsCertain(t *testing.T) {
	c := withSalesSchema(t)
	const (
		sales  = "CREATE STREAM sales WITH (KAFKA_TOPIC='sales', VALUE_FORMAT='AVRO');"
		writer = "CREATE STREAM w WITH (KAFKA_TOPIC='sales', VALUE_FORMAT='AVRO') AS SELECT * FROM pay;"
	)
	for name, test := range map[string]struct{ sql, want string }{
		"a column":                    {sales + stream + "price * 2 FROM sales", ""},
		"its type":                    {sales + stream + "LEN(price) FROM sales", "bad_arguments"},
		"a column that it lacks":      {sales + stream + "amt FROM sales", "unknown_column"},
		"one that the script may add": {sales + writer + stream + "amt FROM sales", "unknown_column?"},
		"one that an ALTER adds":      {sales + "ALTER STREAM sales ADD amt INT;" + stream + "amt FROM sales", ""},
		"a schema of another format": {"CREATE STREAM x WITH (KAFKA_TOPIC='sales', VALUE_FORMAT='JSON_SR')",
			"bad_schema"},
		"no schema for the key":          {"CREATE STREAM x WITH (KAFKA_TOPIC='sales', FORMAT='AVRO')", "bad_schema"},
		"a topic that no file speaks of": {"CREATE STREAM x WITH (KAFKA_TOPIC='x', VALUE_FORMAT='AVRO')", "bad_schema?"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c, declaredPay+test.sql, test.want) })
	}
}

const declaredPay = "CREATE STREAM pay (id STRING KEY, amt DOUBLE) WITH (KAFKA_TOPIC='pay', VALUE_FORMAT='JSON');"

func TestAServerSettlesWhatIsOtherwiseInDoubt(t *testing.T) {
	const running = "CREATE STREAM OLD WITH (KAFKA_TOPIC='OLD') AS SELECT PAY.ID ID, GONE(PAY.AMT) G FROM PAY PAY;"
	c := catalog.FromState(&cluster.State{
		Info:      cluster.Info{Version: "7.6.0"},
		Functions: map[string]string{"RISK": "SCALAR", "ABS": "SCALAR"},
		Topics:    map[string]int{"busy": 12},
		Sources: []cluster.Source{
			{Name: "PAY", Kind: cluster.Stream, Topic: "pay", Statement: declaredPay},
			{Name: "OLD", Kind: cluster.Stream, Topic: "OLD", Statement: running},
		},
	})
	for name, test := range map[string]struct{ sql, want string }{
		"its UDF":           {stream + "id, risk(amt) FROM pay", ""},
		"its built-in":      {stream + "id, abs(id) FROM pay", "bad_arguments"},
		"no other function": {stream + "id, gone(amt) FROM pay", "unknown_function"},
		"but in what runs":  {"CREATE STREAM old AS SELECT id, gone(amt) g FROM pay", "unknown_function?"},
		"no default format": {"CREATE STREAM x (a INT) WITH (KAFKA_TOPIC='x')", "missing_property"},
		"its topic": {"CREATE STREAM x WITH (KAFKA_TOPIC='busy', PARTITIONS=1) AS SELECT * FROM pay",
			"topic_conflict"},
		"its version":           {"SET 'processing.guarantee'='exactly_once'", ""},
		"it has no log of ours": {stream + "* FROM ksql_processing_log", "unknown_source"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c, test.sql, test.want) })
	}
}

func TestSettingsGiveTheDefaultFormats(t *testing.T) {
	const sql = "CREATE STREAM x (a INT KEY, b INT KEY, c INT) WITH (KAFKA_TOPIC='x')"
	expect(t, nil, sql, "missing_property? format_mismatch")
	expect(t, catalog.New(catalog.Settings{KeyFormat: "json", ValueFormat: "json"}), sql, "")
}

func TestVariablesReachOneStatementAndAScript(t *testing.T) {
	given := check.WithVariables(map[string]string{"format": "JSNO"})
	for _, before := range []string{"", "SHOW STREAMS;"} {
		problems := check.String(before+"CREATE STREAM x (a INT) WITH (KAFKA_TOPIC='x', FORMAT='${format}')", given)
		if len(problems) != 1 || problems[0].Fix != "did you mean JSON?" {
			t.Errorf("after %q: got %v", before, problems)
		}
	}
}
