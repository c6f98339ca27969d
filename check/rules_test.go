package check_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
)

// twins is a rule with two statements in one text: each {a¦b} reads a in the one that has no
// problem, and b in the one that gets just the code.
type twins struct{ rule, text, code string }

var choice = regexp.MustCompile(`\{([^{}¦]*)¦([^{}]*)\}`)

func testTwins(t *testing.T, form string, all []twins) {
	t.Helper()
	c := known(t, catalog.Settings{})
	for _, test := range all {
		t.Run(test.rule, func(t *testing.T) {
			sql := fmt.Sprintf(form, test.text)
			expect(t, c, choice.ReplaceAllString(sql, "$1"), "")
			expect(t, c, choice.ReplaceAllString(sql, "$2"), test.code)
		})
	}
}

func TestRulesOfExpressions(t *testing.T) {
	testTwins(t, "CREATE STREAM x AS SELECT k, %s AS v FROM s;", []twins{
		{"a column exists", "{n¦nn}", "unknown_column"},
		{"a quoted name keeps its case", "{`N`¦`n`}", "unknown_column"},
		{"a field exists", "box->{w¦h}", "unknown_column"},
		{"only a struct has fields", "{box¦m}->w", "type_mismatch"},
		{"only containers have subscripts", "{nums¦t}[1]", "type_mismatch"},
		{"an index is no BIGINT column", "nums[{l + 1¦l}]", "type_mismatch"},
		{"an index is a number", "nums[{n¦t}]", "type_mismatch"},
		{"arrays count from 1", "nums[{1¦0}]", "never_matches?"},
		{"a map's index has its key's type", "m[{'1'¦1}]", "never_matches?"},
		{"strings are added, not subtracted", "t {+¦-} t", "type_mismatch"},
		{"a string is not added to a number", "t + {'1'¦1}", "type_mismatch"},
		{"times have no arithmetic", "{l¦ts} + 1", "type_mismatch"},
		{"only WHERE takes a string for a time", "ROWTIME > {1¦'2024'}", "type_mismatch"},
		{"a sign needs a number", "-{d¦t}", "type_mismatch"},
		{"only a DOUBLE is divided by zero", "{f¦n} / 0", "fails_on_records?"},
		{"there is no concatenation operator", "t {+¦||} t", "unsupported"},
		{"a column needs a type", "{CAST(NULL AS INT)¦NULL}", "untyped_null"},
		{"a field needs a type", "STRUCT(a := {1¦NULL})", "untyped_null"},
		{"fields have different names", "STRUCT(a := 1, {b¦a} := 2)", "bad_column"},
		{"a list needs a type", "ARRAY[NULL{, 1¦}]", "untyped_null"},
		{"a map's keys differ", "MAP('a' := 1, {'b'¦'a'} := 2)", "type_mismatch"},
		{"a later literal is converted", "ARRAY[{'a', 1¦1, 'a'}]", "type_mismatch"},
		{"a later column is not converted", "ARRAY[t, {1¦n}]", "type_mismatch"},
		{"a literal in a struct is converted", "ARRAY[STRUCT(a := 1), STRUCT(a := {'2'¦'x'})]", "type_mismatch"},
		{"a literal in an array is converted", "nums IN (ARRAY[{'2'¦'x'}])", "type_mismatch"},
		{"a literal in a map is converted", "m IN (MAP('a' := {'2'¦'x'}))", "type_mismatch"},
		{"the results of CASE have one type", "CASE WHEN b THEN {n¦l} ELSE 0 END", "type_mismatch"},
		{"and one precision", "CASE WHEN b THEN 1.5 ELSE {0.5¦10.5} END", "type_mismatch"},
		{"some result of CASE has a type", "CASE WHEN b THEN NULL {ELSE 1¦} END", "untyped_null"},
		{"WHEN needs a condition", "CASE WHEN {b¦n} THEN 1 END", "type_mismatch"},
		{"CASE has no operand", "CASE {WHEN n =¦n WHEN} 1 THEN 1 END", "unsupported"},
		{"a BOOLEAN is cast to no number", "CAST(b AS {STRING¦INT})", "bad_cast"},
		{"BYTES are cast to no STRING", "CAST({nums¦raw} AS STRING)", "bad_cast"},
		{"a STRING is cast to no container", "CAST(t AS {DATE¦ARRAY<INT>})", "bad_cast"},
		{"a DATE is cast to no TIME", "CAST({ts¦dt} AS TIME)", "bad_cast"},
		{"a DATE is cast to a TIMESTAMP", "CAST(dt AS {TIMESTAMP¦BIGINT})", "bad_cast"},
		{"containers are cast by element", "CAST(nums AS ARRAY<{DOUBLE¦BOOLEAN}>)", "bad_cast"},
		{"a LIKE is cast to no STRING", "CAST(t {=¦LIKE} 'a' AS STRING)", "bad_cast"},
		{"a cast string spells its type", "CAST({'12'¦'abc'} AS INT)", "fails_on_records?"},
		{"a cast number fits", "CAST({1.45¦12.4} AS DECIMAL(2, 1))", "fails_on_records?"},
		{"a scale is at most the precision", "CAST(n AS DECIMAL(4, {4¦5}))", "bad_type"},
		{"a type exists", "CAST(n AS {BIGINT¦LONG})", "unknown_type"},
	})
}

