package gen

import "strconv"

// column writes a column of an input, with a qualifier where it needs one.
func column(in input, exact string) part {
	bare := name(exact)
	if in.alias == "" {
		qualified := sql("_ . _", qualifier(in), bare)
		return when(isStored, qualified, either(bare, bare, qualified))
	}
	qualified := sql("_ . _", name(in.alias), bare)
	if exact == in.own {
		return rewritable(qualified, bare)
	}
	return qualified
}

func isAliased(w *writer) bool { return w.aliased }

// qualifier writes what a query without a join calls its source.
func qualifier(in input) part { return when(isAliased, name("T"), name(in.name)) }

func (g *generator) columnOf(t valueType) part {
	in, names := pick(g, g.inputs...), shared[t].names
	if t == varchar {
		names = append([]string{in.own}, names...)
	}
	return expr(levelPrimary, vary(g, "a column", func(exact string) part { return column(in, exact) }, names...))
}

// count writes a small whole number of at least least.
func (g *generator) count(least int) part {
	return vary(g, "a number", func(n int) part {
		digits := strconv.Itoa(least + n)
		return either(verbatim(digits), verbatim(digits), verbatim("0"+digits))
	}, 0, 1, 2, 3, 4)
}

func (g *generator) literal(t valueType) part {
	switch t {
	case boolean:
		return expr(levelPrimary, g.words("a boolean", "TRUE", "FALSE"))
	case integer:
		return expr(levelSign, g.words("an integer", "0|00", "1|01", "- 1", "42", "2147483647", "- 2147483648"))
	case double:
		return expr(levelSign, g.words("a double", "1E0|10E-1|1.0E+0", "1.5E3|15E2", "- 1.5E3", "2.5E-7|.25E-6", "1E300"))
	case decimal:
		return expr(levelSign, g.words("a decimal", "1.0|01.0", "1.00", "0.5|.5", "0.50|.50", "- 0.5", "12345.678"))
	}
	return expr(levelPrimary, vary(g, "a string", text,
		"", " ", "a", "A", "a ", "it's", "a  b", "-- no", "/* no */", "a;b", "two\nlines", "two\r\nlines", `back\`, "é", "e\u0301", "`", "%_"))
}

// value writes an expression of type t that is at most depth operators deep.
func (g *generator) value(t valueType, depth int) part {
	if depth == 0 || g.oneIn(5) {
		if t <= varchar && (len(g.inputs) == 0 || g.oneIn(3)) {
			return g.literal(t)
		}
		return g.columnOf(t)
	}
	depth--
	if g.oneIn(8) {
		return g.caseOf(t, depth)
	}
	if !g.portable && len(g.inputs) > 0 && (t > varchar || g.oneIn(3)) {
		return g.ksqlOnly(t, depth)
	}
	switch t {
	case boolean:
		return g.condition(depth)
	case varchar:
		return call(g.words("a function", "UCASE", "LCASE", "INITCAP"), g.value(varchar, depth))
	}
	return g.arithmetic(t, depth)
}

func call(function part, arguments ...part) part {
	return expr(levelPrimary, sql("_ ~( _ )", function, list(arguments...)))
}

func infix(binds level, left part, operator string, right part) part {
	return expr(binds, sql("_ "+operator+" _", at(binds, left), at(binds+1, right)))
}

func (g *generator) arithmetic(t valueType, depth int) part {
	a := g.value(t, depth)
	switch g.IntN(6) {
	case 0:
		// The operand is a call, as a sign before a number would join the literal.
		operand := call(sql("ABS"), a)
		return g.edit("remove a sign", expr(levelSign, sql("_ _", g.words("a sign", "-", "+"), operand)), operand)
	case 1:
		b, c := g.value(t, depth), g.literal(t)
		return g.edit("the grouping",
			infix(levelSum, a, "+", infix(levelSum, b, "+", c)), infix(levelSum, infix(levelSum, a, "+", b), "+", c))
	case 2:
		a, b := call(sql("ABS"), a), g.literal(t)
		return g.edit("the order of operands", infix(levelProduct, a, "*", b), infix(levelProduct, b, "*", a))
	}
	b := g.value(t, depth)
	return vary(g, "an operator", func(operator string) part {
		if operator == "+" || operator == "-" {
			return infix(levelSum, a, operator, b)
		}
		return infix(levelProduct, a, operator, b)
	}, "+", "-", "*", "/", "%")
}

func not(operand part) part { return expr(levelNot, sql("NOT _", at(levelNot, operand))) }

// negatable writes a predicate or its negation, whose NOT may stand inside or before it.
func (g *generator) negatable(positive, negative string, operands ...part) part {
	plain := expr(levelPredicate, sql(positive, operands...))
	return vary(g, "a negation", func(p part) part { return p },
		plain, either(expr(levelPredicate, sql(negative, operands...)), not(plain)))
}

func (g *generator) condition(depth int) part {
	t := pick(g, boolean, integer, double, decimal, varchar)
	operand := func(t valueType) part { return at(levelConcat, g.value(t, depth)) }
	switch choice := g.IntN(10); {
	case choice == 0:
		negated := g.value(boolean, depth)
		return g.edit("remove NOT", not(negated), negated)
	case choice <= 3:
		a, b := g.value(boolean, depth), g.value(boolean, depth)
		return vary(g, "AND and OR", func(p part) part { return p }, infix(levelAnd, a, "AND", b), infix(levelOr, a, "OR", b))
	case choice == 4:
		return g.negatable("_ BETWEEN _ AND _", "_ NOT BETWEEN _ AND _", operand(integer), operand(integer), operand(integer))
	case choice == 5:
		return g.negatable("_ IN ( _ )", "_ NOT IN ( _ )", operand(t), list(g.several(4, func() part { return g.literal(t) })...))
	case choice == 6:
		escape := g.perhaps("ESCAPE", func() part { return sql("ESCAPE _", vary(g, "an escape", text, "!", "#")) })
		return g.negatable("_ LIKE _ _", "_ NOT LIKE _ _", operand(varchar), g.literal(varchar), escape)
	case choice == 7:
		return expr(levelPredicate, sql("_ _", operand(t), g.words("IS NULL", "IS NULL", "IS NOT NULL")))
	case choice == 8 && !g.portable:
		return g.negatable("_ IS DISTINCT FROM _", "_ IS NOT DISTINCT FROM _", operand(t), operand(t))
	}
	return expr(levelPredicate, sql("_ _ _", operand(t), g.words("a comparison", "=", "<>|!=", "<", "<=", ">", ">="), operand(t)))
}

func (g *generator) caseOf(t valueType, depth int) part {
	branches := sql("WHEN _ THEN _", g.value(boolean, depth), g.value(t, depth))
	another := g.perhaps("a WHEN", func() part { return sql("WHEN _ THEN _", g.value(boolean, 0), g.value(t, 0)) })
	var otherwise part
	if g.oneIn(2) {
		otherwise = sql("ELSE _", g.edit("ELSE", g.value(t, depth), sql("NULL")))
	} else {
		otherwise = g.edit("add ELSE NULL", nothing, sql("ELSE NULL"))
	}
	return expr(levelPrimary, sql("CASE _ _ _ END", branches, another, otherwise))
}

// ksqlOnly writes the expressions that MySQL lacks.
func (g *generator) ksqlOnly(t valueType, depth int) part {
	primary := func(template string, parts ...part) part { return expr(levelPrimary, sql(template, parts...)) }
	base := func(t valueType) part { return at(levelPrimary, g.value(t, depth)) }
	switch t {
	case boolean:
		return call(sql("ARRAY_CONTAINS"), g.value(array, depth), g.value(integer, depth))
	case integer:
		return primary("_ [ _ ]", base(array), g.value(integer, depth))
	case double:
		return primary("_ [ _ ]", base(dictionary), g.value(varchar, depth))
	case decimal:
		return primary("CAST ~( _ AS DECIMAL ~( _ , _ ) )", g.value(pick(g, integer, double, varchar), depth), g.count(10), g.count(0))
	case varchar:
		if g.oneIn(2) {
			return primary("CAST ~( _ AS STRING|VARCHAR )", g.value(pick(g, boolean, integer, array), depth))
		}
		return primary("_ -> _", base(structure), vary(g, "a field", name, "CITY", "city"))
	case array:
		if g.oneIn(2) {
			return primary("ARRAY [ _ ]", list(g.several(3, func() part { return g.value(integer, depth) })...))
		}
		g.serial++
		parameter := vary(g, "a lambda's parameter", name, "X"+strconv.Itoa(g.serial), "Y"+strconv.Itoa(g.serial))
		body := infix(levelSum, parameter, "+", g.value(integer, depth))
		return call(sql("TRANSFORM"), g.value(array, depth), sql("_ => _", either(parameter, sql("( _ )", parameter)), body))
	case dictionary:
		return primary("MAP ~( _ := _ )", g.literal(varchar), g.value(double, depth))
	}
	return primary("STRUCT ~( _ := _ , _ := _ )", name("CITY"), g.value(varchar, depth), name("city"), g.value(varchar, depth))
}
