package main

import (
	"fmt"
	"math"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/deps"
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
		if row := []string{c.name}; wanted(c.name) {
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
	t.header("Call", "600 objects of 18 columns", "10 × objects: time / memory", "10 × columns: time / memory")
	for _, c := range []struct {
		name    string
		prepare func(old, updated string) func()
	}{
		{"normalize", func(old, _ string) func() { return func() { must(normalize.String(old)) } }},
		{"format", func(old, _ string) func() { return func() { must(format.String(old)) } }},
		{"script", func(old, _ string) func() { return func() { must(script.Parse(old)) } }},
		{"catalog", func(old, _ string) func() { return func() { must(catalog.Parse(old)) } }},
		{"Equal", func(old, updated string) func() { return func() { must(diff.Equal(old, updated)) } }},
		{"diff, from text", func(old, updated string) func() { return func() { must(diff.Compare(old, updated)) } }},
		{"plan, from text", func(old, updated string) func() {
			return func() { must(plan.New(must(script.Parse(old)), must(script.Parse(updated)))) }
		}},
		{"create order", func(old, _ string) func() {
			parsed := must(script.Parse(old))
			return func() { must(deps.New(parsed).CreateAll()) }
		}},
	} {
		if wanted(c.name) {
			small := c.prepare(pipeline(600, 18))
			base, objects := growth(small, c.prepare(pipeline(6000, 18)))
			_, columns := growth(small, c.prepare(pipeline(600, 180)))
			t.row(c.name, base.time(), objects, columns)
		}
	}
}