func TestRulesOfCalls(t *testing.T) {
	testTwins(t, "CREATE STREAM x AS SELECT k, %s AS v FROM s;", []twins{
		{"a function exists", "{UCASE¦UCAES}(t)", "unknown_function?"},
		{"a quoted name is in upper case", "{`ABS`¦`abs`}(n)", "unsupported"},
		{"the arguments are counted", "SUBSTRING(t{, 1¦})", "bad_arguments"},
		{"a number widens and never narrows", "{FROM_UNIXTIME(n)¦FROM_DAYS(l)}", "bad_arguments"},
		{"a string is taken for a time", "UNIX_TIMESTAMP({t¦l})", "bad_arguments"},
		{"a tie is refused", "ROUND({f¦n}, 2)", "bad_arguments"},
		{"NULL ties overloads", "{UCASE¦ABS}(NULL)", "bad_arguments"},
		{"a generic has one type", "IFNULL({n¦l}, 0)", "bad_arguments"},
		{"a generic result needs a type", "IFNULL({t¦NULL}, 'a')", "untyped_null"},
		{"a lambda keeps REDUCE's state", "REDUCE(nums, 0, (a, e) => a + {e¦l})", "bad_arguments"},
		{"a lambda has its function's parameters", "FILTER(m, {(a, e)¦e} => TRUE)", "bad_arguments"},
		{"and no more", "TRANSFORM(nums, {e¦(a, e, i)} => 1)", "bad_arguments"},
		{"a parameter has its element's type", "TRANSFORM(nums, e => e + {1¦'1'})", "type_mismatch"},
		{"a parameter is no column", "TRANSFORM(nums, {e¦n} => 1)", "bad_lambda"},
		{"nor an outer parameter", "TRANSFORM(nums, e => TRANSFORM(nums, {i¦e} => 1))", "bad_lambda"},
		{"a parameter is a Java name", "TRANSFORM(nums, {a_b¦`a-b`} => 1)", "bad_lambda"},
		{"a lambda's result has a type", "TRANSFORM(nums, e => {1¦NULL})", "untyped_null"},
		{"table functions are not nested", "EXPLODE({nums¦EXPLODE(ARRAY[nums])})", "unsupported"},
		{"nor in a CASE", "CASE WHEN b THEN {nums[1]¦EXPLODE(nums)} END", "unsupported"},
		{"a regular expression is balanced", "REGEXP_EXTRACT({'(?<=a)b'¦'(a'}, t)", "fails_on_records?"},
		{"a time pattern is Java's", "FORMAT_TIMESTAMP(ts, {'dd''T''HH'¦'ddTHH'})", "fails_on_records?"},
		{"a zone has no space", "CONVERT_TZ(ts, 'UTC', {'America/New_York'¦'New York'})", "fails_on_records?"},
		{"an encoding exists", "TO_BYTES(t, {'UTF8'¦'utf-8'})", "fails_on_records?"},
		{"a JSON path starts at the root", "EXTRACTJSONFIELD(t, {'$.a'¦'a'})", "fails_on_records?"},
		{"containers have no maximum", "ARRAY_MAX(ARRAY[{n¦box}])", "fails_on_records?"},
	})
}

