package ksqltest

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
	"github.com/ksqldiff/ksqldiff/schema"
)

// schemaRegistry is the stand-in for Schema Registry.
type schemaRegistry struct {
	schemas  []registered // the one with ID 1 first
	subjects map[string]subject
	levels   map[string]string // "" has the global one

	routes http.Handler
	// self calls routes with no network, so that package schema can read the texts.
	self *client.Registry
}

type registered struct {
	client.Registered
	// columns is set for a schema from RegisterSchema, which has no format of its own.
	columns []catalog.Field
}

type subject struct {
	ids     []int // of version 1 first
	deleted int   // versions, which are always the oldest
}

func (s subject) live() []int { return s.ids[s.deleted:] }

func newRegistry() *schemaRegistry {
	r := &schemaRegistry{subjects: map[string]subject{}, levels: map[string]string{"": "BACKWARD"}}
	r.routes = r.newRoutes()
	r.self, _ = client.NewRegistry("http://registry.invalid", client.WithTransport(r)) // both are valid
	return r
}

func (r *schemaRegistry) RoundTrip(request *http.Request) (*http.Response, error) {
	out := httptest.NewRecorder()
	r.routes.ServeHTTP(out, request)
	return out.Result(), nil
}

// reader returns the schemas as they are now, parsed.
func (r *schemaRegistry) reader() catalog.Schemas {
	return schema.FromRegistry(context.Background(), r.self)
}

func (r *schemaRegistry) has(id int) bool { return id >= 1 && id <= len(r.schemas) }

func missingSchema(id int) *refusal { return serviceError(40403, "Schema %d not found", id) }

// register returns the version that a schema is or becomes. One that is live already is
// not checked, and does not become the latest.
func (r *schemaRegistry) register(name string, s client.Registered) (version int, refused *refusal) {
	s.Format = cmp.Or(s.Format, property.Avro)
	same := func(other registered) bool {
		return other.Format == s.Format && other.Text == s.Text && slices.Equal(other.References, s.References)
	}
	before, known := r.subjects[name], r.schemas
	if i := slices.IndexFunc(before.live(), func(id int) bool { return same(known[id-1]) }); i >= 0 {
		return before.deleted + i + 1, nil
	}
	id := 1 + slices.IndexFunc(known, func(other registered) bool { return other.columns == nil && same(other) })
	if id == 0 {
		id = r.newID(registered{Registered: s})
	}
	r.append(name, id) // on trial, so that it is read along with the others
	level, versions, err := r.reader().History(name)
	last := len(versions) - 1
	if err != nil {
		refused = serviceError(42201, "Invalid schema: %v", err)
	} else if reason, certain := registry.Refusal(level, versions[:last], versions[last]); certain {
		refused = serviceError(http.StatusConflict,
			"Schema being registered is incompatible with an earlier schema for subject %q, details: %s", name, reason)
	}
	if refused != nil {
		r.subjects[name], r.schemas = before, known
	}
	return len(before.ids) + 1, refused
}

func (r *schemaRegistry) newID(s registered) int {
	r.schemas = append(r.schemas, s)
	return len(r.schemas)
}

func (r *schemaRegistry) append(name string, id int) {
	s := r.subjects[name]
	r.subjects[name] = subject{append(s.ids, id), s.deleted}
}

// remove deletes a subject softly: its IDs still resolve, and its version numbers go on.
func (r *schemaRegistry) remove(name string) {
	ids := r.subjects[name].ids
	r.subjects[name] = subject{ids, len(ids)}
	delete(r.levels, name)
}

func (r *schemaRegistry) setLevel(name, level string) *refusal {
	if !registry.IsLevel(level) {
		return serviceError(42203, "Invalid compatibility level %q", level)
	}
	r.levels[name] = level
	return nil
}

// written returns a schema as ksqlDB sends it. The registry calls JSON_SR JSON.
func written(s *catalog.Schema) client.Registered {
	return client.Registered{Format: strings.TrimSuffix(s.Format, "_SR"), Text: registry.Text(s)}
}

// inFormat returns the schema that ksqlDB would register for values with these columns.
func inFormat(format string, columns []catalog.Field) registered {
	record := registry.Record{Format: format, Columns: columns}
	return registered{written(registry.Registered("", property.Value, record)), columns}
}

// adapt gives the schemas that RegisterSchema gave to a topic the format that a statement needs.
func (r *schemaRegistry) adapt(topic, format string) {
	for _, id := range r.subjects[property.Value.Subject(topic)].live() {
		if columns := r.schemas[id-1].columns; columns != nil {
			r.schemas[id-1] = inFormat(format, columns)
		}
	}
}
