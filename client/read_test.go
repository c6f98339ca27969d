package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/cluster"
)

// catalog gives the answers of a small server, by statement.
func catalog() map[string][]json.RawMessage {
	const streams = `{"@type":"source_descriptions","sourceDescriptions":[
		{"name":"A","type":"STREAM","partitions":2,"sourceConstraints":["B"]}]}`
	const tables = `{"@type":"source_descriptions","sourceDescriptions":[]}`
	answers := map[string][]json.RawMessage{}
	for statement, answer := range map[string]string{
		"DESCRIBE STREAMS;": streams, "SHOW STREAMS EXTENDED;": streams,
		"DESCRIBE TABLES;": tables, "SHOW TABLES EXTENDED;": tables,
		"SHOW QUERIES EXTENDED;": `{"@type":"query_descriptions"}`,
		"SHOW TYPES;":            `{"@type":"type_list"}`,
		"SHOW CONNECTORS;":       `{"@type":"connector_list","connectors":[]}`,
		"SHOW PROPERTIES;":       `{"@type":"properties","properties":{"ksql.streams.auto.offset.reset":"latest"}}`,
		"SHOW TOPICS;":           `{"@type":"kafka_topics","topics":[{"name":"a","replicaInfo":[3,3]}]}`,
		"SHOW FUNCTIONS;":        `{"@type":"function_names","functions":[{"name":"myUdf","type":"scalar"}]}`,
	} {
		answers[statement] = []json.RawMessage{[]byte(answer)}
	}
	return answers
}

func catalogState() *cluster.State {
	return &cluster.State{
		Info: cluster.Info{Version: "8.0.0", ServiceID: "default_"},
		Properties: cluster.Properties{
			ServiceID: "default_", Running: map[string]string{"auto.offset.reset": "latest"},
		},
		Sources:   []cluster.Source{{Name: "A", Kind: cluster.Stream, Partitions: 2, Constraints: []string{"B"}}},
		Topics:    map[string]int{"a": 2},
		Functions: map[string]string{"MYUDF": "SCALAR"},
	}
}

// serveCatalog fails each request that holds word.
func serveCatalog(t *testing.T, word string, status int, body string) *mock {
	return serve(t, func(w http.ResponseWriter, r request) {
		if strings.Contains(r.KSQL, word) {
			reply(w, status, body)
		} else {
			answerFrom(catalog())(w, r)
		}
	})
}

func stateOf(t *testing.T, m *mock) *cluster.State {
	t.Helper()
	state, err := m.client(t).State(t.Context())
	must(t, err)
	return state
}

func TestStateRequestsByVersion(t *testing.T) {
	const describe, show = "DESCRIBE STREAMS; DESCRIBE TABLES;", "SHOW STREAMS EXTENDED; SHOW TABLES EXTENDED;"
	for version, sources := range map[string]string{
		"8.0.0": describe, "6.2.0": describe, "0.17.0": describe, "6.1.0": show, "0.15.0": show,
	} {
		m := serveState(t, version, catalog())
		want := catalogState()
		want.Info.Version = version
		equal(t, stateOf(t, m), want)
		equal(t, m.texts(), []string{
			sources + " SHOW QUERIES EXTENDED; SHOW TYPES;",
			"SHOW CONNECTORS; SHOW PROPERTIES; SHOW TOPICS; SHOW FUNCTIONS;",
		})
	}
}

func TestStateFallsBackWhenDescribeFails(t *testing.T) {
	const rest = `,{"@type":"source_descriptions","sourceDescriptions":[]},
		{"@type":"query_descriptions"},{"@type":"type_list"}]`
	for body, status := range map[string]int{
		failure(40001, "Could not find STREAM/TABLE 'TABLES'", ""): 400,
		"forbidden": 403, "broken": 500, "unavailable": 503, "[]": 200,
		`[{"@type":"source_descriptions"}` + rest:                                     200,
		`[{"@type":"source_descriptions","sourceDescriptions":[{"name":"A"}]}` + rest: 200,
	} {
		m := serveCatalog(t, "DESCRIBE", status, body)
		equal(t, stateOf(t, m), catalogState())
		equal(t, len(m.requests()), 3)
	}
}

