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
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Client talks to one ksqlDB cluster. It is safe for concurrent use. Share one
// client among all goroutines that change a cluster: it sends their changes one
// request at a time, and makes each later request wait until the server has
// applied them.
type Client struct {
	*service

	changing *semaphore.Weighted
	// sequence is the number of the last command that this client caused. It is
	// stored only while changing is held.
	sequence atomic.Pointer[int64]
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
	return &Client{service: s, changing: semaphore.NewWeighted(1)}, nil
}

// URL returns the server's address without any user or password.
func (c *Client) URL() string { return c.base }

// post sends b once and returns the entities of the reply. The request waits
// for this client's earlier commands, even on another node of the cluster.
func (c *Client) post(ctx context.Context, b *batch) ([]entity, error) {
	return roundTrip[[]entity](ctx, c.service, request{
		method: http.MethodPost, path: "ksql", secrets: b.secrets, refusal: b.refusalIn,
		body: encode(ksqlRequest{b.text(), b.properties, c.sequence.Load()}),
	})
}
