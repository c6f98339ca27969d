package client

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// The types in this file follow the server's JSON, as the union of all versions.
// What is not declared is never decoded, a connector's configuration above all.

type ksqlRequest struct {
	KSQL       string            `json:"ksql"`
	Properties map[string]string `json:"streamsProperties,omitempty"`
	Sequence   *int64            `json:"commandSequenceNumber,omitempty"`
}

type errorReply struct {
	Code      int    `json:"error_code"`
	Message   string `json:"message"`
	Statement string `json:"statementText"`
}

type infoReply struct {
	Info struct {
		Version        string `json:"version"`
		KafkaClusterID string `json:"kafkaClusterId"`
		ServiceID      string `json:"ksqlServiceId"`
		Status         string `json:"serverStatus"`
	} `json:"KsqlServerInfo"`
}

// entity is the reply to one statement. Type says which fields are filled.
type entity struct {
	Type         string    `json:"@type"`
	Statement    string    `json:"statementText"`
	Warnings     []warning `json:"warnings"`
	Message      string    `json:"message"`
	ErrorMessage string    `json:"errorMessage"`

	CommandID string        `json:"commandId"`
	Command   commandStatus `json:"commandStatus"`
	Sequence  *int64        `json:"commandSequenceNumber"`

	Source     wireSource                    `json:"sourceDescription"`
	Sources    []wireSource                  `json:"sourceDescriptions"`
	Queries    []wireQuery                   `json:"queryDescriptions"`
	Types      map[string]wireSchema         `json:"types"`
	Properties wireProperties                `json:"properties"`
	Functions  []struct{ Name, Type string } `json:"functions"`
	// Topics has another shape in a connector's description.
	Topics json.RawMessage `json:"topics"`

	Connectors      []wireConnector     `json:"connectors"`
	ConnectorClass  string              `json:"connectorClass"`
	ConnectorStatus wireConnectorStatus `json:"status"`
	Created         wireName            `json:"info"`
	Dropped         string              `json:"connectorName"`
}

type warning struct {
	Message string `json:"message"`
}

type commandStatus struct {
	Status  string `json:"status"`
	Message string `json:"message"`
	QueryID string `json:"queryId"`
}

func (s commandStatus) pending() bool {
	return s.Status == "QUEUED" || s.Status == "PARSING" || s.Status == "EXECUTING"
}

type wireSource struct {
	Name         string      `json:"name"`
	Type         string      `json:"type"`
	Fields       []wireField `json:"fields"`
	Key          string      `json:"key"`
	Topic        string      `json:"topic"`
	Format       string      `json:"format"`
	KeyFormat    string      `json:"keyFormat"`
	ValueFormat  string      `json:"valueFormat"`
	WindowType   string      `json:"windowType"`
	Timestamp    string      `json:"timestamp"`
	Partitions   int         `json:"partitions"`
	Replication  int         `json:"replication"`
	Statement    string      `json:"statement"`
	ReadQueries  []wireQuery `json:"readQueries"`
	WriteQueries []wireQuery `json:"writeQueries"`
	Constraints  []string    `json:"sourceConstraints"`
	Groups       []wireGroup `json:"queryOffsetSummaries"`
}

type wireGroup struct {
	GroupID        string
	TopicSummaries []struct {
		KafkaTopic string
		Offsets    []struct{ LogStartOffset, LogEndOffset, ConsumerOffset int64 }
	}
}

func (g wireGroup) decode() (offsets []cluster.Offset) {
	for _, topic := range g.TopicSummaries {
		for _, o := range topic.Offsets {
			offsets = append(offsets, cluster.Offset{
				Topic: topic.KafkaTopic, Start: o.LogStartOffset, End: o.LogEndOffset, Committed: o.ConsumerOffset,
			})
		}
	}
	return offsets
}

func (e entity) described() []wireSource {
	if e.Type == oneSource {
		return []wireSource{e.Source}
	}
	return e.Sources
}