func TestFailedTopicLookupNeedsNoFallback(t *testing.T) {
	answers := catalog()
	answers["DESCRIBE STREAMS;"][0] = []byte(`{"@type":"source_descriptions","warnings":[{"message":"No topic"}],
		"sourceDescriptions":[{"name":"A"},{"name":"B","partitions":1}]}`)
	equal(t, stateOf(t, serveState(t, "8.0.0", answers)).Sources,
		[]cluster.Source{{Name: "A", Incomplete: true}, {Name: "B", Partitions: 1}})
}

func TestDeniedConsumerGroupDoesNotStopReading(t *testing.T) {
	answers := catalog()
	answers["DESCRIBE `A`;"] = []json.RawMessage{[]byte(`{"@type":"sourceDescription",
		"sourceDescription":{"name":"A","partitions":2}}`)}
	var calls atomic.Int32
	m := serve(t, func(w http.ResponseWriter, r request) {
		switch {
		case strings.Contains(r.KSQL, "STREAMS EXTENDED") || strings.Contains(r.KSQL, "` EXTENDED"):
			reply(w, 403, failure(40301, "Not authorized to access group", ""))
		case calls.Add(1) == 1: // A passing fault must not end in the refusal.
			reply(w, 502, "")
		default:
			answerFrom(answers)(w, r)
		}
	})
	equal(t, stateOf(t, m), catalogState())
	source, err := m.client(t).Describe(t.Context(), "A")
	must(t, err)
	equal(t, source, cluster.Source{Name: "A", Partitions: 2})
}

func TestConnectAnswering503OnlyMarksConnectorsUnknown(t *testing.T) {
	want := catalogState()
	want.ConnectorsUnknown = true
	for status, body := range map[int]string{
		503: failure(50300, "Failed to list connectors", ""), 500: failure(50000, "Connection refused", ""),
		200: `[{"@type":"error_entity","errorMessage":"down"}]`, 403: "", 501: "",
	} {
		m := serveCatalog(t, "CONNECTORS", status, body)
		equal(t, stateOf(t, m), want)
		equal(t, len(m.requests()), 6)
	}
}

func TestEachOptionalReadFailsAlone(t *testing.T) {
	for word, forget := range map[string]func(*cluster.State){
		"TOPICS":     func(s *cluster.State) { s.Topics = nil },
		"FUNCTIONS":  func(s *cluster.State) { s.Functions = nil },
		"PROPERTIES": func(s *cluster.State) { s.Properties.Unknown, s.Properties.Running = true, nil },
	} {
		want := catalogState()
		forget(want)
		equal(t, stateOf(t, serveCatalog(t, word, 500, "")), want)
	}
}

func TestCancelIsNotAnUnknownPart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := serve(t, func(w http.ResponseWriter, r request) {
		if strings.Contains(r.KSQL, "CONNECTORS") {
			cancel()
		}
		answerFrom(catalog())(w, r)
	})
	_, err := m.client(t).State(ctx)
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestDegradedServerIsAnError(t *testing.T) {
	m := serveState(t, "8.0.0", catalog())
	m.health = "DEGRADED"
	_, stateErr := m.client(t).State(t.Context())
	_, describeErr := m.client(t).Describe(t.Context(), "A")
	for _, err := range []error{stateErr, describeErr} {
		if outcome(err) != "other" || !strings.Contains(err.Error(), "DEGRADED") {
			t.Errorf("got %v", err)
		}
	}
}

func readQuery(t *testing.T, fields string) cluster.Query {
	answers := catalog()
	answer := `{"@type":"query_descriptions","queryDescriptions":[{` + fields + `}]}`
	answers["SHOW QUERIES EXTENDED;"][0] = []byte(answer)
	return stateOf(t, serveState(t, "8.0.0", answers)).Queries[0]
}

func TestOneOfTwoNodesDownIsUnresponsive(t *testing.T) {
	for hosts, want := range map[string]string{
		`"ksqlHostQueryStatus":{"a":"RUNNING","b":"UNRESPONSIVE"}`: cluster.Unresponsive,
		`"statusCount":{"RUNNING":1,"UNRESPONSIVE":1,"ERROR":0}`:   cluster.Unresponsive,
		`"ksqlHostQueryStatus":{"a":"ERROR","b":"UNRESPONSIVE"}`:   cluster.Failed,
	} {
		equal(t, readQuery(t, `"state":"ERROR",`+hosts).Status, want)
	}
}

