package statement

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

	"github.com/ksqldiff/ksqldiff/diff"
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

// CompareSecrets decides what a connector needs, given the digest in state and
// the secrets in the configuration: [Keep], [Replace] or, where there is no digest
// to compare with, as after an import, [Record].
func CompareSecrets(stored string, secrets map[string]string) Decision {
	parts := strings.Split(stored, ":")
	if stored == "" && len(secrets) == 0 {
		return Decision{Action: Keep}
	} else if stored == "" {
		return Decision{Action: Record, Reason: "the server never reveals a connector's secrets, and the state has no digest of them"}
	} else if len(parts) != 3 || parts[0] != digestVersion {
		return Decision{Action: Undecided, Reason: "the digest of the secrets is in a format that this release does not know"}
	}
	again, err := digest(parts[1], secrets)
	if err != nil {
		return Decision{Action: Undecided, Reason: err.Error()}
	}
	if subtle.ConstantTimeCompare([]byte(again), []byte(stored)) == 1 {
		return Decision{Action: Keep}
	}
	return Decision{
		Action: Replace, Reason: "a secret changes, and ksqlDB cannot change a connector in place",
		Hazards: []diff.Hazard{{Code: diff.OffsetsReset, Message: "The connector starts afresh, and may skip records or deliver them twice."}},
	}
}
