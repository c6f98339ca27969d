package corpus

// Pair is a row of pairs.jsonl or traps.jsonl: a definition and edits to it.
type Pair struct {
	ID, Shape, Name, Kind string
	Context               []string
	Old, Stored, Schema   string
	Edits                 []Edit
}

// Edit is a change to a [Pair], with the server's verdict on it.
type Edit struct {
	Edit, New, Stored, Schema string
	Verdict, Refusal          string
	Restart                   bool
	HiddenInEcho              bool `json:"hidden_in_echo"`
}

// Run is a row of published.jsonl or tutorials.jsonl: statements run in order.
type Run struct {
	Name, Path, Version string
	Properties          map[string]any
	Statements          []struct{ Written, Stored, Name, Schema, Topic string }
}

// Script is a row of scripts.jsonl.
type Script struct{ Path, Text, Error string }

// Damaged is a row of syntax.jsonl: a statement with one token changed.
type Damaged struct {
	SQL, Error string
	Parses     bool
}

// Refusals is a row of refusals.jsonl: statements that are each judged alone after a context.
type Refusals struct {
	ID      string
	Context []string
	Cases   []struct{ SQL, Error, Schema string }
}

// Calls is a row of calls.jsonl. The first has only the Source that the others select from.
type Calls struct {
	Source, Name, Kind string
	Accepted           map[string]string
	Refused            []string
	OnTables           bool `json:"on_tables"`
}
