package ast_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// checkRefused parses a text in which "§" marks the place of the one error.
func checkRefused(t *testing.T, marked, cause string, opts ...syntax.Option) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "§")
	want := (&ast.File{Text: before}).Position(int32(len(before)))
	_, err := ast.Parse(before+after, opts...)
	var got *syntax.Error
	if !errors.As(err, &got) || got.Position != want || !strings.Contains(got.Message, cause) {
		t.Errorf("%q\n got %v\nwant %s: ...%s...", marked, err, want, cause)
	}
}

func TestErrorsNameCauseAndPlace(t *testing.T) {
	for marked, cause := range map[string]string{
		"SET §‘a’ = 'b'":                           "curly quote",
		"SELECT §“a” FROM s":                       "curly quote",
		"SELECT a§\u00A0FROM s":                    "no-break space",
		"SELECT a§\u200B FROM s":                   "invisible character",
		"SELECT a §– b FROM s":                     "typographic dash",
		"SHOW TYPES;\n§\uFEFFSHOW TYPES;":          "byte order mark",
		"SET§\x00":                                 "NUL byte",
		"§# it's a note\nSHOW TYPES;":              `"#" does not start a comment`,
		"SELECT a §\\\nFROM s":                     "backslash",
		"SELECT 'é', caf§é FROM s":                 "outside ASCII",
		"SELECT §$a FROM s":                        "${name}",
		"CREATE STREAM s (a INT, §size INT)":       "SIZE is a reserved word",
		"CREATE SINK CONNECTOR c WITH (§topics=1)": "as a key it needs single quotes",
		"SELECT §end FROM s":                       "END is a reserved word",
		"SELECT a §size, b FROM s":                 "SIZE is a reserved word",
		"SELECT a FROM §stream":                    "STREAM is a reserved word",
		"CREATE STREAM my§-name (a INT)":           "hyphen",
		"CREATE STREAM s (my§-name INT)":           "hyphen",
		"SELECT a FROM my§-stream":                 "hyphen",
		"DROP CONNECTOR sink§-1":                   "hyphen",
		"CREATE STREAM s (\n\ta INT\n\t§b INT)":    "comma may be missing",
		"CREATE STREAM s WITH (a='x'\r\n§b='y')":   "comma may be missing",
		"SELECT a AS b §c FROM s":                  "comma may be missing",
		"INSERT INTO s VALUES ('a' §'b')":          "comma may be missing",
		"SELECT a, §FROM s":                        "remove the comma",
		"DROP TYPE a\n§DROP TYPE b":                `may lack its ";"`,
		"SHOW TYPES;§;":                            "empty statement",
		"SELECT §'a FROM s":                        "no closing quote",
		"SELECT §`a FROM s":                        "no closing quote",
		"SHOW TYPES §/* a":                         `no closing "*/"`,
		"CREATE TYPE t AS STRUCT§<>":               "STRUCT< >",
		"CREATE STREAM s (a INT, §`A` INT)":        "given twice; the first is at 1:18",
		"CREATE STREAM s WITH (a=1, §'A'=2)":       "given twice",
		"CREATE SINK CONNECTOR c WITH (a§.b=1)":    "single quotes",
		"CREATE STREAM §`a.b` (a INT)":             "only letters",
		"SELECT a = b §= c FROM s":                 "parentheses",
		"SELECT a IS §TRUE FROM s":                 "NULL or DISTINCT FROM",
		"SELECT f(x §=> x) FROM s":                 `found "=>"`,
		"SELECT `MAP`(a §:= 1) FROM s":             `found ":="`,
		"SELECT MAP(a := 1, b§) FROM s":            `expected ":="`,
		"SELECT a §AT TIME ZONE 'z' FROM s":        "AT TIME ZONE",
		"SELECT §9223372036854775808 FROM s":       "BIGINT",
		"SELECT §1e999 FROM s":                     "DOUBLE",
		"SELECT a FROM s WINDOW SESSION (1 §WEEK)": "DAYS",
		"SELECT a FROM§":                           "the end of the text",
	} {
		checkRefused(t, marked, cause)
	}
}

