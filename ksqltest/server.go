// Package ksqltest runs stand-ins for ksqlDB, Schema Registry and Kafka Connect
// inside a test, as net/http/httptest does for HTTP.
//
// It keeps a catalog, topics, queries, schemas and connectors, and accepts or refuses
// statements as ksqlDB 6.1 to 8.3 does, traps included. It moves no records.
// [Server.Inject] makes requests fail, and the other methods change or inspect
// the server behind a client's back.
package ksqltest

import (
	"context"
	"maps"
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Server is a ksqlDB stand-in on a loopback port. It is safe for concurrent use.
type Server struct {
	// URL is the server's address, such as http://127.0.0.1:41234.
	URL string
	// RegistryURL and ConnectURL are those of its Schema Registry and its Kafka Connect.
	RegistryURL, ConnectURL string

	http *httptest.Server
	// open ends with Close, and with it the wait of an ASSERT.
	open context.Context
	stop context.CancelFunc
	// serving keeps requests in order, so that one whose client gave up is over
	// before the next begins. A hook runs under it, but not under mu.
	serving sync.Mutex

	mu       sync.Mutex
	world    *world
	requests []Request
	hook     func(Request) Fault
}

// Option configures a [Server].
type Option func(*config)

type config struct {
	version          syntax.Version
	properties       map[string]string
	functions        map[string]catalog.Function
	connectorClasses []string
}

// WithVersion chooses the ksqlDB release to stand in for. The default, which
// the zero Version keeps, is 8.0. Nothing older than 6.1 is modelled.
func WithVersion(version syntax.Version) Option {
	return func(c *config) { c.version = version }
}

// WithProperties sets server properties, which SHOW PROPERTIES then lists. These have
// an effect: the topic prefix, the default formats, the wrapping of single values,
// ksql.service.id, ksql.runtime.feature.shared.enabled and ksql.query.persistent.active.limit.
func WithProperties(properties map[string]string) Option {
	return func(c *config) { maps.Copy(c.properties, properties) }
}

// WithTopicPrefix sets ksql.output.topic.name.prefix.
func WithTopicPrefix(prefix string) Option {
	return WithProperties(map[string]string{setting.TopicPrefix: prefix})
}

// WithFunctions installs user-defined functions, by upper-case name.
func WithFunctions(functions map[string]catalog.Function) Option {
	return func(c *config) { c.functions = functions }
}

// WithConnectorClasses installs just these connector classes, so that any other
// is refused. By default every class is accepted.
func WithConnectorClasses(classes ...string) Option {
	return func(c *config) { c.connectorClasses = classes }
}

// NewServer starts a server that holds nothing. The caller should Close it.
func NewServer(opts ...Option) *Server {
	c := config{properties: map[string]string{
		serviceIDKey: "default_", setting.TopicPrefix: "", setting.KeyFormat: property.Kafka,
		setting.SharedRuntimes: "false", setting.QueryLimit: "2147483647",
	}}
	for _, opt := range opts {
		opt(&c)
	}
	if c.version == (syntax.Version{}) {
		c.version = syntax.Version{Major: 8}
	}
	s := &Server{world: newWorld(c)}
	s.open, s.stop = context.WithCancel(context.Background())
	s.http = httptest.NewServer(s.routes())
	s.URL, s.RegistryURL, s.ConnectURL = s.http.URL, s.http.URL+registryPath, s.http.URL+connectPath
	return s
}

// Close waits for the requests in progress and stops the server.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
}

// Exec runs statements as one request from somebody else: it is not listed in
// [Server.Requests], and no fault is injected. Unlike a real request, it may
// lack its last semicolon.
func (s *Server) Exec(sql string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	statements, refused := s.world.parse(sql, nil)
	if refused != nil {
		return refused
	}
	entities, refused := s.world.serve(statements, &session{outsider: true, pause: s.pause})
	if refused != nil {
		return refused
	}
	for _, e := range entities {
		if e.ErrorMessage != "" {
			return badRequest("%s", e.ErrorMessage)
		}
	}
	return nil
}

// State returns what a client would read from the server now.
func (s *Server) State() *cluster.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.world.state().Canonical()
}

// Request is an HTTP request that the server received.
type Request struct {
	// Method and Path are, for instance, POST and /ksql, or GET and /info. The paths of
	// Schema Registry start with /registry, and those of Kafka Connect with /connect.
	Method, Path string
	// KSQL and Properties are the ksql and streamsProperties of a POST to ksqlDB.
	KSQL       string
	Properties map[string]string
}

// Requests returns the requests so far in order, failed ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
