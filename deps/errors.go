package deps

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/identity"
)

// CascadeError means that a drop would take more with it than was asked for.
type CascadeError struct {
	// Collateral holds the other sources and INSERT INTO queries, sorted.
	Collateral []identity.Key
}

func (e *CascadeError) Error() string {
	return "the drop would also remove " + join(e.Collateral, ", ")
}

// CycleError means that definitions need each other, so that none can go first.
type CycleError struct {
	// Path ends where it starts, and each object on it is defined from the next.
	Path []identity.Key
}

func (e *CycleError) Error() string {
	return "a cycle of definitions, each made from the next: " + join(e.Path, " -> ")
}

// UnknownError means that an order was asked for objects that the graph lacks,
// or has only as external nodes or topics.
type UnknownError struct{ Keys []identity.Key }

func (e *UnknownError) Error() string { return "no such object: " + join(e.Keys, ", ") }

// UndefinedError means that objects exist, but could not be created again: the
// server's text for them is missing or unreadable, and no script defines them.
type UndefinedError struct{ Keys []identity.Key }

func (e *UndefinedError) Error() string {
	return "no exact definition to create these from: " + join(e.Keys, ", ")
}

func join(keys []identity.Key, separator string) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.String()
	}
	return strings.Join(texts, separator)
}
