package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/ksqldiff/ksqldiff/client"
)

var (
	one      = []string{"DROP STREAM a"}
	two      = []string{"DROP STREAM a", "DROP STREAM b"}
	undefine = []string{"DROP STREAM a; UNDEFINE x"}
	row      = []string{"INSERT INTO a (x) VALUES (1)"}
	assert   = []string{"ASSERT TOPIC t"}
)

const (
	busy   = "Could not write the statement.\nCaused by: Timeout while waiting for command topic consumer to process"
	fenced = "Could not write the statement.\nCaused by: There is a newer producer with the same transactionalId"
	apart  = "Invalid topology: Named Topologies may not subscribe to the same input topics or patterns"
)

func TestChangesAreResentOnlyIfNothingRan(t *testing.T) {
	for name, test := range map[string]struct {
		statements []string
		status     int
		body, want string
		requests   int
	}{
		"lost reply":          {one, 0, "", "unknown", 1},
		"server error":        {one, 500, failure(50000, "boom", "DROP STREAM a;"), "unknown", 1},
		"gateway":             {one, 504, "<html>", "unknown", 1},
		"gateway unavailable": {one, 503, "<html>", "unknown, busy", 1},
		"gateway time-out":    {one, 408, "", "unknown", 1},
		"cut reply":           {one, 200, `[{"@type"`, "unknown", 1},
		"empty reply":         {one, 200, `[]`, "unknown", 1},
		"failed command":      {one, 200, command("ERROR", 1), "refused", 1},
		"unauthorized":        {one, 401, failure(40100, "no", ""), "http", 1},
		"wrong URL":           {one, 404, failure(40400, "Not Found", ""), "http", 1},
		"not ready":           {two, 503, failure(50302, "starting", ""), "http, busy", 2},
		"rate limit":          {one, 429, failure(42900, "slow", ""), "http, busy", 2},
		"rate limit midway":   {two, 429, failure(42900, "slow", ""), "unknown, busy", 1},
		"busy":                {one, 500, failure(50000, busy, ""), "http, busy", 2},
		"busy midway":         {two, 500, failure(50000, busy, ""), "unknown, busy", 1},
		"sequence midway":     {two, 503, failure(50301, "sequence number: 9", ""), "unknown, busy", 1},
		"sequence at the end": {undefine, 503, failure(50301, "sequence number: 9", ""), "unknown, busy", 1},
		"fenced":              {one, 500, failure(50000, fenced, ""), "unknown, busy", 1},
		"a fence by name":     {one, 500, failure(50000, "In 'DROP fence;'", "DROP fence;"), "unknown", 1},
		"shared runtimes":     {two, 500, failure(50000, apart, ""), "apart", 1},
		"query ID with state": {two, 500, failure(50000, "Unable to initialize state, this", ""), "refused", 1},
		"row":                 {row, 200, `[]`, "ok", 1},
		"row, odd reply":      {row, 200, `null`, "unknown", 1},
		"row, lost reply":     {row, 0, "", "unknown", 1},
		"assert fails":        {assert, 417, failure(41700, "Topic t does not exist", ""), "refused", 1},
		"assert, lost reply":  {assert, 0, "", "other", 2},
		"assert and change":   {append(one, assert...), 0, "", "unknown", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := serve(t, func(w http.ResponseWriter, _ request) {
				if test.status == 0 {
					panic(http.ErrAbortHandler)
				}
				reply(w, test.status, test.body)
			})
			_, err := m.client(t, client.WithAttempts(2)).Execute(t.Context(), test.statements, nil)
			if got, n := outcome(err), len(m.requests()); got != test.want || n != test.requests {
				t.Errorf("got %s (%v) in %d requests, want %s in %d", got, err, n, test.want, test.requests)
			}
		})
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	m := serve(t, func(http.ResponseWriter, request) {
		cancel()
		<-release
	})
	c := m.client(t)
	if _, err := c.Execute(ctx, one, nil); outcome(err) != "unknown" || !errors.Is(err, context.Canceled) {
		t.Errorf("in flight: got %v", err)
	}
	if _, err := c.Execute(ctx, one, nil); outcome(err) != "other" || !errors.Is(err, context.Canceled) {
		t.Errorf("before sending: got %v", err)
	}
	_, err := m.client(t, client.WithTimeout(200*time.Millisecond)).Execute(t.Context(), one, nil)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("time-out: got %v", err)
	}
}

