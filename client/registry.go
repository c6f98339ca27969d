package client

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
)

// Registry reads from a Schema Registry. It is safe for concurrent use.
type Registry struct{ *service }

// Registered is a schema as the registry holds it.
type Registered struct {
	// Format is the registry's word: AVRO, PROTOBUF or JSON, which is KSQL's JSON_SR.
	Format     string      `json:"schemaType"`
	Text       string      `json:"schema"`
	References []Reference `json:"references"`
}

// Reference is a schema that another one uses.
type Reference struct {
	// Name is the Avro full name, the import path or the $ref.
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// NewRegistry is [New] for a Schema Registry.
func NewRegistry(registryURL string, options ...Option) (*Registry, error) {
	s, err := newService(schemaRegistry, registryURL, options)
	if err != nil {
		return nil, err
	}
	return &Registry{s}, nil
}

// Version returns a version of a subject, the latest for 0, or nil if there is none.
func (r *Registry) Version(ctx context.Context, subject string, version int) (*Registered, error) {
	which := "latest"
	if version != 0 {
		which = strconv.Itoa(version)
	}
	return r.schema(ctx, "subjects/"+url.PathEscape(subject)+"/versions/"+which)
}

// ByID returns the schema with this ID, or nil if there is none.
func (r *Registry) ByID(ctx context.Context, id int) (*Registered, error) {
	return r.schema(ctx, "schemas/ids/"+strconv.Itoa(id))
}

func (r *Registry) schema(ctx context.Context, path string) (*Registered, error) {
	schema, err := fetch[Registered](ctx, r.service, request{path: path})
	if err != nil || schema.Text == "" {
		return nil, unlessMissing(cmp.Or(err, errBadReply))
	}
	schema.Format = cmp.Or(schema.Format, "AVRO") // Older registries leave out the default.
	return &schema, nil
}

// Versions lists the live versions of a subject, or returns nil if there is no such subject.
func (r *Registry) Versions(ctx context.Context, subject string) ([]int, error) {
	versions, err := fetch[[]int](ctx, r.service, request{path: "subjects/" + url.PathEscape(subject) + "/versions"})
	if err != nil || versions == nil {
		return nil, unlessMissing(cmp.Or(err, errBadReply))
	}
	return versions, nil
}

// Level returns the compatibility level in force for a subject, which need not exist.
func (r *Registry) Level(ctx context.Context, subject string) (string, error) {
	// Older registries ignore the parameter, and must be asked for the global level.
	for _, path := range []string{"config/" + url.PathEscape(subject) + "?defaultToGlobal=true", "config"} {
		config, err := fetch[struct{ CompatibilityLevel string }](ctx, r.service, request{path: path})
		if config.CompatibilityLevel != "" || unlessMissing(err) != nil {
			return config.CompatibilityLevel, err
		}
	}
	return "", errBadReply
}

// unlessMissing drops the registry's error for a missing subject, version, schema
// or level. It goes by the code, as a wrong URL is a 404 too.
func unlessMissing(err error) error {
	if code := codeOf(err); code > 40400 && code < 40500 {
		return nil
	}
	return err
}
