package ksqltest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/client"
)

type wireVersion struct {
	Subject string `json:"subject"`
	Version int    `json:"version"`
	ID      int    `json:"id"`
	client.Registered
}

type wireLevel struct {
	Set     string `json:"compatibility,omitzero"`
	InForce string `json:"compatibilityLevel,omitzero"`
}

func (r *schemaRegistry) newRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /subjects", answering(func(*http.Request) ([]string, *refusal) {
		return orEmpty(keysWhere(r.subjects, func(s subject) bool { return len(s.live()) > 0 })), nil
	}))
	mux.Handle("GET /subjects/{subject}/versions", answering(r.getVersions))
	mux.Handle("GET /subjects/{subject}/versions/{version}", answering(r.getVersion))
	mux.Handle("POST /subjects/{subject}/versions", answering(r.postVersion))
	mux.Handle("DELETE /subjects/{subject}", answering(r.deleteSubject))
	mux.Handle("GET /schemas/ids/{id}", answering(r.getSchema))
	for _, path := range []string{"/config", "/config/{subject}"} {
		mux.Handle("GET "+path, answering(r.getLevel))
		mux.Handle("PUT "+path, answering(r.putLevel))
	}
	return mux
}

func (r *schemaRegistry) getVersions(request *http.Request) (versions []int, refused *refusal) {
	name := request.PathValue("subject")
	for i := range r.subjects[name].live() {
		versions = append(versions, r.subjects[name].deleted+i+1)
	}
	if versions == nil {
		refused = serviceError(40401, "Subject '%s' not found.", name)
	}
	return versions, refused
}

func (r *schemaRegistry) version(name string, number int) wireVersion {
	id := r.subjects[name].ids[number-1]
	return wireVersion{name, number, id, r.schemas[id-1].Registered}
}

func (r *schemaRegistry) getVersion(request *http.Request) (wireVersion, *refusal) {
	versions, refused := r.getVersions(request)
	which := request.PathValue("version")
	number, err := strconv.Atoi(which)
	switch {
	case refused != nil:
		return wireVersion{}, refused
	case which == "latest":
		number = slices.Max(versions)
	case err != nil:
		return wireVersion{}, serviceError(42202, "The specified version '%s' is not a valid version id.", which)
	case !slices.Contains(versions, number):
		return wireVersion{}, serviceError(40402, "Version %d not found.", number)
	}
	return r.version(request.PathValue("subject"), number), nil
}

func (r *schemaRegistry) postVersion(request *http.Request) (wireVersion, *refusal) {
	posted, refused := decode[client.Registered](request)
	if refused != nil {
		return wireVersion{}, refused
	}
	number, refused := r.register(request.PathValue("subject"), posted)
	if refused != nil {
		return wireVersion{}, refused
	}
	return r.version(request.PathValue("subject"), number), nil
}

func (r *schemaRegistry) deleteSubject(request *http.Request) ([]int, *refusal) {
	name := request.PathValue("subject")
	isToIt := func(to client.Reference) bool { return to.Subject == name }
	refers := func(id int) bool { return slices.ContainsFunc(r.schemas[id-1].References, isToIt) }
	if keysWhere(r.subjects, func(s subject) bool { return slices.ContainsFunc(s.live(), refers) }) != nil {
		return nil, serviceError(42206, "One or more references exist to the subject '%s'.", name)
	}
	versions, refused := r.getVersions(request)
	if refused == nil {
		r.remove(name)
	}
	return versions, refused
}

func (r *schemaRegistry) getSchema(request *http.Request) (client.Registered, *refusal) {
	id, _ := strconv.Atoi(request.PathValue("id")) // no schema has 0
	if !r.has(id) {
		return client.Registered{}, missingSchema(id)
	}
	return r.schemas[id-1].Registered, nil
}

func (r *schemaRegistry) getLevel(request *http.Request) (wireLevel, *refusal) {
	switch name := request.PathValue("subject"); {
	case r.levels[name] != "":
		return wireLevel{InForce: r.levels[name]}, nil
	case request.URL.Query().Get("defaultToGlobal") != "true":
		return wireLevel{}, serviceError(40408, "Subject '%s' has no level of its own", name)
	}
	return wireLevel{InForce: r.levels[""]}, nil
}

func (r *schemaRegistry) putLevel(request *http.Request) (wireLevel, *refusal) {
	level, refused := decode[wireLevel](request)
	if refused != nil {
		return level, refused
	}
	level.Set = strings.ToUpper(level.Set)
	return level, r.setLevel(request.PathValue("subject"), level.Set)
}