// spareWarnings counts warnings less sources with no partitions. A failed lookup
// of a topic leaves one warning, and as a rule zero partitions.
func (e entity) spareWarnings() int {
	spare := len(e.Warnings)
	for _, s := range e.described() {
		if s.Partitions == 0 {
			spare--
		}
	}
	return spare
}

func (e entity) sources() []cluster.Source {
	// A warning that no source accounts for could be about any of them.
	suspect := e.spareWarnings() > 0
	return decodeAll(e.described(), func(s wireSource) cluster.Source {
		return cluster.Source{
			Name:         s.Name,
			Kind:         s.Type,
			Fields:       decodeAll(s.Fields, wireField.decode),
			KeyField:     s.Key,
			Topic:        s.Topic,
			KeyFormat:    s.KeyFormat,
			ValueFormat:  cmp.Or(s.ValueFormat, s.Format),
			WindowType:   s.WindowType,
			Timestamp:    s.Timestamp,
			Partitions:   s.Partitions,
			Replicas:     s.Replication,
			Statement:    s.Statement,
			ReadQueries:  decodePersistent(s.ReadQueries),
			WriteQueries: decodePersistent(s.WriteQueries),
			Constraints:  s.Constraints,
			Incomplete:   s.Partitions == 0 || suspect,
		}
	})
}

type wireField struct {
	Name      string     `json:"name"`
	Schema    wireSchema `json:"schema"`
	Type      string     `json:"type"`
	HeaderKey string     `json:"headerKey"`
}

func (f wireField) decode() cluster.Field {
	return cluster.Field{
		Name: f.Name, Schema: f.Schema.decode(),
		Key: f.Type == "KEY", Header: f.Type == "HEADER", HeaderKey: f.HeaderKey,
	}
}

type wireSchema struct {
	Type       string      `json:"type"`
	Fields     []wireField `json:"fields"`
	Member     *wireSchema `json:"memberSchema"`
	Parameters struct {
		Precision int `json:"precision"`
		Scale     int `json:"scale"`
	} `json:"parameters"`
}

func (s wireSchema) decode() cluster.Schema {
	schema := cluster.Schema{
		Type: s.Type, Precision: s.Parameters.Precision, Scale: s.Parameters.Scale,
		Fields: decodeAll(s.Fields, wireField.decode),
	}
	if s.Member != nil {
		member := s.Member.decode()
		schema.Member = &member
	}
	return schema
}

// wireQuery is both the short and the extended description of a query.
type wireQuery struct {
	ID            string                          `json:"id"`
	QueryString   string                          `json:"queryString"`
	StatementText string                          `json:"statementText"`
	Type          string                          `json:"queryType"`
	Sources       []string                        `json:"sources"`
	Sinks         []string                        `json:"sinks"`
	Properties    map[string]setting              `json:"overriddenProperties"`
	State         string                          `json:"state"`
	StatusCount   map[string]int                  `json:"statusCount"`
	HostStatus    map[string]string               `json:"ksqlHostQueryStatus"`
	Fields        []wireName                      `json:"fields"`
	Errors        []struct{ ErrorMessage string } `json:"queryErrors"`
}

func decodePersistent(list []wireQuery) []cluster.Query {
	var queries []cluster.Query
	for _, q := range list {
		// Before 6.0 there is no type, and only persistent queries are listed.
		if q.Type == "" || q.Type == "PERSISTENT" {
			queries = append(queries, q.decode())
		}
	}
	return queries
}

func (q wireQuery) decode() cluster.Query {
	query := cluster.Query{
		ID: q.ID, Text: cmp.Or(q.QueryString, q.StatementText), Status: q.status(),
		Sources: q.Sources, Sinks: q.Sinks, Properties: plainSettings(q.Properties),
		Columns: decodeAll(q.Fields, func(field wireName) string { return field.Name }),
	}
	for _, e := range q.Errors {
		trace := newScrubber(secretValues(query.Properties)).scrub(e.ErrorMessage)
		query.Errors = append(query.Errors, summarize(trace))
	}
	return query
}

