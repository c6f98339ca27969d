package acceptance_test

import (
	"archive/zip"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/ksqltest"
)

// The tests in this file run the CLI themselves, to see all that it prints and saves.

// shell is a working folder in which the CLI starts the provider as a plugin.
type shell struct {
	*world
	folder string
	// printed is the output of every command so far.
	printed string
}

func newShell(w *world) *shell {
	self, err := os.Executable()
	must(w.T, err)
	plugins := w.TempDir()
	must(w.T, os.Symlink(self, filepath.Join(plugins, "terraform-provider-"+w.provider)))
	installFrom(w.T, fmt.Sprintf("dev_overrides {\n\"example.com/ksqldiff/%s\" = %q\n}", w.provider, plugins))
	return &shell{world: w, folder: w.TempDir()}
}

func (s *shell) write(config string) {
	config += "\nterraform {\nrequired_providers {\n$p = { source = \"example.com/ksqldiff/$p\" }\n}\n}\n"
	must(s.T, os.WriteFile(filepath.Join(s.folder, "main.tf"), []byte(s.config(config)), 0o600))
}

// do runs a command, and expects an exit code and some messages.
func (s *shell) do(arguments string, code int, messages ...string) {
	s.Helper()
	verb, rest, _ := strings.Cut(arguments, " ")
	command := exec.Command(s.cli.path, append([]string{verb, "-no-color"}, strings.Fields(rest)...)...)
	command.Dir = s.folder
	output, err := command.CombinedOutput()
	s.printed += string(output)
	if command.ProcessState.ExitCode() != code {
		s.Fatalf("%s: %v, want exit code %d\n%s", arguments, err, code, output)
	}
	for _, message := range messages {
		if !wrapped(message).Match(output) {
			s.Fatalf("%s did not print %q:\n%s", arguments, message, output)
		}
	}
}

// saved returns all the files in the folder, with saved plans unpacked.
func (s *shell) saved() string {
	var all strings.Builder
	var add func(fs.FS)
	add = func(files fs.FS) {
		must(s.T, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(files, name)
			all.WriteString(decoded(string(data)))
			if archive, err := zip.NewReader(strings.NewReader(string(data)), int64(len(data))); err == nil {
				all.WriteString("<unpacked>")
				add(archive)
			}
			return err
		}))
	}
	add(os.DirFS(s.folder))
	return all.String()
}

var quotedBase64 = regexp.MustCompile(`"([A-Za-z0-9+/]{16,}=*)"`)

// decoded appends what each base64 string holds, as private state is encoded twice.
func decoded(text string) string {
	for _, match := range quotedBase64.FindAllStringSubmatch(text, -1) {
		if data, err := base64.StdEncoding.DecodeString(match[1]); err == nil {
			text += decoded(string(data))
		}
	}
	return text
}

func TestAccRotatedSecretIsAppliedAndNeverShown(t *testing.T) {
	eachProvider(t, func(w *world) {
		s := newShell(w)
		connector := func(class string) string {
			body := fmt.Sprintf("class = %q\npassword = var.password", class)
			if w.provider == onFramework {
				body = fmt.Sprintf(`type = "sink"
					config  = { "connector.class" = %q, topics = "orders" }
					secrets = { "connection.password" = var.password }`, class)
			}
			return "variable \"password\" {\ntype = string\nephemeral = true\n}\nresource \"$p_connector\" \"out\" {\nname = \"out\"\n" + body + "\n}"
		}
		const stem = "hunter2" // in every password, and whole however they are escaped
		w.Setenv("TF_LOG", "TRACE")
		w.Setenv("TF_LOG_PATH", filepath.Join(s.folder, "trace.log"))
		s.write(connector("Jdbc"))
		for _, round := range []struct{ password, plan string }{{stem + "-first", "will be created"}, {stem + "-it's \"new\"", "must be replaced"}} {
			w.Setenv("TF_VAR_password", round.password)
			s.do("plan -out=saved.plan", 0, round.plan)
			s.do("show -json saved.plan", 0)
			s.do("apply saved.plan", 0)
			s.do("plan -detailed-exitcode", 0)
			if config, _ := w.ConnectorConfig("OUT"); config["connection.password"] != round.password {
				w.Fatalf("the connector has %v", config)
			}
			if saved := s.saved(); strings.Contains(saved, stem) {
				w.Fatal("the secret is in the state, the saved plan or the log")
			} else if !strings.Contains(saved, `"v1:`) {
				w.Fatal("the search does not reach the digest")
			}
		}
		s.write(connector("NotInstalled"))
		s.do("apply -auto-approve", 1, "Error:")
		saved := s.saved()
		if strings.Contains(saved+s.printed, stem) {
			w.Error("the secret is in a file or in the output")
		}
		if !strings.Contains(saved, "<unpacked>") || !strings.Contains(saved, "connector:OUT") {
			w.Error("the plan and the state were not searched")
		}
	}, ksqltest.WithConnectorClasses("Jdbc"))
}

func TestAccPlansExplainThemselves(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		s := newShell(w)
		s.write(late(join("1 hour")))
		s.do("apply -auto-approve", 0)
		s.write(stream("paid", join("2 hours")))
		s.do("plan", 0, "needs a replacement", "a join", "state_lost", "offsets_reset")
		s.write(late(join("2 hours")))
		s.do("apply -auto-approve", 1, "updated in-place", "not known until apply", "nothing is dropped: plan again")
		must(w.T, w.sent("CREATE STREAM PAID"))
	})
}

func TestAccStateWithOnlyAnIDGainsItsIdentity(t *testing.T) {
	eachProvider(t, func(w *world) {
		s := newShell(w)
		w.exec("create stream paid " + paidOrders)
		s.write(stream("paid", paidOrders))
		must(w.T, os.WriteFile(filepath.Join(s.folder, "terraform.tfstate"), []byte(w.expand(fmt.Sprintf(`{
			"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "old", "resources": [{
				"mode": "managed", "type": "$p_stream", "name": "paid", "provider": "provider[\"example.com/ksqldiff/$p\"]",
				"instances": [{"schema_version": 0, "attributes": {"id": "paid", "name": "paid", "query": %q}}]}]}`, paidOrders))), 0o600))
		s.do("apply -auto-approve", 0, "0 added, 0 changed, 0 destroyed")
		s.do("show -json", 0, `"id":"stream:PAID"`)
		if w.cli.hasIdentity() {
			s.do("show -json", 0, `"identity":{"name":"PAID"}`)
		}
	})
}
