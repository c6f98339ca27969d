package finding

import (
	"iter"
	"math/bits"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Suggest returns "did you mean X?" for the candidate that is nearest to a name, or
// "" if none is near. show writes a candidate as the user would.
func Suggest(name string, candidates iter.Seq[string], show func(string) string) string {
	const longest, mostCandidates = 100, 1000 // past these, the search is not worth its time
	best, allowed, seen := "", min(len(name)/2, 2), 0
	upper, letters := strings.ToUpper(name), lettersOf(name)
	for candidate := range candidates {
		seen++
		if len(name) > longest || seen > mostCandidates {
			return ""
		}
		if max(len(candidate)-len(name), len(name)-len(candidate)) > allowed ||
			bits.OnesCount64(letters&^lettersOf(candidate)) > allowed { // each that it lacks takes an edit
			continue
		}
		edits := levenshtein.Distance(upper, strings.ToUpper(candidate), nil)
		if edits < allowed || edits == allowed && (best == "" || candidate < best) {
			best, allowed = candidate, edits
		}
	}
	if best == "" {
		return ""
	}
	return "did you mean " + show(best) + "?"
}

// lettersOf has a bit for each character of a name, whatever its case.
func lettersOf(name string) (set uint64) {
	for _, c := range name {
		set |= 1 << (unicode.ToUpper(c) % 64)
	}
	return set
}
