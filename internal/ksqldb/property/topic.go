package property

import "strconv"

// What a new topic gets from a broker with default settings.
const (
	DefaultReplicas    = 1
	DefaultRetentionMS = 7 * 24 * 60 * 60 * 1000
)

// IsCleanupPolicy reports whether a server writes this value for CLEANUP_POLICY.
func IsCleanupPolicy(value string) bool {
	return value == "delete" || value == "compact" || value == "compact,delete"
}

// CleanupPolicy returns the one that a server gives to a source's topic.
func CleanupPolicy(table, windowedQuery bool) string {
	switch {
	case !table:
		return "delete"
	case windowedQuery:
		return "compact,delete"
	}
	return "compact"
}

// IsTopicName reports whether Kafka allows a topic of that name.
func IsTopicName(name string) bool {
	const longest = 249
	for _, c := range []byte(name) {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isLetter && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-' {
			return false
		}
	}
	return name != "" && name != "." && name != ".." && len(name) <= longest
}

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
