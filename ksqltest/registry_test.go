package ksqltest_test

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/schema"
)

// latest reads a subject as a client does.
func latest(t *testing.T, server *ksqltest.Server, subject string) *catalog.Schema {
	t.Helper()
	registry, err := client.NewRegistry(server.RegistryURL)
	must(t, err)
	found, err := schema.FromRegistry(t.Context(), registry).Find(subject, 0, "")
	if found == nil {
		t.Fatalf("%s: no schema, %v", subject, err)
	}
	return found
}

const everyType = `BO BOOLEAN, I INTEGER, L BIGINT, D DOUBLE, S STRING, Y BYTES, M DECIMAL(8, 2), DA DATE, TI TIME, ` +
	`TS TIMESTAMP, AR ARRAY<STRUCT<Q INTEGER>>, MA MAP<STRING, STRUCT<Z ARRAY<STRING>>>, ST STRUCT<SUB STRUCT<Z DATE>>`

func TestRegisteredColumnsServeEveryFormat(t *testing.T) {
	for _, format := range []string{"AVRO", "PROTOBUF", "JSON_SR"} {
		server, _ := start(t, "")
		must(t, server.RegisterSchema("raw", everyType))
		must(t, server.Exec(fmt.Sprintf(`CREATE STREAM raw WITH (kafka_topic='raw', value_format='%s', partitions=1);
			CREATE STREAM copy AS SELECT * FROM raw; INSERT INTO raw (i) VALUES (1);`, format)))
		must(t, server.RegisterSchema("raw", "other INT")) // no level refuses it
		equal(t, latest(t, server, "raw-value").Format, format)
		copied := latest(t, server, "COPY-value")
		equal(t, fmt.Sprint(copied.Format, copied.Type, copied.Foreign), format+"STRUCT<"+everyType+"> false")
	}
}

func TestRegistryRefusesLate(t *testing.T) {
	const sink = "CREATE STREAM b WITH (value_format='AVRO') AS SELECT id, %s AS v FROM a;"
	server, c := start(t, streamA+fmt.Sprintf(sink, "v"))
	retype := []string{"DROP STREAM IF EXISTS b", fmt.Sprintf(sink, "CAST(v AS STRING)")}
	must(t, c.DryRun(t.Context(), retype, nil))
	_, err := c.Execute(t.Context(), retype, nil)
	refused(t, err, "Schema being registered is incompatible")
	equal(t, names(server.State()), []string{"A"})

	refused(t, server.SetCompatibility("B-value", "sideways"), "Invalid compatibility level")
	must(t, server.SetCompatibility("B-value", "NONE"))
	_, err = c.Execute(t.Context(), retype, nil)
	must(t, err)
}

func TestSourceInfersFromSchemaText(t *testing.T) {
	server, _ := start(t, "")
	id, err := server.RegisterSchemaText("raw-value",
		client.Registered{Format: "PROTOBUF", Text: `syntax = "proto3"; message Click { uint32 n = 1; }`})
	must(t, err)
	must(t, server.Exec(fmt.Sprintf(
		"CREATE STREAM raw WITH (kafka_topic='raw', value_format='PROTOBUF', partitions=1, value_schema_id=%d)", id)))
	if raw, _ := server.State().Source("RAW"); !strings.Contains(raw.Statement, "(`n` BIGINT)") {
		t.Errorf("got %s", raw.Statement)
	}
	refused(t, server.Exec("CREATE STREAM other WITH (kafka_topic='raw', value_format='AVRO')"), "is PROTOBUF")
	_, err = server.RegisterSchemaText("raw-value", client.Registered{Text: "{"})
	refused(t, err, "Invalid schema")
	equal(t, latest(t, server, "raw-value").Name, "Click")
}

// Each sink must register what the real one did, and each edit must get the real registry's answer.
func TestEvolutionAgreesWithRegistry(t *testing.T) {
	type evolution struct {
		ID, Old, New, Route, Level string
		Context                    []string
		Registered                 map[string]client.Registered
		Accepted                   bool
	}
	rows := corpus.Rows[evolution](t, "evolution.jsonl")
	for _, row := range rows {
		t.Run(row.ID, func(t *testing.T) {
			server, _ := start(t, strings.Join(row.Context, "\n")+row.Old)
			for subject, recorded := range row.Registered {
				_, err := server.RegisterSchemaText("recorded-"+subject, recorded)
				must(t, err)
				equal(t, latest(t, server, subject), latest(t, server, "recorded-"+subject))
			}
			edit := create.ReplaceAllString(row.New, "CREATE OR REPLACE ")
			if words := strings.Fields(row.Old); row.Route != "replace" {
				edit = fmt.Sprintf("DROP %s %s; %s", words[1], words[2], row.New)
			}
			must(t, server.SetCompatibility("", row.Level))
			if err := server.Exec(edit); row.Accepted {
				must(t, err)
			} else {
				refused(t, err, "Schema being registered is incompatible")
			}
		})
	}
	t.Logf("%d edits", len(rows))
}

func TestInferenceAgreesWithServer(t *testing.T) {
	type inference struct {
		ID, SQL, Stored, Error string
		Files                  map[string]string
	}
	formats := map[string]string{".avsc": "AVRO", ".proto": "PROTOBUF", ".json": "JSON"}
	var misses []corpus.Miss
	total := 0
	for _, row := range corpus.Rows[inference](t, "schemas.jsonl") {
		files := slices.Sorted(maps.Keys(row.Files))
		if slices.ContainsFunc(files, func(file string) bool { return !strings.HasPrefix(file, "t-") }) {
			continue // the row does not say what its references were
		}
		total++
		server := ksqltest.NewServer()
		var err error
		for _, file := range files {
			text := client.Registered{Format: formats[path.Ext(file)], Text: row.Files[file]}
			_, refusal := server.RegisterSchemaText(strings.TrimSuffix(file, path.Ext(file)), text)
			err = errors.Join(err, refusal)
		}
		err, got := errors.Join(err, server.Exec(row.SQL)), ""
		for _, source := range server.State().Sources {
			got = source.Statement
		}
		server.Close()
		if (err == nil) != (row.Error == "") || err == nil && meaning(got) != meaning(row.Stored) {
			detail := fmt.Sprint(err, got, "\n", row.Error, row.Stored)
			misses = append(misses, corpus.Miss{Group: row.ID, Case: row.ID, Detail: detail})
		}
	}
	corpus.Pin(t, "inference", total, misses)
}