func TestWaitsOutExecuting(t *testing.T) {
	for name, test := range map[string]struct {
		status     int
		body, want string
		limit      time.Duration
	}{
		"success":      {200, `{"status":"SUCCESS"}`, "ok", time.Minute},
		"late failure": {200, `{"status":"ERROR","message":"no"}`, "refused", time.Minute},
		"no endpoint":  {404, ``, "ok", time.Minute},
		"odd status":   {200, `{}`, "unknown", time.Minute},
		"never ends":   {200, `{"status":"EXECUTING"}`, "unknown", 300 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var waits atomic.Int32
			m := serve(t, func(w http.ResponseWriter, r request) {
				switch {
				case strings.HasPrefix(r.KSQL, "DROP"):
					reply(w, 200, command("EXECUTING", 7))
				case r.Sequence == nil || *r.Sequence != 7:
					t.Error("the wait has no sequence number")
				case waits.Add(1) == 1:
					reply(w, 503, failure(50301, "command sequence number: 7", ""))
				default:
					reply(w, 200, noTypes)
				}
			})
			m.status = func(w http.ResponseWriter) { reply(w, test.status, test.body) }
			c := m.client(t, client.WithAttempts(1), client.WithCommandTimeout(test.limit))
			_, err := c.Execute(t.Context(), one, nil)
			if kind(err) != test.want || test.want != "unknown" && waits.Load() != 2 {
				t.Errorf("got %v after %d waits, want %s", err, waits.Load(), test.want)
			}
		})
	}
}

// DDL in parallel has wedged servers.
func TestConcurrentChangesGoInSequence(t *testing.T) {
	var last atomic.Int64
	m := serve(t, func(w http.ResponseWriter, r request) {
		n := last.Add(1)
		if n > 1 && (r.Sequence == nil || *r.Sequence != n-1) {
			t.Errorf("request %d does not follow the one before", n)
		}
		reply(w, 200, command("SUCCESS", n))
	})
	c := m.client(t)
	var group sync.WaitGroup
	for range 20 {
		group.Add(1)
		go func() {
			defer group.Done()
			if _, err := c.Execute(t.Context(), one, nil); err != nil {
				t.Error(err)
			}
		}()
	}
	group.Wait()
}

// It deletes even a topic that ksqlDB did not create.
func TestDeleteTopicIsNeverSent(t *testing.T) {
	m := serve(t, func(w http.ResponseWriter, _ request) { reply(w, 200, command("SUCCESS", 1)) })
	c := m.client(t)
	for _, text := range []string{
		"drop stream a delete topic", "SHOW TYPES; DROP TABLE IF EXISTS `a` DELETE /* why */\n-- not\nTOPIC;",
		"\ufeffDROP STREAM a DELETE TOPIC;",
	} {
		_, err := c.Execute(t.Context(), []string{text}, nil)
		dryErr := c.DryRun(t.Context(), []string{text}, nil)
		if !errors.Is(err, client.ErrDeleteTopic) || !errors.Is(dryErr, client.ErrDeleteTopic) {
			t.Errorf("%q: got %v and %v", text, err, dryErr)
		}
	}
	const harmless = "CREATE STREAM b AS SELECT 'DELETE TOPIC' x FROM a"
	if _, err := c.Execute(t.Context(), []string{harmless + " -- DELETE TOPIC"}, nil); err != nil {
		t.Error(err)
	}
	if diff := cmp.Diff([]request{{KSQL: harmless + ";"}}, m.requests()); diff != "" {
		t.Error(diff)
	}
}

func TestBlockedError(t *testing.T) {
	m := serve(t, func(w http.ResponseWriter, _ request) {
		reply(w, 400, failure(40001, "Cannot drop B.\nThe following queries read from this source: [].\n"+
			"The following queries write into this source: [CSAS_B-2_1, INSERTQUERY_3].\n", "DROP STREAM b;"))
	})
	_, err := m.client(t).Execute(t.Context(), two, nil)
	var (
		refused *client.RefusedError
		blocked *client.BlockedError
	)
	if !errors.As(err, &refused) || !errors.As(err, &blocked) ||
		refused.Index != 1 || refused.Statement != "DROP STREAM b;" {
		t.Fatalf("got %#v", err)
	}
	equal(t, blocked, &client.BlockedError{Queries: []string{"CSAS_B-2_1", "INSERTQUERY_3"}})
}