func TestRulesOfConditions(t *testing.T) {
	testTwins(t, "CREATE STREAM x AS SELECT * FROM s WHERE %s;", []twins{
		{"WHERE needs a condition", "{b¦n}", "type_mismatch"},
		{"so does NOT", "NOT {b¦n}", "type_mismatch"},
		{"so does AND, unless it is decided", "n AND {FALSE¦TRUE}", "type_mismatch"},
		{"numbers are compared with numbers", "n = {1.5¦'1'}", "type_mismatch"},
		{"a DATE is compared with no TIME", "dt < {ts¦CAST(t AS TIME)}", "type_mismatch"},
		{"booleans have no order", "b {=¦<} TRUE", "type_mismatch"},
		{"nothing is compared with NULL", "t {IS¦=} NULL", "untyped_null"},
		{"unlike containers are never equal", "nums = ARRAY[{1¦'a'}]", "never_matches?"},
		{"under NOT a string on the left compiles", "NOT (t = {t¦n})", "fails_on_records?"},
		{"a number on the left does not", "NOT (n = {n¦t})", "type_mismatch"},
		{"arithmetic is not tested for NULL", "{d¦n} + 1 IS NULL", "unsupported"},
		{"no call stands before BETWEEN", "{n BETWEEN 1 AND LEN(t)¦LEN(t) BETWEEN 1 AND n}", "unsupported"},
		{"LIKE needs strings", "{t¦n} LIKE 'a'", "type_mismatch"},
		{"LIKE fails on NULL", "t LIKE {t¦NULL}", "fails_on_records?"},
		{"ESCAPE is no backslash", `t LIKE 'a' ESCAPE {'!'¦'\'}`, "unsupported"},
		{"a LIKE is compared with no BOOLEAN", "(t {=¦LIKE} 'a') = b", "type_mismatch"},
		{"IN converts a literal", "n IN ({'1'¦'a'})", "type_mismatch"},
		{"also to a BOOLEAN", "b IN ({'yes'¦'maybe'})", "type_mismatch"},
		{"IN needs a typed choice", "n IN (NULL{, 1¦})", "untyped_null"},
		{"IN takes no string for a TIMESTAMP", "ts {=¦IN} ('2024-01-01')", "unsupported"},
		{"IN takes a date for a sum", "dt {=¦IN} ('2024-01-01')", "never_matches?"},
		{"which may not compile", "dt {=¦IN} ('2024-08-01')", "unsupported"},
		{"a time has a T", "ts > '2024-01-01{T¦ }10:00:00'", "fails_on_records?"},
		{"also beside ROWTIME", "ROWTIME > '2024-01-01{T¦ }10:00:00'", "type_mismatch"},
		{"an aggregate is no filter", "{ABS¦SUM}(n) > 1", "bad_aggregate"},
		{"nor is a table function", "{ARRAY_MAX¦EXPLODE}(nums) > 1", "unsupported"},
	})
}

func TestRulesOfProjections(t *testing.T) {
	testTwins(t, "CREATE STREAM x AS SELECT %s;", []twins{
		{"a source exists", "* FROM {pay¦pays}", "unknown_source"},
		{"an alias hides its source", "{p¦pay}.id, amt FROM pay p", "unknown_column"},
		{"the key is selected", "{k, ¦}n FROM s", "key_not_selected"},
		{"once", "k, {AS_VALUE(k)¦k} AS again, n FROM s", "bad_key"},
		{"beside a value", "k{, n¦} FROM s", "bad_column"},
		{"names are unique", "k, n, l AS {l¦n} FROM s", "bad_column"},
		{"even over registry columns", "a, b AS {c¦a} FROM avro", "bad_column"},
		{"a system column gets another name", "k, ROWTIME{ AS t¦} FROM s", "bad_column"},
		{"in any case", "k, n AS {`rowkey`¦`rowtime`} FROM s", "bad_column"},
		{"a name has no outer space", "k, n AS {`a b`¦`a `} FROM s", "bad_column"},
		{"only a struct is expanded", "k, {box¦m}->* FROM s", "type_mismatch"},
		{"window bounds need a window", "*, WINDOWSTART AS since FROM {hourly¦pay}", "unknown_column"},
		{"a new key is selected", "{n, ¦}k FROM s PARTITION BY n", "key_not_selected"},
		{"even from registry columns", "{a, ¦}b FROM avro PARTITION BY a", "key_not_selected"},
		{"a key is no alias", "n AS a, k FROM s PARTITION BY {n¦a}", "unknown_column"},
		{"a key has an expression once", "* FROM avro PARTITION BY a, {b¦a}", "bad_key"},
		{"NULL stands alone", "* FROM s PARTITION BY NULL{¦, n}", "bad_key"},
		{"KAFKA holds one key column", "* FROM s PARTITION BY n{¦, l}", "format_mismatch"},
		{"and no BOOLEAN", "* FROM s PARTITION BY {n¦b}", "format_mismatch"},
		{"a windowed stream keeps its key", "* FROM hourly PARTITION BY {hk¦h}", "unsupported"},
		{"there is no LIMIT", "* FROM s{¦ LIMIT 1}", "unsupported"},
		{"HAVING alone is ignored", "* FROM s {WHERE¦HAVING} n > 1", "ignored_clause?"},
		{"EMIT FINAL needs a window", "* FROM s EMIT {CHANGES¦FINAL}", "bad_window"},
		{"a table yields no stream", "* FROM {pay¦users}", "wrong_kind"},
	})
}

