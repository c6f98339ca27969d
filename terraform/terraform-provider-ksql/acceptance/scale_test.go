package acceptance_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// many is a source and its readers, in chains of five.
func many(count int) string {
	config := stream("s0", head)
	for i := 1; i < count; i++ {
		source := i - 1
		if i%5 == 1 {
			source = 0
		}
		config += stream(
			fmt.Sprint("s", i),
			fmt.Sprintf("as select id, v from %s where v > %d", ref(fmt.Sprint("s", source)), i),
		)
	}
	return config
}

// count runs a command, and returns its requests and how many of them read the whole catalog.
func (w *world) count(arguments string) (requests, wholeReads int) {
	before := len(w.Requests())
	w.do(arguments, 0)
	for _, request := range w.Requests()[before:] {
		requests++
		if strings.Contains(request.KSQL, "SHOW QUERIES") {
			wholeReads++
		}
	}
	return requests, wholeReads
}

func TestManyResourcesReadTheCatalogAFewTimes(t *testing.T) {
	const resources = 200
	each(t, justOurs, func(w *world) {
		w.write(many(resources))
		for _, step := range []struct {
			arguments          string
			wholeReads, apiece int
		}{{"apply -auto-approve", 2, 6}, {"plan -detailed-exitcode", 1, 0}} {
			requests, wholeReads := w.count(step.arguments)
			if wholeReads != step.wholeReads || requests != 3*wholeReads+step.apiece*resources {
				w.Errorf("%s took %d requests, and read the catalog %d times", step.arguments, requests, wholeReads)
			}
		}
	})
}

// BenchmarkProvider times whole commands, so most of each figure is the CLI's own.
func BenchmarkProvider(b *testing.B) {
	commands := []string{"apply -auto-approve", "plan -detailed-exitcode", "destroy -auto-approve"}
	for i, c := range clis {
		for _, count := range []int{50, 100, 200} {
			b.Run(fmt.Sprint(c.product, "/", count), func(b *testing.B) {
				for b.Loop() {
					w := newWorld(b, findCLI(b, i), ours)
					w.write(many(count))
					for _, arguments := range commands {
						verb, _, _ := strings.Cut(arguments, " ")
						start := time.Now()
						requests, wholeReads := w.count(arguments)
						b.ReportMetric(time.Since(start).Seconds(), verb+"-s")
						b.ReportMetric(float64(requests), verb+"-requests")
						b.ReportMetric(float64(wholeReads), verb+"-catalogs")
					}
				}
			})
		}
	}
}
