package identity

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/pool"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Fingerprint is a digest of a canonical definition, as "v1:" and 64 hex digits.
// Two fingerprints of one version are equal exactly when the definitions are
// the same without a catalog.
type Fingerprint string

// fingerprintVersion moves whenever some definition's canonical text does.
const fingerprintVersion = "v1"

// ErrNeedsSecret means that a connector was to be fingerprinted without a
// secret. A plain digest would let anyone test guesses at its passwords.
var ErrNeedsSecret = errors.New("a connector has a fingerprint only under a secret")

// FingerprintOf returns the fingerprint of one definition. It fails with
// [ErrNeedsSecret] for a connector; see [KeyedFingerprintOf].
func FingerprintOf(sql string, opts ...syntax.Option) (Fingerprint, error) {
	return KeyedFingerprintOf(sql, nil, opts...)
}

// KeyedFingerprintOf is [FingerprintOf], but gives a connector an HMAC under
// secret. The fingerprints of other objects do not depend on secret.
func KeyedFingerprintOf(sql string, secret []byte, opts ...syntax.Option) (Fingerprint, error) {
	return withStatement(sql, opts, func(statement *syntax.Node) (Fingerprint, error) {
		return FingerprintOfTree(statement, secret)
	})
}

// FingerprintOfTree is [KeyedFingerprintOf] for the tree of a definition, as
// normalize.Definition leaves it.
func FingerprintOfTree(statement *syntax.Node, secret []byte) (Fingerprint, error) {
	switch statement.Kind {
	case syntax.CreateStream, syntax.CreateTable, syntax.CreateType, syntax.InsertInto:
		secret = nil
	case syntax.CreateConnector:
		if len(secret) == 0 {
			return "", ErrNeedsSecret
		}
	default:
		return "", errors.New("only a CREATE or an INSERT INTO ... SELECT has a fingerprint")
	}
	sum := digest(statement, secret)
	var text [len(fingerprintVersion) + 1 + 2*sha256.Size]byte
	hex.Encode(text[copy(text[:], fingerprintVersion+":"):], sum[:])
	return Fingerprint(text[:]), nil
}

var buffers pool.Pool[[]byte]

// digest hashes the version, a line feed and the canonical text of n.
func digest(n *syntax.Node, secret []byte) (sum [sha256.Size]byte) {
	size := int(n.Span.End - n.Span.Start)
	buffer := buffers.Get(size)
	*buffer = syntax.Printer{}.Append(append(slices.Grow((*buffer)[:0], size), fingerprintVersion+"\n"...), n)
	if secret == nil {
		sum = sha256.Sum256(*buffer)
	} else {
		mac := hmac.New(sha256.New, secret)
		mac.Write(*buffer)
		copy(sum[:], mac.Sum(nil))
	}
	buffers.Put(buffer, max(cap(*buffer), size))
	return sum
}
