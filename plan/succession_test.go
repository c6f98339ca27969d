package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const (
	fromStart = "SET 'auto.offset.reset'='earliest';\n"
	aToZ      = "INSERT INTO z SELECT * FROM a;\n"
	zSum      = "CREATE TABLE n AS SELECT id, SUM(v) s FROM z GROUP BY id;\n"
)

func TestAQueryThatFollowsAnotherOnATopicStartsAfresh(t *testing.T) {
	const (
		zQuery   = "CREATE STREAM z WITH (kafka_topic='z') AS SELECT * FROM a;\n"
		zRenamed = "CREATE STREAM y (id STRING KEY, v INT) WITH (kafka_topic='z', value_format='JSON', partitions=1);\n"
		reader   = "CREATE TABLE mine (id STRING PRIMARY KEY, s INT) WITH (kafka_topic='N', value_format='JSON');\n"
	)
	play(t, []scenario{
		{name: "an INSERT INTO becomes the sink's query", live: a + z + aToZ + zSum, desired: a + zSum + fromStart + zQuery,
			opts: prune(), want: "terminate >Z, replace Z !object_dropped !offsets_reset"},
		{name: "and the other way", live: a + zQuery, desired: a + z + aToZ, want: "drop Z, create Z | create >Z !offsets_reset"},
		{name: "an INSERT INTO follows its renamed sink", live: a + z + aToZ, desired: a + zRenamed + "INSERT INTO y SELECT * FROM a;",
			opts: prune(), want: "terminate >Z, drop Z, create Y | create >Y !object_dropped !offsets_reset"},
		{name: "a table over another team's topic", live: z + zSum, desired: reader, opts: []plan.Option{plan.Owns("mine")},
			want: "create MINE"},
	})
}

func TestMigrationsReplayOnAnEmptyServer(t *testing.T) {
	const (
		joined = "CREATE STREAM j AS SELECT a.id, a.v FROM a JOIN u ON a.id = u.id WHERE v > 0;\n"
		grown  = "CREATE OR REPLACE STREAM a (id STRING KEY, v INT, w INT) WITH (kafka_topic='a', value_format='JSON');\n"
		clash  = "ALTER TABLE u ADD COLUMN v INT;\n"
	)
	play(t, []scenario{
		{name: "the first CREATE sizes the topic", desired: a + grown, want: "create A", sends: "PARTITIONS=1"},
		{name: "a join keeps its columns", desired: a + users + joined + clash, want: "create A | create U | create J",
			sends: "A.V AS V FROM A JOIN U ON A.ID = U.ID WHERE A.V > 0"},
		{name: "and runs on", live: a + users + joined + clash, desired: a + users + joined + clash},
		{name: "a reader that misses the rows", desired: z + zSum + "INSERT INTO z VALUES ('k', 1);",
			want: "create Z, seed Z | create N ?omitted:N"},
	})
}

func TestWhatAServerDoesNotRevealIsNoObstacle(t *testing.T) {
	const tags = "CREATE TYPE m AS STRUCT<x MAP<INT, INT>>;\n"
	play(t, []scenario{
		{name: "the key of a MAP", live: tags, desired: tags, want: "?inexact:M"},
		{name: "beside a certain edit", live: tags, desired: "CREATE TYPE m AS STRUCT<x MAP<INT, INT>, y INT>;", want: "drop M, create M"},
		{name: "the broker's retention", live: a, desired: strings.Replace(a, "partitions", "retention_ms=604800000, partitions", 1),
			want: "replace A"},
	})
}

func TestManyInsertsIntoAGrownSinkSettle(t *testing.T) {
	desired := a + z
	for i := range 100 {
		desired += fmt.Sprintf("INSERT INTO z SELECT id, v FROM a WHERE v = %d;\n", i)
	}
	desired += "ALTER STREAM z ADD COLUMN w INT;"
	server := serverWith(t, syntax.Version{}, "")
	for _, want := range []int{102, 0} {
		p, err := plan.New(script.FromState(server.State()), parse(t, desired))
		if err != nil || len(p.Steps) != want {
			t.Fatalf("got %v, %v; want %d steps", p, err, want)
		}
		for _, step := range p.Steps {
			if err := server.Exec(step.Text()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestADumpRestoresAnInsertWhoseSinkHasGrown(t *testing.T) {
	live := a + z + aToZ + "ALTER STREAM z ADD COLUMN w INT;"
	dump, _, err := plan.Dump(serverWith(t, syntax.Version{}, live).State())
	if err != nil {
		t.Fatal(err)
	}
	play(t, []scenario{
		{name: "the same server", live: live, desired: dump, opts: prune()},
		{name: "an empty one", desired: dump, want: "create A | create Z | create >Z"},
	})
}

func TestAnIDIsDerivedOnlyWhereItCannotComeTwice(t *testing.T) {
	server := serverWith(t, syntax.Version{}, a+z+users)
	ids := map[string]bool{}
	for _, filter := range []string{"v > 1", "v > 2", "v > 1"} {
		desired := parse(t, a+z+users+"INSERT INTO z SELECT * FROM a WHERE "+filter)
		p, err := plan.New(script.FromState(server.State()), desired, plan.Prune())
		for i := 0; err == nil && i < len(p.Steps); i++ {
			err = server.Exec(p.Steps[i].Text())
		}
		if err != nil {
			t.Fatal(err)
		}
		ids[server.State().Queries[0].ID] = true
	}
	if len(ids) != 3 {
		t.Errorf("three queries had the IDs %v", ids)
	}
	play(t, []scenario{{
		name: "a join has none", live: a + z + users, desired: a + z + users + "INSERT INTO z SELECT a.id AS id, v FROM a JOIN u ON a.id = u.id;",
		want: "create >Z", sends: "INSERT INTO Z SELECT",
	}})
}

func TestRowsAreNotSentWhereTheTopicMayExist(t *testing.T) {
	state := serverWith(t, syntax.Version{}, "").State()
	state.Topics = nil
	p, err := plan.New(script.FromState(state), parse(t, z+"INSERT INTO z VALUES ('k', 1);"))
	if err != nil || outline(p) != "create Z ?omitted:Z" {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestASourceInfersOnlyOnceItsSchemaIsRegistered(t *testing.T) {
	const (
		avro     = "CREATE STREAM k WITH (value_format='AVRO') AS SELECT * FROM a;\n"
		inferred = "CREATE STREAM i WITH (kafka_topic='K', value_format='AVRO');\n"
	)
	play(t, []scenario{{
		name: "in a rebuild", live: a + avro, desired: a + avro + inferred, opts: []plan.Option{plan.Taint(name("K"))}, want: "drop K, create K | create I !offsets_reset ?unchecked:I",
	}})
}

func TestOnlyAPlanFromAServerCanBeUndone(t *testing.T) {
	if _, err := new(plan.Plan).Undo(1, &cluster.State{}); err == nil {
		t.Error("a decoded plan was undone")
	}
}
