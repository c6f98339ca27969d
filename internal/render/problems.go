package render

import (
	"bufio"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fatih/color"
	"golang.org/x/text/width"

	"github.com/ksqldiff/ksqldiff/check"
)

var severityColors = map[check.Severity]color.Attribute{check.Error: color.FgRed, check.Warning: color.FgYellow}

// Problems prints each with its line of source, and a caret under the part at fault.
func (s Style) Problems(w *bufio.Writer, problems []check.Problem) {
	for _, p := range problems {
		tint := severityColors[p.Severity]
		fmt.Fprintf(w, "%s: %s: %s [%s]\n", Visible(p.Position.String()),
			s.Paint(tint, string(p.Severity)), Visible(p.Message), p.Code)
		line := []rune(strings.ReplaceAll(p.Source, "\t", " "))
		if p.Source == "" || p.Column-1 > len(line) {
			continue
		}
		end := len(line)
		if p.End.Line == p.Line {
			end = max(min(p.End.Column-1, end), p.Column-1)
		}
		indent, length := cells(string(line[:p.Column-1])), cells(string(line[p.Column-1:end]))
		fmt.Fprintf(w, "  %s\n  %s%s\n", Visible(string(line)), strings.Repeat(" ", indent),
			s.Paint(tint, "^"+strings.Repeat("~", max(length-1, 0))))
	}
	if len(problems) > 0 {
		fmt.Fprintln(w, countProblems(problems))
	}
}

// cells returns how wide a terminal shows text.
func cells(text string) (count int) {
	for _, r := range Visible(text) {
		count++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			count++
		}
	}
	return count
}

func countErrors(problems []check.Problem) int {
	return len(slices.DeleteFunc(slices.Clone(problems), func(p check.Problem) bool { return p.Severity != check.Error }))
}

func countProblems(problems []check.Problem) string {
	errors := countErrors(problems)
	return Count(errors, "error") + ", " + Count(len(problems)-errors, "warning")
}

// Annotations prints problems as GitHub's workflow commands.
func Annotations(w *bufio.Writer, problems []check.Problem) {
	inMessage := strings.NewReplacer("%", "%25")
	inProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, p := range problems {
		span := fmt.Sprintf("line=%d,col=%d,endLine=%d", p.Line, p.Column, p.End.Line)
		if p.End.Line == p.Line {
			span += fmt.Sprintf(",endColumn=%d", p.End.Column)
		}
		fmt.Fprintf(w, "::%s file=%s,%s,title=%s::%s\n", p.Severity,
			inProperty.Replace(Visible(filepath.ToSlash(p.File))), span, p.Code, inMessage.Replace(Visible(p.Message)))
	}
}

// object is a part of a JSON document.
type object = map[string]any

// SARIF returns problems as a SARIF 2.1.0 log, for encoding as JSON.
func SARIF(problems []check.Problem, version string) map[string]any {
	rules, results, seen := []object{}, []object{}, map[string]bool{}
	for _, p := range problems {
		if !seen[p.Code] {
			seen[p.Code] = true
			rules = append(rules, object{"id": p.Code, "helpUri": "https://github.com/ksqldiff/ksqldiff/blob/main/docs/checks.md"})
		}
		address := url.URL{Path: filepath.ToSlash(p.File)}
		if filepath.IsAbs(p.File) {
			address.Scheme = "file"
		}
		results = append(results, object{
			"ruleId": p.Code, "level": p.Severity, "message": object{"text": p.Message},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": address.String()},
				"region":           object{"startLine": p.Line, "startColumn": p.Column, "endLine": p.End.Line, "endColumn": p.End.Column},
			}}},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "ksqldiff", "version": version, "rules": rules}},
			"columnKind": "unicodeCodePoints", "results": results,
		}},
	}
}
