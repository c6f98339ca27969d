package ast

import (
	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// Canonicalize rewrites a statement to its canonical tree, in place: the one
// spelling that is the same whatever the catalog holds.
func Canonicalize(statement *Node) {
	var r rewriter
	r.statement(statement)
}

// DropSubmission removes what says how a statement is submitted and not what it
// defines: OR REPLACE, IF NOT EXISTS, and a QUERY_ID that a plan has derived.
func (n *Node) DropSubmission() {
	n.Flags &^= OrReplace | IfNotExists
	if n.Kind == InsertInto && naming.IsDerivedID(n.PropertyText(property.QueryID)) {
		n.RemoveProperties(func(key, _ string) bool { return key == property.QueryID })
	}
}

// rewriter holds the memory for what a rewrite adds to a tree.
type rewriter struct {
	strings arena.Text
	spare   []Node
}

func (r *rewriter) copyOf(n *Node) *Node {
	if len(r.spare) == 0 {
		r.spare = make([]Node, 2)
	}
	clone := &r.spare[0]
	*clone, r.spare = *n, r.spare[1:]
	return clone
}

func (r *rewriter) statement(n *Node) {
	if n.Kind == Query {
		canonicalQuery(n)
		return
	}
	for child := n.first; child != nil; child = child.next {
		switch {
		case n.Kind == Explain:
			r.statement(child)
		case n.Kind == CreateConnector:
			connectorProperties(child)
		case child.Kind == Properties:
			r.properties(n, child)
		case child.Kind == Columns:
			trimHeaderKeys(child)
		case child.Kind == Values:
			(&scope{}).rewrite(child, nil)
		case child.Kind == Query:
			canonicalQuery(child)
			if child.Op == 0 { // a stored query pushes unless told otherwise
				child.Op = EmitChanges
			}
		}
	}
}

func trimHeaderKeys(columns *Node) {
	for column := columns.first; column != nil; column = column.next {
		if column.Op == Header {
			column.first.next.SetText(Trim(column.HeaderKey()))
		}
	}
}
