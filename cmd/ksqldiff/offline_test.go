package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// result is what one run of the command gave.
type result struct {
	code           int
	stdout, stderr string
}

func execute(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

// inFolder makes a folder with these files the working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o640); err != nil {
			t.Fatal(err)
		}
	}
}

const sourceSQL = "create stream s (k int key, a int) with (kafka_topic='s', value_format='json', partitions=1);\n"

func TestExitCodesAndStreams(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("select a\r\nfrom s -- end")
	if err != nil {
		t.Fatal(err)
	}
	inFolder(t, map[string]string{
		"s.sql": sourceSQL, "star.sql": "create stream o as select * from s", "listed.sql": "create stream o as select k, a from s",
		"stored.sql": "CREATE STREAM O WITH (KAFKA_TOPIC='O', PARTITIONS=1, REPLICAS=1) AS SELECT * FROM S S EMIT CHANGES;",
		"broken.sql": "select from s;\nselect a from s;\nselect 'secret' 'secret' from s;", "utf16.sql": utf16,
		"dashes.sql": "create stream o as select k,\n--\na,\nk as b from s;", "cycle.sql": "create stream a as select * from a;",
		"typo.sql":    "create stream o as select k, aa from s",
		"old.sql":     "create table t (id int, n int) with (kafka_topic='t', value_format='json', key='id'); create table u as select rowkey k, n from t;",
		"dir/V10.sql": "select b from s", "dir/V2.KSQL": "select a from s", "dir/notes.txt": "not SQL",
	})
	for _, test := range []struct {
		args, stdin    string
		code           int
		stdout, stderr string
	}{
		{"normalize dir", "", 0, "SELECT A FROM S;\nSELECT B FROM S;\n", ""},
		{"normalize utf16.sql", "", 0, "SELECT A FROM S;\n", ""},
		{"normalize --var n=a,b -", "select '${N}' from s", 0, "SELECT 'a,b' FROM S;\n", ""},
		{"normalize broken.sql", "", 2, "", "broken.sql:1:8: expected an expression"},
		{"normalize broken.sql", "", 2, "", "\nbroken.sql:3:17: "},
		{"normalize --server-version 6.1 -", "select a->* from s", 2, "", "<stdin>:1:11: ->* needs ksqlDB 7.3"},
		{"normalize --server-version new -", "", 2, "", "not of the form X.Y"},
		{"normalize dashes.sql", "", 0, "SELECT K, K AS B", "dashes.sql:2:1: warning: "},
		{"normalize missing.sql", "", 2, "", "missing.sql"},
		{"normalize", "", 2, "", "name the PATH"},
		{"diff - -", "", 2, "", "only once"},
		{"diff star.sql star.sql", "", 0, "same\n", ""},
		{"diff star.sql listed.sql", "", 1, "stream:O: recreate (undecided)", ""},
		{"diff --context s.sql star.sql listed.sql", "", 0, "same\n", ""},
		{"diff --observed stored.sql star.sql", "", 0, "same\n", ""},
		{"diff stored.sql star.sql", "", 1, "property.PARTITIONS removed", ""},
		{"diff star.sql broken.sql", "", 2, "", "broken.sql:1:8: "},
		{"diff dir/V2.KSQL dir/V10.sql", "", 1, "their statements differ", "notice: skipped"},
		{"diff --color always star.sql s.sql", "", 1, "\x1b[32mcreate", ""},
		{"diff --format html star.sql s.sql", "", 2, "", "--format takes one of"},
		{"id --cluster prod_ s.sql", "", 0, "prod_/stream:S  v1:", ""},
		{"schema --context s.sql star.sql", "", 0, "STREAM O\n  K  INTEGER KEY\n  A  INTEGER\n", ""},
		{"graph --format mermaid s.sql star.sql", "", 0, "flowchart", ""},
		{"graph cycle.sql", "", 2, "", "stream:A"},
		{"fmt -l s.sql", "", 1, "s.sql\n", ""},
		{"fmt -d star.sql", "", 1, "-create stream o as select * from s\n", ""},
		{"fmt -w -", "", 2, "", "cannot rewrite standard input"},
		{"check s.sql star.sql", "", 0, "", ""},
		{"check star.sql", "", 1, "star.sql:1:34: error: the source S is not defined [unknown_source]\n  create stream o as select * from s\n  " + strings.Repeat(" ", 33) + "^\n", ""},
		{"check --context s.sql typo.sql", "", 1, "did you mean A?", ""},
		{"check --context s.sql --format github typo.sql", "", 1, "::error file=typo.sql,line=1,col=30,endLine=1,endColumn=32,title=unknown_column::", ""},
		{"check --context s.sql --format sarif typo.sql", "", 1, `"ruleId": "unknown_column"`, ""},
		{"check --json s.sql", "", 0, `"problems": []`, ""},
		{"check broken.sql", "", 1, "broken.sql:1:8: error: ", ""},
		{"check s.sql dashes.sql", "", 1, "[hidden_line]", ""},
		{"check s.sql -", "create stream o as select k, udf(a) x from s", 0, "warning: ", ""},
		{"check old.sql", "", 1, "--server-version", ""},
		{"check --server-version 5.5 old.sql", "", 0, "", ""},
		{"check --var regoin=EU s.sql -", "create stream o as select k, '${region}' r from s", 1, "${region}", "no script uses --var regoin"},
		{"check missing.sql", "", 2, "", "missing.sql"},
		{"check --env prod s.sql", "", 2, "", "ksqldiff.yaml"},
		{"check --compatibility sideways s.sql", "", 2, "", "--compatibility takes"},
		{"diff --context s.sql star.sql typo.sql", "", 2, "! problem:", "typo.sql:1:30: "},
		{"diff --context s.sql typo.sql typo.sql", "", 0, "same", ""},
		{"diff s.sql -", sourceSQL + "drop stream s delete topic;" + sourceSQL, 1, "! topic_deleted:", ""},
		{"normalize -var=pw=secret -", "", 2, "", "unknown shorthand flag"},
		{"dump http://u:secret@host", "", 2, "", "[redacted]@host"},
		{"normalize \x1b[2J.sql", "", 2, "", `‹\x1b›[2J.sql`},
		{"completion bash", "", 0, "__start_ksqldiff", ""},
		{"--version", "", 0, "ksqldiff version ", ""},
	} {
		got := execute(t, test.stdin, strings.Fields(test.args)...)
		has := func(stream, want string) bool { return strings.Contains(stream, want) && (want != "" || stream == "") }
		if got.code != test.code || !has(got.stdout, test.stdout) || !has(got.stderr, test.stderr) || strings.Contains(got.stderr, "secret") {
			t.Errorf("%s: got %+v", test.args, got)
		}
	}
}

