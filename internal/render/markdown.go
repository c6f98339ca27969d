package render

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/diff"
)

// Markdown prints a diff as a comment for a pull request.
func Markdown(w *bufio.Writer, report *diff.Report) {
	fmt.Fprintf(w, "## KSQL: %s\n", prose(summary(report)))
	objects(w, "###", report, notes)
}

// objects prints each that is not quiet under a heading of that level.
func objects(w *bufio.Writer, level string, report *diff.Report, notes func(diff.Object) []note) {
	for _, o := range report.Objects {
		if isQuiet(o) {
			continue
		}
		fmt.Fprintf(w, "\n%s %s: %s\n", level, code(o.ID.String()), verdictText(o))
		if o.Reason != "" {
			fmt.Fprintf(w, "\nWhy: %s.\n", prose(reason(o)))
		}
		// Every line starts with a marker, so none can close the fence.
		fence := "\n```diff\n"
		hunks(o, func(marker byte, text string) {
			if marker == '@' {
				fmt.Fprintf(w, "%s@@ %s @@\n", fence, text)
				fence = ""
			} else {
				fmt.Fprintf(w, "%c %s\n", marker, text)
			}
		})
		if fence == "" {
			fmt.Fprintln(w, "```")
		}
		for i, n := range notes(o) {
			if i == 0 {
				fmt.Fprintln(w)
			}
			fmt.Fprintf(w, "- **%s**: %s\n", n.label, prose(n.text))
		}
	}
}

// prose keeps text from being read as markup, HTML or a mention. An underscore
// inside a word is none of these.
var prose = func() func(string) string {
	escape := strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "$", `\$`, " _", ` \_`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;")
	return func(text string) string { return escape.Replace(Visible(text)) }
}()

// code writes text as a code span, whatever backticks it holds.
func code(text string) string {
	text = Visible(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	delimiter := "``"
	for strings.Contains(text, delimiter) {
		delimiter += delimiter
	}
	return delimiter + " " + text + " " + delimiter
}
