package oracle

import (
	"errors"
	"regexp"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/format"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"
)

var longNumber = regexp.MustCompile(`[\d.]{60}`)

// tidbTree returns TiDB's tree for one statement, as text with every operation
// in parentheses, after the rewrites that the canonical form is known to make.
func tidbTree(sql string) (string, error) {
	if longNumber.MatchString(sql) {
		return "", errors.New("TiDB's test driver panics on a number this long")
	}
	p := parser.New()
	p.SetSQLMode(mysql.ModeANSIQuotes | mysql.ModeNoBackslashEscapes)
	statement, err := p.ParseOneStmt(sql, "", "")
	if err != nil {
		return "", err
	}
	rewritten, _ := statement.Accept(&rewriter{only: onlySource(statement)})
	var tree strings.Builder
	err = rewritten.Restore(format.NewRestoreCtx(format.DefaultRestoreFlags|format.RestoreNameUppercase, &tree))
	return tree.String(), err
}

// onlySource returns what a query without a join calls its source, or "".
func onlySource(statement ast.StmtNode) string {
	query, ok := statement.(*ast.SelectStmt)
	if !ok || query.From == nil || query.From.TableRefs.Right != nil {
		return ""
	}
	source, ok := query.From.TableRefs.Left.(*ast.TableSource)
	if !ok {
		return ""
	}
	if table, ok := source.Source.(*ast.TableName); ok && source.AsName.L == "" {
		return table.Name.L
	}
	return source.AsName.L
}

// rewriter works on TiDB's tree alone, and shares no code with the library.
type rewriter struct{ only string }

func (r *rewriter) Enter(n ast.Node) (ast.Node, bool) { return n, false }

func (r *rewriter) Leave(node ast.Node) (ast.Node, bool) {
	switch n := node.(type) {
	case *ast.ParenthesesExpr:
		return n.Expr, true
	case *ast.ColumnName:
		if n.Table.L == r.only {
			n.Table = ast.CIStr{}
		}
	case *ast.SelectField:
		if n.WildCard != nil && n.WildCard.Table.L == r.only {
			n.WildCard.Table = ast.CIStr{}
		}
		if column, ok := n.Expr.(*ast.ColumnNameExpr); ok && column.Name.Table.L == "" && column.Name.Name.L == n.AsName.L {
			n.AsName = ast.CIStr{}
		}
	case *ast.TableSource:
		if table, ok := n.Source.(*ast.TableName); ok && (r.only != "" || table.Name.L == n.AsName.L) {
			n.AsName = ast.CIStr{}
		}
	case *ast.GroupByClause:
		n.Items = ungrouped(n.Items)
	case *ast.AggregateFuncExpr:
		n.F = strings.ToUpper(n.F)
	case *ast.BetweenExpr:
		return negationOutside(n, &n.Not), true
	case *ast.PatternInExpr:
		return negationOutside(n, &n.Not), true
	case *ast.PatternLikeOrIlikeExpr:
		return negationOutside(n, &n.Not), true
	case *ast.UnaryOperationExpr:
		if literal, ok := n.V.(*driver.ValueExpr); ok && n.Op == opcode.Minus && isExactZero(literal) {
			return literal, true
		}
		return enclose(n), true
	case *ast.BinaryOperationExpr, *ast.IsNullExpr:
		return enclose(n.(ast.ExprNode)), true
	}
	return node, true
}

func enclose(n ast.ExprNode) ast.ExprNode { return &ast.ParenthesesExpr{Expr: n} }

// negationOutside turns a NOT IN b into NOT (a IN b), and so on.
func negationOutside(predicate ast.ExprNode, not *bool) ast.ExprNode {
	if !*not {
		return enclose(predicate)
	}
	*not = false
	return enclose(&ast.UnaryOperationExpr{Op: opcode.Not, V: enclose(predicate)})
}

// ungrouped turns GROUP BY (a, b) into GROUP BY a, b.
func ungrouped(items []*ast.ByItem) []*ast.ByItem {
	row, ok := items[0].Expr.(*ast.RowExpr)
	if !ok || len(items) > 1 {
		return items
	}
	var keys []*ast.ByItem
	for _, key := range row.Values {
		keys = append(keys, &ast.ByItem{Expr: key})
	}
	return keys
}

// isExactZero reports whether a literal is a zero that has no sign in KSQL.
func isExactZero(literal *driver.ValueExpr) bool {
	switch literal.Kind() {
	case driver.KindInt64:
		return literal.GetInt64() == 0
	case driver.KindMysqlDecimal:
		return strings.Trim(literal.GetMysqlDecimal().String(), "0.") == ""
	}
	return false
}
