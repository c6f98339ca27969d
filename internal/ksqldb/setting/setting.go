// Package setting holds the facts about SET: which settings exist, what their
// values are, and which of them change what a statement builds.
package setting

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// The settings that have rules of their own.
const (
	OffsetReset    = "auto.offset.reset"
	SharedRuntimes = "ksql.runtime.feature.shared.enabled"
	Suppress       = "ksql.suppress.enabled"
	QueryLimit     = "ksql.query.persistent.active.limit"

	// These four change what a statement builds.
	TopicPrefix     = "ksql.output.topic.name.prefix"
	KeyFormat       = "ksql.persistence.default.format.key"
	ValueFormat     = "ksql.persistence.default.format.value"
	WrapSingleValue = "ksql.persistence.wrap.single.values"
)

// The usual values of OffsetReset.
const (
	Earliest = "earliest"
	Latest   = "latest"
)

const streamsPrefix = "ksql.streams."

// OffsetGuard is how a plan spells OffsetReset when it sets it only to protect a
// change in place. A server keeps each key as it was typed, and a script's own
// setting is always sent without the prefix, so the two can be told apart later.
const OffsetGuard = streamsPrefix + OffsetReset

// Name returns a key without its optional prefix, so that both spellings compare equal.
func Name(key string) string { return strings.TrimPrefix(key, streamsPrefix) }

// Get returns a setting's value under either spelling, or "".
func Get(settings map[string]string, name string) string {
	if len(settings) == 0 {
		return ""
	}
	value, set := settings[name]
	if !set {
		value = settings[streamsPrefix+name]
	}
	return Canonical(value)
}

// Canonical returns a value as the server reports it once it has read it.
func Canonical(value string) string {
	value = ast.Trim(value)
	if strings.EqualFold(value, "true") || strings.EqualFold(value, "false") {
		return strings.ToLower(value)
	}
	if value != "" && strings.Trim(value, "+-0123456789.") == "" {
		if number, err := strconv.ParseFloat(value, 64); err == nil && len(value) < 16 {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return strings.ReplaceAll(value, ", ", ",")
}

// Tunes reports whether a setting bears on a query for as long as it runs. The
// others matter only at its start, or have become part of its definition.
func Tunes(name string) bool {
	return !slices.Contains([]string{OffsetReset, TopicPrefix, KeyFormat, ValueFormat, WrapSingleValue}, name)
}

// Apply carries out a SET or an UNSET on a map of settings.
func Apply(settings map[string]string, statement *ast.Node) {
	key, value := statement.Assignment()
	delete(settings, Name(key.Text()))
	delete(settings, streamsPrefix+Name(key.Text()))
	if value != nil {
		settings[key.Text()] = value.Text()
	}
}

// Around puts statements between the SET and the UNSET of their settings, so that
// those reach no other statement of the request or file.
func Around(sql string, settings map[string]string) string {
	if len(settings) == 0 {
		return sql
	}
	var before, after strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		before.WriteString("SET " + ast.QuoteString(key) + "=" + ast.QuoteString(settings[key]) + ";\n")
		after.WriteString("\nUNSET " + ast.QuoteString(key) + ";")
	}
	return before.String() + sql + after.String()
}

// WriteDefaults writes into a canonical CREATE the defaults that SET has changed
// for it, which makes them part of its definition. Wrapping is left to [Wrapping]
// where the statement does not show how many values it has.
func WriteDefaults(statement *ast.Node, settings map[string]string) {
	if len(settings) == 0 || !statement.Kind.CreatesSource() {
		return
	}
	write := func(key, value string) {
		if value != "" && statement.Property(key) == nil {
			statement.SetProperty(key, ast.String, value)
		}
	}
	if statement.Query() == nil {
		write(property.KeyFormat, strings.ToUpper(Get(settings, KeyFormat)))
		write(property.ValueFormat, strings.ToUpper(Get(settings, ValueFormat)))
	} else if prefix, set := settings[TopicPrefix]; set {
		write(property.Topic, ast.Trim(prefix)+statement.Text())
	}
}

// Wrapping returns the value of WRAP_SINGLE_VALUE that SET gives to a CREATE which
// has none of its own, if it turns out to have a single value: TRUE, FALSE or "".
func Wrapping(statement *ast.Node, settings map[string]string) string {
	wrap := Get(settings, WrapSingleValue)
	if wrap == "" || !statement.Kind.CreatesSource() || statement.Property(property.WrapSingleValue) != nil {
		return ""
	}
	values := 0
	for column := range statement.Child(ast.Columns).Children() {
		if column.IsOn(property.Value) {
			values++
		}
	}
	if values > 1 {
		return ""
	}
	return strings.ToUpper(wrap)
}
