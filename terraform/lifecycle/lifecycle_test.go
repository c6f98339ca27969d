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
	err = errors.Join(err, fake.Exec(`
		create stream a (k int key, v int) with (kafka_topic='a', value_format='json', partitions=1, replicas=1);
		create stream z (k int key, v int) with (kafka_topic='z', value_format='json', partitions=1, replicas=1);`+more))
	if err != nil {
		t.Fatal(err)
	}
	return fake, lifecycle.New(c, 0)
}

func whole(sql string) lifecycle.Definition { return lifecycle.Definition{Text: sql} }

func changes(fake *ksqltest.Server) (sent []string) {
	for _, request := range fake.Requests() {
		sql := request.KSQL
		if sql != "" && !strings.HasPrefix(sql, "SHOW") && !strings.HasPrefix(sql, "DESCRIBE") && !isDryRun(request) {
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
		if created, err := server.Create(
			ctx,
			whole(sql),
		); err == nil || !strings.Contains(err.Error(), "import it") ||
			created.Key.Name != "" {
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
		if (strings.HasPrefix(r.KSQL, "CREATE") || strings.HasPrefix(r.KSQL, "INSERT")) && !isDryRun(r) {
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
	made := false
	fake.Inject(func(r ksqltest.Request) ksqltest.Fault {
		made = made || strings.HasPrefix(r.KSQL, "CREATE") && !isDryRun(r)
		if made && (strings.HasPrefix(r.KSQL, "DESCRIBE") || strings.HasPrefix(r.KSQL, "SHOW")) {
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
		if _, err := server.Update(
			ctx,
			b,
			"",
			whole(sql),
		); err == nil ||
			!strings.Contains(err.Error(), "Nothing was dropped") {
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
		for _, user := range []string{
			"create stream c as select * from b;", "insert into b select * from z;", "insert into z select * from b;",
		} {
			fake, server := start(t, "create stream b as select * from a;"+user, ksqltest.WithVersion(version))
			if err := server.Delete(ctx, b); err == nil || len(changes(fake)) > 0 {
				t.Errorf("%s on %s: %v after %q", user, version, err, changes(fake))
			}
		}
	}
	fake, server := start(t, "create table b as select k, count(*) from a group by k;")
	for _, key := range []identity.Key{
		b, {Kind: identity.Insert, Name: fake.State().Queries[0].ID}, {Kind: identity.Connector, Name: "B"},
	} {
		if err := server.Delete(ctx, key); err != nil || len(changes(fake)) > 0 {
			t.Errorf("%s is gone, but: %v after %q", key, err, changes(fake))
		}
	}
}

func isDryRun(r ksqltest.Request) bool { return strings.Contains(r.KSQL, "KSQLDIFF_DRY_RUN") }

func TestWhatSomebodyElseDoesIsSeenBeforeAChange(t *testing.T) {
	fake, server := start(t, "create stream b as select k, v from a;")
	behind := func(sql string) {
		t.Helper()
		if _, err := server.Catalog(ctx); err != nil || fake.Exec(sql) != nil {
			t.Fatalf("%s: %v", sql, err)
		}
	}
	behind("create or replace stream b as select k, v from a where v > 0")
	if updated, err := server.Update(ctx, b, "", whole("create stream b as select k, v from a")); err != nil ||
		strings.Contains(updated.Stored, "WHERE") {
		t.Errorf("an update gives %+v, %v", updated, err)
	}
	behind("insert into b select * from z")
	if _, err := server.Create(ctx, whole("insert into b select * from z")); err == nil || len(fake.State().Queries) != 2 {
		t.Errorf("a second INSERT INTO gives %v", err)
	}
	behind("create stream c as select * from z")
	if _, err := server.Create(ctx, whole("create stream d as select * from c")); err != nil {
		t.Errorf("a new source is not seen: %v", err)
	}
	behind("create stream e as select * from d")
	if err := server.Delete(ctx, identity.Key{Kind: identity.Stream, Name: "D"}); err == nil ||
		!strings.Contains(err.Error(), "stream:E") {
		t.Errorf("a new reader gives %v", err)
	}
}

func TestDeleteStopsOneOfTwoCopiesOfAnInsert(t *testing.T) {
	fake, server := start(t, "insert into a select * from z; insert into a select * from z;")
	queries := fake.State().Queries
	err := server.Delete(ctx, identity.Key{Kind: identity.Insert, Name: queries[0].ID})
	if left := fake.State().Queries; err != nil || len(left) != 1 || left[0].ID != queries[1].ID {
		t.Errorf("got %v, and %+v is left", err, left)
	}
}
