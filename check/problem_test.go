package check_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/script"
)

const (
	stream = "CREATE STREAM x AS SELECT "
	table  = "CREATE TABLE x AS SELECT "
	inJSON = " WITH (KAFKA_TOPIC='x', FORMAT='JSON');"
)

func TestAProblemMarksItsPartAndGivesTheFix(t *testing.T) {
	c := check.WithCatalog(known(t, catalog.Settings{}))
	for _, test := range []struct{ marked, fix string }{
		{stream + "id, «ammt» FROM pay", "did you mean AMT?"},
		{stream + "id, «`amt`» FROM pay", "did you mean AMT?"},
		{stream + "id, «nothing_like_it» FROM pay", ""},
		{stream + "k, «naem» FROM s JOIN users ON k = uid", "did you mean NAME?"},
		{stream + "k, «box->lable» FROM s", "did you mean LABEL?"},
		{stream + "k, «box.label» FROM s", `a field of a column is read with "->"`},
		{stream + `* FROM s WHERE t = «"hello"»`, "double quotes make a name, and single quotes a string"},
		{stream + "«pay.id», amt FROM pay p", "its alias hides it, so write P"},
		{stream + "* FROM «pays»", "did you mean PAY?"},
		{stream + "k, 'é' e, «UCAES(t)» FROM s", "did you mean UCASE?"},
		{stream + "k, «UPPER(t)» FROM s", "did you mean UCASE?"},
		{stream + "k, CAST(n AS «LONG») FROM s", "write BIGINT"},
		{stream + "k, «IFNULL(l, 0)» FROM s", "write `CAST(0 AS BIGINT)`"},
		{stream + "k, «ROUND(l, 2)» FROM s", "CAST the arguments to those of one form"},
		{stream + "k, CASE WHEN b THEN 0 ELSE «f» END FROM s", "write `CAST(0 AS DOUBLE)`"},
		{stream + "k, CASE WHEN b THEN 1.5 ELSE «0» END FROM s", "write `CAST(0 AS DECIMAL(2, 1))`"},
		{stream + "* FROM s WHERE b AND «t = NULL»", "write IS NULL or IS NOT NULL"},
		{"CREATE STREAM x AS «SELECT n» FROM s", "add it to the select list"},
		{stream + "* FROM s «JOIN pay ON k = id»", "add WITHIN before ON, as in WITHIN 1 HOUR GRACE PERIOD 1 MINUTE"},
		{"«" + stream + "* FROM users;»", "write CREATE TABLE"},
		{table + "k, «n», COUNT(*) FROM s GROUP BY k", "add it to GROUP BY, or write LATEST_BY_OFFSET(N)"},
		{table + "k, COUNT(*) c FROM s GROUP BY k HAVING «c» > 1",
			"an alias of the select list cannot be used here, so repeat its expression"},
		{"CREATE STREAM x WITH («PARTITONS=1») AS SELECT * FROM s", "did you mean PARTITIONS?"},
		{"CREATE STREAM x WITH (FORMAT=«'JSNO'») AS SELECT * FROM s", "did you mean JSON?"},
		{"«CREATE TABLE x (a INT)" + inJSON + "»", "if the script is for ksqlDB 5, say so with --server-version"},
		{"SET «'auto.offset.rest'»='latest'", "did you mean 'auto.offset.reset'?"},
	} {
		before, rest, _ := strings.Cut(test.marked, "«")
		part, after, _ := strings.Cut(rest, "»")
		start := 1 + len([]rune(before))
		want := fmt.Sprintf("1:%d to 1:%d, %s", start, start+len([]rune(part)), test.fix)
		problems := check.String(before+part+after, c)
		if len(problems) != 1 {
			t.Errorf("%s: got %v", test.marked, problems)
			continue
		}
		p := problems[0]
		if got := fmt.Sprintf("%s to %s, %s", p.Position, p.End, p.Fix); got != want || !strings.HasSuffix(p.Message, p.Fix) {
			t.Errorf("%s:\n got %s (%s)\nwant %s", test.marked, got, p.Message, want)
		}
	}
}

