package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

// cost is what one call takes.
type cost struct{ nanoseconds, bytes, allocations float64 }

func (c cost) time() string {
	switch {
	case c.nanoseconds < 1e6:
		return fmt.Sprintf("%.3g µs", c.nanoseconds/1e3)
	case c.nanoseconds < 1e9:
		return fmt.Sprintf("%.3g ms", c.nanoseconds/1e6)
	}
	return fmt.Sprintf("%.3g s", c.nanoseconds/1e9)
}

func ratio(a, b float64) string { return fmt.Sprintf("%.1fx", a/max(b, 1)) }

func wanted(row string) bool { return strings.Contains(row, *only) }

// race runs the contenders in turns, so that a busy machine slows them alike,
// and returns the median turn of each.
func race(contenders ...func()) []cost {
	repeats := make([]int, len(contenders))
	for i, call := range contenders {
		for start := time.Now(); repeats[i] == 0 || time.Since(start) < *turn; repeats[i]++ {
			call()
		}
	}
	turns := make([][]cost, len(contenders))
	for range *rounds {
		for i, call := range contenders {
			turns[i] = append(turns[i], measure(call, repeats[i]))
		}
	}
	medians := make([]cost, len(contenders))
	for i, costs := range turns {
		slices.SortFunc(costs, func(a, b cost) int { return int(a.nanoseconds - b.nanoseconds) })
		medians[i] = costs[len(costs)/2]
	}
	return medians
}

func measure(call func(), repeats int) cost {
	var before, after runtime.MemStats
	runtime.GC() // no contender pays for another's garbage
	for range 2 {
		call() // nor for refilling the pools that this emptied
	}
	runtime.ReadMemStats(&before)
	start := time.Now()
	for range repeats {
		call()
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	n := float64(repeats)
	return cost{float64(elapsed) / n, float64(after.TotalAlloc-before.TotalAlloc) / n, float64(after.Mallocs-before.Mallocs) / n}
}
