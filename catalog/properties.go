package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// writtenProperties takes over the WITH clause, less what has no effect.
func (r resolver) writtenProperties() {
	s := r.Source
	s.Properties = make([]Property, 0, 6)
	for n := range r.Statement.Child(ast.Properties).Children() {
		p := Property{Key: n.Text(), Value: n.First.Text(), Literal: n.First.Kind, Node: n}
		switch p.Key {
		case property.SourceConnector, property.SourcedByConnector:
			continue
		case property.Cleanup: // what the server writes there follows from the rest
			if strings.HasPrefix(p.Value, "compact") == (s.Kind == identity.Table) && property.IsCleanupPolicy(p.Value) {
				continue
			}
		case property.TimestampFormat:
			if r.Statement.Property(property.Timestamp) == nil {
				continue
			}
		case property.WindowSize:
			p.Value = windowSizeInMilliseconds(p.Value)
		}
		s.Properties = append(s.Properties, p)
	}
}

func windowSizeInMilliseconds(size string) string {
	if ms, ok := ast.WindowSizeInMilliseconds(size); ok {
		return strconv.FormatInt(ms, 10) + " " + ast.Milliseconds.String()
	}
	return size
}

// set gives a property a value, keeping its place in the statement.
func (s *Source) set(key, value string, literal ast.Kind) {
	i, found := s.findProperty(key)
	if !found {
		s.Properties = slices.Insert(s.Properties, i, Property{Key: key})
	}
	s.Properties[i].Value, s.Properties[i].Literal = value, literal
}

func (s *Source) setDefault(key, value string) {
	if _, found := s.findProperty(key); !found && value != "" {
		s.set(key, value, ast.String)
	}
}

func (r resolver) defaultFormats() {
	s := r.Source
	for _, side := range property.Sides {
		if r.Plan == nil {
			s.setDefault(side.Format, r.catalog.settings.DefaultFormat(side.IsKey))
		} else {
			r.inheritFormat(side)
		}
	}
	if i, found := s.findProperty(property.KeySchemaName); found && s.Property(property.KeyFormat) == "AVRO" &&
		s.Properties[i].Value == naming.AvroKey(s.Name) {
		s.Properties = slices.Delete(s.Properties, i, i+1)
	}
}

func (r resolver) inheritFormat(side *property.Side) {
	s, parent := r.Source, r.Plan.Inputs[0].Source
	keys := r.Plan.Tree.Child(ast.PartitionBy)
	switch inherited := parent.Property(side.Format); {
	case side.IsKey && keys != nil && keys.First.Kind == ast.Null:
		s.setDefault(side.Format, "NONE")
	case inherited == "NONE" && (keys != nil || r.Plan.Tree.Child(ast.GroupBy) != nil || len(r.Plan.Inputs) > 1):
		// A new key needs a real format, and servers differ in which they choose.
	case inherited != "":
		s.setDefault(side.Format, inherited)
		// Only the upper-case spelling inherits a delimiter; see package normalize.
		switch s.Property(side.Format) {
		case "DELIMITED":
			s.setDefault(side.Delimiter, parent.Property(side.Delimiter))
		case "delimited":
			s.set(side.Format, "DELIMITED", ast.String)
		}
	}
}

// topic works out what the statement demands of its topic, and what the topic
// then is.
func (r resolver) topic() {
	s, c := r.Source, r.catalog
	if r.Plan != nil {
		s.setDefault(property.Topic, c.settings.TopicPrefix+s.Name)
	} else if s.Property(property.Topic) == "" {
		r.problem(r.Statement, "a CREATE without a query needs KAFKA_TOPIC")
	}
	requested := Topic{
		Name:       s.Property(property.Topic),
		Partitions: int(property.Number(s.Property(property.Partitions))), Replicas: max(int(property.Number(s.Property(property.Replicas))), 0),
		RetentionMS: property.Number(s.Property(property.Retention)),
	}
	if r.Plan != nil {
		requested = requested.or(c.parentTopic(r.Plan))
		requested.RetentionMS = TopicRetention(requested.RetentionMS, r.Statement)
	}
	existing, exists := c.Topic(requested.Name)
	s.Topic, r.volatile = existing.or(requested), r.volatile || exists
	// Without PARTITIONS the server does not create a declared source's topic.
	if !exists && !c.stored && r.Plan == nil && requested.Partitions != 0 {
		if s.Topic.Replicas = cmp.Or(s.Topic.Replicas, property.DefaultReplicas); s.Property(property.Retention) == "" {
			s.Topic.RetentionMS = property.DefaultRetentionMS
		}
	}
	effective := requested
	if r.Plan == nil {
		effective = requested.or(s.Topic)
	}
	if c.description(s.Name) != nil && existing.Partitions != 0 { // the topic may have been resized since
		effective.Partitions = existing.Partitions
		effective.Replicas = min(cmp.Or(effective.Replicas, existing.Replicas), existing.Replicas)
	}
	if !release.Retention.In(c.settings.Version) || s.Kind == identity.Table && !s.Windowed && r.Plan != nil {
		requested.RetentionMS, effective.RetentionMS = 0, 0 // the server does not look at it
	}
	r.Requested = requested
	s.setNumber(property.Partitions, int64(effective.Partitions))
	s.setNumber(property.Replicas, int64(effective.Replicas))
	s.setNumber(property.Retention, effective.RetentionMS)
}

func (s *Source) setNumber(key string, n int64) {
	switch written := s.Property(key); {
	case written != "" && property.Number(written) <= 0 && (key != property.Retention || property.Number(written) == 0):
		// It is not the value that would be inherited, so it stays as it is.
	case n == property.DefaultRetentionMS:
		s.set(key, "604800000", ast.Integer) // spares the usual case an allocation
	case n != 0:
		s.set(key, strconv.FormatInt(n, 10), ast.Integer)
	}
}

// parentTopic returns the topic of a query's first source, with whatever later
// definitions on that topic have added to what is known of it.
func (c *Catalog) parentTopic(q *Query) Topic {
	parent := q.Inputs[0].Source
	if parent == nil {
		return Topic{}
	}
	latest, _ := c.Topic(parent.Topic.Name)
	return parent.Topic.or(latest)
}

// or fills in the settings that t does not know from other.
func (t Topic) or(other Topic) Topic {
	return Topic{
		cmp.Or(t.Name, other.Name), cmp.Or(t.Partitions, other.Partitions),
		cmp.Or(t.Replicas, other.Replicas), cmp.Or(t.RetentionMS, other.RetentionMS),
	}
}

// TopicRetention returns the retention of a query's topic: the longer of its
// written or inherited RETENTION_MS, if that is known, and its window's RETENTION.
func TopicRetention(retentionMS int64, statement *ast.Node) int64 {
	if retentionMS == 0 {
		return 0
	}
	ms, _ := statement.Clause(ast.Window).Child(ast.Retention).InMilliseconds()
	return max(retentionMS, ms)
}
