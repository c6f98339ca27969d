package cluster

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/secret"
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
	// not show it.
	ProcessingLogStream string `json:"processingLogStream,omitempty"`
	// ServiceID is ksql.service.id.
	ServiceID string `json:"serviceId,omitempty"`
	// Running holds those settings that decide how statements run, such as the limit
	// on queries, by name and without the prefix "ksql.streams.".
	Running map[string]string `json:"running,omitempty"`
}

var running = []string{setting.SharedRuntimes, setting.QueryLimit, setting.WrapSingleValue, setting.OffsetReset}

// PropertiesFrom picks what matters out of a server's settings.
func PropertiesFrom(settings map[string]string) Properties {
	p := Properties{
		TopicPrefix:         settings[setting.TopicPrefix],
		DefaultKeyFormat:    settings[setting.KeyFormat],
		DefaultValueFormat:  settings[setting.ValueFormat],
		ProcessingLogStream: settings["ksql.logging.processing.stream.name"],
		ServiceID:           settings["ksql.service.id"],
		Running:             map[string]string{},
	}
	for _, name := range running {
		if value := setting.Get(settings, name); value != "" {
			p.Running[name] = value
		}
	}
	if len(p.Running) == 0 {
		p.Running = nil // as it comes back from a snapshot
	}
	return p
}

// withholdSecrets leaves the map and slice that q had untouched.
func (q *Query) withholdSecrets() {
	var kept map[string]string
	withheld := slices.Clone(q.Withheld)
	for name, value := range q.Properties {
		if secret.InSetting(name, value) {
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
