package gen

import "strconv"

// expressionDepth keeps a typical statement at a few hundred bytes.
const expressionDepth = 3

func (g *generator) duration() part {
	unit := g.words("a unit", "MILLISECONDS|MILLISECOND", "SECONDS|SECOND", "MINUTES|MINUTE", "HOURS|HOUR")
	return sql("_ _", g.count(1), unit)
}

// from writes a FROM clause with one source, and makes it the only input.
func (g *generator) from(s source) part {
	g.inputs = []input{{source: s}}
	return sql("_ _", name(s.name), when(isAliased, sql("AS| _", name("T")), when(isStored, name(s.name), nothing)))
}

// join writes a FROM clause that joins on the sources' keys.
func (g *generator) join() part {
	left := input{orders, "O"}
	g.inputs = []input{left}
	from := sql("_ AS| _", name(left.name), name(left.alias))
	for _, right := range pick(g, []input{{payments, "P"}}, []input{{users, "u"}}, []input{{payments, "P"}, {users, "u"}}) {
		g.inputs = append(g.inputs, right)
		within := part(nothing)
		if right.kind == "STREAM" && !g.portable {
			within = g.within()
		}
		a, b := column(left, left.key), column(right, right.key)
		from = sql("_ _ JOIN _ AS| _ _ ON _", from, g.words("a join's kind", "INNER|", "LEFT OUTER|"), name(right.name), name(right.alias),
			within, expr(levelPredicate, rewritable(sql("_ = _", a, b), sql("_ = _", b, a))))
	}
	return from
}

func (g *generator) within() part {
	var size part
	switch g.IntN(3) {
	case 0:
		size = g.duration()
	case 1:
		size = sql("( _ , _ DAYS|DAY )", g.duration(), g.count(10))
	default:
		size = g.edit("WITHIN", rewritable(sql("2 MINUTES"), either(sql("120 SECONDS"), sql("( 2 MINUTES , 2 MINUTES )"))), sql("2 SECONDS"))
	}
	return sql("WITHIN _ _", size, g.perhaps("GRACE PERIOD", func() part { return sql("GRACE PERIOD _", g.duration()) }))
}

func (g *generator) window() part {
	var window part
	switch g.IntN(3) {
	case 0:
		window = sql("TUMBLING ( SIZE _", g.duration())
	case 1:
		window = sql("HOPPING ( SIZE _ DAYS|DAY , ADVANCE BY _", g.count(1), g.duration())
	default:
		window = sql("SESSION ( _", g.duration())
	}
	return sql("WINDOW |W1 _ _ _ )", window,
		g.perhaps("RETENTION", func() part { return sql(", RETENTION _ DAYS|DAY", g.count(30)) }),
		g.perhaps("GRACE PERIOD", func() part { return sql(", GRACE PERIOD _", g.duration()) }))
}

func (g *generator) where() part {
	return g.perhaps("WHERE", func() part { return sql("WHERE _", g.value(boolean, expressionDepth)) })
}

func (g *generator) aliased(value part) part { return sql("_ AS| _", value, g.newName()) }

// selected writes a column as a select item, under its own name.
func selected(in input, exact string) part {
	value := column(in, exact)
	named := sql("_ AS| _", value, name(exact))
	if in.alias != "" {
		return when(isStored, named, rewritable(value, named))
	}
	return when(isStored, named, either(value, value, named))
}

// computed writes a select item that is not a plain column.
func (g *generator) computed() part {
	if g.oneIn(5) {
		generated := name("KSQL_COL_" + strconv.Itoa(g.unnamed))
		g.unnamed++
		value := call(sql("ABS"), g.value(double, expressionDepth-1))
		return g.edit("add an alias", sql("_ _", value, when(isStored, generated, nothing)), sql("_ AS CHOSEN", value))
	}
	types := int(structure) + 1
	if g.portable {
		types = int(varchar) + 1
	}
	return g.aliased(g.value(valueType(g.IntN(types)), expressionDepth))
}

// projection writes a query without aggregation or EMIT. It yields a table if
// its source is one.
func (g *generator) projection(s source) part {
	if s == orders && g.oneIn(2) {
		from := g.join()
		return sql("SELECT _ , _ FROM _ _", selected(g.inputs[0], s.key), list(g.several(4, g.computed)...), from, g.where())
	}
	from, in := g.from(s), input{source: s}
	first, partition := selected(in, s.key), part(nothing)
	switch choice := g.IntN(6); {
	case choice == 0:
		first = either(sql("*"), sql("_ . *", qualifier(in)))
	case g.portable:
	case choice == 1:
		first = sql("_ , _ -> *", first, vary(g, "a struct", func(exact string) part { return column(in, exact) }, shared[structure].names...))
	case choice == 2 && s.kind == "STREAM":
		first = sql("_ , _", first, selected(in, s.own))
		partition = g.edit("remove PARTITION BY", sql("PARTITION BY _", expr(levelPrimary, column(in, s.own))), nothing)
	case choice == 3 && s.kind == "STREAM":
		first = sql("_ , _", first, g.aliased(call(sql("EXPLODE"), g.value(array, 1))))
	}
	return sql("SELECT _ , _ FROM _ _ _", first, list(g.several(4, g.computed)...), from, g.where(), partition)
}

func (g *generator) aggregate() part {
	if g.oneIn(3) {
		return expr(levelPrimary, rewritable(sql("COUNT ~( * )"), sql("COUNT ~( ROWTIME )")))
	}
	return call(g.words("an aggregate", "SUM", "MIN", "MAX"), g.value(pick(g, integer, double), 1))
}

// aggregation writes a GROUP BY query without EMIT.
func (g *generator) aggregation() part {
	s := pick(g, orders, payments)
	from, in := g.from(s), input{source: s}
	items, keys := selected(in, s.own), column(in, s.own)
	if g.oneIn(2) {
		second := column(in, "QTY")
		items, keys = list(items, selected(in, "QTY")), g.edit("the order of keys", list(keys, second), list(second, keys))
	}
	window := part(nothing)
	if !g.portable {
		window = g.perhaps("WINDOW", g.window)
		keys = either(keys, sql("( _ )", keys))
	}
	return sql("SELECT _ , _ FROM _ _ _ GROUP BY _ _",
		items, list(g.several(3, func() part { return g.aliased(g.aggregate()) })...), from, window, g.where(), keys,
		g.perhaps("HAVING", func() part { return sql("HAVING _ > _", g.aggregate(), g.count(0)) }))
}

func (g *generator) transientQuery() part {
	var query part
	if g.oneIn(3) {
		query = g.aggregation()
	} else {
		query = g.projection(pick(g, orders, orders, payments, users))
	}
	if !g.portable {
		query = sql("_ _", query, g.perhaps("EMIT", func() part { return sql("EMIT CHANGES") }))
	}
	return sql("_ _", query, g.perhaps("LIMIT", func() part { return sql("LIMIT _", g.count(1)) }))
}
