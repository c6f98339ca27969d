package ksqltest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const (
	streamA = "CREATE STREAM a (id STRING KEY, v INT) " +
		"WITH (kafka_topic='a', value_format='JSON', partitions=1, replicas=1);"
	streamB = "CREATE STREAM b AS SELECT * FROM a;"
)

func start(t *testing.T, sql string, opts ...ksqltest.Option) (*ksqltest.Server, *client.Client) {
	t.Helper()
	server := ksqltest.NewServer(opts...)
	t.Cleanup(server.Close)
	c, err := client.New(server.URL, client.WithAttempts(1))
	must(t, errors.Join(err, server.Exec(sql)))
	return server, c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		t.Errorf("(-want +got)\n%s", difference)
	}
}

func names(state *cluster.State) (list []string) {
	for _, source := range state.Sources {
		list = append(list, source.Name)
	}
	return list
}

func TestClientSeesTheState(t *testing.T) {
	for _, version := range []syntax.Version{{Major: 6, Minor: 1}, {Major: 8}} {
		t.Run(version.String(), func(t *testing.T) {
			server, c := start(t, streamA, ksqltest.WithVersion(version), ksqltest.WithTopicPrefix("p-"))
			results, err := c.Execute(t.Context(), []string{
				"CREATE TYPE money AS STRUCT<amount DECIMAL(4, 2), tags MAP<STRING, ARRAY<INT>>>",
				"CREATE TABLE t (id STRING PRIMARY KEY, m money, ts BIGINT) " +
					"WITH (kafka_topic='t', format='AVRO', partitions=2, timestamp='ts')",
				"DEFINE n = '3'", "SET 'auto.offset.reset'='earliest'", streamB, "UNSET 'auto.offset.reset'",
				"INSERT INTO b SELECT * FROM a WHERE v > ${n}", "UNDEFINE n", "INSERT INTO a (id, v) VALUES ('x', 1)",
				"CREATE SOURCE CONNECTOR feed WITH ('connector.class'='Feed', 'db.password'='s3cret', 'tasks.max'=1)",
			}, map[string]string{"ksql.streams.num.stream.threads": "2"})
			must(t, err)
			if len(results) != 5 {
				t.Fatalf("got %d results", len(results))
			}
			must(t, server.FailQuery(results[3].QueryID))
			server.DeleteTopic("a")

			state, err := c.State(t.Context())
			must(t, err)
			equal(t, state, server.State())
			for _, want := range state.Sources {
				got, err := c.Describe(t.Context(), want.Name)
				must(t, err)
				equal(t, got, want)
			}
			a, b, table := state.Sources[0], state.Sources[1], state.Sources[2]
			equal(t, fmt.Sprintln(a.Incomplete, a.Constraints, b.Incomplete, b.Topic, table.Timestamp),
				"true [] false p-B TS\n")
			own, insert := state.Queries[0], state.Queries[1]
			equal(t, own.Properties,
				map[string]string{"auto.offset.reset": "earliest", "ksql.streams.num.stream.threads": "2"})
			equal(t, insert.Properties, map[string]string{"ksql.streams.num.stream.threads": "2"})
			equal(t, insert.Text, "INSERT INTO B SELECT * FROM A WHERE V > 3;")
			equal(t, insert.Status, cluster.Failed)
			equal(t, len(insert.Errors), 1)
			equal(t, insert.Columns, []string{"ID", "V"})
			equal(t, state.Topics, map[string]int{"p-B": 1, "t": 2})
			equal(t, state.Functions["COUNT"], "AGGREGATE")
			config, _ := server.ConnectorConfig("FEED")
			equal(t, config, map[string]string{"connector.class": "Feed", "db.password": "s3cret", "tasks.max": "1"})
		})
	}
}

