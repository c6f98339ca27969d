package diff

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// column compares two columns of one name.
func (c *comparison) column(before, after *catalog.Column) {
	computed := before.Value != nil && after.Value != nil
	recomputed := computed && !before.Value.Equal(after.Value)
	retyped := before.Type.Conflicts(after.Type)
	if !computed && after.Value == nil {
		retyped = c.typesDiffer(before.Type, after.Type)
	} else if computed && !recomputed && c.observed {
		// The server's type for an unchanged expression outranks our inference,
		// unless its input changed or the stored number hides its type.
		retyped = retyped && (c.inputsRebuilt() || isNumber(after.Value))
	}
	// In a select list, what is a key follows from the clauses.
	rekeyed := (before.Kind != after.Kind || before.HeaderKey != after.HeaderKey || marker(before) != 0 && marker(after) != 0 && marker(before) != marker(after)) &&
		(!computed || c.old.Plan.Exact && c.updated.Plan.Exact)
	if !recomputed && !retyped && !rekeyed {
		if !computed && after.Value != nil && !after.Type.Known() {
			c.refuse(false, "the type of %s is not known", label(after))
		}
		return
	}
	if recomputed {
		c.noteDifference(before.Value, after.Value, false)
	}
	if recomputed || rekeyed || !c.nestedChanges("column."+label(after), before.Type, after.Type, before.Node, after.Node) {
		c.changeColumn(Changed, before, after)
	}
	switch {
	case retyped:
		c.reshaped = true
		c.refuse(before.Type.Conflicts(after.Type), "%s changes type from %.200s to %.200s", label(after), before.Type, after.Type)
	case rekeyed:
		c.reshaped = true
		c.refuse(true, "%s is read from another part of the record", label(after))
	case (!before.Type.Known() || !after.Type.Known()) && !sameType(before.Value, after.Value):
		c.refuse(false, "the type of %s may change; a catalog with its sources and functions can tell", label(after))
	}
}

// marker tells KEY from PRIMARY KEY, which are one kind of column.
func marker(column *catalog.Column) ast.Op {
	if column.Node == nil || column.Node.Kind != ast.ColumnDef {
		return 0
	}
	return column.Node.Op
}

func isNumber(n *ast.Node) bool {
	if n.Kind == ast.Unary {
		n = n.First
	}
	return n.Kind.IsNumber()
}

func isStar(column *catalog.Column) bool {
	return column.Value != nil && (column.Value.Kind == ast.Star || column.Value.Kind == ast.FieldStar)
}

func label(column *catalog.Column) string {
	if isStar(column) {
		return column.Name
	}
	return ast.QuoteName(column.Name)
}

func (c *comparison) changeColumn(action Action, before, after *catalog.Column) {
	named := after
	if named == nil {
		named = before
	}
	withType := before != nil && after != nil && before.Type.Conflicts(after.Type)
	c.change(action, "column."+label(named), columnPart(before, withType), columnPart(after, withType))
}

func columnPart(column *catalog.Column, withType bool) part {
	if column == nil {
		return part{}
	}
	text := label(column)
	switch node := column.Node; {
	case column.Value == nil:
		if text += " " + column.Type.String(); marker(column) != 0 {
			text += " " + node.Op.String()
		} else if column.Kind == catalog.KeyColumn {
			text += " KEY"
		}
		if column.HeaderKey != "" {
			text += "(" + ast.QuoteString(column.HeaderKey) + ")"
		}
		return part{text, node}
	case node.Kind == ast.Item:
		text = node.String()
	case column.Value.String() != text: // one of a star's columns
		text = column.Value.String() + " AS " + text
	}
	if withType {
		text += " /* " + column.Type.String() + " */"
	}
	if column.Kind == catalog.KeyColumn {
		text += " /* key */"
	}
	return part{text, column.Node}
}
