package property

import (
	"strconv"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// What a new topic gets from a broker with default settings.
const (
	DefaultReplicas    = 1
	DefaultRetentionMS = 7 * 24 * 60 * 60 * 1000
)

// Number reads digits, and returns 0, which means unknown, for anything else.
func Number(text string) int64 {
	if text == "" {
		return 0 // spares ParseInt's error its allocation
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

// Milliseconds converts an amount of a unit, unless the result would overflow.
func Milliseconds(amount string, unit syntax.Op) (int64, bool) {
	factor := [...]int64{1, 1000, 60_000, 3_600_000, 86_400_000}[unit-syntax.Milliseconds]
	n, err := strconv.ParseInt(amount, 10, 64)
	return n * factor, err == nil && n*factor/factor == n
}

// TopicRetention returns the retention of a query's topic: the longer of its
// written or inherited RETENTION_MS, if that is known, and its window's RETENTION.
func TopicRetention(retentionMS int64, statement *syntax.Node) int64 {
	window := statement.Child(syntax.Query).Child(syntax.Window).Child(syntax.Retention)
	if window == nil || retentionMS == 0 {
		return retentionMS
	}
	ms, _ := Milliseconds(window.Text(), window.Op)
	return max(retentionMS, ms)
}

// IsCleanupPolicy reports whether a server writes this value for CLEANUP_POLICY.
func IsCleanupPolicy(value string) bool {
	return value == "delete" || value == "compact" || value == "compact,delete"
}