func TestDryRunNamesTheStatement(t *testing.T) {
	m := serve(t, func(w http.ResponseWriter, r request) {
		lines := strings.Split(r.KSQL, "\n")
		for i, line := range lines {
			switch {
			case strings.Contains(line, "typo"):
				reply(w, 400, failure(40001, fmt.Sprintf("line %d:1: Syntax Error", i+1), r.KSQL))
			case strings.Contains(line, "reprinted"):
				reply(w, 400, failure(40001, "no such column",
					"CREATE STREAM REPRINTED WITH (PARTITIONS=1) AS SELECT X\nFROM A A;"))
			case strings.Contains(line, "silent"):
				reply(w, 400, failure(40000, "Upgrades not yet supported for StreamTableJoin", ""))
			default:
				continue
			}
			return
		}
		last := lines[len(lines)-1]
		reply(w, 400, failure(40001, "Stream "+strings.Trim(strings.Fields(last)[2], ";")+" does not exist.", last))
	})
	c := m.client(t)
	good := []string{"DROP STREAM a", "SET 'a'='b'; DROP\nSTREAM b", "DROP STREAM c", "DROP STREAM d", "DROP STREAM e"}
	if err := c.DryRun(t.Context(), good, nil); err != nil {
		t.Errorf("good statements: %v", err)
	}
	for _, name := range []string{"typo", "reprinted", "silent"} {
		for place := range good {
			statements := append([]string(nil), good...)
			statements[place] = "create or replace stream " + name + " as select x from a;"
			var refused *client.RefusedError
			err := c.DryRun(t.Context(), statements, nil)
			if !errors.As(err, &refused) || refused.Index != place || refused.Statement != statements[place] {
				t.Errorf("%s at %d: got %#v", name, place, err)
			}
		}
	}
}

func TestReflectedSecretsAreScrubbed(t *testing.T) {
	for _, test := range []struct{ statement, reflected string }{
		{`CREATE SINK CONNECTOR c WITH ('db.password'='hunter2')`, `bad value hunter2`},
		{`CREATE SINK CONNECTOR c WITH ('odd.name'='it''s "hunter2"')`,
			`{"message":"it's \"hunter2\""} at ''it''s "hunter2"''`},
		{`CREATE SINK CONNECTOR c WITH ('db.password' 'hunter2')`, `mismatched input ''hunter2''`},
		{`CREATE SINK CONNECTOR c WITH ('db.password'=hunter2)`, `mismatched input 'hunter2'`},
		{`CREATE SOURCE CONECTOR c WITH ('connector.class'='X', 'p'="hunter2")`, `input '"hunter2"'`},
		{`CREATE SOURCE CONNECTOR c WITH ('url'='jdbc:pg://me:hunter2@db/x')`, `login me/hunter2 failed`},
		{`DEFINE p = 'hunter2'; CREATE SINK CONNECTOR c WITH ('p'='${p}')`, `bad value hunter2`},
		{`SET 'sasl.jaas.config' = 'Plain required password="hunter2";'`, `bad value hunter2`},
		{`SET 'ksql.streams.producer.encryption.key' = 'hunter2'`, `bad value hunter2`},
	} {
		m := always(t, 400, failure(40001, test.reflected, test.statement))
		_, err := m.client(t).Execute(t.Context(), []string{test.statement}, nil)
		all := fmt.Sprintf("%v %#v", err, err)
		if strings.Contains(all, "hunter2") || !strings.Contains(all, "[redacted]") {
			t.Errorf("%s: got %s", test.statement, all)
		}
	}
}

