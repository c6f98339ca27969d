package acceptance_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
	"github.com/ksqldiff/ksqldiff/terraform/terraform-provider-ksql/internal/provider"
)

const (
	onFramework, onSDKv2 = "ksql", "ksqlv2"

	noop    = plancheck.ResourceActionNoop
	create  = plancheck.ResourceActionCreate
	update  = plancheck.ResourceActionUpdate
	replace = plancheck.ResourceActionDestroyBeforeCreate
)

// world is a server with the streams ORDERS and PAYMENTS, a provider and a CLI.
type world struct {
	*testing.T
	*ksqltest.Server
	cli cli
	// provider is the name of the provider under test, for which $p stands in a config.
	provider string
	// seen counts the requests that sent has gone through.
	seen int
}

func newWorld(t *testing.T, c cli, provider string, opts ...ksqltest.Option) *world {
	w := &world{T: t, Server: ksqltest.NewServer(opts...), cli: c, provider: provider}
	t.Cleanup(w.Close)
	w.exec(`create stream orders (id int key, state string, total int) with (kafka_topic='orders', value_format='json', partitions=1, replicas=1);
		create stream payments (id int key, amount int) with (kafka_topic='payments', value_format='json', partitions=1, replicas=1);`)
	return w
}

// eachProvider runs a test for both providers under both CLIs.
func eachProvider(t *testing.T, test func(*world), opts ...ksqltest.Option) {
	for _, name := range []string{onFramework, onSDKv2} {
		t.Run(name, func(t *testing.T) { oneProvider(t, name, test, opts...) })
	}
}

func oneProvider(t *testing.T, name string, test func(*world), opts ...ksqltest.Option) {
	eachCLI(t, func(t *testing.T, c cli) { test(newWorld(t, c, name, opts...)) })
}

func serverVersion(major, minor int) ksqltest.Option {
	return ksqltest.WithVersion(syntax.Version{Major: major, Minor: minor})
}

func (w *world) exec(sql string) { must(w.T, w.Exec(sql)) }

func (w *world) expand(text string) string { return strings.ReplaceAll(text, "$p", w.provider) }

// config completes a configuration with a block for each provider that it uses.
func (w *world) config(text string) string {
	text = w.expand(text)
	for _, name := range []string{onFramework, onSDKv2} {
		if strings.Contains(text, name+"_") {
			text += fmt.Sprintf("\nprovider %q {\nurl = %q\ndependency_timeout = \"2s\"\n}\n", name, w.URL)
		}
	}
	return text
}

// run applies each step, and the library then demands an empty plan. At the end
// it destroys all, which must have deleted no topic.
func (w *world) run(steps ...resource.TestStep) {
	for i := range steps {
		steps[i].Config, steps[i].ResourceName = w.config(steps[i].Config), w.expand(steps[i].ResourceName)
	}
	resource.UnitTest(w.T, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			onFramework: providerserver.NewProtocol6WithError(provider.New()),
		},
		ProtoV5ProviderFactories: map[string]func() (tfprotov5.ProviderServer, error){
			onSDKv2: func() (tfprotov5.ProviderServer, error) { return newSDKv2Provider().GRPCProvider(), nil }, //nolint:unparam // The library wants this signature.
		},
		Steps: steps,
	})
	for _, request := range w.Requests() {
		if strings.Contains(request.KSQL, "DELETE TOPIC") {
			w.Errorf("sent %s", request.KSQL)
		}
	}
}

// actions holds the action expected for each address.
type actions map[string]plancheck.ResourceActionType

// step applies a configuration, and expects these actions and exactly these changes; see sent.
func (w *world) step(config string, expected actions, changes ...string) resource.TestStep {
	step := resource.TestStep{Config: config, Check: func(*terraform.State) error { return w.sent(changes...) }}
	for address, action := range expected {
		step.ConfigPlanChecks.PreApply = append(step.ConfigPlanChecks.PreApply, plancheck.ExpectResourceAction(w.expand(address), action))
	}
	return step
}

// refusal is a step that must fail with a message, however that is wrapped.
func refusal(config, message string) resource.TestStep {
	return resource.TestStep{Config: config, ExpectError: wrapped(message)}
}

func wrapped(message string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(message), " ", `\s+`))
}

func after(action func(), step resource.TestStep) resource.TestStep {
	step.PreConfig = action
	return step
}

func checked(step resource.TestStep, checks ...resource.TestCheckFunc) resource.TestStep {
	step.Check = resource.ComposeTestCheckFunc(append(checks, step.Check)...)
	return step
}

var change = regexp.MustCompile(`^(?:(?:CREATE|DROP)(?: OR REPLACE)?(?: SOURCE| SINK)? \w+ \w+|INSERT INTO \w+|TERMINATE)`)

// sent checks the changes sent since it was last called, each by its words up to the name.
func (w *world) sent(want ...string) error {
	var got []string
	requests := w.Requests()
	for _, request := range requests[w.seen:] {
		tree, _ := ast.Parse(request.KSQL)
		for _, n := range tree.Statements {
			statement := request.KSQL[n.Span.Start:n.Span.End]
			if words := change.FindString(statement); words != "" {
				got = append(got, words)
			}
		}
	}
	if w.seen = len(requests); !slices.Equal(got, want) {
		return fmt.Errorf("sent %q, want %q", got, want)
	}
	return nil
}

// holds checks that the server's text for a source has a fragment.
func (w *world) holds(name, fragment string) resource.TestCheckFunc {
	return func(*terraform.State) error {
		if source, _ := w.State().Source(name); !strings.Contains(source.Statement, fragment) {
			return fmt.Errorf("the server's %s is %q, which lacks %q", name, source.Statement, fragment)
		}
		return nil
	}
}

// stream writes a resource whose label is its name in lower case.
func stream(name, query string, more ...string) string {
	return fmt.Sprintf("resource \"$p_stream\" %q {\nname = %q\nquery = %q\n%s\n}\n", strings.ToLower(name), name, query, strings.Join(more, "\n"))
}