// exceptionLine matches the first line of a Java stack trace, and that of each
// cause, after the name of the exception's package.
var exceptionLine = lazy.Regexp(`(?:^|\nCaused by: )(?:(?:[a-z]\w*\.)+([A-Z]))?(.*)`)

// summarize cuts a stack trace down to its first line and its root cause.
func summarize(trace string) string {
	lines := decodeAll(exceptionLine().FindAllStringSubmatch(trace, -1), func(match []string) string {
		return abridge(match[1]+match[2], 200)
	})
	if len(lines) == 1 {
		return lines[0]
	}
	return lines[0] + "; caused by " + lines[len(lines)-1]
}

// status prefers what each host says: State is RUNNING for a paused query, and
// ERROR for one that a host does not answer for.
func (q wireQuery) status() string {
	states := slices.Collect(maps.Values(q.HostStatus))
	for state, hosts := range q.StatusCount {
		if hosts > 0 {
			states = append(states, state)
		}
	}
	if len(states) == 0 {
		states = []string{q.State}
	}
	seen := func(names ...string) bool {
		return slices.ContainsFunc(states, func(state string) bool { return slices.Contains(names, state) })
	}
	// Before 6.0 the states are those of Kafka Streams.
	switch {
	case seen("ERROR", "PENDING_ERROR", "NOT_RUNNING"):
		return cluster.Failed
	case seen("PAUSED"):
		return cluster.Paused
	case seen("UNRESPONSIVE"):
		return cluster.Unresponsive
	case seen("RUNNING", "REBALANCING", "CREATED"):
		return cluster.Running
	}
	return ""
}

// setting is a property's value as SET would take it. The server reports it in
// the property's own type, which may be a number, a boolean or a list.
type setting string

func (s *setting) UnmarshalJSON(data []byte) error {
	var (
		text string
		list []string
	)
	switch {
	case json.Unmarshal(data, &text) == nil:
	case json.Unmarshal(data, &list) == nil:
		text = strings.Join(list, ",")
	default:
		text = string(data)
	}
	*s = setting(text)
	return nil
}

func plainSettings(settings map[string]setting) map[string]string {
	plain := make(map[string]string, len(settings))
	for name, value := range settings {
		plain[name] = string(value)
	}
	return plain
}

// wireProperties is an object on old servers, and a list on newer ones.
type wireProperties map[string]setting

func (p *wireProperties) UnmarshalJSON(data []byte) error {
	var list []struct {
		Name  string  `json:"name"`
		Value setting `json:"value"`
	}
	if json.Unmarshal(data, &list) != nil {
		return json.Unmarshal(data, (*map[string]setting)(p))
	}
	*p = make(wireProperties, len(list))
	for _, property := range list {
		(*p)[property.Name] = property.Value
	}
	return nil
}

type wireConnector struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Class string `json:"className"`
	State string `json:"state"`
}

func (c wireConnector) decode() cluster.Connector {
	// The count in "RUNNING (1/2 tasks RUNNING)" moves while nothing is changed.
	status, _, _ := strings.Cut(c.State, " ")
	kind := strings.ToUpper(cmp.Or(c.Type, "unknown"))
	return cluster.Connector{Name: c.Name, Kind: kind, Class: c.Class, Status: status}
}

// wireConnectorStatus leaves out stack traces, which often quote settings.
type wireConnectorStatus struct {
	Type      string      `json:"type"`
	Connector wireState   `json:"connector"`
	Tasks     []wireState `json:"tasks"`
}

func (s wireConnectorStatus) decode(name, class string) cluster.Connector {
	connector := wireConnector{name, s.Type, class, s.Connector.State}
	if slices.Contains(s.Tasks, wireState{"FAILED"}) {
		connector.State = "FAILED"
	}
	return connector.decode()
}

type wireName struct {
	Name string `json:"name"`
}

type wireState struct {
	State string `json:"state"`
}

func decodeAll[W, T any](list []W, decode func(W) T) []T {
	var decoded []T
	for _, item := range list {
		decoded = append(decoded, decode(item))
	}
	return decoded
}
