package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/script"
)

const parents = `
CREATE STREAM csv (k INT KEY, v INT) WITH (kafka_topic='csv', value_format='DELIMITED', value_delimiter=';',
  partitions=3, replicas=2, retention_ms=7200000);
CREATE STREAM keyless (v INT) WITH (kafka_topic='keyless', value_format='AVRO', key_format='NONE', partitions=1);
`

// layoutOf lists the properties that a source has, written or not.
func layoutOf(source *engine.Source) string {
	var all []string
	for i, value := range source.Layout.Fields() {
		if *value != "" {
			all = append(all, strings.TrimSuffix(engine.LayoutKeys[i], "_FORMAT")+"="+*value)
		}
	}
	return strings.Join(all[1:], " ") // without the topic
}

func TestALayoutHasItsDefaultsWrittenOut(t *testing.T) {
	const (
		unwrap = "SET 'ksql.persistence.wrap.single.values'='false';"
		create = "CREATE STREAM o "
	)
	known, _ := add(t, engine.Of(nil), parents)
	for _, test := range []struct{ sql, want string }{
		{create + "AS SELECT * FROM csv", "KEY=KAFKA VALUE_DELIMITER=; VALUE=DELIMITED"},
		{create + "WITH (value_format='DELIMITED') AS SELECT * FROM csv", "KEY=KAFKA VALUE_DELIMITER=; VALUE=DELIMITED"},
		{create + "WITH (value_format='Delimited') AS SELECT * FROM csv", "KEY=KAFKA VALUE=DELIMITED"},
		{create + "WITH (format='JSON') AS SELECT * FROM csv", "KEY=JSON VALUE=JSON"},
		{create + "WITH (value_format='JSON') AS SELECT * FROM csv PARTITION BY NULL", "KEY=NONE VALUE=JSON"},
		{create + "AS SELECT * FROM keyless", "KEY=NONE VALUE=AVRO"},
		{create + "AS SELECT v, 1 FROM keyless PARTITION BY v", "KEY=KAFKA VALUE=AVRO"},
		{create + "WITH (timestamp_format='yyyy') AS SELECT * FROM keyless", "KEY=NONE VALUE=AVRO"},
		{unwrap + create + "AS SELECT * FROM keyless", "KEY=NONE VALUE=AVRO WRAP_SINGLE_VALUE=FALSE"},
		{unwrap + create + "AS SELECT v, 1 FROM keyless", "KEY=NONE VALUE=AVRO"},
		{unwrap + create + "WITH (value_format='PROTOBUF') AS SELECT * FROM keyless", "KEY=NONE VALUE=PROTOBUF"},
		{create + "WITH (format='AVRO', key_schema_full_name='io.confluent.ksql.avro_schemas.OKey') AS SELECT * FROM csv",
			"KEY=AVRO VALUE=AVRO"},
		{create + "(k INT KEY) WITH (kafka_topic='o', format='JSON', window_type='hopping', window_size='1 minute')",
			"KEY=JSON VALUE=JSON WINDOW_SIZE=60000 MILLISECONDS WINDOW_TYPE=HOPPING"},
	} {
		if _, d := add(t, known, test.sql); layoutOf(d.Source) != test.want || len(d.Findings) > 0 {
			t.Errorf("%s:\n got %s %v\nwant %s", test.sql, layoutOf(d.Source), d.Findings, test.want)
		}
	}
}

func TestWhatAStatementDemandsOfItsTopic(t *testing.T) {
	const grouped = "CREATE TABLE o AS SELECT k, COUNT(*) FROM csv "
	known, _ := add(t, engine.New(catalog.Settings{TopicPrefix: "app."}), parents)
	for _, test := range []struct{ sql, want string }{
		{"CREATE STREAM o AS SELECT * FROM csv", "{app.O 3 2 7200000}"},
		{"CREATE STREAM o WITH (kafka_topic='t', partitions=1, retention_ms=-1) AS SELECT * FROM csv", "{t 1 2 -1}"},
		{"CREATE STREAM o AS SELECT * FROM keyless", "{app.O 1 0 0}"}, // the rest is up to the broker
		{"CREATE STREAM o (v INT) WITH (kafka_topic='csv', format='JSON')", "{csv 0 0 0}"},
		{grouped + "GROUP BY k", "{app.O 3 2 0}"},
		{grouped + "WINDOW SESSION (1 HOUR, RETENTION 1 DAY) GROUP BY k", "{app.O 3 2 86400000}"},
		{grouped + "WINDOW SESSION (1 HOUR, RETENTION 1 HOUR) GROUP BY k EMIT FINAL", "{app.O 3 2 7200000}"},
	} {
		if _, d := add(t, known, test.sql); fmt.Sprint(d.Requested.Known()) != test.want || len(d.Findings) > 0 {
			t.Errorf("%s: got %v %v, want %s", test.sql, d.Requested.Known(), d.Findings, test.want)
		}
	}
}

func TestATopicIsInTheWayOnlyOfWhatIsKnownToDiffer(t *testing.T) {
	existing := catalog.Topic{Name: "t", Partitions: 3, Replicas: 2, RetentionMS: 1000}
	for requested, want := range map[catalog.Topic]string{
		{}:                           "",
		{Partitions: 3, Replicas: 1}: "",
		{Replicas: 2}:                "",
		{Partitions: 2}:              "PARTITIONS=3, and the statement needs 2",
		{Replicas: 3}:                "REPLICAS=2, and the statement needs 3",
		{RetentionMS: 999}:           "RETENTION_MS=1000, and the statement needs 999",
	} {
		got := engine.TopicConflict(existing, requested)
		if !strings.Contains(got, want) || want == "" && got != "" || engine.TopicConflict(catalog.Topic{}, requested) != "" {
			t.Errorf("%v: got %q, want %q", requested, got, want)
		}
	}
}

func TestReplaceResolvesAgainWhatRestsOnAChange(t *testing.T) {
	const text = `CREATE TYPE t AS %s;
		CREATE STREAM a (x %s) WITH (kafka_topic='a', format='JSON', partitions=%d);
		CREATE STREAM b AS SELECT * FROM a;
		CREATE STREAM c (y t) WITH (kafka_topic='c', format='JSON');
		CREATE STREAM d (z INT) WITH (kafka_topic='d', format='JSON');`
	before, _ := add(t, engine.Of(nil), fmt.Sprintf(text, "INT", "INT", 1)+"CREATE STREAM e AS SELECT * FROM d;")
	edited, err := script.Parse(fmt.Sprintf(text, "STRING", "BIGINT", 2))
	if err != nil {
		t.Fatal(err)
	}
	after := before.Replace(edited, before.Settings)
	b := after.SourceDefinition("B")
	if got := schemaOf(b.Source) + ", " + schemaOf(after.Source("C")); got != "X BIGINT, Y STRING" {
		t.Errorf("got %s", got)
	}
	if b.Requested.Partitions != 2 || len(b.Findings) > 0 {
		t.Errorf("the earlier topics should be gone, but got %v %v", b.Requested, b.Findings)
	}
	if after.Source("D") != before.Source("D") || after.Source("E") == nil {
		t.Error("an unchanged source should be taken over, and one that is left out still be found")
	}
}
