package acceptance_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// world is a server with the streams ORDERS and PAYMENTS, and a folder in which a CLI starts
// a provider as a plugin.
type world struct {
	testing.TB
	*ksqltest.Server
	cli cli
	// provider is the name of the one under test, for which $p stands in a config.
	provider string
	// settings holds more lines for the block of our provider.
	settings string
	folder   string
	env      []string
	// seen counts the requests that sent has gone through, and printed is all output so far.
	seen    int
	printed string
}

func newWorld(t testing.TB, c cli, provider string, opts ...ksqltest.Option) *world {
	w := &world{TB: t, Server: ksqltest.NewServer(opts...), cli: c, provider: provider, folder: t.TempDir()}
	t.Cleanup(func() {
		w.Close()
		for _, request := range w.Requests() {
			if strings.Contains(request.KSQL, "DELETE TOPIC") {
				t.Errorf("sent %s", request.KSQL)
			}
		}
	})
	w.exec(`create stream orders (id int key, state string, total int)
			with (kafka_topic='orders', value_format='json', partitions=1, replicas=1);
		create stream payments (id int key, amount int)
			with (kafka_topic='payments', value_format='json', partitions=1, replicas=1);`)
	w.env = []string{
		"CHECKPOINT_DISABLE=1", "KSQLDB_URL=" + w.URL, "GORACE=atexit_sleep_ms=0 halt_on_error=1",
		// A plugin's certificate and its logs would take most of the time of a command.
		"TF_DISABLE_PLUGIN_TLS=1", "TF_LOG_SDK=off",
	}
	w.install(provider)
	return w
}

// install limits the CLI to some of our providers and an empty mirror, which rules out a registry.
func (w *world) install(names ...string) {
	self, err := os.Executable()
	must(w, err)
	plugins, overrides := w.TempDir(), ""
	for _, name := range names {
		folder := w.TempDir()
		must(w, os.Symlink(self, filepath.Join(folder, "terraform-provider-"+name)))
		overrides += fmt.Sprintf("%q = %q\n", "example.com/ksqldiff/"+name, folder)
	}
	file := filepath.Join(plugins, "cli.tfrc")
	settings := "provider_installation {\ndev_overrides {\n%s}\nfilesystem_mirror { path = %q }\n}\n"
	must(w, os.WriteFile(file, fmt.Appendf(nil, settings, overrides, w.TempDir()), 0o600))
	w.env = append(w.env, "TF_CLI_CONFIG_FILE="+file)
}

// each runs a test for some providers under both CLIs.
func each(t *testing.T, names []string, test func(*world), opts ...ksqltest.Option) {
	t.Parallel()
	for _, name := range names {
		for i, c := range clis {
			t.Run(name+"/"+c.product, func(t *testing.T) {
				t.Parallel()
				test(newWorld(t, findCLI(t, i), name, opts...))
			})
		}
	}
}

var (
	justOurs = []string{ours}
	bothSDKs = []string{ours, readySDKv2}
	everyone = []string{ours, readySDKv2, ownFramework, ownSDKv2}
)

func serverVersion(major, minor int) ksqltest.Option {
	return ksqltest.WithVersion(syntax.Version{Major: major, Minor: minor})
}

func (w *world) exec(sql string) {
	w.Helper()
	must(w, w.Exec(sql))
}

func (w *world) file(name, text string) {
	name = filepath.Join(w.folder, name)
	must(w, os.MkdirAll(filepath.Dir(name), 0o700))
	must(w, os.WriteFile(name, []byte(strings.ReplaceAll(text, "$p", w.provider)), 0o600))
}

func (w *world) write(config string) {
	config += "\nterraform {\nrequired_providers {\n$p = { source = \"example.com/ksqldiff/$p\" }\n}\n}\n"
	if w.provider == ours {
		config += fmt.Sprintf("provider \"ksql\" {\ndependency_timeout = %q\n%s\n}\n", patience, w.settings)
	}
	w.file("main.tf", config)
}

// do runs a command, and expects an exit code and some messages.
func (w *world) do(arguments string, code int, messages ...string) string {
	w.Helper()
	output, got := w.run(arguments)
	if got != code {
		w.Fatalf("%s: exit code %d, want %d\n%s", arguments, got, code, output)
	}
	w.expect(output, messages...)
	return output
}

func (w *world) run(arguments string) (output string, code int) {
	verb, rest, _ := strings.Cut(strings.ReplaceAll(arguments, "$p", w.provider), " ")
	command := exec.Command(w.cli.path, append([]string{verb, "-no-color"}, strings.Fields(rest)...)...)
	command.Dir, command.Env = w.folder, append(os.Environ(), w.env...)
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		w.Fatal(err)
	}
	w.printed += string(printed)
	return string(printed), command.ProcessState.ExitCode()
}

// expect looks for messages, however they are wrapped. One that starts with ! must be missing.
func (w *world) expect(output string, messages ...string) {
	w.Helper()
	for _, message := range messages {
		message, unwanted := strings.CutPrefix(strings.ReplaceAll(message, "$p", w.provider), "!")
		if strings.Contains(strings.Join(strings.Fields(output), " "), message) == unwanted {
			w.Fatalf("printed %q: %v\n%s", message, unwanted, output)
		}
	}
}

