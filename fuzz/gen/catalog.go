package gen

import (
	"fmt"
	"strconv"
	"strings"
)

// valueType is the type of a generated expression.
type valueType int

const (
	boolean valueType = iota
	integer
	double
	decimal
	varchar
	array
	dictionary
	structure
)

// shared holds the columns that every source has: two of a type, so that an edit
// can swap them, and some with awkward names.
var shared = [...]struct {
	declared string
	names    []string
}{
	boolean:    {"BOOLEAN", []string{"PAID", "FINAL"}},
	integer:    {"INT", []string{"QTY", "qty", "SIZE", "PARTITION"}},
	double:     {"DOUBLE", []string{"PRICE", "net `price`"}},
	decimal:    {"DECIMAL(8, 2)", []string{"TAX", "FEE"}},
	varchar:    {"STRING", []string{"NAME", "KEY", "größe", "EMIT"}},
	array:      {"ARRAY<INT>", []string{"SCORES", "RANKS"}},
	dictionary: {"MAP<STRING, DOUBLE>", []string{"RATES", "LIMITS"}},
	structure:  {"STRUCT<CITY STRING, `city` STRING>", []string{"HOME", "WORK"}},
}

// source is a stream or table of the catalog, with a BIGINT key and one STRING
// column that no other has.
type source struct{ kind, name, key, own string }

var (
	orders   = source{"STREAM", "ORDERS", "ORDER_ID", "ITEM"}
	payments = source{"STREAM", "pay-ments", "PAYMENT_ID", "CARD"}
	users    = source{"TABLE", "USERS", "USER_ID", "EMAIL"}
)

// input is a source in a FROM clause. Only a join has aliases.
type input struct {
	source
	alias string
}

// Catalog returns the script that defines what generated statements rely on.
func Catalog() string {
	var columns, script strings.Builder
	for _, group := range shared {
		for _, column := range group.names {
			fmt.Fprintf(&columns, ", %s %s", quote(column, "`"), group.declared)
		}
	}
	script.WriteString("CREATE TYPE ADDRESS AS STRUCT<STREET STRING, ZIP INT>;\n")
	for _, s := range []source{orders, payments, users} {
		key := "KEY"
		if s.kind == "TABLE" {
			key = "PRIMARY KEY"
		}
		fmt.Fprintf(&script, "CREATE %s `%s` (%s BIGINT %s, %s STRING%s) WITH (KAFKA_TOPIC='%[2]s', FORMAT='JSON', PARTITIONS=2);\n",
			s.kind, s.name, s.key, key, s.own, columns.String())
	}
	for _, sink := range []string{"ARCHIVE", "BACKUP"} {
		fmt.Fprintf(&script, "CREATE STREAM %s (ORDER_ID BIGINT KEY, TOTAL DOUBLE) WITH (KAFKA_TOPIC='%[1]s', FORMAT='JSON', PARTITIONS=2);\n", sink)
	}
	return script.String()
}

// newName invents a name for a column or a field. An edit changes it, at times
// only in case.
func (g *generator) newName() part {
	g.serial++
	stem := pick(g, "C", "TOTAL_", "_X", "Mixed", "TWO WORDS", "Ü", "A`B\"", "9")
	exact := stem + "N" + strconv.Itoa(g.serial)
	return g.edit("a name", name(exact), name(pick(g, strings.ToLower(exact), exact+"X")))
}

func (g *generator) dataType(depth int) part {
	choice := g.IntN(10)
	if depth == 0 {
		choice = 3 + g.IntN(7)
	}
	switch choice {
	case 0:
		element := g.dataType(depth - 1)
		return g.edit("remove ARRAY", either(sql("ARRAY < _ >", element), sql("_ ARRAY", element)), element)
	case 1:
		return sql("MAP < STRING|VARCHAR , _ >", g.dataType(depth-1))
	case 2:
		return sql("STRUCT < _ >", list(g.several(3, func() part { return sql("_ _", g.newName(), g.dataType(depth-1)) })...))
	case 3:
		return sql("DECIMAL ~( _ , _ )", g.count(10), g.count(0))
	case 4:
		return g.edit("a type", either(sql("STRING|VARCHAR"), sql("VARCHAR ( 10|STRING )")), sql("BYTES"))
	case 5:
		// No edit reaches a custom type: without a catalog, it matches any stored type.
		address := when(isStored, sql("STRUCT < STREET STRING , ZIP INTEGER >"), sql("ADDRESS"))
		return sql("STRUCT < _ _ >", g.newName(), address)
	}
	return g.words("a type", "INTEGER|INT", "BIGINT", "DOUBLE", "BOOLEAN", "BYTES", "DATE", "TIME", "TIMESTAMP")
}
