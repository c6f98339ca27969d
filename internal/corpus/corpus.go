// Package corpus gives tests the recordings of real ksqlDB servers, which are
// kept outside the repository.
package corpus

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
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
