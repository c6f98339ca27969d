package ast

import "github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"

// scope is what a query's expressions can refer to.
type scope struct {
	// only is the name or alias of the query's one source, or "" in a join,
	// where a qualifier cannot be dropped without knowing the columns.
	only string
	// qualified says that some qualifier had to stay, so the alias must too.
	qualified bool
}

// lambdas is the stack of lambdas around an expression.
type lambdas struct {
	lambda *Node
	outer  *lambdas
}

// maxLambdasSearched keeps a lookup cheap. Past it a qualifier stays, which is
// always safe.
const maxLambdasSearched = 16

// mayBind reports whether name, written bare, could mean a lambda's parameter.
func (l *lambdas) mayBind(name string) bool {
	for searched := 0; l != nil; l = l.outer {
		searched++
		if searched > maxLambdasSearched {
			return true
		}
		for parameter := l.lambda.first; parameter.Kind == Name; parameter = parameter.next {
			if parameter.Text() == name {
				return true
			}
		}
	}
	return false
}

func canonicalQuery(n *Node) {
	selection, from := n.first, n.first.next
	var s scope
	first := from.first
	if first.next == nil {
		s.only = first.Text()
		if first.first != nil {
			s.only = first.first.Text()
		}
	}
	for item := selection.first; item != nil; item = item.next {
		s.item(item)
	}
	for join := first.next; join != nil; join = join.next {
		dropOwnName(join.first)
		s.rewrite(join, nil)
	}
	for clause := from.next; clause != nil; clause = clause.next {
		if clause.Kind == Window {
			clause.SetText("") // nothing can refer to a window's name
		} else {
			s.rewrite(clause, nil)
		}
	}
	if s.only != "" && !s.qualified {
		first.first = nil
	}
	dropOwnName(first)
}

func dropOwnName(relation *Node) {
	if alias := relation.first; alias != nil && alias.Text() == relation.Text() {
		relation.first = nil
	}
}

func (s *scope) item(n *Node) {
	if n.Kind == Star {
		if n.Text() == s.only {
			n.SetText("")
		}
		s.qualified = s.qualified || n.Text() != ""
		return
	}
	s.rewrite(n, nil)
	// In a join, the default name of a qualified column, and of a column that
	// every source has, may start with the source's alias.
	if value := n.first; n.Text() != "" && value.Kind == Column && value.first == nil && value.Text() == n.Text() &&
		(s.only != "" || !naming.IsPseudocolumn(n.Text())) {
		n.SetText("")
	}
}

// rewrite normalizes the expressions under parent.
func (s *scope) rewrite(parent *Node, around *lambdas) {
	for n := parent.first; n != nil; n = n.next {
		switch {
		case n.first == nil:
		case n.Kind == Column:
			if n.first.Text() == s.only && !around.mayBind(n.Text()) {
				n.first = nil
			} else {
				s.qualified = true
			}
		case n.Kind == Lambda:
			s.rewrite(n, &lambdas{n, around})
		default:
			if n.Kind == Call && isConcatOperator(n) {
				n.Kind, n.Op = Binary, Concat
				n.SetText("")
			}
			s.rewrite(n, around)
		}
	}
}

// isConcatOperator recognises a || b as the server holds and prints it.
func isConcatOperator(call *Node) bool {
	left := call.first
	right := left.next
	return call.Text() == "concat" && right != nil && right.next == nil &&
		left.Kind != Unit && right.Kind != Unit && right.Kind != Lambda
}
