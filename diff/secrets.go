package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// This file lists the changes whose values may be secret: to a connector's
// properties, and to what SET had in force.

// maskedValue is what a server shows for a connector's values.
const maskedValue = "[string]"

func isMasked(property *ast.Node) bool { return property.First.Text() == maskedValue }

func hasMaskedValue(connector *ast.Node) bool {
	return slices.ContainsFunc(slices.Collect(connector.First.Children()), isMasked)
}

func (c *comparison) connector() {
	before, after := c.old.Statement, c.updated.Statement
	if before.Flags != after.Flags {
		kinds := map[ast.Flags]string{0: "SINK CONNECTOR", ast.SourceFlag: "SOURCE CONNECTOR"}
		c.change(Changed, "kind", part{text: kinds[before.Flags]}, part{text: kinds[after.Flags]})
	}
	redacted := func(property *ast.Node) part {
		if property == nil {
			return part{}
		}
		return part{secret.Value(property), property}
	}
	eachPair(slices.Collect(before.First.Children()), slices.Collect(after.First.Children()), (*ast.Node).Text,
		func(key string, old, now *ast.Node) {
			switch differs := !old.Equal(now); {
			case old != nil && now != nil && isMasked(old) && (differs || c.observed):
				c.change(Masked, "property."+key, part{old.First.String(), old}, redacted(now))
			case differs:
				c.change(Changed, "property."+key, redacted(old), redacted(now))
			}
		})
}

// settingChanges compares what SET had in force for two queries.
func settingChanges(old, updated *catalog.Definition) (changes []Change) {
	if old.Plan == nil || updated.Plan == nil || maps.Equal(old.Settings, updated.Settings) {
		return nil
	}
	type entry struct{ key, value string }
	sorted := func(settings map[string]string) (all []entry) {
		for key, value := range settings {
			all = append(all, entry{setting.Name(key), value})
		}
		slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.key+"\x00"+a.value, b.key+"\x00"+b.value) })
		return slices.Compact(all)
	}
	redacted := func(s entry) part {
		if s.key == "" {
			return part{}
		}
		if secret.InSetting(s.key, s.value) {
			s.value = secret.Redacted
		}
		return part{text: ast.QuoteString(s.value)}
	}
	eachPair(sorted(old.Settings), sorted(updated.Settings), func(s entry) string { return s.key }, func(key string, before, after entry) {
		if before != after {
			changes = append(changes, newChange(Changed, "setting."+key, old, updated, redacted(before), redacted(after)))
		}
	})
	return changes
}
