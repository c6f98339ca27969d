package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/ksqltest"
)

// manual returns the text of each page, and moves to the top of the repository.
func manual(t *testing.T) map[string]string {
	t.Helper()
	t.Chdir("../..")
	names, _ := filepath.Glob("docs/*.md")
	pages := map[string]string{}
	for _, name := range append(names, "README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

func blocks(page, language string) (all []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		all = append(all, match[1])
	}
	return all
}

func TestDocumentedSessionsPrintWhatTheyShow(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the pages show paths with slashes")
	}
	count := 0
	for name, page := range manual(t) {
		for _, block := range blocks(page, "console") {
			for _, session := range strings.Split("\n"+block, "\n$ ")[1:] {
				command, want, _ := strings.Cut(session, "\n")
				args, ours := strings.CutPrefix(command, "ksqldiff ")
				if !ours {
					continue
				}
				got := execute(t, "", strings.Fields(args)...)
				if difference := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(got.stdout+got.stderr)); difference != "" {
					t.Errorf("%s: %s:\n%s", name, command, difference)
				}
				count++
			}
		}
	}
	if count == 0 {
		t.Error("the pages show no session")
	}
}

// TestDocumentedCommandsRun runs the commands of the shell blocks in order, with
// a stand-in for the server and a small pipeline for each folder.
func TestDocumentedCommandsRun(t *testing.T) {
	pages := manual(t)
	server := ksqltest.NewServer()
	defer server.Close()
	if err := server.Exec(sourceSQL); err != nil {
		t.Fatal(err)
	}
	inFolder(t, map[string]string{"ksql/all.sql": sourceSQL, "base/ksql/all.sql": sourceSQL})
	placeholders := strings.NewReplacer("http://localhost:8088", server.URL, `"$base/ksql"`, "base/ksql")
	line, count := regexp.MustCompile(`(?m)^ksqldiff ([^>|#\n]*)`), 0
	for name, page := range pages {
		for _, command := range line.FindAllStringSubmatch(strings.Join(blocks(page, "sh"), ""), -1) {
			if got := execute(t, "", strings.Fields(placeholders.Replace(command[1]))...); got.code == exitError {
				t.Errorf("%s: %s: %s", name, command[0], got.stderr)
			}
			count++
		}
	}
	if count == 0 {
		t.Error("the pages show no command")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	for name, page := range manual(t) {
		for _, target := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), target[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