func TestRulesOfTables(t *testing.T) {
	testTwins(t, "CREATE TABLE x AS SELECT %s;", []twins{
		{"a stream yields no table", "* FROM {users¦pay}", "wrong_kind"},
		{"a table keeps its key", "* FROM users PARTITION BY {uid¦name}", "unsupported"},
		{"a table is not exploded", "cid, {ARRAY_MAX¦EXPLODE}(zips) z FROM cities", "unsupported"},
		{"an aggregate needs groups", "k, COUNT(*) FROM s{ GROUP BY k¦}", "bad_aggregate"},
		{"groups need an aggregate", "k, LEN(k) FROM s GROUP BY k{ HAVING COUNT(*) > 1¦}", "bad_aggregate"},
		{"aggregates are not nested", "k, SUM({ABS¦MAX}(n)) FROM s GROUP BY k", "bad_aggregate"},
		{"a column is grouped", "k, {MAX(n)¦n}, COUNT(*) FROM s GROUP BY k", "ungrouped_column"},
		{"also in HAVING", "k, COUNT(*) FROM s GROUP BY k HAVING {k¦t} = 'a'", "ungrouped_column"},
		{"as it is written", "n + 1, {n + 1¦1 + n} + COUNT(*) FROM s GROUP BY n + 1", "ungrouped_column"},
		{"before any aggregate", "-n, {-n + COUNT(*)¦COUNT(*) + -n} FROM s GROUP BY -n", "ungrouped_column"},
		{"GROUP BY counts no items", "k, COUNT(*) FROM s GROUP BY {k¦1}", "key_not_selected"},
		{"HAVING knows no alias", "k, COUNT(*) c FROM s GROUP BY k HAVING {COUNT(*)¦c} > 1", "unknown_column"},
		{"groups are not partitioned", "k, COUNT(*) FROM s GROUP BY k{¦ PARTITION BY k}", "unsupported"},
		{"nor exploded", "k, COUNT(*), {ARRAY_MAX¦EXPLODE}(ARRAY[1]) FROM s GROUP BY k", "unsupported"},
		{"an aggregate casts nothing", "k, AVG({f¦d}) FROM s GROUP BY k", "bad_arguments"},
		{"its argument has a type", "k, COUNT({1¦NULL}) FROM s GROUP BY k", "untyped_null"},
		{"its later arguments are literals", "k, TOPK(n, {2¦1 + 1}) FROM s GROUP BY k", "bad_arguments"},
		{"a count is at least 1", "k, LATEST_BY_OFFSET(n, {1¦0}) FROM s GROUP BY k", "bad_arguments"},
		{"the top 0 crashes", "k, TOPK(n, {1¦0}) FROM s GROUP BY k", "fails_on_records?"},
		{"over a table it can be undone", "name, {SUM¦MAX}(city) FROM users GROUP BY name", "bad_aggregate"},
		{"DELIMITED holds plain state", "ck, {MAX¦AVG}(c) FROM csv GROUP BY ck", "format_mismatch"},
		{"KAFKA values are not grouped", "ROWTIME t, COUNT(*) FROM {csv¦bare} GROUP BY ROWTIME", "unsupported"},
		{"a windowed key is no group", "{h¦hk}, COUNT(*) FROM hourly GROUP BY {h¦hk}", "bad_window"},
		{"a bound is not aggregated", "h, MAX({ROWTIME¦WINDOWEND}) FROM hourly GROUP BY h", "bad_window"},
	})
}

func TestRulesOfWindows(t *testing.T) {
	testTwins(t, "CREATE TABLE x AS SELECT k, COUNT(*) FROM s WINDOW %s;", []twins{
		{"a window needs groups", "SESSION (1 HOUR){ GROUP BY k¦}", "bad_window"},
		{"its size is above 0", "TUMBLING (SIZE {1¦0} MILLISECONDS) GROUP BY k", "bad_window"},
		{"it advances", "HOPPING (SIZE 1 HOUR, ADVANCE BY {1¦0} MINUTES) GROUP BY k", "bad_window"},
		{"by at most its size", "HOPPING (SIZE 1 HOUR, ADVANCE BY {60¦61} MINUTES) GROUP BY k", "bad_window"},
		{"its grace is not negative", "SESSION (1 HOUR, GRACE PERIOD {0¦-1} HOURS) GROUP BY k", "bad_window"},
		{"it is kept past its grace", "SESSION (1 DAY, RETENTION {3¦2} DAYS, GRACE PERIOD 2 DAYS) GROUP BY k", "bad_window"},
		{"which fills up a day", "TUMBLING (SIZE 1 HOUR, RETENTION {24¦23} HOURS) GROUP BY k", "bad_window"},
		{"unless it is final", "TUMBLING (SIZE 1 HOUR, RETENTION 1 HOUR) GROUP BY k{ EMIT FINAL¦}", "bad_window"},
		{"its bounds are not tested", "SESSION (1 HOUR) WHERE {ROWTIME¦WINDOWEND} > 0 GROUP BY k", "bad_window"},
	})
}

