package plan_test

import (
	"errors"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

func TestPartialScriptsLeaveOtherObjectsToTheirOwners(t *testing.T) {
	const (
		udf     = "CREATE STREAM b AS SELECT id, udf(v) AS u FROM a;"
		udfMore = "CREATE STREAM b AS SELECT id, udf(v + 1) AS u FROM a;"
	)
	for _, test := range []struct {
		name, live, desired string
		resized             bool
		opts                []plan.Option
		want                string
		err                 error
	}{
		{name: "a reader in the way is dropped for the dry run", live: a + b, desired: aBigint,
			want: "drop B, drop A, create A !object_dropped !old_records_unreadable !topic_orphaned"},
		{name: "another INSERT INTO with the same ends is no old text", live: a + b + z + zToB, desired: zToB2,
			want: "create >B"},
		{name: "one that is removed is", live: a + b + z + "INSERT INTO b WITH (query_id='q') SELECT * FROM z;",
			desired: "TERMINATE q;" + zToB2, want: "terminate >Q, create >B !object_dropped !offsets_reset"},
		{name: "a rebuild is not pinned to its topic", live: a + b, desired: b, resized: true,
			opts: []plan.Option{plan.Taint(name("B"))}, err: plan.ErrNewTopic},
		{name: "an undecided edit is tried in place", live: a + udf, desired: udfMore, want: "replace B"},
	} {
		t.Run(test.name, func(t *testing.T) {
			server := ksqltest.NewServer(ksqltest.WithFunctions(map[string]catalog.Function{
				"UDF": {Kind: catalog.ScalarFunction, Result: catalog.Returning(catalog.String)},
			}))
			defer server.Close()
			if err := server.Exec(test.live); err != nil {
				t.Fatal(err)
			}
			if test.resized {
				server.SetTopic(catalog.Topic{Name: "B", Partitions: 4})
			}
			current, desired := script.FromState(server.State()), parse(t, test.desired)
			p, err := plan.New(current, desired, append(test.opts, plan.Partial())...)
			if !errors.Is(err, test.err) {
				t.Fatalf("got %v, want %v", err, test.err)
			}
			if err == nil {
				p.Notices = nil
				if got := outline(p); got != test.want {
					t.Errorf("got %q, want %q", got, test.want)
				}
			}
		})
	}
}

func TestAPartialRebuildIsNotExcusedByHavingRun(t *testing.T) {
	const calls = "CREATE STREAM b AS SELECT id, gone(v) AS u FROM a;"
	server := ksqltest.NewServer(ksqltest.WithFunctions(map[string]catalog.Function{
		"GONE": {Kind: catalog.ScalarFunction, Result: catalog.Returning(catalog.String)},
	}))
	defer server.Close()
	if err := server.Exec(a + calls); err != nil {
		t.Fatal(err)
	}
	state := server.State()
	delete(state.Functions, "GONE")
	if _, err := plan.New(script.FromState(state), parse(t, calls), plan.Partial()); err != nil {
		t.Errorf("what runs is blocked: %v", err)
	}
	_, err := plan.New(script.FromState(state), parse(t, calls), plan.Partial(), plan.Taint(name("B")))
	if !errors.Is(err, plan.ErrInvalid) {
		t.Errorf("its rebuild gives %v", err)
	}
}
