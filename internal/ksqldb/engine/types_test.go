package engine_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
)

const typed = `CREATE STREAM src (k STRING KEY, n INT, l BIGINT, f DOUBLE, d DECIMAL(6, 2), e DECIMAL(4, 3), s STRING,
  ts TIMESTAMP, nums ARRAY<INT>, m MAP<STRING, BIGINT>) WITH (kafka_topic='src', value_format='JSON')`

// expectTypes takes, for each type, the expressions that have it.
func expectTypes(t *testing.T, before, after string, all map[string][]string) {
	t.Helper()
	known, _ := add(t, engine.Of(nil), typed)
	for want, expressions := range all {
		for _, expression := range expressions {
			_, d := add(t, known, before+" o AS SELECT k, "+expression+" x FROM src "+after)
			if got := withoutQuotes(d.Source.Column("X").Type.String()); got != want || len(d.Refusals()) > 0 {
				t.Errorf("%s: got %s %v, want %s", expression, got, d.Refusals(), want)
			}
		}
	}
}

func TestTypesOfLiteralsAndArithmetic(t *testing.T) {
	expectTypes(t, "CREATE STREAM", "", map[string][]string{
		"INTEGER":        {"2147483647", "-2147483648", "n / 2", "n % n", "-n", "ROWPARTITION"},
		"BIGINT":         {"2147483648", "n * l", "ROWTIME", "ROWOFFSET"},
		"DOUBLE":         {"1e0", "n + f", "d * f"},
		"STRING":         {"s + 'a'"},
		"DECIMAL(2, 1)":  {"1.5", "0.5", "-1.5"},
		"DECIMAL(8, 3)":  {"d + e", "e - d"},
		"DECIMAL(13, 2)": {"d + n"},
		"DECIMAL(22, 2)": {"d + l"},
		"DECIMAL(11, 5)": {"d * e"},
		"DECIMAL(14, 7)": {"d / e"},
		"DECIMAL(8, 6)":  {"1.5 / 1.5"},
		"DECIMAL(4, 3)":  {"d % e", "e % d"},
		"DECIMAL(6, 2)":  {"d % n", "-d"},
	})
}

func TestTypesOfLists(t *testing.T) {
	expectTypes(t, "CREATE STREAM", "", map[string][]string{
		"ARRAY<BIGINT>":                      {"ARRAY[n, NULL, l]", "ARRAY[n, '5000000000']"},
		"ARRAY<DOUBLE>":                      {"ARRAY[d, f]"},
		"ARRAY<DECIMAL(7, 3)>":               {"ARRAY[d, e]"},
		"ARRAY<STRING>":                      {"ARRAY[s, 1, TRUE]"},
		"ARRAY<TIMESTAMP>":                   {"ARRAY[s, ts]", "ARRAY[ts, s]"},
		"ARRAY<ARRAY<BIGINT>>":               {"ARRAY[nums, ARRAY[l]]"},
		"ARRAY<STRUCT<B STRING, A INTEGER>>": {"ARRAY[STRUCT(a := 1), STRUCT(b := 'x')]"},
		"MAP<STRING, BIGINT>":                {"MAP('a' := n, s := l)"},
		"BIGINT":                             {"m['a']", "STRUCT(a := l)->a"},
	})
}

func TestTypesOfCalls(t *testing.T) {
	expectTypes(t, "CREATE STREAM", "", map[string][]string{
		"DOUBLE": {
			"SIN(n)", "COS(l)", "TAN(f)", "ASIN(n)", "ACOS(n)", "ATAN(n)", "ATAN2(n, n)", "SINH(n)", "COT(d)", "SQRT(n)",
			"POWER(n, f)", "ROUND(f, 2)", "FLOOR(f)",
		},
		"INTEGER":             {"ABS(n)", "SIGN(f)", "EXPLODE(nums)", "COALESCE(n, 0, 1)", "LEN(s)"},
		"BIGINT":              {"ROUND(n)", "ROUND(f)", "REDUCE(m, l, (a, b, c) => a + c)"},
		"DECIMAL(6, 2)":       {"ABS(d)", "CEIL(d)", "ROUND(d, 1)"},
		"DECIMAL(4, 0)":       {"ROUND(d)"},
		"DECIMAL(7, 3)":       {"GREATEST(d, e)"},
		"ARRAY<STRING>":       {"TRANSFORM(nums, i => CAST(i AS STRING))", "MAP_KEYS(m)"},
		"MAP<STRING, DOUBLE>": {"TRANSFORM(m, (a, b) => a, (a, b) => b * f)"},

		"ARRAY<STRUCT<K STRING, V BIGINT>>": {"ENTRIES(m, TRUE)"},
		"ARRAY<STRUCT<K STRING, V DOUBLE>>": {"ENTRIES(MAP('a' := d), TRUE)"},
	})
}

func TestTypesOfAggregates(t *testing.T) {
	expectTypes(t, "CREATE TABLE", "GROUP BY k", map[string][]string{
		"DOUBLE":              {"AVG(n)", "AVG(l)", "AVG(f)", "STDDEV_SAMPLE(n)", "CORRELATION(n, n)"},
		"BIGINT":              {"COUNT(*)", "COUNT_DISTINCT(s)", "SUM(l)", "SUM(*)"},
		"INTEGER":             {"SUM(n)", "SUM_LIST(nums)", "LATEST_BY_OFFSET(n, FALSE)"},
		"DECIMAL(6, 2)":       {"SUM(d)", "MAX(d)"},
		"TIMESTAMP":           {"MIN(ts)"},
		"ARRAY<INTEGER>":      {"COLLECT_SET(n)", "TOPK(n, 2)", "EARLIEST_BY_OFFSET(n, 2)"},
		"MAP<STRING, BIGINT>": {"HISTOGRAM(s)"},

		"ARRAY<STRUCT<sort_col INTEGER, col0 STRING>>": {"TOPK(n, s, 2)"},
	})
}

func TestAnUnknownArgumentGivesATypeOnlyWhereAllFormsAgree(t *testing.T) {
	expectTypes(t, "CREATE STREAM", "", map[string][]string{
		"DOUBLE":   {"SIN(u(n))", "u(n) * f"},
		"INTEGER":  {"LEN(u(n))", "IFNULL(u(n), 0)"},
		"ARRAY<?>": {"ARRAY[ts, u(n)]"},
		"?":        {"ABS(u(n))", "ROUND(u(n))", "SUBSTRING(u(n), 1)", "u(n) + 1", "u(n) * d"},
	})
}
