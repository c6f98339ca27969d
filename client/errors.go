package client

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// Test for these with [errors.Is].
var (
	// ErrNotFound matches a [RefusedError] for a stream, table, type, query or
	// connector that is not there. A missing Kafka topic does not match.
	ErrNotFound = errors.New("not found")
	// ErrAlreadyExists matches a [RefusedError] for a name that is taken.
	ErrAlreadyExists = errors.New("already exists")
	// ErrOutcomeUnknown means that the server may have run all, some or none of
	// the statements. Read the state before sending any of them again: a repeated
	// INSERT INTO starts a second query.
	ErrOutcomeUnknown = errors.New("outcome unknown")
	// ErrDeleteTopic means that a statement has DELETE TOPIC, so nothing was sent.
	// Servers from 7.6 delete the topic even when they refuse the request.
	ErrDeleteTopic = errors.New("DELETE TOPIC is never sent: delete the topic with Kafka's own tools")
)

// RefusedError is the server's refusal of a statement.
type RefusedError struct {
	// Index is the statement's place in the list given to [Client.Execute] or
	// [Client.DryRun], or -1 if the server's reply does not tell.
	Index int
	// Statement is the statement as sent, with secrets masked. It is empty if
	// Index is -1.
	Statement string
	// Message is the server's reason, with secrets masked.
	Message string
	// StatusCode is the HTTP status. It is 200 for an error inside a successful reply.
	StatusCode int
	// Code is ksqlDB's error_code, or zero if there is none.
	Code int

	reason error
}

func (e *RefusedError) Error() string {
	if e.Statement == "" {
		return "the server refused the request: " + e.Message
	}
	return fmt.Sprintf("the server refused %s: %s", abridge(strings.TrimSuffix(e.Statement, ";"), 80), e.Message)
}

// Unwrap returns [ErrNotFound], [ErrAlreadyExists], a [*BlockedError] or nil.
func (e *RefusedError) Unwrap() error { return e.reason }

// BlockedError is why a DROP was refused: something still uses the source. Get
// it from a [RefusedError] with [errors.As]. The server names blocking queries
// first, and blocking sources only once no query is in the way.
type BlockedError struct {
	// Name is the stream or table that could not be dropped.
	Name string
	// ReadQueries and WriteQueries are the IDs of queries to terminate first.
	ReadQueries, WriteQueries []string
	// Sources are the streams and tables to drop first.
	Sources []string
}

func (e *BlockedError) Error() string {
	return fmt.Sprintf("%s is in use by %s", e.Name, strings.Join(slices.Concat(e.ReadQueries, e.WriteQueries, e.Sources), ", "))
}

// HTTPError is a failure that is no verdict on a statement: bad credentials, a
// server that is overloaded or not ready, a redirect, or a proxy's error page.
type HTTPError struct {
	StatusCode int
	// Code is ksqlDB's error_code, or zero if there is none.
	Code int
	// Message is the server's reason, if it gave one, with secrets masked.
	Message string
}

func (e *HTTPError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", e.StatusCode, http.StatusText(e.StatusCode))
	if e.Message != "" {
		text += ": " + e.Message
	}
	return text
}

// errBadReply is a 200 whose body is not what the service sends.
var errBadReply = errors.New("the reply is not what such a server sends")

// The server's error codes do not tell these cases apart; its wording does.
var (
	notFoundMessage = lazy.Regexp(`^(Could not find STREAM/TABLE |Unknown queryId|` +
		`(Stream|Table|Source|Type|Exception while preparing statement:|Failed to prepare statement:) \S+ does not exist)|` +
		`"error_code":404,"message":"(No status found for connector|Connector )`)
	existsMessage = lazy.Regexp(`same name already exists|is already registered|Connector .+ already exists`)
	// Refusals that come with status 500.
	refusalMessage = lazy.Regexp(`already exists, with different|^Refusing to delete topic|` +
		`^Failed to guarantee existence of topic|^Did not write the command`)
	connectRefusal = lazy.Regexp(`^Failed to find any class|BadRequestException`)

	blockedName    = lazy.Regexp(`(?m)^Cannot drop (\S+)\.\s`)
	blockedReaders = lazy.Regexp(`queries read from this source: \[(.*?)\]`)
	blockedWriters = lazy.Regexp(`queries write into this source: \[(.*?)\]`)
	blockedSources = lazy.Regexp(`streams and/or tables read from this source: \[(.*?)\]`)
)

func reasonFor(message string) error {
	if name := blockedName().FindStringSubmatch(message); name != nil {
		list := func(pattern *regexp.Regexp) []string {
			match := pattern.FindStringSubmatch(message)
			if match == nil || match[1] == "" {
				return nil
			}
			return strings.Split(match[1], ", ")
		}
		return &BlockedError{name[1], list(blockedReaders()), list(blockedWriters()), list(blockedSources())}
	}
	switch {
	case notFoundMessage().MatchString(message):
		return ErrNotFound
	case existsMessage().MatchString(message):
		return ErrAlreadyExists
	}
	return nil
}

// abridge puts text on one line of at most limit characters.
func abridge(text string, limit int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		return string(line[:limit-3]) + "..."
	}
	return string(line)
}
