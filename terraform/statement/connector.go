package statement

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// ConnectorClass is the one setting of a connector that a server reveals.
const ConnectorClass = "connector.class"

// SameClass reports whether two names may stand for one connector class. Kafka
// Connect takes a class without its package, and without "Connector" at its end.
func SameClass(a, b string) bool {
	if strings.Contains(a, ".") && strings.Contains(b, ".") {
		return a == b
	}
	alias := func(class string) string {
		return strings.TrimSuffix(class[strings.LastIndex(class, ".")+1:], "Connector")
	}
	return alias(a) == alias(b)
}

// Connector returns the CREATE CONNECTOR for a name as in KSQL and a map of
// settings. Keys and values stay text.
func Connector(name string, source bool, settings map[string]string) (string, error) {
	exact, err := ast.ParseName(name)
	if err != nil {
		return "", fmt.Errorf("the name: %w", err)
	}
	if len(settings) == 0 {
		return "", errors.New("a connector needs at least one setting")
	}
	statement := ast.NewNode(ast.CreateConnector, exact, ast.NewNode(ast.Properties, "", properties(settings)...))
	if source {
		statement.Flags = ast.SourceFlag
	}
	return statement.String() + ";", nil
}

// WithSecrets returns a CREATE CONNECTOR with secrets added to its settings. The
// result is for the server alone. Errors name keys, but never a value.
func WithSecrets(createConnector string, secrets map[string]string) (string, error) {
	statement, err := Shape{Kind: identity.Connector}.parse("", createConnector)
	if err != nil {
		return "", err
	}
	settings := slices.Collect(statement.First.Children())
	for _, setting := range settings {
		if _, both := secrets[setting.Text()]; both {
			return "", fmt.Errorf("%q is both a setting and a secret", setting.Text())
		}
	}
	statement.First.SetChildren(append(settings, properties(secrets)...)...)
	return statement.String() + ";", nil
}

func properties(settings map[string]string) (nodes []*ast.Node) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		nodes = append(nodes, ast.NewNode(ast.Property, key, ast.NewNode(ast.String, settings[key])))
	}
	return nodes
}

// Storable returns a server's text if it may be kept in state, and "" for a
// connector's, which some servers report with its secrets.
func Storable(stored string) string {
	const head = len([...]string{"CREATE", "SINK", "CONNECTOR"})
	file, tokens, err := ast.Tokens(stored)
	if err != nil && strings.Contains(strings.ToUpper(stored), "CONNECTOR") {
		return ""
	}
	tokens = slices.DeleteFunc(tokens, func(t ast.Token) bool { return t.Class == ast.CommentToken })
	if len(tokens) >= head && strings.EqualFold(file.Text[tokens[head-1].Span.Start:tokens[head-1].Span.End], "CONNECTOR") {
		return ""
	}
	return stored
}
