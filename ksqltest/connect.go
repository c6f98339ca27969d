package ksqltest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/connect"
)

// This file is the stand-in for Kafka Connect.

// connector has one task, which moves no records and makes no topic.
type connector struct {
	kind string // source or sink
	// config is what Kafka Connect holds, and received is that before anything was added.
	config, received map[string]string
	failed           bool
}

func connectorKind(create *ast.Node) string {
	if connect.IsSource(create) {
		return "source"
	}
	return "sink"
}

func (c connector) info(name string) connectorInfo { return connectorInfo{name, c.kind, c.config} }

func (w *world) connector(name string) (connector, *refusal) {
	c, exists := w.connectors[name]
	if !exists {
		return c, serviceError(http.StatusNotFound, "Connector %s not found", name)
	}
	return c, nil
}

func (w *world) connectorStatus(name string) (connectorStatus, *refusal) {
	c, exists := w.connectors[name]
	if !exists {
		return connectorStatus{}, serviceError(http.StatusNotFound, "No status found for connector %s", name)
	}
	task := taskState{State: "RUNNING"}
	if c.failed {
		task = taskState{"FAILED", "ksqltest failed this task"}
	}
	return connectorStatus{name, c.kind, taskState{State: "RUNNING"}, []taskState{task}}, nil
}

func (w *world) checkClass(class string) *refusal {
	same := func(installed string) bool { return connect.SameClass(installed, class) }
	if class == "" || w.connectorClasses != nil && !slices.ContainsFunc(w.connectorClasses, same) {
		return serviceError(http.StatusInternalServerError,
			"Failed to find any class that implements Connector and which name matches %s", class)
	}
	return nil
}

func (w *world) checkConfig(config map[string]string) *refusal {
	if config[connect.Class] == "" {
		return serviceError(http.StatusBadRequest, "Connector config contains no connector type")
	}
	if problems := connect.Problems(config); len(problems) > 0 {
		first := problems[sortedKeys(problems)[0]]
		return serviceError(http.StatusBadRequest, "Connector configuration is invalid: %s", first)
	}
	return w.checkClass(config[connect.Class])
}

func (w *world) connectRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /connectors", w.listConnectors)
	mux.Handle("GET /connectors/{name}/config", answering(func(request *http.Request) (map[string]string, *refusal) {
		c, missing := w.connector(request.PathValue("name"))
		return c.config, missing
	}))
	mux.Handle("GET /connectors/{name}/status", answering(func(request *http.Request) (connectorStatus, *refusal) {
		return w.connectorStatus(request.PathValue("name"))
	}))
	mux.HandleFunc("DELETE /connectors/{name}", func(out http.ResponseWriter, request *http.Request) {
		if _, missing := w.connector(request.PathValue("name")); missing != nil {
			reply(out, "", missing)
			return
		}
		delete(w.connectors, request.PathValue("name"))
		out.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("PUT /connectors/{name}/config", w.putConfig)
	mux.Handle("PUT /connector-plugins/{class}/config/validate", answering(w.validateConfig))
	return mux
}

type expandedConnector struct {
	Info   connectorInfo   `json:"info,omitzero"`
	Status connectorStatus `json:"status,omitzero"`
}

func (w *world) listConnectors(out http.ResponseWriter, request *http.Request) {
	expand := request.URL.Query()["expand"]
	if expand == nil {
		reply(out, orEmpty(sortedKeys(w.connectors)), nil)
		return
	}
	all := map[string]expandedConnector{}
	for name, c := range w.connectors {
		var entry expandedConnector
		if slices.Contains(expand, "info") {
			entry.Info = c.info(name)
		}
		if slices.Contains(expand, "status") {
			entry.Status, _ = w.connectorStatus(name) // it exists
		}
		all[name] = entry
	}
	reply(out, all, nil)
}

// putConfig replaces all of a connector's settings, or creates it.
func (w *world) putConfig(out http.ResponseWriter, request *http.Request) {
	body, refused := decode[map[string]scalar](request)
	name, received := request.PathValue("name"), texts(body)
	config := map[string]string{"name": name}
	maps.Copy(config, received)
	delete(received, "name")
	if config["name"] != name {
		refused = serviceError(http.StatusBadRequest, "Connector name configuration doesn't match the URL")
	}
	refused = cmp.Or(refused, w.checkConfig(config))
	if refused != nil {
		reply(out, "", refused)
		return
	}
	old, exists := w.connectors[name]
	w.connectors[name] = connector{
		kind: connectorKind(connect.Statement(name, old.kind == "source", config)), config: config, received: received,
		failed: old.failed && maps.Equal(old.config, config), // only a change restarts the task
	}
	if !exists {
		out.Header().Set("Content-Type", "application/json")
		out.WriteHeader(http.StatusCreated)
	}
	reply(out, w.connectors[name].info(name), nil)
}

type validation struct {
	Count   int                `json:"error_count"`
	Configs []validatedSetting `json:"configs"`
}

type validatedSetting struct {
	Value struct {
		Name   string   `json:"name"`
		Errors []string `json:"errors"`
	} `json:"value"`
}

func (w *world) validateConfig(request *http.Request) (validation, *refusal) {
	body, refused := decode[map[string]scalar](request)
	class, problems := string(body[connect.Class]), connect.Problems(texts(body))
	if class != "" && !connect.SameClass(class, request.PathValue("class")) {
		refused = serviceError(http.StatusBadRequest, "Included connector type %s does not match request type", class)
	}
	return validation{len(problems), convert(sortedKeys(problems), func(key string) (s validatedSetting) {
		s.Value.Name, s.Value.Errors = key, []string{problems[key]}
		return s
	})}, cmp.Or(refused, w.checkClass(class))
}
