package finding_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/finding"
)

func TestSuggestTakesTheNearestNameIfItIsNear(t *testing.T) {
	for _, test := range []struct{ name, candidates, want string }{
		{"AMMT", "ID AMT AMOUNT", "AMT"},
		{"TOTALS", "TITLES TOTAL", "TOTAL"},
		{"userid", "USERID", "USERID"},
		{"JSNO", "AVRO JSON", "JSON"},
		{"COL3", "COL2 COL1", "COL1"}, // whatever their order
		{"ID", "IP", "IP"},
		{"A", "B", ""},
		{"ID", "NO", ""},
		{"CUSTOMER", "COSTUMES", ""},
	} {
		want := ""
		if test.want != "" {
			want = "did you mean <" + test.want + ">?"
		}
		show := func(name string) string { return "<" + name + ">" }
		if got := finding.Suggest(test.name, slices.Values(strings.Fields(test.candidates)), show); got != want {
			t.Errorf("%s among %s: got %q, want %q", test.name, test.candidates, got, want)
		}
	}
}
