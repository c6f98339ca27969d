package engine

import (
	"cmp"
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/function"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/types"
)

func (a *analysis) call(n *ast.Node) *catalog.Type {
	name := n.Text()
	builtin := function.Lookup(name)
	if builtin == nil {
		name = strings.ToUpper(name)
		builtin = function.Lookup(name)
	}
	udf, isUDF := a.world.Functions[name]
	switch {
	case isUDF: // an older server may lack the built-in of that name
		builtin = nil
	case builtin != nil:
		udf.Kind = builtin.Kind
	default:
		a.unknownFunction(n)
	}
	outer := a.position
	a.enterCall(n, udf.Kind, name)
	arguments := a.resolveArguments(n, builtin)
	a.aggregate, a.tableFunction, a.inBetween = outer.aggregate, outer.tableFunction, outer.inBetween
	switch {
	case builtin != nil:
		return a.callBuiltin(n, builtin, arguments)
	case udf.Result == nil:
		return nil
	}
	given := make([]*catalog.Type, len(arguments))
	for i, argument := range arguments {
		if argument.Type != types.Null {
			given[i] = argument.Type
		}
	}
	return udf.Result(given)
}

var functionsOfOtherDialects = map[string]string{
	"UPPER": "UCASE", "LOWER": "LCASE", "LENGTH": "LEN", "SUBSTR": "SUBSTRING", "NVL": "IFNULL", "NOW": "UNIX_TIMESTAMP",
}

func (a *analysis) unknownFunction(n *ast.Node) {
	report, format := a.warn, "%s is no built-in function, so the server needs a UDF of that name"
	if a.world.AllFunctions {
		report, format = a.refuse, "there is no function %s"
	}
	f := report(finding.UnknownFunction, n, format, quote(n.Text()))
	if ours := functionsOfOtherDialects[n.Text()]; ours != "" {
		f.Fix = "did you mean " + ours + "?"
	}
	suggest(f, n.Text(), func(yield func(string) bool) {
		for name := range function.All() {
			if !yield(name) {
				return
			}
		}
		for name := range a.world.Functions {
			if !yield(name) {
				return
			}
		}
	})
}

// enterCall checks that a function of its kind may stand here, and notes it.
func (a *analysis) enterCall(n *ast.Node, kind catalog.FunctionKind, name string) {
	switch kind {
	case catalog.AggregateFunction:
		a.enterAggregate(n)
	case catalog.TableFunction:
		a.enterTableFunction(n)
	case catalog.ScalarFunction:
		if n.Text() != name {
			a.refuse(finding.Unsupported, n, "the server does not find a scalar function by a quoted name in lower case")
		} else if a.inBetween && !a.isGroupingKey(n) {
			a.refuse(finding.Unsupported, n, "the server cannot have a call before BETWEEN").Fix = "compare with >= and <="
		}
		return
	default:
		a.UnknownFunction = n
		if a.Grouped && (a.clause == ast.Select || a.clause == ast.Having) {
			a.Aggregates = append(a.Aggregates, n)
		}
	}
	a.inBetween = false
}

func (a *analysis) enterTableFunction(n *ast.Node) {
	switch {
	case a.clause != ast.Select:
		a.refuse(finding.Unsupported, n, "a table function can stand only in the select list")
	case a.tableFunction != nil:
		a.refuse(finding.Unsupported, n, "table functions cannot be nested")
	case a.Grouped:
		a.refuse(finding.Unsupported, n, "a query with GROUP BY cannot have a table function")
		a.confused = true
	case a.afterCase:
		a.refuse(finding.Unsupported, n, "a table function cannot stand in or after a CASE")
	}
	a.TableFunction, a.tableFunction = n, n
}

// resolveArguments returns a part of a stack, which is valid until the next call.
func (a *analysis) resolveArguments(n *ast.Node, builtin *function.Builtin) []function.Argument {
	stack := &a.arena.arguments
	base := len(*stack)
	for argument := range n.Children() {
		var resolved function.Argument
		if argument.Kind == ast.Lambda {
			resolved = a.lambda(argument, builtin, (*stack)[base:], n.Len())
		} else {
			resolved = function.Argument{Type: a.resolve(argument)}
		}
		*stack = append(*stack, resolved)
	}
	arguments := (*stack)[base:]
	*stack = (*stack)[:base]
	return arguments
}

