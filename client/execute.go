package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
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
	QueryID  string
	Warnings []string
}

// Execute runs statements in one request, with properties as its SET values,
// and returns when the server has finished them. An element may hold several
// statements, and may lack its last semicolon. Comments are not sent.
//
// The server validates the whole request before it runs any of it, so as a rule
// a [*RefusedError] means that nothing changed. But Schema Registry, Kafka's ACLs,
// Kafka Connect and an ASSERT refuse a statement only when its turn comes. Those
// before it have then run, nothing is rolled back, and the server seldom gives
// their results: after a refusal of several statements, read the state again.
//
// If the error matches [ErrOutcomeUnknown], any of the statements may have run.
// An error that is neither of these means that none did.
func (c *Client) Execute(ctx context.Context, statements []string, properties map[string]string) ([]Result, error) {
	b, err := c.newBatch(statements, properties)
	if err != nil || len(b.statements) == 0 {
		return nil, err
	}
	var results []Result
	err = holding(ctx, c.changing, func() error {
		entities, err := c.persist(ctx,
			func(err error) bool { return transient(err) && b.changedNothing(err) },
			func() ([]entity, error) { return c.post(ctx, b) })
		if err == nil {
			results, err = c.results(ctx, b, entities)
		} else if !b.changedNothing(err) {
			err = outcomeUnknown(err)
		}
		return err
	})
	return results, err
}

// results waits for unfinished commands, and finds the errors inside a 200. The
// caller holds c.changing.
func (c *Client) results(ctx context.Context, b *batch, entities []entity) ([]Result, error) {
	// A command that outlasts the wait gets as long again before reads give up on it.
	c.remember(entities, 2*c.commandTimeout)
	answered := b.where(func(s statement) bool { return !s.isSetting() && !s.insertsRow() })
	if entities == nil || len(entities) != len(answered) {
		return nil, outcomeUnknown(miscounted(len(entities), len(answered)))
	}
	ctx, cancel := context.WithTimeout(ctx, c.commandTimeout)
	defer cancel()

	var (
		results  []Result
		failures []error
	)
	for i, e := range entities {
		if err := c.await(ctx, &e, b.secrets); err != nil {
			err = outcomeUnknown(fmt.Errorf("waiting for %s: %w", e.CommandID, err))
			return results, errors.Join(append(failures, err)...)
		}
		switch sent := &answered[i]; {
		case e.Type == "error_entity":
			failures = append(failures, b.refusal(sent, e.ErrorMessage))
		case e.Command.Status == "ERROR":
			failures = append(failures, b.refusal(sent, e.Command.Message))
		case e.Type == "":
			failures = append(failures, outcomeUnknown(errBadReply))
		default:
			results = append(results, b.result(sent, e))
		}
		switch e.Type {
		case "connector_info":
			c.created.Store(e.Created.Name, time.Now())
		case "drop_connector":
			c.created.Delete(e.Dropped)
		}
	}
	c.remember(entities, 0)
	return results, errors.Join(failures...)
}

func (b *batch) result(sent *statement, e entity) Result {
	result := Result{Index: sent.index, Statement: sent.masked, QueryID: e.Command.QueryID}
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

var (
	errStillRunning = busyError{errors.New("the command is still running")}
	noEndpoint      = []int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}
)

// await gives e its final status, if it was answered as unfinished.
func (c *Client) await(ctx context.Context, e *entity, secrets *scrubber) (err error) {
	if !e.Command.pending() {
		return nil
	}
	r := request{path: "status/" + strings.ReplaceAll(url.PathEscape(e.CommandID), "%2F", "/"), secrets: secrets}
	e.Command, err = retry(ctx, 0, transient, func() (commandStatus, error) {
		// A command ID is reused by each command on the same object, so its status
		// may be an older one's until the node has reached our sequence number.
		// Any read waits for that.
		if _, err := c.ask(ctx, showTypes); err != nil {
			return commandStatus{}, err
		}
		status, err := roundTrip[commandStatus](ctx, c.service, r)
		var failed *HTTPError
		switch {
		case errors.As(err, &failed) && slices.Contains(noEndpoint, failed.StatusCode) && e.Sequence != nil:
			// Gateways often expose /ksql alone. The command was validated, and
			// the read above shows that the server is past it.
			e.Warnings = append(e.Warnings, warning{"The command has run; the server does not report how it ended."})
			return status, nil
		case err == nil && status.pending():
			return status, errStillRunning
		case err == nil && status.Status == "":
			return status, errBadReply
		}
		return status, err
	})
	return err
}
