package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// command is a place in the server's queue that later requests wait for.
type command struct {
	sequence int64
	// runningUntil is how long it may be taken to be still running.
	runningUntil time.Time
}

// remember makes later requests wait for the last command among entities.
func (c *Client) remember(entities []entity, mayRun time.Duration) {
	for _, e := range slices.Backward(entities) {
		if e.Sequence != nil && *e.Sequence >= 0 {
			c.last.Store(&command{*e.Sequence, time.Now().Add(mayRun)})
			return
		}
	}
}

// request makes the request for b, which waits for last even on another node.
func (b *batch) request(path string, last *command) request {
	body := ksqlRequest{KSQL: b.text(), Properties: b.properties}
	if last != nil {
		body.Sequence = &last.sequence
	}
	return request{http.MethodPost, path, encode(body), b.wait, b.secrets, b.refusalIn}
}

// post sends b once, and returns the entities of the reply.
func (c *Client) post(ctx context.Context, b *batch) ([]entity, error) {
	last := c.last.Load()
	entities, err := roundTrip[[]entity](ctx, c.service, b.request("ksql", last))
	// With another number, it was waiting for one of b's own commands.
	if codeOf(err) == codeSequenceTimeout && last != nil &&
		strings.HasSuffix(err.Error(), fmt.Sprintf(": %d", last.sequence)) {
		err = notRunError{err}
	}
	return entities, err
}

// persist retries a post. A cluster that never reaches a finished command, and is
// not stuck on an earlier one, has been rebuilt: the command is then forgotten.
func (c *Client) persist(ctx context.Context, again func(error) bool, try func() ([]entity, error)) ([]entity, error) {
	last := c.last.Load()
	entities, err := retry(ctx, c.attempts, again, try)
	if codeOf(err) != codeSequenceTimeout || !again(err) || last == nil || time.Now().Before(last.runningUntil) {
		return entities, err
	}
	if info, infoErr := c.Info(ctx); infoErr != nil || info.Status == "ERROR" {
		return nil, err
	}
	c.last.CompareAndSwap(last, nil)
	return retry(ctx, c.attempts, again, try)
}

// Settle waits until the server has finished every earlier command, anyone's, and
// makes later reads see them all. While the server is busy it waits up to the
// command time-out, and then fails with [ErrBusy].
//
// It drops a name that nothing has, which changes nothing, but which a server
// writes to its queue only once that is drained.
func (c *Client) Settle(ctx context.Context) error {
	return holding(ctx, c.changing, func() error {
		limited, cancel := context.WithTimeout(ctx, c.commandTimeout)
		defer cancel()
		failures := 0
		_, err := retry(limited, 0, func(err error) bool {
			if !errors.Is(err, ErrBusy) {
				failures++
			}
			return transient(err) && failures < c.attempts
		}, func() ([]Result, error) { return c.dropNothing(limited) })
		if err != nil && limited.Err() != nil && ctx.Err() == nil {
			return busyError{err}
		}
		return err
	})
}

func (c *Client) dropNothing(ctx context.Context) ([]Result, error) {
	info, err := c.askInfo(ctx)
	if err != nil {
		return nil, err
	}
	kind := "TYPE"
	if !release.IfExistsEverywhere.In(versionOf(info)) {
		kind = "STREAM"
	}
	b, err := c.newBatch([]string{"DROP " + kind + " IF EXISTS KSQLDIFF_SETTLE_" + rand.Text()}, nil)
	if err != nil {
		return nil, err
	}
	// It needs no sequence number, and a rebuilt cluster would never reach ours.
	entities, err := roundTrip[[]entity](ctx, c.service, b.request("ksql", nil))
	if err != nil {
		return nil, err
	}
	return c.results(ctx, b, entities)
}
