package format_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/syntax"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGolden(t *testing.T) {
	inputs, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(inputs) == 0 {
		t.Fatal("no inputs", err)
	}
	for _, input := range inputs {
		got, golden := checkLaws(t, readFile(t, input)), strings.TrimSuffix(input, ".sql")+".golden"
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(readFile(t, golden), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", input, diff)
		}
	}
}

func TestDetails(t *testing.T) {
	for name, c := range map[string]struct{ sql, want string }{
		"empty":                     {" \n\n", ""},
		"only a comment":            {"\n-- a  ", "-- a\n"},
		"no last semicolon":         {"show streams -- a", "SHOW STREAMS; -- a\n"},
		"byte order mark":           {"\uFEFFshow streams;", "SHOW STREAMS;\n"},
		"UTF-16":                    {"\xFF\xFEs\x00h\x00o\x00w\x00 \x00t\x00y\x00p\x00e\x00s\x00", "SHOW TYPES;\n"},
		"CRLF":                      {"/* a\r\nb */\r\n\r\nshow types;\r\n", "/* a\nb */\n\nSHOW TYPES;\n"},
		"line breaks in a string":   {"set 'a'='x \r\n\ny';", "SET 'a' = 'x \r\n\ny';\n"},
		"bare dashes under LF":      {"--\n drop type a;\ndrop type b;", "--\n drop type a;\nDROP TYPE b;\n"},
		"bare dashes under CRLF":    {"--\r\ndrop type a;", "-- \nDROP TYPE a;\n"},
		"bare dashes under CR":      {"--\rdrop type a;\rdrop type b;", "--\ndrop type a;\nDROP TYPE b;\n"},
		"dashes and a space":        {"--  \ndrop type a;", "-- \nDROP TYPE a;\n"},
		"dashes over an empty line": {"--\n\ndrop type a;", "--\n\nDROP TYPE a;\n"},
		"dashes on the last line":   {"drop type a;\n--\n", "DROP TYPE a;\n--\n"},
		"signs":                     {"select - - a, - 1, a - - 1, - ${x}, -${x} from s", "SELECT - -a, -1, a - -1, - ${x}, -${x}\nFROM s;\n"},
		"name with a leading digit": {"select t . 1a, t . b from t", "SELECT t. 1a, t.b\nFROM t;\n"},
		"variable glued to a name":  {"select * from s_${env}", "SELECT *\nFROM s_${env};\n"},
		"keywords as names":         {"select emit, map(key), `int` from source", "SELECT emit, map(key), `int`\nFROM source;\n"},
		"keyword as a variable":     {"define end='x'; define CASE='y'", "DEFINE end = 'x';\nDEFINE CASE = 'y';\n"},
		"clause after parentheses":  {"select a from s where (a) emit changes", "SELECT a\nFROM s\nWHERE (a)\nEMIT CHANGES;\n"},
		"a column a line":           {"select\na,\nb from s", "SELECT\n  a,\n  b\nFROM s;\n"},
		"the first beside SELECT":   {"select a,\n(b) from s", "SELECT\n  a,\n  (b)\nFROM s;\n"},
		"leading commas":            {"select a\n, b from s", "SELECT\n  a,\n  b\nFROM s;\n"},
		"a break after SELECT":      {"select\na, b from s", "SELECT\n  a,\n  b\nFROM s;\n"},
		"a stray break":             {"select a, b,\nc from s", "SELECT a, b, c\nFROM s;\n"},
		"columns left open":         {"create stream s (\na int) with (x=1)", "CREATE STREAM s (\n  a INT\n) WITH (x = 1);\n"},
		"WITH left open":            {"create stream s with (\nx=1, y=2)", "CREATE STREAM s WITH (\n  x = 1,\n  y = 2\n);\n"},
		"names a line":              {"insert into s (\na,\nb) values (1, 2)", "INSERT INTO s (\n  a,\n  b\n)\nVALUES (1, 2);\n"},
		"alias of a long expression": {
			"select cast(" + strings.Repeat("x", 60) + " as bigint) as total from s",
			"SELECT\n  CAST(\n    " + strings.Repeat("x", 60) + " AS BIGINT\n  ) AS total\nFROM s;\n",
		},
		"old order of clauses": {
			"insert into t select a from s emit changes partition by a",
			"INSERT INTO t\nSELECT a\nFROM s\nEMIT CHANGES\nPARTITION BY a;\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := checkLaws(t, c.sql); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestBareDashesHideNothingOnAnOldServer(t *testing.T) {
	got := checkLaws(t, "--\ndrop type a;", syntax.WithVersion(syntax.Version{Major: 6}))
	if want := "-- \nDROP TYPE a;\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBrokenScriptGivesEveryErrorAndNoText(t *testing.T) {
	text, err := format.String("drop a;\nshow types;\ndrop b;", syntax.WithFilename("f.sql"))
	if text != "" || err == nil || !strings.Contains(err.Error(), "f.sql:1:6:") || !strings.Contains(err.Error(), "f.sql:3:6:") {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestOutputStaysInProportion(t *testing.T) {
	const depth = syntax.MaxDepth - 10
	for name, expression := range map[string]string{
		"ORs":         strings.Repeat("a = 1 OR ", 50_000) + "b",
		"IN list":     "a IN (" + strings.Repeat("1, ", 100_000) + "2)",
		"parentheses": strings.Repeat("(", depth) + "a" + strings.Repeat(")", depth),
		"calls":       strings.Repeat("f(a, ", depth) + "a" + strings.Repeat(")", depth),
		"sum":         strings.Repeat("a + ", depth) + "a",
	} {
		sql := "SELECT a FROM s WHERE " + expression
		if got := checkLaws(t, sql); len(got) > 50*len(sql) {
			t.Errorf("%s: %d bytes became %d", name, len(sql), len(got))
		}
	}
}

func TestRefusesToWriteWhatCannotBeReadBack(t *testing.T) {
	sql := "SELECT a,b,'" + strings.Repeat("x", syntax.MaxStatementSize-22) + "' FROM s;"
	if _, err := format.String(sql); err == nil || !strings.Contains(err.Error(), "formatting this statement") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkString(b *testing.B) {
	script := readFile(b, "testdata/queries.sql") + readFile(b, "testdata/statements.sql")
	ors := func(n int) string { return "SELECT a FROM s WHERE " + strings.Repeat("a = 1 OR ", n) + "b" }
	for _, c := range []struct{ name, sql string }{
		{"script", script}, {"script x100", strings.Repeat(script, 100)}, {"script x1000", strings.Repeat(script, 1000)},
		{"5000 ORs", ors(5000)}, {"50000 ORs", ors(50_000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.sql)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := format.String(c.sql); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestACommentThatEndsUpAtALineEndIsStable(t *testing.T) {
	checkLaws(t, "select a from s where not cast((emit -- note\n) as decimal(13, 3 /* a \n */)) /* note */ - "+
		"cast(users.name as decimal(013, 2)) in (0.5, -0.5, 0.5, 1.0 /**/)")
}
