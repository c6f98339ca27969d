package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"
)

const maxReplySize = 512 << 20

// notRunError is a failure that came before the server looked at a request.
type notRunError struct{ error }

func (e notRunError) Unwrap() error { return e.error }

// request is one HTTP request. Only its path is required.
type request struct {
	method, path string
	body         []byte
	// wait is how much longer than usual the reply may take.
	wait time.Duration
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
	ctx, cancel := context.WithTimeout(ctx, s.timeout+r.wait)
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
		return reply, notRunError{err}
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
			err = notRunError{err}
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
		return &HTTPError{StatusCode: status, message: "redirects are not followed; give the server's final URL"}
	}
	var reply errorReply
	if json.Unmarshal(data, &reply) != nil {
		// A proxy's page may quote the request in any encoding, so it is not shown.
		reply = errorReply{}
	}
	if r.refusal != nil && reply.Code != 0 {
		if err := r.refusal(status, reply); err != nil {
			return err
		}
	}
	err := &HTTPError{status, reply.Code, r.secrets.scrub(reply.Message)}
	// The message may quote the statement, whose words say nothing of the server.
	reason := strings.ReplaceAll(reply.Message, "'"+reply.Statement+"'", "")
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable ||
		(status == http.StatusConflict || status >= 500) && busyMessage().MatchString(reason) {
		return busyError{err}
	}
	return err
}
