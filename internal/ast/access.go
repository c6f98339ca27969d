package ast

import (
	"iter"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
)

// This file names the children of each kind; see kind.go for the shapes.

// Operand returns what a node is about: the expression of an Item, a clause, a
// sign, NOT, CAST, a field access or a predicate, or the value of a Property.
func (n *Node) Operand() *Node { return n.first }

// SetOperand makes a node, or nil, the first child, with the siblings that it has.
func (n *Node) SetOperand(child *Node) { n.first = child }

// Operands returns the two children of a Binary, When, Entry, Subscript, Like,
// DecimalType or MapType.
func (n *Node) Operands() (left, right *Node) { return n.first, n.first.next }

// Bounds returns those of a Between.
func (n *Node) Bounds() (low, high *Node) { return n.first.next, n.first.next.next }

// Choices yields the list of an In.
func (n *Node) Choices() iter.Seq[*Node] { return siblings(n.first.next) }

// Escape returns the escape string of a Like, or nil.
func (n *Node) Escape() *Node { return n.first.next.next }

// Type returns the type in a ColumnDef, FieldDef, CreateType, ArrayType or Cast.
func (n *Node) Type() *Node {
	if n.Kind == Cast {
		return n.first.next
	}
	return n.first
}

// HeaderKey returns the key of a HEADER('key') column, and otherwise "".
func (n *Node) HeaderKey() string {
	if n.Op != Header {
		return ""
	}
	return n.first.next.text
}

// IsHeader reports whether a ColumnDef is read from the record's headers.
func (n *Node) IsHeader() bool { return n.Op == Header || n.Op == Headers }

// Qualifier returns the source or alias before a Column's dot, or "".
func (n *Node) Qualifier() string {
	if n.first == nil {
		return ""
	}
	return n.first.text
}

// Alias returns the name by which a query knows a Relation.
func (n *Node) Alias() string {
	if n.first == nil {
		return n.text
	}
	return n.first.text
}

// Parameters yields the names that a Lambda binds.
func (n *Node) Parameters() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for name := n.first; name.Kind == Name && yield(name); {
			name = name.next
		}
	}
}

// Body returns the expression of a Lambda.
func (n *Node) Body() *Node {
	body := n.first
	for body.Kind == Name {
		body = body.next
	}
	return body
}

// Query returns a statement's query, or nil. n may be nil.
func (n *Node) Query() *Node { return n.Child(Query) }

// Clause returns a clause of a statement's query, or nil.
func (n *Node) Clause(kind Kind) *Node { return n.Query().Child(kind) }

// Relations yields the sources of a Query in order. n may be nil.
func (n *Node) Relations() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for source := range n.Child(From).Children() {
			if !yield(source.Relation()) {
				return
			}
		}
	}
}

// Relation returns the source that a child of From reads: itself, or a Join's.
func (n *Node) Relation() *Node {
	if n.Kind == Join {
		return n.first
	}
	return n
}

// HasJoin reports whether a Query reads several sources. n may be nil.
func (n *Node) HasJoin() bool { return n.Child(From).Child(Join) != nil }

// Size returns a Window's size or gap.
func (n *Node) Size() *Node { return n.first }

// Range returns the two durations of a Within. after is nil if it has only one.
func (n *Node) Range() (before, after *Node) {
	if second := n.first.next; second != nil && second.Kind == Duration {
		return n.first, second
	}
	return n.first, nil
}

// SetRange replaces the durations of a Within. after may be nil.
func (n *Node) SetRange(before, after *Node) { n.SetChildren(before, after, n.Child(Grace)) }

// Assignment returns the key and the value of a SET. Those of an UNSET are the key and nil.
func (n *Node) Assignment() (key, value *Node) {
	if n.Kind == Unset {
		return n.first, nil
	}
	return n.first, n.first.next.next
}

// WordAfter returns what follows a keyword in a command, or nil.
func (n *Node) WordAfter(keyword string) *Node {
	for word := range n.Children() {
		if word.Kind == Keyword && word.text == keyword {
			return word.next
		}
	}
	return nil
}

// CustomTypes returns the names of those that are used at or under n, sorted.
func (n *Node) CustomTypes() (names []string) {
	n.Walk(func(part *Node) bool {
		if part.Kind == CustomType {
			names = append(names, part.text)
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// Stem returns the stem of the name that the server gives to an expression with no alias.
func (n *Node) Stem() string {
	if n.Kind != Field {
		return naming.Generated
	}
	stem, _ := naming.Split(n.text)
	return stem
}

// IsLeaf reports whether n has no children.
func (n *Node) IsLeaf() bool { return n.first == nil }

// FirstChild is for a walk that keeps two lists in step, with [Node.NextSibling].
// n may be nil.
func (n *Node) FirstChild() *Node {
	if n == nil {
		return nil
	}
	return n.first
}

// NextSibling returns the node after n in its parent, or nil. n may be nil.
func (n *Node) NextSibling() *Node {
	if n == nil {
		return nil
	}
	return n.next
}

// Find returns the first node at or under n that matches, or nil. n may be nil.
func (n *Node) Find(matches func(*Node) bool) *Node {
	if n == nil || matches(n) {
		return n
	}
	for child := n.first; child != nil; child = child.next {
		if found := child.Find(matches); found != nil {
			return found
		}
	}
	return nil
}

func siblings(first *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for n := first; n != nil && yield(n); {
			n = n.next
		}
	}
}
