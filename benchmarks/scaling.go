package main

import (
	"fmt"
	"math"
	"strings"

	checker "github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

func growth(small, large func()) (base cost, cell string) {
	costs := race(small, large)
	memory := ratio(costs[1].bytes, costs[0].bytes)
	if costs[0].bytes < 1024 { // a ratio to nearly nothing says nothing
		memory = fmt.Sprintf("%.0f KB", math.Ceil(costs[1].bytes/1024))
	}
	return costs[0], ratio(costs[1].nanoseconds, costs[0].nanoseconds) + " / " + memory
}

// scaling prints what ten times the statement costs, in time and in bytes allocated.
func scaling(t *table) {
	shapes := []struct {
		name string
		make func(int) edit
		size int
	}{{"columns", wideTable, 100}, {"joined sources", longJoin, 10}, {"struct depth", deepStruct, 10}, {"ORs", longFilter, 5000}}
	header := []string{"Time / memory"}
	for _, shape := range shapes {
		header = append(header, fmt.Sprintf("%d → %d %s", shape.size, 10*shape.size, shape.name))
	}
	t.header(header...)
	for _, c := range definitionCalls {
		if wanted(c.name) {
			row := []string{c.name}
			for _, shape := range shapes {
				_, cell := growth(c.on(shape.make(shape.size)), c.on(shape.make(10*shape.size)))
				row = append(row, cell)
			}
			t.row(row...)
		}
	}
}

// sizes prints the calls on whole scripts, and what ten times the script costs.
func sizes(t *table) {
	shapes := []struct {
		name string
		make func(scale int) (old, updated string)
	}{
		{"objects", func(scale int) (string, string) { return pipeline(600*scale, 18) }},
		{"columns", func(scale int) (string, string) { return pipeline(600, 18*scale) }},
		{"chained types", chainedTypes}, {"chained types in use", usedTypes}, {"SETs", manySettings},
	}
	header := []string{"Call", "600 objects of 18 columns"}
	for _, shape := range shapes {
		header = append(header, "10 × "+shape.name)
	}
	t.header(header...)
	for _, c := range []struct {
		name string
		call func(old, updated string)
	}{
		{"normalize", func(old, _ string) { must(normalize.String(old)) }},
		{"format", func(old, _ string) { must(format.String(old)) }},
		{"check", func(old, _ string) { checker.String(old) }},
		{"diff", func(old, updated string) { must(diff.Compare(old, updated)) }},
		{"plan", func(old, updated string) { must(plan.New(must(script.Parse(old)), must(script.Parse(updated)))) }},
		{"plan from nothing", func(old, _ string) { must(plan.New(script.Of(), must(script.Parse(old)))) }},
	} {
		if !wanted(c.name) {
			continue
		}
		row := []string{c.name}
		for i, shape := range shapes {
			on := func(scale int) func() {
				old, updated := shape.make(scale)
				return func() { c.call(old, updated) }
			}
			base, cell := growth(on(1), on(10))
			if i == 0 {
				row = append(row, base.time())
			}
			row = append(row, cell)
		}
		t.row(row...)
	}
}

// chainedTypes returns types that each hold the one before, and the same with the innermost edited.
func chainedTypes(scale int) (old, updated string) {
	old = "create type t0 as int;\n" + list(150*scale, "\n", func(i int) string {
		return fmt.Sprintf("create type t%d as struct<n int, inner_%[1]d t%d>;", i+1, i)
	})
	return old, strings.Replace(old, "as int", "as bigint", 1)
}

// usedTypes is chainedTypes with a stream of each type. Written out, ten times as many are a hundred times as long.
func usedTypes(scale int) (old, updated string) {
	users := list(150*scale, "\n", func(i int) string {
		return fmt.Sprintf("create stream s%d (v t%[1]d) with (kafka_topic='s%[1]d', value_format='json', partitions=1);", i)
	})
	old, updated = chainedTypes(scale)
	return old + users, updated + users
}

// manySettings returns queries that each have a SET before them, and the same with one edited.
func manySettings(scale int) (old, updated string) {
	old = declared("raw", 4) + list(300*scale, "\n", func(i int) string {
		return fmt.Sprintf("set 'max.poll.records'='%d'; create stream q%[1]d as select * from raw where field_1 > %[1]d;", i+1)
	})
	return old, strings.Replace(old, "> 1;", "> 2;", 1)
}
