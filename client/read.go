package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// question is a statement that changes nothing, and the @type of its answer.
type question struct{ statement, answerType string }

const (
	oneSource   = "sourceDescription"
	manySources = "source_descriptions"
)

var (
	describeStreams = question{"DESCRIBE STREAMS;", manySources}
	describeTables  = question{"DESCRIBE TABLES;", manySources}
	showStreams     = question{"SHOW STREAMS EXTENDED;", manySources}
	showTables      = question{"SHOW TABLES EXTENDED;", manySources}
	showQueries     = question{"SHOW QUERIES EXTENDED;", "query_descriptions"}
	showTypes       = question{"SHOW TYPES;", "type_list"}
	showConnectors  = question{"SHOW CONNECTORS;", "connector_list"}
)

// ask sends the questions once, in one request, and returns one answer for each.
func (c *Client) ask(ctx context.Context, questions ...question) ([]entity, error) {
	b, err := c.newBatch(decodeAll(questions, func(q question) string { return q.statement }), nil)
	if err != nil {
		return nil, err
	}
	answers, err := c.post(ctx, b)
	if err != nil {
		return nil, err
	}
	// An odd reply must never pass for an empty catalog.
	if len(answers) != len(questions) {
		return nil, miscounted(len(answers), len(questions))
	}
	for i, answer := range answers {
		if answer.Type == "error_entity" {
			return nil, b.refusal(&b.statements[i], answer.ErrorMessage)
		}
		if answer.Type != questions[i].answerType {
			return nil, fmt.Errorf("%w: no %s for %s", errBadReply, questions[i].answerType, questions[i].statement)
		}
	}
	return answers, nil
}

func miscounted(answers, statements int) error {
	return fmt.Errorf("%w: %d answers to %d statements", errBadReply, answers, statements)
}

// read is ask with retries.
func (c *Client) read(ctx context.Context, questions ...question) ([]entity, error) {
	return c.persist(ctx, transient, func() ([]entity, error) { return c.ask(ctx, questions...) })
}

// readEither reads sources by the cheap questions if there are any, and by the sure
// ones where those fail or leave something out.
func (c *Client) readEither(ctx context.Context, cheap, sure []question) ([]entity, error) {
	if cheap == nil {
		return c.read(ctx, sure...)
	}
	odd := func(e entity) bool { return e.spareWarnings() < 0 || e.Type == manySources && e.Sources == nil }
	return c.persist(ctx, transient, func() ([]entity, error) {
		answers, err := c.ask(ctx, cheap...)
		missing := cheap[0].answerType == oneSource && errors.Is(err, ErrNotFound)
		if err == nil && !slices.ContainsFunc(answers, odd) || missing || codeOf(err) == codeSequenceTimeout {
			return answers, err
		}
		answers, sureErr := c.ask(ctx, sure...)
		if sureErr != nil && err != nil && transient(err) {
			return nil, err // The cheap way may yet work, and needs fewer rights.
		}
		return answers, sureErr
	})
}
