package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/ksqltest"
)

// inExample makes a copy of the example project the working directory, with stand-ins for
// the services of both environments. Its source connector registers its schema as it starts.
func inExample(t *testing.T) (dev, prod *ksqltest.Server) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../examples/project")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	t.Setenv("KSQLDIFF_VAR_password", "hunter2")
	dev, prod = ksqltest.NewServer(), ksqltest.NewServer()
	for _, server := range []*ksqltest.Server{dev, prod} {
		t.Cleanup(server.Close)
		server.Inject(func(r ksqltest.Request) ksqltest.Fault {
			if _, started := server.ConnectorConfig("SHOP_DATABASE"); started && strings.HasPrefix(r.KSQL, "ASSERT") {
				registerOrders(t, server)
			}
			return ksqltest.NoFault
		})
	}
	replaceIn(t, "ksqldiff.yaml", "http://localhost:8088", dev.URL, "http://localhost:8083", dev.ConnectURL,
		"https://ksql.example.com", prod.URL, "https://registry.example.com", prod.RegistryURL, "https://connect.example.com", prod.ConnectURL)
	return dev, prod
}

func registerOrders(t *testing.T, server *ksqltest.Server) {
	text, _ := readText("schemas/shop.orders-value.avsc")
	server.SetTopic(catalog.Topic{Name: "shop.orders"})
	if _, err := server.RegisterSchemaText("shop.orders-value", client.Registered{Format: "AVRO", Text: text}); err != nil {
		t.Error(err)
	}
}

func replaceIn(t *testing.T, path string, pairs ...string) {
	t.Helper()
	text, err := readText(path)
	if edited := strings.NewReplacer(pairs...).Replace(text); err != nil || edited == text {
		t.Fatalf("%s lacks %q: %v", path, pairs, err)
	} else if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
}

const couponField = `{"name": "total", "type": "double"}, {"name": "coupon", "type": ["null", "string"], "default": null}`

func TestTheExampleProjectGoesFromNothingToNoChanges(t *testing.T) {
	dev, prod := inExample(t)
	s := session{t: t, prefix: "P_"}
	s.expect(0, "", "", "check")
	s.expect(0, "", "", "check ksql/2_queries.sql")
	s.expect(0, "", "", "fmt -l")
	for name, server := range map[string]*ksqltest.Server{"dev": dev, "prod": prod} {
		s.expect(0, "Applied 6 steps.", "", "apply --yes --env "+name)
		s.expect(0, "No changes.", "", "plan --prune --env "+name)
		if config, _ := server.ConnectorConfig("SHOP_SEARCH"); config["connection.url"] != "http://"+name+"-search:9200" {
			t.Errorf("%s: got %v", name, config)
		}
	}

	// A rotated password is applied in place, and never shown.
	s.expect(0, "replace connector:SHOP_DATABASE", "", "apply --yes --env prod --var password=hunter2new")
	if config, _ := prod.ConnectorConfig("SHOP_DATABASE"); config["connection.password"] != "hunter2new" {
		t.Errorf("got %v", config)
	}
	s.expect(1, "@ property.connection.password changed", "", "plan --env prod")
	s.expect(2, "--assume-connectors-unchanged", "", "plan --env prod --connect=")
	t.Setenv("KSQLDIFF_VAR_password", "hunter2new")

	// Another team's stream stays, a failed task is reported, and a subject that has grown is drift.
	if err := errors.Join(prod.Exec("CREATE STREAM billing AS SELECT * FROM shop_orders"), prod.FailConnector("SHOP_SEARCH")); err != nil {
		t.Fatal(err)
	}
	s.expect(0, "failed: connector:SHOP_SEARCH", "", "plan --prune --env prod")
	replaceIn(t, "schemas/shop.orders-value.avsc", `{"name": "total", "type": "double"}`, couponField)
	registerOrders(t, prod)
	s.expect(0, "@ column.COUPON added", "", "apply --yes --prune --env prod")
	s.expect(0, "No changes.", "", "plan --prune --env prod")

	// With the registry at hand, a refusal is certain.
	replaceIn(t, "ksql/2_queries.sql", "o.id AS order_id", "CAST(o.id AS STRING) AS order_id")
	s.expect(2, "Name another KAFKA_TOPIC", "", "plan --env prod")
	s.expect(1, "! schema_may_be_refused", "", "plan --env prod --registry=")
}

func TestDumpWritesAProjectThatPlansNothing(t *testing.T) {
	inExample(t)
	s := session{t: t, prefix: "P_"}
	s.expect(0, "Applied", "", "apply --yes --env dev")
	s.expect(2, "exists already", "", "dump --env dev --out .")
	s.expect(0, "--var secret_shop_database_connection_password=", "", "dump --env dev --out copy")
	t.Chdir("copy")
	files, _ := filepath.Glob("ksql/*/*.sql")
	for _, name := range files {
		if text, _ := readText(name); strings.Contains(text, "hunter2") {
			t.Errorf("%s holds a secret", name)
		}
	}
	if len(files) != 5 {
		t.Errorf("got %v", files)
	}
	s.expect(0, "", "", "fmt -l")
	s.expect(0, "No changes.", "", "plan --env default --prune --var secret_shop_database_connection_password=hunter2")
}

