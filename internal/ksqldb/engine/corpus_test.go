package engine_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// schemas compares the columns that are worked out with those that a server reported.
type schemas struct {
	total, beyond int
	misses        []corpus.Miss
}

// compare counts a schema, unless it rests on sources or functions that are unknown.
func (s *schemas) compare(group string, d *engine.Definition, want string) {
	if d == nil || want == "" || !d.Key.Kind.IsSource() {
		return
	}
	got, want := schemaOf(d.Source), withoutQuotes(want)
	if got != want && (d.Source.Partial || d.Missing || d.Plan != nil && d.Plan.UnknownFunction != nil) {
		s.beyond++
		return
	}
	s.total++
	if got != want {
		s.misses = append(s.misses, corpus.Miss{Group: group, Case: d.Statement.String(), Detail: got + ", want " + want})
	}
}

func (s *schemas) pin(t *testing.T, file string) {
	t.Helper()
	corpus.Pin(t, file+"-schemas", s.total, s.misses)
	t.Logf("%d more rest on something unknown", s.beyond)
	if s.beyond*10 > s.total {
		t.Errorf("%d schemas are left unknown, beside %d that are compared", s.beyond, s.total)
	}
}

func TestCorpusSchemasOfPairs(t *testing.T) {
	for _, file := range []string{"pairs", "traps"} {
		t.Run(file, func(t *testing.T) {
			var s schemas
			for _, pair := range corpus.Rows[corpus.Pair](t, file+".jsonl") {
				context, _ := add(t, engine.Of(nil), strings.Join(pair.Context, "\n"))
				for _, edit := range append(pair.Edits, corpus.Edit{New: pair.Old, Schema: pair.Schema}) {
					_, d := add(t, context, edit.New)
					s.compare(pair.ID, d, edit.Schema)
				}
			}
			s.pin(t, file)
		})
	}
}

func TestCorpusSchemasOfRuns(t *testing.T) {
	for _, file := range []string{"published", "tutorials"} {
		t.Run(file, func(t *testing.T) {
			var s schemas
			for _, run := range corpus.Rows[corpus.Run](t, file+".jsonl") {
				version, _ := syntax.ParseVersion(run.Version) // tutorials have none
				isExperiment := run.Properties["ksql.new.query.planner.enabled"] == "true"
				if release.OrReplace.In(version) && !isExperiment {
					s.play(t, run, engine.New(catalog.Settings{Version: version}))
				}
			}
			s.pin(t, file)
		})
	}
}

func (s *schemas) play(t *testing.T, run corpus.Run, world *engine.World) {
	t.Helper()
	for _, statement := range run.Statements {
		// The stored text has the columns that Schema Registry supplied.
		if _, d := add(t, world, statement.Written); d != nil && d.Plan == nil && d.Source != nil && d.Source.Partial {
			stored, err := script.Parse(statement.Stored)
			if err != nil {
				t.Fatal(err)
			}
			world = world.WithStored(stored)
		}
		var d *engine.Definition
		world, d = add(t, world, statement.Written)
		s.compare(world.Version.String(), d, statement.Schema)
	}
}

func TestCorpusSchemasBesideRefusals(t *testing.T) {
	var s schemas
	for _, row := range corpus.Rows[corpus.Refusals](t, "refusals.jsonl") {
		for _, c := range row.Cases {
			if c.Schema == "" {
				continue
			}
			all, _ := script.Parse(strings.Join(row.Context, "\n") + "\n" + c.SQL)
			alone, _ := script.Parse(c.SQL) // for its name
			for _, d := range alone.Definitions {
				s.compare(row.ID, engine.Of(nil).With(all).Resolved(d), c.Schema)
			}
		}
	}
	s.pin(t, "refusals")
}

func TestCorpusTypesOfOperatorsAndFunctions(t *testing.T) {
	type row struct {
		Source, Function, Kind string
		Expressions            map[string]string
	}
	rows := corpus.Rows[row](t, "types.jsonl")
	context, _ := add(t, engine.Of(nil), rows[0].Source)
	var misses []corpus.Miss
	total := 0
	for _, row := range rows {
		if row.Function != "" {
			_, d := add(t, context, "CREATE TABLE o AS SELECT k, "+row.Function+"(s) x FROM src GROUP BY k")
			if plan := d.Plan; plan.UnknownFunction != nil || (len(plan.Aggregates) > 0) != (row.Kind == "AGGREGATE") ||
				(plan.TableFunction != nil) != (row.Kind == "TABLE") {
				t.Errorf("%s is not known as a function of kind %s", row.Function, row.Kind)
			}
		}
		for expression, want := range row.Expressions {
			_, d := add(t, context, "CREATE STREAM o AS SELECT k, "+expression+" x FROM src")
			total++
			if got := d.Source.Column("X").Type.String(); withoutQuotes(got) != withoutQuotes(want) {
				misses = append(misses, corpus.Miss{Group: row.Function, Case: expression, Detail: got + ", want " + want})
			}
		}
	}
	corpus.Pin(t, "types", total, misses)
}
