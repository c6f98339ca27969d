package statement_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

func TestSecretsStayText(t *testing.T) {
	const awkward = "x'); DROP STREAM a; --\n"
	plain, err := statement.Connector("out", false, map[string]string{"topics": "a", "it's": "1"})
	if err != nil {
		t.Fatal(err)
	}
	merged, err := statement.WithSecrets(plain, map[string]string{"password": awkward})
	if err != nil {
		t.Fatal(err)
	}
	tree, err := ast.Parse(merged)
	if err != nil || len(tree.Statements) != 1 {
		t.Fatalf("%s: %v", merged, err)
	}
	for key, want := range map[string]string{"password": awkward, "topics": "a", "it's": "1"} {
		if p := tree.Statements[0].Property(key); p == nil || p.First.Text() != want {
			t.Errorf("%s lacks %s", merged, key)
		}
	}
	if _, err := statement.WithSecrets(plain, map[string]string{"topics": "hunter2"}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a key on both sides gives %v", err)
	}
}

func TestCompareSecrets(t *testing.T) {
	secrets := map[string]string{"a": "bc"}
	digest, err := statement.DigestSecrets(secrets)
	again, _ := statement.DigestSecrets(secrets)
	if err != nil || digest == again {
		t.Fatalf("got %q twice, %v", digest, err)
	}
	for _, test := range []struct {
		digest  string
		secrets map[string]string
		want    statement.Action
	}{
		{digest, secrets, statement.Keep},
		// From Python's hashlib.pbkdf2_hmac: the format must not move.
		{"v1:SALTSALTSALTSALT:7e175b5be70c2efda7598d88dc029801b73855002f301a34329f4163f2d34191", secrets, statement.Keep},
		{digest, map[string]string{"ab": "c"}, statement.Replace},
		{digest, nil, statement.Replace},
		{"", nil, statement.Keep},
		{"", secrets, statement.Record},
		{"v2:a:b", secrets, statement.Undecided},
	} {
		if got := statement.CompareSecrets(test.digest, test.secrets); got.Action != test.want {
			t.Errorf("CompareSecrets(%q, %v) = %+v, want %s", test.digest, test.secrets, got, test.want)
		}
	}
}

func TestSameClass(t *testing.T) {
	const full = "org.apache.kafka.connect.file.FileStreamSinkConnector"
	for class, want := range map[string]bool{
		full: true, "FileStreamSinkConnector": true, "FileStreamSink": true,
		"FileStreamSource": false, "com.example.FileStreamSinkConnector": false,
	} {
		if got := statement.SameClass(class, full); got != want {
			t.Errorf("%s gives %v", class, got)
		}
	}
}
