package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Info asks the server who it is.
func (c *Client) Info(ctx context.Context) (cluster.Info, error) {
	reply, err := fetch[infoReply](ctx, c.service, request{path: "info"})
	if err == nil && reply.Info.Version == "" {
		err = fmt.Errorf("%w: /info gave no version", errBadReply)
	}
	return cluster.Info(reply.Info), err
}

// State reads all that the server holds, in canonical form. It takes four
// requests, however large the catalog is.
//
// A server with no Kafka Connect, or one that will not show its properties, is
// no error: the state marks that part as unknown.
func (c *Client) State(ctx context.Context) (*cluster.State, error) {
	info, err := c.Info(ctx)
	if err != nil {
		return nil, err
	}
	catalog, err := c.read(ctx,
		question{"SHOW STREAMS EXTENDED;", "source_descriptions"},
		question{"SHOW TABLES EXTENDED;", "source_descriptions"},
		question{"SHOW QUERIES EXTENDED;", "query_descriptions"},
		question{"SHOW TYPES;", "type_list"},
	)
	if err != nil {
		return nil, err
	}
	streams, tables, queries, types := catalog[0], catalog[1], catalog[2], catalog[3]
	state := cluster.State{
		Info:    info,
		Sources: append(decodeSources(streams.Sources, len(streams.Warnings)), decodeSources(tables.Sources, len(tables.Warnings))...),
		Queries: decodePersistent(queries.Queries),
	}
	for name, schema := range types.Types {
		state.Types = append(state.Types, cluster.Type{Name: name, Schema: schema.decode()})
	}

	connectors, known, err := c.readOptional(ctx, question{"SHOW CONNECTORS;", "connector_list"})
	if err != nil {
		return nil, err
	}
	state.Connectors, state.ConnectorsUnknown = decodeAll(connectors.Connectors, wireConnector.decode), !known

	properties, known, err := c.readOptional(ctx, question{"SHOW PROPERTIES;", "properties"})
	if err != nil {
		return nil, err
	}
	state.Properties = cluster.PropertiesFrom(plainSettings(properties.Properties))
	state.Properties.Unknown = !known
	state.Properties.ServiceID = cmp.Or(state.Properties.ServiceID, info.ServiceID)
	return state.Canonical(), nil
}

// Describe returns the stream or table with this exact, unquoted name. If there
// is none, the error matches [ErrNotFound].
func (c *Client) Describe(ctx context.Context, name string) (cluster.Source, error) {
	// No version takes both word orders. The version is not cached, as a client
	// may outlive an upgrade.
	info, err := c.Info(ctx)
	if err != nil {
		return cluster.Source{}, err
	}
	statement := "DESCRIBE " + quote(name) + " EXTENDED;"
	if extendedComesFirst(info.Version) {
		statement = "DESCRIBE EXTENDED " + quote(name) + ";"
	}
	reply, err := c.read(ctx, question{statement, "sourceDescription"})
	if err != nil {
		return cluster.Source{}, err
	}
	state := cluster.State{Sources: decodeSources([]wireSource{reply[0].Source}, len(reply[0].Warnings))}
	return state.Canonical().Sources[0], nil
}

// ConnectorDescription is what a server tells of a connector. It never tells
// the settings.
type ConnectorDescription struct {
	cluster.Connector
	// Tasks holds the state of each task, such as RUNNING or FAILED.
	Tasks []string
}

// DescribeConnector returns the connector with this exact, unquoted name. If
// there is none, the error matches [ErrNotFound].
func (c *Client) DescribeConnector(ctx context.Context, name string) (ConnectorDescription, error) {
	reply, err := c.read(ctx, question{"DESCRIBE CONNECTOR " + quote(name) + ";", "connector_description"})
	if err != nil {
		return ConnectorDescription{}, err
	}
	status := reply[0].ConnectorStatus
	return ConnectorDescription{
		Connector: wireConnector{status.Name, status.Type, reply[0].ConnectorClass, status.Connector.State}.decode(),
		Tasks:     decodeAll(status.Tasks, func(task wireState) string { return task.State }),
	}, nil
}

// question is a statement that changes nothing, and the @type of its answer.
type question struct{ statement, answerType string }

// read asks the questions in one request, and returns one answer for each.
func (c *Client) read(ctx context.Context, questions ...question) ([]entity, error) {
	b, err := c.newBatch(decodeAll(questions, func(q question) string { return q.statement }), nil)
	if err != nil {
		return nil, err
	}
	answers, err := retry(ctx, c.attempts, transient, func() ([]entity, error) { return c.post(ctx, b) })
	if err != nil {
		return nil, err
	}
	// An odd reply must never pass for an empty catalog.
	if len(answers) != len(questions) {
		return nil, fmt.Errorf("%w: %d answers to %d statements", errBadReply, len(answers), len(questions))
	}
	for i, answer := range answers {
		if answer.Type == "error_entity" {
			return nil, b.refusal(&b.statements[i], answer.ErrorMessage, http.StatusOK, 0)
		}
		if answer.Type != questions[i].answerType {
			return nil, fmt.Errorf("%w: no %s for %s", errBadReply, questions[i].answerType, questions[i].statement)
		}
	}
	return answers, nil
}

// readOptional asks a question that a healthy server may be unable to answer.
// A server that is down or out of reach is still an error.
func (c *Client) readOptional(ctx context.Context, q question) (answer entity, known bool, err error) {
	answers, err := c.read(ctx, q)
	if err == nil {
		return answers[0], true, nil
	}
	var failed *HTTPError
	noConnect := errors.As(err, &failed) && failed.StatusCode == http.StatusInternalServerError
	if ctx.Err() != nil || transient(err) && !noConnect {
		return entity{}, false, err
	}
	return entity{}, false, nil
}

// quote always uses backticks: some names that are fine elsewhere, such as
// TABLES, are keywords after DESCRIBE.
func quote(name string) string {
	if quoted := ast.QuoteName(name); quoted != name {
		return quoted
	}
	return "`" + name + "`"
}

// extendedComesFirst takes a version that it cannot read for a recent one.
func extendedComesFirst(reported string) bool {
	version, err := syntax.ParseVersion(reported)
	return err == nil && !release.ExtendedAfterName.In(version)
}
