// Package history holds what a script says besides the definitions that it ends with.
package history

import (
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
)

// History is filled in by package script, and read by those that judge or plan.
type History struct {
	// Findings holds the faults of the text, and of the order of its statements.
	Findings []finding.Finding
	// Unread holds the names that a broken statement was about to create or to alter. Their
	// users are not to blame for missing them, or their columns.
	Unread map[string]bool
	// Others holds the statements that define nothing, but for DEFINE and UNDEFINE.
	Others []ast.Statement
	// Removals holds, by slot, what was dropped or terminated and not created again.
	Removals map[identity.Key]Removal
	// TopicDeletions holds each DROP that says DELETE TOPIC, and ForeignDrops each of
	// something that no earlier statement has defined or dropped.
	TopicDeletions, ForeignDrops []Removal
	// Sized holds, by topic, the last CREATE with columns that has given its PARTITIONS,
	// if the script amends anything.
	Sized map[string]*ast.Node
	// Rows holds the INSERT ... VALUES statements of each source since its last DROP.
	Rows map[string][]ast.Statement
	// Asserts holds the ASSERT statements in order.
	Asserts []Assert
	// Saw gives, for a statement, those of its sources that were amended after it, as
	// they were then. A * is expanded where it stands, and so is a sink compared.
	Saw map[*ast.Node]map[string]ast.Statement
	// Secret holds the sorted places, by file, of the statements that may hold a secret.
	Secret map[*ast.File][]ast.Span
	// UsedVariables holds the upper-case names of those that were substituted.
	UsedVariables map[string]bool
}

// Removal is the end of an object.
type Removal struct {
	Key identity.Key
	// By is the DROP or the TERMINATE.
	By ast.Statement
	// Insert is the INSERT INTO that was ended, if it is one.
	Insert ast.Statement
}

// Assert is an ASSERT and the slot of the first object that is defined after it, if any.
type Assert struct {
	ast.Statement
	Next identity.Key
}

// Put sets an entry of a map that may be nil, as most scripts need none of them.
func Put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
