package session

import (
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/secret"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// judgeConnector adds what only Terraform's state can tell of a connector. It returns what is
// needed if the planner finds nothing to do, and the settings that an import has left out.
func (s *Session) judgeConnector(e Edit, own *intent) (unconfirmed attribute.Change, withheld []string) {
	if e.isCreate() || e.Replace || e.Desired.Settings == nil || own.wanted == nil {
		return unconfirmed, nil
	}
	if s.outside.Connect != nil {
		if !e.isImportedConnector() {
			return unconfirmed, nil
		}
		hidden := s.withheld(own.wanted)
		_ = attribute.AddSecrets(own.wanted.Statement.Node, hidden) // it has none of them
		if len(e.Desired.Secrets) > 0 {
			unconfirmed.Effect = attribute.Update // which marks the import as complete
		}
		return unconfirmed, slices.Sorted(maps.Keys(hidden))
	}
	unconfirmed = attribute.CompareSecrets(e.Digest, e.Desired.Secrets)
	switch {
	case unconfirmed.Effect == attribute.Replace:
		own.tainted = attribute.SecretChanges
	case e.isImportedConnector() && !maps.Equal(e.Prior.Settings, e.Desired.Settings):
		unconfirmed = attribute.Record(e.Key.String(), "a server never reveals a connector's settings")
	}
	return unconfirmed, nil
}

// withheld returns the settings that Kafka Connect has for a connector, that may be secret,
// and that wanted lacks. An import leaves those out of state.
func (s *Session) withheld(wanted *script.Definition) map[string]string {
	settings := map[string]string{}
	if stored := script.FromState(s.live.part(nodes{wanted.Key: true})).Lookup(wanted.Key); stored != nil {
		for property := range stored.Statement.Child(ast.Properties).Children() {
			if secret.InConnector(property) && wanted.Statement.Property(property.Text()) == nil {
				settings[property.Text()] = property.Operand().Text()
			}
		}
	}
	return settings
}
