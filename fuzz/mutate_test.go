package fuzz

import (
	"regexp"
	"slices"
	"strings"
)

// vocabulary is what a mutation can put into a statement.
var vocabulary = strings.Fields(`
	( ) [ ] , . ; * + - / % = <> < > || -> => := ' " -- /* */ ${pw} '${pw}' ` + "` `concat` `a` `A`" + `
	NOT AND OR IN IS NULL LIKE BETWEEN CASE WHEN THEN ELSE END AS CAST ARRAY MAP STRUCT DECIMAL DAYS SECONDS TRUE
	SELECT FROM WHERE JOIN LEFT RIGHT FULL ON WITHIN WITH KEY PRIMARY HEADERS EMIT FINAL CHANGES LIMIT STREAM TABLE SOURCE
	0 1 1. 1.0 0.0000001 1E3 9999999999 9223372036854775807 '' '1' 'NONE' 'KAFKA' 'delimited' 'AVRO' '[string]' '2020-01-01'
	ROWTIME ROWKEY ROWOFFSET WINDOWSTART KSQL_COL_0 KSQL_COL_1 O P T X ORDERS USERS ARCHIVE ORDER_ID USER_ID O_QTY QTY ITEM HOME SCORES
	ADDRESS INT STRING COUNT SUM EXPLODE AS_VALUE COALESCE REDUCE TOPK ROUND UNKNOWN_UDF
	KAFKA_TOPIC FORMAT KEY_FORMAT VALUE_SCHEMA_ID KEY_SCHEMA_ID VALUE_SCHEMA_FULL_NAME RETENTION_MS REPLICAS TIMESTAMP
	TIMESTAMP_FORMAT VALUE_DELIMITER WRAP_SINGLE_VALUE WINDOW_SIZE CLEANUP_POLICY QUERY_ID`)

// piece is roughly a token, with the white space before it.
var piece = regexp.MustCompile(`\s*(?:'[^']*'|` + "`[^`]*`" + `|\w+|->|=>|:=|\S)`)

// mutate changes a text token by token, so that much of it still parses. Three
// bytes of the program make one change: its kind, its place and its argument.
func mutate(sql string, program []byte) string {
	const mostChanges = 8
	pieces := piece.FindAllString(sql, -1)
	for change := range slices.Chunk(program[:min(len(program)/3, mostChanges)*3], 3) {
		if len(pieces) == 0 {
			break
		}
		// The high bits of the kind reach the places past 255.
		at, argument := (int(change[0]>>3)<<8|int(change[1]))%len(pieces), int(change[2])
		word, other := " "+vocabulary[argument%len(vocabulary)]+" ", argument%len(pieces)
		end := min(at+1+argument%6, len(pieces))
		switch change[0] & 7 {
		case 0, 1:
			pieces[at] = word
		case 2:
			pieces = slices.Insert(pieces, at, word)
		case 3:
			pieces = slices.Delete(pieces, at, end)
		case 4:
			pieces = slices.Insert(pieces, at, slices.Clone(pieces[at:end])...)
		case 5:
			pieces[at], pieces[other] = " "+pieces[other]+" ", " "+pieces[at]+" "
		case 6:
			pieces[at] = " " + pieces[other] + " "
		default:
			pieces[at] = strings.Replace(pieces[at], "'", []string{"", "''", "’", `"`}[argument%4], 1+argument/4%2)
		}
	}
	return strings.Join(pieces, "")
}
