package format_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

func TestCorpusScripts(t *testing.T) {
	for _, script := range corpus.Rows[corpus.Script](t, "scripts.jsonl") {
		if script.Error == "" {
			checkLaws(t, script.Text)
		}
	}
}

func TestCorpusPairs(t *testing.T) {
	for _, file := range []string{"pairs.jsonl", "traps.jsonl"} {
		for _, pair := range corpus.Rows[corpus.Pair](t, file) {
			checkLaws(t, pair.Old)
			checkLaws(t, pair.Stored)
			for _, edit := range pair.Edits {
				checkLaws(t, edit.New)
			}
		}
	}
}

func TestCorpusPublished(t *testing.T) {
	for _, run := range corpus.Rows[corpus.Run](t, "published.jsonl") {
		for _, statement := range run.Statements {
			checkLaws(t, statement.Written)
			checkLaws(t, statement.Stored)
		}
	}
}
