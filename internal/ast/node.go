package ast

import (
	"iter"

	"github.com/ksqldiff/ksqldiff/internal/pool"
)

// Span is a range of bytes in a [File]. A node that was not parsed has none.
type Span struct{ Start, End int32 }

// Node is one element of a statement. access.go names its children for each kind.
// The zero Node is not valid; see [NewNode].
type Node struct {
	Kind  Kind
	Op    Op
	Flags Flags
	// plain says that text was read as a bare name and is no keyword, or is a
	// kept variable, which spares the printer the question of quoting it.
	plain bool
	Span  Span
	text  string
	first *Node
	next  *Node
}

// NewNode returns a node that adopts the given children, skipping nil ones.
func NewNode(kind Kind, text string, children ...*Node) *Node {
	n := &Node{Kind: kind, text: text}
	n.SetChildren(children...)
	return n
}

// Text returns the node's name or value, unquoted; see [Kind].
func (n *Node) Text() string { return n.text }

// SetText replaces the node's name or value.
func (n *Node) SetText(text string) { n.text, n.plain = text, false }

// SetChildren replaces the node's children, skipping nil ones.
func (n *Node) SetChildren(children ...*Node) {
	link := &n.first
	for _, child := range children {
		if child != nil {
			*link, link = child, &child.next
		}
	}
	*link = nil
}

// Append adds a last child.
func (n *Node) Append(child *Node) {
	link := &n.first
	for *link != nil {
		link = &(*link).next
	}
	*link, child.next = child, nil
}

// InsertAfter makes another node the next sibling of n.
func (n *Node) InsertAfter(sibling *Node) { n.next, sibling.next = sibling, n.next }

// Become overwrites n with another node. It keeps its place in the text and among its siblings.
func (n *Node) Become(other *Node) {
	next, span := n.next, n.Span
	*n = *other
	n.next = next
	n.place(span)
}

// place moves a whole tree to a span, for nodes that come from another text or from none.
func (n *Node) place(span Span) {
	n.Walk(func(part *Node) bool {
		part.Span = span
		return true
	})
}

// Children yields the children of n in order. n may be nil.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for child := n.first; child != nil && yield(child); {
			child = child.next
		}
	}
}

// Len counts the children of n, which may be nil.
func (n *Node) Len() (count int) {
	for range n.Children() {
		count++
	}
	return count
}

// Child returns the first child of the given kind, or nil. n may be nil.
func (n *Node) Child(kind Kind) *Node {
	if n == nil {
		return nil
	}
	child := n.first
	for child != nil && child.Kind != kind {
		child = child.next
	}
	return child
}

// Remove unlinks the children for which unwanted is true. n may be nil.
func (n *Node) Remove(unwanted func(*Node) bool) {
	if n == nil {
		return
	}
	for link := &n.first; *link != nil; {
		if unwanted(*link) {
			*link = (*link).next
		} else {
			link = &(*link).next
		}
	}
}

// Walk calls visit for n and then, if it returned true, for each descendant in
// source order. n may be nil.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for child := n.first; child != nil; child = child.next {
		child.Walk(visit)
	}
}

// Clone returns a deep copy of n without its siblings. The copy shares its
// strings with n, so a clone of a [Reader]'s node is as short-lived as the node.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	return n.CloneInto(make([]Node, n.Count()))
}

// CloneInto is [Node.Clone] into room for [Node.Count] nodes.
func (n *Node) CloneInto(slab []Node) *Node { return n.cloneInto(&slab) }

// Count returns the number of nodes at and under n.
func (n *Node) Count() int {
	size := 1
	for child := n.first; child != nil; child = child.next {
		size += child.Count()
	}
	return size
}

func (n *Node) cloneInto(slab *[]Node) *Node {
	clone := &(*slab)[0]
	*slab = (*slab)[1:]
	*clone = *n
	clone.next = nil
	link := &clone.first
	for child := n.first; child != nil; child = child.next {
		*link = child.cloneInto(slab)
		link = &(*link).next
	}
	return clone
}

// Equal reports whether two trees are the same but for their places. Either
// may be nil.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil {
		return n == other
	}
	if n.Kind != other.Kind || n.Op != other.Op || n.Flags != other.Flags || n.text != other.text {
		return false
	}
	a, b := n.first, other.first
	for ; a != nil && b != nil; a, b = a.next, b.next {
		if !a.Equal(b) {
			return false
		}
	}
	return a == b
}

// String returns n as KSQL on one line, without a semicolon. It redacts nothing.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	size := int(n.Span.End - n.Span.Start)
	buffer := buffers.Get(size)
	*buffer = Printer{}.Append((*buffer)[:0], n)
	text := string(*buffer)
	buffers.Put(buffer, len(text))
	return text
}

var buffers pool.Pool[[]byte]

// tooDeep returns a descendant that lies more than limit levels down, or nil.
func (n *Node) tooDeep(limit int) *Node {
	if limit == 0 {
		return n
	}
	for child := n.first; child != nil; child = child.next {
		if deep := child.tooDeep(limit - 1); deep != nil {
			return deep
		}
	}
	return nil
}
