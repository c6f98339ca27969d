package script_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func definitions(s *script.Script) (text string) {
	for _, d := range s.Definitions {
		text += d.Statement.String() + ";"
	}
	return text
}

const (
	with   = " WITH (KAFKA_TOPIC='t');"
	a      = "CREATE STREAM A (X INTEGER)" + with
	b      = "CREATE STREAM B AS SELECT * FROM A EMIT CHANGES;"
	insert = "INSERT INTO A SELECT * FROM C EMIT CHANGES;"
	named  = "INSERT INTO A WITH (QUERY_ID='Q') SELECT * FROM D EMIT CHANGES;"
)

func TestLaterStatementsAmend(t *testing.T) {
	for name, test := range map[string]struct {
		text, want string
		notices    int
	}{
		"a forward reference": {b + a, b + a, 0},
		"OR REPLACE": {a + b + "CREATE OR REPLACE STREAM a (y INT)" + with,
			"CREATE STREAM A (Y INTEGER)" + with + b, 0},
		"IF NOT EXISTS":       {a + "CREATE STREAM IF NOT EXISTS a (y INT)" + with, a, 1},
		"ALTER":               {a + "ALTER STREAM a ADD COLUMN y INT;", "CREATE STREAM A (X INTEGER, Y INTEGER)" + with, 0},
		"DROP and CREATE":     {a + b + "DROP STREAM a;" + a, b + a, 0},
		"DROP ends an INSERT": {a + insert + "DROP STREAM a;" + a + insert, a + insert, 1},
		"TERMINATE":           {insert + named + "TERMINATE q;", insert, 0},
		"TERMINATE ALL":       {b + insert + named + "TERMINATE ALL;" + named, b + named, 0},
		"no definitions": {"INSERT INTO a VALUES (1); SELECT * FROM a; SHOW STREAMS;" +
			"DROP TABLE t; TERMINATE q; RUN SCRIPT 'f';", "", 3},
		"a dropped type": {"CREATE TYPE t AS INT; CREATE STREAM a (x t)" + with + "DROP TYPE t; CREATE TYPE t AS STRING;",
			a + "CREATE TYPE T AS STRING;", 0},
		"dropped types in each other": {"CREATE TYPE u AS INT; CREATE TYPE t AS ARRAY<u>; CREATE STREAM a (x MAP<u, t>)" +
			with + "DROP TYPE t; DROP TYPE u;",
			"CREATE STREAM A (X MAP<INTEGER, ARRAY<INTEGER>>)" + with, 0},
		"a dropped type in an ALTER": {a + "CREATE TYPE u AS INT; DROP TYPE u;" +
			"CREATE TYPE t AS INT; ALTER STREAM a ADD COLUMN y t; DROP TYPE t;",
			"CREATE STREAM A (X INTEGER, Y INTEGER)" + with, 0},
		"a dropped type in an INSERT": {"CREATE TYPE t AS INT; INSERT INTO a SELECT CAST(x AS t) x FROM c; DROP TYPE t;",
			"INSERT INTO A SELECT CAST(X AS INTEGER) AS X FROM C EMIT CHANGES;", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(script.Parse(test.text))
			expect(t, definitions(s), test.want)
			if len(s.Notices) != test.notices {
				t.Errorf("notices: %v", s.Notices)
			}
			for _, d := range s.Definitions {
				if key, _ := identity.KeyOf(d.Statement.String()); s.Lookup(key.In("prod")) != d {
					t.Errorf("%v is not found by its statement's key, %v", d.Key, key)
				}
			}
		})
	}
}

func TestSkippedCreateIsKeptForTheChecker(t *testing.T) {
	s := must(script.Parse(a + "CREATE STREAM IF NOT EXISTS a (y INT)" + with))
	expect(t, s.History.Others[0].String()+";", "CREATE STREAM A (Y INTEGER)"+with)
}

func TestErrorsNameTheirPlaces(t *testing.T) {
	for _, test := range []struct{ first, second, want string }{
		{a, a, "stream:A is defined twice; it is also at one.sql:1:1"},
		{a, "CREATE TABLE a AS SELECT * FROM t;", "also at one.sql:1:1"},
		{insert, "insert into a select * from c", "also at one.sql:1:1"},
		{a, "CREATE OR REPLACE TABLE a AS SELECT * FROM t;", "cannot replace stream:A, at one.sql:1:1"},
		{a, "DROP TABLE a;", "it is stream:A, at one.sql:1:1"},
		{b, "ALTER STREAM a ADD COLUMN y INT;", "no earlier statement defines it"},
		{a, "ALTER STREAM a ADD COLUMN x INT;", "already has a column X"},
		{a, "CRATE STREAM;", "expected a statement"},
	} {
		_, err := script.ParseFiles([]script.File{{"one.sql", test.first}, {"two.sql", "\n" + test.second}})
		var placed *syntax.Error
		if !errors.As(err, &placed) || !strings.HasPrefix(err.Error(), "two.sql:2:1: ") ||
			!strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", test.second, err, test.want)
		}
	}
}

func TestDoublingTypesAreRefused(t *testing.T) {
	creates, drops := "CREATE TYPE t0 AS INT;", ""
	for i := range 40 {
		creates += fmt.Sprintf("CREATE TYPE t%d AS STRUCT<l t%d, r t%[2]d>;", i+1, i)
		drops += fmt.Sprintf("DROP TYPE t%d;", i)
	}
	if _, err := script.Parse(creates + drops); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestSettingsBelongToTheirStatement(t *testing.T) {
	s := must(script.ParseFiles([]script.File{
		{"one.sql", a + "SET 'k'='1';" + b + "SET 'k'='2'; SET 'j'='3';" + insert + "UNSET 'k';" + named},
		{"two.sql", "CREATE TYPE t AS INT;"},
	}))
	var got string
	for _, d := range s.Definitions {
		got += fmt.Sprint(d.Settings)
	}
	expect(t, got, "map[]map[k:1]map[j:3 k:2]map[j:3]map[]")
}

func BenchmarkParse(bench *testing.B) {
	for _, objects := range []int{1000, 10_000} {
		bench.Run(fmt.Sprint(objects), func(bench *testing.B) {
			var text strings.Builder
			for i := range objects {
				fmt.Fprintf(&text, "create stream s%d as select id, total * 2 as twice from s%d where total > 0;\n", i+1, i)
			}
			bench.SetBytes(int64(text.Len()))
			bench.ReportAllocs()
			for bench.Loop() {
				must(script.Parse(text.String()))
			}
		})
	}
}
