package ksqltest

import "github.com/ksqldiff/ksqldiff/cluster"

// The types in this file follow the server's JSON, less statistics and plans.

type infoReply struct {
	Info wireInfo `json:"KsqlServerInfo"`
}

type wireInfo struct {
	Version        string `json:"version"`
	KafkaClusterID string `json:"kafkaClusterId"`
	ServiceID      string `json:"ksqlServiceId"`
	Status         string `json:"serverStatus"`
}

// entity is the answer to one statement. Type says which fields are filled.
type entity struct {
	Type         string        `json:"@type"`
	Statement    string        `json:"statementText"`
	Warnings     []wireWarning `json:"warnings"`
	Message      string        `json:"message,omitzero"`
	ErrorMessage string        `json:"errorMessage,omitzero"`

	CommandID string        `json:"commandId,omitzero"`
	Command   commandStatus `json:"commandStatus,omitzero"`
	Sequence  int64         `json:"commandSequenceNumber,omitzero"`

	Source            wireSource            `json:"sourceDescription,omitzero"`
	Sources           []wireSource          `json:"sourceDescriptions,omitzero"`
	Streams           []listedSource        `json:"streams,omitzero"`
	Tables            []listedSource        `json:"tables,omitzero"`
	Query             wireQuery             `json:"queryDescription,omitzero"`
	QueryDescriptions []wireQuery           `json:"queryDescriptions,omitzero"`
	Queries           []listedQuery         `json:"queries,omitzero"`
	Topics            []wireTopic           `json:"topics,omitzero"`
	Types             map[string]wireSchema `json:"types,omitzero"`
	Properties        []wireProperty        `json:"properties,omitzero"`
	Functions         []wireFunction        `json:"functions,omitzero"`

	TopicName string `json:"topicName,omitzero"`
	Subject   string `json:"subject,omitzero"`
	SchemaID  int    `json:"id,omitzero"`
	Exists    *bool  `json:"exists,omitzero"`

	Connectors      []wireConnector `json:"connectors,omitzero"`
	Info            connectorInfo   `json:"info,omitzero"`
	ConnectorName   string          `json:"connectorName,omitzero"`
	ConnectorClass  string          `json:"connectorClass,omitzero"`
	ConnectorStatus connectorStatus `json:"status,omitzero"`
}

type wireWarning struct {
	Message string `json:"message"`
}

type commandStatus struct {
	Status  string `json:"status"`
	Message string `json:"message"`
	QueryID string `json:"queryId,omitzero"`
}

type listedSource struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	Topic       string `json:"topic"`
	KeyFormat   string `json:"keyFormat"`
	ValueFormat string `json:"valueFormat"`
	Windowed    bool   `json:"isWindowed"`
}

func listSource(s cluster.Source) listedSource {
	return listedSource{s.Kind, s.Name, s.Topic, s.KeyFormat, s.ValueFormat, s.WindowType != ""}
}

type wireSource struct {
	Type         string        `json:"type"`
	Name         string        `json:"name"`
	Topic        string        `json:"topic"`
	KeyFormat    string        `json:"keyFormat"`
	ValueFormat  string        `json:"valueFormat"`
	WindowType   string        `json:"windowType,omitzero"`
	Timestamp    string        `json:"timestamp"`
	Statement    string        `json:"statement"`
	Extended     bool          `json:"extended"`
	Partitions   int           `json:"partitions"`
	Replication  int           `json:"replication"`
	Fields       []wireField   `json:"fields"`
	ReadQueries  []listedQuery `json:"readQueries"`
	WriteQueries []listedQuery `json:"writeQueries"`
	Constraints  []string      `json:"sourceConstraints,omitzero"`
	Groups       []wireGroup   `json:"queryOffsetSummaries"`
}

type wireGroup struct {
	ID     string         `json:"groupId"`
	Topics []topicOffsets `json:"topicSummaries"`
}

type topicOffsets struct {
	Topic   string       `json:"kafkaTopic"`
	Offsets []wireOffset `json:"offsets"`
}

