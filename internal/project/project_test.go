package project_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/internal/project"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const text = `# a comment
paths: ksql
exclude: [ksql/flink]
functions: []
vars: &shared {stage: dev, n: 010}
environments:
  test: {vars: *shared}
  prod:
    paths:
      - a
      - b
    server: https://ksql.example.com
    server-version: 7.10
    vars: {Stage: prod}
`

func TestAnEnvironmentOverridesKeysAndMergesVariables(t *testing.T) {
	got, err := project.Parse(strings.ReplaceAll(text, "\n", "\r\n"), "prod")
	want := &project.Project{
		Paths: []string{"a", "b"}, Exclude: []string{"ksql/flink"}, Functions: []string{},
		Vars: map[string]string{"STAGE": "prod", "N": "010"}, Server: "https://ksql.example.com", Version: syntax.Version{Major: 7, Minor: 10},
	}
	if difference := cmp.Diff(want, got); err != nil || difference != "" {
		t.Errorf("%v\n%s", err, difference)
	}
	if got, err := project.Parse(text, ""); err != nil || got.Vars["STAGE"] != "dev" || got.Server != "" || got.Paths[0] != "ksql" {
		t.Errorf("with no environment: got %+v, %v", got, err)
	}
}

func TestAnAnchorServesAnyLaterEnvironment(t *testing.T) {
	got, err := project.Parse("environments:\n  prod: {vars: &v {a: 1}}\n  dev: {vars: *v}", "dev")
	if err != nil || got.Vars["A"] != "1" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFaultHasItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"path: [a]":                                          `1:1: unknown key "path"; did you mean paths?`,
		"server: http://x":                                   "1:1: unknown key \"server\"; it belongs in an environment",
		"environments:\n  a:\n    sever: x":                  "3:5: unknown key",
		"environments: {a: {server: nothing}}":               "1:28: expected a URL",
		"environments: {a: {connect: 'http://u:hunter2@x'}}": "holds no credentials",
		"environments: {a: {server-version: new}}":           "1:36: ",
		"vars: [a]":                            "1:7: expected keys",
		"vars: {a: [1]}":                       "1:11: expected a single value",
		"owns: ['[']":                          "1:8: this is no valid pattern",
		"paths: [a]\npaths: b":                 "2:1: ",
		"paths: [a":                            "1:8: ",
		strings.Repeat("#", project.MaxSize+1): "larger than the limit",
	} {
		_, err := project.Parse(text, "")
		if !errors.As(err, new(*syntax.Error)) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.50q: got %v, want %s", text, err, want)
		}
	}
}

func TestExcludesTakeFoldersFilesAndGlobs(t *testing.T) {
	p := project.Project{Exclude: []string{"./ksql/flink/", "old.sql", "ksql/**/draft_*"}}
	for name, want := range map[string]bool{
		"ksql/flink/a.sql": true, "../base/ksql/flink/deep/a.sql": true, "ksql/flinky/a.sql": false,
		"ksql/old.sql": true, "ksql/bold.sql": false, "ksql/a/draft_1.sql": true, "draft_1.sql": false,
	} {
		if p.Excludes(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func FuzzProject(f *testing.F) {
	for _, seed := range []string{text, "", "---\n", "vars: &a {b: *a}", "paths: |\n  a\n", "? a\n: b", "<<: *x", "paths: !!str a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := project.Parse(text, "")
		var placed *syntax.Error
		if err != nil && (!errors.As(err, &placed) || placed.Line < 1 || placed.Column < 1) || err == nil && p == nil {
			t.Fatalf("got %v, %v", p, err)
		} else if err == nil {
			p.Excludes(text[:min(len(text), 100)])
		}
	})
}