func TestFaults(t *testing.T) {
	for fault, want := range map[ksqltest.Fault][]string{
		ksqltest.FailBefore:  {"A", "B"},
		ksqltest.FailPartWay: {"A"},
		ksqltest.LoseReply:   {"A", "C"},
	} {
		server, c := start(t, streamA+streamB)
		server.Inject(func(ksqltest.Request) ksqltest.Fault { return fault })
		_, err := c.Execute(t.Context(),
			[]string{"DROP STREAM b", "CREATE STREAM c AS SELECT * FROM a", "UNSET 'x'"}, nil)
		if !errors.Is(err, client.ErrOutcomeUnknown) {
			t.Errorf("fault %d: got %v", fault, err)
		}
		if _, err := c.Info(t.Context()); err == nil {
			t.Errorf("fault %d spared /info", fault)
		}
		server.Inject(nil)
		state, err := c.State(t.Context())
		must(t, err)
		equal(t, names(state), want)
	}
}

func TestCancelledRequestRunsBeforeTheNext(t *testing.T) {
	server, c := start(t, streamA)
	ctx, cancel := context.WithCancel(t.Context())
	gaveUp := make(chan struct{})
	server.Inject(func(ksqltest.Request) ksqltest.Fault {
		cancel()
		<-gaveUp
		return ksqltest.NoFault
	})
	_, err := c.Execute(ctx, []string{streamB}, map[string]string{"k": "v"})
	close(gaveUp)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	state, err := c.State(t.Context())
	must(t, err)
	equal(t, names(state), []string{"A", "B"})
	equal(t, server.Requests()[:2], []ksqltest.Request{
		{Method: "POST", Path: "/ksql", KSQL: streamB, Properties: map[string]string{"k": "v"}},
		{Method: "GET", Path: "/info"},
	})
}

func TestDryRunChangesNothing(t *testing.T) {
	server, c := start(t, streamA+streamB)
	before := server.State()
	must(t, c.DryRun(t.Context(),
		[]string{"DROP STREAM b", "ALTER STREAM a ADD COLUMN z INT", "CREATE STREAM c AS SELECT id, z FROM a"}, nil))
	var blocked *client.BlockedError
	if err := c.DryRun(t.Context(), []string{"DROP STREAM a"}, nil); !errors.As(err, &blocked) {
		t.Fatalf("got %v", err)
	}
	equal(t, blocked.Sources, []string{"B"})
	equal(t, server.State(), before)
	if _, created := server.Topic("C"); created {
		t.Error("the dry run created a topic")
	}
}

func TestTopicChangedOutOfBand(t *testing.T) {
	server, _ := start(t, streamA+streamB)
	server.SetTopic(catalog.Topic{Name: "B", Partitions: 3})
	topic, _ := server.Topic("B")
	equal(t, topic, catalog.Topic{Name: "B", Partitions: 3, Replicas: 1, RetentionMS: 604800000})
	refused(t, server.Exec("CREATE OR REPLACE STREAM b AS SELECT * FROM a WHERE v > 1"),
		"already exists, with different")
	must(t, server.Exec("CREATE OR REPLACE STREAM b WITH (partitions=3) AS SELECT * FROM a WHERE v > 1"))
}

func TestRegisteredSchemaAndFunctions(t *testing.T) {
	score := catalog.Function{Kind: catalog.ScalarFunction, Result: catalog.Returning(catalog.Double)}
	server, _ := start(t, "", ksqltest.WithFunctions(map[string]catalog.Function{"SCORE": score}))
	must(t, server.RegisterSchema("raw", "n INT"))
	must(t, server.Exec(`CREATE STREAM raw WITH (kafka_topic='raw', value_format='AVRO', partitions=1);
		CREATE TABLE scores WITH (format='AVRO') AS SELECT n, MAX(score(n)) best FROM raw GROUP BY n;
		CREATE TABLE twin WITH (kafka_topic='SCORES', format='AVRO');`))
	twin, _ := server.State().Source("TWIN")
	equal(t, twin.Fields, []cluster.Field{
		{Name: "ROWKEY", Key: true, Schema: cluster.Schema{Type: "INTEGER"}},
		{Name: "BEST", Schema: cluster.Schema{Type: "DOUBLE"}},
	})
	equal(t, server.State().Functions["SCORE"], "SCALAR")
	refused(t, server.RegisterSchema("raw", "n"), "reading the columns")
}

