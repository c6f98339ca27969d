package upgrade

import (
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// topicGate checks that the topic, which the server never alters, suits the new statement.
func (c *comparison) topicGate() {
	requested := c.updated.Requested
	existing, _ := c.Before.Topic(requested.Name)
	kept := c.stored.Source.Topic.Name == requested.Name
	if kept {
		existing = existing.Or(c.stored.Source.Topic)
	}
	if c.conflicts(existing, requested) || !kept {
		return
	}
	query := c.updated.Plan
	otherParent := query != nil && (c.old.Plan == nil || c.old.Plan.Inputs[0].Name != query.Inputs[0].Name)
	checksRetention := c.updated.ChecksRetention(c.Before)
	if c.Observed && query != nil && !otherParent && requested.RetentionMS == 0 && checksRetention {
		// The stored text shows the retention that the source's topic passed on.
		inherited := property.Number(c.stored.Statement.PropertyText(property.Retention))
		requested.RetentionMS = engine.TopicRetention(inherited, c.updated.Statement.Node)
		c.conflicts(existing, requested)
	}
	has, needs, known := sizes(existing.Topic), sizes(requested.Topic), sizes(existing.Known())
	for i, key := range sizingKeys {
		if has[i] != 0 && needs[i] != 0 {
			if c.resized[i] && known[i] == 0 {
				c.assumeDefaults(existing.Name)
			}
			continue
		}
		written := c.updated.Statement.Property(key) != nil
		touched := c.resized[i] || otherParent && !written ||
			key == property.Retention && !windowRetention(c.old).Equal(windowRetention(c.updated))
		switch {
		case !written && query == nil, key == property.Replicas && needs[i] == 1, key == property.Retention && !checksRetention:
		case touched && written && key == property.Retention && needs[i] == property.DefaultRetentionMS:
			c.assumeDefaults(existing.Name)
		case touched && (written || c.resized[i] || !c.Observed && query.Inputs[0].Source == nil):
			c.suspect(NewTopic, "it is not known whether the topic "+existing.Name+" has the "+key+" that the statement needs")
		case touched || c.Observed && !written && query.Inputs[0].Source == nil:
			// Not even a server tells every setting. It refuses a mismatch before it changes anything.
			c.assume("the topic " + existing.Name + " has the settings of its source's topic")
		}
	}
}

func (c *comparison) conflicts(existing, requested engine.Topic) bool {
	conflict := engine.TopicConflict(existing.Topic, requested.Topic)
	if conflict == "" {
		return false
	}
	c.need(NewTopic, conflict)
	if engine.TopicConflict(existing.Known(), requested.Known()) == "" {
		c.assumeDefaults(existing.Name)
	}
	return true
}

func (c *comparison) assumeDefaults(topic string) {
	c.assume("the broker's defaults, from which the topic " + topic + " has its settings, are 1 replica and 7 days")
}

func windowRetention(d *engine.Definition) *ast.Node {
	return d.Statement.Clause(ast.Window).Child(ast.Retention)
}
