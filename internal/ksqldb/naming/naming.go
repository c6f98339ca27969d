// Package naming holds the rules by which ksqlDB names what a statement leaves
// unnamed: output columns, topics and Avro keys.
package naming

import (
	"strconv"
	"strings"
)

// Generated is the stem of the names that the server gives to expressions.
const Generated = "KSQL_COL"

// Split cuts a name into its stem and its _number, which is 0 if it has none.
func Split(name string) (stem string, number int) {
	at := strings.LastIndexByte(name, '_')
	if at < 0 || at == len(name)-1 || name[at+1] < '0' || name[at+1] > '9' {
		return name, 0
	}
	number, err := strconv.Atoi(name[at+1:])
	if err != nil {
		return name, 0
	}
	return name[:at], number
}

// Join is the inverse of [Split].
func Join(stem string, number int) string {
	if number == 0 && stem != Generated {
		return stem
	}
	if stem == Generated && number < len(firstGenerated) {
		return firstGenerated[number]
	}
	return stem + "_" + strconv.Itoa(number)
}

var firstGenerated = [...]string{Generated + "_0", Generated + "_1", Generated + "_2", Generated + "_3", Generated + "_4"}

// Respell returns how [Join] writes a name that it would write differently, such
// as A for A_0, and "" for any other.
func Respell(name string) string {
	at := len(name)
	for at > 0 && '0' <= name[at-1] && name[at-1] <= '9' {
		at--
	}
	if name != Generated && (at == 0 || at == len(name) || name[at-1] != '_' || name[at] != '0') {
		return ""
	}
	if usual := Join(Split(name)); usual != name {
		return usual
	}
	return ""
}

// IsPseudocolumn reports whether every source has a column of this name.
func IsPseudocolumn(name string) bool {
	return name == "ROWTIME" || name == "ROWPARTITION" || name == "ROWOFFSET"
}

// IsWindowBound reports whether a name is that of a window's start or end.
func IsWindowBound(name string) bool { return name == "WINDOWSTART" || name == "WINDOWEND" }

// ProcessingLog is the default name of the stream that a server makes for its own log.
const ProcessingLog = "KSQL_PROCESSING_LOG"

// ProcessingLogTopic returns the default topic of that stream.
func ProcessingLogTopic(serviceID string) string { return serviceID + "ksql_processing_log" }

// IsMigrationsLog reports whether ksql-migrations keeps its history in a source of this name.
func IsMigrationsLog(name string) bool {
	return name == "MIGRATION_EVENTS" || name == "MIGRATION_SCHEMA_VERSIONS"
}

// CloudPrefix returns the prefix of a default topic in Confluent Cloud, which is
// "pksqlc-" and an ID, if topic is such a prefix and then the source's name.
func CloudPrefix(topic, source string) (prefix string, ok bool) {
	prefix, named := strings.CutSuffix(topic, source)
	id, cloud := strings.CutPrefix(prefix, "pksqlc-")
	return prefix, named && cloud && id != "" && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// AvroKey returns the schema name that a source's Avro key gets by default.
func AvroKey(source string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(source, "_") {
		if word != "" {
			name.WriteString(strings.ToUpper(word[:1]) + strings.ToLower(word[1:]))
		}
	}
	return "io.confluent.ksql.avro_schemas." + name.String() + "Key"
}

// Counters holds a number for each stem. The zero value has zeros.
type Counters struct {
	generated int // the usual stem needs no map
	others    map[string]int
}

// Of returns the number of a stem.
func (c *Counters) Of(stem string) int {
	if stem == Generated {
		return c.generated
	}
	return c.others[stem]
}

// Set sets the number of a stem.
func (c *Counters) Set(stem string, number int) {
	switch {
	case stem == Generated:
		c.generated = number
	case c.others == nil:
		c.others = map[string]int{stem: number}
	default:
		c.others[stem] = number
	}
}
