package deps_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/deps"
)

// shaped returns a script whose objects are all downstream of S0.
func shaped(shape string, objects int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString(declared("s0"))
	for i := 1; i < objects; i++ {
		from := "s0"
		switch shape {
		case "chain":
			from = fmt.Sprint("s", i-1)
		case "random":
			from = fmt.Sprintf("s%d l JOIN s%d r ON l.k = r.k", random.IntN(i), random.IntN(i))
		}
		text.WriteString(derived(fmt.Sprint("s", i), from))
	}
	return text.String()
}

// BenchmarkOrder includes making the graph from a parsed script.
func BenchmarkOrder(b *testing.B) {
	for _, action := range []struct {
		name  string
		order func(*deps.Graph) (deps.Order, error)
	}{
		{"create", (*deps.Graph).CreateAll},
		{"drop", func(g *deps.Graph) (deps.Order, error) { return g.DropCascade(key("s0")) }},
		{"rebuild", func(g *deps.Graph) (deps.Order, error) { return g.Rebuild(key("s0")) }},
	} {
		for _, shape := range []string{"chain", "star", "random"} {
			for _, objects := range []int{10_000, 100_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", action.name, shape, objects), func(b *testing.B) {
					s := parse(shaped(shape, objects))
					b.ReportAllocs()
					for b.Loop() {
						must(action.order(deps.New(s)))
					}
				})
			}
		}
	}
}