func (a *analysis) callBuiltin(n *ast.Node, f *function.Builtin, arguments []function.Argument) *catalog.Type {
	call := f.Resolve(arguments)
	switch call.Outcome {
	case function.NoMatch:
		a.refuse(finding.BadArguments, n, "%s does not take %s; it takes %s", f.Name, describeArguments(arguments),
			f.Usage(len(arguments))).Fix = numberFix(n, arguments)
	case function.Ambiguous:
		a.refuse(finding.BadArguments, n, "several forms of %s fit %s equally well, so the server takes none",
			f.Name, describeArguments(arguments)).
			Fix = cmp.Or(numberFix(n, arguments), "CAST the arguments to those of one form")
	case function.Untyped:
		a.untypedNull(n, "this call")
	}
	if call.Overload != nil {
		i := 0
		for argument := range n.Children() {
			if role := call.Overload.Role(i, len(arguments)); role != "" {
				a.checkRole(operand{argument, arguments[i].Type}, role)
			}
			i++
		}
	}
	if f.Kind == catalog.AggregateFunction {
		a.checkAggregateCall(n, f, arguments)
	}
	return call.Result
}

func describeArguments(arguments []function.Argument) string {
	const most = 10
	var texts []string
	for _, argument := range arguments[:min(len(arguments), most)] {
		text := argument.Type.String()
		if argument.Parameters > 0 {
			text = "a lambda that gives " + strings.Replace(text, "?", "a value", 1)
		}
		texts = append(texts, text[:min(len(text), 100)])
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// numberFix is for a call such as IFNULL(n, 0), whose literal is a narrower number than its first argument.
func numberFix(call *ast.Node, arguments []function.Argument) string {
	if len(arguments) != 2 || call.Text() == "ROUND" || call.Text() == "TRUNC" || // their second is a count of digits
		!types.IsNumber(arguments[0].Type) || !types.Conflict(arguments[0].Type, arguments[1].Type) {
		return ""
	}
	first, second := call.Operands()
	return castFix(operand{first, arguments[0].Type}, operand{second, arguments[1].Type})
}

var encodings = []string{"hex", "utf8", "ascii", "base64"}

func (a *analysis) checkRole(argument operand, role function.Role) {
	fails := func(what string) {
		a.warn(finding.FailsOnRecords, argument.Node, "this is %s, so every record gives NULL and an error", what)
	}
	switch text := argument.Text(); {
	case role.IsConstant() && !argument.Kind.IsLiteral():
		a.refuse(finding.BadArguments, argument.Node, "this argument of an aggregate must be a literal")
	case role == function.Count && property.Number(text) < 1:
		a.refuse(finding.BadArguments, argument.Node, "this count is at least 1")
	case role == function.Top && property.Number(text) < 1:
		a.warn(finding.FailsOnRecords, argument.Node, "a count below 1 crashes the query")
	case role == function.Plain && types.IsContainer(argument.t.Element()):
		fails("an ARRAY of containers")
	case argument.Kind != ast.String:
	case role == function.Regexp && isUnbalanced(text):
		fails("no regular expression")
	case role == function.TimePattern && !types.IsTimePattern(text):
		fails("no pattern of Java's DateTimeFormatter")
	case role == function.Zone && (text == "" || strings.Contains(text, " ")):
		fails("no time zone")
	case role == function.Encoding && !slices.Contains(encodings, strings.ToLower(text)):
		fails("none of the encodings hex, utf8, ascii and base64")
	case role == function.JSONPath && !strings.HasPrefix(text, "$"):
		fails("no JSON path, which starts with $")
	}
}

// isUnbalanced finds the faults that Go's patterns share with Java's, which allow more.
func isUnbalanced(pattern string) bool {
	var fault *syntax.Error
	_, err := syntax.Parse(pattern, syntax.Perl)
	return errors.As(err, &fault) && slices.Contains([]syntax.ErrorCode{
		syntax.ErrMissingParen, syntax.ErrMissingBracket, syntax.ErrUnexpectedParen, syntax.ErrMissingRepeatArgument,
	}, fault.Code)
}
