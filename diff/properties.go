package diff

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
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

func keyOf(p catalog.Property) string { return p.Key }

func (c *comparison) properties() {
	eachPair(c.old.Source.Properties, c.updated.Source.Properties, keyOf, func(key string, before, after catalog.Property) {
		if before.Value == after.Value && before.Literal == after.Literal {
			return
		}
		inherited := before.Node == nil && after.Node == nil
		known := c.knows(c.old, before, key) && c.knows(c.updated, after, key)
		if inherited && (!known || c.observed && property.IsTopicSetting(key)) {
			return
		}
		c.change(Changed, "property."+key, propertyPart(before), propertyPart(after))
		switch {
		case property.IsTopicSetting(key):
			c.resized, c.differs = append(c.resized, key), c.differs || known
		case key == property.Topic:
			if c.mayBeDefault(after) && strings.HasSuffix(before.Value, c.updated.Source.Name) {
				c.refuse(false, "its topic %s is the default one only if the server's topic prefix says so, and that is not known", before.Value)
				return
			}
			c.refuse(true, "the topic changes from %s to %s", before.Value, after.Value)
		default:
			c.reformatted = c.reformatted || affectsRecords(key)
			if isFormat(key) {
				known = known && !strings.EqualFold(before.Value, after.Value) && (c.updated.Plan != nil || !c.mayBeDefault(after))
			}
			c.refuse(known,
				"%s changes, which the server does not allow in place", key)
		}
	})
}

// mayBeDefault reports whether a stored value that the desired text leaves to the
// server could be the default of a server whose settings are not known.
func (c *comparison) mayBeDefault(desired catalog.Property) bool {
	settings := c.before.Settings()
	return c.observed && desired.Node == nil && !settings.Complete && (desired.Key != property.Topic || settings.TopicPrefix == "")
}

// knows reports whether a property's value, or its absence, is certain.
func (c *comparison) knows(d *catalog.Definition, p catalog.Property, key string) bool {
	switch {
	case p.Literal != 0:
		return true
	case key == property.KeyDelimiter || key == property.ValueDelimiter:
		return d.Plan == nil || d.Plan.Inputs[0].Source != nil
	}
	return !property.IsTopicSetting(key) && !isFormat(key)
}

func isFormat(key string) bool { return key == property.KeyFormat || key == property.ValueFormat }

func affectsRecords(key string) bool {
	return key != property.Timestamp && key != property.TimestampFormat
}

func propertyPart(p catalog.Property) part {
	if p.Literal == 0 {
		return part{}
	}
	return part{ast.NewNode(p.Literal, p.Value).String(), p.Node}
}
