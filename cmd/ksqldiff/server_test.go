package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// session runs the command against one server. In what it is given, P_ stands
// for a prefix that no other object has.
type session struct {
	t           *testing.T
	url, prefix string
}

func (s session) file(text string) string {
	path := filepath.Join(s.t.TempDir(), "script.sql")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "P_", s.prefix)), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// expect runs a command line, and returns its output if it exits as wanted and
// mentions part.
func (s session) expect(code int, part, stdin, line string, paths ...string) string {
	s.t.Helper()
	var stdout, stderr strings.Builder
	args := strings.Fields(strings.NewReplacer("P_", s.prefix, "URL", s.url).Replace(line))
	got := run(context.Background(), append(args, paths...), strings.NewReader(stdin), &stdout, &stderr)
	all := stdout.String() + stderr.String()
	if got != code || !strings.Contains(all, strings.ReplaceAll(part, "P_", s.prefix)) || strings.Contains(all, "hunter2") {
		s.t.Fatalf("%s: exit %d, want %d with %q:\n%s", line, got, code, part, all)
	}
	return stdout.String()
}

// eachServer runs a test on the server that KSQLDIFF_TEST_SERVER names, or else
// on both stand-ins. Such a test must never prune, or touch a name without P_.
func eachServer(t *testing.T, test func(s session)) {
	prefix := "KSQLDIFF" + rand.Text()[:8] + "_"
	if url := os.Getenv("KSQLDIFF_TEST_SERVER"); url != "" {
		test(session{t, url, prefix})
		return
	}
	for _, version := range []syntax.Version{{Major: 6, Minor: 1}, {Major: 8}} {
		t.Run(version.String(), func(t *testing.T) {
			server := ksqltest.NewServer(ksqltest.WithVersion(version))
			t.Cleanup(server.Close)
			test(session{t, server.URL, prefix})
		})
	}
}

func standIn(t *testing.T) (session, *ksqltest.Server) {
	server := ksqltest.NewServer()
	t.Cleanup(server.Close)
	return session{t, server.URL, "P_"}, server
}

const shop = `
CREATE TABLE P_TOTALS AS SELECT id, SUM(n) AS n FROM P_LARGE GROUP BY id;
INSERT INTO P_ALL SELECT id, n FROM P_LARGE WHERE n > 1000;
CREATE STREAM P_ALL AS SELECT id, n FROM P_ORDERS;
CREATE STREAM P_LARGE AS SELECT * FROM P_ORDERS WHERE n > 100;
CREATE STREAM P_ORDERS (id STRING KEY, n INT) WITH (kafka_topic='P_orders', value_format='JSON', partitions=1);
`

// tearDown drops what is left of these objects, and all that is defined from them, when the test ends.
func (s session) tearDown(names ...string) {
	s.t.Cleanup(func() {
		for _, name := range names {
			line := "apply --server URL --yes --cascade --allow object_dropped,topic_orphaned --drop " + name
			args := strings.Fields(strings.NewReplacer("P_", s.prefix, "URL", s.url).Replace(line))
			var output strings.Builder
			if run(context.Background(), args, nil, &output, &output) != exitSame && !strings.Contains(output.String(), "no such object") {
				s.t.Errorf("%s:\n%s", line, &output)
			}
		}
	})
}

