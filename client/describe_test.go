package client_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
)

// No group with a commit was recorded: this shape follows the server's source code.
const withOffsets = `{"name":"B","partitions":1,"queryOffsetSummaries":[
	{"groupId":"_confluent-ksql-default_query_RE_FILL","topicSummaries":[]},
	{"groupId":"_confluent-ksql-default_query_FILL","topicSummaries":[{"kafkaTopic":"a","offsets":[
		{"partition":0,"logStartOffset":1,"logEndOffset":9,"consumerOffset":7},
		{"partition":1,"logStartOffset":0,"logEndOffset":4,"consumerOffset":0}]}]}]}`

const describedB = `[{"@type":"sourceDescription","sourceDescription":` + withOffsets + `}]`

func TestDescribeOnEachVersion(t *testing.T) {
	const before, after, plain = "DESCRIBE EXTENDED `B`;", "DESCRIBE `B` EXTENDED;", "DESCRIBE `B`;"
	for version, want := range map[string][]string{
		"6.1.0": {before, before}, "0.15.0": {before, before}, "0.17.0": {plain, after}, "6.2.0": {plain, after},
	} {
		m := always(t, 200, describedB)
		m.version = version
		_, err := m.client(t).Describe(t.Context(), "B")
		must(t, err)
		_, err = m.client(t).Offsets(t.Context(), "B", "FILL")
		must(t, err)
		equal(t, m.texts(), want)
	}
}

func TestOffsets(t *testing.T) {
	answers := catalog()
	answers["SHOW TABLES EXTENDED;"] = []json.RawMessage{
		[]byte(`{"@type":"source_descriptions","sourceDescriptions":[` + withOffsets + `]}`),
	}
	for _, m := range []*mock{always(t, 200, describedB), serveState(t, "8.0.0", answers)} {
		c := m.client(t)
		offsets, err := c.Offsets(t.Context(), "B", "fill")
		must(t, err)
		equal(t, offsets, []cluster.Offset{{Topic: "a", Start: 1, End: 9, Committed: 7}, {Topic: "a", End: 4}})
		offsets, err = c.Offsets(t.Context(), "B", "RE_FILL")
		must(t, err)
		equal(t, len(offsets), 0)
		_, err = c.Offsets(t.Context(), "B", "ILL")
		equal(t, outcome(err), "other")
	}
}

func TestHasRecords(t *testing.T) {
	const header = `[{"header":{"queryId":"q","schema":"T BIGINT"}}`
	for _, test := range []struct {
		status     int
		body, want string
		has        bool
	}{
		{200, header + `,{"row":{"columns":[1]}},{"finalMessage":"Limit Reached"}]`, "ok", true},
		{200, header + `,{"row":null,"errorMessage":null,"finalMessage":"Query Completed"}]`, "ok", false},
		{200, header + `,{"errorMessage":{"error_code":50000,"message":"no"}}]`, "refused", false},
		{200, header + `,{"errorMessage":"no"},{"finalMessage":"Query Completed"}]`, "refused", false},
		{200, header + `]`, "other", false},
		{200, header, "other", false},
		{400, failure(40001, "Pull queries are disabled.", ""), "refused", false},
		{503, "", "http, busy", false},
	} {
		m := always(t, test.status, test.body)
		if has, err := m.client(t).HasRecords(t.Context(), "a b"); has != test.has || outcome(err) != test.want {
			t.Errorf("%s: got %v, %v", test.body, has, err)
		}
		equal(t, m.texts(), []string{"SELECT ROWTIME AS T FROM `a b` LIMIT 1;"})
	}
}

func TestNewConnectorWithNoStatusIsWaitedFor(t *testing.T) {
	const noStatus = `Failed to query connector status: {"error_code":404,"message":"No status found for connector C"}`
	const create, drop = "CREATE SINK CONNECTOR c WITH ('a'='b');", "DROP CONNECTOR c;"
	for name, test := range map[string]struct {
		before       []string
		listed, want string
		denials      int32
	}{
		"listed":             {nil, "C", "ok", 1},
		"just created":       {[]string{create}, "", "ok", 1},
		"missing":            {nil, "c", "not found", 1},
		"dropped again":      {[]string{create, drop}, "", "not found", 1},
		"never has a status": {nil, "C", "other, busy", 99},
		"never appears":      {[]string{create}, "", "not found", 99},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var asked atomic.Int32
			c := serve(t, func(w http.ResponseWriter, r request) {
				switch {
				case r.KSQL == create:
					reply(w, 200, `[{"@type":"connector_info","info":{"name":"C"}}]`)
				case r.KSQL == drop:
					reply(w, 200, `[{"@type":"drop_connector","connectorName":"C"}]`)
				case strings.HasPrefix(r.KSQL, "SHOW"):
					reply(w, 200, `[{"@type":"connector_list","connectors":[{"name":"`+test.listed+`"}]}]`)
				case asked.Add(1) <= test.denials:
					reply(w, 404, failure(40400, noStatus, ""))
				default:
					reply(w, 200, `[{"@type":"connector_description","connectorClass":"X","topics":["t"],"status":
						{"type":"sink","connector":{"state":"RUNNING"},"tasks":[{"state":"FAILED"}]}}]`)
				}
			}).client(t, client.WithCommandTimeout(400*time.Millisecond))
			for _, statement := range test.before {
				_, err := c.Execute(t.Context(), []string{statement}, nil)
				must(t, err)
			}
			connector, err := c.DescribeConnector(t.Context(), "C")
			equal(t, outcome(err), test.want)
			if err == nil {
				equal(t, connector, cluster.Connector{Name: "C", Kind: "SINK", Class: "X", Status: "FAILED"})
			}
		})
	}
}
