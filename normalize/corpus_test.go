package normalize_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func checkStable(t *testing.T, name, sql string, opts ...syntax.Option) {
	t.Helper()
	once, err := normalize.String(sql, opts...)
	if err != nil {
		t.Errorf("%s: %v\n%s", name, err, sql)
		return
	}
	if twice, err := normalize.String(once, opts...); err != nil || twice != once {
		t.Errorf("%s: not stable (%v):\n%s\n%s", name, err, once, twice)
	}
}

func TestCorpusScriptsNormalizeStably(t *testing.T) {
	count := 0
	for _, script := range corpus.Rows[corpus.Script](t, "scripts.jsonl") {
		if script.Error == "" {
			checkStable(t, script.Path, script.Text)
			count++
		}
	}
	t.Logf("scripts.jsonl: %d files checked", count)
}

func TestCorpusStatementsReadUnderTheirOwnVersionAndTheDefault(t *testing.T) {
	for _, run := range corpus.Rows[corpus.Run](t, "published.jsonl") {
		version, err := syntax.ParseVersion(run.Version)
		if err != nil {
			t.Fatal(err)
		}
		for _, statement := range run.Statements {
			for _, sql := range []string{statement.Written, statement.Stored} {
				checkStable(t, run.Name, sql)
				checkStable(t, run.Name+" as "+run.Version, sql, syntax.WithVersion(version))
			}
		}
	}
}

func TestCorpusDamagedStatements(t *testing.T) {
	var valid, broken, refused int
	for _, row := range corpus.Rows[corpus.Damaged](t, "syntax.jsonl") {
		if row.Parses {
			checkStable(t, "valid", row.SQL)
			valid++
			continue
		}
		broken++
		if _, err := normalize.String(row.SQL); err != nil {
			refused++
		} else {
			t.Logf("accepted: %s\n%s", row.SQL, row.Error)
		}
	}
	t.Logf("syntax.jsonl: %d valid read, %d of %d others refused", valid, refused, broken)
	if refused*100 < broken*99 {
		t.Errorf("refused %d of %d, want 99%%", refused, broken)
	}
}
