package check_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/schema"
)

// matches returns those of a pattern in a file.
func matches(t *testing.T, path, pattern string) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	all := regexp.MustCompile(pattern).FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1)
	if all == nil {
		t.Fatalf("%s has no %s", path, pattern)
	}
	return all
}

// withSalesSchema is a catalog whose one schema is that of the values on the topic sales.
func withSalesSchema(t *testing.T) *catalog.Catalog {
	t.Helper()
	folder := t.TempDir()
	record := `{"type": "record", "name": "Sale", "fields": [{"name": "price", "type": "double"}]}`
	if err := os.WriteFile(filepath.Join(folder, "sales-value.avsc"), []byte(record), 0o644); err != nil {
		t.Fatal(err)
	}
	schemas, err := schema.Dir(folder)
	if err != nil {
		t.Fatal(err)
	}
	return catalog.New(catalog.Settings{Schemas: schemas})
}

func TestTheManualHasAnExampleOfEachCode(t *testing.T) {
	const manual = "../docs/checks.md"
	blocks, c := matches(t, manual, "(?s)```sql\n(.*?)```"), withSalesSchema(t)
	silenced, context := blocks[0][1], blocks[1][1]
	expect(t, c, context+silenced, "")
	expect(t, c, context+strings.ReplaceAll(silenced, "ignore", ""), "unknown_function?")

	shown := map[string]int{}
	for _, row := range matches(t, manual, "(?m)^\\| `(\\w+)` \\| (error|warning) \\| .+ \\| `(.+)` \\|$") {
		code, severity, example := row[1], row[2], strings.ReplaceAll(row[3], "⏎", "\n")
		shown[code]++
		if severity == "warning" {
			code += "?"
		}
		expect(t, c, context+example, code)
	}
	for _, declared := range matches(t, "../internal/finding/finding.go", `Code = "(\w+)"`) {
		if code := declared[1]; shown[code] != 1 {
			t.Errorf("the manual has %d rows for %s", shown[code], code)
		}
	}
}
