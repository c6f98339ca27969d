package cluster

// QueryType tells a query that the server keeps from one that a client holds open.
type QueryType string

// The types of query.
const (
	Persistent QueryType = "PERSISTENT"
	Push       QueryType = "PUSH"
	Pull       QueryType = "PULL"
)

// QueryStatus sums up a query over all the hosts that run it: the worst wins.
// A query blocks a DROP whatever its status.
type QueryStatus string

// The statuses of a query. It is empty where the server does not say.
const (
	Running      QueryStatus = "RUNNING"
	Paused       QueryStatus = "PAUSED"
	Unresponsive QueryStatus = "UNRESPONSIVE"
	Failed       QueryStatus = "ERROR"
)

// Query is a query registered on a server.
type Query struct {
	ID string `json:"id"`
	// Text is the statement that started the query, as the server stores it.
	Text    string      `json:"text"`
	Type    QueryType   `json:"type,omitempty"`
	Status  QueryStatus `json:"status,omitempty"`
	Sources []string    `json:"sources,omitempty"`
	// Sinks is empty for the query of a SOURCE table.
	Sinks []string `json:"sinks,omitempty"`
	// Columns names what the query writes, as its * was expanded when it started.
	Columns []string `json:"columns,omitempty"`
	// Errors holds the first line of each distinct error that the query has met.
	// It may go on saying RUNNING while it retries.
	Errors []string `json:"errors,omitempty"`
	// Properties holds the settings overridden for this query. Each key is as it
	// was typed, with or without "ksql.streams.".
	Properties map[string]string `json:"properties,omitempty"`
	// Withheld names the overridden settings that may be secret. They are not in
	// Properties, so that no placeholder can be sent back as a value.
	Withheld []string `json:"withheld,omitempty"`
}

// Offset is how far a query has read one partition of a topic.
type Offset struct {
	Topic string
	// Start and End bound the records that the partition holds.
	Start, End int64
	// Committed is 0 if the query has never committed an offset there.
	Committed int64
}
