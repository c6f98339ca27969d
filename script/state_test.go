package script_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/recorded"
	"github.com/ksqldiff/ksqldiff/script"
)

// sourcesOf leaves out the custom types, which a server writes out.
func sourcesOf(d *script.Definition) []identity.Key {
	return slices.DeleteFunc(d.Needs(), func(slot identity.Key) bool { return slot.Kind == identity.Type })
}

func TestFromRecordedStates(t *testing.T) {
	for _, p := range recorded.Pipelines(t) {
		live, written := script.FromState(p.State), must(script.Parse(p.Script()))
		if live.Unreadable != nil || len(live.Definitions) != len(written.Definitions) {
			t.Fatalf("%s: %d of %d definitions; %v", p.ID, len(live.Definitions), len(written.Definitions), live.Unreadable)
		}
		for _, want := range written.Definitions {
			got := live.Lookup(want.Key)
			if got == nil || got.Key != want.Key || got.Rebuilt || !slices.Equal(sourcesOf(got), sourcesOf(want)) ||
				(got.QueryIDs == nil) != (want.Statement.Query() == nil) {
				t.Errorf("%s: %v is %+v", p.ID, want.Key, got)
			}
		}
	}
}

func TestFromOddState(t *testing.T) {
	integer := cluster.Schema{Type: "INTEGER"}
	s := script.FromState(&cluster.State{
		Types: []cluster.Field{{Name: "T", Schema: cluster.Schema{Type: "MAP", Member: &integer}}},
		Sources: []cluster.Source{
			{Name: "A", Kind: cluster.Stream, Topic: "t", ValueFormat: "JSON",
				Fields: []cluster.Field{{Name: "ROWKEY"}, {Name: "X", Schema: integer}},
				WriteQueries: []cluster.Query{{ID: "I_1", Text: insert}, {ID: "I_2", Text: insert},
					{ID: "I_3", Text: "INSERT ???"}}},
			{Name: "C", Kind: cluster.Stream, Statement: b},
			{Name: "D", Kind: cluster.Stream, Statement: "DROP STREAM D;"},
		},
	})
	expect(t, definitions(s), "CREATE TYPE T AS MAP<STRING, INTEGER>;"+
		"CREATE STREAM A (X INTEGER) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON');"+insert)
	var got string
	for _, d := range s.Definitions {
		got += fmt.Sprint(d.Rebuilt, d.QueryIDs, " ")
	}
	expect(t, got, "true [] true [] false [I_1 I_2] ")
	var unreadable []string
	for key := range s.Unreadable {
		unreadable = append(unreadable, key.String())
	}
	slices.Sort(unreadable)
	expect(t, fmt.Sprint(unreadable), "[insert:I_3 stream:C stream:D]")
}
