package script

import (
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Unreadable is an object on a server whose stored text is not understood.
// Nothing can be said to be the same as it.
type Unreadable struct {
	Key identity.Key
	Err error
}

// FromState returns what a server holds as a script of its stored text: types,
// streams, tables and INSERT INTO queries. It has no connectors, since a server
// does not reveal their settings.
func FromState(state *cluster.State) *Script {
	b := newBuilder(len(state.Types) + len(state.Sources))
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
		settings[query.ID] = query.Properties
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
			if d.Rebuilt = !stored; running {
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
	return b.Script
}

// addStored adds the object that the server knows by key. It returns nil if the
// text is unreadable, and the earlier definition for a repeated INSERT INTO.
func (b *builder) addStored(key identity.Key, text string) *Definition {
	opts := append(echo.Options(b.version), syntax.WithFilename("the server's "+key.String()))
	d, err := readStored(key, text, opts)
	if err != nil {
		b.Unreadable = append(b.Unreadable, Unreadable{key, err})
		return nil
	}
	if earlier := b.Lookup(d.Key); earlier != nil {
		return earlier
	}
	b.add(d)
	return d
}

func readStored(key identity.Key, text string, opts []syntax.Option) (*Definition, error) {
	tree, err := ast.Parse(text, opts...)
	if err != nil {
		return nil, err
	}
	statement, err := echo.Read(tree)
	if err != nil {
		return nil, err
	}
	defined := keyOf(statement)
	if !defines(statement) || defined.Kind != key.Kind || key.Kind != identity.Insert && defined != key {
		return nil, tree.File.Errorf(0, "the stored text defines something else")
	}
	return &Definition{Key: defined, Statement: statement, File: tree.File}, nil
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
	for key, column := range map[string]string{"KEY": source.KeyField, property.Timestamp: source.Timestamp} {
		if column != "" {
			properties = append(properties, key+"="+ast.QuoteString(ast.QuoteName(column)))
		}
	}
	return fmt.Sprintf("CREATE %s %s (%s) WITH (%s)",
		source.Kind, ast.QuoteName(source.Name), strings.Join(columns, ", "), strings.Join(properties, ", "))
}
