package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/ksqldiff/ksqldiff/diff"
)

var verdicts = []struct {
	verdict diff.Verdict
	color   color.Attribute
}{
	{diff.Create, color.FgGreen}, {diff.InPlace, color.FgYellow}, {diff.Recreate, color.FgRed},
	{diff.NewTopic, color.FgMagenta}, {diff.Drop, color.FgRed}, {diff.Same, color.Faint},
}

func verdictText(o diff.Object) string {
	if o.Undecided {
		return string(o.Verdict) + " (undecided)"
	}
	return string(o.Verdict)
}

// isQuiet reports whether there is nothing to say about an object but "same".
func isQuiet(o diff.Object) bool {
	return o.Verdict == diff.Same && len(o.Inexact)+len(o.Settings)+len(o.Problems) == 0
}

// note is a labelled sentence about an object.
type note struct {
	label, text string
	warns       bool
}

func notes(o diff.Object) (all []note) {
	for _, problem := range o.Problems {
		all = append(all, note{"problem", problem.Error(), true})
	}
	for _, hazard := range o.Hazards {
		all = append(all, note{string(hazard.Code), hazard.Message, true})
	}
	if len(o.Settings) > 0 {
		all = append(all, note{"setting", "a changed SET takes effect only when the query is started again", false})
	}
	for _, assumption := range o.Assumes {
		all = append(all, note{"assumes", assumption, false})
	}
	for _, reason := range o.Inexact {
		all = append(all, note{"inexact", reason, false})
	}
	return all
}

// hunks yields the changes as the lines of a diff, each with its marker first.
func hunks(o diff.Object, line func(marker byte, text string)) {
	for _, change := range slices.Concat(o.Changes, o.Settings) {
		at := change.NewAt
		if change.Action == diff.Removed {
			at = change.OldAt
		}
		line('@', Visible(fmt.Sprintf("%s %s (%s)", change.Path, change.Action, at)))
		if change.Old != "" && change.Action != diff.Moved {
			line('-', Visible(change.Old))
		}
		if change.New != "" {
			line('+', Visible(change.New))
		}
	}
}

func summary(report *diff.Report) string {
	switch {
	case report.StatementsDiffer:
		return "different: neither side defines an object, and their statements differ"
	case report.Same():
		return "same"
	}
	counts := map[diff.Verdict]int{}
	for _, o := range report.Objects {
		counts[o.Verdict]++
	}
	var parts []string
	for _, v := range verdicts {
		if count := counts[v.verdict]; count > 0 && v.verdict == diff.Same {
			parts = append(parts, fmt.Sprintf("%d unchanged", count))
		} else if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, v.verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// Report prints a diff for a terminal.
func (s Style) Report(w *bufio.Writer, report *diff.Report) {
	markers := map[byte]color.Attribute{'@': color.FgCyan, '-': color.FgRed, '+': color.FgGreen}
	for _, o := range report.Objects {
		if isQuiet(o) {
			continue
		}
		for _, v := range verdicts {
			if v.verdict == o.Verdict {
				fmt.Fprintf(w, "%s: %s\n", s.Paint(color.Bold, Visible(o.ID.String())), s.Paint(v.color, verdictText(o)))
			}
		}
		if o.Reason != "" {
			fmt.Fprintf(w, "  %s\n", Visible(o.Reason))
		}
		hunks(o, func(marker byte, text string) {
			fmt.Fprintf(w, "  %s\n", s.Paint(markers[marker], string(marker)+" "+text))
		})
		for _, n := range notes(o) {
			label := s.Paint(color.Faint, n.label+":")
			if n.warns {
				label = s.Paint(color.FgYellow, "! "+n.label+":")
			}
			fmt.Fprintf(w, "  %s %s\n", label, Visible(n.text))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, summary(report))
}
