package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// retry calls try until it succeeds, fails in a way that again rejects, or has
// been called attempts times. Zero attempts means until ctx ends.
func retry[T any](ctx context.Context, attempts int, again func(error) bool, try func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier, pauses.MaxInterval = 100*time.Millisecond, 2, 2*time.Second
	var last error
	result, err := backoff.Retry(ctx, func() (T, error) {
		var result T
		result, last = try()
		if last != nil && !again(last) {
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
	var failed *HTTPError
	if errors.As(err, &failed) && !errors.Is(err, ErrBusy) {
		return failed.StatusCode >= http.StatusInternalServerError && failed.StatusCode != http.StatusNotImplemented
	}
	return !errors.As(err, new(*RefusedError)) && !errors.As(err, new(*tls.CertificateVerificationError)) &&
		!errors.Is(err, errBadReply)
}

// turnedAway reports whether err proves, of any service, that it did not carry out a request.
func turnedAway(err error) bool {
	var failed *HTTPError
	if errors.As(err, &failed) && failed.StatusCode > 300 && failed.StatusCode < 500 {
		// A gateway may give these answers after it has passed the request on.
		return failed.StatusCode != http.StatusSeeOther && failed.StatusCode != http.StatusRequestTimeout &&
			failed.StatusCode != http.StatusTooManyRequests
	}
	return errors.As(err, new(*RefusedError)) || errors.As(err, &notRunError{})
}
