package acceptance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// blocks returns a doc page's code blocks in one language.
func blocks(t testing.TB, page, language string) (code []string) {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", page))
	must(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		code = append(code, match[1])
	}
	if len(code) == 0 {
		t.Fatalf("%s has no %s", page, language)
	}
	return code
}

// Each block that starts with a package clause begins another file.
func TestTheManualsGoCompiles(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"terraform-framework.md", "terraform-sdkv2.md"} {
		for _, code := range strings.Split(strings.Join(blocks(t, page, "go"), "\n"), "package example")[1:] {
			file := filepath.Join(t.TempDir(), "page.go")
			must(t, os.WriteFile(file, []byte("package example"+code), 0o600))
			build := exec.Command("go", "build", file) // its imports resolve in this module
			build.Env = append(os.Environ(), "GOPROXY=off")
			if output, err := build.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", page, err, output)
			}
		}
	}
}

func TestTheManualsExampleRuns(t *testing.T) {
	each(t, justOurs, func(w *world) {
		w.exec("drop stream orders")
		w.setPassword(stem)
		example := blocks(w, "terraform-provider.md", "hcl")[0]
		w.file("main.tf", example)
		w.do("apply -auto-approve", 0, "3 added")
		w.do("apply -auto-approve -replace=ksql_stream.orders", 0, "2 added, 0 changed, 2 destroyed", "state_lost")
		w.file("main.tf", strings.Replace(example, `"AS SELECT`, `"WITH (KAFKA_TOPIC='other') AS SELECT`, 1))
		w.do("apply -auto-approve", 0, "2 added, 0 changed, 2 destroyed")
		w.do("destroy -auto-approve", 0, "3 destroyed")
	})
}

func TestTheReferencePagesExamplesAreValid(t *testing.T) {
	each(t, justOurs, func(w *world) {
		files, err := filepath.Glob(filepath.Join("..", "examples", "*", "*", "*.tf"))
		must(w, err)
		var config string
		for _, file := range files {
			text, err := os.ReadFile(file)
			must(w, err)
			config += string(text)
		}
		w.write(config)
		w.do("validate", 0, "!would refuse")
		w.expect(config, "ksql_script", `data "ksql_table"`)
	})
}
