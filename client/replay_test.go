package client_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

type exchange struct {
	Request request
	Status  int
	Reply   json.RawMessage
}

type transcript struct {
	Scenario, Version string
	Exchanges         []exchange
}

type pipeline struct {
	ID, Version string
	Objects     []struct {
		Kind, Name, SQL string
		Reads           []string
	}
	Build, Teardown []exchange
	State           map[string][]json.RawMessage
}

// serveState answers SHOW statements as recorded, and refuses all others.
func serveState(t *testing.T, version string, state map[string][]json.RawMessage) *mock {
	m := serve(t, answerFrom(state))
	m.version = version
	return m
}

func answerFrom(state map[string][]json.RawMessage) func(http.ResponseWriter, request) {
	return func(w http.ResponseWriter, r request) {
		var entities []json.RawMessage
		for line := range strings.SplitSeq(r.KSQL, "\n") {
			if state[line] == nil {
				reply(w, 400, `{"error_code":40001,"message":"not recorded"}`)
				return
			}
			entities = append(entities, state[line]...)
		}
		_ = json.NewEncoder(w).Encode(entities)
	}
}

func TestStateOfRecordedPipelines(t *testing.T) {
	for _, p := range corpus.Rows[pipeline](t, "pipelines.jsonl") {
		t.Run(p.ID, func(t *testing.T) {
			m := serveState(t, p.Version, p.State)
			state, err := m.client(t).State(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if n := len(m.requests()); n > 7 {
				t.Errorf("%d requests beside /info, want at most 7", n)
			}
			if state.ConnectorsUnknown || !state.Properties.Unknown || state.Properties.ServiceID != "default_" {
				t.Errorf("connectors unknown: %v; properties: %+v", state.ConnectorsUnknown, state.Properties)
			}
			sources, queries := 0, 0
			for _, object := range p.Objects {
				if len(object.Reads) > 0 || strings.Contains(strings.ToUpper(object.SQL), "SOURCE TABLE") {
					queries++
				}
				if object.Kind != "STREAM" && object.Kind != "TABLE" {
					continue
				}
				sources++
				source, _ := state.Source(object.Name)
				_, ok := source.Definition()
				if !ok || source.Kind != object.Kind || source.Incomplete || !source.Fields[0].Key {
					t.Errorf("%s: got %+v", object.Name, source)
				}
				own, _ := source.OwnQuery()
				query, _ := state.Query(own.ID)
				if want := slices.Sorted(slices.Values(object.Reads)); !slices.Equal(query.Sources, want) {
					t.Errorf("%s reads %v, want %v", object.Name, query.Sources, want)
				}
			}
			if len(state.Sources) != sources || len(state.Queries) != queries {
				t.Errorf("%d sources and %d queries, want %d and %d",
					len(state.Sources), len(state.Queries), sources, queries)
			}

			var file bytes.Buffer
			if err := cluster.WriteSnapshot(&file, state); err != nil {
				t.Fatal(err)
			}
			again, err := cluster.ReadSnapshot(&file)
			if diff := cmp.Diff(state, again); err != nil || diff != "" {
				t.Errorf("through a snapshot: %v\n%s", err, diff)
			}
		})
	}
}

// recordedStates returns the state as known after each SHOW of a scenario.
func recordedStates(t *testing.T, scenario, version string) []*cluster.State {
	var states []*cluster.State
	for _, row := range corpus.Rows[transcript](t, "transcripts.jsonl") {
		if row.Version != version || row.Scenario != scenario {
			continue
		}
		shown := map[string][]json.RawMessage{
			"SHOW TABLES EXTENDED;":  {[]byte(`{"@type":"source_descriptions"}`)},
			"SHOW QUERIES EXTENDED;": {[]byte(`{"@type":"query_descriptions"}`)},
			"SHOW TYPES;":            {[]byte(`{"@type":"type_list"}`)},
			"SHOW STREAMS EXTENDED;": {[]byte(`{"@type":"source_descriptions"}`)},
		}
		for _, e := range row.Exchanges {
			var entities []json.RawMessage
			if strings.HasPrefix(e.Request.KSQL, "SHOW") && json.Unmarshal(e.Reply, &entities) == nil {
				shown[e.Request.KSQL] = entities
				state, err := serveState(t, version, shown).client(t).State(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				states = append(states, state)
			}
		}
	}
	return states
}

func TestStateOfRecordedScenarios(t *testing.T) {
	for _, test := range []struct{ scenario, version, want string }{
		{"source-pause", "8.0.0", `"status":"PAUSED","sources":["A"]`},
		{"delete-topic-in-refused-drop", "8.0.0", `"incomplete":true`},
		{"drop-order", "8.0.0", `"constraints":["B"]`},
		{"batch", "6.1.0", `"properties":{"ksql.streams.auto.offset.reset":"earliest"}`},
		{"describe", "8.0.0", `"columns":["ID","KSQL_COL_0","KSQL_COL_1"]`},
		{"describe", "6.1.0", `"windowType":"TUMBLING"`},
		{"types-variables", "6.1.0",
			`{"name":"PLACE","schema":{"type":"STRUCT","fields":[{"name":"CITY","schema":{"type":"STRING"}}`},
		{"resubmit", "8.0.0", `"type":"DECIMAL","precision":8,"scale":7`},
		{"empty", "6.1.0", `"properties":{"defaultKeyFormat":"KAFKA","serviceId":"old_",` +
			`"running":{"ksql.query.persistent.active.limit":"2147483647"}}`},
		{"connectors", "8.0.0", `"name":"SINK1","kind":"SINK",` +
			`"class":"org.apache.kafka.connect.file.FileStreamSinkConnector","status":"RUNNING"}`},
	} {
		states, _ := json.Marshal(recordedStates(t, test.scenario, test.version))
		if !bytes.Contains(states, []byte(test.want)) {
			t.Errorf("%s on %s: no state has %s", test.scenario, test.version, test.want)
		}
	}
}

func TestReplayEveryExchange(t *testing.T) {
	var exchanges []exchange
	for _, file := range []string{"transcripts.jsonl", "edges.jsonl"} {
		for _, row := range corpus.Rows[transcript](t, file) {
			exchanges = append(exchanges, row.Exchanges...)
		}
	}
	exchanges = append(exchanges, ksqlInServices(t)...)
	for _, p := range corpus.Rows[pipeline](t, "pipelines.jsonl") {
		exchanges = slices.Concat(exchanges, p.Build, p.Teardown)
	}
	replay(t, exchanges)
}

func TestReplaySample(t *testing.T) {
	replay(t, corpus.ReadRows[exchange](t, "testdata/exchanges.jsonl"))
}

func replay(t *testing.T, exchanges []exchange) {
	next := make(chan exchange, 1)
	m := serve(t, func(w http.ResponseWriter, r request) {
		select {
		case e := <-next:
			sent, want := strings.Fields(r.KSQL), strings.Fields(strings.TrimSuffix(e.Request.KSQL, ";")+";")
			commented := strings.Contains(e.Request.KSQL, "--") || strings.Contains(e.Request.KSQL, "/*")
			if !commented && !slices.Equal(sent, want) {
				t.Errorf("sent %q for %q", r.KSQL, e.Request.KSQL)
			}
			reply(w, e.Status, string(e.Reply))
		default:
			reply(w, 200, noTypes)
		}
	})
	for _, e := range exchanges {
		c := m.client(t, client.WithAttempts(1), client.WithTransport(m.Client().Transport))
		next <- e
		results, err := c.Execute(t.Context(), []string{e.Request.KSQL}, e.Request.Properties)
		deletes := strings.Contains(e.Request.KSQL, "DELETE TOPIC")
		if deletes || strings.Contains(e.Request.KSQL, "--\n") {
			if len(next) == 0 || err == nil || errors.Is(err, client.ErrDeleteTopic) != deletes {
				t.Fatalf("%s: got %v", e.Request.KSQL, err)
			}
			<-next
			continue
		}
		if len(next) > 0 {
			t.Fatalf("%s was not sent: %v", e.Request.KSQL, err)
		}
		if got, want := outcome(err), recordedOutcome(e); got != want {
			t.Errorf("%s: got %s (%v), want %s", e.Request.KSQL, got, err, want)
		}
		var refused *client.RefusedError
		errors.As(err, &refused)
		fields, _ := json.Marshal(refused)
		if all := fmt.Sprint(results, err, string(fields)); strings.Contains(all, "not-a-real-secret") {
			t.Errorf("leaked: %s", all)
		}
	}
	t.Logf("replayed %d exchanges", len(exchanges))
}

func recordedOutcome(e exchange) string {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(e.Reply, []byte(part)) })
	}
	switch {
	case e.Status == 200 && !has("error_entity"):
		return "ok"
	case has("Could not write") && strings.Count(e.Request.KSQL, ";") > 1:
		return "unknown, busy"
	case e.Status == 503 || has("Could not write"):
		return "http, busy"
	case e.Status == 417:
		return "refused"
	case has("Cannot drop"):
		return "blocked"
	case has("HTTP 404 Not Found"): // A connector with a slash in its name is there, but out of reach.
		return "http"
	case has("Topic '", "Schema for message", "with different"):
		return "refused"
	case has("does not exist", "Could not find", "Unknown queryId", ":404"):
		return "not found"
	case has("already exists", "already registered"):
		return "exists"
	}
	return "refused"
}

