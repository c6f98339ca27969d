package client

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// batch is the content of one request, checked and ready to send.
type batch struct {
	statements []statement
	properties map[string]string
	secrets    *scrubber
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
			b.statements = append(b.statements, s)
		}
	}

	secrets := slices.Clone(c.secrets)
	for name, value := range properties {
		if cluster.MaybeSecret(name, value) {
			secrets = append(secrets, value)
		}
	}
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

// answered returns the statements that get an entity in the reply.
func (b *batch) answered() []*statement {
	var answered []*statement
	for i := range b.statements {
		if s := &b.statements[i]; !s.isSetting() && !s.insertsRow() {
			answered = append(answered, s)
		}
	}
	return answered
}

func (b *batch) insertsRows() bool {
	return slices.ContainsFunc(b.statements, statement.insertsRow)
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
		subject := echoed[0].subject()
		var found *statement
		for i := range b.statements {
			if b.statements[i].subject() == subject {
				if found != nil {
					return nil
				}
				found = &b.statements[i]
			}
		}
		return found
	}
	if match := syntaxErrorLine().FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1])
		for i := range b.statements {
			if line -= 1 + strings.Count(join(b.statements[i].tokens), "\n"); line <= 0 {
				return &b.statements[i]
			}
		}
	}
	return nil
}

// refusalIn tells the server's verdict on a statement from its other failures.
func (b *batch) refusalIn(status int, reply errorReply) error {
	refused := false
	switch status {
	case http.StatusBadRequest, http.StatusConflict:
		refused = true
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
	return b.refusal(b.blame(reply.Statement, reply.Message), reply.Message, status, reply.Code)
}

// refusal reports culprit, which may be nil, in our own masked words: the
// server's echo may hold secrets in any spelling.
func (b *batch) refusal(culprit *statement, message string, status, code int) *RefusedError {
	refused := &RefusedError{Index: -1, Message: b.secrets.scrub(message), StatusCode: status, Code: code, reason: reasonFor(message)}
	if culprit != nil {
		refused.Index, refused.Statement = culprit.index, culprit.masked
	}
	return refused
}
