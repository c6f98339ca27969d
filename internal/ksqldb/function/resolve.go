package function

import (
	"cmp"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// Argument is what a call passes.
type Argument struct {
	// Type is that of the value or, for a lambda, of its body.
	Type *catalog.Type
	// Parameters is how many a lambda has, and 0 for anything else.
	Parameters int
}

// Outcome says whether the server takes a call.
type Outcome uint8

// The outcomes. A call whose arguments are not all known is Accepted if it may be.
const (
	Accepted Outcome = iota
	NoMatch
	Ambiguous // several overloads fit equally well
	Untyped   // a NULL stands where the result's type would come from
)

// Call is a resolved call.
type Call struct {
	Outcome Outcome
	Result  *catalog.Type
	// Overload is nil unless it is certain which one is taken.
	Overload *Overload
}

// Resolve picks the overload. An exact match goes first; then, but for aggregates,
// one that needs arguments promoted.
func (f *Builtin) Resolve(arguments []Argument) Call {
	if slices.ContainsFunc(arguments, func(a Argument) bool { return a.Type != types.Null && !a.Type.Known() }) {
		return f.resolveUnknown(arguments)
	}
	call := f.best(arguments, false)
	if call.Outcome == NoMatch && f.Kind != catalog.AggregateFunction {
		call = f.best(arguments, true)
	}
	if call.Outcome != Accepted {
		call.Result = f.soleResult()
	}
	return call
}

func (f *Builtin) best(arguments []Argument, promote bool) Call {
	var best *Overload
	var bestBound bindings
	tied := false
	for _, o := range f.overloads {
		var bound bindings
		if !o.takes(len(arguments)) || !o.accepts(arguments, len(arguments), &bound, promote) {
			continue
		}
		if best == nil || o.compare(best) > 0 {
			best, bestBound, tied = o, bound, false
		} else if o.compare(best) == 0 {
			tied = true
		}
	}
	switch {
	case best == nil:
		return Call{Outcome: NoMatch}
	case tied && len(arguments) > 0:
		return Call{Outcome: Ambiguous}
	case best.isSoleRepeat(best.variadic, len(arguments)) && arguments[best.variadic].Type == types.Null:
		return Call{Outcome: Ambiguous} // the NULL could be one value, or the ARRAY of them
	}
	result := best.resultOf(arguments, &bestBound)
	if best.untypedBy(arguments) || result == types.Null {
		return Call{Outcome: Untyped}
	}
	return Call{Accepted, result, best}
}

// compare prefers a fixed list to a variadic one, then more parameters, then fewer generics.
func (o *Overload) compare(other *Overload) int {
	return cmp.Or(cmp.Compare(min(other.variadic, 0), min(o.variadic, 0)),
		cmp.Compare(len(o.parameters), len(other.parameters)), cmp.Compare(other.generics, o.generics))
}

// resolveUnknown gives the result on which all the overloads that may be taken agree.
func (f *Builtin) resolveUnknown(arguments []Argument) Call {
	call, matches := Call{Outcome: NoMatch}, 0
	for _, o := range f.overloads {
		var bound bindings
		if !o.takes(len(arguments)) || !o.accepts(arguments, len(arguments), &bound, f.Kind != catalog.AggregateFunction) {
			continue
		}
		result := o.resultOf(arguments, &bound)
		matches++
		switch {
		case o.result != nil && o.untypedBy(arguments):
			return Call{Outcome: Untyped}
		case matches == 1 && result != types.Null:
			call = Call{Accepted, result, o}
		case !result.Equal(call.Result):
			call = Call{}
		default:
			call.Overload = nil
		}
	}
	return call
}

// soleResult returns the result of a function whose overloads all have the same one.
func (f *Builtin) soleResult() *catalog.Type {
	for _, o := range f.overloads {
		if o.result == nil || !o.result.exact.Equal(f.overloads[0].result.exact) {
			return nil
		}
	}
	return f.overloads[0].result.exact
}

func (o *Overload) takes(count int) bool {
	return count == len(o.parameters) || o.variadic >= 0 && count >= len(o.parameters)-1
}

// isSoleRepeat reports whether argument i of so many is the only one for a last, repeated
// parameter. It may then be an ARRAY that stands for them all.
func (o *Overload) isSoleRepeat(i, count int) bool {
	return i == o.variadic && i == count-1 && count == len(o.parameters) && count > 0
}

// parameter returns the one that takes argument i of so many.
func (o *Overload) parameter(i, count int) *pattern {
	if o.variadic >= 0 && i >= o.variadic {
		i = max(o.variadic, len(o.parameters)-(count-i))
	}
	return o.parameters[i]
}

// Role returns that of argument i of so many.
func (o *Overload) Role(i, count int) Role { return o.parameter(i, count).role }

// accepts tests the first arguments of a call that has count of them.
func (o *Overload) accepts(arguments []Argument, count int, bound *bindings, promote bool) bool {
	for i, a := range arguments {
		p, t := o.parameter(i, count), a.Type
		switch {
		case a.Parameters > 0:
			if p.shape != lambda || len(p.parts) != a.Parameters+1 {
				return false
			}
			p = p.parts[a.Parameters]
		case o.isSoleRepeat(i, count) && t.Base() == types.Array && !promote && p.accepts(t.Element(), bound, false):
			if p.shape == generic { // the server binds the generic to the ARRAY, not to its element
				bound[p.slot] = t
			}
			continue
		}
		if !p.accepts(t, bound, promote) {
			return false
		}
	}
	return true
}

func (o *Overload) resultOf(arguments []Argument, bound *bindings) *catalog.Type {
	if o.rule != nil {
		return o.rule(arguments)
	}
	return o.result.instance(bound)
}

// untypedBy reports whether the server fails to work out the result's type because of a NULL.
func (o *Overload) untypedBy(arguments []Argument) bool {
	ofDecimal := o.rule != nil && o.variadic < 0 && o.parameters[0].shape == anyDecimal
	if !ofDecimal && (o.result == nil || o.result.exact != nil) {
		return false
	}
	return slices.ContainsFunc(arguments[:min(len(arguments), len(o.parameters))], func(a Argument) bool {
		return a.Type == types.Null
	})
}

// LambdaInputs fills in the types of a lambda's parameters, as far as the arguments
// before it tell them. The call has count arguments in all.
func (f *Builtin) LambdaInputs(before []Argument, count int, inputs []*catalog.Type) {
	for _, o := range f.overloads {
		var bound bindings
		if !o.takes(count) || !o.accepts(before, count, &bound, true) {
			continue
		}
		if p := o.parameter(len(before), count); p.shape == lambda && len(p.parts) == len(inputs)+1 {
			for i := range inputs {
				inputs[i] = p.parts[i].instance(&bound)
			}
			return
		}
	}
}
