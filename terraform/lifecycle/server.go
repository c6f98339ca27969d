// Package lifecycle creates, reads, updates and deletes one ksqlDB object at a
// time, as a Terraform resource does. It imports no Terraform library.
//
// Nothing here deletes a topic, or stops or drops another object than the one
// asked for. Only [Server.Delete] drops anything.
package lifecycle

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/script"
)

// Server is one ksqlDB cluster for the length of one plan or apply. It reads the
// cluster's state once, and again after each change that it makes. It is safe for
// concurrent use, and makes one change at a time.
type Server struct {
	client   *client.Client
	patience time.Duration

	// changing is held from the look at the state that allows a change until that
	// change has been read back.
	changing sync.Mutex

	mu   sync.Mutex
	view *view // nil when it has to be read again
	// planned is the catalog of view with what Expect added, or nil.
	planned *catalog.Catalog
}

// view is one reading of the cluster.
type view struct {
	state   *cluster.State
	script  *script.Script
	catalog *catalog.Catalog
	graph   func() *deps.Graph // built on first use, as a refresh needs none
}

// New returns a Server and sends nothing. Terraform does not read SQL, so without
// references it creates and deletes in any order; patience is how long a create
// waits for its sources to appear, and a delete for its readers to go.
func New(c *client.Client, patience time.Duration) *Server {
	return &Server{client: c, patience: patience}
}

// Catalog returns what the cluster holds.
func (s *Server) Catalog(ctx context.Context) (*catalog.Catalog, error) {
	v, err := s.look(ctx)
	if err != nil {
		return nil, err
	}
	return v.catalog, nil
}

// Planned is [Server.Catalog] with the statements given to [Server.Expect].
func (s *Server) Planned(ctx context.Context) (*catalog.Catalog, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.load(ctx)
	return s.planned, err
}

// Expect notes that a statement is planned. What depends on it is then judged
// against the catalog that it will meet, and gets the same verdict at apply.
func (s *Server) Expect(ctx context.Context, sql string) error {
	planned, err := script.Parse(sql)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.load(ctx); err != nil {
		return err
	}
	s.planned = s.planned.With(planned)
	return nil
}

func (s *Server) look(ctx context.Context) (*view, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.load(ctx)
	return s.view, err
}

// load needs s.mu.
func (s *Server) load(ctx context.Context) error {
	if s.view != nil {
		return nil
	}
	state, err := s.client.State(ctx)
	if err != nil {
		return err
	}
	live := script.FromState(state)
	graph := sync.OnceValue(func() *deps.Graph { return deps.New(live) })
	s.view = &view{state, live, catalog.New(catalog.Settings{}).With(live), graph}
	s.planned = s.view.catalog
	return nil
}

func (s *Server) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view, s.planned = nil, nil
}

func (s *Server) execute(ctx context.Context, statements []string, properties map[string]string) error {
	defer s.forget() // even a failure may have changed something
	_, err := s.client.Execute(ctx, statements, properties)
	return err
}

// notYet marks a failure that another resource's change may cure.
type notYet struct{ error }

func (e notYet) Unwrap() error { return e.error }

// change runs attempt on a fresh view with no other change under way, and again
// while it fails with notYet and patience lasts.
func (s *Server) change(ctx context.Context, attempt func(*view) error) error {
	once := func() error {
		s.changing.Lock()
		defer s.changing.Unlock()
		s.forget()
		v, err := s.look(ctx)
		if err != nil {
			return err
		}
		return attempt(v)
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, 2*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := once()
		if err != nil && !errors.As(err, &notYet{}) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(max(s.patience, 1))) // to backoff, 0 is for ever
	return err
}
