package catalog

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// FunctionKind says how a function takes part in a query.
type FunctionKind uint8

// The kinds of function.
const (
	ScalarFunction FunctionKind = iota + 1
	AggregateFunction
	TableFunction
)

// Function describes a function to a catalog; see [Settings.Functions].
type Function struct {
	Kind FunctionKind
	// Result gives the type of a call from the types of its arguments, any of
	// which may be nil. A lambda counts as the type of its body. It returns nil
	// if it cannot tell.
	Result func(arguments []*Type) *Type
}

// Returning is the [Function.Result] of a function that has one result type.
func Returning(t *Type) func([]*Type) *Type { return func([]*Type) *Type { return t } }

// builtins holds every function that ksqlDB ships, grouped by result.
var builtins = sync.OnceValue(func() map[string]Function {
	all := map[string]Function{}
	for _, group := range []struct {
		kind   FunctionKind
		result func([]*Type) *Type
		names  string
	}{
		{ScalarFunction, Returning(String), `
			ARRAY_JOIN CHR DATETOSTRING ELT ENCODE EXTRACTJSONFIELD FORMAT_DATE FORMAT_TIME FORMAT_TIMESTAMP
			FROM_BYTES INITCAP JSON_CONCAT LCASE MASK MASK_KEEP_LEFT MASK_KEEP_RIGHT MASK_LEFT MASK_RIGHT MD5
			REGEXP_EXTRACT REGEXP_REPLACE REPLACE TIMESTAMPTOSTRING TO_JSON_STRING TRIM UCASE UUID
			URL_DECODE_PARAM URL_ENCODE_PARAM URL_EXTRACT_FRAGMENT URL_EXTRACT_HOST URL_EXTRACT_PARAMETER
			URL_EXTRACT_PATH URL_EXTRACT_PROTOCOL URL_EXTRACT_QUERY`},
		{ScalarFunction, Returning(Double), `
			ACOS ASIN ATAN ATAN2 CBRT COS COSH COT DEGREES DOUBLE_FROM_BYTES EXP GEO_DISTANCE LN LOG PI POWER
			RADIANS RANDOM SIN SINH SQRT TAN TANH`},
		{ScalarFunction, Returning(Integer), `
			ARRAY_LENGTH FIELD INSTR INT_FROM_BYTES JSON_ARRAY_LENGTH LEN SIGN STRINGTODATE UNIX_DATE URL_EXTRACT_PORT`},
		{ScalarFunction, Returning(BigInt), "BIGINT_FROM_BYTES STRINGTOTIMESTAMP UNIX_TIMESTAMP"},
		{ScalarFunction, Returning(Boolean), "ARRAY_CONTAINS IS_JSON_STRING JSON_ARRAY_CONTAINS"},
		{ScalarFunction, Returning(Bytes), "TO_BYTES"},
		{ScalarFunction, Returning(Date), "DATEADD DATESUB FROM_DAYS PARSE_DATE"},
		{ScalarFunction, Returning(Time), "PARSE_TIME TIMEADD TIMESUB"},
		{ScalarFunction, Returning(Timestamp), "CONVERT_TZ FROM_UNIXTIME PARSE_TIMESTAMP TIMESTAMPADD TIMESTAMPSUB"},
		{ScalarFunction, Returning(Array(String)), "JSON_ITEMS JSON_KEYS MAP_KEYS REGEXP_EXTRACT_ALL REGEXP_SPLIT_TO_ARRAY"},
		{ScalarFunction, Returning(Map(String, String)), "JSON_RECORDS SPLIT_TO_MAP"},
		{ScalarFunction, first, "ABS ARRAY_DISTINCT ARRAY_REMOVE ARRAY_SORT AS_VALUE CEIL FILTER FLOOR SLICE"},
		{ScalarFunction, shared, "ARRAY_CONCAT ARRAY_EXCEPT ARRAY_INTERSECT ARRAY_UNION COALESCE IFNULL MAP_UNION NULLIF"},
		{ScalarFunction, elementOfFirst, "ARRAY_MAX ARRAY_MIN"},
		{ScalarFunction, stringOrBytes, "CONCAT CONCAT_WS"},
		{ScalarFunction, stringOrBytesByFirst, "LPAD RPAD SUBSTRING"},
		{ScalarFunction, func(a []*Type) *Type { return Array(stringOrBytesByFirst(a)) }, "SPLIT"},
		{ScalarFunction, func(a []*Type) *Type { return Array(elementOfFirst(a)) }, "MAP_VALUES"},
		{ScalarFunction, func(a []*Type) *Type { return Map(String, argument(a, 1).Element()) }, "AS_MAP"},
		{ScalarFunction, func(a []*Type) *Type { return argument(a, 1) }, "REDUCE"},
		{ScalarFunction, entries, "ENTRIES"},
		{ScalarFunction, extreme, "GREATEST LEAST"},
		{ScalarFunction, rounded, "ROUND TRUNC"},
		{ScalarFunction, series, "GENERATE_SERIES"},
		{ScalarFunction, transformed, "TRANSFORM"},

		{TableFunction, elementOfFirst, "EXPLODE"},
		{TableFunction, first, "CUBE_EXPLODE"},

		{AggregateFunction, Returning(BigInt), "COUNT COUNT_DISTINCT"},
		{AggregateFunction, Returning(Double), "AVG CORRELATION STDDEV_SAMP STDDEV_SAMPLE"},
		{AggregateFunction, Returning(Map(String, BigInt)), "HISTOGRAM"},
		{AggregateFunction, first, "ATTR MAX MIN SUM"},
		{AggregateFunction, elementOfFirst, "SUM_LIST"},
		{AggregateFunction, func(a []*Type) *Type { return Array(first(a)) }, "COLLECT_LIST COLLECT_SET TOPKDISTINCT"},
		{AggregateFunction, byOffset, "EARLIEST_BY_OFFSET LATEST_BY_OFFSET"},
		{AggregateFunction, topK, "TOPK"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			all[name] = Function{group.kind, group.result}
		}
	}
	return all
})

