package ksqltest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/ksqltest"
)

var rebuild = []string{"DROP STREAM b", "CREATE STREAM c AS SELECT * FROM a", "CREATE STREAM d AS SELECT * FROM a"}

// once injects a fault into the next request alone.
func once(server *ksqltest.Server, fault ksqltest.Fault) {
	server.Inject(func(ksqltest.Request) ksqltest.Fault {
		server.Inject(nil)
		return fault
	})
}

func matches(t *testing.T, err error, wanted ...error) {
	t.Helper()
	for _, want := range wanted {
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestFaultStrikesTheChosenStatement(t *testing.T) {
	for fault, want := range map[ksqltest.Fault][]string{
		ksqltest.Fenced:             {"A", "C"},
		ksqltest.Fenced.At(0):       {"A", "B"},
		ksqltest.Fenced.At(4):       {"A"},
		ksqltest.Fenced.At(0).At(2): {"A", "C"},
		ksqltest.FailPartWay.At(1):  {"A"},
		ksqltest.Denied:             {"A", "C"},
		ksqltest.Denied.At(0):       {"A"},
		ksqltest.SlowClose:          {"A"},
	} {
		t.Run(fmt.Sprint(fault), func(t *testing.T) {
			server, c := start(t, streamA+streamB)
			once(server, fault)
			if _, err := c.Execute(t.Context(), rebuild, nil); err == nil {
				t.Error("the request succeeded")
			}
			equal(t, names(server.State()), want)
		})
	}
}

func TestFencingIsBusyAndDenialIsFinal(t *testing.T) {
	server, c := start(t, streamA+streamB)
	once(server, ksqltest.Fenced.At(0))
	_, err := c.Execute(t.Context(), rebuild, nil)
	matches(t, err, client.ErrBusy, client.ErrOutcomeUnknown)

	once(server, ksqltest.Denied)
	_, err = c.Execute(t.Context(), rebuild, nil)
	var denial *client.RefusedError
	if !errors.As(err, &denial) || denial.Index != 2 {
		t.Errorf("got %v", err)
	}
}

func TestStatementFaultsSpareReadsAndDryRuns(t *testing.T) {
	for _, fault := range []ksqltest.Fault{ksqltest.Fenced, ksqltest.Denied, ksqltest.SlowClose} {
		server, c := start(t, streamA+streamB)
		server.Inject(func(ksqltest.Request) ksqltest.Fault { return fault })
		must(t, c.DryRun(t.Context(), rebuild, nil))
		state, err := c.State(t.Context())
		must(t, err)
		equal(t, names(state), []string{"A", "B"})
	}
}

func TestSlowClose(t *testing.T) {
	server, c := start(t, streamA+streamB)
	once(server, ksqltest.SlowClose)
	_, err := c.Execute(t.Context(), rebuild, nil)
	matches(t, err, client.ErrBusy, client.ErrOutcomeUnknown)

	state, err := c.State(t.Context())
	must(t, err)
	equal(t, names(state), []string{"A"})
	equal(t, len(state.Queries), 1)
	_, err = c.Execute(t.Context(), rebuild[1:], nil)
	matches(t, err, client.ErrBusy)

	equal(t, len(server.State().Queries), 0)
	_, err = c.Execute(t.Context(), rebuild[1:], nil)
	must(t, err)
}

func TestSlowCloseEndsForOneWhoWaits(t *testing.T) {
	for name, wait := range map[string]func(*client.Client) error{
		"settle": func(c *client.Client) error { return c.Settle(t.Context()) },
		"read": func(c *client.Client) error {
			_, first := c.State(t.Context())
			_, second := c.State(t.Context())
			return errors.Join(first, second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, c := start(t, streamA+streamB)
			once(server, ksqltest.SlowClose)
			_, err := c.Execute(t.Context(), []string{"TERMINATE ALL"}, nil)
			must(t, errors.Join(err, wait(c)))
			_, err = c.Execute(t.Context(), rebuild, nil)
			must(t, err)
		})
	}
}

func TestSharedRuntimes(t *testing.T) {
	shared := map[string]string{"ksql.runtime.feature.shared.enabled": "TRUE"}
	for name, in := range map[string]struct{ server, request map[string]string }{
		"server": {server: shared}, "request": {request: shared},
	} {
		t.Run(name, func(t *testing.T) {
			server, c := start(t, streamA+streamB, ksqltest.WithProperties(in.server))
			matches(t, c.DryRun(t.Context(), rebuild, in.request), client.ErrSendApart)
			_, err := c.Execute(t.Context(), rebuild, in.request)
			matches(t, err, client.ErrSendApart)
			const edit = "CREATE OR REPLACE STREAM b AS SELECT * FROM a WHERE v > 1"
			for _, sql := range append([]string{edit}, rebuild...) {
				_, err := c.Execute(t.Context(), []string{sql}, in.request)
				must(t, err)
			}
			equal(t, names(server.State()), []string{"A", "C", "D"})
		})
	}
}

func TestQueryLimit(t *testing.T) {
	limit := map[string]string{"ksql.query.persistent.active.limit": "1"}
	server, _ := start(t, streamA+streamB, ksqltest.WithProperties(limit))
	refused(t, server.Exec("CREATE STREAM c AS SELECT * FROM a; DROP STREAM b"), "over the limit of 1")
	must(t, server.Exec("CREATE OR REPLACE STREAM b AS SELECT * FROM a WHERE v > 1"))
	must(t, server.Exec("DROP STREAM b; CREATE STREAM c AS SELECT * FROM a"))
	equal(t, server.State().Properties.Running["ksql.query.persistent.active.limit"], "1")
}
