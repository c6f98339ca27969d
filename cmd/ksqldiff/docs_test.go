package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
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
	for _, name := range append(names, "README.md", "CHANGELOG.md", "CONTRIBUTING.md") {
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

// checkSessions runs the commands of a page's console blocks in order, and returns how many
// there are. A line "..." stands for any lines.
func checkSessions(t *testing.T, name, page string) (count int) {
	if runtime.GOOS == "windows" {
		t.Skip("the pages show paths with slashes")
	}
	for _, block := range blocks(page, "console") {
		for _, session := range strings.Split("\n"+block, "\n$ ")[1:] {
			command, want, _ := strings.Cut(session, "\n")
			args, ours := strings.CutPrefix(command, "ksqldiff ")
			if !ours {
				continue
			}
			result := execute(t, "", strings.Fields(args)...)
			got := strings.TrimSpace(result.stdout+result.stderr) + "\n"
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)+"\n"), `\.\.\.`+"\n", `(?:.*\n)*`)
			if !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
				t.Errorf("%s: %s:\n%s", name, command, cmp.Diff(want, got))
			}
			count++
		}
	}
	return count
}

const walkthrough = "docs/walkthrough.md"

func TestDocumentedSessionsPrintWhatTheyShow(t *testing.T) {
	count := 0
	for name, page := range manual(t) {
		if filepath.ToSlash(name) != walkthrough {
			count += checkSessions(t, name, page)
		}
	}
	if count == 0 {
		t.Error("the pages show no session")
	}
}

func TestTheWalkthroughPrintsWhatItShows(t *testing.T) {
	page, err := readText("../../" + walkthrough)
	inExample(t)
	if err != nil || checkSessions(t, walkthrough, page) == 0 {
		t.Errorf("no session: %v", err)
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
	placeholders := strings.NewReplacer("http://localhost:8088", server.URL, "origin/main", "HEAD")
	line, count := regexp.MustCompile(`(?m)^ksqldiff ([^>|#\n]*)(?:> (\S+))?`), 0
	for name, page := range pages {
		inFolder(t, map[string]string{"ksql/all.sql": sourceSQL})
		commitAll(t)
		for _, command := range line.FindAllStringSubmatch(strings.Join(blocks(page, "sh"), ""), -1) {
			got := execute(t, "", strings.Fields(placeholders.Replace(command[1]))...)
			if got.code == exitError || command[2] != "" && os.WriteFile(command[2], []byte(got.stdout), 0o600) != nil {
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
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	anchor := strings.NewReplacer(" ", "-", "`", "", ",", "", `"`, "", "'", "", ":", "")
	for name, page := range manual(t) {
		for _, target := range link.FindAllStringSubmatch(page, -1) {
			path := name
			if target[1] != "" {
				path = filepath.Join(filepath.Dir(name), target[1])
			}
			text, _ := readText(path)
			found := slices.ContainsFunc(heading.FindAllStringSubmatch(text, -1), func(h []string) bool {
				return anchor.Replace(strings.ToLower(strings.TrimSpace(h[1]))) == target[2]
			})
			if _, err := os.Stat(path); err != nil || target[2] != "" && !found {
				t.Errorf("%s: %s leads nowhere", name, target[0])
			}
		}
	}
}
