package ast

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// This file reads and edits the WITH clause and the columns of a statement.

// Property returns the Property with the given key, or nil.
func (n *Node) Property(key string) *Node {
	for p := range n.Child(Properties).Children() {
		if p.text == key {
			return p
		}
	}
	return nil
}

// PropertyText returns a property's value, or "" if the statement has none.
func (n *Node) PropertyText(key string) string {
	if p := n.Property(key); p != nil {
		return p.first.text
	}
	return ""
}

// SetProperty gives a statement a property with a literal of that kind, and sorts
// them all by key.
func (n *Node) SetProperty(key string, kind Kind, value string) {
	added := NewNode(Property, key, NewNode(kind, value))
	added.place(n.Span)
	all := slices.Collect(n.Child(Properties).Children())
	all = append(slices.DeleteFunc(all, func(p *Node) bool { return p.text == key }), added)
	slices.SortFunc(all, func(a, b *Node) int { return strings.Compare(a.text, b.text) })
	n.SetChildren(n.Child(Columns), NewNode(Properties, "", all...), n.Query(), n.Child(AddedColumns))
}

// SetNumber is [Node.SetProperty] for a whole number.
func (n *Node) SetNumber(key string, value int64) {
	n.SetProperty(key, Integer, strconv.FormatInt(value, 10))
}

// RemoveProperties takes properties out of a statement, and WITH too if none is left.
func (n *Node) RemoveProperties(unwanted func(key, value string) bool) {
	n.Child(Properties).Remove(func(p *Node) bool { return unwanted(p.text, p.first.text) })
	n.Remove((*Node).IsLeaf)
}

// RemoveColumns takes the declared columns of one side out of a statement.
func (n *Node) RemoveColumns(side *property.Side) {
	n.Child(Columns).Remove(func(column *Node) bool { return column.IsOn(side) })
	n.Remove((*Node).IsLeaf)
}

// IsOn reports whether a ColumnDef is on that side. A header is on neither.
func (n *Node) IsOn(side *property.Side) bool {
	if side.IsKey {
		return n.Op == Key || n.Op == PrimaryKey
	}
	return n.Op == 0
}

// Declares reports whether a CREATE declares a column on that side.
func (n *Node) Declares(side *property.Side) bool {
	for column := range n.Child(Columns).Children() {
		if column.IsOn(side) {
			return true
		}
	}
	return false
}

// Infers reports whether a CREATE leaves the columns of that side to Schema Registry.
func (n *Node) Infers(side *property.Side) bool {
	return n.Query() == nil && property.UsesRegistry(n.PropertyText(side.Format)) && !n.Declares(side)
}

// IsReadOnly reports whether a statement creates a SOURCE stream or table.
func (n *Node) IsReadOnly() bool { return n.Kind.CreatesSource() && n.Flags&SourceFlag != 0 }

// Alteration returns the ALTER that adds a CREATE's AddedColumns, or nil if it has none.
func (n *Node) Alteration() *Node {
	alter := n.Child(AddedColumns).Clone()
	if alter == nil {
		return nil
	}
	alter.Kind, alter.text, alter.plain = AlterStream, n.text, n.plain
	if n.Kind == CreateTable {
		alter.Kind = AlterTable
	}
	return alter
}