func TestQueryColumnsAndErrors(t *testing.T) {
	const trace = `{"errorMessage":"org.a.StreamsException: In process.\n\tat a.B(B.java:1)\nCaused by: x.Y: middle` +
		`\nCaused by: io.c.RestException: bad key hunter2\n\t... 9 more"}`
	query := readQuery(t, `"fields":[{"name":"Z"},{"name":"A"}],"overriddenProperties":{"ssl.key.password":"hunter2"},
		"queryErrors":[`+trace+`,{"errorMessage":"`+strings.Repeat("x", 999)+`"},`+trace+`]`)
	equal(t, query.Columns, []string{"Z", "A"})
	equal(t, query.Errors, []string{
		"StreamsException: In process.; caused by RestException: bad key [redacted]", strings.Repeat("x", 197) + "...",
	})
}

func TestOddReplyIsNotAnEmptyCatalog(t *testing.T) {
	for _, body := range []string{"", "null", "[]", "{}", "<html>", "[{},{},{},{}]"} {
		m := serve(t, func(w http.ResponseWriter, _ request) { reply(w, 200, body) })
		if state, err := m.client(t).State(t.Context()); err == nil {
			t.Errorf("%q: got %+v", body, state)
		}
	}
}

func TestReadsAreRetried(t *testing.T) {
	var calls atomic.Int32
	m := serve(t, func(w http.ResponseWriter, _ request) {
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			reply(w, 500, "")
		default:
			reply(w, 400, failure(40001, "Could not find STREAM/TABLE 'a`b' in the Metastore", ""))
		}
	})
	if _, err := m.client(t).Describe(t.Context(), "a`b"); outcome(err) != "not found" || calls.Load() != 3 {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
	if got := m.requests()[0].KSQL; got != "DESCRIBE `a``b`;" {
		t.Errorf("sent %s", got)
	}
}

// No 5.4 server was recorded: these shapes follow its source code.
func TestStateOfOldServer(t *testing.T) {
	const text = "CREATE STREAM B AS SELECT * FROM A;"
	state, err := serveState(t, "5.4.1", map[string][]json.RawMessage{
		"SHOW STREAMS EXTENDED;": {[]byte(`{"@type":"source_descriptions","warnings":[{"message":"Error from Kafka"}],
			"sourceDescriptions":[{"name":"B","type":"STREAM","format":"JSON","key":"ID","partitions":1,
			"writeQueries":[{"id":"Q","sinks":["B"],"queryString":"` + text + `"}]}]}`)},
		"SHOW TABLES EXTENDED;": {[]byte(`{"@type":"source_descriptions"}`)},
		"SHOW QUERIES EXTENDED;": {[]byte(`{"@type":"query_descriptions","queryDescriptions":[
			{"id":"transient_1","queryType":"PUSH"},{"id":"Q","state":"ERROR",
			"overriddenProperties":{"commit.interval.ms":10000000,"a":["x","y"],"ssl.key.password":"hunter2"}}]}`)},
		"SHOW TYPES;": {[]byte(`{"@type":"type_list"}`)},
		"SHOW PROPERTIES;": {[]byte(`{"@type":"properties",
			"properties":{"ksql.output.topic.name.prefix":"p-","n":1}}`)},
	}).client(t).State(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := &cluster.State{
		Info:       cluster.Info{Version: "5.4.1", ServiceID: "default_"},
		Properties: cluster.Properties{TopicPrefix: "p-", ServiceID: "default_"},
		Sources: []cluster.Source{{
			Name: "B", Kind: cluster.Stream, ValueFormat: "JSON", KeyField: "ID", Partitions: 1, Incomplete: true,
			WriteQueries: []cluster.Query{{ID: "Q", Text: text, Sinks: []string{"B"}}},
		}},
		Queries: []cluster.Query{{
			ID: "Q", Status: cluster.Failed,
			Properties: map[string]string{"commit.interval.ms": "10000000", "a": "x,y"},
			Withheld:   []string{"ssl.key.password"},
		}},
		ConnectorsUnknown: true,
	}
	if diff := cmp.Diff(want, state); diff != "" {
		t.Error(diff)
	}
}
