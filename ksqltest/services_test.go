package ksqltest_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

// served matches the requests to the two services that the stand-ins take.
var served = regexp.MustCompile(`^(GET /subjects|(GET|POST) /subjects/[^/]+/versions|DELETE /subjects/[^/?]+|` +
	`GET /subjects/[^/]+/versions/\w+|GET /schemas/ids/\d+|(GET|PUT) /config.*|GET /connectors(\?.*)?|` +
	`(GET|PUT) /connectors/[^/]+/config|GET /connectors/[^/]+/status|DELETE /connectors/[^/]+|` +
	`PUT /connector-plugins/.*|POST /ksql)$`)

var timeout = regexp.MustCompile(`(ASSERT [^;]*?)( TIMEOUT \d+ SECONDS)?;`)

func TestReplayServices(t *testing.T) {
	replayServices(t, "services", corpus.Rows[recording](t, "services.jsonl"))
}

func TestReplayServicesSample(t *testing.T) {
	replayServices(t, "services-sample", corpus.ReadRows[recording](t, "testdata/services.jsonl"))
}

func replayServices(t *testing.T, name string, recordings []recording) {
	var misses []corpus.Miss
	recorded, replayed := 0, 0
	for _, r := range recordings {
		p := newPlayer(t, "8.0.0")
		for i, e := range r.Exchanges {
			recorded++
			if !served.MatchString(e.Method + " " + e.Path) {
				continue
			}
			replayed++
			if ksql, ok := e.Request["ksql"].(string); ok {
				p.actOutside(ksql)
				e.Request["ksql"] = timeout.ReplaceAllString(ksql, "$1 TIMEOUT 1 MILLISECOND;")
			}
			if difference := p.play(e); difference != "" {
				exchange := fmt.Sprint(r.Scenario, " ", i, " ", e.Method, " ", e.Path, " ", e.Request)
				misses = append(misses, corpus.Miss{Group: r.Scenario, Case: exchange, Detail: difference})
			}
			p.failTasks(e)
		}
	}
	t.Logf("%d of %d exchanges are served", replayed, recorded)
	corpus.Pin(t, name, replayed, misses)
}

// actOutside does what another client did while the recorder waited.
func (p player) actOutside(ksql string) {
	switch {
	case strings.HasPrefix(ksql, "ASSERT TOPIC late"):
		p.server.SetTopic(catalog.Topic{Name: "late"})
	case strings.HasPrefix(ksql, "ASSERT SCHEMA SUBJECT 'late-value'"):
		must(p.t, p.server.RegisterSchema("late", "id INT"))
	}
}

// failTasks fails a new connector whose file was in a folder that did not exist.
func (p player) failTasks(e exchange) {
	ksql, _ := e.Request["ksql"].(string)
	if strings.Contains(ksql, "'file'='/data/no") && strings.Contains(ksql, " SINK ") {
		must(p.t, p.server.FailConnector(strings.ToUpper(strings.Fields(ksql)[3])))
	}
}

// compareService compares replies of Schema Registry or Kafka Connect.
func (p player) compareService(want, got any) string {
	recorded, _ := want.(map[string]any)
	ours, _ := got.(map[string]any)
	if id, given := recorded["id"]; given {
		if known := p.ours[fmt.Sprint(id)]; known != "" && known != fmt.Sprint(ours["id"]) {
			return fmt.Sprintf("the schema has the ID %v, and had %s", ours["id"], known)
		}
		p.ours[fmt.Sprint(id)] = fmt.Sprint(ours["id"])
	}
	// Only some of a real registry's replies say where a schema is.
	if recorded["id"] == nil {
		delete(recorded, "subject")
		delete(recorded, "version")
	} else if recorded["subject"] == nil {
		delete(ours, "subject")
	}
	return cmp.Diff(serviceEssence(want), serviceEssence(got))
}

// serviceEssence leaves out hosts, times, wording, and the layout of a schema's text.
func serviceEssence(value any) any {
	switch value := value.(type) {
	case []any:
		var list []string
		for _, item := range value {
			list = append(list, fmt.Sprint(serviceEssence(item)))
		}
		return slices.Sorted(slices.Values(list))
	case map[string]any:
		if count, validated := value["error_count"].(float64); validated {
			return count > 0
		}
		kept := map[string]any{}
		for key, field := range value {
			ignored := slices.Contains(strings.Fields("guid ts deleted id schema message worker_id trace"), key)
			if field != nil && !ignored && (key != "tasks" || value["config"] == nil) {
				kept[key] = serviceEssence(field)
			}
		}
		return kept
	}
	return value
}
