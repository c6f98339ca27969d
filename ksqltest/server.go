// Package ksqltest runs a stand-in for a ksqlDB server inside a test, as
// net/http/httptest does for HTTP.
//
// It keeps a catalog, topics, queries and connectors, and accepts or refuses
// statements as ksqlDB 6.1 or 8.0 does, traps included. It moves no records.
// [Server.Inject] makes requests fail, and the other methods change or inspect
// the server behind a client's back.
package ksqltest

import (
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Server is a ksqlDB stand-in on a loopback port. It is safe for concurrent use.
type Server struct {
	// URL is the server's address, such as http://127.0.0.1:41234.
	URL string

	http *httptest.Server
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
	catalog.Settings
	connectorClasses []string
}

// WithVersion chooses the ksqlDB release to stand in for. The default, which
// the zero Version keeps, is 8.0. Only 6.1 and 8.0 are checked against
// recordings of real servers, and nothing older than 6.1 is modelled.
func WithVersion(version syntax.Version) Option {
	return func(c *config) { c.Version = version }
}

// WithTopicPrefix sets ksql.output.topic.name.prefix.
func WithTopicPrefix(prefix string) Option {
	return func(c *config) { c.TopicPrefix = prefix }
}

// WithFunctions installs user-defined functions, by upper-case name.
func WithFunctions(functions map[string]catalog.Function) Option {
	return func(c *config) { c.Functions = functions }
}

// WithConnectorClasses installs just these connector classes, so that any other
// is refused. By default every class is accepted.
func WithConnectorClasses(classes ...string) Option {
	return func(c *config) { c.connectorClasses = classes }
}

// NewServer starts a server that holds nothing. The caller should Close it.
func NewServer(opts ...Option) *Server {
	var c config
	for _, opt := range opts {
		opt(&c)
	}
	if c.Version == (syntax.Version{}) {
		c.Version = syntax.Version{Major: 8}
	}
	s := &Server{world: newWorld(c)}
	s.http = httptest.NewServer(s.routes())
	s.URL = s.http.URL
	return s
}

// Close waits for the requests in progress and stops the server.
func (s *Server) Close() { s.http.Close() }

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
	entities, refused := s.world.serve(statements, nil, false)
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
	// Method and Path are, for instance, POST and /ksql, or GET and /info.
	Method, Path string
	// KSQL and Properties are the ksql and streamsProperties of a POST.
	KSQL       string
	Properties map[string]string
}

// Requests returns the requests so far in order, failed ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Fault is a way for a request to go wrong.
type Fault int

const (
	// NoFault lets the request through.
	NoFault Fault = iota
	// FailBefore answers 500 before anything has run.
	FailBefore
	// LoseReply runs the request, and then closes the connection with no reply.
	LoseReply
	// FailPartWay runs a valid request up to its last statement that changes
	// something, and answers 500 in place of that one. A read just fails.
	FailPartWay
)

// Inject has hook choose the fault of each request before it runs; nil clears
// it. Calls never overlap. The hook may cancel a context, and the request still
// runs. It may call the server's methods, but for Close, and must not send the
// server a request.
func (s *Server) Inject(hook func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}
