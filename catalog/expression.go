package catalog

import (
	"strconv"
	"strings"
	"time"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// resolve returns the type of an expression, and makes the server's rewrites in it.
func (a *analysis) resolve(n *ast.Node, bound *parameters) *Type {
	switch n.Kind {
	case ast.Null:
		return null
	case ast.Boolean:
		return Boolean
	case ast.String:
		return String
	case ast.Double:
		return Double
	case ast.Integer, ast.Decimal:
		return numberType(n.Text(), a.catalog.settings.Version)
	case ast.Column:
		if t, ok := bound.lookup(n.Text()); ok && n.First == nil {
			return t
		}
		return a.column(n)
	case ast.Call:
		return a.call(n, bound)
	case ast.Unit:
		return nil
	case ast.Unary, ast.Else:
		return a.resolve(n.First, bound)
	case ast.Binary:
		return a.binary(n, bound)
	case ast.When:
		a.resolve(n.First, bound)
		return a.resolve(n.First.Next, bound)
	case ast.Case:
		return a.caseResult(n, bound)
	case ast.Cast:
		return a.cast(n, bound)
	case ast.Array, ast.Map, ast.Struct:
		return a.constructor(n, bound)
	case ast.Subscript:
		base := a.resolve(n.First, bound)
		a.resolve(n.First.Next, bound)
		return base.Element()
	case ast.Field:
		return a.resolve(n.First, bound).field(n.Text())
	case ast.Between:
		timeToMilliseconds(n.First, n.First.Next)
		timeToMilliseconds(n.First, n.First.Next.Next)
	}
	a.resolveAll(n, bound)
	return Boolean
}

func (a *analysis) resolveAll(parent *ast.Node, bound *parameters) {
	for n := parent.First; n != nil; n = n.Next {
		a.resolve(n, bound)
	}
}

func (a *analysis) binary(n *ast.Node, bound *parameters) *Type {
	left, right := a.resolve(n.First, bound), a.resolve(n.First.Next, bound)
	switch {
	case n.Op == ast.Concat:
		a.problem(n, `a persistent query cannot use "||"; write CONCAT(a, b) or a + b`)
		return stringOrBytes([]*Type{left, right})
	case n.Op < ast.Concat:
		return arithmetic(n.Op, left, right)
	}
	timeToMilliseconds(n.First, n.First.Next)
	timeToMilliseconds(n.First.Next, n.First)
	return Boolean
}

// timeToMilliseconds rewrites a time that is compared with ROWTIME. One without
// a zone stays, since its value depends on the server's.
func timeToMilliseconds(column, operand *ast.Node) {
	if operand.Kind != ast.String || column.Kind != ast.Column || column.Text() != "ROWTIME" {
		return
	}
	for _, layout := range [...]string{"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05-0700", "2006-01-02T15:04:05.000Z07:00", "2006-01-02T15:04:05.000-0700"} {
		// Formatting it back refuses the loose forms that Go reads and Java may not.
		if at, err := time.Parse(layout, operand.Text()); err == nil && at.Format(layout) == operand.Text() {
			operand.Kind = ast.Integer
			operand.SetText(strconv.FormatInt(at.UnixMilli(), 10))
			return
		}
	}
}

func (a *analysis) caseResult(n *ast.Node, bound *parameters) (result *Type) {
	if n.First.Kind != ast.When {
		a.problem(n, "ksqlDB does not support CASE x WHEN y; write CASE WHEN x = y")
	}
	for part := range n.Children() {
		if t := a.resolve(part, bound); (part.Kind == ast.When || part.Kind == ast.Else) && !result.Known() && t != null {
			result = t
		}
	}
	return result
}

// cast writes a custom type out, so that it equals its expansion.
func (a *analysis) cast(n *ast.Node, bound *parameters) *Type {
	a.resolve(n.First, bound)
	target := n.First.Next
	t := a.resolveType(target)
	if t.Known() && target.Kind != ast.PrimitiveType {
		text, cached := a.castText[t]
		if !cached {
			text = t.String()
		}
		if target.Kind == ast.CustomType { // it may be large, and used often
			if a.castText == nil {
				a.castText = map[*Type]string{}
			}
			a.castText[t] = text
		}
		target.Kind, target.First = ast.PrimitiveType, nil
		target.SetText(text)
	}
	return t
}

func (a *analysis) constructor(n *ast.Node, bound *parameters) *Type {
	version := a.catalog.settings.Version
	keys, elements := null, null
	var fields []Field
	for part := range n.Children() {
		switch n.Kind {
		case ast.Struct:
			fields = append(fields, Field{part.Text(), a.resolve(part.First, bound)})
			continue
		case ast.Map:
			keys = widenByElement(keys, a.resolve(part.First, bound), part.First, version)
			part = part.First.Next
		}
		elements = widenByElement(elements, a.resolve(part, bound), part, version)
	}
	switch n.Kind {
	case ast.Struct:
		t := Struct(fields...)
		if t.repeatsField() {
			a.problem(n, "this STRUCT has two fields of one name")
			return nil
		}
		return t
	case ast.Map:
		return Map(keys, elements)
	}
	return Array(elements)
}

func (a *analysis) call(n *ast.Node, bound *parameters) *Type {
	function, known := a.catalog.function(n.Text())
	switch {
	case !known:
		if a.UnknownFunction = n; a.grouped {
			a.Aggregates = append(a.Aggregates, n)
		}
	case function.Kind == AggregateFunction:
		if a.Aggregates = append(a.Aggregates, n); n.First == nil {
			n.First = a.reference(a.Inputs[0].Alias, "ROWTIME") // what COUNT(*) counts
		}
	case function.Kind == TableFunction:
		a.TableFunction = n
	case n.Text() != strings.ToUpper(n.Text()):
		a.problem(n, "the server does not find a scalar function by a quoted name in lower case")
	}
	// The arguments go on a stack that every call of the query shares.
	base := len(a.arguments)
	for argument := n.First; argument != nil; argument = argument.Next {
		var t *Type
		if argument.Kind == ast.Lambda {
			t = a.lambda(argument, &parameters{argument, lambdaInputs(n.Text(), a.arguments[base:]), bound})
		} else {
			t = a.resolve(argument, bound)
		}
		a.arguments = append(a.arguments, t)
	}
	arguments := a.arguments[base:]
	if a.arguments = a.arguments[:base]; function.Result == nil {
		return nil
	}
	return function.Result(arguments)
}

func (a *analysis) lambda(n *ast.Node, bound *parameters) *Type {
	body := n.First
	for body.Kind == ast.Name {
		body = body.Next
	}
	return a.resolve(body, bound)
}

// lambdaInputs returns the types that a built-in function passes to its lambdas.
func lambdaInputs(function string, arguments []*Type) (inputs []*Type) {
	switch function {
	case "REDUCE":
		inputs = append(inputs, argument(arguments, 1))
	case "TRANSFORM", "FILTER":
	default:
		return nil
	}
	switch collection := first(arguments); collection.Base() {
	case mapBase:
		return append(inputs, collection.key, collection.element)
	case arrayBase:
		return append(inputs, collection.element)
	}
	return inputs
}