type wireOffset struct {
	Partition int   `json:"partition"`
	Start     int64 `json:"logStartOffset"`
	End       int64 `json:"logEndOffset"`
	Committed int64 `json:"consumerOffset"`
}

func describeSource(s cluster.Source, extended bool) wireSource {
	return wireSource{
		s.Kind, s.Name, s.Topic, s.KeyFormat, s.ValueFormat, s.WindowType, s.Timestamp, s.Statement, extended,
		s.Partitions, s.Replicas, convert(s.Fields, describeField),
		convert(s.ReadQueries, listQuery), convert(s.WriteQueries, listQuery), s.Constraints, []wireGroup{},
	}
}

type wireField struct {
	Name      string     `json:"name"`
	Schema    wireSchema `json:"schema"`
	Type      string     `json:"type,omitzero"`
	HeaderKey string     `json:"headerKey,omitzero"`
}

func describeField(f cluster.Field) wireField {
	field := wireField{Name: f.Name, Schema: describeSchema(f.Schema), HeaderKey: f.HeaderKey}
	if f.Key {
		field.Type = "KEY"
	} else if f.Header {
		field.Type = "HEADER"
	}
	return field
}

type wireSchema struct {
	Type       string      `json:"type"`
	Fields     []wireField `json:"fields"`
	Member     *wireSchema `json:"memberSchema"`
	Parameters struct {
		Precision int `json:"precision"`
		Scale     int `json:"scale"`
	} `json:"parameters,omitzero"`
}

func describeSchema(s cluster.Schema) wireSchema {
	schema := wireSchema{Type: s.Type}
	schema.Parameters.Precision, schema.Parameters.Scale = s.Precision, s.Scale
	if s.Fields != nil {
		schema.Fields = convert(s.Fields, describeField)
	}
	if s.Member != nil {
		member := describeSchema(*s.Member)
		schema.Member = &member
	}
	return schema
}

type queryBasics struct {
	ID    string   `json:"id"`
	Type  string   `json:"queryType"`
	State string   `json:"state"`
	Sinks []string `json:"sinks"`
}

func basicsOf(q cluster.Query) queryBasics {
	if q.Status == cluster.Paused { // only the status of each host shows it
		q.Status = cluster.Running
	}
	return queryBasics{q.ID, "PERSISTENT", q.Status, orEmpty(q.Sinks)}
}

type listedQuery struct {
	queryBasics
	Text        string         `json:"queryString"`
	StatusCount map[string]int `json:"statusCount"`
}

func listQuery(q cluster.Query) listedQuery {
	return listedQuery{basicsOf(q), q.Text, map[string]int{q.Status: 1}}
}

type wireQuery struct {
	queryBasics
	Text       string            `json:"statementText"`
	Sources    []string          `json:"sources"`
	Properties map[string]string `json:"overriddenProperties"`
	HostStatus map[string]string `json:"ksqlHostQueryStatus"`
	Fields     []wireField       `json:"fields"`
	WindowType string            `json:"windowType,omitzero"`
	Errors     []queryError      `json:"queryErrors"`
}

type queryError struct {
	Message string `json:"errorMessage"`
}

type wireFunction struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type wireTopic struct {
	Name     string `json:"name"`
	Replicas []int  `json:"replicaInfo"` // of each partition
}

type wireProperty struct {
	Name  string `json:"name"`
	Scope string `json:"scope"`
	Value string `json:"value"`
}

type wireConnector struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Class string `json:"className"`
	State string `json:"state"`
}

type connectorInfo struct {
	Name   string            `json:"name"`
	Type   string            `json:"type"`
	Config map[string]string `json:"config"`
}

type connectorStatus struct {
	Name      string      `json:"name"`
	Type      string      `json:"type"`
	Connector taskState   `json:"connector"`
	Tasks     []taskState `json:"tasks"`
}

type taskState struct {
	State string `json:"state"`
	Trace string `json:"trace,omitzero"`
}

// convert, like orEmpty, never returns nil: a server writes [] for an empty list.
func convert[From, To any](list []From, one func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = one(item)
	}
	return converted
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