func TestRulesOfJoins(t *testing.T) {
	testTwins(t, "CREATE STREAM x AS SELECT %s;", []twins{
		{"streams need WITHIN", "* FROM s JOIN pay{ WITHIN 1 HOUR¦} ON k = id", "missing_within"},
		{"a table takes none", "* FROM s JOIN users{¦ WITHIN 1 HOUR} ON k = uid", "bad_join"},
		{"its span is not negative", "* FROM s JOIN pay WITHIN (1 HOUR, {-60¦-61} MINUTES) ON k = id", "bad_join"},
		{"an outer join waits", "* FROM s LEFT JOIN pay WITHIN 1 DAY{ GRACE PERIOD 1 DAY¦} ON k = id", "no_grace_period?"},
		{"ON is an equality", "* FROM s JOIN users ON k {=¦<} uid", "bad_join"},
		{"of one type", "* FROM s JOIN pay WITHIN 1 HOUR ON {f¦n} = amt", "bad_join"},
		{"between two sources", "* FROM s JOIN pay WITHIN 1 HOUR ON {k¦id} = id", "bad_join"},
		{"one on each side", "* FROM s JOIN pay WITHIN 1 HOUR ON k + {t¦id} = id", "bad_join"},
		{"and none that comes later", "* FROM s JOIN users ON {k¦vid} = uid JOIN vips ON k = vid", "bad_join"},
		{"a source is named once", "* FROM s JOIN {pay¦s} p WITHIN 1 HOUR ON s.k = p.{id¦k}", "bad_join"},
		{"a table is joined on its key", "* FROM s JOIN users ON k = {uid¦name}", "bad_join"},
		{"even with registry columns", "* FROM avro JOIN users ON a = {uid¦name}", "bad_join"},
		{"which hide no misspelt column", "users.{name¦naem} FROM avro JOIN users ON a = uid", "unknown_column"},
		{"a stream is kept by no table", "* FROM s {LEFT¦RIGHT} JOIN users ON k = uid", "bad_join"},
		{"the stream comes first", "* FROM {s JOIN users¦users JOIN s} ON k = uid", "bad_join"},
		{"partitions are equal", "* FROM s JOIN {pay¦wide} WITHIN 1 HOUR ON k = {id¦wid}", "unequal_partitions"},
		{"KAFKA values are not joined", "* FROM {pay¦bare} JOIN users ON {id¦bk} = uid", "unsupported"},
		{"a shared column is qualified", "k, {s.¦}ROWTIME AS at_ms FROM s JOIN users ON k = uid", "ambiguous_column"},
		{"either side's key is selected", "{uid¦k}, name FROM s JOIN users ON t = uid", "key_not_selected"},
		{"a computed key is ROWKEY", "{ROWKEY, ¦}n FROM s JOIN pay WITHIN 1 DAY ON -f = -amt", "key_not_selected"},
		{"no other is", "k, {n¦ROWKEY} FROM s JOIN users ON k = uid", "unknown_column"},
		{"windows meet windows", "* FROM {pay¦hourly} JOIN s WITHIN 1 DAY ON {id¦hk} = k", "bad_join"},
	})
	testTwins(t, "CREATE TABLE x AS SELECT %s;", []twins{
		{"a foreign key is not outer", "* FROM users {LEFT¦FULL} JOIN cities ON city = cid", "bad_join"},
		{"and comes first", "* FROM users JOIN vips ON uid = vid{¦ JOIN cities ON city = cid}", "bad_join"},
		{"its rows fit the left format", "{uid¦vid}, 1 FROM {users¦vips} JOIN cities ON {city¦level} = cid",
			"format_mismatch"},
		{"ROWKEY is no group", "{name¦ROWKEY}, COUNT(*) FROM users FULL JOIN vips ON uid = vid GROUP BY {name¦ROWKEY}",
			"unknown_column"},
	})
	testTwins(t, "CREATE STREAM o (ok STRING KEY, o STRING) WITH (KAFKA_TOPIC='o', VALUE_FORMAT='JSON', %s;", []twins{
		{"windows are of one size", "WINDOW_TYPE='TUMBLING', WINDOW_SIZE='{60¦30} MINUTES');" +
			"CREATE STREAM x AS SELECT * FROM hourly JOIN o WITHIN 1 DAY ON hk = ok", "bad_join"},
		{"unless the left key has a schema", "KEY_FORMAT='{AVRO¦JSON}', WINDOW_TYPE='HOPPING', WINDOW_SIZE='1 DAY');" +
			"CREATE STREAM x AS SELECT * FROM o JOIN hourly WITHIN 1 DAY ON hk = ok", "bad_join"},
		{"but a session meets a session", "KEY_FORMAT='AVRO', WINDOW_TYPE={'HOPPING', WINDOW_SIZE='1 DAY'¦'SESSION'});" +
			"CREATE STREAM x AS SELECT * FROM o JOIN hourly WITHIN 1 DAY ON hk = ok", "bad_join"},
		{"a later join meets the partitions before it", "PARTITIONS={8¦2});" +
			"CREATE STREAM x AS SELECT * FROM avro JOIN o WITHIN 1 DAY ON a = ok JOIN wide WITHIN 1 DAY ON ok = wid",
			"unequal_partitions"},
		{"windows always join on keys", "KEY_FORMAT='AVRO', WINDOW_TYPE='HOPPING', WINDOW_SIZE='1 DAY');" +
			"CREATE STREAM x AS SELECT * FROM o JOIN hourly WITHIN 1 DAY ON ok = {hk¦CAST(h AS STRING)}", "bad_join"},
	})
}

