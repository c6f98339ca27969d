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
	// ErrAlreadyExists matches a [RefusedError] for a name or query ID that is taken.
	ErrAlreadyExists = errors.New("already exists")
	// ErrOutcomeUnknown means that the server may have run all, some or none of
	// the statements. Read the state before sending any of them again: a repeated
	// INSERT INTO starts a second query.
	ErrOutcomeUnknown = errors.New("outcome unknown")
	// ErrBusy matches a failure that waiting cures: the server is starting, overloaded,
	// behind with its commands, or was given another client's at the same moment. The
	// error may match [ErrOutcomeUnknown] too. See [Client.Settle].
	ErrBusy = errors.New("the server is busy")
	// ErrSendApart matches a [RefusedError] from a server with shared runtimes, which
	// cannot validate some statements together, or in a dry run, but takes them one by one.
	ErrSendApart = errors.New("the statements must be sent apart")
	// ErrDeleteTopic means that a statement has DELETE TOPIC, so nothing was sent.
	// Servers from 7.6 delete the topic even when they refuse the request.
	ErrDeleteTopic = errors.New("DELETE TOPIC is never sent: delete the topic with Kafka's own tools")
)

// RefusedError is the server's refusal of a statement.
type RefusedError struct {
	// Index is the statement's place in the list given to [Client.Execute] or
	// [Client.DryRun], or -1 if the server's reply does not tell, or comes
	// from Kafka Connect.
	Index int
	// Statement is the statement as sent, with secrets masked. It is empty if
	// Index is -1.
	Statement string
	// Message is the server's reason, with secrets masked.
	Message string

	reason error
}

func (e *RefusedError) Error() string {
	if e.Statement == "" {
		return "the server refused the request: " + e.Message
	}
	return fmt.Sprintf("the server refused %s: %s", abridge(strings.TrimSuffix(e.Statement, ";"), 80), e.Message)
}

// Unwrap returns [ErrNotFound], [ErrAlreadyExists], [ErrSendApart], a [*BlockedError] or nil.
func (e *RefusedError) Unwrap() error { return e.reason }

// BlockedError is why a DROP was refused: something still uses the source. Get
// it from a [RefusedError] with [errors.As]. The server names blocking queries
// first, and blocking sources only once no query is in the way.
type BlockedError struct {
	// Queries are the IDs of the queries to terminate first.
	Queries []string
	// Sources are the streams and tables to drop first.
	Sources []string
}

func (e *BlockedError) Error() string {
	return "in use by " + strings.Join(slices.Concat(e.Queries, e.Sources), ", ")
}

// HTTPError is a failure that is no verdict on a statement: bad credentials, a
// server that is overloaded or not ready, a redirect, or a proxy's error page.
type HTTPError struct {
	StatusCode int

	// code is the server's error_code, if it gave one, and message its reason with secrets masked.
	code    int
	message string
}

func (e *HTTPError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", e.StatusCode, http.StatusText(e.StatusCode))
	if e.message != "" {
		text += ": " + e.message
	}
	return text
}

// The values of error_code that tell whether a request ran.
const (
	codeRateLimit       = 42900
	codeSequenceTimeout = 50301
	codeNotReady        = 50302
)

func codeOf(err error) int {
	var failed *HTTPError
	if errors.As(err, &failed) {
		return failed.code
	}
	return 0
}

// busyError makes an error match [ErrBusy].
type busyError struct{ error }

func (e busyError) Unwrap() []error { return []error{e.error, ErrBusy} }

func outcomeUnknown(cause error) error {
	return fmt.Errorf("%w, the server may have run the statements: %w", ErrOutcomeUnknown, cause)
}

const (
	queueTimeout = "Timeout while waiting for command topic consumer"
	sendApart    = "Named Topologies may not subscribe"
)

// errBadReply is a 200 whose body is not what the service sends.
var errBadReply = errors.New("the reply is not what such a server sends")

// The server's error codes do not tell these cases apart; its wording does.
var (
	notFoundMessage = lazy.Regexp(`^(Could not find STREAM/TABLE |Unknown queryId|` +
		`(Stream|Table|Source|Type|Exception while preparing statement:|Failed to prepare statement:) ` +
		`\S+ does not exist)|"error_code":404,"message":"(No status found for connector|Connector )`)
	existsMessage = lazy.Regexp(`same name already exists|is already registered|(Connector|Query ID) .+ already exists`)
	// Refusals that come with status 500.
	refusalMessage = lazy.Regexp(`already exists, with different|^Refusing to delete topic|` +
		`^Failed to guarantee existence of topic|^Did not write the command|^Unable to initialize state|` +
		`DescriptorValidationException|^Array cannot be nested|StackOverflowError|` + sendApart)
	connectRefusal = lazy.Regexp(`^Failed to find any class|BadRequestException`)
	busyMessage    = lazy.Regexp(queueTimeout + `|newer producer|\bfence[ds]?\b|ProducerFenced|` +
		`rebalance is expected|request momentarily`)

	blockedMessage = lazy.Regexp(`(?m)^Cannot drop \S+\.\s`)
	blockedReaders = lazy.Regexp(`queries read from this source: \[(.*?)\]`)
	blockedWriters = lazy.Regexp(`queries write into this source: \[(.*?)\]`)
	blockedSources = lazy.Regexp(`streams and/or tables read from this source: \[(.*?)\]`)
)

func reasonFor(message string) error {
	if blockedMessage().MatchString(message) {
		list := func(pattern *regexp.Regexp) []string {
			match := pattern.FindStringSubmatch(message)
			if match == nil || match[1] == "" {
				return nil
			}
			return strings.Split(match[1], ", ")
		}
		return &BlockedError{append(list(blockedReaders()), list(blockedWriters())...), list(blockedSources())}
	}
	switch {
	case notFoundMessage().MatchString(message):
		return ErrNotFound
	case existsMessage().MatchString(message):
		return ErrAlreadyExists
	case strings.Contains(message, sendApart):
		return ErrSendApart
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
