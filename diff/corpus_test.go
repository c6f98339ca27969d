package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/normalize"
)

// tally counts agreement with the recordings, and logs each miss.
type tally struct {
	t           *testing.T
	name        string
	hits, total int
}

func (y *tally) add(hit bool, format string, args ...any) {
	y.t.Helper()
	if y.total++; hit {
		y.hits++
	} else {
		y.t.Logf("miss, %s: %s", y.name, fmt.Sprintf(format, args...))
	}
}

func (y *tally) require(percent float64) {
	y.t.Helper()
	y.t.Logf("figure: %s: %d of %d", y.name, y.hits, y.total)
	if y.total == 0 || float64(y.hits)*100 < percent*float64(y.total) {
		y.t.Errorf("%s: %d of %d, want %v%%", y.name, y.hits, y.total, percent)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func contextOf(pair corpus.Pair) diff.Option {
	return diff.WithCatalog(must(catalog.Parse(strings.Join(pair.Context, "\n"))))
}

// emptyCatalog makes the comparison try to be exact about sources that it lacks.
var emptyCatalog = diff.WithCatalog(catalog.New(catalog.Settings{}))

func only(report *diff.Report) diff.Object {
	if len(report.Objects) != 1 {
		panic(fmt.Sprintf("%d objects, want one", len(report.Objects)))
	}
	return report.Objects[0]
}

var weights = map[diff.Verdict]int{diff.Same: 0, diff.InPlace: 1, diff.Recreate: 2, diff.NewTopic: 3}

// eachFile runs a test on the recorded pairs and traps, and on the sample of
// them that the repository holds.
func eachFile(t *testing.T, test func(t *testing.T, file string, pairs []corpus.Pair)) {
	for _, file := range []string{"pairs.jsonl", "traps.jsonl"} {
		t.Run(file, func(t *testing.T) { test(t, file, corpus.Rows[corpus.Pair](t, file)) })
	}
	t.Run("sample", func(t *testing.T) { test(t, "sample", corpus.ReadRows[corpus.Pair](t, "testdata/sample.jsonl")) })
}

// dropsTopicSetting reports whether an edit removes a setting that Matches leaves
// to the server.
func dropsTopicSetting(old, updated string) bool {
	old, updated = must(normalize.String(old)), must(normalize.String(updated))
	for _, key := range []string{"PARTITIONS=", "REPLICAS=", "RETENTION_MS="} {
		if strings.Contains(old, key) && !strings.Contains(updated, key) {
			return true
		}
	}
	return false
}

func TestCorpusNothingDifferentIsCalledTheSame(t *testing.T) {
	eachFile(t, func(t *testing.T, file string, pairs []corpus.Pair) {
		equal := tally{t: t, name: file + ", real edits that are not Equal"}
		matches := tally{t: t, name: file + ", real edits that do not Match"}
		edited := tally{t: t, name: file + ", real edits that Edited finds"}
		for _, pair := range pairs {
			context := contextOf(pair)
			for _, edit := range pair.Edits {
				if edit.Verdict == "same" {
					continue
				}
				name := pair.ID + " " + edit.Edit
				equal.add(!must(diff.Equal(pair.Old, edit.New)) && !must(diff.Equal(edit.New, pair.Old, context)) &&
					!must(diff.Equal(pair.Old, edit.New, emptyCatalog)), "%s", name)
				if dropsTopicSetting(pair.Old, edit.New) {
					continue
				}
				edited.add(must(diff.Edited(pair.Old, pair.Stored, edit.New)).Verdict != diff.Same &&
					must(diff.Edited(pair.Old, pair.Stored, edit.New, context)).Verdict != diff.Same, "%s", name)
				if !edit.HiddenInEcho {
					matches.add(!must(diff.Matches(edit.New, pair.Stored)) && !must(diff.Matches(edit.New, pair.Stored, emptyCatalog)) &&
						!must(diff.Matches(edit.New, pair.Stored, context)), "%s", name)
				}
			}
		}
		equal.require(100)
		matches.require(100)
		edited.require(100)
	})
}

func TestCorpusEchoesAndRespellingsMatch(t *testing.T) {
	eachFile(t, func(t *testing.T, file string, pairs []corpus.Pair) {
		own := tally{t: t, name: file + ", stored texts that match their own"}
		restored := tally{t: t, name: file + ", stored texts that match once restored"}
		for _, pair := range pairs {
			context := contextOf(pair)
			check := func(name, written, stored string) {
				own.add(must(diff.Matches(written, stored)) && must(diff.Matches(written, stored, context)) &&
					must(diff.Matches(must(normalize.String(written)), stored)) &&
					must(diff.Compare(stored, written, diff.Observed())).Same(), "%s %s", pair.ID, name)
				again := must(normalize.Restore(stored))
				restored.add(!strings.Contains(again, "CLEANUP_POLICY") && must(diff.Matches(again, stored)), "%s %s", pair.ID, name)
			}
			check("old", pair.Old, pair.Stored)
			for _, edit := range pair.Edits {
				if check(edit.Edit, edit.New, edit.Stored); edit.Edit != "respell" {
					continue
				}
				if !must(diff.Matches(edit.New, pair.Stored)) || pair.Shape != "join" && !must(diff.Equal(pair.Old, edit.New)) {
					t.Errorf("%s: a respelling differs", pair.ID)
				}
			}
		}
		own.require(100)
		restored.require(100)
	})
}

func TestCorpusPublishedEchoesMatch(t *testing.T) {
	for _, file := range []string{"published.jsonl", "tutorials.jsonl"} {
		t.Run(file, func(t *testing.T) {
			matches := tally{t: t, name: file + ", stored texts that match"}
			for _, run := range corpus.Rows[corpus.Run](t, file) {
				for _, s := range run.Statements {
					same, err := diff.Matches(s.Written, s.Stored)
					if again, _ := diff.Matches(s.Written, s.Stored, emptyCatalog); same && !again && len(only(must(diff.Compare(s.Stored, s.Written))).New.Types()) == 0 {
						t.Errorf("%s%s: no match with an empty catalog:\n%s", run.Name, run.Path, s.Written)
					}
					matches.add(same, "%s%s %v: %v\n%s\n%s", run.Name, run.Path, run.Properties, err, s.Written, s.Stored)
				}
			}
			matches.require(99.5)
		})
	}
}

func TestCorpusVerdictsWithCatalog(t *testing.T) {
	eachFile(t, func(t *testing.T, file string, pairs []corpus.Pair) {
		verdicts := tally{t: t, name: file + ", verdicts that are the server's"}
		observed := tally{t: t, name: file + ", verdicts from stored text that are the server's"}
		for _, pair := range pairs {
			context := contextOf(pair)
			for _, edit := range pair.Edits {
				want := diff.Verdict(edit.Verdict)
				check := func(y *tally, got diff.Object) {
					y.add(got.Verdict == want, "%s %s: %s (%s), want %s", pair.ID, edit.Edit, got.Verdict, got.Reason, want)
					if weights[got.Verdict] < weights[want] {
						t.Errorf("%s %s: %s is lighter than %s", pair.ID, edit.Edit, got.Verdict, want)
					}
					if len(got.Problems) > 0 || got.Undecided && y != &observed { // stored text omits a topic's defaults
						t.Errorf("%s %s: the server decided, but got %s %v", pair.ID, edit.Edit, got.Reason, got.Problems)
					}
				}
				check(&verdicts, only(must(diff.Compare(pair.Old, edit.New, context))))
				if !edit.HiddenInEcho && !dropsTopicSetting(pair.Old, edit.New) {
					check(&observed, only(must(diff.Compare(pair.Stored, edit.New, context, diff.Observed()))))
				}
			}
		}
		goal := map[string]float64{"pairs.jsonl": 99.5, "traps.jsonl": 95, "sample": 95}[file]
		verdicts.require(goal)
		observed.require(goal)
	})
}

func TestCorpusVerdictsWithoutCatalog(t *testing.T) {
	found := tally{t: t, name: "pairs.jsonl, in-place filter and string edits found without a catalog"}
	for _, pair := range corpus.Rows[corpus.Pair](t, "pairs.jsonl") {
		for _, edit := range pair.Edits {
			got, want := only(must(diff.Compare(pair.Old, edit.New))), diff.Verdict(edit.Verdict)
			if weights[got.Verdict] < weights[want] {
				t.Errorf("%s %s: %s is lighter than %s", pair.ID, edit.Edit, got.Verdict, want)
			}
			if weights[got.Verdict] > weights[want] && weights[got.Verdict] > 1 && !got.Undecided {
				t.Errorf("%s %s: %s (%s) is called certain, but the server says %s", pair.ID, edit.Edit, got.Verdict, got.Reason, want)
			}
			aggregates := strings.Contains(must(normalize.String(pair.Old)), "GROUP BY")
			if want == diff.InPlace && !aggregates && (edit.Edit == "where" || edit.Edit == "drop-where" || edit.Edit == "string") {
				found.add(got.Verdict == want, "%s %s: %s", pair.ID, edit.Edit, got.Reason)
			}
		}
	}
	found.require(95)
}
