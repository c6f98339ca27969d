package diff

import (
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// topicConflict says why an existing topic is in a definition's way, or "".
func (c *context) topicConflict(d *catalog.Definition) string {
	existing, _ := c.before.Topic(d.Requested.Name)
	return describeConflict(existing, d.Requested)
}

func describeConflict(existing, requested catalog.Topic) string {
	if conflict := existing.Conflict(requested); conflict != "" {
		return fmt.Sprintf("the topic %s %s; ksqlDB never alters a topic, so write the topic's own value, "+
			"name another KAFKA_TOPIC, or change the topic with Kafka's tools", existing.Name, conflict)
	}
	return ""
}

func (c *comparison) topicGate() {
	if conflict := c.topicConflict(c.updated); conflict != "" {
		c.need(NewTopic, "%s", conflict)
		return
	}
	existing, requested := c.Old.Source.Topic, c.updated.Requested
	if existing.Name != requested.Name {
		return
	}
	query := c.updated.Plan
	otherParent := query != nil && (c.old.Plan == nil || c.old.Plan.Inputs[0].Name != query.Inputs[0].Name)
	if inherited := c.Old.Statement.Property(property.Retention); c.observed && inherited != nil && query != nil && !otherParent &&
		requested.RetentionMS == 0 && c.checksRetention() {
		// The stored text shows the retention that the source's topic passed on.
		requested.RetentionMS = catalog.TopicRetention(property.Number(inherited.First.Text()), c.updated.Statement)
		if conflict := describeConflict(existing, requested); conflict != "" {
			c.need(NewTopic, "%s", conflict)
		}
	}
	for _, setting := range [...]struct {
		key                 string
		existing, requested int64
	}{
		{property.Partitions, int64(existing.Partitions), int64(requested.Partitions)},
		{property.Replicas, int64(existing.Replicas), int64(requested.Replicas)},
		{property.Retention, existing.RetentionMS, requested.RetentionMS},
	} {
		written := c.updated.Statement.Property(setting.key) != nil
		touched := slices.Contains(c.resized, setting.key) || otherParent && !written ||
			setting.key == property.Retention && !windowRetention(c.old).Equal(windowRetention(c.updated))
		switch {
		case setting.existing != 0 && setting.requested != 0:
		case !written && query == nil, setting.key == property.Replicas && setting.requested == 1:
		case setting.key == property.Retention && !c.checksRetention():
		case touched && (written || slices.Contains(c.resized, setting.key) || !c.observed && query.Inputs[0].Source == nil):
			c.suspect(NewTopic, "it is not known whether the topic %s has the %s that the statement needs", existing.Name, setting.key)
		case touched || c.observed && !written && query.Inputs[0].Source == nil:
			// Not even a server tells every setting. It refuses a mismatch before it changes anything.
			c.assume("the topic %s has the settings of its source's topic", existing.Name)
		}
	}
}

func (c *comparison) checksRetention() bool {
	return release.Retention.In(c.before.Settings().Version) && (c.updated.Key.Kind == identity.Stream || c.updated.Source.Windowed)
}

func windowRetention(d *catalog.Definition) *ast.Node {
	return d.Query().Child(ast.Window).Child(ast.Retention)
}
