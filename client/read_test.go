package client_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
)

const emptyCatalog = `[{"@type":"source_descriptions"},{"@type":"source_descriptions"},{"@type":"query_descriptions"},{"@type":"type_list"}]`

func TestStateWithoutConnect(t *testing.T) {
	for name, test := range map[string]struct {
		status     int
		body, want string
	}{
		"HTTP error":   {500, failure(50000, "Connection refused", ""), "ok"},
		"inside a 200": {200, `[{"@type":"error_entity","errorMessage":"down"}]`, "ok"},
		"forbidden":    {403, "", "ok"},
		"unsupported":  {501, "", "ok"},
		"ksqlDB down":  {502, "", "http"},
	} {
		m := serve(t, func(w http.ResponseWriter, r request) {
			if strings.Contains(r.KSQL, "STREAMS") {
				reply(w, 200, emptyCatalog)
			} else {
				reply(w, test.status, test.body)
			}
		})
		state, err := m.client(t, client.WithAttempts(1)).State(t.Context())
		if outcome(err) != test.want || err == nil && !state.ConnectorsUnknown {
			t.Errorf("%s: got %+v, %v", name, state, err)
		}
	}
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
	if got := m.requests()[0].KSQL; got != "DESCRIBE `a``b` EXTENDED;" {
		t.Errorf("sent %s", got)
	}
}

// No 5.4 server was recorded: these shapes follow its source code.
func TestStateOfOldServer(t *testing.T) {
	const text = "CREATE STREAM B AS SELECT * FROM A;"
	state, err := serveState(t, "5.4.1", map[string][]json.RawMessage{
		"SHOW STREAMS EXTENDED;": {[]byte(`{"@type":"source_descriptions","warnings":[{"message":"Error from Kafka"}],"sourceDescriptions":[
			{"name":"B","type":"STREAM","format":"JSON","key":"ID","partitions":1,"writeQueries":[{"id":"Q","sinks":["B"],"queryString":"` + text + `"}]}]}`)},
		"SHOW TABLES EXTENDED;": {[]byte(`{"@type":"source_descriptions"}`)},
		"SHOW QUERIES EXTENDED;": {[]byte(`{"@type":"query_descriptions","queryDescriptions":[{"id":"transient_1","queryType":"PUSH"},
			{"id":"Q","state":"ERROR","overriddenProperties":{"commit.interval.ms":10000000,"a":["x","y"],"ssl.key.password":"hunter2"}}]}`)},
		"SHOW TYPES;":      {[]byte(`{"@type":"type_list"}`)},
		"SHOW PROPERTIES;": {[]byte(`{"@type":"properties","properties":{"ksql.output.topic.name.prefix":"p-","n":1}}`)},
	}).client(t).State(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := &cluster.State{
		Info:       cluster.Info{Version: "5.4.1", ServiceID: "default_"},
		Properties: cluster.Properties{TopicPrefix: "p-", ServiceID: "default_"},
		Sources: []cluster.Source{{
			Name: "B", Kind: cluster.Stream, ValueFormat: "JSON", KeyField: "ID", Partitions: 1, Incomplete: true,
			WriteQueries: []cluster.Query{{ID: "Q", Text: text, Type: cluster.Persistent, Sinks: []string{"B"}}},
		}},
		Queries: []cluster.Query{{
			ID: "Q", Type: cluster.Persistent, Status: cluster.Failed,
			Properties: map[string]string{"commit.interval.ms": "10000000", "a": "x,y"}, Withheld: []string{"ssl.key.password"},
		}},
		ConnectorsUnknown: true,
	}
	if diff := cmp.Diff(want, state); diff != "" {
		t.Error(diff)
	}
}
