package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// Describe returns the stream or table with this exact, unquoted name. If there
// is none, the error matches [ErrNotFound].
func (c *Client) Describe(ctx context.Context, name string) (cluster.Source, error) {
	info, err := c.soundInfo(ctx)
	if err != nil {
		return cluster.Source{}, err
	}
	var cheap []question
	if release.DescribeAll.In(versionOf(info)) {
		cheap = []question{{"DESCRIBE " + quote(name) + ";", oneSource}}
	}
	answers, err := c.readEither(ctx, cheap, describeExtended(info, name))
	if err != nil {
		return cluster.Source{}, err
	}
	state := cluster.State{Sources: answers[0].sources()}
	return state.Canonical().Sources[0], nil
}

// describeExtended picks the word order, as no version takes both.
func describeExtended(info cluster.Info, name string) []question {
	if release.ExtendedAfterName.In(versionOf(info)) {
		return []question{{"DESCRIBE " + quote(name) + " EXTENDED;", oneSource}}
	}
	return []question{{"DESCRIBE EXTENDED " + quote(name) + ";", oneSource}}
}

// Offsets returns how far a query that writes to source has read each partition of
// its input. A topic on which it has committed nothing yet is left out, so the list
// may be empty. The error matches [errors.ErrUnsupported] if the server does not say, as none
// does before 6.1, or may not look.
func (c *Client) Offsets(ctx context.Context, source, queryID string) ([]cluster.Offset, error) {
	info, err := c.soundInfo(ctx)
	if err != nil {
		return nil, err
	}
	answers, err := c.readEither(ctx, describeExtended(info, source), []question{showStreams, showTables})
	if err != nil && !strings.Contains(err.Error(), "Not authorized") { // Kafka's words for a denied consumer group
		return nil, err
	}
	for _, described := range slices.Concat(decodeAll(answers, entity.described)...) {
		for _, group := range described.Groups {
			// With the prefix, FILL cannot be taken for REFILL.
			if strings.HasSuffix(group.GroupID, "query_"+queryID) ||
				strings.HasSuffix(group.GroupID, "query_"+strings.ToUpper(queryID)) {
				return group.decode(), nil
			}
		}
	}
	return nil, fmt.Errorf("the server does not report the offsets of query %s: %w", queryID, errors.ErrUnsupported)
}

var errNoStatus = busyError{errors.New("the connector exists, but Kafka Connect has no status for it yet")}

// DescribeConnector returns the connector with this exact, unquoted name. Its status
// is FAILED if any task has failed. If there is none, the error matches [ErrNotFound].
//
// Kafka Connect denies a new connector until that has a status. So for one that the
// server lists, or that this client has just created, DescribeConnector waits up to
// 30 seconds, or the command time-out if that is less. It then fails with [ErrBusy].
func (c *Client) DescribeConnector(ctx context.Context, name string) (cluster.Connector, error) {
	start, patience := time.Now(), min(30*time.Second, c.commandTimeout)
	again := func(err error) bool { return errors.Is(err, errNoStatus) && time.Since(start) < patience }
	answers, err := retry(ctx, 0, again, func() ([]entity, error) {
		answers, err := c.read(ctx, question{"DESCRIBE CONNECTOR " + quote(name) + ";", "connector_description"})
		if !errors.Is(err, ErrNotFound) {
			return answers, err
		}
		if created, ok := c.created.Load(name); ok && time.Since(created.(time.Time)) < patience {
			return nil, errNoStatus
		}
		list, listErr := c.read(ctx, showConnectors)
		switch {
		case listErr != nil:
			return nil, listErr
		case slices.ContainsFunc(list[0].Connectors, func(listed wireConnector) bool { return listed.Name == name }):
			return nil, errNoStatus
		}
		return nil, err
	})
	if err != nil {
		return cluster.Connector{}, err
	}
	return answers[0].ConnectorStatus.decode(name, answers[0].ConnectorClass), nil
}

// quote always uses backticks: some names that are fine elsewhere, such as
// TABLES, are keywords after DESCRIBE.
func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
