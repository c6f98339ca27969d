package client_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ksqldiff/ksqldiff/client"
)

// serveQueue is a server that has reached command number reached, and answers
// 50301 to a request that waits for a later one.
func serveQueue(t *testing.T, reached *atomic.Int64) *mock {
	return serve(t, func(w http.ResponseWriter, r request) {
		switch {
		case r.Sequence != nil && *r.Sequence > reached.Load():
			reply(w, 503, failure(50301, fmt.Sprint("Timed out. command sequence number: ", *r.Sequence), ""))
		case r.KSQL == "DROP STREAM slow;":
			reply(w, 200, command("EXECUTING", reached.Load()+1))
		case strings.HasPrefix(r.KSQL, "DROP"):
			reply(w, 200, command("SUCCESS", reached.Add(1)))
		default:
			answerFrom(catalog())(w, r)
		}
	})
}

func TestClientOutlivesARebuiltCluster(t *testing.T) {
	for name, first := range map[string]func(*client.Client) error{
		"State":   func(c *client.Client) error { _, err := c.State(t.Context()); return err },
		"Execute": func(c *client.Client) error { _, err := c.Execute(t.Context(), one, nil); return err },
		"Settle":  func(c *client.Client) error { return c.Settle(t.Context()) },
	} {
		var reached atomic.Int64
		reached.Store(100)
		m := serveQueue(t, &reached)
		c := m.client(t, client.WithAttempts(1))
		_, err := c.Execute(t.Context(), one, nil)
		must(t, err)

		reached.Store(0)
		if err := first(c); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		_, err = c.Execute(t.Context(), one, nil)
		must(t, err)
		_, err = c.State(t.Context())
		must(t, err)
		requests := m.requests()
		equal(t, *requests[len(requests)-1].Sequence, reached.Load())
	}
}

func TestStuckNodeIsNotTakenForARebuiltCluster(t *testing.T) {
	var reached atomic.Int64
	m := serveQueue(t, &reached)
	m.health = "ERROR"
	c := m.client(t, client.WithAttempts(1))
	_, err := c.Execute(t.Context(), one, nil)
	must(t, err)
	reached.Store(0)
	_, err = c.State(t.Context())
	equal(t, outcome(err), "http, busy")
	// The server stopped at the request's own sequence number, so none of it ran.
	_, err = c.Execute(t.Context(), two, nil)
	equal(t, outcome(err), "http, busy")
}

func TestUnfinishedCommandIsWaitedForAWhileLonger(t *testing.T) {
	t.Parallel()
	const limit = 400 * time.Millisecond
	c := serveQueue(t, new(atomic.Int64)).client(t, client.WithAttempts(1), client.WithCommandTimeout(limit))
	_, err := c.Execute(t.Context(), []string{"DROP STREAM slow"}, nil)
	equal(t, kind(err), "unknown")
	_, err = c.State(t.Context())
	equal(t, outcome(err), "http, busy")
	time.Sleep(limit)
	_, err = c.State(t.Context())
	must(t, err)
}

func TestSettleWaitsOutABusyServer(t *testing.T) {
	for version, kind := range map[string]string{"6.1.0": "TYPE", "6.0.0": "STREAM"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			m := serve(t, func(w http.ResponseWriter, r request) {
				switch calls.Add(1) {
				case 1:
					reply(w, 500, failure(50000, busy, ""))
				case 2:
					reply(w, 500, failure(50000, fenced, ""))
				case 3:
					reply(w, 200, command("SUCCESS", 42))
				default:
					equal(t, *r.Sequence, 42)
					answerFrom(catalog())(w, r)
				}
			})
			m.version = version
			c := m.client(t, client.WithAttempts(1))
			must(t, c.Settle(t.Context()))
			_, err := c.State(t.Context())
			must(t, err)
			if sent := m.texts()[2]; !regexp.MustCompile(`^DROP ` + kind + ` IF EXISTS \w{26,};$`).MatchString(sent) {
				t.Errorf("sent %s", sent)
			}
		})
	}
}

func TestSettleGivesUp(t *testing.T) {
	c := always(t, 500, failure(50000, busy, "")).client(t, client.WithCommandTimeout(200*time.Millisecond))
	if got := outcome(c.Settle(t.Context())); !strings.HasSuffix(got, "busy") {
		t.Errorf("busy for ever: got %s", got)
	}
	for status, requests := range map[int]int{500: 2, 401: 1} {
		m := always(t, status, "")
		equal(t, outcome(m.client(t, client.WithAttempts(2)).Settle(t.Context())), "http")
		equal(t, len(m.requests()), requests)
	}
}
