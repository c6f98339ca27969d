package client_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/client"
)

const noTypes = `[{"@type":"type_list","types":{}}]`

type request struct {
	KSQL       string            `json:"ksql"`
	Properties map[string]string `json:"streamsProperties"`
	Sequence   *int64            `json:"commandSequenceNumber"`
}

// mock is a server whose answers to /ksql and /query come from the test.
type mock struct {
	*httptest.Server
	version, health string
	// status answers /status.
	status func(http.ResponseWriter)

	mu   sync.Mutex
	seen []request
}

func serve(t *testing.T, answer func(http.ResponseWriter, request)) *mock {
	m := &mock{version: "8.0.0", status: func(w http.ResponseWriter) { reply(w, 200, `{"status":"SUCCESS"}`) }}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/info":
			reply(w, 200, info(m.version, m.health))
		case strings.HasPrefix(r.URL.Path, "/status/"):
			m.status(w)
		default:
			var body request
			err := json.NewDecoder(r.Body).Decode(&body)
			if err != nil || (r.URL.Path == "/query") != strings.HasPrefix(body.KSQL, "SELECT ROWTIME AS T") {
				t.Errorf("%s: %v", r.URL.Path, err)
			}
			m.mu.Lock()
			m.seen = append(m.seen, body)
			m.mu.Unlock()
			answer(w, body)
		}
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) requests() []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.seen)
}

func (m *mock) texts() (texts []string) {
	for _, r := range m.requests() {
		texts = append(texts, strings.ReplaceAll(r.KSQL, "\n", " "))
	}
	return texts
}

// always is a server with one answer.
func always(t *testing.T, status int, body string) *mock {
	return serve(t, func(w http.ResponseWriter, _ request) { reply(w, status, body) })
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *mock) client(t *testing.T, options ...client.Option) *client.Client {
	t.Helper()
	return newClient(t, m.URL, options...)
}

func newClient(t *testing.T, url string, options ...client.Option) *client.Client {
	t.Helper()
	c, err := client.New(url, options...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func reply(w http.ResponseWriter, status int, body string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func info(version, health string) string {
	const layout = `{"KsqlServerInfo":{"version":%q,"ksqlServiceId":"default_","serverStatus":%q}}`
	return fmt.Sprintf(layout, version, health)
}

func command(status string, sequence int64) string {
	return fmt.Sprintf(`[{"@type":"currentStatus","commandId":"stream/A/drop","commandStatus":{"status":%q},
		"commandSequenceNumber":%d}]`, status, sequence)
}

func failure(code int, message, statement string) string {
	body, _ := json.Marshal(map[string]any{"error_code": code, "message": message, "statementText": statement})
	return string(body)
}

// outcome names the kind of an error.
func outcome(err error) string {
	if errors.Is(err, client.ErrBusy) {
		return kind(err) + ", busy"
	}
	return kind(err)
}

func kind(err error) string {
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, client.ErrOutcomeUnknown):
		return "unknown"
	case errors.As(err, new(*client.BlockedError)):
		return "blocked"
	case errors.Is(err, client.ErrNotFound):
		return "not found"
	case errors.Is(err, client.ErrAlreadyExists):
		return "exists"
	case errors.Is(err, client.ErrSendApart):
		return "apart"
	case errors.As(err, new(*client.RefusedError)):
		return "refused"
	case errors.As(err, new(*client.HTTPError)):
		return "http"
	}
	return "other"
}
