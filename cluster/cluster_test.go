package cluster_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/ksqldiff/ksqldiff/cluster"
)

// golden was written by a released version, and must never be rewritten.
const golden = "testdata/snapshot-v1.json"

var prices = cluster.Schema{Type: "ARRAY", Member: &cluster.Schema{Type: "DECIMAL", Precision: 4, Scale: 2}}

func sample() *cluster.State {
	text := cluster.Schema{Type: "STRING"}
	own := cluster.Query{
		ID: "CTAS_B_1", Text: "CREATE TABLE B AS SELECT ID, COUNT(*) N FROM A WHERE ID <> '' GROUP BY ID;",
		Status: cluster.Paused, Sinks: []string{"B"},
	}
	full := own
	full.Sources = []string{"A"}
	full.Properties = map[string]string{"auto.offset.reset": "earliest", "ksql.streams.sasl.jaas.config": "hunter2"}
	return &cluster.State{
		Info: cluster.Info{Version: "8.0.0", KafkaClusterID: "k1", ServiceID: "default_", Status: "RUNNING"},
		Properties: cluster.PropertiesFrom(map[string]string{
			"ksql.output.topic.name.prefix": "p-", "ksql.service.id": "default_", "ssl.key.password": "hunter2",
			"ksql.persistence.default.format.key": "KAFKA", "ksql.persistence.default.format.value": "JSON",
			"ksql.logging.processing.stream.name": "LOG",
		}),
		Types: []cluster.Field{{Name: "PRICES", Schema: cluster.Schema{Type: "STRUCT", Fields: []cluster.Field{
			{Name: "ALL", Schema: prices},
		}}}},
		Sources: []cluster.Source{
			{
				Name: "B", Kind: cluster.Table, Topic: "p-B", WindowType: "TUMBLING", KeyField: "ID",
				WriteQueries: []cluster.Query{own}, Incomplete: true,
			},
			{
				Name: "A", Kind: cluster.Stream, Topic: "a", KeyFormat: "KAFKA", ValueFormat: "JSON", Timestamp: "TS",
				Partitions: 2, Replicas: 1, Statement: "CREATE STREAM A (ID STRING KEY) WITH (KAFKA_TOPIC='a');",
				Fields: []cluster.Field{
					{Name: "ID", Schema: text, Key: true},
					{Name: "H", Schema: cluster.Schema{Type: "BYTES"}, Header: true, HeaderKey: "h"},
				},
				ReadQueries: []cluster.Query{own}, Constraints: []string{"C", "B"},
			},
		},
		Queries:    []cluster.Query{full},
		Connectors: []cluster.Connector{{Name: "out", Kind: "SINK", Class: "FileStreamSink", Status: "RUNNING"}},
	}
}

func write(t *testing.T, state *cluster.State) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := cluster.WriteSnapshot(&out, state); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestSnapshotGolden(t *testing.T) {
	state := sample()
	got := write(t, state)
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	// A state holds only persistent queries, so their type is not written.
	untyped := regexp.MustCompile(` *"type": "PERSISTENT",\r?\n`).ReplaceAll(want, nil)
	if diff := cmp.Diff(string(untyped), string(got)); diff != "" {
		t.Errorf("the stored format changed:\n%s", diff)
	}
	if bytes.Contains(got, []byte("hunter2")) {
		t.Error("the snapshot holds a secret")
	}
	if diff := cmp.Diff(sample(), state); diff != "" {
		t.Errorf("writing changed the state:\n%s", diff)
	}
	slices.Reverse(state.Sources)
	if !bytes.Equal(write(t, state), got) {
		t.Error("the order of sources shows in the snapshot")
	}

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(want)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"plain": string(want), "UTF-16": string(utf16),
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(string(want), "\n", "\r\n"),
	} {
		read, err := cluster.ReadSnapshot(strings.NewReader(saved))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(sample().Canonical(), read); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestReadSnapshotRefuses(t *testing.T) {
	const head = `{"format":"ksqldiff-snapshot","formatVersion":`
	for _, test := range []struct {
		input string
		want  error
		says  string
	}{
		{"", cluster.ErrNotSnapshot, "line 1"},
		{"\nCREATE STREAM a;", cluster.ErrNotSnapshot, "line 2"},
		{"{}", cluster.ErrNotSnapshot, "dump --json"},
		{"null", cluster.ErrNotSnapshot, "dump --json"},
		{"[]", cluster.ErrNotSnapshot, "array"},
		{head + `1} {}`, cluster.ErrNotSnapshot, "after top-level"},
		{head + `2,"sources":7}`, cluster.ErrSnapshotVersion, "version 2"},
		{head + "1,\n\n" + `"sources":7}`, cluster.ErrNotSnapshot, "line 3"},
		{head + `1,"sources":[{"name":"A"}]}`, cluster.ErrNotSnapshot, "kind"},
		{head + `1,"queries":[{"id":"Q"},{"id":"Q"}]}`, cluster.ErrNotSnapshot, "twice"},
		{head + `1,"types":[{}]}`, cluster.ErrNotSnapshot, "no name"},
	} {
		_, err := cluster.ReadSnapshot(strings.NewReader(test.input))
		if !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%q: got %v, want %v with %q", test.input, err, test.want, test.says)
		}
	}
}

