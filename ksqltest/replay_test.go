package ksqltest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

type exchange struct {
	Request map[string]any
	Status  int
	Reply   any
}

// recording is a row of transcripts.jsonl or of pipelines.jsonl.
type recording struct {
	Scenario, ID, Version      string
	Exchanges, Build, Teardown []exchange
	State                      map[string]any
}

func TestReplaySample(t *testing.T) {
	replayAll(t, corpus.ReadRows[recording](t, "testdata/sample.jsonl"))
}

func TestReplayTranscripts(t *testing.T) {
	replayAll(t, corpus.Rows[recording](t, "transcripts.jsonl"))
}

func TestReplayPipelines(t *testing.T) {
	replayAll(t, corpus.Rows[recording](t, "pipelines.jsonl"))
}

func replayAll(t *testing.T, recordings []recording) {
	total := 0
	for _, r := range recordings {
		if r.Scenario == "busy" { // commands here take no time
			continue
		}
		exchanges := slices.Concat(r.Exchanges, r.Build)
		for _, ksql := range slices.Sorted(maps.Keys(r.State)) {
			exchanges = append(exchanges, exchange{map[string]any{"ksql": ksql}, http.StatusOK, r.State[ksql]})
		}
		exchanges = slices.DeleteFunc(append(exchanges, r.Teardown...), func(e exchange) bool {
			return strings.Contains(fmt.Sprint(e.Reply), "This is a bug!")
		})
		total += len(exchanges)
		t.Run(r.Scenario+r.ID+"/"+r.Version, func(t *testing.T) { replay(t, r.Version, exchanges) })
	}
	if t.Logf("replayed %d exchanges", total); total == 0 {
		t.Fatal("nothing was replayed")
	}
}

var generatedID = regexp.MustCompile(`\b(C(SAS|TAS|ST)_[\w-]+|INSERTQUERY)_\d+\b`)

func replay(t *testing.T, release string, exchanges []exchange) {
	version, err := syntax.ParseVersion(release)
	if err != nil {
		t.Fatal(err)
	}
	server := ksqltest.NewServer(ksqltest.WithVersion(version),
		ksqltest.WithConnectorClasses("org.apache.kafka.connect.file.FileStreamSinkConnector"))
	defer server.Close()

	// A recorded query ID stands for the next of ours that has its stem.
	ours := map[string]string{}
	translate := func(text string) string {
		return generatedID.ReplaceAllStringFunc(text, func(id string) string {
			if ours[id] == "" {
				for _, q := range server.State().Queries {
					if stem(q.ID) == stem(id) && !slices.Contains(slices.Collect(maps.Values(ours)), q.ID) {
						ours[id] = q.ID
					}
				}
			}
			return ours[id]
		})
	}
	for _, e := range exchanges {
		status, reply := post(t, server, translate(marshal(t, e.Request)))
		var want any
		if err := json.Unmarshal([]byte(translate(marshal(t, e.Reply))), &want); err != nil {
			t.Fatal(err)
		}
		if status != e.Status {
			t.Fatalf("%s\nstatus %d, recorded %d\n%v", e.Request["ksql"], status, e.Status, reply)
		}
		if difference := cmp.Diff(essence("", want), essence("", reply)); difference != "" {
			t.Errorf("%s\n(-recorded +got)\n%s", e.Request["ksql"], difference)
		}
	}
}

func stem(id string) string { return strings.TrimRight(id, "0123456789") }

func marshal(t *testing.T, value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func post(t *testing.T, server *ksqltest.Server, body string) (status int, reply any) {
	response, err := http.Post(server.URL+"/ksql", "application/json", bytes.NewReader([]byte(body)))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, reply
}

// unmodelled holds the fields that tell of hosts, timing, statistics and plans.
var unmodelled = strings.Fields(`commandSequenceNumber commandStatus entities properties defaultProperties overwrittenProperties
	 statistics errorStats
	clusterStatistics clusterErrorStats queryOffsetSummaries sinkKafkaTopics topology executionPlan queryErrors
	tasksMetadata consumerGroupId tasks worker_id key.converter`)

var (
	schemaID = regexp.MustCompile(`SCHEMA_ID=\d+`)
	// gist finds the parts of a message that clients go by.
	gist = regexp.MustCompile(`Cannot drop \S+|read from this source|write into this source|does not exist|already exists|` +
		`already registered|Could not find STREAM/TABLE|Unknown queryId|Cannot upgrade data source|Refusing to delete topic|` +
		`Failed to guarantee|multiple queries writing|Error from Kafka|No status found|not found`)
	blockers = regexp.MustCompile(`this source: \[(.*?)\]`)
)

// essence reduces a reply to what the stand-in promises to get right.
func essence(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		return objectEssence(key, value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = essence(key, item)
		}
		if key != "" && key != "fields" { // a server lists objects in no fixed order
			slices.SortFunc(list, func(a, b any) int { return strings.Compare(label(a), label(b)) })
		}
		return list
	case string:
		switch key {
		case "statement", "statementText", "queryString":
			return schemaID.ReplaceAllString(meaning(value), "SCHEMA_ID=n")
		case "message", "errorMessage":
			parts := gist.FindAllString(value, -1)
			for _, list := range blockers.FindAllStringSubmatch(value, -1) {
				parts = append(parts, fmt.Sprint(slices.Sorted(strings.SplitSeq(list[1], ", "))))
			}
			return parts
		case "state":
			return strings.Fields(value)[0]
		}
	}
	return value
}

func objectEssence(key string, object map[string]any) any {
	if key == "ksqlHostQueryStatus" {
		return slices.Collect(maps.Values(object))
	}
	ignored := unmodelled
	switch {
	case object["error_code"] != nil: // a real server quotes any stage of the statement
		ignored = append(slices.Clone(ignored), "statementText")
	case strings.HasPrefix(key, "queryDescription"):
		ignored = append(slices.Clone(ignored), "fields", "windowType")
	case object["@type"] == "connector_description":
		ignored = append(slices.Clone(ignored), "sources", "topics")
	}
	kept := map[string]any{}
	for name, field := range object {
		if field != nil && !slices.Contains(ignored, name) {
			kept[name] = essence(name, field)
		}
	}
	return kept
}

func label(item any) string {
	if object, ok := item.(map[string]any); ok {
		return fmt.Sprint(object["name"], object["id"])
	}
	return fmt.Sprint(item)
}

// meaning removes the layout and no more, so every qualifier, alias and property
// that a server adds must be there.
func meaning(text string) string {
	tree, err := ast.Parse(text)
	if err != nil {
		return text
	}
	return fmt.Sprint(tree.Statements)
}