func TestTheProjectFileGivesDefaults(t *testing.T) {
	inFolder(t, map[string]string{
		"ksqldiff.yaml":    "paths: [ksql]\nexclude: [ksql/flink, '*.draft.sql']\nfunctions: [my_udf]\nvars: {n: 1.10}\n",
		"ksql/a.sql":       sourceSQL + "create stream o as select k, my_udf(a) x, ${n} n from s;",
		"ksql/flink/f.sql": "CREATE TEMPORARY VIEW v;", "ksql/x.draft.sql": "nonsense",
		"other.sql": "create stream p as select k, other(a) x from s;",
	})
	s := session{t: t, prefix: "P_"}
	s.expect(0, "", "", "check")
	s.expect(0, "1.10 AS N", "", "normalize")
	s.expect(0, "2 AS N", "", "normalize --var N=2")
	s.expect(1, "error: there is no function OTHER", "", "check other.sql")
	s.expect(2, `no environment "prod"`, "", "check --env prod")
	replaceIn(t, "ksqldiff.yaml", "functions", "funtions")
	s.expect(2, `ksqldiff.yaml:3:1: unknown key "funtions"; did you mean functions?`, "", "check")
}

func commitAll(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("review needs git")
	}
	for _, line := range []string{"init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm base"} {
		if out, err := exec.Command("git", strings.Fields(line)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
}

func TestReviewJudgesWhatAChangeTakesAlong(t *testing.T) {
	const totals = "CREATE SOURCE STREAM o (id INT KEY, amt INT) WITH (kafka_topic='o', value_format='JSON', partitions=1);\n" +
		"CREATE TABLE totals AS SELECT id, SUM(amt) AS n FROM o GROUP BY id;\n"
	inFolder(t, map[string]string{"team/ksql/all.sql": totals})
	commitAll(t)
	t.Chdir("team")
	s := session{t: t, prefix: "P_"}
	const review = "review --base HEAD ksql"
	s.expect(0, "## KSQL: safe to merge\n\nNo definition has changed", "", review)
	s.expect(2, "knows no revision", "", "review --base=--output=x ksql")

	replaceIn(t, "ksql/all.sql", "amt INT)", "amt INT, note STRING)")
	comment := s.expect(1, "--allow offsets_reset:TOTALS,state_lost:TOTALS", "", review)
	for _, part := range []string{"not safe to merge (2 risks to accept)", "1 recreate, 1 taken along", "(ksql/all.sql:1:46)", "<details>", "DROP TABLE TOTALS;"} {
		if !strings.Contains(comment, part) {
			t.Errorf("%s lacks %q", comment, part)
		}
	}
	s.expect(1, "(allowed)", "", review+" --allow state_lost:TOTALS,offsets_reset:O")
	s.expect(0, "## KSQL: safe to merge", "", review+" --allow state_lost:TOTALS,offsets_reset")

	replaceIn(t, "ksql/all.sql", "partitions=1", "partitions=2")
	s.expect(1, "needs a new topic", "", review+" --allow state_lost,offsets_reset")
	replaceIn(t, "ksql/all.sql", "SUM(amt)", "SUM(ammt)")
	s.expect(1, "did you mean AMT?", "", review)
	replaceIn(t, "ksql/all.sql", "GROUP BY", "GROUP")
	s.expect(1, "not safe to merge (1 error)", "", review)
	if err := os.Rename("ksql", "fresh"); err != nil {
		t.Fatal(err)
	}
	replaceIn(t, "fresh/all.sql", "GROUP", "GROUP BY", "ammt", "amt")
	s.expect(0, "2 create", "", "review --base HEAD fresh")
}

func TestReviewSeesVariablesAndSchemasChange(t *testing.T) {
	inExample(t)
	commitAll(t)
	s := session{t: t, prefix: "P_"}
	replaceIn(t, "ksqldiff.yaml", "minimum: 0", "minimum: 5")
	s.expect(1, "+ WHERE O.TOTAL > 5", "", "review --base HEAD")
	s.expect(0, "No definition has changed", "", "review --base HEAD --env prod")
	replaceIn(t, "schemas/shop.orders-value.avsc", `{"name": "total", "type": "double"}`, couponField)
	s.expect(0, "+ COUPON STRING", "", "review --base HEAD --var minimum=0")
}

func TestAnExcludedPathIsReadWhereItIsAskedFor(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"ksqldiff.yaml": {Data: []byte("paths: .\nexclude: [other]\ncontext: other")},
		"other/s.sql":   {Data: []byte("create stream s (v int) with (kafka_topic='s', value_format='JSON');")},
		"own.sql":       {Data: []byte("CREATE STREAM o AS SELECT w FROM s;\n")},
	}); err != nil {
		t.Fatal(err)
	}
	s := session{t: t}
	s.expect(1, "S has no column W", "", "check")
	s.expect(2, "1 drop", "", "diff other .")
	s.expect(0, "", "", "fmt -l other/s.sql")
}