// TestEndToEnd holds a server to what apply promises.
func TestEndToEnd(t *testing.T) {
	const apply = "apply --server URL --yes"
	eachServer(t, func(s session) {
		s.tearDown("P_ORDERS", "P_RATES", "P_LATE")
		first := s.file(shop)
		s.expect(1, "accepts every step", "", "plan --server URL --verify", first)
		s.expect(0, "[5/5] create insert:P_ALL", "yes\n", "apply --server URL", first)
		s.expect(0, "No changes.", "", "plan --server URL", first)

		// Nothing starts that cannot finish: only the server knows that this topic is missing.
		widened := strings.Replace(shop, "n INT)", "n INT, note STRING)", 1)
		s.expect(2, "in a dry run", "", apply, s.file(widened+"CREATE STREAM P_X (n INT) WITH (kafka_topic='P_none', value_format='JSON');"))
		s.expect(0, "No changes.", "", "plan --server URL", first)

		// No record is skipped or written twice, and no topic gains a writer, without a hazard.
		filtered := strings.Replace(shop, "n > 100;", "n > 200;", 1)
		s.expect(2, "not allowed: stale_state", "", apply, s.file(filtered))
		s.expect(0, "CREATE OR REPLACE STREAM P_LARGE", "", apply+" --allow stale_state:P_TOTALS", s.file(filtered))
		renamed := strings.Replace(filtered, "TABLE P_TOTALS", "TABLE P_SUMS WITH (kafka_topic='P_TOTALS')", 1)
		s.expect(2, "second_writer", "", apply+" --allow offsets_reset,state_lost", s.file(renamed))

		// What starts, finishes: on a real server the edited query is still closing, and blocks this DROP.
		s.expect(0, "DROP STREAM P_LARGE;", "", apply+" --allow offsets_reset,state_lost --taint P_LARGE", s.file(filtered))
		restarted := strings.Replace(filtered, "SUM(n)", "MAX(n)", 1)
		s.expect(2, "not allowed: state_lost", "", apply+" --allow offsets_reset,state_lost:P_LARGE", s.file(restarted))
		s.expect(0, "CREATE OR REPLACE TABLE P_TOTALS", "", apply+" --allow offsets_reset,state_lost:P_TOTALS", s.file(restarted))

		// "No changes" is true: an edit that the server's printer would hide is seen, and a DROP is carried out.
		const pairs = "CREATE STREAM P_PAIRS AS SELECT a.id AS id, b.n AS n FROM P_ALL a JOIN P_LARGE b WITHIN (5 SECONDS, 5 MINUTES) ON a.id = b.id;"
		s.expect(0, "Applied 1 step.", "", apply, s.file(restarted+pairs))
		s.expect(0, "No changes.", "", "plan --server URL", s.file(restarted+pairs))
		s.expect(1, "restart stream:P_PAIRS", "", "plan --server URL", s.file(restarted+strings.Replace(pairs, "MINUTES", "HOURS", 1)))
		s.expect(0, "DROP STREAM P_PAIRS;", "", apply+" --allow object_dropped,topic_orphaned", s.file(restarted+pairs+"DROP STREAM P_PAIRS;"))

		// What the scripts ask for happens: rows go with their new topic, once, and an ASSERT waits.
		seeded := restarted + "CREATE TABLE P_RATES (id STRING PRIMARY KEY, n INT) WITH (kafka_topic='P_rates', value_format='JSON', partitions=1);" +
			"INSERT INTO P_RATES VALUES ('a', 1);"
		s.expect(0, "[2/2] seed table:P_RATES", "", apply, s.file(seeded))
		s.expect(0, `"steps": []`, "", "plan --server URL --json", s.file(seeded))
		if s.has("ASSERT TOPIC t;") {
			const late = "ASSERT TOPIC 'P_%s' TIMEOUT 1 SECOND; CREATE STREAM P_LATE (n INT) WITH (kafka_topic='P_%[1]s', value_format='JSON');"
			s.expect(2, "assert stream:P_LATE: ", "", apply, s.file(seeded+fmt.Sprintf(late, "none")))
			s.expect(0, "[1/2] assert stream:P_LATE", "", apply, s.file(seeded+fmt.Sprintf(late, "orders")))
		}

		snapshot := s.expect(0, "P_TOTALS", "", "dump --server URL --json")
		s.expect(0, "No changes.", snapshot, "plan --snapshot -", s.file(seeded))
		s.expect(0, "No changes.", s.expect(0, "CREATE TABLE P_TOTALS", "", "dump --server URL"), "plan --server URL -")
		s.expect(2, "stream:P_LARGE is in the way", "", apply+" --drop P_ORDERS")
	})
}

// has reports whether the server's version has a statement.
func (s session) has(statement string) bool {
	return run(context.Background(), []string{"check", "--server", s.url, s.file(statement)}, nil, io.Discard, io.Discard) == exitSame
}

func TestPlanOnlyReads(t *testing.T) {
	s, server := standIn(t)
	path := s.file(shop + "CREATE SINK CONNECTOR c WITH ('connector.class'='X', 'password'='hunter2');")
	var plan struct {
		Steps []struct {
			SQL     string
			Hazards []struct{ Code string }
		}
	}
	if err := json.Unmarshal([]byte(s.expect(1, "[redacted]", "", "plan --server URL --json", path)), &plan); err != nil || len(plan.Steps) != 6 || plan.Steps[0].Hazards == nil {
		t.Errorf("got %v, %v", plan, err)
	}
	s.expect(2, "nothing was applied", "no\n", "apply --server URL", path)
	s.expect(2, "nothing was applied", "", "apply --server URL", path)
	s.expect(2, "only --yes", shop, "apply --server URL -")
	s.expect(0, "", "", "dump --server URL")
	if i := slices.IndexFunc(server.Requests(), func(r ksqltest.Request) bool {
		return r.KSQL != "" && !regexp.MustCompile(`^(SHOW|DESCRIBE) `).MatchString(r.KSQL)
	}); i >= 0 {
		t.Errorf("sent %v", server.Requests()[i])
	}
}

