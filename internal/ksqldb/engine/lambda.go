package engine

import (
	"strings"
	"unicode"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/function"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// parameters binds those of the lambdas around an expression.
type parameters struct {
	lambda *ast.Node
	types  []*catalog.Type
	outer  *parameters
}

func (p *parameters) lookup(name string) (t *catalog.Type, bound bool) {
	for ; p != nil; p = p.outer {
		i := 0
		for parameter := range p.lambda.Parameters() {
			if parameter.Text() == name {
				return p.types[i], true
			}
			i++
		}
	}
	return nil, false
}

// lambda resolves one that follows some arguments in a call of count of them. f may be nil.
func (a *analysis) lambda(n *ast.Node, f *function.Builtin, before []function.Argument, count int) function.Argument {
	bound := &parameters{n, a.arena.types.Take(n.Len() - 1), a.bound}
	if f != nil {
		f.LambdaInputs(before, count, bound.types)
	}
	for parameter := range n.Parameters() {
		name := parameter.Text()
		_, shadows := a.bound.lookup(name)
		switch {
		case shadows || repeats(n, parameter, nil):
			a.refuse(finding.BadLambda, parameter, "%s is the name of another parameter here", quote(name))
		case a.ownerOf(name).input != nil:
			a.refuse(finding.BadLambda, parameter, "%s is the name of a column, so a parameter cannot have it", quote(name))
		case !isJavaName(name):
			a.refuse(finding.BadLambda, parameter, `a parameter's name is made of letters, digits and "_"`)
		}
	}
	a.bound = bound
	t := a.resolve(n.Body())
	a.bound = bound.outer
	if t == types.Null {
		a.untypedNull(n.Body(), "a lambda's result")
		t = nil
	}
	return function.Argument{Type: t, Parameters: len(bound.types)}
}

func isJavaName(name string) bool {
	return !unicode.IsDigit(rune(name[0])) && !strings.ContainsFunc(name, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '$'
	})
}
