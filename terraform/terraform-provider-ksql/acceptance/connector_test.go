package acceptance_test

import (
	"archive/zip"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/ksqltest"
)

// stem is in every password, and whole however they are escaped.
const (
	stem             = "hunter2"
	passwordVariable = "variable \"password\" {\ntype = string\nephemeral = true\n}\n"
	withPassword     = `secrets = { "connection.password" = var.password }`
)

func connector(name, class, topics string, more ...string) string {
	return fmt.Sprintf(`resource "ksql_connector" "out" {
		name   = %q
		type   = "sink"
		config = { "connector.class" = %q, topics = %q }
		%s
	}
	`, name, class, topics, strings.Join(more, "\n"))
}

func (w *world) setPassword(password string) { w.env = append(w.env, "TF_VAR_password="+password) }

func (w *world) logEverything() {
	w.env = append(w.env, "TF_LOG=TRACE", "TF_LOG_SDK=TRACE", "TF_LOG_PATH="+filepath.Join(w.folder, "trace.log"))
}

func (w *world) connectorHas(key, want string) {
	w.Helper()
	if config, _ := w.ConnectorConfig("OUT"); config[key] != want {
		w.Fatalf("the connector has %v", config)
	}
}

// checkNoLeak searches all output and all the files in the folder, with saved plans unpacked.
func (w *world) checkNoLeak(reached ...string) {
	w.Helper()
	var all strings.Builder
	var add func(fs.FS)
	add = func(files fs.FS) {
		must(w, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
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
	add(os.DirFS(w.folder))
	if strings.Contains(all.String()+w.printed, stem) {
		w.Error("a password is in a file or in the output")
	}
	for _, text := range reached {
		if !strings.Contains(all.String(), text) {
			w.Errorf("the search does not reach %s", text)
		}
	}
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

func TestARotatedSecretIsAppliedAndNeverShown(t *testing.T) {
	each(t, []string{ours, ownSDKv2}, func(w *world) {
		config := func(class string) string {
			if w.provider == ours {
				return passwordVariable + connector("out", class, "orders", withPassword)
			}
			return passwordVariable + `resource "ownv2_connector" "out" {
				sql      = "create sink connector out with ('connector.class'='` + class + `', 'topics'='orders')"
				password = var.password
			}`
		}
		w.logEverything()
		w.setPassword(stem + "-first")
		w.try(config("Jdbc")).sends("CREATE SINK CONNECTOR OUT")
		const second = stem + "-it's \"new\""
		w.setPassword(second)
		w.do("plan -out=saved.plan", 0, "must be replaced")
		w.do("apply saved.plan", 0)
		w.do("plan -detailed-exitcode", 0)
		w.connectorHas("connection.password", second)
		w.try(config("NotInstalled")).says("error")
		w.checkNoLeak("<unpacked>", `"v1:`)
	}, ksqltest.WithConnectorClasses("Jdbc"))
}

func TestWithoutConnectAConnectorIsReplaced(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.exec("create sink connector out with ('connector.class'='File', 'topics'='orders')")
		w.exec("create sink connector `next` with ('connector.class'='File', 'topics'='payments')")
		w.apply(connector("out", "File", "orders")+importBlock("ksql_connector.out", `id = "out"`), "out:update").
			says("cannot confirm").sends()
		w.apply(connector("OUT", "File", "orders"), "")
		w.apply(connector("out", "File", "payments"), "out:replace").sends("DROP CONNECTOR OUT", "CREATE SINK CONNECTOR OUT")
		w.refuse(connector("next", "File", "payments"), "differs only in case")
		w.refuse(connector("out", "NotInstalled", "payments"), "dry run")
		w.exec("drop connector out")
		w.exec("create sink connector out with ('connector.class'='Other', 'topics'='payments')")
		w.apply(connector("out", "File", "payments"), "out:replace")
		w.apply(connector("renamed", "File", "payments"), "out:replace").says("offsets_reset")
	}, ksqltest.WithConnectorClasses("File", "Other"))
}

func TestWithConnectAConnectorIsComparedAndEditedInPlace(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.settings = fmt.Sprintf("connect_url = %q", w.ConnectURL)
		config := func(topics string) string { return passwordVariable + connector("out", "File", topics, withPassword) }
		w.logEverything()
		w.setPassword(stem + "-first")
		w.apply(config("orders"), "out:create").sends("CREATE SINK CONNECTOR OUT")
		w.setPassword(stem + "-second")
		w.apply(config("payments"), "out:update").says("topics: 'orders' -> 'payments'").sends("PUT")

		behind, err := client.NewConnect(w.ConnectURL)
		must(w, err)
		drifted, _ := w.ConnectorConfig("OUT")
		drifted["connection.password"] = stem + "-drifted"
		must(w, behind.Configure(w.Context(), "OUT", drifted))
		w.apply(config("payments"), "out:update").says("connection.password")
		w.connectorHas("connection.password", stem+"-second")

		w.refuse(strings.Replace(config("payments"), "topics =", `"tasks.max" = "many", topics =`, 1), "tasks.max")
		must(w, w.FailConnector("OUT"))
		w.apply(config("payments"), "").says("connector:OUT: failed")
		w.expect(w.state(), `"status":"FAILED"`)
		w.checkNoLeak(`"v1:`)
	})
}

func TestInferredColumnsReachThePlan(t *testing.T) {
	config := func(columns string) string {
		return stream("raw", "with (kafka_topic='raw', value_format='avro', partitions=1)") +
			stream("picked", "with (value_format='json') as select "+columns+" from "+ref("raw"))
	}
	each(t, justOurs, func(w *world) {
		w.file("schemas/raw-value.avsc", `{"type": "record", "name": "R", "fields": [{"name": "a", "type": "int"}]}`)
		w.settings = `schemas = "schemas"`
		w.refuse(config("b"), "no column B")

		w.settings = fmt.Sprintf("registry_url = %q", w.RegistryURL)
		must(w, w.RegisterSchema("raw", "a INT"))
		w.write(config("a"))
		w.do("plan", 0, `name = "A"`)
		w.apply(config("a"), "picked:create raw:create")
		must(w, w.RegisterSchema("raw", "a INT, b STRING"))
		w.changes()
		w.apply(
			config("a, b"),
			"picked:update raw:update",
		).sends(
			"CREATE OR REPLACE STREAM RAW",
			"CREATE OR REPLACE STREAM PICKED",
		)

		// No dry run shows what the registry refuses.
		sink := func(column string) string {
			return config("a, b") + stream("sink", "with (value_format='avro') as select id, "+column+" as x from orders")
		}
		w.apply(sink("total"), "sink:create")
		w.refuse(sink("state"), "Schema Registry refuses")
		w.settings = ""
		w.refuse(sink("state"), "Hazard schema_may_be_refused")
	})
}
