package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	mediaType    = "application/vnd.ksql.v1+json"
	maxReplySize = 512 << 20

	codeSequenceTimeout = 50301
	codeNotReady        = 50302
)

// notSentError is a failure that came before there was a connection.
type notSentError struct{ error }

func (e notSentError) Unwrap() error { return e.error }

// post sends b once and returns the entities of the reply. The request waits
// for this client's earlier commands, even on another node of the cluster.
func (c *Client) post(ctx context.Context, b *batch) ([]entity, error) {
	body, err := json.Marshal(ksqlRequest{KSQL: b.text(), Properties: b.properties, Sequence: c.sequence.Load()})
	if err != nil {
		return nil, notSentError{err}
	}
	return roundTrip[[]entity](ctx, c, "ksql", body, b)
}

// get fetches path, with retries. The reply may reflect the given secrets.
func get[T any](ctx context.Context, c *Client, path string, secrets *scrubber) (T, error) {
	return retry(ctx, c.attempts, transient, func() (T, error) {
		return roundTrip[T](ctx, c, path, nil, &batch{secrets: secrets})
	})
}

// roundTrip makes one request, a GET if body is nil, and decodes its reply.
// Errors are blamed on, and cleared of the secrets of, b.
func roundTrip[T any](ctx context.Context, c *Client, path string, body []byte, b *batch) (reply T, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	// A custom transport may report neither event, so only a search for a
	// connection that found none proves that nothing was sent.
	var connecting, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})

	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return reply, notSentError{err}
	}
	request.Header.Set("Accept", mediaType)
	request.Header.Set("User-Agent", "ksqldiff")
	if body != nil {
		request.Header.Set("Content-Type", mediaType)
	}
	if c.credentials.header != "" {
		request.Header.Set("Authorization", c.credentials.header)
	}

	response, err := c.http.Do(request)
	if err != nil {
		if connecting.Load() && !connected.Load() {
			err = notSentError{err}
		}
		return reply, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplySize+1))
	switch {
	case err != nil:
		return reply, fmt.Errorf("read the server's reply: %w", err)
	case len(data) > maxReplySize:
		return reply, fmt.Errorf("%w: it is larger than %d MiB", errBadReply, maxReplySize>>20)
	case response.StatusCode != http.StatusOK:
		return reply, failure(response.StatusCode, data, b)
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return reply, fmt.Errorf("%w: %s", errBadReply, b.secrets.scrub(err.Error()))
	}
	return reply, nil
}

// failure turns a reply other than 200 into a *RefusedError or an *HTTPError.
func failure(status int, data []byte, b *batch) error {
	if status >= 300 && status < 400 {
		return &HTTPError{StatusCode: status, Message: "redirects are not followed; give the server's final URL"}
	}
	var reply errorReply
	if json.Unmarshal(data, &reply) != nil {
		// A proxy's page may quote the request in any encoding, so it is not shown.
		return &HTTPError{StatusCode: status}
	}
	refused := false
	switch status {
	case http.StatusBadRequest, http.StatusConflict:
		refused = true
	case http.StatusForbidden:
		refused = reply.Statement != ""
	case http.StatusNotFound:
		// A wrong URL is a 404 too, and must not read as an object that is gone.
		refused = notFoundMessage().MatchString(reply.Message)
	case http.StatusInternalServerError:
		refused = refusalMessage().MatchString(reply.Message)
	}
	if !refused || reply.Code == 0 || len(b.statements) == 0 {
		return &HTTPError{StatusCode: status, Code: reply.Code, Message: b.secrets.scrub(reply.Message)}
	}
	return b.refusal(b.blame(reply.Statement, reply.Message), reply.Message, status, reply.Code)
}

// retry calls try until it succeeds, fails in a way that again rejects, or has
// been called attempts times. Zero attempts means until ctx ends.
func retry[T any](ctx context.Context, attempts int, again func(error) bool, try func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier, pauses.MaxInterval = 100*time.Millisecond, 2, 2*time.Second
	var last error
	result, err := backoff.Retry(ctx, func() (T, error) {
		var result T
		if result, last = try(); last != nil && !again(last) {
			return result, backoff.Permanent(last)
		}
		return result, last
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(uint(attempts)), backoff.WithMaxElapsedTime(0))
	if err != nil && ctx.Err() != nil && !errors.Is(last, ctx.Err()) {
		return result, fmt.Errorf("%w, after: %w", ctx.Err(), last)
	}
	return result, last
}

// transient reports whether the same request might succeed later.
func transient(err error) bool {
	var (
		failed      *HTTPError
		refused     *RefusedError
		certificate *tls.CertificateVerificationError
	)
	if errors.As(err, &failed) {
		status := failed.StatusCode
		return status >= http.StatusInternalServerError && status != http.StatusNotImplemented || status == http.StatusTooManyRequests
	}
	return !errors.As(err, &refused) && !errors.As(err, &certificate) && !errors.Is(err, errBadReply)
}