func TestDescribeRecorded(t *testing.T) {
	described := 0
	for _, row := range corpus.Rows[transcript](t, "transcripts.jsonl") {
		m := serve(t, func(w http.ResponseWriter, r request) {
			for _, e := range row.Exchanges {
				if strings.EqualFold(e.Request.KSQL, strings.ReplaceAll(r.KSQL, "`", "")) {
					reply(w, e.Status, string(e.Reply))
					return
				}
			}
			t.Errorf("%q was not recorded", r.KSQL)
		})
		m.version = row.Version
		c := m.client(t)
		switch row.Scenario {
		case "describe":
			described++
			source, err := c.Describe(t.Context(), "B")
			text, _ := source.Definition()
			if err != nil || !strings.HasPrefix(text, "CREATE STREAM B ") ||
				source.Partitions != 1 || source.Incomplete {
				t.Errorf("%s: got %+v, %v", row.Version, source, err)
			}
			offsets, err := c.Offsets(t.Context(), "B", source.WriteQueries[0].ID)
			if err != nil || len(offsets) != 0 {
				t.Errorf("%s: got %+v, %v", row.Version, offsets, err)
			}
		case "connectors":
			described++
			connector, err := c.DescribeConnector(t.Context(), "SINK1")
			if err != nil || connector.Kind != "SINK" || connector.Status != "RUNNING" {
				t.Errorf("%s: got %+v, %v", row.Version, connector, err)
			}
			if _, err := c.DescribeConnector(t.Context(), "NOPE"); !errors.Is(err, client.ErrNotFound) {
				t.Errorf("%s: got %v", row.Version, err)
			}
		}
	}
	if described != 4 {
		t.Errorf("%d scenarios ran, want 4", described)
	}
}

