package property

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// Of returns the value of a statement's property as text, or "" if it has none.
func Of(statement *syntax.Node, key string) string {
	if p := statement.Property(key); p != nil {
		return p.First.Text()
	}
	return ""
}

// Remove takes properties out of a statement, and WITH too if none is left.
func Remove(statement *syntax.Node, unwanted func(p *syntax.Node) bool) {
	statement.Child(syntax.Properties).Remove(unwanted)
	statement.Remove(isEmptyList)
}

// RemoveColumns takes the declared columns of one side out of a statement.
func RemoveColumns(statement *syntax.Node, side *Side) {
	statement.Child(syntax.Columns).Remove(side.Holds)
	statement.Remove(isEmptyList)
}

func isEmptyList(n *syntax.Node) bool { return n.First == nil }

// Holds reports whether a declared column is on this side. Headers are on neither.
func (s *Side) Holds(column *syntax.Node) bool {
	if s.IsKey {
		return column.Op == syntax.Key || column.Op == syntax.PrimaryKey
	}
	return column.Op == 0
}

// IsDeclared reports whether a statement declares a column on this side.
func (s *Side) IsDeclared(statement *syntax.Node) bool {
	for column := range statement.Child(syntax.Columns).Children() {
		if s.Holds(column) {
			return true
		}
	}
	return false
}

// WriteDefaults writes into a canonical CREATE the defaults that SET has changed
// for it, which makes them part of its definition.
func WriteDefaults(statement *syntax.Node, settings map[string]string) {
	if len(settings) == 0 || !statement.Kind.CreatesSource() {
		return
	}
	if statement.Child(syntax.Query) == nil {
		writeDefault(statement, KeyFormat, strings.ToUpper(settings["ksql.persistence.default.format.key"]))
		writeDefault(statement, ValueFormat, strings.ToUpper(settings["ksql.persistence.default.format.value"]))
	} else if prefix, set := settings["ksql.output.topic.name.prefix"]; set {
		writeDefault(statement, Topic, strings.TrimSpace(prefix)+statement.Text())
	}
}

func writeDefault(statement *syntax.Node, key, value string) {
	if value = strings.TrimSpace(value); value != "" && statement.Property(key) == nil {
		Put(statement, key, syntax.NewNode(syntax.String, value))
	}
}

// PutNumber is [Put] for a whole number.
func PutNumber(statement *syntax.Node, key string, value int64) {
	Put(statement, key, syntax.NewNode(syntax.Integer, strconv.FormatInt(value, 10)))
}

// Put gives a stream or table a property, and sorts them all by key.
func Put(statement *syntax.Node, key string, value *syntax.Node) {
	added := syntax.NewNode(syntax.Property, key, value)
	added.Span = statement.Span
	all := slices.Collect(statement.Child(syntax.Properties).Children())
	all = append(slices.DeleteFunc(all, func(p *syntax.Node) bool { return p.Text() == key }), added)
	slices.SortFunc(all, func(a, b *syntax.Node) int { return strings.Compare(a.Text(), b.Text()) })
	statement.SetChildren(statement.Child(syntax.Columns), syntax.NewNode(syntax.Properties, "", all...), statement.Child(syntax.Query))
}

// Set carries out a SET or an UNSET on a map of settings.
func Set(settings map[string]string, statement *syntax.Node) {
	if key := statement.First; statement.Kind == syntax.Unset {
		delete(settings, key.Text())
	} else {
		settings[key.Text()] = key.Next.Next.Text()
	}
}