func TestJSONHoldsTheDocumentedFields(t *testing.T) {
	inFolder(t, map[string]string{
		"a.sql": sourceSQL + "create stream `o-1` as select k, udf(a) x from s; create sink connector c with ('password'='hunter2');",
	})
	for args, want := range map[string][]string{
		"id":     {`{"id":"stream:S","kind":"stream","name":"S","fingerprint":"v1:`, `"name":"o-1"`, `"name":"C","fingerprint":null}`},
		"schema": {`"columns":[{"name":"K","type":"INTEGER","key":true},{"name":"X","type":null,"key":false}]`},
		"diff -": {`{"id":"connector:C","name":"C","verdict":"create",`, `"changes":[],"hazards":[]`},
	} {
		got := execute(t, "", append(strings.Fields(args), "a.sql", "--json")...)
		var compact bytes.Buffer
		if err := json.Compact(&compact, []byte(got.stdout)); err != nil || strings.Contains(got.stdout, "hunter2") {
			t.Fatalf("%s: %v: %+v", args, err, got)
		}
		for _, fragment := range want {
			if !strings.Contains(compact.String(), fragment) {
				t.Errorf("%s: %s lacks %s", args, &compact, fragment)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	query := func(name, text string) string {
		return "create stream o as select 1 `" + name + "` from s where a = '" + text + "'"
	}
	inFolder(t, map[string]string{"old.sql": query("<b>@team", "x"), "new.sql": query("[y](z)", "\x1b[2J\n```\n# title")})
	if got := execute(t, "", "diff", "old.sql", "new.sql"); strings.Contains(got.stdout, "\x1b") || !strings.Contains(got.stdout, `‹\n›# title`) {
		t.Errorf("got %q", got.stdout)
	}
	markdown := execute(t, "", "diff", "--format", "markdown", "old.sql", "new.sql").stdout
	before, _, _ := strings.Cut(markdown, "\n```diff\n")
	if strings.Count(markdown, "\n```") != 2 || strings.Contains(before, "<b>") || strings.Contains(before, "@team") || strings.Contains(before, "[y]") {
		t.Errorf("got\n%s", markdown)
	}
}

func TestFmtWriteKeepsModeLinksAndBrokenFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs file modes and symbolic links")
	}
	const broken = "select from"
	inFolder(t, map[string]string{"target.txt": sourceSQL, "dir/broken.sql": broken})
	if err := os.Symlink("../target.txt", "dir/link.sql"); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat("target.txt")
	if got := execute(t, "", "fmt", "-w", "dir"); got.code != exitError || got.stdout != "" {
		t.Errorf("got %+v", got)
	}
	after, _ := os.Stat("target.txt")
	link, _ := os.Lstat("dir/link.sql")
	untouched, _ := os.ReadFile("dir/broken.sql")
	if after.Mode() != before.Mode() || link.Mode()&os.ModeSymlink == 0 || string(untouched) != broken {
		t.Errorf("mode %v, link %v, broken file %q", after.Mode(), link.Mode(), untouched)
	}
	if got := execute(t, "", "fmt", "-l", "target.txt"); got.code != exitSame {
		t.Errorf("the target was not formatted: %+v", got)
	}
}
