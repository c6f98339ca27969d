package diff

import (
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// effects is what the listed changes mean for the topic and its records.
type effects struct {
	reformatted bool     // a format or one of its options changes
	reshaped    bool     // the columns change by more than a value at the end
	appended    bool     // a column is added
	resized     []string // the topic settings that change
	// differs says that some change is real, whatever a catalog would add. Until
	// then, even an object that cannot be replaced may need nothing.
	differs bool
}

func hazard(code HazardCode, format string, args ...any) Hazard {
	return Hazard{code, fmt.Sprintf(format, args...)}
}

func offsetsReset(key identity.Key) Hazard {
	if key.Kind == identity.Connector {
		return hazard(OffsetsReset, "The connector starts afresh, and may skip records or deliver them twice.")
	}
	return hazard(OffsetsReset, "The query starts afresh at auto.offset.reset: it skips the records that it has not read yet (latest), or processes all of them again (earliest).")
}

func (c *context) dropHazards(d *catalog.Definition) []Hazard {
	hazards := []Hazard{hazard(ObjectDropped, "%s goes, and nothing replaces it.", d.Key)}
	if d.Key.Kind.IsSource() && !c.topicInUse(d.Source.Topic.Name) {
		hazards = append(hazards, topicOrphaned(d))
	}
	return hazards
}

func topicOrphaned(d *catalog.Definition) Hazard {
	return hazard(TopicOrphaned, "The topic %s keeps its records, but no stream or table is on it any more.", d.Source.Topic.Name)
}

// hazards lists them for the verdict. An undecided one has those of both routes.
func (c *comparison) hazards() []Hazard {
	hazards, before, after := noHazards, c.old, c.updated
	recreated := c.Verdict != InPlace
	if recreated && holdsState(before) {
		hazards = append(hazards, hazard(StateLost, "What the query has aggregated, joined or materialized so far is discarded, and it starts again from empty."))
	}
	if recreated && (before.Plan != nil || before.Key.Kind == identity.Connector || holdsState(before)) {
		hazards = append(hazards, offsetsReset(before.Key))
	}
	if !before.Key.Kind.IsSource() {
		return hazards
	}
	if (!recreated || c.Undecided) && c.mixesTotals() {
		hazards = append(hazards, hazard(StaleState, "The totals so far are kept, so results mix records counted under the old query with those under the new."))
	}
	topic := c.Old.Source.Topic.Name
	if before.Source.Topic.Name != after.Source.Topic.Name {
		if !c.topicInUse(topic) {
			hazards = append(hazards, topicOrphaned(c.Old))
		}
		return hazards
	}
	return append(hazards, c.recordHazards(topic)...)
}

// recordHazards lists what can go wrong with the records that a kept topic holds.
func (c *comparison) recordHazards(topic string) (hazards []Hazard) {
	source := c.updated.Source
	keyFormat, valueFormat := source.Property(property.KeyFormat), source.Property(property.ValueFormat)
	different := c.reformatted || c.reshaped
	if c.old.Plan != nil && c.updated.Plan != nil {
		oldWindow, newWindow := c.old.Query().Child(ast.Window), c.updated.Query().Child(ast.Window)
		different = different || c.clauseChanged(ast.GroupBy) || c.clauseChanged(ast.PartitionBy) ||
			(oldWindow == nil) != (newWindow == nil) || oldWindow != nil && (oldWindow.Op != newWindow.Op || !oldWindow.First.Equal(newWindow.First))
	}
	// These formats have no names in them, so the number of columns must not change.
	positional := valueFormat == "DELIMITED" || valueFormat == "KAFKA"
	if different || c.appended && positional {
		hazards = append(hazards, hazard(OldRecordsUnreadable,
			"The topic %s keeps records in the old format, key or schema, which readers may drop or misread.", topic))
	}
	// A new optional field is compatible in Avro and Protobuf, but not in an open JSON schema.
	if (c.reformatted || c.reshaped) && (property.UsesRegistry(keyFormat) || property.UsesRegistry(valueFormat)) || c.appended && valueFormat == "JSON_SR" {
		hazards = append(hazards, hazard(SchemaMayBeRefused,
			"Schema Registry may find the new schema incompatible with the one registered for %s, and the statement then fails.", topic))
	}
	return hazards
}

// holdsState reports whether a definition runs a query that keeps a state store.
func holdsState(d *catalog.Definition) bool {
	table := d.Key.Kind == identity.Table
	if d.Plan == nil {
		return table && d.Statement.Flags&ast.SourceFlag != 0
	}
	return table || len(d.Plan.Inputs) > 1 || isAggregate(d.Plan)
}

// mixesTotals reports whether an aggregate would count differently from now on.
func (c *comparison) mixesTotals() bool {
	before, after := c.old.Plan, c.updated.Plan
	return isAggregate(before) && isAggregate(after) &&
		(c.clauseChanged(ast.Where) || c.clauseChanged(ast.Having) || c.clauseChanged(ast.From) ||
			!slices.EqualFunc(before.Aggregates, after.Aggregates, (*ast.Node).Equal))
}
