package script

import (
	"fmt"
	"maps"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/history"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// FromState returns what a server holds as a script of its stored text: types,
// streams, tables and INSERT INTO queries. A server does not reveal a connector's
// settings, so it has only those connectors that Kafka Connect has described.
func FromState(state *cluster.State) *Script {
	b := stateReader{builder: newBuilder(len(state.Types) + len(state.Sources))}
	b.Server = state
	b.version, _ = syntax.ParseVersion(state.Info.Version) // one that is not understood is taken as the newest
	for _, custom := range state.Types {
		text, exact := custom.Schema.SQL()
		key := identity.Key{Kind: identity.Type, Name: custom.Name}
		if d := b.addStored(key, "CREATE TYPE "+ast.QuoteName(custom.Name)+" AS "+text); d != nil {
			d.Rebuilt = !exact
		}
	}
	settings := make(map[string]map[string]string, len(state.Queries))
	for _, query := range state.Queries {
		settings[query.ID] = ownSettings(query)
	}
	own := make(map[string]bool, len(state.Sources))
	for _, source := range state.Sources {
		text, stored := source.Definition()
		if !stored {
			text = rebuild(source)
		}
		query, running := source.OwnQuery()
		own[query.ID] = running
		key := identity.Key{Kind: identity.Kind(strings.ToLower(source.Kind)), Name: source.Name}
		if d := b.addStored(key, text); d != nil {
			d.Rebuilt = !stored
			if running {
				d.QueryIDs, d.Settings = []string{query.ID}, settings[query.ID]
			}
		}
	}
	for _, source := range state.Sources {
		for _, query := range source.WriteQueries {
			if own[query.ID] {
				continue
			}
			if d := b.addStored(identity.Key{Kind: identity.Insert, Name: strings.ToUpper(query.ID)}, query.Text); d != nil {
				d.QueryIDs, d.Settings = append(d.QueryIDs, query.ID), settings[query.ID]
			}
		}
	}
	b.addConnectors(state)
	return b.Script
}

func (b stateReader) addConnectors(state *cluster.State) {
	if state.ConnectorSettings == nil {
		return
	}
	for _, connector := range state.Connectors {
		if config := state.ConnectorSettings(connector.Name); config != nil {
			statement := connect.Statement(connector.Name, connector.Kind == "SOURCE", config)
			file := &ast.File{Name: "Kafka Connect's " + keyOf(statement).String()}
			b.add(&Definition{Key: keyOf(statement), Statement: ast.Statement{Node: statement, File: file}})
		}
	}
}

type stateReader struct {
	*builder
	version syntax.Version
}

// ownSettings leaves out the guard that a plan set for a change in place, which no
// script asked for.
func ownSettings(query cluster.Query) map[string]string {
	_, guarded := query.Properties[setting.OffsetGuard]
	if !guarded || !strings.HasPrefix(query.Text, "CREATE OR REPLACE") {
		return query.Properties
	}
	settings := maps.Clone(query.Properties)
	delete(settings, setting.OffsetGuard)
	return settings
}

// addStored adds the object that the server knows by key. It returns nil if the
// text is unreadable, and the earlier definition for a repeated INSERT INTO.
func (b stateReader) addStored(key identity.Key, text string) *Definition {
	d, err := readStored(key, text, syntax.WithVersion(echo.Version(b.version)),
		syntax.WithFilename("the server's "+key.String()))
	if err != nil {
		history.Put(&b.Unreadable, key, err)
		return nil
	}
	if earlier := b.Lookup(d.Key); earlier != nil {
		return earlier
	}
	b.add(d)
	return d
}

func readStored(key identity.Key, text string, opts ...syntax.Option) (*Definition, error) {
	tree, err := ast.Parse(text, opts...)
	if err != nil {
		return nil, err
	}
	statement, err := echo.Read(tree)
	if err != nil {
		return nil, err
	}
	defined := keyOf(statement)
	if !statement.Kind.Defines() || defined.Kind != key.Kind || key.Kind != identity.Insert && defined != key {
		return nil, tree.File.Errorf(0, "the stored text defines something else")
	}
	return &Definition{Key: defined, Statement: ast.Statement{Node: statement, File: tree.File}}, nil
}

// rebuild writes a CREATE for a source of 5.4, which stores no text for it.
func rebuild(source cluster.Source) string {
	var columns []string
	for _, field := range source.Fields {
		if field.Name != "ROWTIME" && field.Name != "ROWKEY" {
			text, _ := field.Schema.SQL()
			columns = append(columns, ast.QuoteName(field.Name)+" "+text)
		}
	}
	properties := []string{
		property.Topic + "=" + ast.QuoteString(source.Topic),
		property.ValueFormat + "=" + ast.QuoteString(source.ValueFormat),
	}
	for key, column := range map[string]string{property.KeyField: source.KeyField, property.Timestamp: source.Timestamp} {
		if column != "" {
			properties = append(properties, key+"="+ast.QuoteString(ast.QuoteName(column)))
		}
	}
	return fmt.Sprintf("CREATE %s %s (%s) WITH (%s)",
		source.Kind, ast.QuoteName(source.Name), strings.Join(columns, ", "), strings.Join(properties, ", "))
}
