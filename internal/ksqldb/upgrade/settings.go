package upgrade

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// This file lists the changes whose values may be secret: to a connector's
// properties, and to what SET had in force.

func (c *comparison) connector() {
	before, after := c.old.Statement.Node, c.updated.Statement.Node
	if c.Observed && c.Before.Server != nil { // compare what Kafka Connect would hold
		after = connect.Statement(after.Text(), connect.IsSource(before), connect.Config(after))
	}
	if before.Flags != after.Flags {
		kinds := map[ast.Flags]string{0: "SINK CONNECTOR", ast.SourceFlag: "SOURCE CONNECTOR"}
		c.change(Changed, "kind", part{text: kinds[before.Flags]}, part{text: kinds[after.Flags]})
	}
	redacted := func(property, at *ast.Node) part {
		if property == nil {
			return part{}
		}
		return part{secret.Value(property), at}
	}
	settings := func(n *ast.Node) []*ast.Node { return slices.Collect(n.Child(ast.Properties).Children()) }
	eachPair(settings(before), settings(after), (*ast.Node).Text, func(key string, old, now *ast.Node) {
		differs := !old.Equal(now)
		if old != nil && now != nil && old.Operand().Text() == connect.Masked && (differs || c.Observed) {
			c.change(Masked, "property."+key, part{old.Operand().String(), old}, redacted(now, c.updated.Statement.Property(key)))
		} else if differs {
			c.change(Changed, "property."+key, redacted(old, old), redacted(now, c.updated.Statement.Property(key)))
		}
	})
}

// entry is one of a query's settings. The value of a withheld one is not known.
type entry struct {
	name, value string
	withheld    bool
}

func (e entry) part() part {
	switch {
	case e.name == "":
		return part{}
	case e.withheld || secret.InSetting(e.name, e.value):
		return part{text: ast.QuoteString(secret.Redacted)}
	}
	return part{text: ast.QuoteString(e.value)}
}

// settings compares what SET had in force for two queries.
func (c *comparison) settings() {
	old, updated := c.old, c.updated
	var withheld []string
	if len(old.QueryIDs) > 0 && c.Before.Query(old.QueryIDs[0]) != nil {
		withheld = c.Before.Query(old.QueryIDs[0]).Withheld
	}
	if old.Plan == nil || updated.Plan == nil || withheld == nil && maps.Equal(old.Settings, updated.Settings) {
		return
	}
	eachPair(entries(old.Settings, withheld), entries(updated.Settings, nil), func(e entry) string { return e.name },
		func(name string, before, after entry) {
			if before.withheld && after.name != "" {
				c.Withheld = append(c.Withheld, SettingPath+name)
				c.Inexact = append(c.Inexact, "its setting "+ast.QuoteString(name)+" may be secret, and so is not read")
			} else if before != after {
				c.Settings = append(c.Settings, newChange(Changed, SettingPath+name, before.part(), after.part()))
			}
		})
}

// SettingPath starts the path of a change to what SET had in force.
const SettingPath = "setting."

func entries(settings map[string]string, withheld []string) (all []entry) {
	for key := range settings {
		all = append(all, entry{name: setting.Name(key), value: setting.Get(settings, setting.Name(key))})
	}
	for _, key := range withheld {
		all = append(all, entry{name: setting.Name(key), withheld: true})
	}
	slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return slices.Compact(all)
}
