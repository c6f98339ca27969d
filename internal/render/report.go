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
	switch {
	case o.Along != "":
		return string(o.Verdict) + ", but dropped and created along with another"
	case o.Undecided:
		return string(o.Verdict) + " (undecided)"
	case o.Restart:
		return string(o.Verdict) + " (restart)"
	}
	return string(o.Verdict)
}

// reason also gives the place of an object that has no change to give one.
func reason(o diff.Object) string {
	if len(o.Changes) == 0 && o.At.Line > 0 {
		return o.Reason + " (" + o.At.String() + ")"
	}
	return o.Reason
}

// isQuiet reports whether there is nothing to say about an object but "same".
func isQuiet(o diff.Object) bool {
	return o.Verdict == diff.Same && len(o.Hazards)+len(o.Inexact)+len(o.Settings)+len(o.Problems) == 0
}

// note is a labelled sentence about an object.
type note struct {
	label, text string
	warns       bool
}

func notes(o diff.Object) (all []note) {
	if o.Along != "" {
		all = append(all, note{"along", o.Along, false})
	}
	for _, problem := range o.Problems {
		all = append(all, note{"problem", problem.Error(), true})
	}
	for _, hazard := range o.Hazards {
		all = append(all, note{string(hazard.Code), hazard.Message, true})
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
	case report.Same() && !slices.ContainsFunc(report.Objects, func(o diff.Object) bool { return len(o.Hazards) > 0 }):
		return "same"
	}
	counts := map[diff.Verdict]int{}
	along, hurt := 0, 0
	for _, o := range report.Objects {
		switch {
		case o.Verdict == diff.Same && o.Along != "":
			along++
		case o.Verdict == diff.Same && len(o.Hazards) > 0:
			hurt++
		default:
			counts[o.Verdict]++
		}
	}
	var parts []string
	add := func(count int, label string) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, label))
		}
	}
	for _, v := range verdicts {
		if v.verdict != diff.Same {
			add(counts[v.verdict], string(v.verdict))
		}
	}
	add(along, "taken along")
	add(hurt, "affected")
	add(counts[diff.Same], "unchanged")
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
			fmt.Fprintf(w, "  %s\n", Visible(reason(o)))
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
