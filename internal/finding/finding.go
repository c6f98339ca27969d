// Package finding is the vocabulary in which every layer says what is wrong with a
// statement. docs/checks.md has an example of each code.
package finding

import (
	"cmp"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Code is the stable name of a sort of finding.
type Code string

// Faults of the text and of the scripts as a whole.
const (
	Syntax             Code = "syntax"
	HiddenLine         Code = "hidden_line"
	UndefinedVariable  Code = "undefined_variable"
	DefinedTwice       Code = "defined_twice"
	BadAlter           Code = "bad_alter"
	BadDrop            Code = "bad_drop"
	AmbiguousTerminate Code = "ambiguous_terminate"
	Cycle              Code = "cycle"
)

// What a server refuses.
const (
	UnknownSource    Code = "unknown_source"
	UnknownType      Code = "unknown_type"
	UnknownColumn    Code = "unknown_column"
	UnknownFunction  Code = "unknown_function"
	UnknownSetting   Code = "unknown_setting"
	UnknownProperty  Code = "unknown_property"
	AmbiguousColumn  Code = "ambiguous_column"
	BadSetting       Code = "bad_setting"
	BadProperty      Code = "bad_property"
	MissingProperty  Code = "missing_property"
	BadType          Code = "bad_type"
	BadColumn        Code = "bad_column"
	BadKey           Code = "bad_key"
	BadTimestamp     Code = "bad_timestamp"
	BadSchema        Code = "bad_schema"
	FormatMismatch   Code = "format_mismatch"
	TopicConflict    Code = "topic_conflict"
	BadArguments     Code = "bad_arguments"
	TypeMismatch     Code = "type_mismatch"
	BadCast          Code = "bad_cast"
	UntypedNull      Code = "untyped_null"
	BadLambda        Code = "bad_lambda"
	Unsupported      Code = "unsupported"
	BadAggregate     Code = "bad_aggregate"
	UngroupedColumn  Code = "ungrouped_column"
	BadWindow        Code = "bad_window"
	BadJoin          Code = "bad_join"
	MissingWithin    Code = "missing_within"
	UnequalPartition Code = "unequal_partitions"
	KeyNotSelected   Code = "key_not_selected"
	WrongKind        Code = "wrong_kind"
	SinkMismatch     Code = "sink_mismatch"
	BadValues        Code = "bad_values"
)

// What a server accepts, but is probably a mistake.
const (
	IgnoredClause  Code = "ignored_clause"
	FailsOnRecords Code = "fails_on_records"
	NeverMatches   Code = "never_matches"
	NoGracePeriod  Code = "no_grace_period"
	StoredText     Code = "stored_text"
	ConnectorKind  Code = "connector_kind"
)

// Finding is one thing that is wrong.
type Finding struct {
	Code Code
	// Warning says that a server may accept the statement. Anything else is certain.
	Warning bool
	// Message is in the user's terms, and Fix is what to do, where that is obvious.
	Message, Fix string
	File         *ast.File
	// Span is the part at fault, inside Statement.
	Span, Statement ast.Span
}

// At returns a certain finding on a part of a statement.
func At(statement ast.Statement, part *ast.Node, code Code, message string) Finding {
	span := part.Span
	if span == (ast.Span{}) { // the part was not written
		span = statement.Span
	}
	return Finding{Code: code, Message: message, File: statement.File, Span: span, Statement: statement.Span}
}

// Err returns the finding as an error with its place.
func (f Finding) Err() *syntax.Error {
	message := f.Message
	if f.Fix != "" {
		message += "; " + f.Fix
	}
	return &syntax.Error{Position: f.File.Position(f.Span.Start), Message: message}
}

// Errors returns the findings that are certain.
func Errors(all []Finding) (certain []Finding) {
	for _, f := range all {
		if !f.Warning {
			certain = append(certain, f)
		}
	}
	return certain
}

// Sort puts findings in the order of their files' names, and then of the text.
func Sort(all []Finding) {
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File.Name, b.File.Name), cmp.Compare(a.Span.Start, b.Span.Start))
	})
}
