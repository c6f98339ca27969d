package identity

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
)

// String returns the key as [cluster/]kind:name[#query], for instance
// stream:ORDERS or prod_/table:`by-day`. [ParseKey] reads it back. The zero Key
// is "".
func (k Key) String() string {
	if k == (Key{}) {
		return ""
	}
	// This rule is not ast.QuoteName's: stored keys must not change when
	// ksqlDB reserves another word.
	name := k.Name
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isPlain(r) }) {
		name = "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	text := string(k.Kind) + ":" + name
	if k.Cluster != "" {
		text = url.QueryEscape(k.Cluster) + "/" + text
	}
	if k.Query != "" {
		text += "#" + k.Query
	}
	return text
}

func isPlain(r rune) bool { return 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' }

// ParseKey reads what [Key.String] writes. The name is read as in KSQL, so
// stream:orders is stream:ORDERS. A name alone, as older providers stored it,
// gives a key of kind [Source].
func ParseKey(text string) (Key, error) {
	key := Key{Kind: Source}
	prefix, name, hasKind := strings.Cut(text, ":")
	if !hasKind || strings.ContainsAny(prefix, "`\"") {
		name = text
	} else if err := key.readPrefix(prefix); err != nil {
		return Key{}, err
	}
	if at := len(name) - definition.QueryDigestLength - 1; key.Kind == Insert && at > 0 && name[at] == '#' &&
		strings.Trim(name[at+1:], "0123456789abcdef") == "" {
		name, key.Query = name[:at], name[at+1:]
	}
	var err error
	if key.Name, err = readName(name); err != nil {
		return Key{}, fmt.Errorf("the key has no valid name: %w", err)
	}
	if key.Kind == Type || key.Kind == Insert && key.Query == "" { // these ignore case even when quoted
		key.Name = strings.ToUpper(key.Name)
	}
	return key, nil
}

func (k *Key) readPrefix(prefix string) (err error) {
	if cluster, kind, scoped := strings.Cut(prefix, "/"); scoped {
		if k.Cluster, err = url.QueryUnescape(cluster); err != nil {
			return fmt.Errorf("the key has no valid cluster: %w", err)
		}
		prefix = kind
	}
	k.Kind = Kind(strings.ToLower(prefix))
	switch k.Kind {
	case Stream, Table, Source, Type, Connector, Insert:
		return nil
	}
	return errors.New("a key's kind is stream, table, source, type, connector or insert")
}

// readName reads a name as KSQL does, but also takes a bare reserved word, and
// a bare name with hyphens, which can only have been created quoted.
func readName(text string) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "" || strings.ContainsFunc(text, func(r rune) bool { return !isPlain(r) && r != '-' && (r < 'a' || r > 'z') }):
		return ast.ParseName(text)
	case strings.Contains(text, "-"):
		return text, nil
	}
	return strings.ToUpper(text), nil
}

// MarshalText returns [Key.String].
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what [Key.MarshalText] writes.
func (k *Key) UnmarshalText(text []byte) (err error) {
	*k = (Key{})
	if len(text) > 0 {
		*k, err = ParseKey(string(text))
	}
	return err
}
