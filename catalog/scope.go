package catalog

import (
	"maps"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/naming"
)

// scope finds the columns that a query mentions.
type scope struct {
	// These are set in a join only.
	windowedInputs int
	oddlyNumbered  map[string]bool // of all the sources; see Source
	byAlias        map[string]*Input
	owners         map[string]owner // by column name

	seen map[Read]bool // Reads, once it is too long to scan
}

// owner is the first source that has a column of some name.
type owner struct {
	input     *Input
	ambiguous bool // another has one too
}

func (a *analysis) isJoin() bool { return len(a.Inputs) > 1 }

func (a *analysis) readFrom() {
	for n := range a.Tree.Child(ast.From).Children() {
		if n.Kind == ast.Join {
			n = n.First
		}
		input := Input{Name: n.Text(), Alias: n.Text(), Source: a.catalog.Source(n.Text())}
		if n.First != nil {
			input.Alias = n.First.Text()
		}
		if input.Source == nil {
			a.missing(n, "source")
		}
		a.Exact = a.Exact && input.Source != nil && !input.Source.Partial
		a.Inputs = append(a.Inputs, input)
	}
	if !a.isJoin() {
		return
	}
	columns := 0
	for _, input := range a.Inputs {
		columns += len(input.columns())
	}
	a.byAlias, a.owners = make(map[string]*Input, len(a.Inputs)), make(map[string]owner, columns)
	for i := range a.Inputs {
		input := &a.Inputs[i]
		if a.byAlias[input.Alias] = input; input.Source == nil {
			continue
		}
		if input.Source.Windowed {
			a.windowedInputs++
		}
		if odd := input.Source.oddlyNumbered; odd != nil {
			if a.oddlyNumbered == nil {
				a.oddlyNumbered = map[string]bool{}
			}
			maps.Copy(a.oddlyNumbered, odd)
		}
		for _, column := range input.columns() {
			_, taken := a.owners[column.Name]
			a.owners[column.Name] = owner{input, taken}
		}
	}
}

func (i *Input) columns() []Column {
	if i.Source == nil {
		return nil
	}
	return i.Source.Columns
}

// reference returns a column as it stands in the rewritten tree: qualified in a
// join, and bare otherwise.
func (a *analysis) reference(alias, name string) *ast.Node {
	if !a.isJoin() {
		return ast.NewNode(ast.Column, name)
	}
	return ast.NewNode(ast.Column, name, ast.NewNode(ast.Name, alias))
}

func isWindowBound(name string) bool { return name == "WINDOWSTART" || name == "WINDOWEND" }

func systemType(name string) *Type {
	switch {
	case name == "ROWPARTITION":
		return Integer
	case naming.IsPseudocolumn(name) || isWindowBound(name):
		return BigInt
	}
	return nil
}

// column resolves a column reference, qualifies it if need be, and notes it.
func (a *analysis) column(n *ast.Node) *Type {
	name := n.Text()
	input, t := a.inputOf(n), systemType(name)
	if input != nil {
		if column := input.Source.Column(name); column != nil {
			t = column.Type
		} else if t == nil {
			a.unresolved(n, "%s has no column %s", ast.QuoteName(input.Name), ast.QuoteName(name))
		}
	}
	read := Read{Name: name, Type: t}
	if n.First != nil {
		read.Qualifier = n.First.Text()
	}
	a.noteRead(read)
	return t
}

func (a *analysis) inputOf(n *ast.Node) *Input {
	name := n.Text()
	if n.First != nil {
		return a.inputNamed(n.First)
	}
	if !a.isJoin() {
		return &a.Inputs[0]
	}
	switch found := a.owners[name]; {
	case found.ambiguous:
		a.unresolved(n, "more than one source has a column %s; qualify it", ast.QuoteName(name))
	case found.input != nil:
		n.First = ast.NewNode(ast.Name, found.input.Alias)
		return found.input
	case systemType(name) == nil && !a.mayBeSyntheticKey(name):
		a.unresolved(n, "no source has a column %s", ast.QuoteName(name))
	}
	return nil
}

func (a *analysis) inputNamed(qualifier *ast.Node) *Input {
	input := a.byAlias[qualifier.Text()]
	if !a.isJoin() && qualifier.Text() == a.Inputs[0].Alias {
		input = &a.Inputs[0]
	}
	if input == nil {
		a.problem(qualifier, "%s is not a source or alias of this query", ast.QuoteName(qualifier.Text()))
	}
	return input
}

// unresolved reports a column that is not there, if that is certain.
func (a *analysis) unresolved(at *ast.Node, format string, args ...any) {
	if a.Exact {
		a.problem(at, format, args...)
	}
}

func (a *analysis) noteRead(read Read) {
	if len(a.Reads) >= fastestToScan && a.seen == nil {
		a.seen = map[Read]bool{}
		for _, earlier := range a.Reads {
			a.seen[earlier] = true
		}
	}
	if a.seen != nil {
		if !a.seen[read] {
			a.Reads, a.seen[read] = append(a.Reads, read), true
		}
		return
	}
	for i := range a.Reads {
		if earlier := &a.Reads[i]; sameName(earlier.Name, read.Name) && earlier.Qualifier == read.Qualifier {
			return
		}
	}
	a.Reads = append(a.Reads, read)
}

// parameters binds the parameters of the lambdas around an expression.
type parameters struct {
	lambda *ast.Node
	types  []*Type
	outer  *parameters
}

func (p *parameters) lookup(name string) (t *Type, bound bool) {
	for ; p != nil; p = p.outer {
		for i, n := 0, p.lambda.First; n.Kind == ast.Name; i, n = i+1, n.Next {
			if n.Text() == name {
				return argument(p.types, i), true
			}
		}
	}
	return nil, false
}
