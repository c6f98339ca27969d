package oracle

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/fuzz/gen"
	"github.com/ksqldiff/ksqldiff/normalize"
)

// trees returns TiDB's trees for sql and for its canonical text.
func trees(sql string) (before, after string, err error) {
	canonical, err := normalize.String(sql)
	if err != nil {
		return "", "", err
	}
	if before, err = tidbTree(sql); err != nil {
		return "", "", err
	}
	after, err = tidbTree(quoteNames(canonical))
	return before, after, err
}

func TestGeneratedStatementsKeepTheirTree(t *testing.T) {
	for seed := range uint64(1000) {
		sql := gen.Portable(seed).Respelled(seed)
		if before, after, err := trees(sql); err != nil || before != after {
			t.Fatalf("%v\n%s\n%s\n%s", err, sql, before, after)
		}
		if difference := dialectDifference(sql); difference != "" {
			t.Fatalf("the fuzz target would pass over this for %s:\n%s", difference, sql)
		}
	}
}

// An oracle that called everything the same would pass the other tests.
func TestOracleSeesEdits(t *testing.T) {
	for seed := range uint64(1000) {
		statement := gen.Portable(seed)
		edited, what := statement.Edited(seed)
		if what == "" {
			continue
		}
		before, _, err := trees(statement.Text())
		after, _, editedErr := trees(edited)
		// TiDB does not tell names apart by case.
		if err != nil || editedErr != nil || before == after && what != "a name" && what != "a column" {
			t.Fatalf("%s: %v, %v\n%s\n%s", what, err, editedErr, statement.Text(), edited)
		}
	}
}

func FuzzOracle(f *testing.F) {
	for seed := range uint64(50) {
		f.Add(gen.Portable(seed).Text())
	}
	f.Add("select -(1), - -1, -0.0, 1., 007, +a, a - (b - c), not (a or b) and c from s group by (a, b) limit 1")
	f.Add("select (a between 1 and 2) = (b is null), not a not in (1), case a when 1 then 'x''y' end, s.* from s")
	f.Fuzz(func(t *testing.T, sql string) {
		// Removing parentheses can bring about a difference that the input avoided.
		if canonical, err := normalize.String(sql); err != nil || dialectDifference(sql)+dialectDifference(canonical) != "" {
			return
		}
		// TiDB may refuse either text, as when a function's name is a word that only
		// MySQL reserves. FuzzText checks that canonical text parses.
		if before, after, err := trees(sql); err == nil && before != after {
			t.Fatalf("%q\n%s\n%s", sql, before, after)
		}
	})
}