// A misplaced quote can turn a password into any token, in any place.
func TestErrorsQuoteNoNameOrLiteral(t *testing.T) {
	words := strings.Fields("CREATE STREAM s WITH ( a = 'b' , c = 1 ) AS SELECT f ( a , x => x ) , CAST ( a AS INT ) FROM t " +
		"JOIN u WITHIN 1 DAY ON a WINDOW SESSION ( 1 DAY ) ; CREATE SINK CONNECTOR c WITH ( 'k' = 'v' ) ; SET 'a' = 'b'")
	refused := 0
	for _, secret := range []string{"hush", "'hush'", "`hush`", "`hu.sh`", "'hush", "hush$", "`DECIMAL` 'hush'", "4242", "4242e4242", "hush=1, hush=1,"} {
		for i := range words {
			for _, rest := range [][]string{words[i:], words[i+1:]} {
				_, err := ast.Parse(strings.Join(words[:i], " ") + " " + secret + " " + strings.Join(rest, " "))
				if err == nil {
					continue
				}
				refused++
				for _, leak := range []string{"hush", "hu.sh", "4242", "internal error"} {
					if strings.Contains(strings.ToLower(err.Error()), leak) {
						t.Fatal(err)
					}
				}
			}
		}
	}
	if refused < len(words) {
		t.Errorf("only %d texts were refused", refused)
	}
}

func TestEveryBrokenStatementIsReported(t *testing.T) {
	tree, err := ast.Parse("DROP a;\nSHOW TYPES;\n"+strings.Repeat("\n", 600)+"SELECT ';' #;\nSHOW TABLES", syntax.WithFilename("f.sql"))
	lines := strings.Split(fmt.Sprint(err), "\n")
	if len(lines) != 2 || !strings.HasPrefix(lines[0], "f.sql:1:6: ") || !strings.HasPrefix(lines[1], "f.sql:603:12: ") || len(tree.Statements) != 2 {
		t.Errorf("%d statements, %v", len(tree.Statements), err)
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		sql, warning string
		statements   int
	}{
		{"--\nSHOW TYPES;", `1:1: ksqlDB reads the line after a bare "--"`, 0},
		{"--\rSHOW TYPES;", `1:1: ksqlDB reads the line after a bare "--"`, 0},
		{"--\r\nSHOW TYPES;", "", 1},
		{"-- \nSHOW TYPES;", "", 1},
		{"--\n\nSHOW TYPES;", "", 1},
		{"--\n  -- a banner\nSHOW TYPES;", "", 1},
	} {
		tree, err := ast.Parse(c.sql)
		if err != nil || len(tree.Statements) != c.statements || len(tree.Warnings()) != min(len(c.warning), 1) ||
			!strings.Contains(fmt.Sprint(tree.Warnings()), c.warning) {
			t.Errorf("%q: %d statements, warnings %v, error %v", c.sql, len(tree.Statements), tree.Warnings(), err)
		}
	}
}

func inUTF16(order binary.AppendByteOrder, text string, more ...uint16) string {
	var out []byte
	for _, unit := range append(utf16.Encode([]rune("\uFEFF"+text)), more...) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "SELECT 'é😀\uFFFD'\nFROM s;\n"
	for _, saved := range []string{
		"\uFEFF" + clean, inUTF16(binary.LittleEndian, clean), inUTF16(binary.BigEndian, clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, " ", "\t"), strings.ReplaceAll(clean, ";", ""),
		clean + "-- the end", clean + "--", strings.ReplaceAll(clean, ";\n", " -- the end"),
	} {
		if !parseOne(t, saved).Equal(parseOne(t, clean)) {
			t.Errorf("%q reads differently", saved)
		}
	}
}

func TestInvalidEncodings(t *testing.T) {
	const start = "SET 'a'\n= '😀"
	for name, c := range map[string]struct{ text, encoding string }{
		"Latin-1":              {start + "\xE9'", "UTF-8"},
		"Latin-1 after a mark": {"\uFEFF" + start + "\xE9'", "UTF-8"},
		"encoded surrogate":    {start + "\xED\xA0\x80'", "UTF-8"},
		"lone high surrogate":  {inUTF16(binary.LittleEndian, start, 0xD800, '\''), "UTF-16"},
		"lone low surrogate":   {inUTF16(binary.BigEndian, start, 0xDC00, '\''), "UTF-16"},
		"cut inside a pair":    {inUTF16(binary.BigEndian, start, 0xD800), "UTF-16"},
		"odd length":           {inUTF16(binary.LittleEndian, start) + "'", "UTF-16"},
	} {
		tree, err := ast.Parse(c.text)
		if !strings.HasPrefix(fmt.Sprint(err), "2:5: the text is not valid "+c.encoding) || len(tree.Statements) > 0 {
			t.Errorf("%s: %v", name, err)
		}
	}
}
