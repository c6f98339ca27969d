package finding

import (
	"iter"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest returns "did you mean X?" for the candidate that is nearest to a name, or
// "" if none is near. show writes a candidate as the user would.
func Suggest(name string, candidates iter.Seq[string], show func(string) string) string {
	const longest, mostCandidates = 100, 5000 // past these, the search is not worth its time
	best, fewest, seen := "", min(1+len(name)/2, 3), 0
	for candidate := range candidates {
		seen++
		if len(name) > longest || seen > mostCandidates {
			return ""
		}
		if max(len(candidate)-len(name), len(name)-len(candidate)) > fewest {
			continue
		}
		edits := levenshtein.Distance(strings.ToUpper(name), strings.ToUpper(candidate), nil)
		if edits < fewest || edits == fewest && best != "" && candidate < best {
			best, fewest = candidate, edits
		}
	}
	if best == "" {
		return ""
	}
	return "did you mean " + show(best) + "?"
}
