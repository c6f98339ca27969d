package engine

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// fold returns the common type of a list after one more element.
func (a *analysis) fold(sofar *catalog.Type, element *ast.Node) *catalog.Type {
	t := a.resolve(element)
	common, ok := types.Fold(sofar, t, element, a.world.Version)
	if !ok {
		a.mismatch(element, "this does not fit the %.100s before it", sofar)
		return nil
	}
	return common
}

// checkConverted checks the strings among a list's children, once their common type is known.
func (a *analysis) checkConverted(list *ast.Node, common *catalog.Type) {
	if !types.IsTime(common) && common != catalog.Bytes {
		return
	}
	for element := range list.Children() {
		switch {
		case element.Kind != ast.String:
		case !types.Spells(element.Text(), common) || common == catalog.Bytes && element == list.FirstChild():
			a.mismatch(element, "this does not fit the %s beside it", common)
		case common != catalog.Bytes:
			a.checkTimeInList(element, common)
		}
	}
}

// checkTimeInList knows that the server pastes such a value into its Java as it is written.
func (a *analysis) checkTimeInList(element *ast.Node, t *catalog.Type) {
	const fix = "write CAST('...' AS %s)"
	text := element.Text() + "      "
	notOctal := func(at int) bool { return at+2 <= len(text) && (text[at:at+2] == "08" || text[at:at+2] == "09") }
	if t != catalog.Date || notOctal(len("yyyy-")) || notOctal(len("yyyy-MM-")) {
		a.refuse(finding.Unsupported, element, "in a list the server cannot take a string for a %s; "+fix, t, t)
	} else {
		a.warn(finding.NeverMatches, element, "in a list the server takes this for a sum, not a date; "+fix, t)
	}
}

func (a *analysis) in(n *ast.Node) {
	common, allNull := a.resolve(n.Operand()), true
	for choice := range n.Choices() {
		common, allNull = a.fold(common, choice), allNull && choice.Kind == ast.Null
	}
	a.checkConverted(n, common)
	if allNull {
		a.untypedNull(n, "some choice of IN")
	}
}

// collection resolves ARRAY[...] or MAP(...).
func (a *analysis) collection(n *ast.Node) *catalog.Type {
	keys, elements := types.Null, types.Null
	var seen map[string]bool
	for element := range n.Children() {
		if n.Kind == ast.Map {
			var key *ast.Node
			key, element = element.Operands()
			keys = a.fold(keys, key)
			if seen == nil {
				seen = map[string]bool{}
			}
			if repeats(n, key, seen) {
				a.mismatch(key, "the MAP has this key already")
			}
		}
		elements = a.fold(elements, element)
	}
	if elements == types.Null || n.Kind == ast.Map && keys == types.Null {
		a.refuse(finding.UntypedNull, n, "an empty list, or one of NULLs alone, has no type").Fix = "add CAST(NULL AS type)"
		return nil
	}
	if n.Kind == ast.Map {
		return catalog.Map(keys, elements)
	}
	a.checkConverted(n, elements)
	return catalog.Array(elements)
}

func (a *analysis) structure(n *ast.Node) *catalog.Type {
	fields := make([]catalog.Field, 0, n.Len())
	names := make(map[string]bool, cap(fields))
	for part := range n.Children() {
		t := a.resolve(part.Operand())
		if t == types.Null {
			a.untypedNull(part.Operand(), "a field")
			t = nil
		}
		a.checkName(part)
		fields, names[part.Text()] = append(fields, catalog.Field{Name: part.Text(), Type: t}), true
	}
	if len(names) < len(fields) {
		a.refuse(finding.BadColumn, n, "this STRUCT has two fields of one name")
		return nil
	}
	return catalog.Struct(fields...)
}
