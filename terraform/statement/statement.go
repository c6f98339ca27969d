// Package statement describes the Terraform attributes that hold KSQL, for the SDKv2 and
// framework adapters. It needs no Terraform library and no network.
package statement

import (
	"errors"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// The parts of a statement that an attribute can hold.
const (
	// Whole is all of it: CREATE STREAM b AS SELECT * FROM a.
	Whole = attribute.Whole
	// AfterName is what follows the name: WITH (PARTITIONS=1) AS SELECT * FROM a.
	AfterName = attribute.AfterName
	// Select is the query alone: SELECT * FROM a. The rest of the statement is
	// left to other attributes, and is not compared.
	Select = attribute.Select
)

// Shape describes an attribute that holds KSQL. The zero Shape is any whole
// statement that defines an object.
type Shape struct {
	// Form is Whole, AfterName or Select.
	Form attribute.Form
	// Kind is the sort of object. It may be left out for Whole, which then takes
	// any; for the other forms the default is a stream.
	Kind identity.Kind
	// Source is for a SOURCE stream, table or connector whose text starts after that word.
	Source bool
	// Catalog makes comparisons exact, and gives the server's version. It may be nil.
	Catalog *catalog.Catalog
}

// Compose returns the canonical statement that creates the object, without OR
// REPLACE or IF NOT EXISTS. The name is written as in KSQL, and is not used for
// [Whole]. Neither it nor text can add a statement or name another object.
func (s Shape) Compose(name, text string) (string, error) {
	if name == "" && s.Form != Whole {
		return "", errors.New("the name is empty")
	}
	parsed, err := attribute.Shape(s).Parse(name, text)
	if err != nil {
		return "", err
	}
	return parsed.Definitions[0].Statement.SQL(attribute.Shape(s).Version()), nil
}

// WithSecrets returns a CREATE CONNECTOR with secrets added to its settings. The
// result is for the server alone. Errors name keys, but never a value.
func WithSecrets(createConnector string, secrets map[string]string) (string, error) {
	parsed, err := attribute.Shape{Kind: identity.Connector}.Parse("", createConnector)
	if err != nil {
		return "", err
	}
	connector := parsed.Definitions[0].Statement.Node
	if err := attribute.AddSecrets(connector, secrets); err != nil {
		return "", err
	}
	return connector.String() + ";", nil
}

// CanonicalName returns the one spelling of a name, or text itself if it is none.
func CanonicalName(text string) string {
	exact, err := ast.ParseName(text)
	if err != nil {
		return text
	}
	return ast.QuoteName(exact)
}

// CanonicalType returns the one spelling of a type, or text itself if it is none.
func CanonicalType(text string) string {
	parsed, err := attribute.Shape{Form: Select, Kind: identity.Type}.Parse("", text)
	if err != nil {
		return text
	}
	return parsed.Definitions[0].Statement.Type().String()
}
