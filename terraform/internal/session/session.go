// Package session plans and applies Terraform resources against one ksqlDB cluster, for
// the length of one plan or apply. It imports no Terraform library, and decides nothing
// about KSQL: package plan does that, and package apply sends the steps.
//
// Terraform asks about one resource at a time, each after those that it refers to. A
// session remembers what it has planned, so each resource is planned together with the
// changes upstream of it, against just that part of the server.
package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
	"github.com/ksqldiff/ksqldiff/schema"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
	"github.com/ksqldiff/ksqldiff/terraform/internal/attribute"
)

// The defaults for how long one resource waits for another, and for how long anything may take.
const (
	DefaultPatience = 30 * time.Second
	DefaultTimeout  = 20 * time.Minute
)

// ErrNoServer is for a resource whose provider has given it none.
var ErrNoServer = errors.New("the provider's settings are not known yet; apply their source first, with -target")

// Outside is what a session knows beside its server. Any part may be left out.
type Outside struct {
	Settings catalog.Settings
	Registry *client.Registry
	Connect  *client.Connect
}

// Session is safe for concurrent use, and does one thing at a time.
type Session struct {
	client   *client.Client
	patience time.Duration
	outside  Outside

	// turn guards all that follows.
	turn *semaphore.Weighted
	live *live // nil when it has to be read
	// whole is the catalog of all of live, or nil until it is asked for.
	whole *catalog.Catalog
	links links

	// planned holds the changes that have been planned and not yet applied, by node.
	planned map[identity.Key]*intent
	// read holds the nodes that a resource has refreshed and not yet planned, and staying
	// those that one has planned to leave standing.
	read, staying map[identity.Key]bool
	// leaving holds the nodes that this apply is about to drop.
	leaving  map[identity.Key]bool
	applying bool
	// unsaid holds notes that Terraform would not show where they arose.
	unsaid []attribute.Note
}

// New returns a Session and sends nothing.
func New(c *client.Client, patience time.Duration, outside Outside) *Session {
	return &Session{
		client: c, patience: patience, outside: outside, turn: semaphore.NewWeighted(1), links: newLinks(),
		planned: map[identity.Key]*intent{},
		read:    map[identity.Key]bool{}, staying: map[identity.Key]bool{}, leaving: map[identity.Key]bool{},
	}
}

// Connect is [New] with the defaults, and credentials from the environment.
func Connect(url string) (*Session, error) {
	c, err := client.New(url, client.FromEnvironment())
	if err != nil {
		return nil, err
	}
	return New(c, DefaultPatience, Outside{}), nil
}

// Catalog returns what the cluster holds.
func (s *Session) Catalog(ctx context.Context) (whole *catalog.Catalog, err error) {
	err = s.inTurn(ctx, false, func() error {
		if s.whole == nil {
			s.whole = s.environment().With(script.FromState(s.live.all()))
		}
		whole = s.whole
		return nil
	})
	return whole, err
}

func (s *Session) environment() *catalog.Catalog { return catalog.New(s.outside.Settings) }

func (s *Session) version() syntax.Version { return s.outside.Settings.Version }

// inTurn runs work with the server's state at hand.
func (s *Session) inTurn(ctx context.Context, reread bool, work func() error) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.Release(1)
	if reread || s.live == nil {
		if err := s.readAll(ctx); err != nil {
			return err
		}
	}
	return work()
}

func (s *Session) readAll(ctx context.Context) error {
	state, err := s.client.State(ctx)
	if err == nil && s.outside.Connect != nil {
		err = s.outside.Connect.Describe(ctx, state)
	}
	if err == nil && s.outside.Registry != nil {
		err = s.reachRegistry(ctx)
	}
	if err != nil {
		return err
	}
	s.live = newLive(state, s.links)
	s.changed(ctx)
	// A prefix may show only in stored text that a later part of the state leaves out.
	learned := engine.Of(s.environment().With(script.FromState(state)))
	s.outside.Settings.TopicPrefix, s.outside.Settings.Version = learned.TopicPrefix, learned.Version
	return nil
}

// reachRegistry asks one question, so that a wrong address is not taken for unknown schemas.
func (s *Session) reachRegistry(ctx context.Context) error {
	_, err := s.outside.Registry.Versions(ctx, "ksqldiff-value")
	var failed *client.HTTPError
	if err == nil || errors.As(err, &failed) && failed.StatusCode == http.StatusForbidden {
		return nil
	}
	return fmt.Errorf("cannot read Schema Registry: %w", err)
}

// changed forgets what was worked out from the server, and the schemas, which a CREATE registers.
func (s *Session) changed(ctx context.Context) {
	s.whole = nil
	if s.outside.Registry != nil {
		s.outside.Settings.Schemas = schema.FromRegistry(context.WithoutCancel(ctx), s.outside.Registry)
	}
}

// notYet marks a failure that another resource's change may cure.
type notYet struct{ error }

func (e notYet) Unwrap() error { return e.error }

// final marks a failure after which nothing may be tried again.
type final struct{ error }

func (e final) Unwrap() error { return e.error }

// persist runs attempt again while it fails with notYet and patience lasts. Before it gives
// up on a failure that is not final, it tries once more on a fresh reading of the server.
// Until something has been changed this may be a plan, which someone is waiting for.
func (s *Session) persist(ctx context.Context, attempt func(patient bool) error) error {
	const firstPause, longestPause, whilePlanning = 20 * time.Millisecond, 2 * time.Second, 3 * time.Second
	start, reread := time.Now(), false
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		patient := false
		err := s.inTurn(ctx, reread, func() error {
			waited := time.Since(start)
			patient = waited < s.patience && (s.applying || waited < whilePlanning)
			return attempt(patient)
		})
		switch {
		case err == nil || errors.As(err, &final{}) || ctx.Err() != nil:
			return err
		case patient && errors.As(err, &notYet{}):
			select {
			case <-ctx.Done():
				return errors.Join(err, ctx.Err())
			case <-time.After(pause):
			}
			reread = pause == longestPause
		case reread:
			return err
		default:
			reread = true
		}
	}
}
