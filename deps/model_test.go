package deps_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/recorded"
	"github.com/ksqldiff/ksqldiff/script"
)

// model is a server's DROP and TERMINATE rules, written with nothing from the
// package under test. The recorded teardowns vouch for it, and it for the orders.
type model struct {
	old     bool // to 6.1
	sources map[string]modelSource
	queries map[string]modelQuery
}

type modelSource struct {
	kind    string
	parents []string // all that it has ever been defined from
}

type modelQuery struct {
	reads    []string
	sink     string // "" for a SOURCE table's
	isInsert bool
}

func (m model) clone() model { return model{m.old, maps.Clone(m.sources), maps.Clone(m.queries)} }

func (q modelQuery) touches(name string) bool {
	return q.sink == name || slices.Contains(q.reads, name)
}

// accepts runs a DROP or a TERMINATE, if the server would.
func (m model) accepts(sql string) bool {
	words := strings.Fields(strings.TrimSuffix(sql, ";"))
	name := strings.Trim(words[len(words)-1], "`")
	if name == words[len(words)-1] && strings.Contains(name, "-") {
		return false
	}
	if words[0] == "TERMINATE" {
		if m.queries[name].sink == "" {
			return false
		}
		delete(m.queries, name)
		return true
	}
	if m.sources[name].kind != words[1] {
		return false
	}
	for _, q := range m.queries {
		if q.touches(name) && (m.old || q.isInsert) {
			return false
		}
	}
	for _, other := range m.sources {
		if !m.old && slices.Contains(other.parents, name) {
			return false
		}
	}
	delete(m.sources, name)
	maps.DeleteFunc(m.queries, func(_ string, q modelQuery) bool {
		return q.sink == name || q.sink == "" && q.touches(name)
	})
	return true
}

func readsOf(d *script.Definition) (names []string) {
	for relation := range d.Statement.Query().Relations() {
		names = append(names, relation.Text())
	}
	return names
}

// sinkOf returns the source that a definition's query writes to, or "".
func sinkOf(d *script.Definition) string {
	if d.Statement.Query() == nil {
		return ""
	}
	return d.Statement.Text()
}

func (m model) creates(d *script.Definition) bool {
	for _, name := range readsOf(d) {
		if m.sources[name].kind == "" {
			return false
		}
	}
	isInsert := d.Key.Kind == identity.Insert
	if _, exists := m.sources[d.Statement.Text()]; exists != isInsert {
		return false
	}
	if !isInsert {
		m.sources[d.Key.Name] = modelSource{strings.ToUpper(string(d.Key.Kind)), readsOf(d)}
	}
	if d.Statement.Query() != nil {
		m.queries["NEW "+d.Key.String()] = modelQuery{reads: readsOf(d), sink: sinkOf(d), isInsert: isInsert}
	}
	return true
}

// play runs an order on a copy of the model, with each wave shuffled.
func (m model) play(t *testing.T, order deps.Order, random *rand.Rand) model {
	t.Helper()
	m = m.clone()
	for _, wave := range order.Waves() {
		for _, i := range random.Perm(len(wave)) {
			step := wave[i]
			if step.Action == deps.Create && !m.creates(step.Definition) ||
				step.Action != deps.Create && !m.accepts(step.SQL()) {
				t.Fatalf("refused: %v\nin %v", step, order.Steps)
			}
		}
	}
	return m
}

// downstream returns name and all that is defined from it.
func (m model) downstream(name string) map[string]bool {
	found := map[string]bool{name: true}
	for range m.sources {
		for other, source := range m.sources {
			if slices.ContainsFunc(source.parents, func(parent string) bool { return found[parent] }) {
				found[other] = true
			}
		}
	}
	return found
}

