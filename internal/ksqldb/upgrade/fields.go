package upgrade

import (
	"cmp"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// nestedChanges lists the changes inside two structs, or arrays or maps of
// structs. It reports false, listing nothing, for other types.
func (c *comparison) nestedChanges(path []byte, before, after *catalog.Type, oldNode, newNode *ast.Node) bool {
	for before.Element() != nil && before.Base() == after.Base() && before.Key().Equal(after.Key()) {
		before, after = before.Element(), after.Element()
	}
	if before.Base() != types.Struct || after.Base() != types.Struct {
		return false
	}
	oldFields, newFields, count := before.Fields(), after.Fields(), len(c.Changes)
	oldNodes, newNodes := fieldNodes(oldNode), fieldNodes(newNode)
	partOf := func(field catalog.Field, nodes map[string]*ast.Node, whole *ast.Node) part {
		if n := nodes[field.Name]; n != nil {
			whole = n
		}
		return part{ast.QuoteName(field.Name) + " " + field.Type.String(), whole}
	}
	// Siblings share the bytes of their path, which is a string only once it is reported.
	pathOf := func(field catalog.Field) []byte { return append(append(path, '.'), ast.QuoteName(field.Name)...) }
	alignment := identity.Align(oldFields, newFields, func(field catalog.Field) string { return field.Name })
	added, successors := renameCandidates(alignment, len(newFields))
	for n, i := range alignment.Removed {
		if old, j := oldFields[i], successors[n]; j < len(added) && added[j] && old.Type.Equal(newFields[j].Type) {
			added[j] = false
			c.change(Renamed, string(pathOf(newFields[j])), partOf(old, oldNodes, oldNode), partOf(newFields[j], newNodes, newNode))
		} else {
			c.change(Removed, string(pathOf(old)), partOf(old, oldNodes, oldNode), part{at: newNode})
		}
	}
	for _, j := range alignment.Added {
		if added[j] {
			c.change(Added, string(pathOf(newFields[j])), part{at: oldNode}, partOf(newFields[j], newNodes, newNode))
		}
	}
	for n, pair := range slices.Concat(alignment.Kept, alignment.Moved) {
		old, now, action := oldFields[pair.Old], newFields[pair.New], Changed
		if n >= len(alignment.Kept) {
			action = Moved
		} else if old.Type.Equal(now.Type) || c.nestedChanges(pathOf(now), old.Type, now.Type,
			cmp.Or(oldNodes[old.Name], oldNode), cmp.Or(newNodes[now.Name], newNode)) {
			continue
		}
		c.change(action, string(pathOf(now)), partOf(old, oldNodes, oldNode), partOf(now, newNodes, newNode))
	}
	return len(c.Changes) > count
}

// fieldNodes returns the fields of the struct that a declaration spells out.
func fieldNodes(n *ast.Node) map[string]*ast.Node {
	for n != nil && n.Kind != ast.StructType {
		if n.Kind == ast.MapType {
			_, n = n.Operands()
		} else {
			n = n.FirstChild()
		}
	}
	var fields map[string]*ast.Node
	for field := range n.Children() {
		history.Put(&fields, field.Text(), field)
	}
	return fields
}
