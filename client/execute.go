package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Result is the server's answer to one statement. SET, UNSET, DEFINE, UNDEFINE
// and INSERT ... VALUES have none.
type Result struct {
	// Index is the statement's place in the list given to [Client.Execute].
	Index int
	// Statement is the text that the server stored, with what it added. For a
	// connector it is the text as sent, with the settings masked.
	Statement string
	// QueryID names the query that the statement started, from 6.1. It may be
	// empty when the server was slow to start it and did not say afterwards.
	QueryID string
	// Message is the server's remark, such as "Stream created".
	Message  string
	Warnings []string
}

// Execute runs statements in one request, with properties as its SET values,
// and returns when the server has finished them. An element may hold several
// statements, and may lack its last semicolon. Comments are not sent.
//
// The server validates the whole request before it runs any of it, so as a rule
// a [*RefusedError] means that nothing changed. The exception is a statement
// that fails while it runs, as a connector's can. Nothing is rolled back, and
// the results of the other statements, where the server gives them, come with
// the error.
//
// If the error matches [ErrOutcomeUnknown], any of the statements may have run.
// Any other error means that none did.
func (c *Client) Execute(ctx context.Context, statements []string, properties map[string]string) ([]Result, error) {
	b, err := c.newBatch(statements, properties)
	if err != nil || len(b.statements) == 0 {
		return nil, err
	}
	if err := c.changing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.changing.Release(1)

	entities, err := retry(ctx, c.attempts,
		func(err error) bool { return transient(err) && c.nothingRan(err, b) },
		func() ([]entity, error) { return c.post(ctx, b) })
	if err != nil {
		if !c.nothingRan(err, b) {
			err = outcomeUnknown(err)
		}
		return nil, err
	}
	for _, e := range entities {
		if last := c.sequence.Load(); e.Sequence != nil && *e.Sequence >= 0 && (last == nil || *e.Sequence > *last) {
			c.sequence.Store(e.Sequence)
		}
	}
	return c.results(ctx, b, entities)
}

func outcomeUnknown(cause error) error {
	return fmt.Errorf("%w, the server may have run the statements: %w", ErrOutcomeUnknown, cause)
}

// nothingRan reports whether err proves that the server ran none of b.
func (c *Client) nothingRan(err error, b *batch) bool {
	var (
		refused *RefusedError
		failed  *HTTPError
	)
	if errors.As(err, &refused) || errors.As(err, &notSentError{}) {
		return true
	}
	if !errors.As(err, &failed) {
		return false
	}
	// The server checks its rate limit and its backlog before each statement, so
	// those prove nothing about the earlier statements of a request.
	alone := len(b.answered()) == 1 && !b.insertsRows()
	switch {
	case failed.StatusCode == http.StatusTooManyRequests:
		return alone
	case failed.Code == codeSequenceTimeout:
		sent := c.sequence.Load()
		return alone || sent != nil && strings.HasSuffix(failed.Message, fmt.Sprintf(": %d", *sent))
	case strings.Contains(failed.Message, "Timeout while waiting for command topic consumer"):
		return alone
	}
	// A 303 is how a gateway says that it has passed a POST on.
	return failed.Code == codeNotReady ||
		failed.StatusCode > 300 && failed.StatusCode < 500 && failed.StatusCode != http.StatusSeeOther
}

// results waits for unfinished commands, and finds the errors inside a 200.
func (c *Client) results(ctx context.Context, b *batch, entities []entity) ([]Result, error) {
	answered := b.answered()
	if len(entities) != len(answered) {
		return nil, outcomeUnknown(fmt.Errorf("%w: %d answers to %d statements", errBadReply, len(entities), len(answered)))
	}
	ctx, cancel := context.WithTimeout(ctx, c.commandTimeout)
	defer cancel()

	var (
		results  []Result
		failures []error
	)
	for i, e := range entities {
		sent := answered[i]
		if e.Command.pending() {
			var err error
			if e.Command, err = c.await(ctx, e.CommandID, b.secrets); err != nil {
				failures = append(failures, outcomeUnknown(fmt.Errorf("waiting for %s: %w", e.CommandID, err)))
				break
			}
		}
		switch {
		case e.Type == "error_entity":
			failures = append(failures, b.refusal(sent, e.ErrorMessage, http.StatusOK, 0))
		case e.Command.Status == "ERROR":
			failures = append(failures, b.refusal(sent, e.Command.Message, http.StatusOK, 0))
		case e.Type == "":
			failures = append(failures, outcomeUnknown(errBadReply))
		default:
			results = append(results, b.result(sent, e))
		}
	}
	return results, errors.Join(failures...)
}

