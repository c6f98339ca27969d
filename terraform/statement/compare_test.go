package statement_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

const (
	storedHead   = "CREATE STREAM B WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='B', PARTITIONS=1, REPLICAS=1, RETENTION_MS=604800000) AS "
	storedFilter = storedHead + "SELECT\n  A.K K,\n  A.V V\nFROM A A\nWHERE (A.V = 'ok')\nEMIT CHANGES;"
	storedJoin   = storedHead + "SELECT\n  A.K K,\n  C.W W\nFROM A A\nINNER JOIN C C WITHIN 5 SECONDS ON ((A.K = C.K))\nEMIT CHANGES;"
	filter       = "select k, v from a where v = 'ok'"
)

func join(within string) string {
	return "select a.k as k, c.w as w from a join c within " + within + " on a.k = c.k"
}

// eachForm runs a test with a function that writes a SELECT in the form.
func eachForm(t *testing.T, test func(t *testing.T, shape statement.Shape, write func(string) string)) {
	for name, form := range map[string]struct {
		shape statement.Shape
		head  string
	}{"whole": {whole, "create stream b as "}, "after name": {afterName, "as "}, "select": {bare, ""}} {
		t.Run(name, func(t *testing.T) { test(t, form.shape, func(query string) string { return form.head + query }) })
	}
}

func TestCompare(t *testing.T) {
	eachForm(t, func(t *testing.T, shape statement.Shape, write func(string) string) {
		for _, test := range []struct {
			name, prior, stored, desired string
			want                         statement.Action
		}{
			{"reformat", filter, storedFilter, "SELECT `K`,\n v -- why\nFROM a WHERE (v='ok') EMIT CHANGES;\n", statement.Keep},
			{"literal", filter, storedFilter, "select k, v from a where v = 'OK'", statement.Update},
			{"appended column", filter, storedFilter, "select k, v, n from a where v = 'ok'", statement.Update},
			{"removed column", filter, storedFilter, "select k from a where v = 'ok'", statement.Replace},
			{"other source", filter, storedFilter, "select k, v from z where v = 'ok'", statement.Undecided},
			{"join", join("5 seconds"), storedJoin, join("6 seconds"), statement.Replace},
			{"edit that the server's text hides", join("5 seconds"), storedJoin, join("(5 seconds, 5 minutes)"), statement.Replace},
			{"unparsable", "select from", "", "select from", statement.Undecided},
		} {
			for _, stored := range []string{test.stored, ""} {
				got := shape.Compare(statement.Edit{Name: "b", Prior: write(test.prior), Stored: stored, Desired: write(test.desired)})
				if got.Action != test.want {
					t.Errorf("%s, stored text known %v: got %+v, want %s", test.name, stored != "", got, test.want)
				}
			}
		}
	})
}

func TestRefreshAndImport(t *testing.T) {
	eachForm(t, func(t *testing.T, shape statement.Shape, write func(string) string) {
		if got := shape.Refresh("b", write(filter), "", storedFilter); got != write(filter) {
			t.Errorf("the user's text became %q", got)
		}
		drifted := shape.Refresh("b", write(filter), storedFilter, strings.Replace(storedFilter, "'ok'", "'other'", 1))
		if !strings.Contains(drifted, "'other'") || strings.Contains(drifted, "CLEANUP_POLICY") || shape.Validate(drifted) != nil {
			t.Errorf("after drift the text is %q", drifted)
		}
		for _, test := range []struct {
			stored, desired string
			want            statement.Action
		}{
			{storedFilter, filter, statement.Keep},
			{storedFilter, filter + " and k > 1", statement.Update},
			{storedJoin, join("5 seconds"), statement.Keep},
			{storedJoin, join("6 seconds"), statement.Replace},
			{storedJoin, join("(5 seconds, 5 minutes)"), statement.Record},
		} {
			imported := shape.Refresh("b", "", "", test.stored)
			for _, stored := range []string{test.stored, ""} {
				if got := shape.Compare(statement.Edit{Name: "b", Prior: imported, Stored: stored, Desired: write(test.desired)}); got.Action != test.want {
					t.Errorf("%q after import, stored text known %v: got %+v, want %s", test.desired, stored != "", got, test.want)
				}
			}
			if got := shape.Compare(statement.Edit{Name: "b", Prior: imported, Stored: test.stored, Desired: imported}); got.Action != statement.Keep {
				t.Errorf("a generated configuration gives %+v", got)
			}
		}
		// Other code may have put the server's whole text in state.
		if got := shape.Compare(statement.Edit{Name: "b", Prior: storedFilter, Desired: write(filter)}); got.Action != statement.Keep {
			t.Errorf("the server's own text in state gives %+v", got)
		}
	})
}