// outcome is what an apply has done.
type outcome struct {
	w *world
	// actions lists "label:action" for each resource that changes, sorted.
	actions string
	// said has a line for each diagnostic: its severity, its resource, its summary and its detail.
	said string
	// started says that the plan succeeded, and the apply began to change something.
	started, failed bool
}

// try writes a configuration and applies it.
func (w *world) try(config string, flags ...string) outcome {
	w.write(config)
	output, code := w.run("apply -auto-approve -json " + strings.Join(flags, " "))
	o, actions := outcome{w: w, failed: code != 0}, map[string]bool{}
	for line := range strings.Lines(output) {
		var event struct {
			Type   string
			Change struct {
				Action   string
				Resource struct{ Addr string }
			}
			Hook       struct{ Action string }
			Diagnostic struct{ Severity, Address, Summary, Detail string }
		}
		if json.Unmarshal([]byte(line), &event) != nil {
			o.said += line
		}
		switch d := event.Diagnostic; event.Type {
		case "planned_change":
			kind, label, _ := strings.Cut(event.Change.Resource.Addr, ".")
			if action := event.Change.Action; kind != "terraform_data" && !strings.Contains("noop import move", action) {
				actions[label+":"+action] = true
			}
		case "apply_start":
			o.started = o.started || event.Hook.Action != "read"
		case "diagnostic":
			if !strings.Contains(d.Summary, "overrides") {
				o.said += fmt.Sprintf("%s %s: %s: %s\n", d.Severity, d.Address, d.Summary, strings.ReplaceAll(d.Detail, "\n", " "))
			}
		}
	}
	o.actions = strings.Join(slices.Sorted(maps.Keys(actions)), " ")
	return o
}

// apply expects these actions, and after them an empty plan.
func (w *world) apply(config, actions string, flags ...string) outcome {
	w.Helper()
	o := w.try(config, flags...)
	if o.failed || o.actions != actions {
		w.Fatalf("planned %q, want %q; failed: %v\n%s", o.actions, actions, o.failed, o.said)
	}
	if actions != "" {
		w.do("plan -detailed-exitcode", 0)
	}
	return o
}

// refuse expects the plan to fail with some messages, and nothing to be changed.
func (w *world) refuse(config string, messages ...string) {
	w.Helper()
	w.changes()
	o := w.try(config)
	if !o.failed || o.started {
		w.Fatalf("the plan did not fail: %s\n%s", o.actions, o.said)
	}
	o.says(messages...).sends()
}

func (o outcome) says(messages ...string) outcome {
	o.w.Helper()
	o.w.expect(o.said, messages...)
	return o
}

// sends checks the changes sent since the last look, each by its words up to the name.
func (o outcome) sends(want ...string) outcome {
	o.w.Helper()
	if got := o.w.changes(); !slices.Equal(got, want) {
		o.w.Fatalf("sent %q, want %q\n%s", got, want, o.said)
	}
	return o
}

var change = regexp.MustCompile(
	`^(?:(?:CREATE|DROP)(?: OR REPLACE)?(?: SOURCE| SINK)? \w+ \w+|INSERT INTO \w+|TERMINATE)`,
)

func (w *world) changes() (sent []string) {
	requests := w.Requests()
	for _, request := range requests[w.seen:] {
		if request.Method == http.MethodPut && strings.HasSuffix(request.Path, "/config") {
			sent = append(sent, "PUT")
		}
		if strings.Contains(request.KSQL, "KSQLDIFF_DRY_RUN") || strings.Contains(request.KSQL, "KSQLDIFF_SETTLE") {
			continue
		}
		tree, _ := ast.Parse(request.KSQL)
		for _, n := range tree.Statements {
			if words := change.FindString(request.KSQL[n.Span.Start:n.Span.End]); words != "" {
				sent = append(sent, words)
			}
		}
	}
	w.seen = len(requests)
	return sent
}

// holds checks that the server's text for a source has a fragment.
func (w *world) holds(name, fragment string) {
	w.Helper()
	if source, _ := w.State().Source(name); !strings.Contains(source.Statement, fragment) {
		w.Fatalf("the server's %s is %q, which lacks %q", name, source.Statement, fragment)
	}
}

// state returns the state file on one line.
func (w *world) state() string {
	state, err := os.ReadFile(filepath.Join(w.folder, "terraform.tfstate"))
	must(w, err)
	var compact bytes.Buffer
	must(w, json.Compact(&compact, state))
	return compact.String()
}

func (w *world) queryOf(name string) string {
	source, _ := w.State().Source(name)
	query, _ := source.OwnQuery()
	return query.ID
}

// block writes a resource whose label is its name in lower case. References in the query are live.
func block(kind, name, query string, more ...string) string {
	return fmt.Sprintf("resource \"$p_%s\" %q {\nname = %q\nquery = %q\n%s\n}\n",
		kind, strings.ToLower(name), name, query, strings.Join(more, "\n"))
}

func stream(name, query string, more ...string) string { return block("stream", name, query, more...) }
func table(name, query string, more ...string) string  { return block("table", name, query, more...) }

func insert(label, into, query string) string {
	return fmt.Sprintf("resource \"$p_insert\" %q {\ninto = %q\nquery = %q\n}\n", label, into, query)
}

// ref is a reference to a stream's name, for use in a string.
func ref(label string) string { return "${$p_stream." + label + ".name}" }

func importBlock(to, how string) string { return fmt.Sprintf("\nimport {\nto = %s\n%s\n}\n", to, how) }