func (b *batch) result(sent *statement, e entity) Result {
	result := Result{Index: sent.index, Statement: sent.masked, QueryID: e.Command.QueryID, Message: b.secrets.scrub(e.Command.Message)}
	// A stream's stored text holds no secret, and scrubbing a topic name that a
	// connector of the same request mentions would falsify it.
	if e.Type == "currentStatus" {
		result.Statement = e.Statement
	}
	if e.Type == "warning_entity" {
		result.Warnings = append(result.Warnings, b.secrets.scrub(e.Message))
	}
	for _, warning := range e.Warnings {
		result.Warnings = append(result.Warnings, b.secrets.scrub(warning.Message))
	}
	return result
}

var errStillRunning = errors.New("the command is still running")

// await returns the final status of a command that was answered as unfinished.
func (c *Client) await(ctx context.Context, commandID string, secrets *scrubber) (commandStatus, error) {
	path := "status/" + strings.ReplaceAll(url.PathEscape(commandID), "%2F", "/")
	return retry(ctx, 0, transient, func() (commandStatus, error) {
		// A command ID is reused by each command on the same object, so its status
		// may be an older one's until the node has reached our sequence number.
		// Any read waits for that.
		if _, err := c.read(ctx, question{"SHOW TYPES;", "type_list"}); err != nil {
			return commandStatus{}, err
		}
		status, err := fetch[commandStatus](ctx, c.service, request{path: path, secrets: secrets})
		switch {
		case errors.As(err, new(*HTTPError)) || errors.Is(err, errBadReply):
			// Gateways often expose /ksql alone. The command was validated, and
			// the read above shows that the server is past it.
			return commandStatus{Message: "The command has run; the server does not report its final status."}, nil
		case err == nil && status.pending():
			return status, errStillRunning
		}
		return status, err
	})
}

// DryRun has the server judge statements as [Client.Execute] would send them,
// and changes nothing. It returns nil if all would be accepted, and otherwise a
// [*RefusedError] that names a statement that would not.
//
// The server validates a whole request before it runs any of it, so DryRun adds
// a last statement that is sure to fail. Where a refusal names no statement,
// a few more dry runs of shorter lists find it.
func (c *Client) DryRun(ctx context.Context, statements []string, properties map[string]string) error {
	err := c.dryRun(ctx, statements, properties)
	var refused *RefusedError
	if !errors.As(err, &refused) || refused.Index >= 0 {
		return err
	}
	accepted, rejected := 0, len(statements)
	for rejected-accepted > 1 {
		middle := (accepted + rejected) / 2
		switch err := c.dryRun(ctx, statements[:middle], properties); {
		case err == nil:
			accepted = middle
		case errors.As(err, &refused):
			rejected = middle
		default:
			return err
		}
	}
	culprit, err := c.newBatch(statements[accepted:rejected], nil)
	if err != nil {
		return err
	}
	refused.Index = accepted
	refused.Statement = strings.Join(decodeAll(culprit.statements, func(s statement) string { return s.masked }), "\n")
	return refused
}

func (c *Client) dryRun(ctx context.Context, statements []string, properties map[string]string) error {
	// If a stream had this name, the request would really run.
	missing := "KSQLDIFF_DRY_RUN_" + rand.Text()
	b, err := c.newBatch(append(statements[:len(statements):len(statements)], "DROP STREAM "+missing+";"), properties)
	if err != nil || len(b.statements) == 1 {
		return err
	}
	_, err = retry(ctx, c.attempts, transient, func() ([]entity, error) { return c.post(ctx, b) })
	if err == nil {
		return outcomeUnknown(errors.New("it accepted a dry run that was built to fail"))
	}
	var refused *RefusedError
	if errors.As(err, &refused) &&
		(refused.Index == len(statements) || errors.Is(err, ErrNotFound) && strings.Contains(refused.Message, missing)) {
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		return fmt.Errorf("the server cannot do a dry run: %s", refused.Message)
	}
	return err
}