func TestUnsafeTextIsNotSent(t *testing.T) {
	c := serve(t, func(_ http.ResponseWriter, r request) { t.Errorf("sent %q", r.KSQL) }).client(t)
	for text, want := range map[string]string{
		"CREATE SINK CONNECTOR c WITH ('p'='hunter2);": "statement 2: 1:35:",
		"--\rDROP STREAM a;":                           "statement 2: 1:1:",
		"DROP STREAM a; /* open":                       "statement 2: 1:16:",
		"CREATE STREAM s (a INT,\n--\nb INT,\nc INT);": "statement 2: 2:1:",
	} {
		err := c.DryRun(t.Context(), []string{one[0], text}, nil)
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAProxys429IsNotRepeated(t *testing.T) {
	for _, body := range []string{"", "<html>", `{"message":"slow"}`, failure(429, "slow", "")} {
		m := always(t, 429, body)
		_, err := m.client(t).Execute(t.Context(), one, nil)
		equal(t, outcome(err), "unknown, busy")
		equal(t, len(m.requests()), 1)
	}
}

func TestQueuedCommandIsNotDoneWhenStatusFails(t *testing.T) {
	for status, want := range map[int]string{503: "refused", 429: "refused", 401: "unknown", 403: "unknown"} {
		m := serve(t, func(w http.ResponseWriter, r request) {
			if r.KSQL == "SHOW TYPES;" {
				reply(w, 200, noTypes)
			} else {
				reply(w, 200, command("QUEUED", 7))
			}
		})
		var polls atomic.Int32
		m.status = func(w http.ResponseWriter) {
			if polls.Add(1) == 1 {
				reply(w, status, "")
			} else {
				reply(w, 200, `{"status":"ERROR","message":"it failed after all"}`)
			}
		}
		_, err := m.client(t, client.WithAttempts(1)).Execute(t.Context(), one, nil)
		equal(t, outcome(err), want)
	}
}

func TestRequestOutlastsAnAssertsTimeout(t *testing.T) {
	m := serve(t, func(w http.ResponseWriter, _ request) {
		time.Sleep(150 * time.Millisecond)
		reply(w, 200, `[{"@type":"assert_topic","exists":true}]`)
	})
	c := m.client(t, client.WithTimeout(time.Millisecond), client.WithAttempts(1))
	for clause, want := range map[string]string{
		"": "ok", "timeout 1 minute": "ok", "TIMEOUT 9999999 DAYS": "ok", "TIMEOUT ${n} SECONDS": "ok",
		"TIMEOUT 5 MILLISECONDS": "other",
	} {
		if _, err := c.Execute(t.Context(), []string{"ASSERT TOPIC t " + clause}, nil); outcome(err) != want {
			t.Errorf("%q: got %v, want %s", clause, err, want)
		}
	}
}

func TestFailedAssertIsBlamed(t *testing.T) {
	c := always(t, 417, failure(41700, "Topic t does not exist", "")).client(t)
	_, err := c.Execute(t.Context(), []string{one[0], assert[0], two[1]}, nil)
	var refused *client.RefusedError
	if !errors.As(err, &refused) || refused.Index != 1 {
		t.Errorf("got %#v", err)
	}
}

func TestResultsOfCreateAlterAndInsertValues(t *testing.T) {
	m := always(t, 200, `[{"@type":"currentStatus","statementText":"created","commandStatus":{"status":"SUCCESS"}},
		{"@type":"currentStatus","statementText":"altered","commandStatus":{"status":"SUCCESS"}}]`)
	results, err := m.client(t).Execute(t.Context(), []string{
		"CREATE STREAM a WITH (kafka_topic='a')", row[0], "ALTER STREAM a ADD COLUMN y INT",
	}, nil)
	must(t, err)
	equal(t, results, []client.Result{{Index: 0, Statement: "created"}, {Index: 2, Statement: "altered"}})
}

func TestDryRunGivesUpAtOnceOnSharedRuntimes(t *testing.T) {
	m := always(t, 500, failure(50000, apart, ""))
	equal(t, outcome(m.client(t).DryRun(t.Context(), two, nil)), "apart")
	equal(t, len(m.requests()), 1)
}

func TestExclusivelyRunsOneFunctionAtATime(t *testing.T) {
	c := always(t, 200, command("SUCCESS", 1)).client(t)
	var inside atomic.Int32
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			return c.Exclusively(t.Context(), func() error {
				equal(t, inside.Add(1), 1)
				defer inside.Add(-1)
				_, err := c.Execute(t.Context(), one, nil)
				return errors.Join(err, c.Settle(t.Context()))
			})
		})
	}
	must(t, group.Wait())

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	err := c.Exclusively(t.Context(), func() error { return c.Exclusively(ctx, func() error { return nil }) })
	equal(t, errors.Is(err, context.DeadlineExceeded), true)
}
