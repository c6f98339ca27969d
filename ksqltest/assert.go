package ksqltest

import (
	"fmt"
	"slices"
	"time"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// assert waits for a topic or a schema to be there, or to be gone.
func (w *world) assert(s statement, in *session) (entity, *refusal) {
	wanted := s.WordAfter("NOT") == nil
	e := entity{Type: "assert_schema", Exists: &wanted}
	if topic := s.WordAfter("TOPIC"); topic != nil {
		e.Type, e.TopicName = "assert_topic", topic.Text()
	}
	if subject := s.WordAfter("SUBJECT"); subject != nil {
		e.Subject = subject.Text()
	}
	if id := s.WordAfter("ID"); id != nil {
		e.SchemaID = int(property.Number(id.Text()))
	}
	if e.TopicName == "" && e.Subject == "" && e.SchemaID == 0 {
		return entity{}, badStatement("Failed to prepare statement: ASSERT needs a topic, a subject or an ID")
	}
	patience := int64(1000)
	if timeout := s.WordAfter("TIMEOUT"); timeout != nil {
		patience, _ = timeout.InMilliseconds()
	}
	for start := time.Now(); !w.isSandbox(); { // validation skips it
		failure := w.assertionFailure(s, e)
		if failure == "" {
			break
		}
		if time.Since(start).Milliseconds() >= patience || !in.pause() {
			return entity{}, refuse(codeAssertFailed, "%s", failure)
		}
	}
	return e, nil
}

// assertionFailure says why the answer e is not true yet, or returns "".
func (w *world) assertionFailure(s statement, e entity) string {
	topic := w.topics[e.TopicName]
	what, exists := "Topic "+e.TopicName, topic != nil
	switch ids := w.registry.subjects[e.Subject].live(); {
	case e.TopicName != "":
	case e.Subject == "":
		what, exists = fmt.Sprint("Schema with id ", e.SchemaID), w.registry.has(e.SchemaID)
	default:
		what = "Schema with subject name " + e.Subject
		exists = e.SchemaID == 0 && len(ids) > 0 || slices.Contains(ids, e.SchemaID)
	}
	switch {
	case exists && !*e.Exists:
		return what + " exists"
	case !exists && *e.Exists:
		return what + " does not exist"
	case topic == nil:
		return ""
	}
	for i, key := range [...]string{property.Partitions, property.Replicas} {
		expected, actual := property.Number(s.PropertyText(key)), [...]int{topic.Partitions, topic.Replicas}[i]
		if expected != 0 && expected != int64(actual) {
			return fmt.Sprintf("Mismatched configuration for topic %s: expected %s=%d, got %d",
				topic.Name, key, expected, actual)
		}
	}
	return ""
}
