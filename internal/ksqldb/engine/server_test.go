package engine_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/script"
)

func TestAServerTellsTheColumnsThatItInferred(t *testing.T) {
	const create = "CREATE STREAM s WITH (kafka_topic='s', value_format='AVRO');"
	server := engine.Of(catalog.FromState(&cluster.State{Sources: []cluster.Source{{
		Name: "S", Kind: cluster.Stream, Topic: "s",
		Statement: "CREATE STREAM S (A INTEGER, B STRING) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='AVRO');",
	}}}))
	for name, test := range map[string]struct{ sql, want string }{
		"the same source":       {create, "A INTEGER, B STRING"},
		"on another topic":      {"CREATE STREAM s WITH (kafka_topic='t', value_format='AVRO')", ""},
		"in another format":     {"CREATE STREAM s WITH (kafka_topic='s', value_format='PROTOBUF')", ""},
		"an ALTER that has run": {create + "ALTER STREAM s ADD b STRING;", "A INTEGER, B STRING"},
		"a * before that ALTER": {create + "CREATE STREAM o AS SELECT * FROM s; ALTER STREAM s ADD b STRING;", "A INTEGER"},
	} {
		_, d := add(t, server, test.sql)
		if got := schemaOf(d.Source); got != test.want || d.Source.Partial != (test.want == "") {
			t.Errorf("%s: got %s, and Partial is %v", name, got, d.Source.Partial)
		}
	}
	world, d := add(t, server, create+"CREATE STREAM o AS SELECT ccy FROM s")
	if len(d.Findings) != 1 || !d.Findings[0].Warning || !world.Source("S").Column("CCY").Guessed {
		t.Errorf("the registry may have gained the column, but got %v", d.Findings)
	}
}

func TestADescribedTypeHasHoles(t *testing.T) {
	decimal := cluster.Schema{Type: "DECIMAL", Precision: 4, Scale: 2}
	world := engine.Of(catalog.FromState(&cluster.State{Types: []cluster.Field{{Name: "T", Schema: cluster.Schema{
		Type: "STRUCT", Fields: []cluster.Field{
			{Name: "A", Schema: cluster.Schema{Type: "ARRAY", Member: &decimal}},
			{Name: "M", Schema: cluster.Schema{Type: "MAP", Member: &cluster.Schema{Type: "DECIMAL"}}},
		},
	}}}}))
	if got, _ := world.Type("T"); got.String() != "STRUCT<A ARRAY<DECIMAL(4, 2)>, M MAP<?, DECIMAL(?, ?)>>" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyConfluentCloudsTopicPrefixIsLearntFromStoredText(t *testing.T) {
	for topic, want := range map[string]string{"pksqlc-ab12O": "pksqlc-ab12", "team-O": "", "pksqlc-ab12-O": ""} {
		stored, err := script.Parse("CREATE STREAM O WITH (KAFKA_TOPIC='" + topic + "') AS SELECT * FROM S")
		if got := engine.Of(nil).WithStored(stored).TopicPrefix; got != want || err != nil {
			t.Errorf("%s: got %q, %v", topic, got, err)
		}
	}
}
