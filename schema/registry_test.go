package schema_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/schema"
)

// registered writes a registry's reply. Each reference is a name and a subject, whose version 1 is meant.
func registered(format, text string, references ...string) string {
	r := client.Registered{Format: format, Text: text}
	for i := 0; i < len(references); i += 2 {
		r.References = append(r.References, client.Reference{Name: references[i], Subject: references[i+1], Version: 1})
	}
	reply, _ := json.Marshal(r)
	return string(reply)
}

// serve starts a registry that has a reply for each path, and will give it only once.
func serve(t *testing.T, replies map[string]string) *client.Registry {
	t.Helper()
	var asked sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, again := asked.LoadOrStore(r.URL.Path, true); again {
			t.Errorf("asked again for %s", r.URL.Path)
		}
		reply, ok := replies[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
			reply = `{"error_code":40401,"message":"not found"}`
		}
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	r, err := client.NewRegistry(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRegistryFollowsReferencesAndAsksOnce(t *testing.T) {
	const want = "STRUCT<p STRUCT<x STRING>>"
	schemas := schema.FromRegistry(t.Context(), serve(t, map[string]string{
		"/subjects/avro/versions/latest":  registered("", record("R", "p", `"g.P"`), "g.P", "p"),
		"/subjects/p/versions/1":          registered("AVRO", record("g.P", "x", `"X"`), "g.X", "x"),
		"/subjects/x/versions/1":          registered("AVRO", `{"type":"enum","name":"g.X"}`, "g.P", "p"),
		"/subjects/proto/versions/latest": registered("PROTOBUF", `import "g/p.proto"; message M { P p = 1; }`, "g/p.proto", "g/p"),
		"/subjects/g/p/versions/1":        registered("PROTOBUF", `message P { string x = 1; }`),
		"/schemas/ids/7":                  registered("JSON", `{"properties":{"p":{"$ref":"https://a.invalid/p"}}}`, "https://a.invalid/p", "j"),
		"/subjects/j/versions/1":          registered("JSON", `{"properties":{"x":{"type":"string"}}}`),
		"/subjects/lost/versions/latest":  registered("AVRO", `"X"`, "X", "gone"),
		"/subjects/bad/versions/latest":   registered("AVRO", `"X"`),
		"/subjects/xml/versions/latest":   registered("XML", `<a/>`),
	}))
	var group sync.WaitGroup
	for range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			for subject, want := range map[string]string{
				"avro": want, "proto": want, "none": "nothing", "lost": "!refers to gone version 1", "bad": "!bad:1:1:", "xml": "!XML",
			} {
				expect(t, outcome(schemas.Find(subject, 0, "")), want)
			}
			expect(t, outcome(schemas.Find("avro", 7, "")), want)
		}()
	}
	group.Wait()
}

func TestRegistryHistory(t *testing.T) {
	schemas := schema.FromRegistry(t.Context(), serve(t, map[string]string{
		"/config/s": `{"compatibilityLevel":"FULL"}`, "/config/new": `{"compatibilityLevel":"NONE"}`,
		"/subjects/s/versions":   `[5,2,3]`,
		"/subjects/s/versions/2": registered("AVRO", record("R", "r", `"R"`)),
		"/subjects/s/versions/5": registered("AVRO", `"long"`),
	}))
	for range 2 {
		level, versions, err := schemas.History("s")
		if err != nil || level != "FULL" || len(versions) != 2 || !versions[0].Foreign || versions[1].Type.Base() != "BIGINT" {
			t.Errorf("got %q, %v, %v", level, versions, err)
		}
	}
	if level, versions, err := schemas.History("new"); err != nil || level != "NONE" || len(versions) != 0 {
		t.Errorf("got %q, %v, %v", level, versions, err)
	}
}

func TestRegistryLimitsReferences(t *testing.T) {
	references := strings.Fields(repeat(1001, "N%[1]d x "))
	schemas := schema.FromRegistry(t.Context(), serve(t, map[string]string{
		"/subjects/s/versions/latest": registered("AVRO", `"int"`, references...),
		"/subjects/x/versions/1":      registered("AVRO", `"int"`),
	}))
	expect(t, outcome(schemas.Find("s", 0, "")), "!more than 1000 references")
}

func TestRegistryStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	schemas := schema.FromRegistry(ctx, serve(t, nil))
	_, errFind := schemas.Find("s", 0, "")
	_, _, errHistory := schemas.History("s")
	if !errors.Is(errFind, context.Canceled) || !errors.Is(errHistory, context.Canceled) {
		t.Errorf("got %v and %v", errFind, errHistory)
	}
}
