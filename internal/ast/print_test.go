package ast_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func parseOne(t *testing.T, sql string, opts ...syntax.Option) *ast.Node {
	t.Helper()
	tree, err := ast.Parse(sql, opts...)
	if err != nil {
		t.Fatalf("%.200s: %v", sql, err)
	}
	return tree.Statements[len(tree.Statements)-1]
}

// checkPrinted checks how sql prints (as itself if want is empty), and that the
// printed text reads back as the same tree.
func checkPrinted(t *testing.T, sql, want string, opts ...syntax.Option) {
	t.Helper()
	if want == "" {
		want = sql
	}
	n := parseOne(t, sql, opts...)
	if got := n.String(); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
	if !n.Equal(parseOne(t, n.String(), opts...)) {
		t.Errorf("%s reads back as another tree", n)
	}
}

func TestEveryStatementKind(t *testing.T) {
	seen := map[ast.Kind]bool{}
	for _, c := range []struct {
		kind      ast.Kind
		sql, want string
	}{
		{ast.CreateStream, "CREATE OR REPLACE SOURCE STREAM IF NOT EXISTS S (K STRING KEY, H BYTES HEADER('h')) WITH (A='b', C=-1)", ""},
		{ast.CreateStream, "create stream s (h array<struct<key varchar, value bytes>> headers)", "CREATE STREAM S (H ARRAY<STRUCT<KEY STRING, VALUE BYTES>> HEADERS)"},
		{ast.CreateStream, "create stream s with ('Kafka_Topic'='t', `a`=true, ſſ=1)", "CREATE STREAM S WITH (KAFKA_TOPIC='t', A=TRUE, SS=1)"},
		{ast.CreateStream, "create stream s as select a from t emit changes partition by a", "CREATE STREAM S AS SELECT A FROM T PARTITION BY A EMIT CHANGES"},
		{ast.CreateTable, "CREATE TABLE T (K INTEGER PRIMARY KEY)", ""},
		{ast.CreateTable, "CREATE TABLE T AS SELECT K, COUNT(*) FROM S WINDOW W HOPPING (SIZE 2 HOURS, ADVANCE BY 1 HOURS, RETENTION 1 DAYS, GRACE PERIOD 0 SECONDS) WHERE A GROUP BY K, L HAVING B EMIT FINAL", ""},
		{ast.CreateType, "create type if not exists `t` as int array array", "CREATE TYPE IF NOT EXISTS T AS ARRAY<ARRAY<INTEGER>>"},
		{ast.CreateType, "create type t as map<varchar(string), struct<a decimal(4,2), b struct< >, c point>>", "CREATE TYPE T AS MAP<STRING, STRUCT<A DECIMAL(4, 2), B STRUCT< >, C POINT>>"},
		{ast.CreateConnector, `create source connector c with (mode='t', "a.B"=1)`, "CREATE SOURCE CONNECTOR C WITH ('MODE'='t', 'a.B'=1)"},
		{ast.CreateConnector, "CREATE SINK CONNECTOR IF NOT EXISTS `a.b` WITH ('k'='it''s')", ""},
		{ast.InsertInto, "INSERT INTO S WITH (QUERY_ID='q') SELECT * FROM T", ""},
		{ast.InsertValues, "INSERT INTO S (A, B) VALUES (1, (A = B))", ""},
		{ast.InsertValues, "INSERT INTO S VALUES ()", ""},
		{ast.AlterStream, "alter stream s add a int, add column int", "ALTER STREAM S ADD COLUMN A INTEGER, ADD COLUMN COLUMN INTEGER"},
		{ast.AlterTable, "ALTER TABLE T ADD COLUMN A STRING", ""},
		{ast.DropStream, "DROP STREAM IF EXISTS S DELETE TOPIC", ""},
		{ast.DropTable, "DROP TABLE T", ""},
		{ast.DropType, "DROP TYPE IF EXISTS T", ""},
		{ast.DropConnector, "DROP CONNECTOR IF EXISTS `c`", ""},
		{ast.Query, "select s.*, a->b->*, c d from s emit emit changes limit 1", "SELECT S.*, A->B->*, C AS D FROM S AS EMIT EMIT CHANGES LIMIT 1"},
		{ast.Query, "select * from a inner join b within 1 hour on x left outer join c on y right join d on z full outer join e on w", "SELECT * FROM A JOIN B WITHIN 1 HOURS ON X LEFT JOIN C ON Y RIGHT JOIN D ON Z FULL JOIN E ON W"},
		{ast.Query, "SELECT * FROM A JOIN B WITHIN (1 SECONDS, 2 MINUTES) GRACE PERIOD 3 MILLISECONDS ON X WINDOW SESSION (1 DAYS)", ""},
		{ast.Query, "select a from s group by (a, f(b, c))", "SELECT A FROM S GROUP BY A, F(B, C)"},
		{ast.Query, "select a from s group by (f(a, b)), (c > d)", "SELECT A FROM S GROUP BY F(A, B), (C > D)"},
		{ast.Show, "list all topics extended", "SHOW ALL TOPICS EXTENDED"},
		{ast.Show, "SHOW CONNECTOR PLUGINS", ""},
		{ast.Show, "SHOW SINK CONNECTORS", ""},
		{ast.Describe, "DESCRIBE TABLES EXTENDED", ""},
		{ast.Describe, "DESCRIBE `TABLES`", ""},
		{ast.Describe, "DESCRIBE FUNCTION F", ""},
		{ast.Explain, "EXPLAIN CSAS_S_1", ""},
		{ast.Explain, "EXPLAIN SELECT * FROM S", ""},
		{ast.Print, "print Orders from beginning sample 2 limit 3", "PRINT 'Orders' FROM BEGINNING INTERVAL 2 LIMIT 3"},
		{ast.Terminate, "terminate query `CSAS_a-b_1`", "TERMINATE `CSAS_a-b_1`"},
		{ast.Pause, "PAUSE ALL", ""},
		{ast.Resume, "RESUME Q", ""},
		{ast.Set, "SET 'a' = 'b'", ""},
		{ast.Unset, "UNSET 'a'", ""},
		{ast.Define, "define topic='b'", "DEFINE TOPIC = 'b'"},
		{ast.Undefine, "UNDEFINE A", ""},
		{ast.AlterSystem, "ALTER SYSTEM 'a' = 'b'", ""},
		{ast.RunScript, "RUN SCRIPT 'a.sql'", ""},
		{ast.Assert, "ASSERT NOT EXISTS TOPIC 't' WITH (PARTITIONS=1) TIMEOUT 1 SECONDS", ""},
		{ast.Assert, "ASSERT SCHEMA SUBJECT 's' ID 1", ""},
	} {
		checkPrinted(t, c.sql, c.want)
		seen[c.kind] = true
		if parseOne(t, c.sql).Kind != c.kind {
			t.Errorf("%s: wrong kind", c.sql)
		}
	}
	for kind := ast.CreateStream; kind <= ast.Assert; kind++ {
		if !seen[kind] {
			t.Errorf("no case for kind %d", kind)
		}
	}
}

