package function

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// pattern is the type of a parameter or a result.
type pattern struct {
	shape shape
	exact *catalog.Type // for plain, and for a container with no generic in it
	slot  int           // for generic
	parts []*pattern    // a container's, or a lambda's parameters and then its body
	role  Role
}

type shape uint8

const (
	plain shape = iota
	anyDecimal
	anything
	unit
	generic
	array
	mapping
	lambda
)

const genericNames = "TKVRS"

// someDecimal stands for any DECIMAL when numbers are ranked.
var someDecimal = catalog.Decimal(0, 0)

func readPattern(text string) *pattern {
	p := &pattern{}
	var parts []string
	inputs, body, isLambda := strings.Cut(text, "=>")
	switch {
	case isLambda:
		p.shape, parts = lambda, append(strings.Split(inputs, ","), body)
	case text[0] == '[':
		p.shape, parts = array, []string{text[1 : len(text)-1]}
	case text[0] == '{':
		p.shape, parts = mapping, strings.Split(text[1:len(text)-1], ":")
	case len(text) == 1:
		p.shape, p.slot = generic, strings.Index(genericNames, text)
	case text == types.Decimal:
		p.shape = anyDecimal
	case text == "ANY":
		p.shape = anything
	case text == "UNIT":
		p.shape = unit
	default:
		p.exact = types.Primitive(text)
	}
	for _, part := range parts {
		p.parts = append(p.parts, readPattern(part))
	}
	if !p.hasGeneric() {
		p.exact = p.instance(&bindings{})
	}
	return p
}

func (p *pattern) hasGeneric() bool {
	return p.shape == generic || slices.ContainsFunc(p.parts, (*pattern).hasGeneric)
}

// bindings holds the type that each generic has taken.
type bindings [len(genericNames)]*catalog.Type

// accepts reports whether a value of type t fits, and binds the generics that it meets.
func (p *pattern) accepts(t *catalog.Type, bound *bindings, promote bool) bool {
	switch {
	case t == p.exact && t != nil, t == types.Null, types.IsUnknown(t):
		return p.shape != lambda
	case p.shape == plain:
		return promote && types.Promotes(t, p.exact)
	case p.shape == anyDecimal:
		return t.Base() == types.Decimal || promote && types.Promotes(t, someDecimal)
	case p.shape == array:
		return t.Base() == types.Array && p.parts[0].accepts(t.Element(), bound, promote)
	case p.shape == mapping:
		return t.Base() == types.Map && p.parts[0].accepts(t.Key(), bound, promote) &&
			p.parts[1].accepts(t.Element(), bound, promote)
	case p.shape == generic:
		earlier := bound[p.slot]
		if !earlier.Known() {
			bound[p.slot] = t
		}
		return !types.Conflict(earlier, t)
	}
	return p.shape == anything
}

// instance returns the type that the pattern stands for.
func (p *pattern) instance(bound *bindings) *catalog.Type {
	switch {
	case p.exact != nil:
		return p.exact
	case p.shape == generic:
		return bound[p.slot]
	case p.shape == array:
		return catalog.Array(p.parts[0].instance(bound))
	case p.shape == mapping:
		return catalog.Map(p.parts[0].instance(bound), p.parts[1].instance(bound))
	}
	return nil
}

func (p *pattern) String() string {
	parts := make([]string, len(p.parts))
	for i, part := range p.parts {
		parts[i] = part.String()
	}
	switch p.shape {
	case plain:
		return p.exact.String()
	case generic:
		return genericNames[p.slot : p.slot+1]
	case array:
		return "ARRAY<" + parts[0] + ">"
	case mapping:
		return "MAP<" + strings.Join(parts, ", ") + ">"
	case lambda:
		return "(" + strings.Join(parts[:len(parts)-1], ", ") + ") => " + parts[len(parts)-1]
	}
	return [...]string{anyDecimal: types.Decimal, anything: "any type", unit: "a unit such as DAYS"}[p.shape]
}
