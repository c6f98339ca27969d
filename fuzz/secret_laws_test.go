package fuzz

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// secret can be read as a bare name, which is what a lost quote makes of it.
const secret = "ZQXJSECRETZQXJ"

// secretHolders are the places where scripts keep secrets.
var secretHolders = []string{
	"CREATE SOURCE CONNECTOR c WITH ('connector.class'='Jdbc', 'connection.password'='" + secret + "', 'tasks.max'=1);",
	"CREATE SINK CONNECTOR IF NOT EXISTS c WITH (\"connection.url\"='jdbc:db://me:" + secret + "@db', topics='a');",
	"DEFINE pw = '" + secret + "'; CREATE SINK CONNECTOR c WITH ('connection.password'='${pw}', 'topics'='a');",
	"SET 'ksql.streams.sasl.jaas.config'='password=\"" + secret + "\"'; CREATE STREAM s AS SELECT * FROM orders;",
	"ALTER SYSTEM 'ssl.key.password'='" + secret + "'; CREATE STREAM s AS SELECT * FROM orders;",
	"EXPLAIN CREATE SINK CONNECTOR c WITH ('connection.password'='" + secret + "'); CREATE TYPE t AS INT;",
}

var startsQuery = regexp.MustCompile(`(?is)\b(SELECT|INSERT|STREAM|TABLE|TYPE)\b[^;]*` + secret)

func holdsSecret(text string) bool { return strings.Contains(strings.ToUpper(text), secret) }

// secretMoved reports whether a readable statement has the secret where none
// belongs, as in a name. It is then no longer a secret.
func secretMoved(tree *ast.Tree) (moved bool) {
	for _, statement := range tree.Statements {
		statement.Walk(func(n *ast.Node) bool {
			switch key := n.Text(); {
			case n.Kind == ast.Define:
				return false
			case n.Kind == ast.Set || n.Kind == ast.AlterSystem:
				if key := n.FirstChild().Text(); key == "ksql.streams.sasl.jaas.config" || key == "ssl.key.password" {
					return false
				}
			case n.Kind == ast.Property && (statement.Kind == ast.CreateConnector || statement.Kind == ast.Explain):
				if key == "connection.password" || key == "connection.url" {
					return false
				}
			}
			moved = moved || holdsSecret(n.Text())
			return true
		})
	}
	return moved
}

// secrecy checks that nothing which is said about damaged, or about how it
// differs from original, holds the secret.
func (l laws) secrecy(original, damaged string) {
	tree, err := ast.Parse(damaged, l.syntax())
	asStored, _ := ast.Parse(damaged) // which reserves fewer words
	// Errors name a ${variable}.
	if secretMoved(tree) || secretMoved(asStored) || strings.Count(damaged, "${") > strings.Count(damaged, "${pw}") {
		return
	}
	check := func(result any, err error) {
		l.Helper()
		encoded, _ := json.Marshal(result)
		if shown := fmt.Sprintf("%s %v", encoded, err); holdsSecret(shown) {
			l.Fatalf("the secret of %q is shown: %s", damaged, shown)
		}
	}
	check(tree.Warnings(), err)
	for _, write := range []func(string, ...syntax.Option) (string, error){normalize.String, normalize.Restore, format.String} {
		_, err := write(damaged, l.syntax())
		check(nil, err)
	}
	check(identity.KeyOf(damaged, l.syntax()))
	check(identity.FingerprintOf(damaged, l.syntax()))
	for _, problem := range l.problems(damaged) {
		check(problem.Message, nil)
		if !startsQuery.MatchString(damaged) { // a secret that stands in a query is no longer one
			check(problem.Source, nil)
		}
	}
	s, err := script.Parse(damaged, l.syntax())
	check(nil, err)
	if err == nil {
		check(plan.New(script.Of(), s, plan.WithCatalog(sources)))
		check(s.Notices, nil)
		check(deps.New(s).CreateAll())
	}
	rotated := strings.ReplaceAll(original, secret, secret+"2")
	for _, c := range l.comparers() {
		for _, other := range []string{"", original, rotated} {
			check(diff.Compare(damaged, other, c.options()...))
			check(diff.Compare(other, damaged, c.options(diff.Observed())...))
			check(diff.Edited(original, damaged, other, c.options()...))
		}
	}
}
