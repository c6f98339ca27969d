package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// catches counts the two warnings that are errors but for an incomplete list.
func catches(problems []check.Problem) bool {
	return slices.ContainsFunc(problems, func(p check.Problem) bool {
		return p.Severity == check.Error || p.Code == "unknown_function" || p.Code == "unknown_setting"
	})
}

// tally sorts judged cases into false errors and missed refusals.
type tally struct {
	accepted, refused   int
	falseErrors, missed []corpus.Miss
}

func (c *tally) add(group, sql, refusal string, problems []check.Problem) {
	if refusal != "" {
		c.refused++
		if !catches(problems) {
			c.missed = append(c.missed, corpus.Miss{Group: group, Case: sql, Detail: refusal})
		}
		return
	}
	c.accepted++
	if errs := errorsIn(problems); len(errs) > 0 {
		c.falseErrors = append(c.falseErrors, corpus.Miss{Group: group, Case: sql, Detail: errs[0].Message})
	}
}

func (c *tally) pin(t *testing.T, name string) {
	t.Helper()
	corpus.Pin(t, name+"-accepted", c.accepted, c.falseErrors)
	if c.refused > 0 {
		corpus.Pin(t, name+"-refused", c.refused, c.missed)
	}
}

func TestCorpusRefusals(t *testing.T) {
	judgeRefusals(t, corpus.Rows[corpus.Refusals](t, "refusals.jsonl"), "refusals")
}

func TestSampleOfRecordedRefusals(t *testing.T) {
	judgeRefusals(t, corpus.ReadRows[corpus.Refusals](t, "testdata/refusals.jsonl"), "refusals-sample")
}

func judgeRefusals(t *testing.T, rows []corpus.Refusals, name string) {
	t.Helper()
	var all tally
	for _, row := range rows {
		context := strings.Join(row.Context, "\n") + "\n"
		if errs := errorsIn(check.String(context)); len(errs) > 0 {
			t.Errorf("%s: %v", row.ID, errs)
		}
		for _, c := range row.Cases {
			if !strings.HasPrefix(strings.ToUpper(c.SQL), "DROP") { // scripts have their own rules for it
				all.add(row.ID, c.SQL, c.Error, check.String(context+c.SQL))
			}
		}
	}
	all.pin(t, name)
}

func TestCorpusCalls(t *testing.T) {
	judgeCalls(t, corpus.Rows[corpus.Calls](t, "calls.jsonl"), "calls")
}

func TestSampleOfRecordedCalls(t *testing.T) {
	judgeCalls(t, corpus.ReadRows[corpus.Calls](t, "testdata/calls.jsonl"), "calls-sample")
}

// selecting returns the statement in which a call was recorded.
func selecting(row corpus.Calls, call string) string {
	if row.Kind == "aggregate" {
		return "CREATE TABLE out AS SELECT k, " + call + " x FROM src GROUP BY k"
	}
	return "CREATE STREAM out AS SELECT k, " + call + " x FROM src"
}

func judgeCalls(t *testing.T, rows []corpus.Calls, name string) {
	t.Helper()
	const table = "CREATE TABLE tab (k STRING PRIMARY KEY, i INT) WITH (KAFKA_TOPIC='tab', FORMAT='JSON');"
	sources := mustParse(t, rows[0].Source+table)
	known := check.WithCatalog(sources)
	var all tally
	var wrongTypes []corpus.Miss
	for _, row := range rows[1:] {
		if row.Kind == "aggregate" {
			overTable := check.String("CREATE TABLE out AS SELECT i, "+row.Name+"(i) x FROM tab GROUP BY i", known)
			if slices.Contains(codesOf(overTable), "bad_aggregate") == row.OnTables {
				t.Errorf("%s over a table: %v", row.Name, overTable)
			}
		}
		for _, call := range row.Refused {
			all.add(row.Name, call, "refused", check.String(selecting(row, call), known))
		}
		for call, want := range row.Accepted {
			sql := selecting(row, call)
			all.add(row.Name, call, "", check.String(sql, known))
			s, _ := script.Parse(sql)
			columns, _ := check.Columns(sources.With(s), "OUT")
			if got := columns[1].Type.String(); withoutQuotes(got) != withoutQuotes(want) {
				wrongTypes = append(wrongTypes, corpus.Miss{Group: row.Name, Case: call, Detail: got + ", want " + want})
			}
		}
	}
	all.pin(t, name)
	corpus.Pin(t, name+"-types", all.accepted, wrongTypes)
}

func withoutQuotes(text string) string {
	return strings.NewReplacer("`", "", "< >", "<>").Replace(text)
}

func TestCorpusPairsHaveNoErrors(t *testing.T) {
	var all tally
	for _, name := range []string{"pairs.jsonl", "traps.jsonl"} {
		for _, pair := range corpus.Rows[corpus.Pair](t, name) {
			known := check.WithCatalog(mustParse(t, strings.Join(pair.Context, "\n")))
			all.add(pair.ID, pair.Old, "", check.String(pair.Old, known))
			for _, edit := range pair.Edits {
				all.add(pair.ID, edit.New, "", check.String(edit.New, known))
			}
		}
	}
	all.pin(t, "pairs")
}

func textOf(run corpus.Run) string {
	var text strings.Builder
	for _, statement := range run.Statements {
		text.WriteString(strings.TrimRight(statement.Written, "; \n") + ";\n")
	}
	return text.String()
}

func TestCorpusRunsHaveNoErrors(t *testing.T) {
	var recent, older tally
	for _, name := range []string{"tutorials.jsonl", "published.jsonl"} {
		for _, run := range corpus.Rows[corpus.Run](t, name) {
			version, _ := syntax.ParseVersion(run.Version) // tutorials have none
			switch text := textOf(run); {
			case len(run.Properties) > 0:
			case release.RecordedChecks.In(version):
				recent.add(name, text, "", check.String(text, on(run.Version)))
			case release.OrReplace.In(version): // some rows of 6.0 predate that release's rules
				older.add(name, text, "", check.String(text, on(run.Version)))
			}
		}
	}
	recent.pin(t, "runs")
	older.pin(t, "older-runs")
}

func TestCorpusScriptsSeldomGetAWarning(t *testing.T) {
	read, warned := 0, 0
	for _, s := range corpus.Rows[corpus.Script](t, "scripts.jsonl") {
		if s.Error != "" {
			continue
		}
		read++
		warnings := slices.DeleteFunc(check.String(s.Text), isError)
		for _, p := range warnings {
			t.Logf("%s:%d: %s: %s", s.Path, p.Line, p.Code, p.Message)
		}
		warned += min(len(warnings), 1)
	}
	t.Logf("%d of %d scripts get a warning", warned, read)
	if warned*10 > read {
		t.Error("so many warnings would teach people to ignore them")
	}
}
