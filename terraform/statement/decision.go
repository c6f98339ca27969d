package statement

import (
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

// Action is what a plan should do about an edit.
type Action string

const (
	// Keep plans the prior value: nothing changes.
	Keep Action = "keep"
	// Record plans an update that sends nothing. The server's text matches as far
	// as it goes, but cannot show all of the configuration. Once that is in state,
	// later edits are seen.
	Record Action = "record"
	// Update plans an update, which the server takes in place.
	Update Action = "update"
	// Undecided plans an update too, since doubt must not destroy. It has to fail,
	// and drop nothing, if it cannot be done in place.
	Undecided Action = "undecided"
	// Replace plans a drop and a create.
	Replace Action = "replace"
	// NewTopic fails the plan: the create would be refused after the drop.
	NewTopic Action = "new_topic"
)

// Decision is an action and what the user should know about it. It holds no secret.
type Decision struct {
	Action  Action
	Reason  string
	Hazards []diff.Hazard
	// Refused says that, going by the catalog, the server will refuse the new statement.
	Refused bool
}

// NotKnownYet is the decision on a value that is unknown while planning.
func NotKnownYet() Decision {
	return Decision{Action: Undecided, Reason: "a value is not known until apply"}
}

// Message returns the diagnostic for a plan, or "" if there is nothing to say.
// It is an error for [NewTopic], and otherwise a warning.
func (d Decision) Message() (summary, detail string) {
	var advice string
	switch d.Action {
	case Record:
		summary = "The server cannot confirm this definition"
		advice = "The update only records the configuration. If the object was built from another, apply with -replace."
	case Update:
		if len(d.Hazards) > 0 {
			summary = "This update affects data"
		}
	case Undecided:
		summary = "This change may not be possible in place"
		advice = "It is planned as an update. If it turns out to need a replacement, the apply fails and drops nothing; " +
			"then plan again, or apply with -replace."
	case Replace:
		summary = "This change needs a replacement"
		// Terraform plans again while it applies, and does not tell a provider which of the two it is doing.
		advice = "If the plan showed an update, because this was not known then, Terraform reports an inconsistent final plan " +
			"and nothing is dropped: plan again to replace the object."
	case NewTopic:
		summary, advice = "This change needs a new topic", "Nothing is dropped."
	}
	if summary == "" {
		return "", ""
	}
	paragraphs := []string{"Reason: " + d.Reason + "."}
	for _, hazard := range d.Hazards {
		paragraphs = append(paragraphs, "Hazard "+string(hazard.Code)+": "+hazard.Message)
	}
	return summary, strings.TrimSpace(strings.Join(append(paragraphs, advice), "\n\n"))
}

// SameProperties reports whether two sets of query properties, such as
// auto.offset.reset, are the same. The prefix "ksql.streams." is optional.
func SameProperties(a, b map[string]string) bool {
	return maps.Equal(unprefixed(a), unprefixed(b))
}

func unprefixed(properties map[string]string) map[string]string {
	result := make(map[string]string, len(properties))
	for key, value := range properties {
		short := setting.Name(key)
		if other, both := properties[short]; both && other != value {
			short = key // they disagree, so neither can stand for the other
		}
		result[short] = value
	}
	return result
}
