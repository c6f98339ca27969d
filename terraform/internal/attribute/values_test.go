package attribute_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

func TestValidatePlacesErrorsInTheAttribute(t *testing.T) {
	for text, place := range map[string]string{
		"as select from a":                      "1:11: ",
		"as select *\nfrom a where 'hunter2' =": "2:25: ",
		"as select * from a;\n drop stream a":   "2:2: ",
	} {
		_, err := afterName.Validate(text)
		if err == nil || !strings.HasPrefix(err.Error(), place) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Validate(%q) = %v, want an error at %s", text, err, place)
		}
	}
}

func TestNamesAndIDsAreReadAsInKSQL(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{{"orders", "`ORDERS`", true}, {"orders", "`orders`", false}, {"", "", false}, {"a b", "a b", false}} {
		if got := attribute.SameName(test.a, test.b); got != test.same {
			t.Errorf("SameName(%q, %q) = %v", test.a, test.b, got)
		}
	}
	for id, want := range map[string]string{
		"orders": "stream:ORDERS", "stream:orders": "stream:ORDERS", "`a-b`": "stream:`a-b`", "source:a": "stream:A",
		"table:orders": "", "prod_/stream:A": "", "": "",
	} {
		if key, err := attribute.ParseID(identity.Stream, id); key.String() != want || (err == nil) != (want != "") {
			t.Errorf("ParseID(%q) = %v, %v; want %q", id, key, err, want)
		}
	}
}

func TestValidateWarnsOnlyOfWhatNoCatalogCouldCure(t *testing.T) {
	for text, want := range map[string]int{
		"as select * from elsewhere":                            0,
		"(p point) with (kafka_topic='t', value_format='json')": 0,
		"(a int) with (kafka_topic='t', value_format='JSNO')":   1,
	} {
		if notes, err := afterName.Validate(text); err != nil || len(notes) != want {
			t.Errorf("%s gives %v, %v", text, notes, err)
		}
	}
}

func TestADigestShowsWhetherSecretsHaveChanged(t *testing.T) {
	secrets := map[string]string{"a": "bc"}
	digest, err := attribute.DigestSecrets(secrets)
	again, _ := attribute.DigestSecrets(secrets)
	if err != nil || digest == again {
		t.Fatalf("got %q twice, %v", digest, err)
	}
	for _, test := range []struct {
		digest  string
		secrets map[string]string
		want    string
	}{
		// From Python's hashlib.pbkdf2_hmac: the format must not move.
		{"v1:SALTSALTSALTSALT:7e175b5be70c2efda7598d88dc029801b73855002f301a34329f4163f2d34191", secrets, "keep"},
		{digest, map[string]string{"ab": "c"}, "replace"},
		{digest, nil, "replace"},
		{"", nil, "keep"},
		{"", secrets, "record"},
		{"v2:a:b", secrets, "doubt"},
	} {
		if got := answer(attribute.CompareSecrets(test.digest, test.secrets), nil); got != test.want {
			t.Errorf("CompareSecrets(%q, %v) = %s, want %s", test.digest, test.secrets, got, test.want)
		}
	}
}
