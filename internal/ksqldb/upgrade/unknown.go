package upgrade

import "github.com/ksqldiff/ksqldiff/internal/ast"

// This file says what can be told about two expressions whose sources are unknown.

// noteDifference records whether two unequal parts of a query surely differ.
// doubtful is for a caller that knows another way for them to be the same.
func (c *comparison) noteDifference(before, after *ast.Node, doubtful bool) {
	resolved := c.old.Plan != nil && c.old.Plan.Exact && c.updated.Plan.Exact && !c.old.Missing && !c.updated.Missing
	c.differs = c.differs || resolved || !doubtful && !mayBeSame(before, after)
}

// mayBeSame reports whether a catalog could show two trees to be the same, by
// qualifying a column or expanding a custom type.
func mayBeSame(a, b *ast.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind == ast.CustomType || b.Kind == ast.CustomType:
		return true
	case a.Kind != b.Kind || a.Op != b.Op || a.Text() != b.Text():
		return false
	case a.Kind == ast.Column && (a.IsLeaf() || b.IsLeaf()):
		return true
	case a.Kind == ast.Cast && (a.Type().CustomTypes() != nil || b.Type().CustomTypes() != nil):
		return mayBeSame(a.Operand(), b.Operand())
	}
	return childrenAgree(a, b, mayBeSame)
}

func childrenAgree(a, b *ast.Node, agree func(a, b *ast.Node) bool) bool {
	for a, b = a.FirstChild(), b.FirstChild(); a != nil && b != nil; a, b = a.NextSibling(), b.NextSibling() {
		if !agree(a, b) {
			return false
		}
	}
	return a == b
}

// mayJoinAlike reports whether two joins may differ only in the order of the
// sides of ON or, after the first join, in which of two equal keys it names.
func mayJoinAlike(a, b *ast.Node, position int) bool {
	if a == nil || b == nil || a.Op != b.Op || !a.Relation().Equal(b.Relation()) ||
		!a.Child(ast.Within).Equal(b.Child(ast.Within)) {
		return false
	}
	a, b = a.Child(ast.On).Operand(), b.Child(ast.On).Operand()
	if a.Kind != ast.Binary || b.Kind != ast.Binary {
		return false
	}
	aLeft, aRight := a.Operands()
	bLeft, bRight := b.Operands()
	return mayBeSame(aLeft, bRight) && mayBeSame(aRight, bLeft) || position > 1 && mayBeSame(aRight, bRight)
}

// sameType reports whether two expressions have one type, whatever the types of
// the columns in them: they differ only in what cannot change it.
func sameType(a, b *ast.Node) bool {
	const alwaysInteger = len("999999999")
	switch {
	case isCondition(a) && isCondition(b):
		return true
	case a.Kind != b.Kind || a.Op != b.Op:
		return false
	case a.Kind == ast.String || a.Kind == ast.Double || a.Kind == ast.Boolean:
		return true
	case a.Kind == ast.Integer && len(a.Text()) <= alwaysInteger && len(b.Text()) <= alwaysInteger:
		return true
	case a.Kind == ast.Cast:
		return a.Type().Equal(b.Type())
	case a.Text() != b.Text():
		return false
	}
	return childrenAgree(a, b, sameType)
}

func isCondition(n *ast.Node) bool {
	return n.Kind >= ast.Not && n.Kind <= ast.IsNotNull || n.Kind == ast.Binary && n.Op >= ast.Equals
}
