package apply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

var allowAll = apply.Allow(diff.HazardCodes()...)

func eachVersion(t *testing.T, test func(*testing.T, syntax.Version)) {
	for _, version := range []syntax.Version{{Major: 6, Minor: 1}, {Major: 8}} {
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// fixture is a stand-in server and its client.
type fixture struct {
	*ksqltest.Server
	t      *testing.T
	client *client.Client
}

func newFixture(t *testing.T, version syntax.Version, opts ...ksqltest.Option) fixture {
	t.Helper()
	server := ksqltest.NewServer(append(opts, ksqltest.WithVersion(version))...)
	t.Cleanup(server.Close)
	f := fixture{Server: server, t: t}
	f.client = f.newClient()
	return f
}

func (f fixture) newClient() *client.Client {
	c, err := client.New(f.URL, client.WithAttempts(1))
	if err != nil {
		f.t.Fatal(err)
	}
	return c
}

func parse(t *testing.T, text string) *script.Script {
	t.Helper()
	s, err := script.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return s
}

func (f fixture) exec(sql string) {
	f.t.Helper()
	if err := f.Exec(sql); err != nil {
		f.t.Fatalf("%v in\n%s", err, sql)
	}
}

func (f fixture) plan(text string, opts ...plan.Option) *plan.Plan {
	f.t.Helper()
	p, err := plan.New(script.FromState(f.State()), parse(f.t, text), append(opts, plan.AssumeConnectorsUnchanged())...)
	if err != nil {
		dump, _, _ := plan.Dump(f.State())
		f.t.Fatalf("%v\nfor\n%s\nfrom\n%s", err, text, dump)
	}
	return p
}

// converge applies a script, and checks that this was enough.
func (f fixture) converge(text string, opts ...plan.Option) {
	f.t.Helper()
	p := f.plan(text, opts...)
	if _, err := apply.Run(f.t.Context(), f.client, p, allowAll); err != nil {
		f.t.Fatalf("%v\n%s", err, listing(p))
	}
	f.checkSettled(text)
}

// checkSettled checks that the server has just what the script defines. Queries
// are counted here, so that this does not rest on the planner alone.
func (f fixture) checkSettled(text string) {
	f.t.Helper()
	if p := f.plan(text, plan.Prune()); len(p.Steps) > 0 {
		f.t.Fatalf("there is still a plan:\n%s\nfor\n%s", listing(p), text)
	}
	if got, want := len(f.State().Queries), strings.Count(text, "SELECT"); got != want {
		f.t.Fatalf("%d queries run, want %d for\n%s", got, want, text)
	}
	f.checkNoDuplicates()
}

func (f fixture) checkNoDuplicates() {
	f.t.Helper()
	running := map[identity.Key]bool{}
	for _, query := range f.State().Queries {
		key, _ := identity.KeyOf(query.Text) // it does not depend on an ID that a plan has derived
		if running[key] {
			f.t.Fatalf("this runs twice: %s", query.Text)
		}
		running[key] = true
	}
}

// changes reports whether a request is neither a read nor a dry run.
func changes(r ksqltest.Request) bool {
	reads := strings.HasPrefix(r.KSQL, "SHOW") || strings.HasPrefix(r.KSQL, "DESCRIBE") || strings.HasPrefix(r.KSQL, "SELECT")
	return r.KSQL != "" && !reads && !strings.Contains(r.KSQL, "KSQLDIFF_DRY_RUN") && !strings.Contains(r.KSQL, "KSQLDIFF_SETTLE")
}

func listing(p *plan.Plan) string {
	var text strings.Builder
	for _, step := range p.Steps {
		fmt.Fprintf(&text, "%d/%d %s -- %s\n", step.Group, step.Request, step.SQL, step.Reason)
	}
	return text.String()
}