func TestDefinition(t *testing.T) {
	insert := cluster.Query{ID: "CSAS_B_0", Text: "insert into b select * from c;", Sinks: []string{"B"}}
	other := cluster.Query{Text: "CREATE STREAM `b` AS SELECT * FROM a;", Sinks: []string{"b"}}
	own := cluster.Query{Text: "create stream b as select * from a;", Sinks: []string{"B"}}
	for _, test := range []struct {
		source cluster.Source
		want   string
	}{
		{cluster.Source{Name: "B", Statement: "stored", WriteQueries: []cluster.Query{own}}, "stored"},
		{cluster.Source{Name: "B", WriteQueries: []cluster.Query{insert, other, own}}, own.Text},
		{cluster.Source{Name: "B", WriteQueries: []cluster.Query{insert, other}}, ""},
	} {
		if got, ok := test.source.Definition(); got != test.want || ok != (test.want != "") {
			t.Errorf("got %q, %v; want %q", got, ok, test.want)
		}
	}
}

func TestRunningKeepsOnlyFourSettings(t *testing.T) {
	got := cluster.PropertiesFrom(map[string]string{
		"ksql.streams.auto.offset.reset": "earliest", "ksql.runtime.feature.shared.enabled": "TRUE",
		"ksql.query.persistent.active.limit": "2147483647", "ksql.persistence.wrap.single.values": "",
		"ksql.streams.num.stream.threads": "4", "ssl.key.password": "hunter2",
	})
	want := map[string]string{
		"auto.offset.reset": "earliest", "ksql.runtime.feature.shared.enabled": "true",
		"ksql.query.persistent.active.limit": "2147483647",
	}
	if diff := cmp.Diff(cluster.Properties{Running: want}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSnapshotTellsNoTopicsFromUnknownTopics(t *testing.T) {
	for _, state := range []*cluster.State{{}, {Topics: map[string]int{}}} {
		read, err := cluster.ReadSnapshot(bytes.NewReader(write(t, state)))
		if diff := cmp.Diff(state, read); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func ExampleReadSnapshot() {
	file, err := os.Open("testdata/snapshot-v1.json")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer file.Close()
	state, err := cluster.ReadSnapshot(file)
	if err != nil {
		fmt.Println(err)
		return
	}
	source, _ := state.Source("A")
	query, _ := state.Query("ctas_b_1")
	fmt.Println(source.Definition())
	fmt.Println(query.Status, query.Properties, query.Withheld)
	// Output:
	// CREATE STREAM A (ID STRING KEY) WITH (KAFKA_TOPIC='a'); true
	// PAUSED map[auto.offset.reset:earliest] [ksql.streams.sasl.jaas.config]
}

func TestSchemaSQL(t *testing.T) {
	integer := cluster.Schema{Type: "INTEGER"}
	for _, test := range []struct {
		schema cluster.Schema
		want   string
		exact  bool
	}{
		{prices, "ARRAY<DECIMAL(4, 2)>", true},
		{cluster.Schema{Type: "STRUCT"}, "STRUCT< >", true},
		{cluster.Schema{Type: "STRUCT", Fields: []cluster.Field{
			{Name: "m", Schema: cluster.Schema{Type: "MAP", Member: &integer}}, {Name: "N", Schema: integer},
		}}, "STRUCT<`m` MAP<STRING, INTEGER>, N INTEGER>", false},
		{cluster.Schema{Type: "DECIMAL"}, "`DECIMAL`", false},
		{cluster.Schema{Type: "INT; X"}, "`INT; X`", false},
	} {
		if got, exact := test.schema.SQL(); got != test.want || exact != test.exact {
			t.Errorf("got %s, %v; want %s, %v", got, exact, test.want, test.exact)
		}
	}
}
