package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/script"
)

// tally counts agreement with the recordings.
type tally struct {
	t      *testing.T
	name   string
	total  int
	misses []corpus.Miss
}

// add counts a case, which name and text identify.
func (y *tally) add(hit bool, name, text string, detail ...any) {
	y.total++
	if !hit {
		y.misses = append(y.misses, corpus.Miss{Group: name, Case: text, Detail: fmt.Sprintln(detail...)})
	}
}

func (y *tally) pin() {
	y.t.Helper()
	corpus.Pin(y.t, y.name, y.total, y.misses)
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
	for _, file := range []string{"pairs", "traps"} {
		t.Run(file, func(t *testing.T) { test(t, file, corpus.Rows[corpus.Pair](t, file+".jsonl")) })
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

// writesBrokersDefault reports whether just one of two texts has a setting whose default is a broker's.
func writesBrokersDefault(a, b string) bool {
	a, b = must(normalize.String(a)), must(normalize.String(b))
	return strings.Contains(a, "REPLICAS=") != strings.Contains(b, "REPLICAS=") ||
		strings.Contains(a, "RETENTION_MS=") != strings.Contains(b, "RETENTION_MS=")
}

func TestCorpusNothingDifferentIsCalledTheSame(t *testing.T) {
	eachFile(t, func(t *testing.T, file string, pairs []corpus.Pair) {
		equal := tally{t: t, name: file + "-not-equal"}
		matches := tally{t: t, name: file + "-no-match"}
		edited := tally{t: t, name: file + "-edited"}
		for _, pair := range pairs {
			context := contextOf(pair)
			for _, edit := range pair.Edits {
				if edit.Verdict == "same" {
					continue
				}
				name := pair.ID + " " + edit.Edit
				equal.add(!must(diff.Equal(pair.Old, edit.New)) && !must(diff.Equal(edit.New, pair.Old, context)) &&
					!must(diff.Equal(pair.Old, edit.New, emptyCatalog)), name, edit.New)
				if dropsTopicSetting(pair.Old, edit.New) {
					continue
				}
				edited.add(must(diff.Edited(pair.Old, pair.Stored, edit.New)).Verdict != diff.Same &&
					must(diff.Edited(pair.Old, pair.Stored, edit.New, context)).Verdict != diff.Same, name, edit.New)
				if !edit.HiddenInEcho {
					matches.add(!must(diff.Matches(edit.New, pair.Stored)) && !must(diff.Matches(edit.New, pair.Stored, emptyCatalog)) &&
						!must(diff.Matches(edit.New, pair.Stored, context)), name, edit.New)
				}
			}
		}
		equal.pin()
		matches.pin()
		edited.pin()
	})
}

func TestCorpusEchoesAndRespellingsMatch(t *testing.T) {
	eachFile(t, func(t *testing.T, file string, pairs []corpus.Pair) {
		own := tally{t: t, name: file + "-own"}
		restored := tally{t: t, name: file + "-restored"}
		for _, pair := range pairs {
			context := contextOf(pair)
			check := func(written, stored string) {
				own.add(must(diff.Matches(written, stored)) && must(diff.Matches(written, stored, context)) &&
					must(diff.Matches(must(normalize.String(written)), stored)) &&
					must(diff.Compare(stored, written, diff.Observed())).Same(), pair.ID, written)
				again := must(normalize.Restore(stored))
				restored.add(!strings.Contains(again, "CLEANUP_POLICY") && must(diff.Matches(again, stored)), pair.ID, written)
			}
			check(pair.Old, pair.Stored)
			for _, edit := range pair.Edits {
				check(edit.New, edit.Stored)
				if edit.Edit != "respell" {
					continue
				}
				if !must(diff.Matches(edit.New, pair.Stored)) || pair.Shape != "join" && !must(diff.Equal(pair.Old, edit.New)) {
					t.Errorf("%s: a respelling differs", pair.ID)
				}
			}
		}
		own.pin()
		restored.pin()
	})
}

func TestCorpusPublishedEchoesMatch(t *testing.T) {
	for _, file := range []string{"published", "tutorials"} {
		t.Run(file, func(t *testing.T) {
			matches := tally{t: t, name: file + "-matches"}
			for _, run := range corpus.Rows[corpus.Run](t, file+".jsonl") {
				for _, s := range run.Statements {
					same, err := diff.Matches(s.Written, s.Stored)
					again, _ := diff.Matches(s.Written, s.Stored, emptyCatalog)
					if same && !again && must(script.Parse(s.Written)).Definitions[0].Statement.CustomTypes() == nil {
						t.Errorf("%s%s: no match with an empty catalog:\n%s", run.Name, run.Path, s.Written)
					}
					matches.add(same, run.Version, s.Stored, run.Properties, err, s.Written)
				}
			}
			matches.pin()
		})
	}
}

func TestCorpusVerdictsWithCatalog(t *testing.T) {
	eachFile(t, func(t *testing.T, file string, pairs []corpus.Pair) {
		verdicts := tally{t: t, name: file + "-verdicts"}
		observed := tally{t: t, name: file + "-observed"}
		restarts := tally{t: t, name: file + "-restarts"}
		for _, pair := range pairs {
			context := contextOf(pair)
			for _, edit := range pair.Edits {
				want := diff.Verdict(edit.Verdict)
				check := func(y *tally, got diff.Object) {
					if want == diff.Same && writesBrokersDefault(pair.Old, edit.New) && y != &observed {
						return // the label holds only for the recording's broker
					}
					y.add(got.Verdict == want, pair.ID+" "+edit.Edit, edit.New, pair.Old, got.Verdict, got.Reason, "want", want)
					if weights[got.Verdict] < weights[want] {
						t.Errorf("%s %s: %s is lighter than %s", pair.ID, edit.Edit, got.Verdict, want)
					}
					if got.Restart && want == diff.Recreate && !edit.Restart {
						t.Errorf("%s %s: a server refuses the restart", pair.ID, edit.Edit)
					}
					if edit.Restart {
						restarts.add(got.Restart, pair.ID+" "+edit.Edit, y.name+edit.New, pair.Old, got.Reason)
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
		restarts.pin()
		verdicts.pin()
		observed.pin()
	})
}

func TestCorpusVerdictsWithoutCatalog(t *testing.T) {
	found := tally{t: t, name: "pairs-no-catalog"}
	for _, pair := range corpus.Rows[corpus.Pair](t, "pairs.jsonl") {
		for _, edit := range pair.Edits {
			got, want := only(must(diff.Compare(pair.Old, edit.New))), diff.Verdict(edit.Verdict)
			if weights[got.Verdict] < weights[want] {
				t.Errorf("%s %s: %s is lighter than %s", pair.ID, edit.Edit, got.Verdict, want)
			}
			if weights[got.Verdict] > weights[want] && weights[got.Verdict] > 1 && !got.Undecided {
				t.Errorf("%s %s: %s (%s) is called certain, but the server says %s", pair.ID, edit.Edit, got.Verdict, got.Reason, want)
			}
			if got.Restart && want == diff.Recreate && !edit.Restart {
				t.Errorf("%s %s: a server refuses the restart", pair.ID, edit.Edit)
			}
			aggregates := strings.Contains(must(normalize.String(pair.Old)), "GROUP BY")
			if want == diff.InPlace && !aggregates && (edit.Edit == "where" || edit.Edit == "drop-where" || edit.Edit == "string") {
				found.add(got.Verdict == want, pair.ID, edit.New, got.Reason)
			}
		}
	}
	found.pin()
}

func TestCorpusSchemaRefusalsAreForeseen(t *testing.T) {
	type row struct {
		ID, Old, New, Level string
		Context             []string
		Accepted            bool
	}
	foreseen, quiet := tally{t: t, name: "evolution-refused"}, tally{t: t, name: "evolution-accepted"}
	for _, edit := range corpus.Rows[row](t, "evolution.jsonl") {
		context := must(script.Parse(strings.Join(edit.Context, "\n")))
		known := catalog.New(catalog.Settings{Compatibility: edit.Level}).With(context)
		got := must(diff.Compare(edit.Old, edit.New, diff.WithCatalog(known))).Objects[0]
		raised := slices.ContainsFunc(got.Hazards, func(h diff.Hazard) bool { return h.Code == diff.SchemaMayBeRefused })
		if edit.Accepted {
			quiet.add(!raised, edit.ID, edit.New, edit.Old, got.Hazards)
		} else {
			foreseen.add(raised, edit.ID, edit.New, edit.Old)
		}
	}
	foreseen.pin()
	quiet.pin()
}
