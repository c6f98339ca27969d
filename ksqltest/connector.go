package ksqltest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

const classKey = "connector.class"

type connector struct {
	kind   string // source or sink
	config map[string]string
}

// masked prints a CREATE CONNECTOR with its values hidden.
func (w *world) masked(s statement) string {
	masked := s.Clone()
	for p := range masked.Child(ast.Properties).Children() {
		if p.Text() != classKey {
			p.SetChildren(ast.NewNode(ast.String, "[string]"))
		}
	}
	return w.print(masked)
}

// connectFailure passes on an error of Kafka Connect, which before 7.3 comes
// inside a 200 and does not stop the request.
func (w *world) connectFailure(code int, prefix, message string) (entity, *refusal) {
	body, _ := json.Marshal(struct { // a number and a string cannot fail
		Code    int    `json:"error_code"`
		Message string `json:"message"`
	}{code / 100, message})
	if !release.ValidatesConnectors.In(w.Version) {
		return entity{Type: "error_entity", ErrorMessage: string(body)}, nil
	}
	return entity{}, refuse(code, "%s: %s", prefix, body)
}

func (w *world) createConnector(s statement) (entity, *refusal) {
	ast.Canonicalize(s.Node)
	name, created := s.Text(), connector{"sink", map[string]string{}}
	if s.Flags&ast.SourceFlag != 0 {
		created.kind = "source"
	}
	for p := range s.Child(ast.Properties).Children() {
		created.config[p.Text()] = p.First.Text()
	}
	// Validation asks Kafka Connect itself, so it misses a DROP in the same request.
	existing := w.connectors
	if w.isSandbox() {
		existing = w.live.connectors
	}
	taken := slices.ContainsFunc(slices.Collect(maps.Keys(existing)), func(other string) bool { return strings.EqualFold(other, name) })
	switch class := created.config[classKey]; {
	case taken && s.Flags&ast.IfNotExists != 0:
		return warning("Connector " + name + " already exists"), nil
	case taken:
		return w.connectFailure(codeConflict, "Failed to create connector", "Connector "+name+" already exists")
	case class == "" || w.connectorClasses != nil && !slices.Contains(w.connectorClasses, class):
		return w.connectFailure(codeBadRequest, "Validation error", "Failed to find any class that implements Connector and which name matches "+class)
	}
	w.connectors[name] = created
	reflected := maps.Clone(created.config) // in clear, as on a real server
	reflected["name"] = name
	return entity{Type: "connector_info", Info: connectorInfo{name, created.kind, reflected}}, nil
}

func (w *world) dropConnector(s statement) (entity, *refusal) {
	name := s.Text()
	switch _, exists := w.connectors[name]; {
	case exists || w.isSandbox(): // it is not validated
		delete(w.connectors, name)
		return entity{Type: "drop_connector", ConnectorName: name}, nil
	case s.Flags&ast.IfExists != 0:
		return warning("Connector '" + name + "' does not exist."), nil
	}
	return w.connectFailure(codeNotFound, "Failed to drop connector", "Connector "+name+" not found")
}

func (w *world) describeConnector(name string) (entity, *refusal) {
	c, exists := w.connectors[name]
	if !exists {
		return w.connectFailure(codeNotFound, "Failed to query connector status", "No status found for connector "+name)
	}
	running := taskState{"RUNNING"}
	return entity{
		Type: "connector_description", ConnectorClass: c.config[classKey],
		ConnectorStatus: connectorStatus{name, c.kind, running, []taskState{running}},
	}, nil
}

// showConnectors lists those of one kind, or all for "".
func (w *world) showConnectors(kind string) entity {
	names := keysWhere(w.connectors, func(c connector) bool { return kind == "" || c.kind == kind })
	return entity{Type: "connector_list", Connectors: convert(names, func(name string) wireConnector {
		c := w.connectors[name]
		return wireConnector{name, c.kind, c.config[classKey], "RUNNING (1/1 tasks RUNNING)"}
	})}
}
