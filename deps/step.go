package deps

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/script"
)

// Action is what a step does, here and in a plan.
type Action string

// The actions. An INSERT INTO is started by Create and stopped by Terminate.
const (
	Terminate Action = "terminate"
	Drop      Action = "drop"
	Create    Action = "create"

	// Only a plan has the others.

	// Replace changes a stream, a table or a connector in place.
	Replace Action = "replace"
	// Restart gives a stream or a table a new query, and leaves its readers alone.
	Restart Action = "restart"
	// Pause stops a query again that was paused before it was changed.
	Pause Action = "pause"
	// Assert waits for a topic or a schema.
	Assert Action = "assert"
	// Seed writes a row to a new topic.
	Seed Action = "seed"
)

// Step is one statement to send.
type Step struct {
	Action Action
	// Key is the object or, for Terminate, the object whose query is meant.
	Key identity.Key
	// QueryID is the query to terminate. It is "" where only a server could say.
	QueryID string
	// Definition is what to create. A connector's holds its secrets.
	Definition *script.Definition `json:"-"`
	// Wave counts from 0. A step depends only on steps of earlier waves.
	Wave int
}

// SQL returns the DROP or TERMINATE, which never deletes a topic. It is "" for
// Create, and for a Terminate with no QueryID.
func (s Step) SQL() string {
	switch {
	case s.Action == Drop:
		return "DROP " + strings.ToUpper(string(s.Key.Kind)) + " " + ast.QuoteName(s.Key.Name) + ";"
	case s.Action == Terminate && s.QueryID != "":
		return "TERMINATE " + ast.QuoteQueryID(s.QueryID) + ";"
	}
	return ""
}

// String describes the step. It holds nothing of a definition but its key.
func (s Step) String() string {
	switch {
	case s.Action != Terminate:
		return string(s.Action) + " " + s.Key.String()
	case s.QueryID == "":
		return "terminate the query of " + s.Key.String()
	}
	return "terminate " + ast.QuoteQueryID(s.QueryID) + ", the query of " + s.Key.String()
}

// Order is a list of steps to send one by one.
type Order struct {
	Steps []Step
	// Uncertain holds the dropped sources that are [Node.Incomplete]. Each goes as
	// late as it can, but the server may refuse it over a source that stays and
	// that once read it.
	Uncertain []identity.Key
}

// Waves splits the steps into runs whose steps do not depend on each other.
// A server still takes one DDL statement at a time.
func (o Order) Waves() [][]Step {
	var waves [][]Step
	for start, end := 0, 1; end <= len(o.Steps); end++ {
		if end == len(o.Steps) || o.Steps[end].Wave != o.Steps[start].Wave {
			waves, start = append(waves, o.Steps[start:end:end]), end
		}
	}
	return waves
}
