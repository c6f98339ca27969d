package catalog_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func add(t *testing.T, c *catalog.Catalog, sql string) (*catalog.Catalog, *catalog.Definition) {
	t.Helper()
	s, err := script.Parse(sql)
	if err != nil {
		t.Fatalf("%v\n%s", err, sql)
	}
	c = c.With(s)
	if all := c.Definitions(); len(all) > 0 {
		return c, all[len(all)-1]
	}
	return c, nil
}

// schemaOf writes columns as the recordings do, less the backticks.
func schemaOf(source *catalog.Source) string {
	var columns []string
	for _, column := range source.Columns {
		text := column.Name + " " + column.Type.String()
		switch {
		case column.Kind == catalog.KeyColumn:
			text += " KEY"
		case column.HeaderKey != "":
			text += " HEADER('" + column.HeaderKey + "')"
		case column.Kind == catalog.HeaderColumn:
			text += " HEADERS"
		}
		columns = append(columns, text)
	}
	return strings.ReplaceAll(strings.Join(columns, ", "), "`", "")
}

type schemas struct {
	t                    *testing.T
	exact, total, beyond int
}

// check counts a schema, unless it rests on sources or functions that are unknown.
func (s *schemas) check(name string, d *catalog.Definition, want string) {
	s.t.Helper()
	if d != nil && len(d.Problems) > 0 {
		s.t.Errorf("%s: the server took it, but got %v\n%s", name, d.Problems, d.Statement)
	}
	if d == nil || want == "" || !d.Key.Kind.IsSource() {
		return
	}
	got, want := schemaOf(d.Source), strings.ReplaceAll(want, "`", "")
	if got != want && (d.Source.Partial || len(d.Missing) > 0 || d.Plan != nil && d.Plan.UnknownFunction != nil) {
		s.beyond++
		return
	}
	if s.total++; got == want {
		s.exact++
	} else {
		s.t.Logf("miss, %s: %s\n got %s\nwant %s", name, d.Statement, got, want)
	}
}

func (s *schemas) require(file string) {
	s.t.Helper()
	s.t.Logf("figure: %s, schemas that are exact: %d of %d (%d more rest on something unknown)", file, s.exact, s.total, s.beyond)
	if s.total == 0 || s.exact*1000 < s.total*995 {
		s.t.Errorf("%d of %d schemas are exact, want 99.5%%", s.exact, s.total)
	}
}

func TestCorpusSchemasOfPairs(t *testing.T) {
	for _, file := range []string{"pairs.jsonl", "traps.jsonl"} {
		t.Run(file, func(t *testing.T) {
			s := schemas{t: t}
			for _, pair := range corpus.Rows[corpus.Pair](t, file) {
				context, _ := add(t, nil, strings.Join(pair.Context, "\n"))
				for _, edit := range append(pair.Edits, corpus.Edit{New: pair.Old, Schema: pair.Schema}) {
					_, d := add(t, context, edit.New)
					s.check(pair.ID+" "+edit.Edit, d, edit.Schema)
				}
			}
			s.require(file)
		})
	}
}

func TestCorpusSchemasOfRuns(t *testing.T) {
	for _, file := range []string{"published.jsonl", "tutorials.jsonl"} {
		t.Run(file, func(t *testing.T) {
			s := schemas{t: t}
			for _, run := range corpus.Rows[corpus.Run](t, file) {
				version, _ := syntax.ParseVersion(run.Version)
				if !release.OrReplace.In(version) || run.Properties["ksql.new.query.planner.enabled"] == "true" { // an experiment, off by default
					continue
				}
				c := catalog.New(catalog.Settings{Version: version})
				for _, statement := range run.Statements {
					// The stored text has the columns that Schema Registry supplied.
					var d *catalog.Definition
					sql := statement.Written
					if _, d = add(t, c, sql); d != nil && d.Plan == nil && d.Source != nil && d.Source.Partial {
						stored, err := script.Parse(statement.Stored)
						if err != nil {
							t.Fatal(err)
						}
						c = c.WithStored(stored)
					}
					c, d = add(t, c, sql)
					s.check(run.Name+run.Path+" "+run.Version, d, statement.Schema)
				}
			}
			s.require(file)
		})
	}
}

func TestCorpusTypesOfOperatorsAndFunctions(t *testing.T) {
	type row struct {
		Source, Function, Kind string
		Expressions            map[string]string
	}
	rows := corpus.Rows[row](t, "types.jsonl")
	context, _ := add(t, nil, rows[0].Source)
	exact, total := 0, 0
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
			got := d.Source.Column("X").Type.String()
			if total++; strings.ReplaceAll(got, "`", "") == strings.ReplaceAll(want, "`", "") {
				exact++
			} else {
				t.Errorf("%s: got %s, want %s", expression, got, want)
			}
		}
	}
	t.Logf("figure: types.jsonl, types that are exact: %d of %d", exact, total)
}
