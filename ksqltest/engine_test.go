package ksqltest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/ksqltest"
)

var create = regexp.MustCompile(`(?i)\bcreate\s+(or\s+replace\s+)?`)

// The 8.0 engine's verdicts say which edits CREATE OR REPLACE takes.
func TestReplaceAgreesWithEngine(t *testing.T) {
	edits := 0
	for _, pair := range pairs(t) {
		for _, edit := range pair.Edits {
			if edit.Verdict == "same" || !create.MatchString(edit.New) {
				continue
			}
			edits++
			server := serverWith(t, pair)
			err := server.Exec(create.ReplaceAllString(edit.New, "CREATE OR REPLACE "))
			server.Close()
			if (err == nil) != (edit.Verdict == "in_place") {
				t.Errorf("%s, %s: the engine's verdict is %s, but got %v", pair.ID, edit.Edit, edit.Verdict, err)
			}
		}
	}
	t.Logf("%d edits", edits)
}

func TestStoredTextAgreesWithEngine(t *testing.T) {
	texts := 0
	for _, pair := range pairs(t) {
		server := serverWith(t, pair)
		source, _ := server.State().Source(pair.Name)
		server.Close()
		// Some of what the engine prints cannot be read again.
		if _, err := ast.Parse(pair.Stored); err != nil || !create.MatchString(pair.Old) {
			continue
		}
		texts++
		if meaning(source.Statement) != meaning(pair.Stored) {
			t.Errorf("%s:\n got %s\nwant %s", pair.ID, meaning(source.Statement), meaning(pair.Stored))
		}
	}
	t.Logf("%d texts", texts)
}

func pairs(t *testing.T) []corpus.Pair {
	return append(corpus.Rows[corpus.Pair](t, "pairs.jsonl"), corpus.Rows[corpus.Pair](t, "traps.jsonl")...)
}

func serverWith(t *testing.T, pair corpus.Pair) *ksqltest.Server {
	server := ksqltest.NewServer()
	if err := server.Exec(strings.Join(pair.Context, "\n") + "\n" + pair.Old); err != nil {
		t.Errorf("%s: %v", pair.ID, err)
	}
	return server
}

// A false refusal would break a user's test, so each statement that the engine took must pass.
func TestAcceptsWhatEngineDid(t *testing.T) {
	var misses []corpus.Miss
	total := 0
	for _, row := range corpus.Rows[corpus.Refusals](t, "refusals.jsonl") {
		for _, c := range row.Cases {
			if c.Error != "" {
				continue
			}
			total++
			server := ksqltest.NewServer()
			if err := server.Exec(strings.Join(row.Context, "\n") + "\n" + c.SQL); err != nil {
				misses = append(misses, corpus.Miss{Group: row.ID, Case: c.SQL, Detail: err.Error()})
			}
			server.Close()
		}
	}
	corpus.Pin(t, "accepted", total, misses)
}

func TestTutorialsRun(t *testing.T) {
	var misses []corpus.Miss
	total := 0
	for _, run := range corpus.Rows[corpus.Run](t, "tutorials.jsonl") {
		server := ksqltest.NewServer()
		for _, s := range run.Statements {
			total++
			if s.Topic != "" && !strings.Contains(strings.ToUpper(s.Stored), "PARTITIONS") { // the tutorial has made it
				server.SetTopic(catalog.Topic{Name: s.Topic})
			}
			if err := server.Exec(s.Written); err != nil {
				misses = append(misses, corpus.Miss{Group: run.Path, Case: s.Written, Detail: err.Error()})
			}
		}
		server.Close()
	}
	corpus.Pin(t, "tutorials", total, misses)
}
