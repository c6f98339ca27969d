package script_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ksqldiff/ksqldiff/script"
)

// inFolder moves the test to a new folder with these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

func namesRead(paths ...string) string {
	var names []string
	for _, file := range must(script.ReadFiles(paths...)) {
		names = append(names, filepath.ToSlash(file.Name))
	}
	return strings.Join(names, " ")
}

func TestNaturalOrder(t *testing.T) {
	inFolder(t, map[string]string{"V10.sql": "", "V2.SQL": "", "V3/x.ksql": "", "V001.sql": "", "notes.txt": "",
		".git/a.sql": "", "._V2.sql": ""})
	expect(t, namesRead("."), "V001.sql V2.SQL V3/x.ksql V10.sql")
	expect(t, namesRead("notes.txt", "V10.sql", "."), "notes.txt V10.sql V001.sql V2.SQL V3/x.ksql")
	if _, err := script.Load([]string{"missing"}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestMigrationsFolder(t *testing.T) {
	inFolder(t, map[string]string{
		"ksql-migrations.properties":    "ksql.server.url=",
		"migrations/V000001__Start.sql": "\ufeff" + a + "\r\n" + b + "\r\n",
		"migrations/V000002__Add.sql":   "alter stream a add column y int -- no last semicolon",
		"migrations/V000010__Drop.sql":  "\xff\xfe" + strings.Join(strings.Split("drop stream b;", ""), "\x00") + "\x00",
	})
	expect(t, definitions(must(script.Load([]string{"."}))), "CREATE STREAM A (X INTEGER, Y INTEGER)"+with)
}

func TestSymbolicLinks(t *testing.T) {
	inFolder(t, map[string]string{"in/a.sql": "", "out/b.sql": ""})
	link := func(target, name string) {
		if err := os.Symlink(target, filepath.Join("in", name)); err != nil {
			t.Skip(err)
		}
	}
	link("a.sql", "again.sql")
	link(".", "loop")
	link(filepath.Join("..", "out"), "shared")
	link("missing", "notes")
	link("someone@host.1", ".#a.sql")
	expect(t, namesRead("in"), "in/a.sql in/shared/b.sql")

	link("missing", "lost.sql")
	if _, err := script.ReadFiles("in"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a dangling script: got %v", err)
	}
}

func TestHiddenFilesAndFoldersAreReadOnlyIfNamed(t *testing.T) {
	inFolder(t, map[string]string{
		"ksql/feed.sql":            insert,
		"ksql/.feed.sql":           named,
		"ksql/.history/feed_1.sql": "INSERT INTO a SELECT * FROM c WHERE older;",
	})
	expect(t, definitions(must(script.Load([]string{"ksql"}))), insert)
	expect(t, namesRead("ksql/.history", "ksql/.feed.sql"), "ksql/.history/feed_1.sql ksql/.feed.sql")
}
