package ksqltest_test

import (
	stdcmp "cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// exchange is a request and its reply. In a recording of ksqlDB alone, the first three are empty.
type exchange struct {
	To, Method, Path string
	Request          map[string]any
	Status           int
	Reply            any
}

// recording is a row of transcripts.jsonl, pipelines.jsonl, edges.jsonl or services.jsonl.
type recording struct {
	Scenario, ID, Version      string
	Exchanges, Build, Teardown []exchange
	State                      map[string]any
}

func TestReplaySample(t *testing.T) {
	replayAll(t, corpus.ReadRows[recording](t, "testdata/sample.jsonl"))
}

func TestReplay(t *testing.T) {
	for _, name := range []string{"transcripts", "pipelines", "edges"} {
		t.Run(name, func(t *testing.T) { replayAll(t, corpus.Rows[recording](t, name+".jsonl")) })
	}
}

func replayAll(t *testing.T, recordings []recording) {
	recorded, replayed := 0, 0
	for _, r := range recordings {
		exchanges := slices.Concat(r.Exchanges, r.Build)
		for _, ksql := range slices.Sorted(maps.Keys(r.State)) {
			exchanges = append(exchanges,
				exchange{Request: map[string]any{"ksql": ksql}, Status: http.StatusOK, Reply: r.State[ksql]})
		}
		exchanges = append(exchanges, r.Teardown...)
		recorded += len(exchanges)
		if r.Scenario == "busy" { // it hangs on how long each command took
			continue
		}
		exchanges = slices.DeleteFunc(exchanges, func(e exchange) bool {
			return strings.Contains(fmt.Sprint(e.Reply), "This is a bug!")
		})
		replayed += len(exchanges)
		t.Run(r.Scenario+r.ID+"/"+r.Version, func(t *testing.T) { replay(t, r.Version, exchanges) })
	}
	t.Logf("replayed %d of %d exchanges", replayed, recorded)
	if replayed == 0 {
		t.Fatal("nothing was replayed")
	}
}

func replay(t *testing.T, release string, exchanges []exchange) {
	p := newPlayer(t, release)
	for i, e := range exchanges {
		if timedOut(e) {
			once(p.server, ksqltest.SlowClose)
		} else if i >= 2 && timedOut(exchanges[i-2]) { // here the recorder waited
			must(t, p.client.Settle(t.Context()))
		}
		if difference := p.play(e); difference != "" {
			t.Fatalf("%s\n%s", e.Request["ksql"], difference)
		}
	}
}

func timedOut(e exchange) bool {
	return e.Status == http.StatusInternalServerError && strings.Contains(fmt.Sprint(e.Reply), "command topic consumer")
}

// player plays one recording to a stand-in.
type player struct {
	t      *testing.T
	server *ksqltest.Server
	client *client.Client
	// ours gives our ID for that of each recorded query and schema.
	ours map[string]string
}

func newPlayer(t *testing.T, release string) player {
	version, err := syntax.ParseVersion(release)
	must(t, err)
	const files = "org.apache.kafka.connect.file.FileStream"
	server, c := start(t, "", ksqltest.WithVersion(version),
		ksqltest.WithConnectorClasses(files+"SinkConnector", files+"SourceConnector"))
	return player{t, server, c, map[string]string{}}
}

// play returns how the reply differs from the recorded one, or "".
func (p player) play(e exchange) string {
	base := map[string]string{"registry": p.server.RegistryURL, "connect": p.server.ConnectURL}[e.To]
	address := stdcmp.Or(base, p.server.URL) + p.translate(stdcmp.Or(e.Path, "/ksql"))
	status, reply := p.send(stdcmp.Or(e.Method, http.MethodPost), address, p.translate(p.marshal(e.Request)))
	if status != e.Status {
		return fmt.Sprintf("status %d, recorded %d\n%v", status, e.Status, reply)
	}
	var want any
	must(p.t, json.Unmarshal([]byte(p.translate(p.marshal(e.Reply))), &want))
	if base != "" {
		return p.compareService(want, reply)
	}
	if difference := cmp.Diff(essence("", want), essence("", reply)); difference != "" {
		return "(-recorded +got)\n" + difference
	}
	return ""
}

var (
	generatedID = regexp.MustCompile(`\b(C(SAS|TAS|ST)_[\w-]+|INSERTQUERY)_\d+\b`)
	schemaIDUse = regexp.MustCompile(`(/schemas/ids/|SCHEMA_ID=| ID )(\d+)`)
)

// translate takes a recorded query ID for the next of ours that has its stem.
func (p player) translate(text string) string {
	text = schemaIDUse.ReplaceAllStringFunc(text, func(use string) string {
		parts := schemaIDUse.FindStringSubmatch(use)
		return parts[1] + stdcmp.Or(p.ours[parts[2]], parts[2])
	})
	return generatedID.ReplaceAllStringFunc(text, func(id string) string {
		if p.ours[id] == "" {
			for _, q := range p.server.State().Queries {
				if stem(q.ID) == stem(id) && !slices.Contains(slices.Collect(maps.Values(p.ours)), q.ID) {
					p.ours[id] = q.ID
				}
			}
		}
		return p.ours[id]
	})
}

func stem(id string) string { return strings.TrimRight(id, "0123456789") }

func (p player) marshal(value any) string {
	data, err := json.Marshal(value)
	must(p.t, err)
	return string(data)
}

// send gives a nil reply for one that is not JSON.
func (p player) send(method, address, body string) (status int, reply any) {
	request, err := http.NewRequestWithContext(p.t.Context(), method, address, strings.NewReader(body))
	must(p.t, err)
	response, err := http.DefaultClient.Do(request)
	must(p.t, err)
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&reply)
	return response.StatusCode, reply
}

// unmodelled holds the fields that tell of hosts, timing, statistics and plans.
var unmodelled = strings.Fields(`commandSequenceNumber commandStatus properties defaultProperties overwrittenProperties
	statistics errorStats clusterStatistics clusterErrorStats queryOffsetSummaries sinkKafkaTopics topology
	executionPlan tasksMetadata consumerGroupId tasks worker_id key.converter`)

var (
	schemaID = regexp.MustCompile(`SCHEMA_ID=\d+`)
	// gist finds the parts of a message that clients go by.
	gist = regexp.MustCompile(`Cannot drop \S+|read from this source|write into this source|does not exist|` +
		`already exists|already registered|Could not find STREAM/TABLE|Unknown queryId|Cannot upgrade data source|` +
		`Refusing to delete topic|Failed to guarantee|multiple queries writing|Error from Kafka|No status found|` +
		`not found|Unable to initialize state|command topic consumer|Mismatched configuration|` +
		`topic: Schema being registered is incompatible`)
	blockers = regexp.MustCompile(`this source: \[(.*?)\]`)
)

// essence reduces a reply to what the stand-in promises to get right.
func essence(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		return objectEssence(key, value)
	case []any:
		list := []any{}
		for _, item := range value {
			if !strings.Contains(strings.ToUpper(label(item)), "KSQL_PROCESSING_LOG") { // the stand-in has none
				list = append(list, essence(key, item))
			}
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
			parts := slices.Compact(gist.FindAllString(value, -1))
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
	if key == "overriddenProperties" { // a server gives each its type
		return fmt.Sprint(object)
	}
	ignored := unmodelled
	switch {
	case object["error_code"] != nil: // a real server quotes any stage of the statement
		ignored = append(slices.Clone(ignored), "statementText")
	case strings.HasPrefix(fmt.Sprint(object["@type"]), "assert_"): // the replay shortens each TIMEOUT
		ignored = append(slices.Clone(ignored), "statementText", "id")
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
