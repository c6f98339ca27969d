package identity

import (
	"errors"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Fingerprint is a digest of a canonical definition, as "v1:" and 64 hex digits.
// Two fingerprints of one version are equal exactly when the definitions are
// the same without a catalog.
type Fingerprint string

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
	return withStatement(sql, opts, func(statement *ast.Node, settings map[string]string) (Fingerprint, error) {
		switch {
		case !statement.Kind.Defines():
			return "", errors.New("only a CREATE or an INSERT INTO ... SELECT has a fingerprint")
		case statement.Kind != ast.CreateConnector:
			return Fingerprint(definition.Fingerprint(statement, settings, nil)), nil
		case len(secret) == 0:
			return "", ErrNeedsSecret
		}
		return Fingerprint(definition.Fingerprint(statement, settings, secret)), nil
	})
}
