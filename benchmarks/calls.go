package main

import (
	"log"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/normalize"
)

// call is a public call on one definition, with the texts that it reads.
type call struct {
	name   string
	inputs func(edit) []string
	run    func(e edit, known diff.Option)
}

func old(e edit) []string          { return []string{e.old} }
func oldAndNew(e edit) []string    { return []string{e.old, e.updated} }
func oldAndStored(e edit) []string { return []string{e.old, e.stored} }

var definitionCalls = []call{
	{"normalize", old, func(e edit, _ diff.Option) { must(normalize.String(e.old)) }},
	{"Equal", oldAndNew, func(e edit, _ diff.Option) { must(diff.Equal(e.old, e.updated)) }},
	{"Matches", oldAndStored, func(e edit, _ diff.Option) {
		if !must(diff.Matches(e.old, e.stored)) {
			log.Fatalf("no match: %.200s", e.old)
		}
	}},
	{"key", old, func(e edit, _ diff.Option) { must(identity.KeyOf(e.old)) }},
	{"fingerprint", old, func(e edit, _ diff.Option) { must(identity.FingerprintOf(e.old)) }},
	{"diff", oldAndNew, func(e edit, _ diff.Option) { must(diff.Compare(e.old, e.updated)) }},
	{"diff with catalog", oldAndNew, func(e edit, known diff.Option) { must(diff.Compare(e.old, e.updated, known)) }},
	{"format", old, func(e edit, _ diff.Option) { must(format.String(e.old)) }},
}

// on returns a function that makes the call on each edit.
func (c call) on(edits ...edit) func() {
	catalogs := make([]diff.Option, len(edits))
	for i, e := range edits {
		catalogs[i] = diff.WithCatalog(must(catalog.Parse(e.context)))
	}
	return func() {
		for i, e := range edits {
			c.run(e, catalogs[i])
		}
	}
}

func recordedEdits() (edits []edit) {
	for _, pair := range rows[corpus.Pair]("pairs.jsonl") {
		edits = append(edits, edit{strings.Join(pair.Context, "\n"), pair.Old, pair.Stored, pair.Edits[len(pair.Edits)-1].New})
	}
	return edits
}

// calls prints each call's time as a multiple of normalizing its inputs.
func calls(t *table) {
	sets := []struct {
		name  string
		edits []edit
	}{
		{"recorded pairs", recordedEdits()}, {"3-way join", []edit{longJoin(3)}}, {"40-way join", []edit{longJoin(40)}},
		{"500 columns", []edit{wideTable(500)}}, {"struct 30 deep", []edit{deepStruct(30)}}, {"1,000 ORs", []edit{longFilter(1000)}},
	}
	if sets[0].edits == nil {
		sets = sets[1:]
	}
	header := []string{"Call"}
	for _, set := range sets {
		header = append(header, set.name)
	}
	t.header(header...)
	for _, c := range definitionCalls {
		if !wanted(c.name) {
			continue
		}
		row := []string{c.name}
		for _, set := range sets {
			var inputs []string
			for _, e := range set.edits {
				inputs = append(inputs, c.inputs(e)...)
			}
			costs := race(c.on(set.edits...), func() {
				for _, sql := range inputs {
					must(normalize.String(sql))
				}
			})
			if c.name == "normalize" {
				row = append(row, cost{nanoseconds: costs[0].nanoseconds / float64(len(set.edits))}.time())
			} else {
				row = append(row, ratio(costs[0].nanoseconds, costs[1].nanoseconds))
			}
		}
		t.row(row...)
	}
}
