package diff_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

func BenchmarkZ(b *testing.B) {
	type e struct {
		a, b string
		o    diff.Option
	}
	var all []e
	no := regexp.MustCompile(`(?i)\bwindow\b|within|->|partition\s+by|\[`)
	for i, p := range corpus.Rows[corpus.Pair](b, "pairs.jsonl") {
		if i%2 == 1 || !strings.Contains(strings.ToUpper(p.Old), "SELECT") || no.MatchString(p.Old) {
			continue
		}
		o := contextOf(p)
		for _, x := range p.Edits {
			all = append(all, e{p.Old, x.New, o})
		}
	}
	b.ReportAllocs()
	b.ResetTimer()
	for i := range b.N {
		x := &all[i%len(all)]
		diff.Compare(x.a, x.b, x.o)
	}
}
