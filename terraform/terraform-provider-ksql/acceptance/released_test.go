package acceptance_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

var released = flag.String("released", "", "a `folder` with the first release's provider, to write testdata/state anew")

// The state was written by the first release, which sent the statements beside it.
func TestStateOfTheFirstReleasePlansNothing(t *testing.T) {
	each(t, justOurs, func(w *world) {
		fixture := func(name string) string { return filepath.Join("testdata", "state", name) }
		read := func(name string) string {
			text, err := os.ReadFile(name)
			must(w, err)
			return string(text)
		}
		config, state, sent := read(fixture("main.tf")), fixture(w.cli.command+".tfstate"), fixture(w.cli.command+".sql")
		w.file("main.tf", config)
		if *released != "" {
			w.recordRelease(state, sent)
			return
		}
		for request := range strings.SplitSeq(read(sent), "\n\n") {
			w.exec(request)
		}
		for _, flags := range []string{"-refresh=false", ""} {
			w.file("terraform.tfstate", read(state))
			w.do("plan -detailed-exitcode "+flags, 0)
		}
		w.file("connect.tf", fmt.Sprintf(`provider "ksql" { connect_url = %q }`, w.ConnectURL))
		w.do("apply -auto-approve", 0, "0 added, 0 changed, 0 destroyed")

		// Its private values still show the edits that the server does not.
		w.file("connect.tf", "")
		w.file("terraform.tfstate", read(state))
		w.file("main.tf", strings.NewReplacer("5 minutes", "5 hours", `"example"`, `"other"`).Replace(config))
		w.do("plan", 0, "ksql_stream.blurred must be replaced", "ksql_connector.out must be replaced", "2 to destroy")
	})
}

func (w *world) recordRelease(state, sent string) {
	w.file(
		"cli.tfrc",
		fmt.Sprintf("provider_installation {\ndev_overrides { %q = %q }\n}", "example.com/ksqldiff/ksql", *released),
	)
	w.env = append(w.env, "TF_CLI_CONFIG_FILE="+filepath.Join(w.folder, "cli.tfrc"))
	w.do("apply -auto-approve", 0)
	w.do("plan -detailed-exitcode", 0)
	var statements []string
	for _, request := range w.Requests() {
		if change.MatchString(request.KSQL) {
			statements = append(statements, setting.Around(request.KSQL, request.Properties))
		}
	}
	written, err := os.ReadFile(filepath.Join(w.folder, "terraform.tfstate"))
	must(w, err)
	must(w, os.WriteFile(state, written, 0o600))
	must(w, os.WriteFile(sent, []byte(strings.Join(statements, "\n\n")+"\n"), 0o600))
}
