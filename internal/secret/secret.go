// Package secret keeps connector passwords and the like out of what is shown.
package secret

import (
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// Redacted stands in for a value that may be secret.
const Redacted = "[redacted]"

// harmless lists the connector settings whose values are shown. Most connectors
// hold a secret, under any name, so everything else is hidden.
var harmless = func() map[string]bool {
	keys := map[string]bool{}
	for key := range strings.FieldsSeq(`
		connector.class name tasks.max topics topics.regex kafka.topic topic.prefix
		key.converter value.converter key.converter.schemas.enable value.converter.schemas.enable
		input.data.format output.data.format mode insert.mode pk.mode auto.create auto.evolve
		batch.size poll.interval.ms errors.tolerance`) {
		keys[key] = true
	}
	return keys
}()

// InConnector reports whether a connector's property looks like a secret. It is for text
// that must go on working, where [Value] would hide too much.
func InConnector(property *ast.Node) bool {
	key, text := property.Text(), property.Operand().Text()
	fromProvider := strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") && strings.Count(text, "}") == 1
	if harmless[strings.ToLower(key)] || fromProvider {
		return false
	}
	return InSetting(key, text) || connectorName().MatchString(key) || !plainValue().MatchString(text) ||
		slices.ContainsFunc(longWord().FindAllString(text, -1), func(word string) bool {
			return strings.ContainsAny(word, "0123456789")
		})
}

var (
	connectorName = lazy.Regexp(`(?i)(^|[._-])(pass|pw|pin|sas|dsn)($|[._-])|keyfile|webhook|private|connection[._-]?string`)
	// Words, lists, patterns, and URLs with no user and no query.
	plainValue = lazy.Regexp(`^[\pL\pN\s_.,:/*+()\[\]{}$\\|^'-]*$`)
	// With a digit in it, this is more likely a token than a name.
	longWord = lazy.Regexp(`[A-Za-z0-9]{16,}`)
)

// Value returns a connector's property value as KSQL, redacted unless its key is
// known to be harmless.
func Value(property *ast.Node) string { return value(property).String() }

func value(property *ast.Node) *ast.Node {
	if harmless[strings.ToLower(property.Text())] {
		return property.Operand()
	}
	return ast.NewNode(ast.String, Redacted)
}

// Statement returns a statement that is safe to show: a connector's is copied
// with its values redacted, and any other is returned as it is.
func Statement(statement *ast.Node) *ast.Node {
	if statement.Kind != ast.CreateConnector {
		return statement
	}
	clone := statement.Clone()
	for property := range clone.Child(ast.Properties).Children() {
		property.SetOperand(value(property))
	}
	return clone
}
