package client_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

func newRegistry(t *testing.T, url string, options ...client.Option) *client.Registry {
	t.Helper()
	r, err := client.NewRegistry(url, options...)
	must(t, err)
	return r
}

func newConnect(t *testing.T, url string, options ...client.Option) *client.Connect {
	t.Helper()
	c, err := client.NewConnect(url, options...)
	must(t, err)
	return c
}

// call is an exchange with any of the services.
type call struct {
	To, Method, Path string
	Request, Reply   json.RawMessage
	Status           int
}

func recordedCalls(t *testing.T, to string) (calls []call) {
	for _, row := range corpus.Rows[struct{ Exchanges []call }](t, "services.jsonl") {
		for _, c := range row.Exchanges {
			if strings.HasPrefix(c.To, to) {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

func ksqlInServices(t *testing.T) (exchanges []exchange) {
	for _, c := range recordedCalls(t, "ksql") {
		if c.Path == "/ksql" {
			e := exchange{Status: c.Status, Reply: c.Reply}
			must(t, json.Unmarshal(c.Request, &e.Request))
			exchanges = append(exchanges, e)
		}
	}
	return exchanges
}

// play starts a server that expects exactly these calls. Status 0 loses the reply.
func play(t *testing.T, calls ...call) string {
	var made atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := calls[min(int(made.Add(1)), len(calls))-1]
		equal(t, r.Method+" "+r.RequestURI, c.Method+" "+c.Path)
		if body, _ := io.ReadAll(r.Body); c.Request != nil && r.Method == http.MethodPut {
			equal(t, string(body), string(c.Request))
			equal(t, r.Header.Get("Content-Type"), "application/json")
		}
		if c.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		reply(w, c.Status, string(c.Reply))
	}))
	t.Cleanup(func() {
		server.Close()
		equal(t, int(made.Load()), len(calls))
	})
	return server.URL
}

func get(path string, status int, body string) call {
	return call{Method: http.MethodGet, Path: path, Status: status, Reply: []byte(body)}
}

func TestRegistryReadsASchema(t *testing.T) {
	r := newRegistry(t, play(t,
		get("/sr/subjects/a%2Fb/versions/latest", 503, ""),
		get("/sr/subjects/a%2Fb/versions/latest", 200,
			`{"schema":"s","references":[{"name":"n","subject":"r","version":2}]}`),
		get("/sr/schemas/ids/7", 200, `{"schemaType":"JSON","schema":"s"}`),
	)+"/sr/")
	schema, err := r.Version(t.Context(), "a/b", 0)
	must(t, err)
	references := []client.Reference{{Name: "n", Subject: "r", Version: 2}}
	equal(t, schema, &client.Registered{Format: "AVRO", Text: "s", References: references})
	schema, err = r.ByID(t.Context(), 7)
	must(t, err)
	equal(t, schema, &client.Registered{Format: "JSON", Text: "s"})
}

func TestOnlyTheRegistrysOwnCodeMeansMissing(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{404, failure(40401, "Subject not found.", ""), "ok"},
		{404, failure(404, "HTTP 404 Not Found", ""), "http"},
		{404, failure(40400, "ksqlDB's Not Found", ""), "http"},
		{404, "<html>", "http"},
		{200, "null", "other"},
	} {
		r := newRegistry(t, play(t,
			get("/subjects/s/versions/3", test.status, test.body), get("/subjects/s/versions", test.status, test.body)))
		schema, err := r.Version(t.Context(), "s", 3)
		versions, listErr := r.Versions(t.Context(), "s")
		if schema != nil || versions != nil || outcome(err) != test.want || outcome(listErr) != test.want {
			t.Errorf("%s: got %v, %v and %v, %v", test.body, schema, err, versions, listErr)
		}
	}
}

func TestLevelFallsBackToTheGlobalOne(t *testing.T) {
	level, err := newRegistry(t, play(t,
		get("/config/s?defaultToGlobal=true", 404, failure(40401, "Subject not found.", "")),
		get("/config", 200, `{"compatibilityLevel":"FULL"}`),
	)).Level(t.Context(), "s")
	must(t, err)
	equal(t, level, "FULL")
}

func TestReplayRegistry(t *testing.T) {
	paths := regexp.MustCompile(`^/(subjects|config|schemas/ids)/([^/?]+)` +
		`(?:/versions(?:/(latest|\d+))?|\?defaultToGlobal=true)?$`)
	replayed := 0
	for _, c := range recordedCalls(t, "registry") {
		match := paths.FindStringSubmatch(c.Path)
		if c.Method != http.MethodGet || match == nil || match[1] == "config" && !strings.Contains(c.Path, "?") ||
			match[1] == "schemas/ids" && strings.HasSuffix(c.Path, "/versions") {
			continue
		}
		replayed++
		r := newRegistry(t, play(t, c))
		name, _ := url.PathUnescape(match[2])
		var want struct {
			SchemaType, Schema, CompatibilityLevel string
			References                             []client.Reference
		}
		_ = json.Unmarshal(c.Reply, &want) // A list of versions is no object.
		check := func(got *client.Registered, err error) {
			must(t, err)
			equal(t, got == nil, c.Status == http.StatusNotFound)
			if got != nil {
				equal(t, got.Format+got.Text, want.SchemaType+want.Schema)
				equal(t, got.References, want.References)
			}
		}
		switch {
		case match[1] == "config":
			level, err := r.Level(t.Context(), name)
			must(t, err)
			equal(t, level, want.CompatibilityLevel)
		case match[1] == "schemas/ids":
			id, _ := strconv.Atoi(name)
			check(r.ByID(t.Context(), id))
		case match[3] != "":
			version, _ := strconv.Atoi(match[3])
			check(r.Version(t.Context(), name, version))
		default:
			var listed []int
			_ = json.Unmarshal(c.Reply, &listed) // An error is no list.
			versions, err := r.Versions(t.Context(), name)
			must(t, err)
			equal(t, versions, listed)
		}
	}
	if replayed == 0 {
		t.Error("nothing was replayed")
	}
}

