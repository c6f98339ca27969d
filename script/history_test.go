package script_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/script"
)

// migrations reads each text as a file of its own: V1.sql, V2.sql and so on.
func migrations(texts ...string) *script.Script {
	var files []script.File
	for i, text := range texts {
		files = append(files, script.File{Name: fmt.Sprintf("V%d.sql", i+1), Text: text})
	}
	return must(script.ParseFiles(files))
}

func TestTerminateOfAServersID(t *testing.T) {
	const (
		edited = "INSERT INTO A SELECT * FROM C WHERE X > 1 EMIT CHANGES;"
		other  = "INSERT INTO A SELECT * FROM E EMIT CHANGES;"
		stop   = "TERMINATE INSERTQUERY_2;"
	)
	for name, test := range map[string]struct{ first, second, want, codes string }{
		"the edited INSERT replaces the only one":       {insert, stop + edited, edited, ""},
		"the edited INSERT replaces that with its ends": {insert + other, stop + edited, other + edited, ""},
		"as many as there are INSERTs stop them all":    {insert + other, stop + "TERMINATE INSERTQUERY_9;", "", ""},
		"one with a QUERY_ID is not meant":              {insert + named, stop, named, ""},
		"one of two is in doubt":                        {insert + other, stop, insert + other, "ambiguous_terminate"},
		"a later DROP explains it":                      {declaredE + insert + other, stop + "DROP STREAM e;", insert, ""},
		"the ID of a CREATE's query changes nothing":    {b + insert, "TERMINATE CSAS_B_1;", b + insert, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := migrations(test.first, test.second)
			expect(t, definitions(s), test.want)
			expect(t, codes(s), test.codes)
		})
	}
}

const declaredE = "CREATE STREAM E (X INTEGER)" + with

func removals(s *script.Script) string {
	var all []string
	for _, removal := range s.History.Removals {
		all = append(all, fmt.Sprint(removal.Key, " at ", removal.By.Position()))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestRemovalsNameTheStatementThatEndedAnObject(t *testing.T) {
	for name, test := range map[string]struct{ first, second, want string }{
		"a later DROP":                   {a, "\nDROP STREAM a;", "stream:A at V2.sql:2:1"},
		"a DROP of what is not defined":  {a, "DROP TABLE heavy;", "table:HEAVY at V2.sql:1:1"},
		"a CREATE undoes it":             {a, "DROP STREAM a;" + a, ""},
		"so does one of the other kind":  {a, "DROP STREAM a; CREATE TABLE a AS SELECT * FROM t;", ""},
		"a TERMINATE":                    {named, "TERMINATE q;", "insert:Q at V2.sql:1:1"},
		"a DROP ends the INSERT into it": {a + named, "DROP STREAM a;", "insert:Q at V2.sql:1:1, stream:A at V2.sql:1:1"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, removals(migrations(test.first, test.second)), test.want) })
	}
}

func TestDeleteTopicIsRememberedThoughTheCreateIsRepeated(t *testing.T) {
	s := migrations(a+b, "DROP STREAM b;\nDROP STREAM a DELETE TOPIC;"+a)
	expect(t, definitions(s), a)
	if all := s.History.TopicDeletions; len(all) != 1 || all[0].By.Position().String() != "V2.sql:2:1" {
		t.Errorf("got %v", all)
	}
}

func TestAlterLeavesRegistryColumnsToBeInferred(t *testing.T) {
	for _, columns := range []string{"", "(k INT KEY)"} {
		s := must(script.Parse("CREATE STREAM s " + columns + " WITH (kafka_topic='s', value_format='AVRO');" +
			"ALTER STREAM s ADD COLUMN dock STRING; ALTER STREAM s ADD COLUMN bay INT;"))
		create := s.Definitions[0].Statement
		if !create.Infers(property.Value) {
			t.Errorf("%s no longer infers its values", create)
		}
		expect(t, create.Alteration().String(), "ALTER STREAM S ADD COLUMN DOCK STRING, ADD COLUMN BAY INTEGER")
	}
}

func TestAnEarlierStatementKeepsTheColumnsThatItSaw(t *testing.T) {
	const alter = "ALTER STREAM a ADD COLUMN ssn STRING;"
	for name, test := range map[string]struct{ text, want string }{
		"a * before an ALTER":             {a + b + alter, a},
		"a * after an ALTER":              {a + alter + b, ""},
		"a * before two ALTERs":           {a + b + alter + "ALTER STREAM a ADD COLUMN z INT;", a},
		"a * before an OR REPLACE":        {a + b + "CREATE OR REPLACE STREAM a (x INT, y INT)" + with, a},
		"named columns need nothing":      {a + "CREATE STREAM b AS SELECT x FROM a;" + alter, ""},
		"an INSERT INTO the altered sink": {a + insert + alter, a},
	} {
		t.Run(name, func(t *testing.T) {
			s, got := must(script.Parse(test.text)), ""
			if seen, amended := s.History.Saw[s.Definitions[1].Statement.Node]["A"]; amended {
				got = seen.String() + ";"
			}
			expect(t, got, test.want)
		})
	}
}

func TestRowsBelongToTheLatestCreate(t *testing.T) {
	s := must(script.Parse(a + "INSERT INTO a VALUES (1); DROP STREAM a;" + a +
		"INSERT INTO a VALUES (2); INSERT INTO a (x) VALUES (3);"))
	expect(t, fmt.Sprint(s.History.Rows), "map[A:[INSERT INTO A VALUES (2) INSERT INTO A (X) VALUES (3)]]")
}

func TestAnAssertStandsBeforeTheNextDefinition(t *testing.T) {
	s := must(script.Parse(b + "ASSERT TOPIC 't' TIMEOUT 20 SECONDS; ASSERT SCHEMA SUBJECT 't-value';" + a + declaredE +
		"ASSERT NOT EXISTS TOPIC 'old';"))
	var next []identity.Key
	for _, assert := range s.History.Asserts {
		next = append(next, assert.Next)
	}
	if want := []identity.Key{identity.SourceSlot("A"), identity.SourceSlot("A"), {}}; !slices.Equal(next, want) {
		t.Errorf("got %v, want %v", next, want)
	}
}

func TestASetThatChangesWhatIsBuiltChangesTheFingerprint(t *testing.T) {
	const (
		unwrap = "SET 'ksql.persistence.wrap.single.values'='false';"
		two    = "CREATE STREAM a (x INT, y INT)" + with
	)
	fingerprint := func(text string) identity.Fingerprint {
		return must(must(script.Parse(text)).Definitions[0].Fingerprint(nil))
	}
	for name, test := range map[string]struct {
		set, create string
		changes     bool
	}{
		"wrapping of one value":       {unwrap, a, true},
		"wrapping of a query's value": {unwrap, b, true},
		"wrapping of two values":      {unwrap, two, false},
		"wrapping that is unset":      {unwrap + "UNSET 'ksql.persistence.wrap.single.values';", a, false},
		"the default value format":    {"SET 'ksql.persistence.default.format.value'='AVRO';", a, true},
		"the default key format":      {"SET 'ksql.persistence.default.format.key'='JSON';", a, true},
		"the topic prefix":            {"SET 'ksql.output.topic.name.prefix'='app.';", b, true},
		"where a query starts":        {"SET 'auto.offset.reset'='earliest';", b, false},
	} {
		if changes := fingerprint(test.set+test.create) != fingerprint(test.create); changes != test.changes {
			t.Errorf("%s: the fingerprint changes: %v", name, changes)
		}
	}
}
