package identity_test

import (
	"errors"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/corpus"
)

// Users store fingerprints: if one of these moves, the version must move too.
// Each is the SHA-256, or HMAC, of "v1", a line feed and the canonical text.
func TestFingerprintFormat(t *testing.T) {
	for _, test := range []struct {
		sql  string
		want identity.Fingerprint
	}{
		{"create or replace stream a (k varchar key, v int) with (value_format='json', kafka_topic='t');", "v1:c818d16e1c9e86678dada7ddf8615dc2b2150e81be4f5414939283f3a12ab251"},
		{"create table t as select a.k, count(*) as n from a where (v != 1) group by k", "v1:18cbc4639524329b14da68c41bc6136b9526289b03a452cc7295c6a3210c5e57"},
		{"create type t as array<int>", "v1:561d94714addaade5f12b9c1a973366fbca182e85f114220651ee69ea13c5e2e"},
		{"insert into b select * from a", "v1:9eedb55a3f265f6d7dd8615f34c13ae324c9df2be619ed394f2029c26f0cfc54"},
		{"create sink connector c with ('tasks.max'=1)", "v1:adf88a5063ec5fba62f96f06984f4f9b801cb8a8bd2890f37980a5c9b8629d89"},
	} {
		if got, err := identity.KeyedFingerprintOf(test.sql, []byte("secret")); got != test.want {
			t.Errorf("%s: got %s, %v", test.sql, got, err)
		}
	}
}

func TestOnlyDefinitionsHaveFingerprints(t *testing.T) {
	const connector = "CREATE SINK CONNECTOR c WITH ('password'='x')"
	if _, err := identity.FingerprintOf(connector); !errors.Is(err, identity.ErrNeedsSecret) {
		t.Errorf("with no secret: %v", err)
	}
	if _, err := identity.KeyedFingerprintOf(connector, []byte{}); !errors.Is(err, identity.ErrNeedsSecret) {
		t.Errorf("with an empty secret: %v", err)
	}
	if got, err := identity.FingerprintOf("DROP STREAM a"); err == nil {
		t.Errorf("a DROP: %s", got)
	}
}

func TestAlterIsFoldedIn(t *testing.T) {
	altered := must(identity.FingerprintOf("CREATE STREAM a (x INT) WITH (kafka_topic='t'); ALTER STREAM a ADD COLUMN y INT;"))
	if altered != must(identity.FingerprintOf("CREATE STREAM a (x INT, y INT) WITH (kafka_topic='t')")) {
		t.Error("the fingerprints differ")
	}
}

func TestRecordedEdits(t *testing.T) {
	for _, file := range []string{"pairs.jsonl", "traps.jsonl"} {
		edits, changes := 0, 0
		for _, pair := range corpus.Rows[corpus.Pair](t, file) {
			key, fingerprint := must(identity.KeyOf(pair.Old)), must(identity.FingerprintOf(pair.Old))
			if key.Name != pair.Name || must(identity.KeyOf(pair.Stored)) != key {
				t.Errorf("%s: the key %v is not that of %s or its echo", pair.ID, key, pair.Name)
			}
			for _, edit := range pair.Edits {
				edits++
				edited := must(identity.KeyOf(edit.New))
				if edited.Slot() != key.Slot() || must(identity.KeyOf(edit.Stored)) != edited {
					t.Errorf("%s, %s: the key moved from %v to %v, or in the echo", pair.ID, edit.Edit, key, edited)
				}
				if edit.Verdict == "same" {
					continue
				}
				changes++
				if must(identity.FingerprintOf(edit.New)) == fingerprint {
					t.Errorf("%s, %s: the fingerprint stayed", pair.ID, edit.Edit)
				}
			}
		}
		t.Logf("%s: %d edits, of which %d real changes", file, edits, changes)
	}
}

func TestKeysSurviveEchoesOfEveryVersion(t *testing.T) {
	for _, file := range []string{"published.jsonl", "tutorials.jsonl"} {
		compared := 0
		for _, run := range corpus.Rows[corpus.Run](t, file) {
			for _, statement := range run.Statements {
				written, err := identity.KeyOf(statement.Written)
				stored, storedErr := identity.KeyOf(statement.Stored)
				if err != nil || storedErr != nil {
					continue // it needs its run's variables or version
				}
				compared++
				if written != stored {
					t.Errorf("%v became %v:\n%s\n%s", written, stored, statement.Written, statement.Stored)
				}
			}
		}
		t.Logf("%s: %d echoes", file, compared)
		if compared == 0 {
			t.Error("nothing was compared")
		}
	}
}

func BenchmarkFingerprintOf(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		must(identity.FingerprintOf(benchmarked))
	}
}
