package client

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

const classKey = "connector.class"

// Connect talks to a Kafka Connect cluster. It is safe for concurrent use.
type Connect struct{ *service }

// Connector is a connector as Kafka Connect holds it.
type Connector struct {
	// Config holds passwords in clear, so it is left out of printed text and JSON.
	Config map[string]string `json:"-"`
	// Status says FAILED if any task has failed.
	Status cluster.Connector
}

// Format hides the settings from every verb of package fmt.
func (c Connector) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "{Config:%s Status:%+v}", secret.Redacted, c.Status)
}

// NewConnect is [New] for Kafka Connect.
func NewConnect(connectURL string, options ...Option) (*Connect, error) {
	s, err := newService(kafkaConnect, connectURL, options)
	if err != nil {
		return nil, err
	}
	return &Connect{s}, nil
}

// Connectors returns every connector by its exact name, in one request.
func (c *Connect) Connectors(ctx context.Context) (map[string]Connector, error) {
	listed, err := fetch[map[string]struct {
		Info   struct{ Config map[string]string }
		Status wireConnectorStatus
	}](ctx, c.service, request{path: "connectors?expand=info&expand=status"})
	if err != nil || listed == nil {
		return nil, cmp.Or(err, errBadReply)
	}
	connectors := make(map[string]Connector, len(listed))
	for name, entry := range listed {
		if entry.Info.Config == nil {
			return nil, fmt.Errorf("%w: a connector has no settings", errBadReply)
		}
		connectors[name] = Connector{entry.Info.Config, entry.Status.decode(name, entry.Info.Config[classKey])}
	}
	return connectors, nil
}

// Validate has Kafka Connect judge a connector's settings, and changes nothing.
// If they are invalid, the error is a [*RefusedError].
func (c *Connect) Validate(ctx context.Context, name string, config map[string]string) error {
	if config[classKey] == "" {
		return &RefusedError{Index: -1, Message: "the connector has no " + classKey}
	}
	r := c.put("connector-plugins/"+url.PathEscape(config[classKey])+"/config/validate", name, config)
	verdict, err := fetch[struct {
		Count   *int `json:"error_count"`
		Configs []struct{ Value struct{ Errors []string } }
	}](ctx, c.service, r)
	switch {
	case err == nil && verdict.Count == nil:
		return errBadReply
	case err != nil || *verdict.Count == 0:
		return err
	}
	var reasons []string
	for _, setting := range verdict.Configs {
		reasons = append(reasons, setting.Value.Errors...)
	}
	return r.refusal(http.StatusBadRequest, errorReply{Message: strings.Join(slices.Compact(reasons), "; ")})
}

// Configure replaces all of a connector's settings and keeps its offsets, or
// creates it if it is missing. Its errors are those of [Client.Execute].
func (c *Connect) Configure(ctx context.Context, name string, config map[string]string) error {
	r := c.put("connectors/"+url.PathEscape(name)+"/config", name, config)
	stored, err := retry(ctx, c.attempts,
		func(err error) bool { return transient(err) && turnedAway(err) },
		func() (wireName, error) { return roundTrip[wireName](ctx, c.service, r) })
	if err == nil && stored.Name == "" {
		err = errBadReply
	}
	if err != nil && !turnedAway(err) {
		return outcomeUnknown(err)
	}
	return err
}

// put makes a request that carries a connector's settings. Like CREATE CONNECTOR,
// it overwrites any name among them.
func (c *Connect) put(path, name string, config map[string]string) request {
	named, secrets := map[string]string{}, slices.Clone(c.secrets)
	maps.Copy(named, config)
	named["name"] = name
	for key, value := range config {
		if key != classKey && key != "name" && worthHiding(key, value) {
			secrets = append(secrets, value)
		}
	}
	r := request{method: http.MethodPut, path: path, body: encode(named), secrets: newScrubber(secrets)}
	r.refusal = func(status int, reply errorReply) error {
		if status != http.StatusBadRequest && !connectRefusal().MatchString(reply.Message) {
			return nil
		}
		return &RefusedError{Index: -1, Message: r.secrets.scrub(reply.Message)}
	}
	return r
}

// Describe adds to a ksqlDB server's state what Kafka Connect says of its connectors: their
// settings, and whether a task has failed.
func (c *Connect) Describe(ctx context.Context, state *cluster.State) error {
	connectors, err := c.Connectors(ctx)
	if err != nil {
		return fmt.Errorf("cannot read Kafka Connect: %w", err)
	}
	for _, listed := range state.Connectors {
		if _, found := connectors[listed.Name]; !found {
			return fmt.Errorf("the ksqlDB server lists a connector %s that this Kafka Connect lacks, so it may use another", listed.Name)
		}
	}
	state.Connectors, state.ConnectorsUnknown = nil, false
	for _, name := range slices.Sorted(maps.Keys(connectors)) {
		state.Connectors = append(state.Connectors, connectors[name].Status)
	}
	state.ConnectorSettings = func(name string) map[string]string { return connectors[name].Config }
	return nil
}
