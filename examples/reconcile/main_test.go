package main

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestTurns(t *testing.T) {
	const (
		orders = "CREATE STREAM orders (id STRING KEY, n INT) WITH (kafka_topic='orders', value_format='JSON', partitions=1);"
		large  = "CREATE STREAM large AS SELECT * FROM orders WHERE n > 100;"
		totals = "CREATE TABLE totals AS SELECT id, SUM(n) AS n FROM large GROUP BY id;"
	)
	for _, version := range []syntax.Version{{Major: 6, Minor: 1}, {Major: 8}} {
		t.Run(version.String(), func(t *testing.T) {
			server := ksqltest.NewServer(ksqltest.WithVersion(version))
			defer server.Close()
			c, err := client.New(server.URL)
			if err != nil {
				t.Fatal(err)
			}
			folder := t.TempDir()
			turn := func(text string, applied int, logged string) error {
				t.Helper()
				if err := os.WriteFile(filepath.Join(folder, "all.sql"), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
				var log strings.Builder
				err := reconcile(t.Context(), c, []string{folder}, slog.New(slog.NewTextHandler(&log, nil)))
				if got := log.String(); strings.Count(got, "msg=applied") != applied || !strings.Contains(got, logged) {
					t.Errorf("want %d steps and %q, got %v and:\n%s", applied, logged, err, got)
				}
				return err
			}

			server.Inject(func(r ksqltest.Request) ksqltest.Fault {
				if strings.HasPrefix(r.KSQL, "CREATE STREAM LARGE") {
					return ksqltest.LoseReply
				}
				return ksqltest.NoFault
			})
			filtered := strings.Replace(large, "100", "200", 1)
			if err := errors.Join(
				turn(large+orders, 2, "CREATE STREAM ORDERS"),
				turn(orders+filtered, 1, "CREATE OR REPLACE STREAM LARGE"),
				turn(totals+filtered+orders, 1, "CREATE TABLE TOTALS"),
				turn(orders+filtered, 0, "unmanaged: table:TOTALS"),
			); err != nil {
				t.Error(err)
			}
			if err := turn(orders+filtered+strings.Replace(totals, "SUM", "MAX", 1), 0, ""); !errors.As(err, new(*apply.HazardError)) {
				t.Errorf("a rebuild: got %v", err)
			}
			if err := turn("", 0, ""); err == nil {
				t.Error("an empty folder is no error")
			}
		})
	}
}
