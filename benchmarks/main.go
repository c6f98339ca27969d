// Command benchmarks prints how fast ksqldiff is, as ratios measured in one run.
//
//	go run .                  # every table
//	go run . peers scaling    # some of: peers verdicts calls scaling sizes command
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"text/tabwriter"
	"time"
)

var (
	rounds  = flag.Int("rounds", 15, "turns that each contender gets")
	turn    = flag.Duration("turn", 20*time.Millisecond, "length of a turn")
	only    = flag.String("only", "", "measure only the rows whose name has this in it")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this file")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	for _, section := range []struct {
		name  string
		print func(*table)
	}{{"peers", peers}, {"verdicts", verdicts}, {"calls", calls}, {"scaling", scaling}, {"sizes", sizes}, {"command", command}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), section.name) {
			fmt.Printf("\n## %s\n\n", section.name)
			t := &table{tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)}
			section.print(t)
			check(t.Flush())
		}
	}
}

// table prints Markdown.
type table struct{ *tabwriter.Writer }

func (t *table) header(cells ...string) {
	t.row(cells...)
	t.row(slices.Repeat([]string{"---"}, len(cells))...)
}

func (t *table) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(t, "| %s\t", cell)
	}
	fmt.Fprintln(t, "|")
}

func check(err error) {
	if err != nil {
		log.Fatalf("%.500v", err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
