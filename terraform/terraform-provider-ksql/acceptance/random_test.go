package acceptance_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the test of random edits")
	seeds     = flag.Uint64("seeds", 2, "how many seeds it tries")
)

const editsPerSeed = 10

// node is a resource of a random pipeline. Every stream has the columns ID and V.
type node struct {
	// sort is declared, filter, star, join, sum or insert. A sum is a table, and nothing reads it.
	sort, label, name string
	// inputs holds labels. The second of an insert is its sink.
	inputs []string
	// number is a literal or a window, and extra the columns that a declared stream has beside the two.
	number int
	extra  []string
	// more holds further lines of the resource, and spoil makes its text wrong.
	more  string
	spoil func(string) string
}

type pipeline []node

func (n node) query(source func(label string) string) string {
	var text string
	switch n.sort {
	case "declared":
		text = fmt.Sprintf("(id int key, v int, %s) with (kafka_topic='%s', value_format='JSON', partitions=1)",
			strings.Join(n.extra, ", "), n.label)
	case "filter":
		text = fmt.Sprintf("as select id, v from %s where v > %d", source(n.inputs[0]), n.number)
	case "star":
		text = fmt.Sprintf("as select * from %s where v < %d", source(n.inputs[0]), n.number)
	case "join":
		text = fmt.Sprintf("as select l.id as id, r.v as v from %s l join %s r within %d hours on l.id = r.id",
			source(n.inputs[0]), source(n.inputs[1]), n.number)
	case "sum":
		text = fmt.Sprintf("as select id, sum(v + %d) as v from %s group by id", n.number, source(n.inputs[0]))
	case "insert":
		text = fmt.Sprintf("select id, v from %s where v = %d", source(n.inputs[0]), n.number)
	}
	if n.spoil != nil {
		return n.spoil(text)
	}
	return text
}

func (n node) kind() string {
	if kind, special := map[string]string{"sum": "table", "insert": "insert"}[n.sort]; special {
		return kind
	}
	return "stream"
}

func (p pipeline) config() (config string) {
	for _, n := range p {
		if n.sort == "insert" {
			config += insert(n.label, ref(n.inputs[1]), n.query(ref))
		} else {
			config += renamed(block(n.kind(), n.label, n.query(ref), n.more), n.label, n.name)
		}
	}
	return config
}

func (p pipeline) script() (sql string) {
	nameOf := func(label string) string {
		return p[slices.IndexFunc(p, func(n node) bool { return n.label == label })].name
	}
	for _, n := range p {
		if n.sort == "insert" {
			sql += fmt.Sprintf("insert into %s %s;\n", nameOf(n.inputs[1]), n.query(nameOf))
		} else {
			sql += fmt.Sprintf("create %s %s %s;\n", n.kind(), n.name, n.query(nameOf))
		}
	}
	return sql
}

func (p pipeline) isRead(label string) bool {
	return slices.ContainsFunc(p, func(n node) bool { return slices.Contains(n.inputs, label) })
}

// editor makes the edits. Each takes a copy of the pipeline.
type editor struct {
	*rand.Rand
	count int
}

func (e *editor) next() int {
	e.count++
	return e.count
}

// pick returns a node of one of the sorts, or a stray one whose edits change nothing.
func (e *editor) pick(p pipeline, sorts ...string) *node {
	for _, i := range e.Perm(len(p)) {
		if slices.Contains(sorts, p[i].sort) {
			return &p[i]
		}
	}
	return &node{}
}

func (e *editor) grow(p pipeline, sort string) pipeline {
	label := fmt.Sprint("n", e.next())
	n := node{sort: sort, label: label, name: label, number: e.next(), extra: []string{"x int"}}
	first := e.pick(p, "declared", "filter", "star", "join").label
	switch sort {
	case "declared":
	case "join":
		n.inputs = []string{first, e.pick(p, "declared").label}
	case "insert":
		n.inputs = []string{e.pick(p, "declared").label, e.pick(p, "filter").label}
	default:
		n.inputs = []string{first}
	}
	if slices.Contains(n.inputs, "") || len(n.inputs) == 2 && n.inputs[0] == n.inputs[1] {
		return p
	}
	if sort != "declared" && e.IntN(3) == 0 {
		n.more = trigger(n.inputs[0])
	}
	return append(p, n)
}

var derived = []string{"filter", "star", "join", "sum", "insert"}

