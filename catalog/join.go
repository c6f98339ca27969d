package catalog

import (
	"slices"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
)

// joins is what a query's joins do to its key.
type joins struct {
	// synthetic is the key that a join makes up where no column holds it, or nil.
	synthetic     *ast.Node
	syntheticType *Type
}

const syntheticKeyStem = "ROWKEY"

func (a *analysis) mayBeSyntheticKey(name string) bool {
	stem, _ := naming.Split(name)
	return stem == syntheticKeyStem
}

// followJoins gives each ON one spelling, and sets the key that the joins leave.
func (a *analysis) followJoins() {
	if !a.isJoin() {
		return
	}
	// equal holds the expressions that have the key's value, oldest first.
	equal, rekeyed := slices.Clone(a.keys), false
	i := 0
	for join := a.Tree.Child(ast.From).First.Next; join != nil; join = join.Next {
		i++
		simplifyWithin(join.Child(ast.Within))
		on := join.Child(ast.On).First
		if on.Kind != ast.Binary || on.Op != ast.Equals {
			a.resolve(on, nil)
			a.problem(on, "a join needs one comparison with =")
			a.Exact = false
			continue
		}
		keyType := a.orient(on, a.Inputs[i].Alias)
		left, right := on.First, on.First.Next
		// A long join names the first source's key or the latest one's.
		onKey := (rekeyed && len(equal) > 0 || len(equal) == 1) && (left.Equal(equal[len(equal)-1]) || slices.ContainsFunc(equal, left.Equal))
		if a.isTable(0) && a.isTable(i) && !onKey {
			continue // a foreign-key join keeps the left key
		}
		if onKey && rekeyed && a.Exact { // the plan does not say which of them was named
			on.SetChildren(equal[0].Clone(), right)
		} else if !onKey || !rekeyed {
			equal = []*ast.Node{left}
		}
		equal, rekeyed, a.syntheticType = append(equal, right), true, keyType
		if join.Op == ast.FullJoin {
			equal = nil
		}
	}
	if rekeyed {
		a.chooseJoinKey(equal)
	}
}

func (a *analysis) isTable(input int) bool {
	source := a.Inputs[input].Source
	return source != nil && source.Kind == identity.Table
}

// orient puts the side of a comparison that reads the joined source on the
// right, and returns the type of the sides.
func (a *analysis) orient(on *ast.Node, joined string) *Type {
	left, right := on.First, on.First.Next
	// What ON alone mentions is not among the columns that an aggregate keeps.
	reads, seen := a.Reads, a.seen
	a.Reads, a.seen = nil, nil
	t := shared([]*Type{a.resolve(left, nil), a.resolve(right, nil)})
	a.Reads, a.seen = reads, seen
	if mentions(left, joined) && !mentions(right, joined) {
		on.SetChildren(right, left)
	}
	return t
}

func mentions(expression *ast.Node, alias string) (found bool) {
	expression.Walk(func(n *ast.Node) bool {
		found = found || n.Kind == ast.Column && n.First != nil && n.First.Text() == alias
		return !found
	})
	return found
}

// chooseJoinKey takes the first column with the key's value that is selected.
func (a *analysis) chooseJoinKey(equal []*ast.Node) {
	equal = slices.DeleteFunc(equal, func(n *ast.Node) bool { return n.Kind != ast.Column || n.First == nil })
	if len(equal) == 0 {
		a.synthetic = ast.NewNode(ast.Column, a.generate(syntheticKeyStem, &naming.Counters{}))
		a.keys = []*ast.Node{a.synthetic}
		return
	}
	if len(equal) == 1 {
		a.keys = equal
		return
	}
	selected := make(map[Read]bool, len(a.Items))
	for item := range a.Tree.First.Children() {
		if item.Kind == ast.Star {
			selected[Read{Qualifier: item.Text()}] = true
		} else if value := item.First; item.Kind == ast.Item && value.Kind == ast.Column && value.First != nil {
			selected[Read{Qualifier: value.First.Text(), Name: value.Text()}] = true
		}
	}
	chosen := slices.IndexFunc(equal, func(n *ast.Node) bool {
		alias := n.First.Text()
		return selected[Read{}] || selected[Read{Qualifier: alias}] || selected[Read{Qualifier: alias, Name: n.Text()}]
	})
	a.keys = equal[max(chosen, 0):][:1]
}
