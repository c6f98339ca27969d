package acceptance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// blocks joins a doc page's code blocks in one language.
func blocks(t *testing.T, page, language string) (code []byte) {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", page))
	must(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllSubmatch(text, -1) {
		code = append(code, match[1]...)
	}
	if len(code) == 0 {
		t.Fatalf("%s has no %s", page, language)
	}
	return code
}

func TestDocPagesCompile(t *testing.T) {
	for _, page := range []string{"terraform-framework.md", "terraform-sdkv2.md"} {
		t.Run(page, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "page.go")
			must(t, os.WriteFile(file, blocks(t, page, "go"), 0o600))
			build := exec.Command("go", "build", file) // its imports resolve in this module
			build.Env = append(os.Environ(), "GOPROXY=off")
			if output, err := build.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func TestAccDocPageExample(t *testing.T) {
	oneProvider(t, onFramework, func(w *world) {
		w.exec("drop stream orders")
		w.Setenv("KSQLDB_URL", w.URL)
		w.Setenv("TF_VAR_password", "hunter2")
		s := newShell(w)
		must(w.T, os.WriteFile(filepath.Join(s.folder, "main.tf"), blocks(w.T, "terraform-provider.md", "hcl"), 0o600))
		s.do("apply -auto-approve", 0, "3 added", "SELECT * FROM ORDERS EMIT CHANGES;")
		s.do("plan -detailed-exitcode", 0)
		s.do("apply -auto-approve -replace=ksql_stream.orders", 0, "2 added, 0 changed, 2 destroyed")
		s.do("destroy -auto-approve", 0, "3 destroyed")
	})
}