func TestRulesOfColumns(t *testing.T) {
	testTwins(t, "CREATE %s, KAFKA_TOPIC='x');", []twins{
		{"a stream's key is not primary", "STREAM x (a INT {¦PRIMARY }KEY) WITH (FORMAT='JSON'", "bad_key"},
		{"a table has a key", "TABLE x (a INT{ PRIMARY KEY¦}, b INT) WITH (FORMAT='JSON'", "bad_key"},
		{"which a value's schema lacks", "TABLE x WITH ({¦VALUE_}FORMAT='AVRO'", "bad_key?"},
		{"for certain under KAFKA", "TABLE x WITH (VALUE_FORMAT='AVRO', KEY_FORMAT='{AVRO¦KAFKA}'", "bad_key"},
		{"a window has a key", "STREAM x (a INT{ KEY¦}) WITH (WINDOW_TYPE='SESSION', FORMAT='JSON'", "bad_key"},
		{"a SOURCE table has a value", "{¦SOURCE }TABLE x (a INT PRIMARY KEY) WITH (FORMAT='JSON'", "bad_column"},
		{"only a schema supplies columns", "STREAM x WITH (VALUE_FORMAT='{JSON_SR¦JSON}'", "bad_column"},
		{"or its ID", "STREAM x {¦(a INT)} WITH (VALUE_FORMAT='AVRO', VALUE_SCHEMA_ID=1", "bad_property"},
		{"no system column is declared", "STREAM x ({rowkey¦rowoffset} INT) WITH (FORMAT='JSON'", "bad_column"},
		{"a header is BYTES", "STREAM x (a INT, h {BYTES¦STRING} HEADER('h')) WITH (FORMAT='JSON'", "bad_column"},
		{"and read once", "STREAM x (g BYTES HEADER('{g¦h}'), h BYTES HEADER('h')) WITH (FORMAT='JSON'", "bad_column"},
		{"HEADERS has its type", "STREAM x (h ARRAY<STRUCT<key STRING, value {BYTES¦INT}>> HEADERS) WITH (FORMAT='JSON'",
			"bad_column"},
		{"KAFKA holds one column", "STREAM x (a INT{¦, b INT}) WITH (FORMAT='KAFKA'", "format_mismatch"},
		{"and no DECIMAL", "STREAM x (a {DOUBLE¦DECIMAL(2, 1)}) WITH (FORMAT='KAFKA'", "format_mismatch"},
		{"NONE holds none", "STREAM x (a INT{¦ KEY}) WITH (VALUE_FORMAT='JSON', KEY_FORMAT='NONE'", "format_mismatch"},
		{"DELIMITED holds no container", "STREAM x (a INT{¦ ARRAY}) WITH (FORMAT='DELIMITED'", "format_mismatch"},
		{"a map's keys are strings", "STREAM x (a ARRAY<MAP<{STRING¦INT}, INT>>) WITH (FORMAT='JSON'", "format_mismatch"},
		{"no key holds a map", "STREAM x (a STRUCT<m MAP<STRING, INT>>{¦ KEY}) WITH (FORMAT='JSON'", "format_mismatch"},
		{"an Avro name has no dash", "STREAM x (`a{é¦-}b` INT) WITH (VALUE_FORMAT='AVRO'", "format_mismatch"},
		{"unless it is a lone key's", "STREAM x (`a-b` INT KEY{¦, c INT KEY}) WITH (FORMAT='AVRO'", "format_mismatch"},
		{"its dot is an underscore", "STREAM x (`A.B` INT, {a_c¦a_b} INT) WITH (VALUE_FORMAT='AVRO'", "format_mismatch"},
		{"a Protobuf name is ASCII", "STREAM x (a STRUCT<`{e¦é}` INT>) WITH (VALUE_FORMAT='PROTOBUF'", "format_mismatch"},
		{"its arrays are flat", "STREAM x (a INT ARRAY{¦ ARRAY}) WITH (VALUE_FORMAT='PROTOBUF'", "format_mismatch"},
	})
}

