package check_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// verdict is a set, since the canonical form reorders properties and splits FORMAT in two. It
// leaves out a hidden line, which is a fault of the spelling itself.
func verdict(sql string, known *catalog.Catalog) string {
	problems := check.String(sql, check.WithCatalog(known))
	all := slices.DeleteFunc(codesOf(problems), func(code string) bool { return code == "hidden_line" })
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// respellings tests the law that a text, its canonical form and its formatted form get one verdict.
type respellings struct {
	total  int
	misses []corpus.Miss
}

func (r *respellings) add(group, context, sql string, known *catalog.Catalog) {
	version := syntax.WithVersion(engine.Of(known).Version)
	canonical, err := normalize.String(sql, version)
	if err != nil {
		return
	}
	formatted, _ := format.String(sql, version) // an error shows as another verdict
	r.total++
	want := verdict(context+sql, known)
	for _, respelled := range []string{canonical, formatted} {
		if got := verdict(context+respelled, known); got != want {
			r.misses = append(r.misses, corpus.Miss{Group: group, Case: sql, Detail: got + ", want " + want})
			return
		}
	}
}

func TestCorpusSpellingChangesNoVerdict(t *testing.T) {
	var r respellings
	for _, row := range corpus.Rows[corpus.Refusals](t, "refusals.jsonl") {
		for _, c := range row.Cases {
			r.add(row.ID, strings.Join(row.Context, "\n")+"\n", c.SQL, nil)
		}
	}
	calls := corpus.Rows[corpus.Calls](t, "calls.jsonl")
	known := mustParse(t, calls[0].Source)
	for _, row := range calls[1:] {
		for _, call := range slices.AppendSeq(row.Refused, maps.Keys(row.Accepted)) {
			r.add(row.Name, "", selecting(row, call), known)
		}
	}
	for _, name := range []string{"pairs.jsonl", "traps.jsonl"} {
		for _, pair := range corpus.Rows[corpus.Pair](t, name) {
			known := mustParse(t, strings.Join(pair.Context, "\n"))
			for _, edit := range append(pair.Edits, corpus.Edit{New: pair.Old}) {
				r.add(pair.ID, "", edit.New, known)
			}
		}
	}
	for _, name := range []string{"tutorials.jsonl", "published.jsonl"} {
		for _, run := range corpus.Rows[corpus.Run](t, name) {
			r.add(name, "", textOf(run), emptyServer(run.Version))
		}
	}
	for _, s := range corpus.Rows[corpus.Script](t, "scripts.jsonl") {
		r.add("scripts.jsonl", "", s.Text, nil)
	}
	for _, damaged := range corpus.Rows[corpus.Damaged](t, "syntax.jsonl") {
		r.add("syntax.jsonl", "", damaged.SQL, nil)
	}
	corpus.Pin(t, "respellings", r.total, r.misses)
}
