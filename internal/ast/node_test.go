package ast

import (
	"slices"
	"testing"
)

func variant(op Op, n *Node) *Node {
	n.Op = op
	return n
}

func mustParse(t *testing.T, sql string) *Node {
	t.Helper()
	tree, err := Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	return tree.Statements[0]
}

func TestStatementShapes(t *testing.T) {
	n := NewNode
	one := func() *Node { return n(Integer, "1") }
	column := func(name string) *Node { return n(Column, name) }
	for sql, want := range map[string]*Node{
		"create table t (k decimal(1, 1) primary key, h bytes header('x'), m map<p, struct<f int>>) with (a=1)": n(CreateTable, "T",
			n(Columns, "",
				variant(PrimaryKey, n(ColumnDef, "K", n(DecimalType, "", one(), one()))),
				variant(Header, n(ColumnDef, "H", n(PrimitiveType, "BYTES"), n(String, "x"))),
				n(ColumnDef, "M", n(MapType, "", n(CustomType, "P"), n(StructType, "", n(FieldDef, "F", n(PrimitiveType, "INTEGER")))))),
			n(Properties, "", n(Property, "A", one()))),
		"insert into s (a) values (1)": n(InsertValues, "S", n(Names, "", n(Name, "A")), n(Values, "", one())),
		"set 'a'='b'":                  n(Set, "", n(String, "a"), n(Keyword, "="), n(String, "b")),
		"select a b, s.*, c->* from s x left join t within 1 day grace period 2 hours on j window w session (3 seconds) " +
			"where w group by g partition by p having h emit final limit 1": variant(EmitFinal, n(Query, "",
			n(Select, "", n(Item, "B", column("A")), n(Star, "S"), n(FieldStar, "", column("C"))),
			n(From, "", n(Relation, "S", n(Name, "X")), variant(LeftJoin, n(Join, "", n(Relation, "T"),
				n(Within, "", variant(Days, n(Duration, "1")), variant(Hours, n(Grace, "2"))), n(On, "", column("J"))))),
			variant(Session, n(Window, "W", variant(Seconds, n(Duration, "3")))),
			n(Where, "", column("W")), n(GroupBy, "", column("G")), n(PartitionBy, "", column("P")),
			n(Having, "", column("H")), n(Limit, "", one()))),
	} {
		if got := mustParse(t, sql); !got.Equal(want) {
			t.Errorf("%s is not the tree of %s", got, want)
		}
	}
}

func TestExpressionShapes(t *testing.T) {
	n := NewNode
	a := func() *Node { return n(Column, "A") }
	for sql, want := range map[string]*Node{
		"t.a":                            n(Column, "A", n(Name, "T")),
		"(a and a) and a or a":           n(Or, "", n(And, "", a(), a(), a()), a()),
		"a and (a and a)":                n(And, "", a(), n(And, "", a(), a())),
		"a - -a * -1.0":                  variant(Subtract, n(Binary, "", a(), variant(Multiply, n(Binary, "", variant(Subtract, n(Unary, "", a())), n(Decimal, "-1.0"))))),
		"a not in (1e0, null)":           n(Not, "", n(In, "", a(), n(Double, "1E0"), n(Null, "NULL"))),
		"a between a and a":              n(Between, "", a(), a(), a()),
		"a like a escape '!'":            n(Like, "", a(), a(), n(String, "!")),
		"a is not null":                  n(IsNotNull, "", a()),
		"f(days, day, x => a)":           n(Call, "F", variant(Days, n(Unit, "")), n(Column, "DAY"), n(Lambda, "", n(Name, "X"), a())),
		"case when a then a else a end":  n(Case, "", n(When, "", a(), a()), n(Else, "", a())),
		"cast(array[true] as int array)": n(Cast, "", n(Array, "", n(Boolean, "TRUE")), n(ArrayType, "", n(PrimitiveType, "INTEGER"))),
		"map(a := struct(f := a))[a]->f": n(Field, "F", n(Subscript, "", n(Map, "", n(Entry, "", a(), n(Struct, "", n(FieldValue, "F", a())))), a())),
	} {
		if got := mustParse(t, "select "+sql+" from s").first.first.first; !got.Equal(want) {
			t.Errorf("%s is not the tree of %s", got, want)
		}
	}
}

func TestSpans(t *testing.T) {
	const sql = " select (a) + 1 x, map((k) := v) from s ; "
	var got []string
	mustParse(t, sql).Walk(func(n *Node) bool {
		got = append(got, sql[n.Span.Start:n.Span.End])
		return n.Kind != From
	})
	want := []string{
		"select (a) + 1 x, map((k) := v) from s ;", "select (a) + 1 x, map((k) := v)", "(a) + 1 x", "(a) + 1", "a", "1",
		"map((k) := v)", "map((k) := v)", "(k) := v", "k", "v", "from s",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEditingACloneLeavesTheOriginal(t *testing.T) {
	original := mustParse(t, "create stream s with (a=1, b=2)")
	clone := original.Clone()
	clone.SetText("from")
	clone.Child(Properties).Remove(func(n *Node) bool { return n.Text() == "A" })
	if clone.String() != "CREATE STREAM `from` WITH (B=2)" || clone.Equal(original) || original.Property("A") == nil {
		t.Errorf("clone %s, original %s", clone, original)
	}
}
