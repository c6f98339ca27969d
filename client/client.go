// Package client holds thin, typed clients for the REST APIs of ksqlDB from 5.4
// on, Schema Registry and Kafka Connect.
//
// It is built not to lose anything. Reads are retried, but a change is sent
// again only when the server is known not to have run it; when that cannot be
// known, the error is [ErrOutcomeUnknown]. DELETE TOPIC is never sent. Connector
// settings and credentials are kept out of every error.
package client

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Client talks to one ksqlDB cluster. It is safe for concurrent use. Share one
// client among all goroutines that change a cluster: it sends their changes one
// request at a time, and makes each later request wait until the server has
// applied them.
type Client struct {
	*service

	changing, exclusive *semaphore.Weighted
	// last is the last command that this client caused.
	last atomic.Pointer[command]
	// created holds the time at which this client created each connector, by name.
	created sync.Map
}

// New returns a client for the server at serverURL, such as
// "https://ksql.example.com:8088". The URL may have a path prefix. A user and
// password in it are used for basic authentication, and outrank the options.
// New sends nothing.
func New(serverURL string, options ...Option) (*Client, error) {
	s, err := newService(ksqlDB, serverURL, options)
	if err != nil {
		return nil, err
	}
	return &Client{service: s, changing: semaphore.NewWeighted(1), exclusive: semaphore.NewWeighted(1)}, nil
}

// URL returns the service's address without any user or password.
func (s *service) URL() string { return s.base }

// Exclusively runs one function at a time for this client, so that each can read,
// decide and change before the next one reads. It holds back no other call, and
// work must not call it again.
func (c *Client) Exclusively(ctx context.Context, work func() error) error {
	return holding(ctx, c.exclusive, work)
}

func holding(ctx context.Context, lock *semaphore.Weighted, work func() error) error {
	if err := lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer lock.Release(1)
	return work()
}
