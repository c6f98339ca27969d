package attribute_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/ksqltest"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

const (
	storedHead = "CREATE STREAM B WITH (CLEANUP_POLICY='delete', KAFKA_TOPIC='B', PARTITIONS=1, REPLICAS=1, " +
		"RETENTION_MS=604800000) AS "
	storedFilter = storedHead + "SELECT\n  A.K K,\n  A.V V\nFROM A A\nWHERE (A.V = 'ok')\nEMIT CHANGES;"
	storedJoin   = storedHead + "SELECT\n  A.K K,\n  C.W W\nFROM A A\n" +
		"INNER JOIN C C WITHIN 5 SECONDS ON ((A.K = C.K))\nEMIT CHANGES;"
	filter = "select k, v from a where v = 'ok'"
)

func join(within string) string {
	return "select a.k as k, c.w as w from a join c within " + within + " on a.k = c.k"
}

// eachForm runs a test with a function that writes a SELECT in the form.
func eachForm(t *testing.T, test func(t *testing.T, shape attribute.Shape, write func(string) string)) {
	for name, form := range map[string]struct {
		shape attribute.Shape
		head  string
	}{"whole": {whole, "create stream b as "}, "after name": {afterName, "as "}, "select": {bare, ""}} {
		t.Run(name, func(t *testing.T) { test(t, form.shape, func(query string) string { return form.head + query }) })
	}
}

var (
	whole     = attribute.Shape{}
	afterName = attribute.Shape{Form: attribute.AfterName, Kind: identity.Stream}
	bare      = attribute.Shape{Form: attribute.Select}
)

// answer names what a plan would show: keep, record, update, doubt, replace or error.
func answer(change attribute.Change, err error) string {
	said := fmt.Sprint(change.Notes)
	switch {
	case err != nil:
		return "error"
	case strings.Contains(said, "cannot confirm"):
		return "record"
	case strings.Contains(said, "may not be possible"):
		return "doubt"
	}
	return [...]string{"keep", "update", "replace"}[change.Effect]
}

func TestAnEditIsJudgedWithAndWithoutTheServersText(t *testing.T) {
	eachForm(t, func(t *testing.T, shape attribute.Shape, write func(string) string) {
		for _, test := range []struct{ name, prior, stored, desired, want string }{
			{"reformat", filter, storedFilter, "SELECT `K`,\n v -- why\nFROM a WHERE (v='ok') EMIT CHANGES;\n", "keep"},
			{"literal", filter, storedFilter, "select k, v from a where v = 'OK'", "update"},
			{"appended column", filter, storedFilter, "select k, v, n from a where v = 'ok'", "update"},
			{"removed column", filter, storedFilter, "select k from a where v = 'ok'", "replace"},
			{"other source", filter, storedFilter, "select k, v from z where v = 'ok'", "doubt"},
			{"hidden line", filter, storedFilter, "select k, v from a\n--\nwhere v = 'ok'", "error"},
			{"join", join("5 seconds"), storedJoin, join("6 seconds"), "replace"},
			{"edit that the server hides", join("5  seconds"), storedJoin, join("(5 seconds, 5 minutes)"), "replace"},
			{"unparsable", filter, storedFilter, "select from", "doubt"},
		} {
			for _, stored := range []string{test.stored, ""} {
				e := attribute.Edit{Name: "b", Prior: write(test.prior), Stored: stored, Desired: write(test.desired)}
				if got := answer(shape.Compare(e)); got != test.want {
					t.Errorf("%s, stored text known %v: got %s, want %s", test.name, stored != "", got, test.want)
				}
			}
		}
	})
}

func TestRefreshKeepsTheUsersTextUntilTheServerDrifts(t *testing.T) {
	eachForm(t, func(t *testing.T, shape attribute.Shape, write func(string) string) {
		if got := shape.Refresh("b", write(filter), "", storedFilter); got != write(filter) {
			t.Errorf("the user's text became %q", got)
		}
		drifted := shape.Refresh("b", write(filter), storedFilter, strings.Replace(storedFilter, "'ok'", "'other'", 1))
		_, err := shape.Validate(drifted)
		if !strings.Contains(drifted, "'other'") || strings.Contains(drifted, "CLEANUP_POLICY") || err != nil {
			t.Errorf("after drift the text is %q", drifted)
		}
	})
}

