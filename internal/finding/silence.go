package finding

import (
	"slices"
	"strings"
)

const directive = "ksqldiff:ignore"

// IsSilenced reports whether the finding is a warning whose code a comment names: one in
// its statement, at the end of that, or on the lines just above it.
func (f Finding) IsSilenced() bool {
	if !f.Warning {
		return false
	}
	const farthest = 2000 // from the statement
	text := f.File.Text
	start, end := int(f.Statement.Start), int(f.Statement.End)
	for above := text[max(start-farthest, 0):start]; above != ""; {
		cut := max(strings.LastIndexByte(above, '\n'), 0)
		line := strings.TrimSpace(above[cut:])
		if line != "" && !strings.HasPrefix(line, "--") && !strings.HasPrefix(line, "/*") {
			break
		}
		start, above = start-len(above[cut:]), above[:cut]
	}
	rest, _, _ := strings.Cut(text[end:min(end+farthest, len(text))], "\n")
	for comments := text[start : end+len(rest)]; ; {
		_, after, found := strings.Cut(comments, directive)
		if !found {
			return false
		}
		var codes string
		codes, comments, _ = strings.Cut(after, "\n")
		if slices.Contains(strings.FieldsFunc(codes, separatesCodes), string(f.Code)) {
			return true
		}
	}
}

func separatesCodes(c rune) bool { return c != '_' && (c < 'a' || c > 'z') }
