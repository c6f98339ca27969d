package attribute

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
)

// Effect is one of the three things that Terraform can plan for a resource that exists.
type Effect uint8

// The effects.
const (
	Keep Effect = iota
	Update
	Replace
)

// Note is a warning in a plan. Terraform folds those of one summary into the first, so a
// summary names its object.
type Note struct{ Summary, Detail string }

// Change is an effect and what the user should know about it. It holds no secret.
type Change struct {
	Effect Effect
	Notes  []Note
}

// Doubt is for an edit that cannot be judged yet. Doubt must not destroy, so it is an update.
func Doubt(subject, reason string) Change {
	return Change{Update, []Note{{
		"The change to " + subject + " may not be possible in place",
		"Reason: " + reason + ".\n\nIt is planned as an update. If it turns out to need a replacement, the apply " +
			"fails, perhaps as an inconsistent final plan, and nothing is dropped: plan again, or apply with -replace.",
	}}}
}

// NotKnownYet is the [Doubt] about a value that is unknown while planning.
func NotKnownYet(subject string) Change { return Doubt(subject, "a value is not known until apply") }

// Record is for a configuration that matches as far as the server shows. The update sends
// nothing; once the configuration is in state, later edits are seen.
func Record(subject, reason string) Change {
	return Change{Update, []Note{{
		"The server cannot confirm " + subject,
		"Reason: " + reason + ".\n\nThe update only records the configuration. " +
			"If the object was built from another, apply with -replace.",
	}}}
}

// Explain returns an effect with its reason and its hazards, if there is anything to say.
func Explain(key identity.Key, effect Effect, reason string, hazards []diff.Hazard) Change {
	summary, paragraphs := key.String()+" needs a replacement", []string{"Reason: " + reason + "."}
	if effect != Replace {
		if len(hazards) == 0 {
			return Change{Effect: effect}
		}
		summary = "This plan affects the data of " + key.String()
	}
	var codes []string
	for _, h := range hazards {
		label := "Hazard " + string(h.Code)
		if h.Object.Slot() != key.Slot() {
			label += " on " + h.Object.String()
		}
		codes, paragraphs = append(codes, string(h.Code)), append(paragraphs, label+": "+h.Message)
	}
	if codes != nil {
		slices.Sort(codes)
		summary += " (" + strings.Join(slices.Compact(codes), ", ") + ")"
	}
	return Change{effect, []Note{{summary, Reword(strings.Join(paragraphs, "\n\n"))}}}
}
