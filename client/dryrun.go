package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// DryRun has the server judge statements as [Client.Execute] would send them,
// and changes nothing. It returns nil if all would be accepted, and otherwise a
// [*RefusedError] that names a statement that would not.
//
// The server validates a whole request before it runs any of it, so DryRun adds
// a last statement that is sure to fail. Where a refusal names no statement,
// a few more dry runs of shorter lists find it.
func (c *Client) DryRun(ctx context.Context, statements []string, properties map[string]string) error {
	err := c.dryRun(ctx, statements, properties)
	var refused *RefusedError
	if !errors.As(err, &refused) || refused.Index >= 0 || errors.Is(err, ErrSendApart) {
		return err
	}
	accepted, rejected := 0, len(statements)
	for rejected-accepted > 1 {
		middle := (accepted + rejected) / 2
		switch err := c.dryRun(ctx, statements[:middle], properties); {
		case err == nil:
			accepted = middle
		case errors.As(err, &refused):
			rejected = middle
		default:
			return err
		}
	}
	culprit, err := c.newBatch(statements[accepted:rejected], nil)
	if err != nil {
		return err
	}
	refused.Index = accepted
	masked := decodeAll(culprit.statements, func(s statement) string { return s.masked })
	refused.Statement = strings.Join(masked, "\n")
	return refused
}

func (c *Client) dryRun(ctx context.Context, statements []string, properties map[string]string) error {
	// If a stream had this name, the request would really run.
	missing := "KSQLDIFF_DRY_RUN_" + rand.Text()
	b, err := c.newBatch(append(slices.Clip(statements), "DROP STREAM "+missing+";"), properties)
	if err != nil || len(b.statements) == 1 {
		return err
	}
	_, err = c.persist(ctx, transient, func() ([]entity, error) { return c.post(ctx, b) })
	if err == nil {
		return outcomeUnknown(errors.New("it accepted a dry run that was built to fail"))
	}
	var refused *RefusedError
	if !errors.As(err, &refused) {
		return err
	}
	switch ours := refused.Index == len(statements); {
	case errors.Is(err, ErrNotFound) && (ours || strings.Contains(refused.Message, missing)):
		return nil
	case ours:
		return fmt.Errorf("the server cannot do a dry run: %s", refused.Message)
	}
	return err
}
