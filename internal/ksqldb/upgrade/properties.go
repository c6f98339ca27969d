package upgrade

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// eachPair walks two lists that are sorted by key, and calls visit once for each
// key, with the zero value for a side that lacks it.
func eachPair[T any](before, after []T, key func(T) string, visit func(key string, before, after T)) {
	var none T
	for len(before)+len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && key(before[0]) < key(after[0]):
			visit(key(before[0]), before[0], none)
			before = before[1:]
		case len(before) == 0 || key(after[0]) < key(before[0]):
			visit(key(after[0]), none, after[0])
			after = after[1:]
		default:
			visit(key(before[0]), before[0], after[0])
			before, after = before[1:], after[1:]
		}
	}
}

func (c *comparison) properties() {
	before, after, first := c.old.Source, c.updated.Source, len(c.Changes)
	if before.Layout != after.Layout {
		oldValues, newValues := before.Layout.Fields(), after.Layout.Fields()
		for i, key := range engine.LayoutKeys {
			if *oldValues[i] != *newValues[i] {
				c.layoutProperty(key, *oldValues[i], *newValues[i])
			}
		}
	}
	c.sizing()
	eachPair(before.Other, after.Other, (*ast.Node).Text, func(key string, old, now *ast.Node) {
		if !old.Equal(now) {
			c.change(Changed, "property."+key, part{old.FirstChild().String(), old}, part{now.FirstChild().String(), now})
			c.Reformatted = true
			c.refuse(true, key+" changes, which the server does not allow in place")
		}
	})
	slices.SortStableFunc(c.Changes[first:], func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
}

func (c *comparison) layoutProperty(key, before, after string) {
	oldNode, newNode := c.old.Statement.Property(key), c.updated.Statement.Property(key)
	known := knows(c.old, key, before) && knows(c.updated, key, after)
	if oldNode == nil && newNode == nil && !known {
		return
	}
	c.change(Changed, "property."+key, part{literal(key, before), oldNode}, part{literal(key, after), newNode})
	// A stored value that the desired text leaves open may be the default of a server whose settings are not known.
	mayBeDefault := c.Observed && newNode == nil && !c.Before.Complete
	reason := key + " changes, which the server does not allow in place"
	switch key {
	case property.Topic:
		if mayBeDefault && c.Before.TopicPrefix == "" && strings.HasSuffix(before, c.updated.Source.Name) {
			c.refuse(false, "its topic "+before+" is the default one only if the server's topic prefix says so, and that is not known")
		} else {
			c.refuse(true, "the topic changes from "+before+" to "+after)
		}
		return
	case property.KeyFormat, property.ValueFormat:
		known = known && !strings.EqualFold(before, after) && (c.updated.Plan != nil || !mayBeDefault)
	case property.WrapSingleValue:
		if c.Observed && before == "" && newNode == nil && (c.old.Plan == nil || c.Before.Server == nil) {
			reason += "; if it was created under this SET, which its stored text does not show, a CREATE OR REPLACE " +
				"with WRAP_SINGLE_VALUE=" + after + " passes and settles that"
		}
	}
	c.Reformatted = c.Reformatted || key != property.Timestamp && key != property.TimestampFormat
	c.refuse(known, reason)
}

// knows reports whether a property's value, or its absence, is certain.
func knows(d *engine.Definition, key, value string) bool {
	switch key {
	case property.KeyDelimiter, property.ValueDelimiter:
		return value != "" || d.Plan == nil || d.Plan.Inputs[0].Source != nil
	case property.KeyFormat, property.ValueFormat:
		return value != ""
	}
	return true
}

// literal writes a value of the layout as KSQL.
func literal(key, value string) string {
	if kind := property.Lookup(key).Type; value == "" || kind == property.Whole || kind == property.Boolean {
		return strings.Clone(value) // it may be in pooled memory
	}
	return ast.QuoteString(value)
}

var sizingKeys = [...]string{property.Partitions, property.Replicas, property.Retention}

// sizes returns a topic's settings in the order of sizingKeys.
func sizes(t catalog.Topic) [len(sizingKeys)]int64 {
	return [...]int64{int64(t.Partitions), int64(t.Replicas), t.RetentionMS}
}

func (c *comparison) sizing() {
	before, after := sizes(c.old.Source.Sizing), sizes(c.updated.Source.Sizing)
	number := func(value int64) string {
		if value == 0 {
			return ""
		}
		return strconv.FormatInt(value, 10)
	}
	for i, key := range sizingKeys {
		if before[i] == after[i] {
			continue
		}
		oldNode, newNode := c.old.Statement.Property(key), c.updated.Statement.Property(key)
		known := before[i] != 0 && after[i] != 0
		if oldNode == nil && newNode == nil && (!known || c.Observed) {
			continue
		}
		if c.Observed && oldNode.Equal(newNode) && oldNode != nil {
			c.Resized = true
			continue
		}
		c.change(Changed, "property."+key, part{number(before[i]), oldNode}, part{number(after[i]), newNode})
		// Nothing will ever tell a broker's default, so a value that takes its place is a change.
		c.resized[i], c.differs = true, c.differs || known || sizes(c.old.Source.Topic.Topic)[i] != 0 && !c.Observed
	}
}
