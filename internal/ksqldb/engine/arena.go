package engine

import (
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/function"
)

// Arena holds the memory of resolved definitions. The zero Arena is ready to use.
type Arena struct {
	definitions arena.Slab[Definition]
	sources     arena.Slab[Source]
	queries     arena.Slab[Query]
	inputs      arena.Slab[Input]
	columns     arena.Slab[Column]
	reads       arena.Slab[Read]
	nodes       arena.Slab[ast.Node]
	links       arena.Slab[*ast.Node]
	types       arena.Slab[*catalog.Type]
	text        arena.Text

	unchecked bool // see [World.ResolveOld]

	// These serve one query at a time.
	analysis  analysis
	arguments []function.Argument
}

// Reset reuses the memory, which invalidates all that was resolved into it.
func (a *Arena) Reset() {
	a.definitions.Reset()
	a.sources.Reset()
	a.queries.Reset()
	a.inputs.Reset()
	a.columns.Reset()
	a.reads.Reset()
	a.nodes.Reset()
	a.links.Reset()
	a.types.Reset()
	a.text.Reset()
	a.analysis = analysis{}
}

// node makes one that was not written. child may be nil.
func (a *Arena) node(kind ast.Kind, text string, child *ast.Node) *ast.Node {
	n := a.nodes.New()
	n.Kind = kind
	n.SetText(text)
	n.SetOperand(child)
	return n
}

func (a *Arena) join(left, between, right string) string {
	return a.text.Keep(append(append(append(a.text.Spare(), left...), between...), right...))
}

func (a *Arena) clone(n *ast.Node) *ast.Node { return n.CloneInto(a.nodes.Take(n.Count())) }
