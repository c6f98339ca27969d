package client

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// batch is the content of one request, checked and ready to send.
type batch struct {
	statements []statement
	properties map[string]string
	secrets    *scrubber
	// wait is how long its ASSERT statements may take.
	wait time.Duration
}

func (c *Client) newBatch(texts []string, properties map[string]string) (*batch, error) {
	b := &batch{properties: properties}
	for index, text := range texts {
		statements, err := split(text)
		if err != nil {
			return nil, fmt.Errorf("statement %d: %w", index+1, err)
		}
		for _, s := range statements {
			if s.deletesTopic() {
				return nil, fmt.Errorf("statement %d: %w", index+1, ErrDeleteTopic)
			}
			s.index = index
			b.wait += s.wait(c.commandTimeout)
			b.statements = append(b.statements, s)
		}
	}

	secrets := append(secretValues(properties), c.secrets...)
	for i := range b.statements {
		secrets = append(secrets, b.statements[i].mask()...)
	}
	b.secrets = newScrubber(secrets)
	return b, nil
}

// text puts each statement on a new line, which blame relies on.
func (b *batch) text() string {
	return strings.Join(decodeAll(b.statements, func(s statement) string { return join(s.tokens) }), "\n")
}

func (b *batch) where(keep func(statement) bool) []statement {
	return slices.DeleteFunc(slices.Clone(b.statements), func(s statement) bool { return !keep(s) })
}

// changedNothing reports whether b is known to have had no effect, given how it
// failed. A refusal counts, as it is for the caller to read.
func (b *batch) changedNothing(err error) bool {
	work := b.where(func(s statement) bool { return !s.isSetting() })
	// The server checks its rate limit and its backlog before each statement, so
	// those prove nothing about the earlier statements of a request.
	var failed *HTTPError
	switch {
	case turnedAway(err) || len(work) == len(b.where(statement.isAssert)):
		return true
	case !errors.As(err, &failed):
		return false
	case failed.code == codeRateLimit || strings.Contains(failed.message, queueTimeout):
		return len(work) == 1
	case failed.code == codeSequenceTimeout:
		return len(b.statements) == 1
	}
	return failed.code == codeNotReady
}

var syntaxErrorLine = lazy.Regexp(`^line (\d+):`)

// blame finds the statement that an error is about, or returns nil. The server
// echoes it as sent or reprinted, echoes the whole request for a syntax error,
// or echoes nothing.
func (b *batch) blame(echo, message string) *statement {
	if len(b.statements) == 1 {
		return &b.statements[0]
	}
	if echoed, err := split(echo); err == nil && len(echoed) == 1 {
		return b.only(func(s statement) bool { return s.subject() == echoed[0].subject() })
	}
	if match := syntaxErrorLine().FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1])
		for i := range b.statements {
			line -= 1 + strings.Count(join(b.statements[i].tokens), "\n")
			if line <= 0 {
				return &b.statements[i]
			}
		}
	}
	return nil
}

func (b *batch) only(match func(statement) bool) *statement {
	if found := b.where(match); len(found) == 1 {
		return &found[0]
	}
	return nil
}

// refusalIn tells the server's verdict on a statement from its other failures.
func (b *batch) refusalIn(status int, reply errorReply) error {
	refused := false
	switch status {
	case http.StatusBadRequest, http.StatusConflict:
		refused = true
	case http.StatusExpectationFailed:
		return b.refusal(b.only(statement.isAssert), reply.Message)
	case http.StatusForbidden:
		refused = reply.Statement != ""
	case http.StatusNotFound:
		// A wrong URL is a 404 too, and must not read as an object that is gone.
		refused = notFoundMessage().MatchString(reply.Message)
	case http.StatusInternalServerError:
		refused = refusalMessage().MatchString(reply.Message)
	}
	if !refused {
		return nil
	}
	return b.refusal(b.blame(reply.Statement, reply.Message), reply.Message)
}

// refusal reports culprit, which may be nil, in our own masked words: the
// server's echo may hold secrets in any spelling.
func (b *batch) refusal(culprit *statement, message string) *RefusedError {
	refused := &RefusedError{Index: -1, Message: b.secrets.scrub(message), reason: reasonFor(message)}
	if culprit != nil {
		refused.Index, refused.Statement = culprit.index, culprit.masked
	}
	return refused
}