func TestEveryIndependentProblemComesInOneRun(t *testing.T) {
	c := known(t, catalog.Settings{})
	expect(t, c, "CREATE STREAM x WITH (REPLICA=1) AS SELECT k, nn, t - 1, CAST(b AS INT), u(n) FROM s WHERE n LIMIT 1;",
		"unknown_property unknown_column type_mismatch bad_cast unknown_function? type_mismatch unsupported")
	expect(t, c, stream+"* FROM later; CREATE STREAM; SET 'acks'='2'; CREATE STREAM later AS SELECT n FROM s;",
		"syntax bad_setting key_not_selected")
}

func TestNoProblemOnlyFollowsFromAnother(t *testing.T) {
	const reader = "CREATE TABLE y AS SELECT id, SUM(amt) FROM x GROUP BY id;"
	c := known(t, catalog.Settings{})
	for name, test := range map[string]struct{ sql, want string }{
		"a misspelt key":    {stream + "idd, amt FROM pay;" + reader, "unknown_column"},
		"an unselected key": {stream + "amt FROM pay;" + reader, "key_not_selected"},
		"an unknown source": {stream + "* FROM pays;" + reader, "unknown_source"},
		"the key of such a one": {"CREATE STREAM x WITH (FORMAT='KAFKA') AS SELECT id, amt FROM pays;",
			"unknown_source"},
		"the wrong kind":           {stream + "id, MAX(amt) amt FROM pay GROUP BY id;" + reader, "wrong_kind"},
		"a wrong type":             {stream + "k, ABS(-(t - 1)) + 1 > 2 FROM s;", "type_mismatch"},
		"a misspelt property":      {"CREATE STREAM x (a INT) WITH (KAFKA_TOPC='x', FORMAT='JSON');", "unknown_property"},
		"a misspelt format":        {"CREATE STREAM x WITH (KAFKA_TOPIC='x', FORMAT='AVOR');" + reader, "bad_property"},
		"a window bound":           {stream + "id, WINDOWSTART FROM pay;", "unknown_column"},
		"a window with no groups":  {table + "t, COUNT(*) FROM s WINDOW SESSION (1 DAY);", "bad_window"},
		"groups with no aggregate": {table + "k FROM s GROUP BY k;", "bad_aggregate"},
		"a table with no key": {"CREATE TABLE x (a STRING)" + inJSON +
			"INSERT INTO s SELECT k FROM s JOIN x ON k = a;", "bad_key"},
		"a cycle":             {stream + "* FROM y; CREATE STREAM y AS SELECT * FROM x;", "cycle"},
		"a syntax error":      {"CREATE STREAM x (id INT,)" + inJSON + reader + "ALTER STREAM x ADD a INT;", "syntax"},
		"a missing semicolon": {"SHOW STREAMS\n" + stream + "* FROM pay;" + reader, "syntax"},
		"a broken ALTER":      {"ALTER STREAM pay ADD tip INT,;" + stream + "id, tip FROM pay;", "syntax"},
		"a refused ALTER":     {"ALTER TABLE pay ADD tip INT;" + stream + "id, tip FROM pay;", "bad_alter"},
		"a hidden line":       {"--\n" + stream + "* FROM pay;\n" + reader, "hidden_line"},
		"a variable in a property": {"CREATE STREAM x WITH (PARTITIONS='${n}') AS SELECT * FROM pay;",
			"undefined_variable"},
		"a variable in a comparison": {stream + "* FROM pay WHERE ROWTIME > '${start}';", "undefined_variable"},
		"a UDF that is called twice": {stream + "k, u(n), u(l) FROM s;", "unknown_function?"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c, test.sql, test.want) })
	}
}

