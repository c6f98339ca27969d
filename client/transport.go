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
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxReplySize = 512 << 20

	codeSequenceTimeout = 50301
	codeNotReady        = 50302
)

// notSentError is a failure that came before there was a connection.
type notSentError struct{ error }

func (e notSentError) Unwrap() error { return e.error }

// request is one HTTP request. Only its path is required.
type request struct {
	method, path string
	body         []byte
	// secrets are kept out of errors. The default is the service's credentials.
	secrets *scrubber
	// refusal returns the *RefusedError that an error reply amounts to, or nil.
	refusal func(status int, reply errorReply) error
}

func encode[T ksqlRequest | map[string]string](body T) []byte {
	data, _ := json.Marshal(body) // Strings and integers cannot fail.
	return data
}

// fetch makes a request that is safe to repeat, with retries.
func fetch[T any](ctx context.Context, s *service, r request) (T, error) {
	return retry(ctx, s.attempts, transient, func() (T, error) { return roundTrip[T](ctx, s, r) })
}

// roundTrip makes a request once, and decodes its reply.
func roundTrip[T any](ctx context.Context, s *service, r request) (reply T, err error) {
	if r.secrets == nil {
		r.secrets = newScrubber(s.secrets)
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	// A custom transport may report neither event, so only a search for a
	// connection that found none proves that nothing was sent.
	var connecting, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})

	address := strings.TrimRight(s.base, "/") + "/" + r.path
	outgoing, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(r.body))
	if err != nil {
		return reply, notSentError{err}
	}
	mediaType := "application/json"
	if s.name == ksqlDB {
		mediaType = "application/vnd.ksql.v1+json"
	}
	outgoing.Header = s.headers.Clone()
	outgoing.Header.Set("Accept", mediaType)
	if r.body != nil {
		outgoing.Header.Set("Content-Type", mediaType)
	}

	response, err := s.http.Do(outgoing)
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
	case response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated:
		return reply, r.failure(response.StatusCode, data)
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return reply, fmt.Errorf("%w: %s", errBadReply, r.secrets.scrub(err.Error()))
	}
	return reply, nil
}

// failure turns an error reply into a *RefusedError or an *HTTPError.
func (r request) failure(status int, data []byte) error {
	if status >= 300 && status < 400 {
		return &HTTPError{StatusCode: status, Message: "redirects are not followed; give the server's final URL"}
	}
	var reply errorReply
	if json.Unmarshal(data, &reply) != nil {
		// A proxy's page may quote the request in any encoding, so it is not shown.
		return &HTTPError{StatusCode: status}
	}
	if r.refusal != nil && reply.Code != 0 {
		if err := r.refusal(status, reply); err != nil {
			return err
		}
	}
	return &HTTPError{StatusCode: status, Code: reply.Code, Message: r.secrets.scrub(reply.Message)}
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

// turnedAway reports whether err proves, of any service, that it did not carry out a request.
func turnedAway(err error) bool {
	var failed *HTTPError
	if !errors.As(err, &failed) {
		return errors.As(err, new(*RefusedError)) || errors.As(err, &notSentError{})
	}
	switch failed.StatusCode {
	case http.StatusSeeOther, http.StatusRequestTimeout, http.StatusTooManyRequests:
		// A gateway may answer so after it has passed the request on.
		return false
	}
	return failed.StatusCode > 300 && failed.StatusCode < 500
}
