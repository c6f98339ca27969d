package property

import "github.com/ksqldiff/ksqldiff/syntax"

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