func TestRulesOfProperties(t *testing.T) {
	const json = "KAFKA_TOPIC='x', VALUE_FORMAT='JSON', "
	testTwins(t, "CREATE STREAM x (k INT KEY, t STRING, l BIGINT) WITH (%s);", []twins{
		{"a topic is named", "{KAFKA_TOPIC='x', ¦}FORMAT='JSON'", "missing_property"},
		{"as Kafka allows", "KAFKA_TOPIC='a{.¦ }b', FORMAT='JSON'", "bad_property"},
		{"a server may have a default format", "KAFKA_TOPIC='x', {VALUE¦KEY}_FORMAT='JSON'", "missing_property?"},
		{"a format exists", "KAFKA_TOPIC='x', VALUE_FORMAT='{ Json ¦JSNO}'", "bad_property"},
		{"FORMAT stands alone", json + "{KEY_¦}FORMAT='JSON'", "bad_property"},
		{"a property exists", json + "{PARTITIONS¦PARTITONS}=1", "unknown_property"},
		{"in this statement", json + "{SOURCE_CONNECTOR¦QUERY_ID}='q'", "unknown_property"},
		{"PARTITIONS is whole", json + "PARTITIONS={'3'¦1.0}", "bad_property"},
		{"and not 0", json + "PARTITIONS={-1¦0}", "bad_property"},
		{"RETENTION_MS is at least -1", json + "RETENTION_MS={-1¦-2}", "bad_property"},
		{"CLEANUP_POLICY is not chosen", json + "{REPLICAS=1¦CLEANUP_POLICY='compact'}", "bad_property"},
		{"but may be pasted", json + "{REPLICAS=1¦CLEANUP_POLICY='delete'}", "stored_text?"},
		{"a delimiter needs DELIMITED", "KAFKA_TOPIC='x', FORMAT='{DELIMITED¦JSON}', VALUE_DELIMITER=';'", "bad_property"},
		{"and is one character", "KAFKA_TOPIC='x', FORMAT='DELIMITED', VALUE_DELIMITER='{TAB¦tab}'", "bad_property"},
		{"a schema's name is valid", "KAFKA_TOPIC='x', FORMAT='AVRO', VALUE_SCHEMA_FULL_NAME='a.{B¦1}'", "bad_property"},
		{"only one value is wrapped", json + "{REPLICAS=1¦WRAP_SINGLE_VALUE=TRUE}", "bad_property"},
		{"TIMESTAMP names a column", json + "TIMESTAMP='{l¦ll}'", "bad_timestamp"},
		{"not a field", json + "TIMESTAMP='l{¦->a}'", "bad_timestamp"},
		{"nor an INT", json + "TIMESTAMP='{l¦k}'", "bad_timestamp"},
		{"a STRING needs a format", json + "TIMESTAMP='t'{, TIMESTAMP_FORMAT='yyyy'¦}", "bad_timestamp"},
		{"a BIGINT takes none", json + "TIMESTAMP='{t¦l}', TIMESTAMP_FORMAT='yyyy'", "bad_timestamp"},
		{"the format is Java's", json + "TIMESTAMP_FORMAT='{dd¦ddd}'", "bad_property"},
		{"a window's type exists", json + "WINDOW_TYPE='{session¦sliding}'", "bad_property"},
		{"it needs a size", json + "WINDOW_TYPE='{SESSION¦HOPPING}'", "missing_property"},
		{"but for a session", json + "WINDOW_TYPE='{HOPPING¦SESSION}', WINDOW_SIZE='1 HOUR'", "bad_property"},
		{"the size is above 0", json + "WINDOW_TYPE='HOPPING', WINDOW_SIZE='{1¦0} HOURS'", "bad_property"},
	})
	testTwins(t, "CREATE %s;", []twins{
		{"a topic keeps its partitions", "STREAM x WITH (KAFKA_TOPIC='{s¦wide}') AS SELECT * FROM pay", "topic_conflict"},
		{"its first statement sets its replicas", "STREAM x WITH (REPLICAS={3¦1}) AS SELECT * FROM pay;" +
			"CREATE STREAM y WITH (KAFKA_TOPIC='X', REPLICAS=2) AS SELECT * FROM x", "topic_conflict"},
		{"a table has no retention", "{STREAM¦TABLE} x WITH (RETENTION_MS=1) AS SELECT * FROM {pay¦users}", "bad_property"},
		{"PROTOBUF always wraps", "STREAM x WITH (VALUE_FORMAT='PROTOBUF', WRAP_SINGLE_VALUE={TRUE¦FALSE}) " +
			"AS SELECT * FROM pay", "bad_property"},
		{"no key has no format", "STREAM x WITH (KEY_FORMAT='{NONE¦JSON}') AS SELECT * FROM pay PARTITION BY NULL",
			"format_mismatch"},
		{"a result fits its source's format", "TABLE x WITH (VALUE_FORMAT='JSON') AS SELECT *, ARRAY[1] FROM {users¦vips}",
			"format_mismatch"},
		{"a windowed table is not read", "TABLE w AS SELECT k, COUNT(*) FROM s {¦WINDOW SESSION (1 DAY)} GROUP BY k;" +
			"CREATE TABLE x AS SELECT * FROM w", "unsupported"},
		{"a table has no window", "TABLE x AS SELECT name, COUNT(*) FROM users {¦WINDOW SESSION (1 DAY)} GROUP BY name",
			"bad_window"},
		{"a connector has a class", "SINK CONNECTOR c WITH ('{connector.¦}class'='A')", "missing_property?"},
		{"of its kind", "{SINK¦SOURCE} CONNECTOR c WITH ('connector.class'='a.JdbcSinkConnector')", "connector_kind?"},
	})
}

