package cluster

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// Properties holds the few server settings that change what a statement means.
// No other setting is ever kept, since many are secret.
type Properties struct {
	// Unknown is set when the server would not show its settings.
	Unknown bool `json:"unknown,omitempty"`
	// TopicPrefix is ksql.output.topic.name.prefix.
	TopicPrefix string `json:"topicPrefix,omitempty"`
	// DefaultKeyFormat is ksql.persistence.default.format.key.
	DefaultKeyFormat string `json:"defaultKeyFormat,omitempty"`
	// DefaultValueFormat is ksql.persistence.default.format.value.
	DefaultValueFormat string `json:"defaultValueFormat,omitempty"`
	// ProcessingLogStream is ksql.logging.processing.stream.name. Most servers do
	// not show it; see [Source.IsProcessingLog].
	ProcessingLogStream string `json:"processingLogStream,omitempty"`
	// ServiceID is ksql.service.id.
	ServiceID string `json:"serviceId,omitempty"`
	// Running holds those settings that decide how statements run, such as the limit
	// on queries, by name and without the prefix "ksql.streams.".
	Running map[string]string `json:"running,omitempty"`
}

// PropertiesFrom picks what matters out of a server's settings.
func PropertiesFrom(settings map[string]string) Properties {
	return Properties{
		TopicPrefix:         settings["ksql.output.topic.name.prefix"],
		DefaultKeyFormat:    settings["ksql.persistence.default.format.key"],
		DefaultValueFormat:  settings["ksql.persistence.default.format.value"],
		ProcessingLogStream: settings["ksql.logging.processing.stream.name"],
		ServiceID:           settings["ksql.service.id"],
	}
}

var (
	// Settings under ksql.functions. go to user code, and may hold anything.
	secretName = lazy.Regexp(`(?i)passw|passphrase|pwd|secret|token|credential|jaas|sasl|ssl|auth[._-]|authoriz|bearer|` +
		`user[._-]?info|(api|access|private|license|account)[._-]?key|license$|headers?$|^ksql\.functions\.`)
	// A URL with a user in it, or a connection string with a password.
	secretValue = lazy.Regexp(`(?i)://[^/\s]*@|(passw(or)?d|pwd|secret|token|key)\s*=|-----BEGIN`)
)

// MaybeSecret reports whether a setting's value must be kept out of snapshots,
// plans and logs. It errs toward true.
func MaybeSecret(name, value string) bool {
	return secretName().MatchString(name) || secretValue().MatchString(value)
}

// withholdSecrets leaves the map and slice that q had untouched.
func (q *Query) withholdSecrets() {
	var kept map[string]string
	withheld := slices.Clone(q.Withheld)
	for name, value := range q.Properties {
		if MaybeSecret(name, value) {
			withheld = append(withheld, name)
			continue
		}
		if kept == nil {
			kept = make(map[string]string, len(q.Properties))
		}
		kept[name] = value
	}
	q.Properties, q.Withheld = kept, sorted(withheld)
}
