package apply_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// pipeline is a random set of definitions that a server accepts. Every stream and
// table starts with the columns ID and V, so that any can be read in place of another.
type pipeline struct {
	random  *rand.Rand
	sources []source
	inserts []insert
	named   bool // INSERT INTO may have a QUERY_ID
	serial  int
	// format is that of the declared sources, which the others inherit.
	format string
}

type source struct {
	name, shape, topic string
	table              bool
	from, other        string
	limit, extra       int
	kind               string // the type of a declared source's column X
}

type insert struct {
	id, sink, from string
	limit          int
}

func newPipeline(seed uint64, named bool) *pipeline {
	p := &pipeline{random: rand.New(rand.NewPCG(seed, 6)), named: named, format: "JSON"}
	p.sources = []source{
		{name: "S", shape: "declared", topic: "s", kind: "INT"},
		{name: "T", shape: "declared", topic: "t", kind: "INT", table: true},
	}
	for range 3 + p.random.IntN(7) {
		p.addSource()
	}
	for range p.random.IntN(4) {
		p.addInsert()
	}
	return p
}

func (p *pipeline) next() int {
	p.serial++
	return p.serial
}

// pick returns one of the first n sources that suits, or nil.
func (p *pipeline) pick(n int, suits func(source) bool) *source {
	for _, i := range p.random.Perm(n) {
		if suits(p.sources[i]) {
			return &p.sources[i]
		}
	}
	return nil
}

func isStream(s source) bool   { return !s.table }
func isTable(s source) bool    { return s.table }
func isDeclared(s source) bool { return s.shape == "declared" }

func (p *pipeline) addSource() {
	p.sources = append(p.sources, source{name: fmt.Sprint("N", p.next()), table: p.random.IntN(3) == 0})
	p.reshape(len(p.sources) - 1)
}

// reshape defines a source anew from those before it.
func (p *pipeline) reshape(i int) {
	s := &p.sources[i]
	shapes := []string{"declared", "star", "filter", "filter", "join"}
	if s.table {
		shapes[4] = "sum"
	}
	*s = source{name: s.name, table: s.table, shape: shapes[p.random.IntN(len(shapes))], limit: p.next(), kind: "INT"}
	s.from = p.pick(i, func(from source) bool { return from.table == (s.table && s.shape != "sum") }).name
	if isDeclared(*s) {
		s.from, s.topic = "", strings.ToLower(s.name)
	} else if s.shape == "join" {
		s.other = p.pick(i, isTable).name
	}
}

func (p *pipeline) addInsert() {
	sink := p.pick(len(p.sources), func(s source) bool { return !s.table && s.shape == "filter" && s.extra == 0 })
	if sink == nil {
		return
	}
	added := insert{sink: sink.name, limit: p.next()}
	added.from = p.pick(len(p.sources), func(s source) bool { return isStream(s) && s.name != sink.name }).name
	if p.named && p.random.IntN(2) == 0 {
		added.id = fmt.Sprint("Q", p.next())
	}
	p.inserts = append(p.inserts, added)
}

func (p *pipeline) edit() {
	for range 1 + p.random.IntN(4) {
		i := p.random.IntN(len(p.sources))
		switch s := &p.sources[i]; p.random.IntN(10) {
		case 0:
			p.addSource()
		case 1:
			p.addInsert()
		case 2:
			s.limit = p.next()
		case 3:
			s.extra++
		case 4:
			p.pick(len(p.sources), isDeclared).extra++
		case 5:
			p.pick(len(p.sources), isDeclared).kind = "MONEY"
		case 6:
			s.topic = fmt.Sprint("moved", p.next())
		case 7:
			if i > 1 {
				p.reshape(i)
			}
		case 8:
			if name := s.name; i > 1 && !slices.ContainsFunc(p.sources, func(s source) bool { return s.from == name || s.other == name }) {
				p.sources = slices.Delete(p.sources, i, i+1)
			}
		case 9:
			if len(p.inserts) > 0 {
				p.inserts[p.random.IntN(len(p.inserts))].limit = p.next()
			}
		}
	}
	p.inserts = slices.DeleteFunc(p.inserts, func(in insert) bool {
		return !slices.ContainsFunc(p.sources, func(s source) bool { return s.name == in.from }) ||
			!slices.ContainsFunc(p.sources, func(s source) bool { return s.name == in.sink && s.shape == "filter" && s.extra == 0 })
	})
}

// String returns the script, in a random order.
func (p *pipeline) String() string {
	lines := []string{"CREATE TYPE MONEY AS DOUBLE;"}
	for _, s := range p.sources {
		lines = append(lines, s.sql(p.format))
	}
	for _, in := range p.inserts {
		with := ""
		if in.id != "" {
			with = "WITH (query_id='" + in.id + "') "
		}
		lines = append(lines, fmt.Sprintf("INSERT INTO %s %sSELECT id, v FROM %s WHERE v < %d;", in.sink, with, in.from, in.limit))
	}
	p.random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return strings.Join(lines, "\n")
}

func (s source) sql(format string) string {
	head, key, with, declared, selected := "CREATE STREAM "+s.name, "KEY", "", "", ""
	if s.table {
		head, key = "CREATE TABLE "+s.name, "PRIMARY KEY"
	}
	if s.topic != "" {
		with = " WITH (kafka_topic='" + s.topic + "')"
	}
	for i := range s.extra {
		declared += fmt.Sprintf(", %s_%d INT", s.name, i)
		selected += fmt.Sprintf(", %d AS %s_%d", i, s.name, i)
	}
	switch s.shape {
	case "declared":
		return fmt.Sprintf("%s (id STRING %s, v INT, x %s%s) WITH (kafka_topic='%s', value_format='%s', partitions=1);",
			head, key, s.kind, declared, s.topic, format)
	case "star":
		return fmt.Sprintf("%s%s AS SELECT *%s FROM %s;", head, with, selected, s.from)
	case "join":
		return fmt.Sprintf("%s%s AS SELECT l.id AS id, l.v + r.v AS v%s FROM %s l JOIN %s r ON l.id = r.id WHERE l.v > %d;", head, with, selected, s.from, s.other, s.limit)
	case "sum":
		return fmt.Sprintf("%s%s AS SELECT id, SUM(v) AS v%s FROM %s WHERE v > %d GROUP BY id;", head, with, selected, s.from, s.limit)
	}
	return fmt.Sprintf("%s%s AS SELECT id, v%s FROM %s WHERE v > %d;", head, with, selected, s.from, s.limit)
}
