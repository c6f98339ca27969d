package setting

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// valueRule returns what a value must be, or "" if it is that.
type valueRule func(value string) string

func anyText(string) string { return "" }

func whole(bits int) valueRule {
	return func(value string) string {
		if _, err := strconv.ParseInt(value, 10, bits); err != nil {
			return "a whole number"
		}
		return ""
	}
}

func matching(pattern, what string) valueRule {
	compiled := lazy.Regexp(pattern)
	return func(value string) string {
		if compiled().MatchString(value) {
			return ""
		}
		return what
	}
}

func oneOf(list string) valueRule {
	list, folded := strings.CutPrefix(list, "~ ")
	words := strings.Fields(list)
	return func(value string) string {
		if folded {
			value = strings.ToUpper(value)
		}
		// Some take a list, and auto.offset.reset a duration too.
		first, _, _ := strings.Cut(value, ",")
		if slices.Contains(words, first) || strings.HasPrefix(value, "by_duration:") {
			return ""
		}
		return "one of " + strings.Join(words, ", ")
	}
}

var rules = sync.OnceValue(func() map[string]valueRule {
	all := map[string]valueRule{}
	for names, rule := range map[string]valueRule{
		textNames: anyText, fixedNames: anyText,
		shortNames: whole(16), integerNames: whole(32), bigintNames: whole(64),
		doubleNames:  matching(`^[+-]?[\d.]+([eE][+-]?\d+)?$`, "a number"),
		booleanNames: matching(`^(?i:true|false)$`, "true or false"),
		classNames:   matching(`\.`, "the full name of a class"),
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = rule
		}
	}
	for name, list := range choices {
		all[name] = oneOf(list)
	}
	return all
})

// Names yields the settings that are known.
func Names() iter.Seq[string] { return maps.Keys(rules()) }

// bare returns a key without the prefixes that say which client it is for.
func bare(key string) string {
	name := Name(key)
	for _, client := range [...]string{"main.consumer.", "restore.consumer.", "consumer.", "producer."} {
		if rest, ok := strings.CutPrefix(name, client); ok && (client != "producer." || rest != OffsetReset) {
			return rest
		}
	}
	return name
}

// IsKnown reports whether ksqlDB 8.0 has a setting. Other releases have others.
func IsKnown(key string) bool {
	name := bare(key)
	return rules()[name] != nil || strings.HasPrefix(key, "ksql.functions.") || strings.HasPrefix(name, "ssl.")
}

// Expected returns what a setting's value must be, or "" if the server takes it.
func Expected(key, value string, version syntax.Version) string {
	name, value := bare(key), ast.Trim(value)
	rule := rules()[name]
	if rule == nil || strings.HasPrefix(value, "exactly_once") && !release.DropsExactlyOnceV1.In(version) {
		return ""
	}
	if smallest, bounded := least[name]; bounded && rule(value) == "" {
		if number, _ := strconv.ParseInt(value, 10, 64); number < smallest {
			return "at least " + strconv.FormatInt(smallest, 10)
		}
	}
	return rule(value)
}

// FailsLater reports whether a SET passes, but the server then refuses the statements after it.
func FailsLater(key, value string) bool {
	name := Name(key)
	return slices.Contains(strings.Fields(fixedNames), name) || strings.HasPrefix(name, "ssl.") ||
		name == OffsetReset && ast.Trim(value) == "none"
}
