package ksqltest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// This file is ksqlDB's use of its Kafka Connect.

// masked returns a CREATE CONNECTOR with its values hidden.
func masked(s statement) *ast.Node {
	hidden := s.Clone()
	for p := range hidden.Child(ast.Properties).Children() {
		if p.Text() != connect.Class {
			p.SetChildren(ast.NewNode(ast.String, connect.Masked))
		}
	}
	return hidden
}

// connectFailure passes on an error of Kafka Connect, which before 7.3 comes
// inside a 200 and does not stop the request.
func (w *world) connectFailure(code int, prefix string, failure *refusal) (entity, *refusal) {
	body, _ := json.Marshal(failure) // a number and a string cannot fail
	if !release.ValidatesConnectors.In(w.version) {
		return entity{Type: "error_entity", ErrorMessage: string(body)}, nil
	}
	return entity{}, refuse(code, "%s: %s", prefix, body)
}

func (w *world) createConnector(s statement) (entity, *refusal) {
	ast.Canonicalize(s.Node)
	name := s.Text()
	created := connector{kind: connectorKind(s.Node), config: connect.Config(s.Node), received: map[string]string{}}
	for p := range s.Child(ast.Properties).Children() {
		created.received[p.Text()] = p.Operand().Text()
	}
	// Validation asks Kafka Connect itself, so it misses a DROP in the same request.
	existing := w.connectors
	if w.isSandbox() {
		existing = w.live.connectors
	}
	same := func(other string) bool { return strings.EqualFold(other, name) }
	taken := slices.ContainsFunc(sortedKeys(existing), same)
	switch invalid := w.checkConfig(created.config); {
	case taken && s.Flags&ast.IfNotExists != 0:
		return warning("Connector " + name + " already exists"), nil
	case taken:
		failure := serviceError(http.StatusConflict, "Connector %s already exists", name)
		return w.connectFailure(codeConflict, "Failed to create connector", failure)
	case invalid != nil:
		return w.connectFailure(codeBadRequest, "Validation error", invalid)
	}
	w.connectors[name] = created
	return entity{Type: "connector_info", Info: created.info(name)}, nil // in clear, as on a real server
}

func (w *world) dropConnector(s statement) (entity, *refusal) {
	name := s.Text()
	_, missing := w.connector(name)
	switch {
	case missing == nil || w.isSandbox(): // it is not validated
		delete(w.connectors, name)
		return entity{Type: "drop_connector", ConnectorName: name}, nil
	case s.Flags&ast.IfExists != 0:
		return warning("Connector '" + name + "' does not exist."), nil
	}
	return w.connectFailure(codeNotFound, "Failed to drop connector", missing)
}

func (w *world) describeConnector(name string) (entity, *refusal) {
	status, missing := w.connectorStatus(name)
	if missing != nil {
		return w.connectFailure(codeNotFound, "Failed to query connector status", missing)
	}
	class := w.connectors[name].config[connect.Class]
	return entity{Type: "connector_description", ConnectorClass: class, ConnectorStatus: status}, nil
}

// showConnectors lists those of one kind, or all for "".
func (w *world) showConnectors(kind string) entity {
	names := keysWhere(w.connectors, func(c connector) bool { return kind == "" || c.kind == kind })
	return entity{Type: "connector_list", Connectors: convert(names, func(name string) wireConnector {
		c := w.connectors[name]
		return wireConnector{name, c.kind, c.config[connect.Class], c.summary()}
	})}
}

func (c connector) summary() string {
	if c.failed {
		return "WARNING (0/1 tasks RUNNING)"
	}
	return "RUNNING (1/1 tasks RUNNING)"
}
