package engine

import (
	"slices"
	"strconv"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// joins is what a query's joins do to its key.
type joins struct {
	// synthetic is the key that a join makes up where no column holds it, or nil.
	synthetic           *ast.Node
	syntheticType       *catalog.Type
	badJoin, foreignKey bool
	// rowKey is a bare ROWKEY that no source has, and that may therefore mean synthetic.
	rowKey *ast.Node
}

const syntheticKeyStem = "ROWKEY"

func isSyntheticKeyName(name string) bool {
	stem, _ := naming.Split(name)
	return stem == syntheticKeyStem
}

// join is one of them, with the side of ON that reads the joined source on the right.
type join struct {
	node        *ast.Node
	index       int // of the joined source in Inputs
	left, right *ast.Node
	// onKey says that the left side is the key so far.
	onKey bool
}

// followJoins checks the joins, gives each ON one spelling, and sets the key that they leave.
func (a *analysis) followJoins() {
	if !a.isJoin() {
		return
	}
	a.position = position{clause: ast.On}
	// equal holds the expressions that have the key's value, oldest first.
	equal, rekeyed := append(a.arena.links.Take(len(a.keys) + len(a.Inputs))[:0], a.keys...), false
	j := join{}
	for n := range a.Tree.Child(ast.From).Children() {
		if n.Kind != ast.Join {
			continue
		}
		j = join{node: n, index: j.index + 1}
		on := n.Child(ast.On).Operand()
		keyType, sound := a.resolveOn(&j, on)
		if !sound {
			continue
		}
		// The latest is tried first, which keeps a long chain of joins linear.
		j.onKey = (rekeyed && len(equal) > 0 || len(equal) == 1) &&
			(j.left.Equal(equal[len(equal)-1]) || slices.ContainsFunc(equal, j.left.Equal))
		a.checkJoin(&j)
		a.simplifyWithin(n.Child(ast.Within))
		switch {
		case a.isForeignKey(&j): // it keeps the left key
			a.foreignKey = true
			continue
		case !j.onKey || !rekeyed:
			equal = append(equal[:0], j.left)
		case a.Exact: // naming any of the equal keys gives one plan, so name the first
			on.SetChildren(a.arena.clone(equal[0]), j.right)
		}
		equal, rekeyed, a.syntheticType = append(equal, j.right), true, keyType
		if n.Op == ast.FullJoin {
			equal = equal[:0]
		}
	}
	if rekeyed {
		a.chooseJoinKey(equal)
	}
	if a.rowKey != nil && a.synthetic == nil && len(a.Inputs) == 2 && !a.confused {
		a.unknownColumn(a.rowKey, nil)
	}
}

func (a *analysis) isForeignKey(j *join) bool {
	return a.Inputs[0].Source.IsTable() && a.Inputs[j.index].Source.IsTable() && !j.onKey
}

// resolveOn sets the sides of a join, and returns their type.
func (a *analysis) resolveOn(j *join, on *ast.Node) (keyType *catalog.Type, sound bool) {
	if on.Kind != ast.Binary || on.Op != ast.Equals {
		a.resolve(on)
		a.refuseJoin(on, "a join needs one comparison with =").Fix = "put any other condition in WHERE"
		a.Exact = false
		return nil, false
	}
	j.left, j.right = on.Operands()
	leftType, rightType := a.resolve(j.left), a.resolve(j.right)
	joined := a.Inputs[j.index].Alias
	if mentions(j.left, joined) && !mentions(j.right, joined) {
		j.left, j.right = j.right, j.left
		on.SetChildren(j.left, j.right)
	}
	a.checkSides(j, on)
	if types.Conflict(leftType, rightType) {
		a.refuse(finding.BadJoin, on, "the sides of ON are of type %.100s and %.100s", leftType, rightType).
			Fix = "CAST one, since they must be the same"
	}
	if leftType.Known() {
		return leftType, true
	}
	return rightType, true
}

func mentions(expression *ast.Node, alias string) bool {
	return expression.Find(func(n *ast.Node) bool { return n.Kind == ast.Column && n.Qualifier() == alias }) != nil
}

// simplifyWithin gives a join's durations one spelling, as the plan holds them.
func (a *analysis) simplifyWithin(within *ast.Node) {
	if within == nil {
		return
	}
	for duration := range within.Children() {
		if ms, ok := duration.InMilliseconds(); ok {
			duration.SetText(a.arena.text.Keep(strconv.AppendInt(a.arena.text.Spare(), ms, 10)))
			duration.Op = ast.Milliseconds
		}
	}
	if before, after := within.Range(); before.Equal(after) {
		within.SetRange(before, nil)
	}
}

// chooseJoinKey takes the first column with the key's value that is selected.
func (a *analysis) chooseJoinKey(equal []*ast.Node) {
	equal = slices.DeleteFunc(equal, func(n *ast.Node) bool { return n.Kind != ast.Column || n.Qualifier() == "" })
	if len(equal) == 0 {
		a.synthetic = a.arena.node(ast.Column, a.generate(syntheticKeyStem, &naming.Counters{}), nil)
		a.keys = append(equal, a.synthetic)
		return
	}
	byText := a.itemsByText(len(equal))
	chosen := slices.IndexFunc(equal, func(key *ast.Node) bool {
		if byText != nil {
			return len(byText["*"])+len(byText[ast.QuoteName(key.Qualifier())+".*"])+len(byText[key.String()]) > 0
		}
		return slices.ContainsFunc(a.Items, func(item Column) bool {
			alias := item.Value.Text()
			return isStar(item) && (alias == "" || alias == key.Qualifier()) || item.Value.Equal(key)
		})
	})
	a.keys = equal[max(chosen, 0):][:1]
}
