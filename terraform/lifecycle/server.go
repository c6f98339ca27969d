// Package lifecycle creates, reads, updates and deletes one ksqlDB object at a
// time, as a Terraform resource does. It imports no Terraform library.
//
// Nothing here deletes a topic, or stops or drops another object than the one
// asked for. Only [Server.Delete] drops anything.
package lifecycle

import (
	"context"
	"time"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
	"github.com/ksqldiff/ksqldiff/terraform/internal/session"
	"github.com/ksqldiff/ksqldiff/terraform/statement"
)

// ErrGone means that the server has no such object.
var ErrGone = session.ErrGone

// Server is one ksqlDB cluster for the length of one plan or apply. It reads the whole
// cluster once, and after that only what it is about to change. It is safe for concurrent
// use, and makes one change at a time.
type Server session.Session

// New returns a Server and sends nothing. Terraform does not read SQL, so without
// references it creates and deletes in any order; patience is how long a create
// waits for its sources to appear, and a delete for its readers to go.
func New(c *client.Client, patience time.Duration, opts ...func(*session.Outside)) *Server {
	var outside session.Outside
	for _, opt := range opts {
		opt(&outside)
	}
	return (*Server)(session.New(c, patience, outside))
}

// WithOutside is an option of [New] that gives functions and schemas, the Schema Registry
// that takes the place of those schemas, and Kafka Connect. Either client may be nil.
func WithOutside(settings catalog.Settings, registry *client.Registry, connect *client.Connect) func(*session.Outside) {
	return func(o *session.Outside) { o.Settings, o.Registry, o.Connect = settings, registry, connect }
}

// Definition is an object as a configuration gives it.
type Definition struct {
	// Shape describes Text. Its Catalog is not used, as the server's is.
	Shape      statement.Shape
	Name, Text string
	// Properties holds query properties, such as auto.offset.reset.
	Properties map[string]string
}

func (d Definition) config() session.Config {
	return session.Config{Shape: attribute.Shape(d.Shape), Name: d.Name, Text: d.Text, Properties: d.Properties}
}

// Object is what a server says of a stream, table, type, INSERT INTO query or connector.
type Object struct {
	// Key names an INSERT INTO by the ID of its query.
	Key identity.Key
	// Name is written as in KSQL. For an INSERT INTO it is the sink.
	Name string
	// Stored is the server's text, after a comment if its query has been terminated. A
	// connector has none.
	Stored string
	// QueryID names the object's own query, if one runs.
	QueryID string
}

func result(o session.Object, err error) (Object, error) {
	if o.Status == session.Terminated {
		o.Stored = attribute.Terminated + o.Stored
	}
	return Object{o.Key, o.Name, o.Stored, o.QueryID}, err
}

// Catalog returns what the cluster holds.
func (s *Server) Catalog(ctx context.Context) (*catalog.Catalog, error) {
	return (*session.Session)(s).Catalog(ctx)
}

// Create makes an object and reads it back. It never takes over one that exists.
// If it fails with a Key in the result, the object was made and belongs in state.
func (s *Server) Create(ctx context.Context, d Definition) (Object, error) {
	return result((*session.Session)(s).Create(ctx, d.config()))
}

// Read describes an object and changes nothing. The error is [ErrGone] if there
// is none, or if one of another kind has taken its name.
func (s *Server) Read(ctx context.Context, key identity.Key) (Object, error) {
	return result((*session.Session)(s).Read(ctx, key))
}

// Update brings an object to a definition in place, and reads it back. prior is the text in
// state. It sends nothing if the server has the definition already, starts a terminated
// query again, and fails rather than drop.
func (s *Server) Update(ctx context.Context, key identity.Key, prior string, d Definition) (Object, error) {
	e := session.Edit{Key: key, Prior: d.config(), Desired: d.config()}
	e.Prior.Text = prior
	return result((*session.Session)(s).Update(ctx, e))
}

// Delete stops the object's own query and drops it, and keeps its topic. An object
// that is gone is no error. While another object or query uses it, nothing is sent.
func (s *Server) Delete(ctx context.Context, key identity.Key) error {
	return (*session.Session)(s).Delete(ctx, key)
}
