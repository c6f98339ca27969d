package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// Config is the arguments of a resource, from its configuration or its state.
type Config struct {
	Shape      attribute.Shape
	Name, Text string
	// Properties holds query properties, such as auto.offset.reset.
	Properties map[string]string
	// Settings and Secrets take the place of Text for a connector, unless Settings is nil.
	Settings, Secrets map[string]string
	// Allow holds the codes of the hazards that an update may incur beyond those of an edit in place.
	Allow []string
	// Unknown says that something other than Allow is not known yet. It is then left empty.
	Unknown bool
}

// Parse returns the script of the one definition that a configuration stands for.
func (c Config) Parse() (*script.Script, error) {
	if c.Name == "" && c.Shape.Form != attribute.Whole {
		return nil, errors.New("the name is empty")
	}
	if c.Settings != nil {
		return c.parseConnector()
	}
	parsed, err := c.Shape.Parse(c.Name, c.Text)
	if err != nil {
		return nil, err
	}
	d := parsed.Definitions[0]
	d.Settings = c.Properties
	setting.WriteDefaults(d.Statement.Node, d.Settings)
	return parsed, nil
}

func (c Config) parseConnector() (*script.Script, error) {
	name, err := ast.ParseName(c.Name)
	if err != nil {
		return nil, fmt.Errorf("the name: %w", err)
	}
	statement := connect.Statement(name, c.Shape.Source, c.Settings)
	if err := attribute.AddSecrets(statement, c.Secrets); err != nil {
		return nil, err
	}
	if statement.Child(ast.Properties).IsLeaf() {
		return nil, errors.New("a connector needs at least one setting")
	}
	return attribute.Define(statement, &ast.File{Name: name}), nil
}

// ValidateHazards reports whether each text is the code of a hazard.
func ValidateHazards(allow []string) error {
	for _, code := range allow {
		if !slices.Contains(diff.HazardCodes(), diff.HazardCode(code)) {
			return fmt.Errorf("%q is not one of %v", code, diff.HazardCodes())
		}
	}
	return nil
}

func allowing(allow []string) apply.Option {
	var codes []diff.HazardCode
	for _, code := range allow {
		codes = append(codes, diff.HazardCode(code))
	}
	return apply.Allow(codes...)
}

// ChangedProperties returns the names of those that two sets give other values, however
// their keys are spelled.
func ChangedProperties(a, b map[string]string) (names []string) {
	for _, key := range slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))) {
		if name := setting.Name(key); setting.Get(a, name) != setting.Get(b, name) {
			names = append(names, name)
		}
	}
	return names
}

// Edit is a resource's way from its state to its configuration.
type Edit struct {
	// Key is the object in state, which for an INSERT INTO is its query's ID. It is zero for a create.
	Key            identity.Key
	Prior, Desired Config
	// Digest is that of a connector's secrets. An import has none.
	Digest string
	// Replace says that Terraform will replace the object, whatever the edit.
	Replace bool
}

func (e Edit) isCreate() bool { return e.Key == identity.Key{} }

// isImportedConnector reports whether the prior settings are only what the server showed.
func (e Edit) isImportedConnector() bool {
	return !e.isCreate() && !e.Replace && e.Desired.Settings != nil && e.Digest == ""
}
