package check

import (
	"sort"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Severity says how sure a problem is.
type Severity string

// The severities.
const (
	// Error is what a server would refuse, or what ksqldiff refuses to send.
	Error Severity = "error"
	// Warning is probably a mistake. A comment "-- ksqldiff:ignore CODE" in or just
	// before the statement silences it.
	Warning Severity = "warning"
)

// Problem is one thing that is wrong. Its JSON form is stable and holds no secret.
type Problem struct {
	Severity Severity `json:"severity"`
	// Code is the stable name of its sort, such as unknown_column.
	Code string `json:"code"`
	// Message ends with Fix, which says what to do where that is obvious.
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// Position is where the part at fault starts, and End is just past it.
	syntax.Position
	End syntax.Position `json:"end"`
	// Source is the line of Position, or "" if it may hold a secret or is very long.
	Source string `json:"-"`
}

// Error returns "file:line:column: message".
func (p Problem) Error() string { return p.Position.String() + ": " + p.Message }

// String is Error; without it the embedded position's would be used.
func (p Problem) String() string { return p.Error() }

// describe turns findings into problems, less the warnings that a comment silences.
func describe(findings []finding.Finding, secret map[*ast.File][]ast.Span) (problems []Problem) {
	finding.Sort(findings)
	for _, f := range findings {
		if f.IsSilenced() {
			continue
		}
		placed := f.Err()
		p := Problem{Error, string(f.Code), placed.Message, f.Fix, placed.Position, f.File.Position(f.Span.End), ""}
		if f.Warning {
			p.Severity = Warning
		}
		p.Source = lineAt(f.File.Text, f.Span.Start, secret[f.File])
		problems = append(problems, p)
	}
	return problems
}

// lineAt returns the line around an offset, unless it touches one of the sorted secret spans.
func lineAt(text string, offset int32, secret []ast.Span) string {
	const longest = 400
	at := min(int(offset), len(text))
	from, to := max(at-longest, 0), min(at+longest, len(text))
	start := from + strings.LastIndexByte(text[from:at], '\n') + 1
	line, _, _ := strings.Cut(text[start:to], "\n")
	next := sort.Search(len(secret), func(i int) bool { return int(secret[i].End) > start })
	if len(line) >= longest || next < len(secret) && int(secret[next].Start) < start+len(line) {
		return ""
	}
	return strings.TrimSuffix(line, "\r")
}
