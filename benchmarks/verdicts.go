package main

import (
	"fmt"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/ksqldiff/ksqldiff/catalog"
	checker "github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

const shop = `
create stream orders (id int key, name string, total double, region string, customer_id int, status string)
  with (kafka_topic='orders', value_format='json', partitions=1);
create table customers (id int primary key, name string, city string) with (kafka_topic='customers', value_format='json', partitions=1);
create stream parcels (depot_code string, carrier string, delivered_at bigint, promised_at bigint, collected_at bigint, attempts int,
  status string, weight_grams int, surcharge double, base_price double, oversized boolean)
  with (kafka_topic='parcels', format='json', partitions=1);
create table depots (code string primary key, discount_rate double, country string, postcode string)
  with (kafka_topic='depots', format='json', partitions=1);
create table carriers (name string primary key, suspended_at bigint) with (kafka_topic='carriers', format='json', partitions=1);`

// editSets returns edits of queries. The recorded ones are cut in two, so that whoever
// tunes to one half can see what the other says.
func editSets() (names []string, sets map[string][]edit) {
	written := func(head, query, from, to string) []edit {
		return []edit{{context: shop, old: head + query, updated: head + strings.Replace(query, from, to, 1)}}
	}
	sets = map[string][]edit{
		"short SELECT": written("create stream o as ", shortSelect, "100", "200"),
		"join":         written("create stream o as ", strings.Replace(joinSelect, "o.id,", "o.customer_id,", 1), "5000", "6000"),
		"report":       written("create table o as ", reportSelect, "25", "30"),
	}
	names = []string{"short SELECT", "join", "report", "recorded, even", "recorded, odd", "published, filter added"}
	for i, pair := range rows[corpus.Pair]("pairs.jsonl") {
		for _, e := range pair.Edits {
			sets[names[3+i%2]] = append(sets[names[3+i%2]], edit{context: strings.Join(pair.Context, "\n"), old: pair.Old, updated: e.New})
		}
	}
	for _, run := range rows[corpus.Run]("published.jsonl") {
		context := ""
		for _, s := range run.Statements {
			text := strings.TrimRight(emitClause.ReplaceAllString(s.Written, ""), "; \n")
			if strings.HasPrefix(run.Version, "7") && s.Schema != "" && strings.Count(strings.ToUpper(text), "FROM") == 1 {
				sets[names[5]] = append(sets[names[5]], edit{context: context, old: text, updated: text + " WHERE 1 < 2"})
			}
			context += s.Stored + ";\n"[strings.Count(s.Stored[len(s.Stored)-1:], ";"):]
		}
	}
	return names, sets
}

// verdicts prints how much faster a whole check or comparison is than Vitess's parse and
// print of just the SELECTs.
func verdicts(t *table) {
	t.header("Edits", "Compare", "Allocations", "Vitess (goal 2x)", "check", "Allocations", "Vitess (goal 2x)")
	vitess := must(sqlparser.New(sqlparser.Options{}))
	names, sets := editSets()
	for _, name := range names {
		type ready struct {
			edit
			known              *catalog.Catalog
			oldQuery, newQuery string
		}
		var edits []ready
		catalogs := map[string]*catalog.Catalog{}
		for _, e := range sets[name] {
			if catalogs[e.context] == nil {
				catalogs[e.context], _ = catalog.Parse(e.context)
			}
			r := ready{e, catalogs[e.context], selectOf(e.old), selectOf(e.updated)}
			_, oldErr := vitess.Parse(r.oldQuery)
			_, newErr := vitess.Parse(r.newQuery)
			if _, err := diff.Compare(e.old, e.updated); err == nil && oldErr == nil && newErr == nil && r.known != nil {
				edits = append(edits, r)
			}
		}
		if edits == nil || !wanted(name) {
			continue
		}
		each := func(call func(*ready)) func() {
			return func() {
				for i := range edits {
					call(&edits[i])
				}
			}
		}
		reprint := func(query string) { _ = sqlparser.String(must(vitess.Parse(query))) }
		costs := race(
			each(func(e *ready) { must(diff.Compare(e.old, e.updated, diff.WithCatalog(e.known))) }),
			each(func(e *ready) { reprint(e.oldQuery); reprint(e.newQuery) }),
			each(func(e *ready) { checker.String(e.updated, checker.WithCatalog(e.known)) }),
			each(func(e *ready) { reprint(e.newQuery) }))
		row, count := []string{fmt.Sprintf("%s (%d)", name, len(edits))}, float64(len(edits))
		for i := 0; i < len(costs); i += 2 {
			row = append(row, cost{nanoseconds: costs[i].nanoseconds / count}.time(), fmt.Sprintf("%.1f", costs[i].allocations/count),
				ratio(costs[i+1].nanoseconds, costs[i].nanoseconds))
		}
		t.row(row...)
	}
}