func TestWarningsCrowdOutNoError(t *testing.T) {
	sql := stream + "k" + strings.Repeat(", n / 0", 50) + strings.Repeat(", t - 1", 50) + " FROM s;"
	problems := check.String(sql, check.WithCatalog(known(t, catalog.Settings{})))
	if len(problems) != 20 || len(errorsIn(problems)) != 10 {
		t.Errorf("got %v", codesOf(problems))
	}
}

func TestACommentSilencesAWarning(t *testing.T) {
	const (
		ignore = "-- ksqldiff:ignore never_matches\n"
		warned = stream + "k, nums[0] FROM s"
		other  = "CREATE STREAM y AS SELECT * FROM s;"
	)
	c := known(t, catalog.Settings{})
	for name, test := range map[string]struct{ sql, want string }{
		"above":                 {ignore + "-- since it is meant\n\n" + warned, ""},
		"inside":                {warned + ignore + "WHERE b;", ""},
		"after":                 {warned + "; " + ignore, ""},
		"in a list":             {"/* ksqldiff:ignore stored_text, never_matches */ " + warned, ""},
		"not of another code":   {"-- ksqldiff:ignore never\n" + warned, "never_matches?"},
		"not of an earlier one": {ignore + other + "\n" + warned, "never_matches?"},
		"not from its line":     {other + ignore + warned, "never_matches?"},
		"not of a later one":    {warned + ";\n" + ignore + other, "never_matches?"},
		"never an error":        {"-- ksqldiff:ignore unknown_column\n" + stream + "k, nn FROM s", "unknown_column"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c, test.sql, test.want) })
	}
}

func TestNoProblemShowsASecret(t *testing.T) {
	const connector = "CREATE SINK CONNECTOR c WITH ('pw'='hunter2')"
	for _, sql := range []string{
		connector + ";",
		connector + " oops;",
		"CREATE SINK CONNECTOR c WITH ('user'='me, 'pw'='hunter2');",
		"CREATE SINK CONNECTOR c WITH ('pw'=hunter2);",
		"SET 'acks'='hunter2';",
		"SET 'sasl.jaas.confg'='hunter2';",
		"DEFINE pw='hunter2'; " + stream + "* FROM nowhere;",
		"DEFINE pw='hunter2';\n" + stream + "CAST('${pw}' AS INT) FROM nowhere WHERE ROWTIME > '${pw}' PARTITION BY '${pw}';",
		"DEFINE pw='hunter2';\n" + stream + "${pw} FROM nowhere;",
		stream + "* FROM s\n" + connector + ";",
		stream + "* FROM s WHERE b\nSET 'sasl.jaas.config'='hunter2';",
		"CREATE STREAM x (a INT) WITH (FORMAT='JSON')\nDEFINE pw='hunter2';",
		"CREATE STREAM x (a INT) WITH (FORMAT=JSON'); ALTER SYSTEM 'pw'='hunter2';",
	} {
		problems := check.String(sql)
		if len(problems) == 0 {
			t.Errorf("%s has no problem to show", sql)
		}
		for _, p := range problems {
			if shown := p.Message + " " + p.Source; strings.Contains(strings.ToLower(shown), "hunter2") {
				t.Errorf("%s shows %s", sql, shown)
			}
		}
	}
}

func TestAProblemHasItsFileAndLine(t *testing.T) {
	s, _ := script.ParseFiles([]script.File{
		{Name: "b.sql", Text: "SET 'acks'='all';\r\nCREATE STREAM y AS\r\n  SELECT b FROM x;\r\n"},
		{Name: "a.sql", Text: "CREATE STREAM x (a INT)" + inJSON + "\nDROP;"},
	})
	problems := check.Script(s)
	if len(problems) != 2 || problems[0].File != "a.sql" || problems[1].Source != "  SELECT b FROM x;" {
		t.Fatalf("got %#v", problems)
	}
	got, err := json.Marshal(problems[1])
	const want = `{"severity":"error","code":"unknown_column","message":"X has no column B",` +
		`"file":"b.sql","line":3,"column":10,"end":{"file":"b.sql","line":3,"column":11}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
