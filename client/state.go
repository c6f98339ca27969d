package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Info asks the server who it is.
func (c *Client) Info(ctx context.Context) (cluster.Info, error) {
	return retry(ctx, c.attempts, transient, func() (cluster.Info, error) { return c.askInfo(ctx) })
}

func (c *Client) askInfo(ctx context.Context) (cluster.Info, error) {
	reply, err := roundTrip[infoReply](ctx, c.service, request{path: "info"})
	if err == nil && reply.Info.Version == "" {
		err = fmt.Errorf("%w: /info gave no version", errBadReply)
	}
	return cluster.Info(reply.Info), err
}

// soundInfo is Info for a caller that is about to believe the server's catalog.
// It is not cached, as a client may outlive an upgrade.
func (c *Client) soundInfo(ctx context.Context) (cluster.Info, error) {
	info, err := c.Info(ctx)
	if info.Status == "DEGRADED" {
		err = errors.New("the server is DEGRADED, and may have restored only part of its catalog: see its log")
	}
	return info, err
}

// versionOf takes a version that it cannot read for the newest.
func versionOf(info cluster.Info) syntax.Version {
	version, _ := syntax.ParseVersion(info.Version)
	return version
}

// State reads all that the server holds, in canonical form. As a rule it takes
// three requests, however large the catalog is.
//
// A failure to list connectors, properties, topics or functions is no error: the
// state marks that part as unknown. A DEGRADED server is an error.
func (c *Client) State(ctx context.Context) (*cluster.State, error) {
	info, err := c.soundInfo(ctx)
	if err != nil {
		return nil, err
	}
	var cheap []question
	if release.DescribeAll.In(versionOf(info)) {
		cheap = []question{describeStreams, describeTables, showQueries, showTypes}
	}
	catalog, err := c.readEither(ctx, cheap, []question{showStreams, showTables, showQueries, showTypes})
	if err != nil {
		return nil, err
	}
	extra := c.askOptional(ctx, showConnectors, question{"SHOW PROPERTIES;", "properties"},
		question{"SHOW TOPICS;", "kafka_topics"}, question{"SHOW FUNCTIONS;", "function_names"})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	streams, tables, queries, types := catalog[0], catalog[1], catalog[2], catalog[3]
	connectors, properties, topics, functions := extra[0], extra[1], extra[2], extra[3]
	state := cluster.State{
		Info:              info,
		Properties:        cluster.PropertiesFrom(plainSettings(properties.Properties)),
		Sources:           append(streams.sources(), tables.sources()...),
		Queries:           decodePersistent(queries.Queries),
		Connectors:        decodeAll(connectors.Connectors, wireConnector.decode),
		ConnectorsUnknown: connectors.Type == "",
		Topics:            topics.partitionCounts(),
		Functions:         functions.functionKinds(),
	}
	for name, schema := range types.Types {
		state.Types = append(state.Types, cluster.Field{Name: name, Schema: schema.decode()})
	}
	state.Properties.Unknown = properties.Type == ""
	state.Properties.ServiceID = cmp.Or(state.Properties.ServiceID, info.ServiceID)
	return state.Canonical(), nil
}

// askOptional asks questions that a healthy server may be unable to answer, together
// and then apart. An answer that it does not get is the zero entity.
func (c *Client) askOptional(ctx context.Context, questions ...question) []entity {
	answers, err := c.ask(ctx, questions...)
	switch {
	case err == nil:
		return answers
	case len(questions) == 1:
		return []entity{{}}
	}
	return decodeAll(questions, func(q question) entity { return c.askOptional(ctx, q)[0] })
}

func (e entity) partitionCounts() map[string]int {
	var topics []struct {
		Name        string
		ReplicaInfo []int
	}
	if json.Unmarshal(e.Topics, &topics) != nil || topics == nil {
		return nil
	}
	counts := make(map[string]int, len(topics))
	for _, topic := range topics {
		counts[topic.Name] = len(topic.ReplicaInfo)
	}
	return counts
}

func (e entity) functionKinds() map[string]string {
	if len(e.Functions) == 0 { // Every server has some.
		return nil
	}
	kinds := make(map[string]string, len(e.Functions))
	for _, function := range e.Functions {
		kinds[strings.ToUpper(function.Name)] = strings.ToUpper(function.Type)
	}
	return kinds
}

// StateToChange is [Client.State] for a caller that is about to change the server. The query of
// a dropped source can take 45 seconds to close, and is listed until then, so it waits for that.
func (c *Client) StateToChange(ctx context.Context) (*cluster.State, error) {
	state, err := c.State(ctx)
	if err != nil {
		return nil, err
	}
	sources := make(map[string]bool, len(state.Sources))
	for _, source := range state.Sources {
		sources[source.Name] = true
	}
	if !slices.ContainsFunc(state.Queries, func(q cluster.Query) bool { return len(q.Sinks) == 1 && !sources[q.Sinks[0]] }) {
		return state, nil
	}
	if err := c.Settle(ctx); err != nil {
		return nil, err
	}
	return c.State(ctx)
}