func TestExpressions(t *testing.T) {
	for sql, want := range map[string]string{
		"(a + b) + (c * d) - (e - f)":    "A + B + C * D - (E - F)",
		"(a or b) and (c and d) or e":    "(A OR B) AND (C AND D) OR E",
		"((a and b) and c) and d":        "A AND B AND C AND D",
		"(a || b) || (c + d) != e % f":   "A || B || C + D <> E % F",
		"not (a in (1, 2))":              "A NOT IN (1, 2)",
		"not (a is distinct from b)":     "A IS NOT DISTINCT FROM B",
		"not (a is null), a is not null": "NOT A IS NULL, A IS NOT NULL",
		"- 1, -(1), - -1, -(-a), +1":     "-1, -(1), - -1, - -A, +1",
		"007, .50, 1., -0.0, 1.50e+3":    "7, 0.50, 1., 0.0, 1.5E3",
		"`DECIMAL` '1.0', 1.5x, 1e3x":    "1.0, 1.5 AS X, 1E3X",
		"count(), f(*), f(millisecond)":  "COUNT(*), F(), F(MILLISECONDS)",
		"f(a, (x) => x, (k, v) => k)":    "F(A, X => X, (K, V) => K)",
		"map((a) := 1, b := 2), map(a)":  "MAP(A := 1, B := 2), MAP(A)",

		"(A = B) = (NOT C), -9223372036854775808":                    "",
		"A NOT BETWEEN 1 AND 2 AND B NOT LIKE 'a' ESCAPE '!'":        "",
		"CASE A WHEN 1 THEN NULL ELSE TRUE END, CAST(A AS BIGINT)":   "",
		"(A + B)[1]->C, ARRAY[], ARRAY[1][1], STRUCT(A := 'a\n''')":  "",
		"MAP(), `MAP`(), STRUCT(), `STRUCT`(), STRUCT(A), MAP(DAYS)": "",
		"`ARRAY`[1], T.ARRAY[1], T.`1A`, T->1A":                      "",
	} {
		if want == "" {
			want = sql
		}
		checkPrinted(t, "SELECT "+sql+" FROM S", "SELECT "+want+" FROM S")
	}
}

