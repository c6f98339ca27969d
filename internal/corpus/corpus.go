// Package corpus gives tests the recordings of real ksqlDB servers, which are
// kept outside the repository.
package corpus

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// dirVariable names the corpus folder. When it is set, a missing file fails
// the test, so that CI cannot pass by skipping.
const dirVariable = "KSQLDIFF_CORPUS"

// Rows decodes every line of the named corpus file. It skips the test when
// there is no corpus.
func Rows[T any](tb testing.TB, name string) []T {
	tb.Helper()
	dir := os.Getenv(dirVariable)
	if dir == "" {
		dir = filepath.Join(packageDir(), "..", "..", "..", "shared", "corpus")
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			tb.Skipf("no corpus at ../shared/corpus; set %s to run this test", dirVariable)
		}
	}
	return ReadRows[T](tb, filepath.Join(dir, name))
}

// ReadRows decodes every line of a JSON Lines file.
func ReadRows[T any](tb testing.TB, path string) []T {
	tb.Helper()
	file, err := os.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	var rows []T
	for decoder := json.NewDecoder(file); ; {
		var row T
		if err := decoder.Decode(&row); errors.Is(err, io.EOF) {
			return rows
		} else if err != nil {
			tb.Fatalf("%s, row %d: %v", path, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
}

func packageDir() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(file)
}

// Pin fails the test unless the misses are just those that testdata/NAME.txt lists, one a
// line. A line names its case by a digest, since the corpus stays outside the repository.
// With KSQLDIFF_REPIN set, it writes the file instead.
func Pin(tb testing.TB, name string, total int, misses []Miss) {
	tb.Helper()
	tb.Logf("%s: %d of %d", name, total-len(misses), total)
	path := filepath.Join("testdata", name+".txt")
	lines := map[string]string{}
	for _, miss := range misses {
		lines[fmt.Sprintf("%.6x %s", sha256.Sum256([]byte(miss.Case)), miss.Group)] = fmt.Sprintf("%.400s\n\t%s", miss.Case, miss.Detail)
	}
	if os.Getenv("KSQLDIFF_REPIN") != "" {
		_ = os.Remove(path) // there may be none
		text := strings.Join(slices.Sorted(maps.Keys(lines)), "\n")
		if text != "" && os.WriteFile(path, []byte(text+"\n"), 0o644) != nil {
			tb.Fatal("cannot write", path)
		}
	}
	pinned, _ := os.ReadFile(path) // no file pins no miss
	for line := range strings.Lines(strings.TrimSpace(string(pinned))) {
		line = strings.TrimSpace(line)
		if lines[line] == "" {
			tb.Errorf("%s: no longer a miss: %s", path, line)
		}
		delete(lines, line)
	}
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		tb.Errorf("%s: %.900s", name, lines[line])
	}
}

// Miss is a case on which we do not agree with the server.
type Miss struct {
	// Group says where to look for the case, and Detail what went wrong.
	Group, Case, Detail string
}
