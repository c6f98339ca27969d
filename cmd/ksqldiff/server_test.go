package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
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

func TestEndToEnd(t *testing.T) {
	eachServer(t, func(s session) {
		const drop = "apply --server URL --yes --drop P_ORDERS --allow object_dropped,topic_orphaned"
		s.t.Cleanup(func() { s.expect(0, "Applied", "", drop+" --cascade") })

		first := s.file(shop)
		s.expect(1, "accepts every step", "", "plan --server URL --verify", first)
		s.expect(0, "[5/5] create insert:P_ALL", "yes\n", "apply --server URL", first)
		s.expect(0, "No changes.", "", "plan --server URL", first)

		filtered := strings.Replace(shop, "n > 100;", "n > 200;", 1)
		s.expect(0, "CREATE OR REPLACE STREAM P_LARGE", "", "apply --server URL --yes", s.file(filtered))

		rebuilt := s.file(strings.Replace(filtered, "SUM(n)", "MAX(n)", 1))
		s.expect(2, "not allowed: state_lost", "", "apply --server URL --yes --allow offsets_reset", rebuilt)
		s.expect(0, "DROP TABLE P_TOTALS;", "", "apply --server URL --yes --verify --allow offsets_reset,state_lost", rebuilt)
		s.expect(0, "TERMINATE INSERTQUERY_", "", "apply --server URL --yes --allow offsets_reset,state_lost --taint P_LARGE", rebuilt)
		s.expect(0, `"steps": []`, "", "plan --server URL --json", rebuilt)

		snapshot := s.expect(0, "P_TOTALS", "", "dump --server URL --json")
		s.expect(0, "No changes.", snapshot, "plan --snapshot -", rebuilt)
		s.expect(0, "No changes.", s.expect(0, "CREATE TABLE P_TOTALS", "", "dump --server URL"), "plan --server URL -")
		s.expect(2, "stream:P_LARGE is in the way", "", drop)
	})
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
	if i := slices.IndexFunc(server.Requests(), func(r ksqltest.Request) bool { return r.KSQL != "" && !strings.HasPrefix(r.KSQL, "SHOW") }); i >= 0 {
		t.Errorf("sent %v", server.Requests()[i])
	}
}

func TestApplySaysWhatWasDone(t *testing.T) {
	s, server := standIn(t)
	path := s.file(shop)
	server.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if strings.HasPrefix(r.KSQL, "CREATE STREAM P_ALL") || strings.HasPrefix(r.KSQL, "INSERT") {
			return ksqltest.LoseReply
		}
		return ksqltest.NoFault
	})
	s.expect(2, "May or may not have run:\n  CREATE STREAM P_ALL", "", "apply --server URL --yes", path)
	var result struct{ Steps, Done, Unknown, Pending []json.RawMessage }
	if err := json.Unmarshal([]byte(s.expect(2, "Stopped after 2 of 3", "", "apply --server URL --yes --json", path)), &result); err != nil ||
		len(result.Steps) != 3 || len(result.Done) != 2 || len(result.Unknown) != 1 {
		t.Errorf("got %s, %v", result, err)
	}
	s.expect(0, "No changes.", "", "apply --server URL --yes", path)
}

func TestPlanFlags(t *testing.T) {
	s, _ := standIn(t)
	path := s.file(shop)
	s.expect(0, "No changes.", "", "plan --from", path, path)
	s.expect(1, "DROP TABLE P_TOTALS;", "", "plan --drop p_large --cascade --from", path)
	s.expect(2, "script.sql:1:34: the source A is not defined", "", "plan --server URL", s.file("CREATE STREAM b AS SELECT * FROM a;"))
	for line, part := range map[string]string{
		"plan":                              "at least one of the flags",
		"plan --server URL --from x":        "none of the others",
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
