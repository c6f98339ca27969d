package main

import (
	"bytes"
	"fmt"
	"log"
	"slices"

	"github.com/DataDog/go-sqllexer"
	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/format"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // the parser needs it for literals
	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/ksqldiff/ksqldiff/normalize"
)

// normalizers returns ours and then the peers. Each turns text into text, and
// reuses whatever its API lets it.
func normalizers() []func(sql string) (string, error) {
	tidb, restored := parser.New(), new(bytes.Buffer)
	vitess, lexer := must(sqlparser.New(sqlparser.Options{})), sqllexer.NewNormalizer()
	return []func(string) (string, error){
		func(sql string) (string, error) { return normalize.String(sql) },
		func(sql string) (string, error) {
			statement, err := tidb.ParseOneStmt(sql, "", "")
			restored.Reset()
			if err == nil {
				err = statement.Restore(format.NewRestoreCtx(format.DefaultRestoreFlags, restored))
			}
			return restored.String(), err
		},
		func(sql string) (string, error) {
			statement, err := vitess.Parse(sql)
			if err != nil {
				return "", err
			}
			return sqlparser.String(statement), nil
		},
		func(sql string) (string, error) {
			text, _, err := lexer.Normalize(sql)
			return text, err
		},
	}
}

func peers(t *table) {
	t.header("Statements", "ksqldiff", "Allocations", "TiDB (goal 10x)", "Vitess (goal 5x)", "go-sqllexer (goal 2x)")
	all := normalizers()
	unreadable := func(sql string) bool {
		return slices.ContainsFunc(all, func(read func(string) (string, error)) bool {
			_, err := read(sql)
			return err != nil
		})
	}
	for _, set := range sharedSelects() {
		statements := slices.DeleteFunc(set.statements, unreadable)
		if len(statements) == 0 {
			log.Fatalf("some peer cannot read the %s", set.name)
		}
		if !wanted(set.name) {
			continue
		}
		var contenders []func()
		for _, read := range all {
			contenders = append(contenders, func() {
				for _, sql := range statements {
					must(read(sql))
				}
			})
		}
		costs, count, size := race(contenders...), float64(len(statements)), 0
		for _, sql := range statements {
			size += len(sql)
		}
		ours := costs[0]
		t.row(fmt.Sprintf("%s (%d × %d B)", set.name, len(statements), size/len(statements)),
			cost{nanoseconds: ours.nanoseconds / count}.time(), fmt.Sprintf("%.1f", ours.allocations/count),
			ratio(costs[1].nanoseconds, ours.nanoseconds), ratio(costs[2].nanoseconds, ours.nanoseconds), ratio(costs[3].nanoseconds, ours.nanoseconds))
	}
}
