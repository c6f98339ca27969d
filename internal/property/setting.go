package property

import "strings"

// SettingName returns the key of a query setting without its optional prefix, so
// that both spellings compare equal.
func SettingName(key string) string { return strings.TrimPrefix(key, "ksql.streams.") }
