package upgrade

import (
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// column compares two columns of one name.
func (c *comparison) column(before, after *engine.Column) {
	computed := before.Value != nil && after.Value != nil
	recomputed := computed && !before.Value.Equal(after.Value)
	retyped := types.Conflict(before.Type, after.Type)
	if !computed && after.Value == nil {
		retyped = c.typesDiffer(before.Type, after.Type)
	} else if computed && !recomputed && c.Observed {
		// The server's type for an unchanged expression outranks our inference,
		// unless its input changed or a stored number hides its type.
		retyped = retyped && (c.inputsRebuilt() || isNumber(after.Value) || hidesDecimal(before, after))
	}
	// In a select list, what is a key follows from the clauses.
	remarked := marker(before) != 0 && marker(after) != 0 && marker(before) != marker(after)
	rekeyed := (before.Kind != after.Kind || before.HeaderKey() != after.HeaderKey() || remarked) &&
		(!computed || c.old.Plan.Exact && c.updated.Plan.Exact)
	if !recomputed && !retyped && !rekeyed {
		if !computed && after.Value != nil && !after.Type.Known() {
			c.refuse(false, "the type of "+label(after)+" is not known")
		}
		return
	}
	if recomputed {
		c.noteDifference(before.Value, after.Value, false)
		c.Recomputed = append(c.Recomputed, after.Name)
	}
	if recomputed || rekeyed || !c.nestedChanges([]byte("column."+label(after)), before.Type, after.Type, before.Node, after.Node) {
		c.changeColumn(Changed, before, after)
	}
	switch {
	case retyped:
		c.Reshaped = true
		c.refuse(types.Conflict(before.Type, after.Type),
			fmt.Sprintf("%s changes type from %.200s to %.200s", label(after), before.Type, after.Type))
	case rekeyed:
		c.Reshaped = true
		c.refuse(true, label(after)+" is read from another part of the record")
	case (!before.Type.Known() || !after.Type.Known()) && !sameType(before.Value, after.Value):
		c.refuse(false, "the type of "+label(after)+" may change; a catalog with its sources and functions can tell")
	}
}

// marker tells KEY from PRIMARY KEY, which are one kind of column.
func marker(column *engine.Column) ast.Op {
	if column.Node == nil || column.Node.Kind != ast.ColumnDef {
		return 0
	}
	return column.Node.Op
}

func isNumber(n *ast.Node) bool {
	if n.Kind == ast.Unary {
		n = n.Operand()
	}
	return n.Kind.IsNumber()
}

// hidesDecimal reports whether the two types differ as they do when a 2. in the
// expression, which a server stores as 2, is edited to that or from it.
func hidesDecimal(before, after *engine.Column) bool {
	return (before.Type.Base() == types.Decimal || after.Type.Base() == types.Decimal) &&
		types.IsNumber(before.Type) && types.IsNumber(after.Type) && before.Type.Base() != after.Type.Base() &&
		after.Value.Find(func(n *ast.Node) bool { return n.Kind.IsNumber() }) != nil
}

func label(column *engine.Column) string {
	if column.IsStar() {
		return column.Name
	}
	return ast.QuoteName(column.Name)
}

func (c *comparison) changeColumn(action string, before, after *engine.Column) {
	named := after
	if named == nil {
		named = before
	}
	withType := before != nil && after != nil && types.Conflict(before.Type, after.Type)
	c.change(action, "column."+label(named), columnPart(before, withType), columnPart(after, withType))
}

func columnPart(column *engine.Column, withType bool) part {
	if column == nil {
		return part{}
	}
	text := label(column)
	switch node := column.Node; {
	case column.Value == nil:
		text += " " + column.Type.String()
		if marker(column) != 0 {
			text += " " + node.Op.String()
		} else if column.Kind == engine.KeyColumn {
			text += " KEY"
		}
		if column.HeaderKey() != "" {
			text += "(" + ast.QuoteString(column.HeaderKey()) + ")"
		}
		return part{text, node}
	case node.Kind == ast.Item:
		text = node.String()
	case column.Value.String() != text: // one of a star's columns
		text = column.Value.String() + " AS " + text
	default:
		text = strings.Clone(text) // the name may be in pooled memory
	}
	if withType {
		text += " /* " + column.Type.String() + " */"
	}
	if column.Kind == engine.KeyColumn {
		text += " /* key */"
	}
	return part{text, column.Node}
}
