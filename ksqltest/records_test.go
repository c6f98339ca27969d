package ksqltest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestOffsets(t *testing.T) {
	for _, version := range []syntax.Version{{Major: 6, Minor: 1}, {Major: 8}} {
		server, c := start(t, strings.Replace(streamA, "partitions=1", "partitions=2", 1)+streamB,
			ksqltest.WithVersion(version))
		id := server.State().Queries[0].ID
		expect := func(want ...cluster.Offset) {
			t.Helper()
			got, err := c.Offsets(t.Context(), "B", id)
			must(t, err)
			equal(t, got, want)
		}
		read := cluster.Offset{Topic: "a", End: 1, Committed: 1}
		empty, unread := cluster.Offset{Topic: "a"}, cluster.Offset{Topic: "a", End: 5}
		expect(empty, empty)
		must(t, server.Exec("INSERT INTO a VALUES ('x', 1)"))
		expect(read, empty)

		must(t, server.SetOffsets(id, read, unread))
		must(t, server.Exec("CREATE OR REPLACE STREAM b AS SELECT * FROM a WHERE v > 1"))
		expect(read, unread)
		must(t, server.SetOffsets(id, empty, unread))
		expect()
		refused(t, server.SetOffsets("nope"), "Unknown queryId")
	}
}

func TestHasRecords(t *testing.T) {
	server, c := start(t, streamA+streamB)
	expect := func(stream string, want bool) {
		t.Helper()
		got, err := c.HasRecords(t.Context(), stream)
		must(t, err)
		equal(t, got, want)
	}
	must(t, c.DryRun(t.Context(), []string{"INSERT INTO b VALUES ('x', 1)"}, nil))
	expect("B", false)
	must(t, server.Exec("INSERT INTO b VALUES ('x', 1)"))
	expect("B", true)
	expect("A", false)
	must(t, server.SetOffsets(server.State().Queries[0].ID, cluster.Offset{Topic: "a", End: 3}))
	expect("A", true)
	_, err := c.HasRecords(t.Context(), "NOPE")
	matches(t, err, client.ErrNotFound)

	_, old := start(t, streamA, ksqltest.WithVersion(syntax.Version{Major: 7, Minor: 1}))
	_, err = old.HasRecords(t.Context(), "A")
	refused(t, err, "not supported on streams")
}

func TestAssertWaitsWhileOthersRun(t *testing.T) {
	server, c := start(t, "")
	arrived, done := make(chan struct{}), make(chan error)
	server.Inject(func(ksqltest.Request) ksqltest.Fault {
		server.Inject(nil)
		close(arrived)
		return ksqltest.NoFault
	})
	go func() {
		_, err := c.Execute(t.Context(), []string{
			"ASSERT TOPIC late WITH (partitions=2) TIMEOUT 1 HOUR", "ASSERT SCHEMA SUBJECT 'late-value' TIMEOUT 1 HOUR",
		}, nil)
		done <- err
	}()
	<-arrived
	_, err := c.Info(t.Context()) // answered only once the ASSERT has begun to wait
	server.SetTopic(catalog.Topic{Name: "late", Partitions: 2})
	must(t, errors.Join(err, server.RegisterSchema("late", "n INT"), <-done))
}

func TestCloseEndsAnAssert(t *testing.T) {
	server, _ := start(t, "")
	go server.Close()
	refused(t, server.Exec("ASSERT TOPIC never TIMEOUT 1 HOUR"), "does not exist")
}
