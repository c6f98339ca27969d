package setting_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

func TestGetReadsAValueAsAServerReportsIt(t *testing.T) {
	for typed, want := range map[string]string{
		" TRUE ": "true", "010": "10", "1.50": "1.5", "a, b": "a,b", "Earliest": "Earliest",
		"9223372036854775807": "9223372036854775807",
	} {
		for _, key := range []string{"x", "ksql.streams.x"} {
			if got := setting.Get(map[string]string{key: typed}, "x"); got != want {
				t.Errorf("%s=%q: got %q, want %q", key, typed, got, want)
			}
		}
	}
}

func TestAroundUnsetsWhatItSets(t *testing.T) {
	const want = "SET 'a'='it''s';\nSET 'b'='2';\nSHOW STREAMS;\nUNSET 'a';\nUNSET 'b';"
	if got := setting.Around("SHOW STREAMS;", map[string]string{"b": "2", "a": "it's"}); got != want {
		t.Errorf("got %s", got)
	}
}
