// Package recorded gives tests the recorded pipelines, each with its state as
// the client decodes it.
package recorded

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

// Pipeline is a row of pipelines.jsonl.
type Pipeline struct {
	ID, Version string
	Objects     []struct {
		Kind, Name, SQL string
		Reads           []string
	}
	Teardown []struct {
		Request struct{ KSQL string }
		Status  int
	}
	// Shown holds the replies to SHOW statements, and State what they amount to.
	Shown map[string][]json.RawMessage `json:"state"`
	State *cluster.State               `json:"-"`
}

// Script returns the statements that built the pipeline.
func (p Pipeline) Script() string {
	var text strings.Builder
	for _, object := range p.Objects {
		text.WriteString(object.SQL + "\n")
	}
	return text.String()
}

// Pipelines skips the test when there is no corpus.
func Pipelines(tb testing.TB) []Pipeline {
	tb.Helper()
	rows := corpus.Rows[Pipeline](tb, "pipelines.jsonl")
	for i := range rows {
		server := httptest.NewServer(http.HandlerFunc(rows[i].serve))
		c, err := client.New(server.URL)
		if err == nil {
			rows[i].State, err = c.State(tb.Context())
		}
		server.Close()
		if err != nil {
			tb.Fatalf("%s: %v", rows[i].ID, err)
		}
	}
	return rows
}

func (p Pipeline) serve(w http.ResponseWriter, r *http.Request) {
	var request struct{ KSQL string }
	if json.NewDecoder(r.Body).Decode(&request) != nil { // only /info has no body
		fmt.Fprintf(w, `{"KsqlServerInfo":{"version":%q}}`, p.Version)
		return
	}
	var entities []json.RawMessage
	for line := range strings.SplitSeq(request.KSQL, "\n") {
		if p.Shown[line] == nil {
			http.Error(w, `{"error_code":40001,"message":"not recorded"}`, http.StatusBadRequest)
			return
		}
		entities = append(entities, p.Shown[line]...)
	}
	_ = json.NewEncoder(w).Encode(entities)
}