const listing = "/connectors?expand=info&expand=status"

func TestConnectorsHideSettingsAndTraces(t *testing.T) {
	connectors, err := newConnect(t, play(t, get(listing, 200, `{"a b":{
		"info":{"config":{"connector.class":"X","odd":"hunter2"}},
		"status":{"type":"sink","connector":{"state":"RUNNING"},
			"tasks":[{"state":"RUNNING"},{"state":"FAILED","trace":"hunter2"}]}}}`))).Connectors(t.Context())
	must(t, err)
	c := connectors["a b"]
	equal(t, c.Config, map[string]string{"connector.class": "X", "odd": "hunter2"})
	equal(t, c.Status, cluster.Connector{Name: "a b", Kind: "SINK", Class: "X", Status: "FAILED"})
	encoded, err := json.Marshal(connectors)
	must(t, err)
	if all := fmt.Sprintf("%v %+[1]v %#[1]v %s %q %s", connectors, c, &c, encoded); strings.Contains(all, "hunter2") {
		t.Errorf("leaked: %s", all)
	}
}

func TestOddReplyIsNotAnEmptyListOfConnectors(t *testing.T) {
	for _, body := range []string{"null", `["a"]`, `{"a":{"status":{}}}`} {
		_, err := newConnect(t, play(t, get(listing, 200, body))).Connectors(t.Context())
		equal(t, outcome(err), "other")
	}
}

func TestConnectsVerdicts(t *testing.T) {
	const configure, validate = "/connectors/a%20b/config", "/connector-plugins/X/config/validate"
	const invalid = `{"error_count":1,"configs":[{"value":{"errors":["bad value hunter2"]}}]}`
	for name, test := range map[string]struct {
		path       string
		status     int
		body, want string
		requests   int
	}{
		"created":       {configure, 201, `{"name":"a b"}`, "ok", 1},
		"refused":       {configure, 400, failure(400, "bad value hunter2", ""), "refused", 1},
		"unknown class": {configure, 500, failure(500, "Failed to find any class", ""), "refused", 1},
		"rebalance":     {configure, 409, failure(409, "Cannot complete request momentarily", ""), "http, busy", 2},
		"fault":         {configure, 500, failure(500, "timed out on hunter2", ""), "unknown", 1},
		"proxy":         {configure, 429, "", "unknown, busy", 1},
		"lost reply":    {configure, 0, "", "unknown", 1},
		"odd reply":     {configure, 200, "{}", "unknown", 1},
		"redirect":      {configure, 307, "", "http", 1},
		"valid":         {validate, 200, `{"error_count":0}`, "ok", 1},
		"invalid":       {validate, 200, invalid, "refused", 1},
		"no verdict":    {validate, 200, "{}", "other", 1},
		"unavailable":   {validate, 503, "", "http, busy", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expected := call{
				Method: http.MethodPut, Path: test.path, Status: test.status, Reply: []byte(test.body),
				Request: []byte(`{"connector.class":"X","name":"a b","odd":"hunter2"}`),
			}
			c := newConnect(t, play(t, []call{expected, expected}[:test.requests]...), client.WithAttempts(2))
			send := c.Configure
			if test.path == validate {
				send = c.Validate
			}
			config := map[string]string{"connector.class": "X", "name": "other", "odd": "hunter2"}
			err := send(t.Context(), "a b", config)
			equal(t, outcome(err), test.want)
			equal(t, strings.Contains(fmt.Sprintf("%v %#[1]v", err), "hunter2"), false)
			equal(t, strings.Contains(fmt.Sprint(err), "bad value [redacted]"),
				strings.Contains(test.body, "bad value"))
			equal(t, config["name"], "other")
		})
	}
}

func TestReplayConnect(t *testing.T) {
	var listed, outcomes []string
	for _, c := range recordedCalls(t, "connect") {
		var config map[string]string
		_ = json.Unmarshal(c.Request, &config) // Not every request is a configuration.
		c.Request = nil
		switch parts := strings.Split(c.Path, "/"); {
		case c.Path == listing:
			connectors, err := newConnect(t, play(t, c)).Connectors(t.Context())
			must(t, err)
			listed = append(listed, fmt.Sprint(connectors["in file"].Status, connectors["OUT1"].Config["topics"]))
		case c.Method == http.MethodPut && strings.HasSuffix(c.Path, "/config"):
			err := newConnect(t, play(t, c)).Configure(t.Context(), parts[2], config)
			equal(t, outcome(err), map[bool]string{true: "ok", false: "refused"}[c.Status < 300])
		case strings.HasSuffix(c.Path, "/validate"):
			config["connector.class"] = parts[2]
			outcomes = append(outcomes, outcome(newConnect(t, play(t, c)).Validate(t.Context(), "v", config)))
		}
	}
	equal(t, listed, []string{"{   }", "{in file SOURCE FileStreamSource RUNNING}t"})
	equal(t, outcomes, []string{"ok", "refused", "refused", "refused"})
}