func TestAnImportHidesNoEdit(t *testing.T) {
	eachForm(t, func(t *testing.T, shape attribute.Shape, write func(string) string) {
		for _, test := range []struct{ stored, desired, want string }{
			{storedFilter, filter, "keep"},
			{storedFilter, filter + " and k > 1", "update"},
			{storedJoin, join("5 seconds"), "keep"},
			{storedJoin, join("6 seconds"), "replace"},
			{storedJoin, join("(5 seconds, 5 minutes)"), "record"},
			{attribute.Terminated + storedFilter, filter, "update"},
		} {
			e := attribute.Edit{Name: "b", Stored: test.stored, Desired: write(test.desired)}
			e.Prior = shape.Refresh("b", "", "", test.stored)
			if got := answer(shape.Compare(e)); got != test.want {
				t.Errorf("%q after import: got %s, want %s", test.desired, got, test.want)
			}
		}
		// Other code may have put the server's whole text in state.
		if got := answer(
			shape.Compare(attribute.Edit{Name: "b", Prior: storedFilter, Desired: write(filter)}),
		); got != "keep" {
			t.Errorf("the server's own text in state gives %s", got)
		}
	})
}

func TestANewNameReplaces(t *testing.T) {
	for prefix, shape := range map[string]attribute.Shape{"as ": afterName, "": bare} {
		for _, stored := range []string{storedFilter, ""} {
			for name, want := range map[string]string{"B": "keep", "`b`": "replace"} {
				e := attribute.Edit{Name: name, PriorName: "b", Prior: prefix + filter, Stored: stored, Desired: prefix + filter}
				if got := answer(shape.Compare(e)); got != want {
					t.Errorf("%s %s, stored text known %v: got %s", name, prefix+filter, stored != "", got)
				}
			}
		}
	}
}

func TestUnreadableServerTextIsADoubtOnlyOnceItChanges(t *testing.T) {
	const garbled, written = "CREATE STREAM B AS SELECT A.1X 1X FROM A A;", "as select `1X` from a"
	for last, want := range map[string]string{garbled: "keep", storedFilter: "doubt"} {
		e := attribute.Edit{
			Name:    "b",
			Prior:   afterName.Refresh("b", written, last, garbled),
			Stored:  garbled,
			Desired: written,
		}
		if got := answer(afterName.Compare(e)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestACatalogMakesTheAnswerExact(t *testing.T) {
	server := ksqltest.NewServer()
	defer server.Close()
	if err := server.Exec(`
		create stream a (k int key, v string) with (kafka_topic='a', value_format='json', partitions=1, replicas=1);
		create stream c (k int key, w string) with (kafka_topic='c', value_format='json', partitions=1);`); err != nil {
		t.Fatal(err)
	}
	shape := afterName
	shape.Catalog = catalog.FromState(server.State())
	for _, test := range []struct{ what, name, stored, desired, want string }{
		{"a default written out", "b", storedFilter, "with (value_format='json', partitions=1) as " + filter, "keep"},
		{"partitions", "b", storedFilter, "with (partitions=4) as " + filter, "error"},
		{"partitions on another topic", "b", storedFilter, "with (partitions=4, kafka_topic='b2') as " + filter, "replace"},
		{"name", "z", storedFilter, "as " + filter, "replace"},
		{"a taken name", "c", storedFilter, "as " + filter, "error"},
		{"name and partitions", "z", storedFilter, "with (partitions=4, kafka_topic='B') as " + filter, "error"},
		{"name and a column that may be planned", "z", storedFilter, "as select k, later from a", "doubt"},
		{"a later source", "b", storedJoin, "as " + strings.Replace(join("6 seconds"), "join c", "join z c", 1), "doubt"},
	} {
		e := attribute.Edit{Name: test.name, Stored: test.stored, Desired: test.desired}
		if got := answer(shape.Compare(e)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.what, got, test.want)
		}
	}
}

func TestSelectLeavesTheRestAlone(t *testing.T) {
	const stored = "CREATE TABLE T WITH (KAFKA_TOPIC='other', PARTITIONS=3, REPLICAS=1, VALUE_FORMAT='AVRO') " +
		"AS SELECT A.K K, COUNT(*) N FROM A A GROUP BY A.K EMIT CHANGES;"
	if !bare.Matches("t", "select k, count(*) as n from a group by k", stored) ||
		bare.Matches("t", "select k, count(v) as n from a group by k", stored) {
		t.Error("not just the query is compared")
	}
}

func TestConnectorTextIsNeverTakenFromTheServer(t *testing.T) {
	const stored = "CREATE SINK CONNECTOR C WITH ('password'='hunter2');"
	if got := (attribute.Shape{Kind: identity.Connector}).Refresh(
		"",
		"",
		"",
		stored,
	) + attribute.Storable(
		stored,
	); got != "" {
		t.Errorf("got %q", got)
	}
	for _, garbled := range []string{
		"CREATE SINK CONNECTOR C WITH ('password'='hunter2' ??);", "create source connector c with ('password'='hunter2",
	} {
		if got := whole.Refresh("", "", "", garbled) + attribute.Storable(garbled); got != "" {
			t.Errorf("got %q", got)
		}
	}
	if attribute.Storable(storedFilter) != storedFilter {
		t.Error("a stream's text is not kept")
	}
}
