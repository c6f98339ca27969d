package attribute

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// ValidateName reports whether text is one name, bare or quoted.
func ValidateName(text string) ([]Note, error) {
	if _, err := ast.ParseName(text); err != nil {
		return nil, fmt.Errorf("%w (a name that is a reserved word, or has other characters than letters, "+
			"digits and _, goes in backticks)", err)
	}
	return nil, nil
}

// SameName reports whether two texts are the same name: orders and `ORDERS` are,
// but orders and `orders` are not. What is no name is the same as nothing.
func SameName(a, b string) bool {
	first, err := ast.ParseName(a)
	second, otherErr := ast.ParseName(b)
	return err == nil && otherErr == nil && first == second
}

// ParseID returns the key that a resource ID, an import ID or an identity's name
// stands for. It takes a key such as stream:ORDERS, or a name alone, in any spelling.
func ParseID(kind identity.Kind, id string) (identity.Key, error) {
	if name, err := ast.ParseName(id); err == nil {
		return identity.Key{Kind: kind, Name: name}, nil
	}
	key, err := identity.ParseKey(id)
	switch {
	case err != nil:
		return identity.Key{}, fmt.Errorf("expected a name, in backticks if it needs them, or %s:NAME: %w", kind, err)
	case key.Kind != kind && (key.Kind != identity.Source || !kind.IsSource()):
		return identity.Key{}, fmt.Errorf("expected an ID of kind %s, but %s is of another", kind, key)
	case key.Cluster != "" || key.Query != "":
		return identity.Key{}, fmt.Errorf("expected just a kind and a name, but %s has more", key)
	}
	return identity.Key{Kind: kind, Name: key.Name}, nil
}

// NameOf returns a key's name as KSQL writes it, which [ParseID] reads back.
func NameOf(key identity.Key) string { return ast.QuoteName(key.Name) }