// outline lists the sources, and each distinct query by what it does.
func (m model) outline() []string {
	var lines []string
	for name, source := range m.sources {
		lines = append(lines, source.kind+" "+name)
	}
	for _, q := range m.queries {
		if q.sink != "" {
			lines = append(lines, fmt.Sprint(q.isInsert, q.sink, slices.Sorted(slices.Values(q.reads))))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// checkOrders holds the drop and the rebuild of every source against the model.
func checkOrders(t *testing.T, g *deps.Graph, m model, random *rand.Rand) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(m.sources)) {
		key, doomed := identity.Key{Kind: identity.Source, Name: name}, m.downstream(name)
		want := m.clone()
		maps.DeleteFunc(want.sources, func(name string, _ modelSource) bool { return doomed[name] })
		alone := len(doomed) == 1
		maps.DeleteFunc(want.queries, func(_ string, q modelQuery) bool {
			touched := doomed[q.sink] || slices.ContainsFunc(q.reads, func(name string) bool { return doomed[name] })
			alone = alone && (!touched || !q.isInsert)
			return touched
		})
		if diff := cmp.Diff(want.outline(), m.play(t, must(g.DropCascade(key)), random).outline()); diff != "" {
			t.Fatalf("after dropping %s:\n%s", name, diff)
		}
		var cascade *deps.CascadeError
		if _, err := g.Drop(key); errors.As(err, &cascade) == alone {
			t.Fatalf("Drop(%s): %v, though alone is %v", name, err, alone)
		}
		if got := g.Dependants(key); len(got) != len(doomed)-1 {
			t.Fatalf("Dependants(%s) = %v, want the others of %v", name, got, doomed)
		}
		if diff := cmp.Diff(m.outline(), m.play(t, must(g.Rebuild(key)), random).outline()); diff != "" {
			t.Fatalf("after rebuilding %s:\n%s", name, diff)
		}
	}
}

func modelOf(p recorded.Pipeline) model {
	m := model{p.Version == "6.1.0", map[string]modelSource{}, map[string]modelQuery{}}
	for _, object := range p.Objects {
		if object.Kind != "INSERT" {
			m.sources[object.Name] = modelSource{object.Kind, object.Reads}
		}
	}
	for _, q := range p.State.Queries {
		m.queries[q.ID] = modelQuery{reads: q.Sources, sink: strings.Join(q.Sinks, ""),
			isInsert: strings.HasPrefix(q.ID, "INSERTQUERY_")}
	}
	return m
}

func TestRecordedPipelines(t *testing.T) {
	random, answers := rand.New(rand.NewPCG(1, 2)), 0
	for _, p := range recorded.Pipelines(t) {
		m, live := modelOf(p), script.FromState(p.State)
		checkOrders(t, deps.New(live), m, random)
		checkOrders(t, deps.Combine(live, parse(p.Script())), m, random)
		if diff := cmp.Diff(deps.New(parse(p.Script())).Edges(), deps.New(live).Edges()); diff != "" {
			t.Errorf("%s: the scripts and the server give different graphs:\n%s", p.ID, diff)
		}
		for _, exchange := range p.Teardown {
			answers++
			if m.accepts(exchange.Request.KSQL) != (exchange.Status == 200) {
				t.Fatalf("%s: %s had status %d", p.ID, exchange.Request.KSQL, exchange.Status)
			}
		}
	}
	t.Logf("%d answers predicted", answers)
}

// randomServer has joins, names that need quotes, SOURCE tables, stale
// constraints, incomplete descriptions, and INSERT queries that loop or repeat.
func randomServer(random *rand.Rand, old bool) (*cluster.State, model) {
	m := model{old, map[string]modelSource{}, map[string]modelQuery{}}
	sources := make([]cluster.Source, 2+random.IntN(12))
	var queries []cluster.Query
	start := func(id, text string, sink int, reads ...int) {
		q := cluster.Query{ID: fmt.Sprintf("%s_%d", id, len(queries)), Text: text}
		if sink >= 0 {
			q.Sinks = []string{sources[sink].Name}
			sources[sink].WriteQueries = append(sources[sink].WriteQueries, q)
		}
		for _, read := range reads {
			sources[read].ReadQueries = append(sources[read].ReadQueries, q)
			q.Sources = append(q.Sources, sources[read].Name)
		}
		queries = append(queries, q)
		m.queries[q.ID] = modelQuery{reads: q.Sources, sink: strings.Join(q.Sinks, ""), isInsert: id == "INSERTQUERY"}
	}
	for i, number := range random.Perm(len(sources)) {
		s := &sources[i]
		s.Name, s.Kind = fmt.Sprint([]string{"S", "s-"}[random.IntN(2)], number), cluster.Stream
		s.Topic = fmt.Sprint("t", random.IntN(len(sources)))
		var parents []int
		switch choice := random.IntN(6); {
		case choice == 0 && !old:
			s.Kind, s.Statement = cluster.Table, "CREATE SOURCE TABLE `"+
				s.Name+"` (K INT PRIMARY KEY, V INT) WITH (KAFKA_TOPIC='"+s.Topic+"');"
			start("CST", s.Statement, -1, i)
		case choice == 1 || i == 0:
			s.Statement = "CREATE STREAM `" + s.Name + "` (V INT) WITH (KAFKA_TOPIC='" + s.Topic + "');"
		default:
			parents = random.Perm(i)[:min(i, 1+random.IntN(2))]
			s.Statement = "CREATE STREAM `" + s.Name + "` WITH (KAFKA_TOPIC='" + s.Topic + "') AS SELECT * FROM `" +
				sources[parents[0]].Name + "` L"
			if len(parents) > 1 {
				s.Statement += " JOIN `" + sources[parents[1]].Name + "` R ON L.V = R.V"
			}
			start("CSAS_"+strings.ToUpper(s.Name), s.Statement, i, parents...)
			if stale := random.IntN(i); !old && random.IntN(4) == 0 && !sources[stale].Incomplete {
				parents = append(parents, stale)
			}
		}
		s.Incomplete = random.IntN(5) == 0
		source := modelSource{kind: s.Kind}
		for _, parent := range parents {
			source.parents = append(source.parents, sources[parent].Name)
			if !old && !sources[parent].Incomplete {
				sources[parent].Constraints = append(sources[parent].Constraints, s.Name)
			}
		}
		m.sources[s.Name] = source
	}
	for range random.IntN(5) {
		from, to := random.IntN(len(sources)), random.IntN(len(sources))
		for range 1 + random.IntN(2) {
			start("INSERTQUERY", "INSERT INTO `"+sources[to].Name+"` SELECT * FROM `"+sources[from].Name+"`;", to, from)
		}
	}
	return &cluster.State{Sources: sources, Queries: queries}, m
}

func TestRandomServers(t *testing.T) {
	for seed := range uint64(400) {
		random, old := rand.New(rand.NewPCG(seed, 0)), seed%2 == 0
		state, m := randomServer(random, old)
		for _, state.Info.Version = range []string{"", map[bool]string{true: "6.1.0", false: "8.0.0"}[old]} {
			g := deps.New(script.FromState(state))
			checkOrders(t, g, m, random)

			all := must(g.CreateAll())
			empty := model{old, map[string]modelSource{}, map[string]modelQuery{}}
			if diff := cmp.Diff(m.outline(), empty.play(t, all, random).outline()); diff != "" {
				t.Fatalf("seed %d, created afresh:\n%s", seed, diff)
			}
			if sorted := must(deps.New(script.FromState(state.Canonical())).CreateAll()); describe(sorted) != describe(all) {
				t.Fatalf("seed %d: the order depends on the listing", seed)
			}
		}
	}
}