func argument(arguments []*Type, i int) *Type {
	if i >= len(arguments) {
		return nil
	}
	return arguments[i]
}

func first(arguments []*Type) *Type { return argument(arguments, 0) }

func elementOfFirst(arguments []*Type) *Type { return first(arguments).Element() }

// shared is for places where the server wants one type throughout, so that any
// known one tells it.
func shared(arguments []*Type) *Type {
	if i := slices.IndexFunc(arguments, (*Type).Known); i >= 0 {
		return arguments[i]
	}
	return nil
}

// stringOrBytes needs every argument, since a string literal can stand for BYTES.
func stringOrBytes(arguments []*Type) *Type {
	switch {
	case slices.Contains(arguments, Bytes):
		return Bytes
	case slices.ContainsFunc(arguments, func(t *Type) bool { return t.Base() == "" }):
		return nil
	}
	return String
}

func stringOrBytesByFirst(arguments []*Type) *Type { return stringOrBytes([]*Type{first(arguments)}) }

func entries(arguments []*Type) *Type {
	return Array(Struct(Field{"K", String}, Field{"V", elementOfFirst(arguments)}))
}

func extreme(arguments []*Type) *Type {
	var result *Type
	for _, t := range arguments {
		switch {
		case t == null || t == String && result != nil: // a literal takes the others' type
		case !t.Known():
			return nil
		case result == nil || result == String:
			result = t
		default:
			if result = widen(result, t); result == nil {
				return nil
			}
		}
	}
	return result
}

func rounded(arguments []*Type) *Type {
	t := first(arguments)
	switch {
	case t.Base() == decimalBase && len(arguments) == 1:
		return Decimal(t.precision-t.scale, 0)
	case t.Base() == decimalBase || !t.Known():
		return t
	case len(arguments) == 1:
		return BigInt
	}
	return Double
}

func series(arguments []*Type) *Type { return Array(widen(first(arguments), argument(arguments, 1))) }

func transformed(arguments []*Type) *Type {
	if len(arguments) == 3 {
		return Map(arguments[1], arguments[2])
	}
	return Array(argument(arguments, 1))
}

func byOffset(arguments []*Type) *Type {
	switch {
	case len(arguments) == 1 || argument(arguments, 1) == Boolean:
		return first(arguments)
	case argument(arguments, 1) == Integer:
		return Array(first(arguments))
	}
	return nil
}

func topK(arguments []*Type) *Type {
	if len(arguments) <= 2 {
		return Array(first(arguments))
	}
	fields := []Field{{"sort_col", arguments[0]}}
	for i, t := range arguments[1 : len(arguments)-1] {
		fields = append(fields, Field{"col" + strconv.Itoa(i), t})
	}
	return Array(Struct(fields...))
}
