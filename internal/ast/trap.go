package ast

// Trap is a place where a server reads the text otherwise than its author surely meant.
type Trap struct {
	Span Span
	// Variable names one that a string mentions and nothing defines. It is "" where a
	// bare "--" hides the next line.
	Variable string
	// InConnector says that the string is a connector's setting, where Kafka Connect
	// has placeholders of its own.
	InConnector bool
}

// HiddenLine describes a [Trap] with no variable.
const HiddenLine = `ksqlDB reads the line after a bare "--" as part of the comment; ` +
	`put a space after the dashes to keep that line`

// UndefinedVariable starts the message about one; its name and a brace follow.
const UndefinedVariable = "the variable ${"