func (e *editor) right(p pipeline) (pipeline, string) {
	p = slices.Clone(p)
	switch e.IntN(8) {
	case 0:
		n := e.pick(p, "declared")
		n.extra = append(slices.Clip(n.extra), fmt.Sprintf("x%d string", e.next()))
		return p, "append a column to " + n.label
	case 1, 2:
		n := e.pick(p, "declared")
		n.extra = []string{fmt.Sprintf("x%d bigint", e.next())}
		return p, "change the columns of " + n.label
	case 3:
		n := e.pick(p, "declared", "filter", "star", "join", "sum")
		n.name = fmt.Sprint("renamed", e.next())
		return p, "rename " + n.label
	case 4:
		return e.grow(p, derived[e.IntN(len(derived))]), "add a query"
	case 5:
		gone := *e.pick(p, derived...)
		return slices.DeleteFunc(slices.Clone(p), func(n node) bool { return n.label == gone.label && !p.isRead(n.label) }),
			"remove " + gone.label + " if nothing reads it"
	case 6:
		n := e.pick(p, "join")
		n.number, n.more = e.next(), `allow = ["state_lost", "offsets_reset", "stale_state"]`
		return p, "restart " + n.label
	}
	n := e.pick(p, derived...)
	n.number = e.next()
	return p, "change the number in " + n.label
}

// wrong spoils a resource that exists, which is where a mistake could cost something.
func (e *editor) wrong(p, existing pipeline) (pipeline, string) {
	mistakes := []struct {
		sorts    []string
		from, to string
	}{
		{[]string{"declared"}, `JSON`, "JSNO"},
		{[]string{"declared"}, `partitions`, "partitons"},
		{[]string{"declared"}, `partitions=1`, "partitions=3"},
		{[]string{"declared"}, `kafka_topic='\w+'(.*), partitions=1`, "kafka_topic='missing'$1"},
		{[]string{"declared"}, `v int`, "u int"},
		{[]string{"filter", "star", "insert"}, `where v`, "where vv"},
		{[]string{"filter", "sum"}, `from \S+`, "from nowhere"},
		{[]string{"filter"}, `id, v`, "id, v, nosuch(v)"},
		{[]string{"sum"}, `v \+ \d+`, "'text'"},
		{[]string{"join"}, `within \d+ hours`, ""},
	}
	for {
		m := mistakes[e.IntN(len(mistakes))]
		label := e.pick(existing, m.sorts...).label
		at := slices.IndexFunc(p, func(n node) bool { return n.label == label })
		usesV := func(n node) bool { return len(n.inputs) > 0 && n.inputs[0] == label && n.sort != "join" }
		if at < 0 || m.to == "u int" && !slices.ContainsFunc(p, usesV) {
			continue
		}
		p = slices.Clone(p)
		p[at].spoil = func(text string) string { return regexp.MustCompile(m.from).ReplaceAllString(text, m.to) }
		return p, fmt.Sprintf("%q for %q in %s", m.to, m.from, label)
	}
}

func TestRandomEditsApplyIfRightAndChangeNothingIfWrong(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			each(t, bothSDKs, func(w *world) { editAtRandom(w, &editor{Rand: rand.New(rand.NewPCG(seed, 0))}) })
		})
	}
}

func editAtRandom(w *world, e *editor) {
	w.exec("drop stream orders; drop stream payments")
	var current pipeline
	for _, sort := range append([]string{"declared", "declared", "filter"}, derived...) {
		current = e.grow(current, sort)
	}
	w.converge(current)
	for range editsPerSeed {
		next, story := e.right(current)
		if e.IntN(2) == 0 {
			var more string
			next, more = e.right(next)
			story += ", and " + more
		}
		if e.IntN(5) >= 2 {
			w.Log("right: ", story)
			w.converge(next)
			current = next
			continue
		}
		spoiled, mistake := e.wrong(next, current)
		w.Log("wrong: ", story, ", but ", mistake)
		before := w.State()
		w.refuse(spoiled.config())
		if !reflect.DeepEqual(before, w.State()) {
			w.Fatalf("the server has changed, from %+v to %+v", before, w.State())
		}
	}
}

// converge applies a pipeline, after which neither Terraform nor the command has anything to do.
func (w *world) converge(p pipeline) {
	w.Helper()
	if o := w.try(p.config()); o.failed {
		w.Fatalf("%s\n%s\n%s", o.actions, o.said, p.script())
	}
	w.do("plan -detailed-exitcode", 0)
	desired, err := script.Parse(p.script())
	must(w, err)
	left, err := plan.New(script.FromState(w.State()), desired, plan.Prune())
	must(w, err)
	if queries := strings.Count(p.script(), "select"); len(left.Steps) > 0 || len(w.State().Queries) != queries {
		w.Fatalf("%v is left to do, and %d of %d queries run", left.Steps, len(w.State().Queries), queries)
	}
}