func TestRenameReplaces(t *testing.T) {
	for prefix, shape := range map[string]statement.Shape{"as ": afterName, "": bare} {
		for _, stored := range []string{storedFilter, ""} {
			for name, want := range map[string]statement.Action{"B": statement.Keep, "`b`": statement.Replace} {
				got := shape.Compare(statement.Edit{Name: name, PriorName: "b", Prior: prefix + filter, Stored: stored, Desired: prefix + filter})
				if got.Action != want {
					t.Errorf("%s %s, stored text known %v: got %+v", name, prefix+filter, stored != "", got)
				}
			}
		}
	}
}

func TestUnreadableServerText(t *testing.T) {
	const garbled, written = "CREATE STREAM B AS SELECT A.1X 1X FROM A A;", "as select `1X` from a"
	if got := afterName.Refresh("b", written, garbled, garbled); got != written {
		t.Errorf("an unchanged text replaced the user's with %q", got)
	}
	changed := afterName.Refresh("b", written, storedFilter, garbled)
	if got := afterName.Compare(statement.Edit{Name: "b", Prior: changed, Stored: garbled, Desired: written}); got.Action != statement.Undecided {
		t.Errorf("a changed text gives %+v", got)
	}
}

func TestCompareWithCatalog(t *testing.T) {
	shape := afterName
	var err error
	shape.Catalog, err = catalog.Parse(`
		create stream a (k int key, v string) with (kafka_topic='a', value_format='json', partitions=1, replicas=1);
		create stream c (k int key, w string) with (kafka_topic='c', value_format='json', partitions=1, replicas=1);`)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		what, name, stored, desired string
		want                        statement.Action
	}{
		{"a default written out", "b", storedFilter, "with (value_format='json', partitions=1) as " + filter, statement.Keep},
		{"partitions", "b", storedFilter, "with (partitions=4) as " + filter, statement.NewTopic},
		{"partitions on another topic", "b", storedFilter, "with (partitions=4, kafka_topic='b2') as " + filter, statement.Replace},
		{"name", "z", storedFilter, "as " + filter, statement.Replace},
		{"name and partitions", "z", storedFilter, "with (partitions=4, kafka_topic='B') as " + filter, statement.NewTopic},
		{"name and a misspelled column", "z", storedFilter, "as select k, typo from a", statement.Undecided},
		{"a misspelled column in a join", "b", storedJoin, "as " + strings.Replace(join("6 seconds"), "c.w", "c.typo", 1), statement.Undecided},
		{"a misspelled source in a join", "b", storedJoin, "as " + strings.Replace(join("6 seconds"), "join c", "join typo c", 1), statement.Undecided},
	} {
		if got := shape.Compare(statement.Edit{Name: test.name, Stored: test.stored, Desired: test.desired}); got.Action != test.want {
			t.Errorf("%s: got %+v, want %s", test.what, got, test.want)
		}
	}
	got := shape.Recreate(statement.Edit{Name: "b", Stored: storedFilter, Desired: "as " + filter}, "it is tainted")
	if _, detail := got.Message(); got.Action != statement.Replace || !strings.Contains(detail, "it is tainted") || !strings.Contains(detail, "offsets_reset") {
		t.Errorf("Recreate gives %+v", got)
	}
}

func TestSelectLeavesTheRestAlone(t *testing.T) {
	const stored = "CREATE TABLE T WITH (KAFKA_TOPIC='other', PARTITIONS=3, REPLICAS=1, VALUE_FORMAT='AVRO') AS SELECT A.K K, COUNT(*) N FROM A A GROUP BY A.K EMIT CHANGES;"
	if !bare.Matches("t", "select k, count(*) as n from a group by k", stored) || bare.Matches("t", "select k, count(v) as n from a group by k", stored) {
		t.Error("not just the query is compared")
	}
}

func TestConnectorTextIsNeverTakenFromTheServer(t *testing.T) {
	const stored = "CREATE SINK CONNECTOR C WITH ('password'='hunter2');"
	if got := (statement.Shape{Kind: identity.Connector}).Refresh("", "", "", stored) + statement.Storable(stored); got != "" {
		t.Errorf("got %q", got)
	}
	for _, garbled := range []string{"CREATE SINK CONNECTOR C WITH ('password'='hunter2' ??);", "create source connector c with ('password'='hunter2"} {
		if got := whole.Refresh("", "", "", garbled) + statement.Storable(garbled); got != "" {
			t.Errorf("got %q", got)
		}
	}
	if statement.Storable(storedFilter) != storedFilter {
		t.Error("a stream's text is not kept")
	}
}
