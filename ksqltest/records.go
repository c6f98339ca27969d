package ksqltest

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// Records are only counted. They lie in the first partition of the topic that they were
// written to, and no query passes them on.

func (w *world) insertRow(s statement) *refusal {
	sink, ok := w.sources[s.Text()]
	if !ok {
		return missingSource(s.Text())
	}
	if refused := w.check(s, s.Text()); refused != nil || w.isSandbox() {
		return refused
	}
	if refused := w.registerWritten(sink.Source); refused != nil {
		return badStatement("Failed to insert values into '%s'. Could not serialize: %s", s.Text(), refused.Message)
	}
	w.records[sink.topic()]++
	return nil
}

// consumerGroup describes how far a query has read.
func (w *world) consumerGroup(id string) wireGroup {
	q := w.queries[id]
	group := wireGroup{"_confluent-ksql-" + w.properties[serviceIDKey] + "query_" + id, []topicOffsets{}}
	for _, name := range q.inputTopics() {
		var offsets []wireOffset
		for _, o := range q.offsets {
			if o.Topic == name {
				offsets = append(offsets, wireOffset{len(offsets), o.Start, o.End, o.Committed})
			}
		}
		listed := slices.ContainsFunc(offsets, func(o wireOffset) bool { return o.Committed > 0 })
		if topic := w.topics[name]; q.offsets == nil && topic != nil {
			offsets, listed = []wireOffset{{End: w.records[name], Committed: w.records[name]}}, true
			for len(offsets) < topic.Partitions {
				offsets = append(offsets, wireOffset{Partition: len(offsets)})
			}
		}
		if listed {
			group.Topics = append(group.Topics, topicOffsets{name, offsets})
		}
	}
	return group
}

// queryPart is an element of the reply to a pull query.
type queryPart struct {
	Header map[string]string  `json:"header,omitzero"`
	Row    map[string][]int64 `json:"row,omitzero"`
	Final  string             `json:"finalMessage,omitzero"`
}

// pull answers the one query that needs no more than a count: for the time of any record.
func (w *world) pull(out http.ResponseWriter, _ *http.Request, in *session) {
	statements, refused := w.admit(in)
	if refused != nil || len(statements) != 1 || !asksForAnyTime(statements[0].Node) {
		reply(out, "", cmp.Or(refused, unsupported()))
		return
	}
	name := statements[0].Child(ast.From).FirstChild().Text()
	switch s, exists := w.sources[name]; {
	case !exists:
		refused = missingSource(name)
	case s.Source.IsTable():
		refused = unsupported()
	case !release.StreamPullQueries.In(w.version):
		refused = badStatement("Pull queries are not supported on streams.")
	default:
		parts := []queryPart{{Header: map[string]string{"queryId": "transient_" + name}}}
		if w.records[s.topic()] > 0 {
			parts = append(parts, queryPart{Row: map[string][]int64{"columns": {0}}})
		}
		reply(out, append(parts, queryPart{Final: "Query Completed"}), nil)
		return
	}
	reply(out, "", refused)
}

func asksForAnyTime(query *ast.Node) bool {
	items := query.Child(ast.Select)
	return query.Op == 0 && query.Len() == 3 && query.Child(ast.Limit).String() == "LIMIT 1" && !query.HasJoin() &&
		items.Len() == 1 && items.FirstChild().Operand().String() == "ROWTIME"
}