// Generated text must quote whatever would not read back, in every place.
func TestAwkwardNamesSurviveThePrinter(t *testing.T) {
	names := strings.Fields(`x a-b 1 1A 1E 1E3 1E3X _ FROM SELECT END SIZE ALL VIEW PAUSE PRIMARY GRACE PERIOD DEFINE DECIMAL
		ARRAY MAP STRUCT IF TABLES KEY EMIT CHANGES FINAL PARTITION COLUMN ADD HEADER HEADERS ESCAPE DAY DAYS FUNCTION
		CONNECTOR SOURCE SINK TYPE SYSTEM SESSION SHOW EXPLAIN COUNT QUERY`)
	anywhere := []string{
		"CREATE STREAM IF NOT EXISTS ? (? ? KEY, Z STRUCT<? ?>) WITH (?=1)", "CREATE TABLE ? (? INT)", "CREATE TYPE ? AS ARRAY<?>",
		"CREATE SINK CONNECTOR ? WITH (?=1)", "INSERT INTO ? (?) VALUES (?)", "ALTER STREAM ? ADD COLUMN ? ?",
		"DROP STREAM ?", "DROP TYPE ?", "DESCRIBE ?", "DESCRIBE ? EXTENDED", "EXPLAIN ?", "TERMINATE ?",
		"SELECT ? AS ?, ?.?, ?.*, ?->?, ?->*, ?[?], ?(), ?(?, ? => ?), STRUCT(? := ?), MAP(? := ?), ? LIKE ? FROM ? AS ? " +
			"JOIN ? ON ? WHERE ? < ? GROUP BY ? PARTITION BY ? HAVING ? EMIT CHANGES",
		"SELECT * FROM ? PARTITION BY ?", "SELECT * FROM ? EMIT FINAL",
	}
	for _, version := range []syntax.Version{{}, {Major: 7, Minor: 3}, {Major: 8}} {
		for _, name := range names {
			for _, pattern := range anywhere {
				n := parseOne(t, strings.ReplaceAll(pattern, "?", "`"+name+"`"), syntax.WithVersion(version))
				printed := string(ast.Printer{Version: version}.Append(nil, n))
				if !n.Equal(parseOne(t, printed, syntax.WithVersion(version))) {
					t.Errorf("%s reads back as another tree", printed)
				}
			}
		}
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"A", "a", "FROM", "a`b", `a"b`, "é", "@A", "A@", "1E3", "a b"} {
		if got, err := ast.ParseName(ast.QuoteName(name)); err != nil || got != name {
			t.Errorf("%q came back as %q, %v", name, got, err)
		}
	}
	for _, text := range []string{"", "a b", "a;", "from", "'a'", "``"} {
		if got, err := ast.ParseName(text); err == nil {
			t.Errorf("%q read as %q", text, got)
		}
	}
	if got, err := ast.ParseColumn("t.`ts`"); err != nil || got != "ts" {
		t.Errorf("got %q, %v", got, err)
	}
}
