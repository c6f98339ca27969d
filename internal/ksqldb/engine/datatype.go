package engine

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// typesOfOtherDialects gives KSQL's name for the types that people bring from other SQL.
var typesOfOtherDialects = map[string]string{
	"LONG": "BIGINT", "FLOAT": "DOUBLE", "REAL": "DOUBLE", "BOOL": "BOOLEAN", "TEXT": "STRING", "CHAR": "STRING",
	"SMALLINT": "INT", "TINYINT": "INT", "DATETIME": "TIMESTAMP", "BINARY": "BYTES", "NUMERIC": "DECIMAL(p, s)",
}

// resolveType resolves a written type. A custom type that is not known is kept by name.
func (r resolver) resolveType(n *ast.Node) *catalog.Type {
	switch n.Kind {
	case ast.PrimitiveType:
		return types.Primitive(n.Text())
	case ast.DecimalType:
		written, writtenScale := n.Operands()
		precision, scale := property.Number(written.Text()), property.Number(writtenScale.Text())
		if precision < 1 || scale < 0 || scale > precision {
			r.refuse(finding.BadType, n, "DECIMAL(p, s) needs a p of at least 1, and an s from 0 to p")
		}
		return types.NewDecimal(int(precision), int(scale))
	case ast.ArrayType:
		return catalog.Array(r.resolveType(n.Type()))
	case ast.MapType:
		key, value := n.Operands()
		return catalog.Map(r.resolveType(key), r.resolveType(value))
	case ast.StructType:
		fields := make([]catalog.Field, 0, n.Len())
		for field := range n.Children() {
			r.checkName(field)
			fields = append(fields, catalog.Field{Name: field.Text(), Type: r.resolveType(field.Type())})
		}
		return catalog.Struct(fields...)
	}
	return r.customType(n)
}

func (r resolver) customType(n *ast.Node) *catalog.Type {
	r.volatile = true
	if t, defined := r.world.Type(n.Text()); defined {
		return t
	}
	before := len(r.Findings)
	r.missing(finding.UnknownType, n, "type", func(yield func(string) bool) {
		for layer := r.world; layer != nil; layer = layer.base {
			for name := range layer.types {
				if !yield(name) {
					return
				}
			}
		}
	})
	if ours := typesOfOtherDialects[n.Text()]; ours != "" && len(r.Findings) > before {
		r.Findings[before].Fix = "write " + ours
	}
	return catalog.Named(n.Text())
}

// checkName checks that of a column, a field or an alias.
func (r resolver) checkName(n *ast.Node) {
	if name := n.Text(); name[0] <= ' ' || name[len(name)-1] <= ' ' {
		r.refuse(finding.BadColumn, n, "a name cannot start or end with a space")
	}
}
