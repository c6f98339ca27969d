// Package function holds ksqlDB's built-in functions as data, and picks among their
// overloads as the server does.
package function

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

// Builtin is a function that ksqlDB ships.
type Builtin struct {
	Name string
	Kind catalog.FunctionKind
	// OnTables says that an aggregate works over a table, and PlainState that what it
	// keeps between records is no container.
	OnTables, PlainState bool

	overloads []*Overload
}

// Overload is one signature of a function.
type Overload struct {
	parameters []*pattern
	variadic   int // the index of the parameter that repeats, or -1
	generics   int // how many parameters hold one
	result     *pattern
	rule       func(arguments []Argument) *catalog.Type // in place of result
}

// Role is what an argument means beyond its type.
type Role string

// The roles.
const (
	Regexp      Role = "regexp"
	TimePattern Role = "pattern"
	Zone        Role = "zone"
	Encoding    Role = "encoding"
	JSONPath    Role = "path"
	Plain       Role = "plain"    // an ARRAY that holds no containers
	Constant    Role = "constant" // a literal
	Count       Role = "count"    // a Constant that the server wants above 0
	Top         Role = "top"      // a Constant that crashes the query unless it is above 0
)

// IsConstant reports whether the argument must be a literal.
func (r Role) IsConstant() bool { return r == Constant || r == Count || r == Top }

// Lookup returns the built-in function of that upper-case name, or nil.
func Lookup(name string) *Builtin { return builtins()[name] }

// All yields the built-in functions by name.
func All() iter.Seq2[string, *Builtin] { return maps.All(builtins()) }

var builtins = sync.OnceValue(func() map[string]*Builtin {
	all := make(map[string]*Builtin, 150)
	read(all, catalog.ScalarFunction, scalars)
	read(all, catalog.TableFunction, tableFunctions)
	read(all, catalog.AggregateFunction, aggregates)
	for name := range strings.FieldsSeq(undoable) {
		all[name].OnTables = true
	}
	for name := range strings.FieldsSeq(plainState) {
		all[name].PlainState = true
	}
	return all
})

func read(all map[string]*Builtin, kind catalog.FunctionKind, table string) {
	for line := range strings.Lines(strings.ReplaceAll(table, "|\n", "|")) {
		names, signatures, found := strings.Cut(line, ": ")
		if !found {
			continue
		}
		var overloads []*Overload
		for signature := range strings.SplitSeq(signatures, "|") {
			overloads = append(overloads, readOverload(signature))
		}
		for name := range strings.FieldsSeq(names) {
			if all[name] == nil {
				all[name] = &Builtin{Name: name, Kind: kind}
			}
			all[name].overloads = append(all[name].overloads, overloads...)
		}
	}
}

func readOverload(signature string) *Overload {
	parameters, result, _ := strings.Cut(signature, "-> ")
	o := &Overload{variadic: -1}
	for text := range strings.FieldsSeq(parameters) {
		text, role, _ := strings.Cut(text, "/")
		text, repeats := strings.CutSuffix(text, "...")
		if repeats {
			o.variadic = len(o.parameters)
		}
		p := readPattern(text)
		p.role = Role(role)
		if p.hasGeneric() {
			o.generics++
		}
		o.parameters = append(o.parameters, p)
	}
	result = strings.TrimSpace(result)
	if name, isRule := strings.CutPrefix(result, "="); isRule {
		o.rule = rules[name]
	} else {
		o.result = readPattern(result)
	}
	return o
}

// rules give the results that no pattern can say.
var rules = map[string]func(arguments []Argument) *catalog.Type{
	"first": func(a []Argument) *catalog.Type { return a[0].Type },
	"whole": func(a []Argument) *catalog.Type {
		precision, scale := a[0].Type.Precision()
		return types.NewDecimal(precision-scale, 0)
	},
	"widest": func(a []Argument) *catalog.Type {
		widest := types.Null
		for _, argument := range a {
			if argument.Type.Base() != types.Array {
				widest = types.Widen(widest, argument.Type)
			}
		}
		return widest
	},
	"entries": func(a []Argument) *catalog.Type {
		key, value := catalog.Field{Name: "K", Type: catalog.String}, catalog.Field{Name: "V", Type: a[0].Type.Element()}
		if value.Type.Base() == types.Decimal { // it was promoted
			value.Type = catalog.Double
		}
		return catalog.Array(catalog.Struct(key, value))
	},
	"top": func(a []Argument) *catalog.Type {
		if len(a) == 2 {
			return catalog.Array(a[0].Type)
		}
		fields := []catalog.Field{{Name: "sort_col", Type: a[0].Type}}
		for i, other := range a[1 : len(a)-1] {
			fields = append(fields, catalog.Field{Name: "col" + strconv.Itoa(i), Type: other.Type})
		}
		return catalog.Array(catalog.Struct(fields...))
	},
}

// Usage lists the overloads for a message, the ones with that many parameters if there are any.
func (f *Builtin) Usage(arguments int) string {
	fitting := slices.DeleteFunc(slices.Clone(f.overloads), func(o *Overload) bool { return !o.takes(arguments) })
	if len(fitting) == 0 {
		fitting = f.overloads
	}
	texts := make([]string, len(fitting))
	for i, o := range fitting {
		parameters := make([]string, len(o.parameters))
		for j, p := range o.parameters {
			parameters[j] = p.String()
			if j == o.variadic {
				parameters[j] += "..."
			}
		}
		texts[i] = "(" + strings.Join(parameters, ", ") + ")"
	}
	return strings.Join(texts, " or ")
}
