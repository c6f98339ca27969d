package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

type statementSet struct {
	name       string
	statements []string
}

const (
	shortSelect = "select id, name, total from orders where total > 100 and region = 'north';"
	joinSelect  = `select o.id, o.total, c.name as customer, ucase(c.city) as city, o.total * 1.2 as gross
from orders o left join customers c on o.customer_id = c.id
where o.status in ('paid', 'shipped') and o.total between 10 and 5000 and c.name is not null;`
	reportSelect = `-- Delivery performance for each depot and carrier.
SELECT p.depot_code, p.carrier,
       COUNT(*) AS parcels,
       SUM(CASE WHEN p.delivered_at <= p.promised_at THEN 1 ELSE 0 END) AS on_time,
       SUM(CASE WHEN p.attempts > 1 AND p.status <> 'returned' THEN 1 ELSE 0 END) AS retried,
       AVG(p.weight_grams / 1000.0) AS mean_kilograms,
       MAX(p.delivered_at - p.collected_at) AS slowest,
       MIN(COALESCE(p.surcharge, 0) + p.base_price * (1 - d.discount_rate)) AS cheapest,
       CAST(SUM(p.base_price) AS DECIMAL(12, 2)) AS revenue,
       CONCAT(d.country, '-', SUBSTRING(d.postcode, 1, 3)) AS area
FROM parcels p
  INNER JOIN depots d ON p.depot_code = d.code
  LEFT JOIN carriers c ON p.carrier = c.name
WHERE p.status IN ('delivered', 'returned', 'lost')
  AND (p.weight_grams BETWEEN 50 AND 30000 OR p.oversized = TRUE)
  AND d.country NOT LIKE 'X%' AND c.suspended_at IS NULL
GROUP BY p.depot_code, p.carrier, CONCAT(d.country, '-', SUBSTRING(d.postcode, 1, 3))
HAVING COUNT(*) >= 25 AND SUM(p.base_price) > 1000;`
)

var fromSelect, emitClause = regexp.MustCompile(`(?is)\bselect\b.*`), regexp.MustCompile(`(?i)\s+emit\s+changes`)

// selectOf returns as much of a statement as another dialect's parser may read.
func selectOf(statement string) string {
	return emitClause.ReplaceAllString(fromSelect.FindString(statement), "")
}

// sharedSelects returns queries that the peers may read too. The recorded ones
// are many and different, so no branch predictor learns them by heart.
func sharedSelects() []statementSet {
	sets := []statementSet{{"short SELECT", []string{shortSelect}}, {"join", []string{joinSelect}}, {"report", []string{reportSelect}}}
	var recorded []string
	for _, run := range rows[corpus.Run]("published.jsonl") {
		for _, statement := range run.Statements {
			if text := selectOf(statement.Written); text != "" {
				recorded = append(recorded, text)
			}
		}
	}
	if recorded != nil {
		sets = append(sets, statementSet{"published queries", recorded})
	}
	return sets
}

// rows reads a corpus file, or returns nothing where there is no corpus.
func rows[T any](name string) (all []T) {
	dir := os.Getenv("KSQLDIFF_CORPUS")
	if dir == "" {
		dir = filepath.Join("..", "..", "shared", "corpus")
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return nil
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row T
		check(decoder.Decode(&row))
		all = append(all, row)
	}
	return all
}

// edit is a definition, the same in a server's words, and a change to it.
type edit struct{ context, old, stored, updated string }

func list(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

var columnTypes = []string{"VARCHAR", "INT", "BIGINT", "DOUBLE", "DECIMAL(10,2)", "BOOLEAN", "ARRAY<STRING>", "TIMESTAMP"}

func declared(name string, columns int) string {
	return fmt.Sprintf("create stream %s (id string key, %s) with (kafka_topic='%[1]s', value_format='json', partitions=3);\n", name,
		list(columns-1, ", ", func(i int) string { return fmt.Sprintf("field_%d %s", i, columnTypes[i%len(columnTypes)]) }))
}

func wideTable(columns int) edit {
	old := declared("wide", columns)
	return edit{old: old, stored: strings.Replace(old, "with (", "with (cleanup_policy='delete', key_format='KAFKA', ", 1),
		updated: strings.Replace(old, ") with", ", extra int) with", 1)}
}

func deepStruct(depth int) edit {
	text := func(leaf string) string {
		return "create stream deep (v " + strings.Repeat("struct<label string, child ", depth) + leaf + strings.Repeat(">", depth) +
			") with (kafka_topic='deep', format='json', partitions=1);"
	}
	return edit{old: text("int"), stored: text("integer"), updated: text("bigint")}
}

func longJoin(sources int) edit {
	text := func(qualifier func(int) string, filter int) string {
		return "create stream joined as select s0.id as id, " +
			list(sources, ", ", func(i int) string { return fmt.Sprintf("%sonly_%d as out_%[2]d", qualifier(i), i) }) + " from s0 " +
			list(sources-1, " ", func(i int) string { return fmt.Sprintf("left join s%d within 1 hour on s0.id = s%[1]d.id", i+1) }) +
			fmt.Sprintf(" where s0.amount > %d;", filter)
	}
	bare, qualified := func(int) string { return "" }, func(i int) string { return fmt.Sprintf("s%d.", i) }
	return edit{
		context: list(sources, "\n", func(i int) string {
			return fmt.Sprintf("create stream s%d (id string key, amount int, only_%[1]d int) with (kafka_topic='s%[1]d', value_format='json', partitions=1);", i)
		}),
		old: text(bare, 1), stored: text(qualified, 1), updated: text(bare, 2),
	}
}

func longFilter(terms int) edit {
	text := func(qualifier string, first int) string {
		return "create stream some as select * from events where " +
			list(terms, " or ", func(i int) string { return fmt.Sprintf("%sfield_1 = %d", qualifier, first+i) }) + ";"
	}
	return edit{declared("events", 8), text("", 0), text("events.", 0), text("", 1)}
}

// pipeline returns a script of n objects in random order, half of them queries,
// and the same script, shuffled again, with one filter edited.
func pipeline(n, columns int) (old, updated string) {
	statements := make([]string, n)
	for i := range statements {
		statements[i] = declared(fmt.Sprint("raw_", i), columns)
		if i%2 == 1 {
			statements[i] = fmt.Sprintf("create stream clean_%d as select id, %s from raw_%d where field_1 > %[1]d;\n",
				i, list(columns-1, ", ", func(i int) string { return fmt.Sprint("field_", i) }), i-1)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	shuffled := func() string {
		random.Shuffle(n, func(i, j int) { statements[i], statements[j] = statements[j], statements[i] })
		return strings.Join(statements, "")
	}
	return shuffled(), strings.Replace(shuffled(), "field_1 > 1;", "field_1 > 2;", 1)
}
