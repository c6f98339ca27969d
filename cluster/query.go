package cluster

// The statuses of a query. It blocks a DROP whatever its status.
const (
	Running      = "RUNNING"
	Paused       = "PAUSED"
	Unresponsive = "UNRESPONSIVE"
	Failed       = "ERROR"
)

// Query is a persistent query.
type Query struct {
	ID string `json:"id"`
	// Text is the statement that started the query, as the server stores it.
	Text string `json:"text"`
	// Status is the worst on any host: Failed, Paused, Unresponsive or Running. It
	// is empty where the server does not say.
	Status  string   `json:"status,omitempty"`
	Sources []string `json:"sources,omitempty"`
	// Sinks is empty for the query of a SOURCE table.
	Sinks []string `json:"sinks,omitempty"`
	// Columns names what the query writes, as its * was expanded when it started.
	Columns []string `json:"columns,omitempty"`
	// Errors holds the first line and root cause of each distinct error that the
	// query has met. It may go on saying RUNNING while it retries.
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
