package attribute

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// These are a stored format: other values need another version.
const (
	digestVersion    = "v1"
	digestIterations = 600_000
)

// DigestSecrets returns what may be kept in state to notice that secrets change:
// "v1:", a random salt, ":" and their PBKDF2-SHA-256 hash. It is slow on purpose,
// since anyone who reads the state can test guesses against it.
func DigestSecrets(secrets map[string]string) (string, error) { return digest(rand.Text(), secrets) }

func digest(salt string, secrets map[string]string) (string, error) {
	var text []byte
	for _, key := range slices.Sorted(maps.Keys(secrets)) {
		text = fmt.Appendf(text, "%d:%s%d:%s", len(key), key, len(secrets[key]), secrets[key])
	}
	iterations := digestIterations
	if len(secrets) == 0 {
		iterations = 1 // there is nothing to guess
	}
	hash, err := pbkdf2.Key(sha256.New, string(text), []byte(salt), iterations, sha256.Size)
	if err != nil {
		return "", err
	}
	return digestVersion + ":" + salt + ":" + hex.EncodeToString(hash), nil
}

// CompareSecrets says what a connector needs where only ksqlDB can be asked, given the
// digest in state, which an import lacks, and the secrets in the configuration.
func CompareSecrets(stored string, secrets map[string]string) Change {
	const subject = "the connector's secrets"
	parts := strings.Split(stored, ":")
	switch {
	case stored == "" && len(secrets) == 0:
		return Change{}
	case stored == "":
		return Record(subject, "it never reveals them, and the state has no digest of them")
	case len(parts) != 3 || parts[0] != digestVersion:
		return Doubt(subject, "their digest is in a format that this release does not know")
	}
	again, err := digest(parts[1], secrets)
	if err != nil {
		return Doubt(subject, err.Error())
	}
	if subtle.ConstantTimeCompare([]byte(again), []byte(stored)) == 1 {
		return Change{}
	}
	return Change{Replace, []Note{{"A connector needs a replacement", "Reason: " + SecretChanges + "."}}}
}

// SecretChanges is why a connector with other secrets is replaced.
const SecretChanges = "a secret changes, and ksqlDB cannot change a connector in place"

// AddSecrets adds settings to a CREATE CONNECTOR. Errors name keys, but never a value.
func AddSecrets(connector *ast.Node, secrets map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(secrets)) {
		if connector.Property(key) != nil {
			return fmt.Errorf("%q is both a setting and a secret", key)
		}
		connector.SetProperty(key, ast.String, secrets[key])
	}
	return nil
}
