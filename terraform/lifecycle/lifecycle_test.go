package lifecycle_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/syntax"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

var (
	ctx = context.Background()
	b   = identity.Key{Kind: identity.Stream, Name: "B"}
)

// start returns a server with the streams A and Z, and what more defines.
func start(t *testing.T, more string, opts ...ksqltest.Option) (*ksqltest.Server, *lifecycle.Server) {
	t.Helper()
	fake := ksqltest.NewServer(opts...)
	t.Cleanup(fake.Close)
	c, err := client.New(fake.URL)
	if err = errors.Join(err, fake.Exec(`
		create stream a (k int key, v int) with (kafka_topic='a', value_format='json', partitions=1, replicas=1);
		create stream z (k int key, v int) with (kafka_topic='z', value_format='json', partitions=1, replicas=1);`+more)); err != nil {
		t.Fatal(err)
	}
	return fake, lifecycle.New(c, 0)
}

func whole(sql string) lifecycle.Definition { return lifecycle.Definition{Text: sql} }

func changes(fake *ksqltest.Server) (sent []string) {
	for _, request := range fake.Requests() {
		if sql := request.KSQL; sql != "" && !strings.HasPrefix(sql, "SHOW") && !strings.HasPrefix(sql, "DESCRIBE") {
			sent = append(sent, sql)
		}
	}
	return sent
}

func TestCreateTakesNothingOver(t *testing.T) {
	fake, server := start(t, "create stream b as select * from a; insert into b select * from z;")
	for _, sql := range []string{
		"create or replace stream b as select * from a where v > 0",
		"create table if not exists b as select k, count(*) from a group by k",
		"INSERT INTO b SELECT *\nFROM z",
	} {
		if created, err := server.Create(ctx, whole(sql)); err == nil || !strings.Contains(err.Error(), "import it") || created.Key.Name != "" {
			t.Errorf("%s gives %v, %v", sql, created.Key, err)
		}
	}
	if sent := changes(fake); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestCreateSurvivesALostReply(t *testing.T) {
	fake, server := start(t, "")
	fake.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if strings.HasPrefix(r.KSQL, "CREATE") || strings.HasPrefix(r.KSQL, "INSERT") {
			return ksqltest.LoseReply
		}
		return ksqltest.NoFault
	})
	for _, sql := range []string{"create stream b as select * from a", "insert into b select * from z"} {
		if created, err := server.Create(ctx, whole(sql)); err != nil || created.QueryID == "" {
			t.Errorf("%s gives %+v, %v", sql, created, err)
		}
	}
	if queries := fake.State().Queries; len(queries) != 2 {
		t.Errorf("the server runs %+v", queries)
	}
}

func TestCreateNamesWhatItCannotReadBack(t *testing.T) {
	fake, server := start(t, "")
	fake.Inject(func(r ksqltest.Request) ksqltest.Fault {
		if strings.HasPrefix(r.KSQL, "DESCRIBE") {
			return ksqltest.FailBefore
		}
		return ksqltest.NoFault
	})
	if created, err := server.Create(ctx, whole("create stream b as select * from a")); err == nil || created.Key != b {
		t.Errorf("got %v, %v", created.Key, err)
	}
	if _, err := server.Read(ctx, b); err == nil || errors.Is(err, lifecycle.ErrGone) {
		t.Errorf("a failing read gives %v", err)
	}
}

func TestUpdateSendsNothingThatCannotWork(t *testing.T) {
	fake, server := start(t, "create stream b as select k, v from a;")
	for _, sql := range []string{
		"create stream b as select k from a",
		"create stream other as select k, v from a",
		"create stream other as select k, misspelled from a",
		"create stream b with (partitions=2) as select k, v from a",
		"create stream b as select a.k as k, a.v as v from a join z within 1 hour on a.k = z.k where misspelled > 0",
	} {
		if _, err := server.Update(ctx, b, "", whole(sql)); err == nil || !strings.Contains(err.Error(), "Nothing was dropped") {
			t.Errorf("%s gives %v", sql, err)
		}
	}
	if _, err := server.Update(ctx, b, "", whole("create stream b as select a.k, a.v from a")); err != nil {
		t.Error(err)
	}
	if sent := changes(fake); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestDeleteTouchesNothingElse(t *testing.T) {
	for _, version := range []syntax.Version{{Major: 6, Minor: 1}, {Major: 8}} {
		for _, user := range []string{"create stream c as select * from b;", "insert into b select * from z;", "insert into z select * from b;"} {
			fake, server := start(t, "create stream b as select * from a;"+user, ksqltest.WithVersion(version))
			if err := server.Delete(ctx, b); err == nil || len(changes(fake)) > 0 {
				t.Errorf("%s on %s: %v after %q", user, version, err, changes(fake))
			}
		}
	}
	fake, server := start(t, "create table b as select k, count(*) from a group by k;")
	for _, key := range []identity.Key{b, {Kind: identity.Insert, Name: fake.State().Queries[0].ID}, {Kind: identity.Connector, Name: "B"}} {
		if err := server.Delete(ctx, key); err != nil || len(changes(fake)) > 0 {
			t.Errorf("%s is gone, but: %v after %q", key, err, changes(fake))
		}
	}
}

func TestExpectLeavesTheLiveCatalog(t *testing.T) {
	_, server := start(t, "")
	err := server.Expect(ctx, "create stream b as select * from a")
	live, _ := server.Catalog(ctx)
	planned, _ := server.Planned(ctx)
	if err != nil || live.Source("B") != nil || planned.Source("B") == nil {
		t.Errorf("live %v, planned %v, %v", live.Source("B"), planned.Source("B"), err)
	}
	if decision, err := server.Stopped(ctx, identity.Key{Kind: identity.Stream, Name: "A"}); decision.Action != statement.Keep || err != nil {
		t.Errorf("a stream with no query gives %+v, %v", decision, err)
	}
}
