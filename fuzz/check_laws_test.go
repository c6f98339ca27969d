package fuzz

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/fuzz/gen"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

// catalogs holds the generator's sources under each version.
var catalogs sync.Map

func (l laws) problems(sql string) []check.Problem {
	if _, made := catalogs.Load(l.version); !made {
		s, _ := script.Parse(gen.Catalog()) // sources has shown that it can be read
		catalogs.Store(l.version, catalog.New(catalog.Settings{Version: l.version}).With(s))
	}
	known, _ := catalogs.Load(l.version)
	return check.String(sql, check.WithCatalog(known.(*catalog.Catalog)))
}

func (l laws) errors(sql string) []check.Problem {
	return slices.DeleteFunc(l.problems(sql), func(p check.Problem) bool { return p.Severity != check.Error })
}

// codes lists what the checker says of the statements, as opposed to their spelling.
func (l laws) codes(sql string) (all []string) {
	for _, p := range l.problems(sql) {
		l.ok(p)
		if p.Line < 1 || p.Column < 1 || p.End.Line < p.Line || p.Message == "" {
			l.Fatalf("%q has a problem with no place: %+v", sql, p)
		}
		if p.Code != "hidden_line" {
			all = append(all, string(p.Severity)+" "+p.Code)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// checking checks that the same is said of a text, its canonical form and its formatted form.
func (l laws) checking(sql string) {
	want := l.codes(sql)
	canonical, err := normalize.String(sql, l.syntax())
	if readable := !slices.Contains(want, "error syntax"); err == nil && !readable || err != nil && len(want) == 0 {
		l.Fatalf("%q gets %v, and normalizing it %v", sql, want, err)
	}
	// Canonical text has no comment to silence a warning, and its variables are gone.
	if err != nil || strings.Contains(sql, "ksqldiff:ignore") || strings.Contains(sql, "${") {
		return
	}
	formatted, err := format.String(sql, l.syntax())
	if err != nil {
		l.Fatalf("%q cannot be formatted: %v", sql, err)
	}
	for _, other := range []string{canonical, formatted} {
		if got := l.codes(other); !slices.Equal(got, want) {
			l.Fatalf("%q gets %v, but %q gets %v", sql, want, other, got)
		}
	}
}

// resolves checks that every name in a generated definition is found, and that the type of
// each of its columns is known. The generator does not avoid all that a server refuses.
func (l laws) resolves(sql string) {
	s, _ := script.Parse(sql, l.syntax())
	problems := l.errors(sql)
	if slices.ContainsFunc(problems, func(p check.Problem) bool { return strings.HasPrefix(p.Code, "unknown_") }) {
		l.Fatalf("%v\n%s", problems, sql)
	}
	columns, _ := check.Columns(sources.With(s), s.Definitions[0].Key.Name)
	if len(problems) == 0 && slices.ContainsFunc(columns, func(c check.Column) bool { return !c.Type.Known() }) {
		l.Fatalf("a column's type is unknown: %v\n%s", columns, sql)
	}
}

// planning checks that a script's keys and types can be written and read, and that it plans
// nothing from itself, and something sound from nothing.
func (l laws) planning(s *script.Script) {
	known := sources.With(s)
	for _, d := range s.Definitions {
		l.keySurvives(d.Key)
		columns, _ := check.Columns(known, d.Key.Name)
		for _, column := range columns {
			if _, err := ast.ParseType(column.Type.String()); column.Type.Known() && err != nil {
				l.Fatalf("the type %s cannot be read: %v\n%s", column.Type, err, d.Statement)
			}
		}
	}
	opts := []plan.Option{plan.WithVersion(l.version), plan.WithCatalog(sources)}
	l.planned(plan.New(script.Of(), s, opts...))
	if p, err := plan.New(s, s, opts...); err == nil && len(p.Steps) > 0 {
		l.Fatalf("a script plans %v from itself", p.Steps)
	}
}

// planned checks that each step is one statement, which deletes no topic.
func (l laws) planned(p *plan.Plan, err error) {
	if !l.ok(err) {
		return
	}
	if _, err := json.Marshal(p); err != nil {
		l.Fatal(err)
	}
	for _, step := range p.Steps {
		tree, err := ast.Parse(step.SQL, l.syntax())
		if step.Text() != "" && (err != nil || len(tree.Statements) != 1 || tree.Statements[0].Flags&ast.DeleteTopic != 0) {
			l.Fatalf("the step %s: %v", step.SQL, err)
		}
	}
}