func TestApplySaysWhatIsTrue(t *testing.T) {
	s, server := standIn(t)
	const apply = "apply --server URL --yes --allow offsets_reset,state_lost,old_records_unreadable"
	inject := func(part string, fault ksqltest.Fault) {
		server.Inject(func(r ksqltest.Request) ksqltest.Fault {
			if strings.Contains(r.KSQL, part) && !strings.Contains(r.KSQL, "DRY_RUN") {
				return fault
			}
			return ksqltest.NoFault
		})
	}
	inject("CREATE STREAM P_ALL", ksqltest.FailBefore)
	s.expect(2, "Stopped after 1 of 5 steps.\nDone:\n  CREATE STREAM P_ORDERS", "", apply, s.file(shop))
	s.expect(2, "Running apply again finishes the job.", "", apply, s.file(shop))
	inject("INSERT", ksqltest.LoseReply)
	s.expect(0, "Applied 4 steps.", "", apply, s.file(shop))

	inject("MAX(", ksqltest.Denied)
	retyped := s.file(strings.Replace(shop, "SUM(n) AS n", "MAX(n) AS m", 1))
	s.expect(2, "Done, and then undone:\n  DROP TABLE P_TOTALS;\nPut back by:\n  CREATE TABLE P_TOTALS", "", apply, retyped)
	var result struct{ Steps, Done, Undone, Restored, Pending []json.RawMessage }
	err := json.Unmarshal([]byte(s.expect(2, "Stopped after 0 of 2", "", apply+" --json", retyped)), &result)
	if err != nil || len(result.Steps) != 2 || len(result.Done) != 0 || len(result.Undone) != 1 || len(result.Restored) != 1 {
		t.Errorf("got %s, %v", result, err)
	}
	s.expect(0, "No changes.", "", apply, s.file(shop))
}

func TestApplyRunsOnlyThePlanThatWasReviewed(t *testing.T) {
	s, server := standIn(t)
	s.expect(0, "Applied", "", "apply --server URL --yes", s.file(shop))
	edited := s.file(shop + "CREATE STREAM P_NEW AS SELECT * FROM P_ORDERS;")
	reviewed := s.file(s.expect(1, "P_NEW", "", "plan --server URL --json", edited))
	s.expect(2, "from step 1 on", "", "apply --server URL --yes --expect "+reviewed, s.file(shop+"CREATE STREAM P_NEW AS SELECT id, n + 1 AS n FROM P_ORDERS;"))
	s.expect(2, "not what plan --json writes", "", "apply --server URL --yes --expect "+edited, edited)
	if _, made := server.State().Source("P_NEW"); made {
		t.Error("a plan ran that was not reviewed")
	}
	s.expect(0, "Applied 1 step.", "", "apply --server URL --yes --expect "+reviewed, edited)
	s.expect(2, "from step 1 on", "", "apply --server URL --yes --expect "+reviewed, edited)
}

func TestCheckKnowsAServersFunctions(t *testing.T) {
	s, _ := standIn(t)
	path := s.file(shop + "CREATE STREAM P_X AS SELECT id, UCASEE(id) AS u FROM P_ORDERS;")
	s.expect(0, "warning: ", "", "check", path)
	s.expect(1, "did you mean UCASE?", "", "check --server URL", path)
}

func TestPlanFlags(t *testing.T) {
	s, _ := standIn(t)
	path := s.file(shop)
	s.expect(0, "No changes.", "", "plan --from", path, path)
	s.expect(1, "DROP TABLE P_TOTALS;", "", "plan --drop p_large --cascade --from", path)
	s.expect(2, "script.sql:1:34: the source A is not defined", "", "plan --server URL", s.file("CREATE STREAM b AS SELECT * FROM a;"))
	for line, part := range map[string]string{
		"plan":                              "name the current state",
		"plan --server URL --snapshot x":    "none of the others",
		"plan --from x --verify":            "--verify needs --server",
		"plan --server URL --cascade":       "--cascade goes with --drop",
		"plan --server URL --taint nope":    "cannot taint",
		"plan --server URL --taint `a":      "\"`a\" is no NAME",
		"apply --server URL --allow tiredx": "--allow takes one of",
		"plan --snapshot " + path:           "not a ksqldiff snapshot",
	} {
		s.expect(2, part, "", line, path)
	}
}