func TestPauseAndResume(t *testing.T) {
	server, _ := start(t, streamA+streamB+"PAUSE ALL;")
	paused := server.State().Queries[0]
	equal(t, paused.Status, cluster.Paused)
	must(t, server.Exec("RESUME "+paused.ID))
	equal(t, server.State().Queries[0].Status, cluster.Running)
	refused(t, server.FailQuery("nope"), "Unknown queryId")
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
}

func TestRefusals(t *testing.T) {
	const (
		with   = " WITH (kafka_topic='n', value_format='JSON', partitions=1);"
		window = " TABLE w AS SELECT id, COUNT(*) n FROM a WINDOW SESSION (1 HOUR) GROUP BY id;"
		source = "CREATE SOURCE TABLE s (id STRING PRIMARY KEY, v INT)" + with
		insert = "INSERT INTO b WITH (query_id='q') SELECT * FROM a;"
	)
	for sql, want := range map[string]string{
		"CREATE" + window + "CREATE OR REPLACE" + window:                           "with a window",
		source + "CREATE OR REPLACE TABLE s (id STRING PRIMARY KEY, v INT)" + with: "Cannot upgrade data source",
		source + "INSERT INTO s (id) VALUES ('x')":                                 "is a SOURCE",
		source + "TERMINATE CST_S_2":                                               "linked to a source table",
		insert + insert:                                                            "already exists",
		"INSERT INTO b SELECT id, v AS other FROM a":                               "B has V in its place",
		"INSERT INTO b SELECT id, SUM(v) v FROM a GROUP BY id":                     "needs a stream",
		"CREATE TABLE n (v INT)" + with:                                            "PRIMARY KEY",
		"CREATE STREAM n (v INT, v INT)" + with:                                    "given twice",
		"CREATE STREAM n (v nope)" + with:                                          "unknown type",
		"CREATE STREAM n (j INT KEY, k INT KEY, v INT)" + with:                     "KAFKA holds one column",
		"CREATE STREAM n (v INT) WITH (kafka_topic='a')":                           "VALUE_FORMAT",
		"CREATE STREAM n WITH (kafka_topic='a', value_format='AVRO')":              "Schema Registry",
		"CREATE STREAM n WITH (value_format='XML') AS SELECT * FROM a":             "no format XML",
		"CREATE STREAM n WITH (partitions=-2) AS SELECT * FROM a":                  "PARTITIONS",
		"CREATE STREAM n AS SELECT id, mystery(v) m FROM a":                        "no function MYSTERY",
		"CREATE STREAM n AS SELECT * FROM a LIMIT 1":                               "LIMIT",
		"CREATE SINK CONNECTOR n WITH ('topics'='a')":                              "no connector type",
		"ALTER STREAM a ADD COLUMN v INT":                                          "already has a column",
		"INSERT INTO a VALUES ('x', 'y')":                                          "does not fit",
		"SET 'auto.offset.reset'='soon'":                                           "one of",
		"CREATE STREAM n AS SELECT id, vague(v) m FROM a":                          "cannot infer the type of M",
		"SELECT * FROM a EMIT CHANGES":                                             "does not run",
	} {
		t.Run(sql, func(t *testing.T) {
			server, _ := start(t, streamA+streamB, ksqltest.WithFunctions(map[string]catalog.Function{"VAGUE": {}}))
			before := server.State()
			refused(t, server.Exec(sql), want)
			equal(t, server.State(), before)
		})
	}
}

func TestConcurrentUse(t *testing.T) {
	server, c := start(t, streamA)
	var group sync.WaitGroup
	for i := range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			_, err := c.Execute(t.Context(), []string{fmt.Sprintf("CREATE STREAM c%d AS SELECT * FROM a", i)}, nil)
			if err = errors.Join(err, server.Exec(fmt.Sprintf("CREATE STREAM d%d AS SELECT * FROM a", i))); err != nil {
				t.Error(err)
			}
		}()
	}
	group.Wait()
	equal(t, len(server.State().Queries), 16)
}