func TestDescribeAllRecordedLosesNothing(t *testing.T) {
	versions := 0
	for _, row := range corpus.Rows[transcript](t, "edges.jsonl") {
		for _, e := range row.Exchanges {
			if e.Request.KSQL != "DESCRIBE STREAMS; DESCRIBE TABLES;" {
				continue
			}
			versions++
			var entities []json.RawMessage
			must(t, json.Unmarshal(e.Reply, &entities))
			answers := catalog()
			answers["DESCRIBE STREAMS;"], answers["DESCRIBE TABLES;"] = entities[:1], entities[1:]
			b, _ := stateOf(t, serveState(t, row.Version, answers)).Source("B")
			if b.Partitions != 1 || b.Incomplete || b.Statement == "" || len(b.ReadQueries) != 1 {
				t.Errorf("%s: got %+v", row.Version, b)
			}
			equal(t, b.Constraints, []string{"D"})
		}
	}
	equal(t, versions, 3)
}

func TestRecordedQueryErrorsAreShort(t *testing.T) {
	var got []string
	for _, e := range ksqlInServices(t) {
		var explained []struct{ QueryDescription json.RawMessage }
		if strings.HasPrefix(e.Request.KSQL, "EXPLAIN") && json.Unmarshal(e.Reply, &explained) == nil {
			fields := explained[0].QueryDescription
			got = append(got, readQuery(t, string(fields[1:len(fields)-1])).Errors...)
		}
	}
	equal(t, len(got), 2)
	for _, text := range got {
		if len(text) > 420 || !strings.HasPrefix(text, "StreamsException: Exception caught in process.") ||
			!strings.Contains(text, "; caused by RestClientException: Schema being registered is incompatible") {
			t.Errorf("got %s", text)
		}
	}
}