func TestRulesOfInserts(t *testing.T) {
	testTwins(t, "INSERT INTO %s;", []twins{
		{"the sink exists", "{pay¦pays} SELECT * FROM pay", "unknown_source"},
		{"and is a stream", "{pay¦users} SELECT * FROM pay", "sink_mismatch"},
		{"the names are the sink's", "pay SELECT k id, f{ amt¦} FROM s", "sink_mismatch"},
		{"the key's too", "pay SELECT k{ id¦}, f amt FROM s", "sink_mismatch"},
		{"no column is extra", "pay SELECT k id, f amt{¦, n} FROM s", "sink_mismatch"},
		{"none is missing", "pay SELECT {k id, ¦}f amt FROM s{¦ PARTITION BY NULL}", "sink_mismatch"},
		{"nothing widens", "pay SELECT k id, {f¦n} amt FROM s", "sink_mismatch"},
		{"the windows are equal", "wide SELECT {k¦hk} wid, 1 w FROM {s¦hourly}", "sink_mismatch"},
		{"the query yields a stream", "wide SELECT {k¦uid} wid, 1 w FROM {s¦users}", "wrong_kind"},
		{"a literal fits a DECIMAL by its value", "money SELECT {99.5¦100.5} d FROM s PARTITION BY NULL;" +
			"CREATE STREAM money (d DECIMAL(4, 2)) WITH (KAFKA_TOPIC='money', FORMAT='JSON')", "sink_mismatch"},
		{"a LIMIT is ignored", "pay SELECT * FROM pay{¦ LIMIT 1}", "ignored_clause?"},
		{"an ID is not a server's", "pay WITH (QUERY_ID='{my¦csas}_1') SELECT * FROM pay", "bad_property"},
		{"a row has all values", "pay VALUES ('a'{, 1¦})", "bad_values"},
		{"its columns exist", "pay ({ROWTIME¦ROWOFFSET}) VALUES (1)", "unknown_column"},
		{"it reads none", "pay (id) VALUES ({'a'¦\"a\"})", "unknown_column"},
		{"its numbers only widen", "s ({l¦n}) VALUES (5000000000)", "bad_values"},
		{"its DECIMAL has room", "s (d) VALUES ({1234.500¦1234.501})", "bad_values"},
		{"its string spells a time", "s (dt) VALUES ('2024-{12¦13}-01')", "bad_values"},
		{"or BYTES", "s (raw) VALUES ({'YWJj'¦'a b'})", "bad_values"},
		{"its containers fit by element", "s (nums) VALUES (ARRAY[{1¦1.5}])", "bad_values"},
		{"its time is not negative", "s (ROWTIME, n) VALUES ({0¦-1}, -1)", "bad_values"},
		{"a table's row has its key", "users ({uid¦name}) VALUES ('a')", "bad_values"},
		{"a windowed stream takes none", "{wide¦hourly} VALUES ('a', 1)", "bad_values"},
	})
	testTwins(t, "CREATE %s) WITH (KAFKA_TOPIC='x', FORMAT='JSON'); INSERT INTO x SELECT k, d FROM s;", []twins{
		{"a narrower DECIMAL fits", "STREAM x (k STRING KEY, d DECIMAL({7¦5}, 2)", "sink_mismatch"},
		{"of the same scale", "STREAM x (k STRING KEY, d DECIMAL(9, {2¦3})", "sink_mismatch"},
		{"a SOURCE is read-only", "{¦SOURCE }STREAM x (k STRING KEY, d DECIMAL(6, 2)", "sink_mismatch"},
		{"so are headers", "STREAM x (k STRING KEY, d DECIMAL(6, 2){¦, h BYTES HEADER('h')}", "sink_mismatch"},
	})
}

func TestRulesOfSettings(t *testing.T) {
	testTwins(t, "SET %s;", []twins{
		{"a setting exists", "'ksql.streams.consumer.max.poll.{records¦recs}'='5'", "unknown_setting?"},
		{"but a function's is free", "'ksql.{functions¦function}.x'='5'", "unknown_setting?"},
		{"a word keeps its case", "'auto.offset.reset'='{earliest¦EARLIEST}'", "bad_setting"},
		{"a boolean does not", "'ksql.lambdas.enabled'='{TRUE¦yes}'", "bad_setting"},
		{"a number is whole", "'commit.interval.ms'='{ 1000¦1s}'", "bad_setting"},
		{"in its range", "'max.poll.records'='{1¦0}'", "bad_setting"},
		{"and of its size", "'{linger.ms¦batch.size}'='5000000000'", "bad_setting"},
		{"some fail what follows", "'auto.offset.reset'='{latest¦none}'", "bad_setting?"},
		{"one turns EMIT FINAL off", "'ksql.suppress.enabled'='{true¦false}';" +
			"CREATE TABLE x AS SELECT k, COUNT(*) FROM s WINDOW SESSION (1 DAY) GROUP BY k EMIT FINAL", "bad_window"},
	})
}
